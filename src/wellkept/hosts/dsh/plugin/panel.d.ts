// What views/page/ answers, and the parts of DSH's web client that the panel uses.
import type * as React from 'react'

/** Text in pieces, each with a style of views/lines.py. */
export type Marked = { text: string; style: string }[]
export interface Badge { text: string; tone: 'neutral' | 'info' | 'warning' | 'danger' | 'success' }
export interface Option { value: string; label: string }
export interface Paging { summary: string; previous: number | null; next: number | null }
export interface Card {
  key: string
  title: string
  about: string
  lines: { kind: string; pieces: Marked }[]
  commands: string[]
}
export interface Row { id: string; title: Marked; snippet: Marked; about: string; badges: Badge[] }
export interface Budget { label: string; used: number; limit: number; amount: string; tight: boolean }

export type Words = Record<
  | 'title' | 'close' | 'show' | 'hide' | 'down' | 'retry' | 'search' | 'clear' | 'previous' | 'next'
  | 'back' | 'choose' | 'versions' | 'budgets' | 'entries',
  string
>

export interface Wording { language: string; words: Words }

export interface Answers {
  /** The optional fields come only if something changed since the revision asked about. */
  status: {
    revision: string; notices: string[]; incidents: string[]
    wording?: Wording; waiting?: string; sections?: Option[]; warnings?: string[]
  }
  overview: { budgets: Budget[]; filters: { name: string; label: string; options: Option[] }[] }
  entries: { rows: Row[]; paging: Paging; empty: string[] }
  entry: {
    title: Marked; text: Marked; badges: Badge[]; about: string; warnings: string[]; fields: [string, string][]
    edit: Card | null; versions: Card[]; paging: Paging
  }
  snapshot: { intro: string; text: string }
  inbox: Cards
  audit: Cards
}
export interface Cards { intro: string; cards: Card[]; paging: Paging; empty: string[] }

export type Params = Record<string, string | number>
export type Ask = <V extends keyof Answers>(view: V, params?: Params) => Promise<Answers[V]>

/** What the page knows of one session. */
export interface Status {
  revision: string
  waiting: string
  sections: Option[]
  warnings: string[]
  incidents: string[]
  error: string | null
}
export interface PanelProps extends Wording { ask: Ask; status: Status; start: string }

export interface Primitives {
  Button: React.FC<React.ComponentProps<'button'> & { variant?: string; size?: string; icon?: React.ReactNode }>
  Input: React.FC<React.ComponentProps<'input'> & { icon?: React.ReactNode }>
  Modal: React.FC<{
    open: boolean
    onClose(): void
    title: string
    closeLabel: string
    className?: string
    contentClassName?: string
    children?: React.ReactNode
  }>
  SegmentedControl: React.FC<{
    id: string
    label: string
    value: string
    options: Option[]
    onChange(value: string): void
    className?: string
  }>
  Tag: React.FC<{ tone: string; children?: React.ReactNode }>
  IconChevronLeftOutlineRegular: Icon
  IconDatabaseOutlineRegular: Icon
  IconSearchOutlineRegular: Icon
}
type Icon = React.FC<{ size?: number }>

/** DSH passes its own `require`. */
export interface Load {
  (name: 'react'): typeof React
  (name: '@deepseek-ai/dsh-client-ui-primitives'): Primitives
  async(name: './client.panel.js'): Promise<{ default: React.FC<PanelProps> }>
  async(name: './client.styles.js'): Promise<{ css: string }>
}

export interface Context {
  effect(start: () => () => void): void
  slots: {
    inject(slot: string, register: () => () => void): void
    register(
      options: { name: string; id: string; order: number; label?: string },
      component: React.FC<{ sessionId: string }>,
    ): () => void
  }
}

declare global {
  interface Window {
    __ModuleLoader__: { load(module: { id: string; chunk?: string; factory(load: Load): object }): void }
  }
}
