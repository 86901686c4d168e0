// The parts of DSH's web client that the plugin uses.
import type * as React from 'react'
import type { Wording } from '../../../web/page/answers.js'

export type PageModule = typeof import('../../../web/page/page.js')
export interface Place { connection: ReturnType<PageModule['connect']>; page: ReturnType<PageModule['createPage']> }

/** An approval or a question that waits for the person. */
export interface Pending {
  kind: string
  key: string
  toolName: string
  reason: string
  answerable: boolean
  questions: [{ id: string; question: string; draft: string }]
  answer(answer: unknown): Promise<void>
}
export interface CardProps { matched: Pending; wording: Wording }

export interface Primitives {
  Button: React.FC<React.ComponentProps<'button'> & { variant?: string; size?: string; icon?: React.ReactNode }>
  Modal: React.FC<{
    open: boolean
    onClose(): void
    title: string
    closeLabel: string
    className?: string
    contentClassName?: string
    children?: React.ReactNode
  }>
  IconDatabaseOutlineRegular: React.FC<{ size?: number }>
}

/** DSH passes its own `require`. */
export interface Load {
  (name: 'react'): typeof React
  (name: '@deepseek-ai/dsh-client-ui-primitives'): Primitives
  async(name: './client.cards.js'): Promise<Record<'Approval' | 'Editor', React.FC<CardProps>>>
  async(name: './client.styles.js'): Promise<{ css: string }>
}

export interface Context {
  effect(start: () => () => void): void
  on(event: 'command/executed', listener: (session: string, name: string, result: { kind: string; text?: string }) => void): void
  slots: {
    inject(slot: string, register: () => () => void): void
    register(options: { name: string }, component: React.FC<any>): () => void
  }
}

declare global {
  interface Window {
    __ModuleLoader__: { load(module: { id: string; chunk?: string; factory(load: Load): object }): void }
  }
}
