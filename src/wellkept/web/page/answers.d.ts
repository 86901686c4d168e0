// What views/page/ answers.

/** Text in pieces, each with a style of rules/lines.py. */
export type Marked = { text: string; style: string }[]
/** Formatted text. */
export type Tree = string | { tag: string; start?: number | null; children: Tree[] }
export type Params = Record<string, string | number>
export type Action = Record<string, unknown>

/** It posts a request, opens a form, or goes to a section with some filters. */
export interface Button {
  label: string
  request?: Action
  form?: Params
  go?: Record<string, string>
  key?: string
  primary?: boolean
}
export interface Line { kind: string; pieces: Marked; buttons?: Button[] }
export interface Badge { text: string; tone: string }
export interface Option { value: string; label: string }
export interface Paging { summary: string; previous: number | null; next: number | null }
export interface Card { key: string; title: string; about: string; lines: Line[]; buttons: Button[] }
export interface Row { id: string; title: Marked; snippet: Marked; about: Marked; badges: Badge[] }
export interface Budget { label: string; used: number; limit: number; amount: string; tight: boolean }
export interface Item {
  key: string; pick: object; open: boolean; lines: Line[]; similar: Line[] | null; about: string; buttons: Button[]
}
export interface Group { key: string; title: string; buttons: Button[]; rows: Item[] }
export interface Field {
  name: string
  label: string
  kind: 'text' | 'area' | 'date' | 'choice' | 'check' | 'checks'
  value: string
  options?: Option[]
  suggestions?: string[]
  /** It is hidden until an error has this code. */
  after?: string
}

export type Words = Record<
  | 'title' | 'close' | 'cancel' | 'show' | 'hide' | 'down' | 'unreachable' | 'arrived' | 'retry' | 'search' | 'clear' | 'previous' | 'next'
  | 'back' | 'choose' | 'versions' | 'details' | 'budgets' | 'entries' | 'workspace' | 'tickAll' | 'approveTicked'
  | 'dismissTicked' | 'settle' | 'keys' | 'asking' | 'readOn' | 'allow' | 'reject' | 'later' | 'approve',
  string
>
export interface Wording { language: string; words: Words; tools: string[] }

export interface Status {
  revision: string
  wording?: Wording
  waiting: string
  sections: Option[]
  workspaces: Option[]
  warnings: { text: string; buttons: Button[] }[]
  /** Python gives each only once, so they are kept until the person hides them. */
  notices: string[]
  incidents: string[]
  error: string | null
}

export interface Answers {
  wording: Wording
  /** All but the revision and the notices come only if something has changed. */
  status: Partial<Status> & { notices: string[] }
  overview: { budgets: Budget[]; filters: { name: string; label: string; options: Option[] }[]; buttons: Button[] }
  entries: { rows: Row[]; paging: Paging; empty: string[] }
  entry: {
    title: Marked; text: Tree[]; badges: Badge[]; about: Marked; warnings: string[]; pending: Line[]
    buttons: Button[]; fields: [string, Marked][]; cards: Card[]; paging: Paging
  }
  inbox: { choices: Option[]; intro: string; groups: Group[]; ticks: boolean; paging: Paging; empty: string[] }
  snapshot: { intro: string; text: string }
  audit: { choices: Option[]; cards: Card[]; paging: Paging; empty: string[] }
  form: { title: string; intro?: string; lines?: Line[]; fields: Field[]; buttons?: Button[]; submit: Button | null }
}
export interface Done { said: string; warnings: string[]; buttons: Button[] }

/** What each section gets from the page. */
export interface Context {
  words: Words
  connection: ReturnType<typeof import('./connection.js').connect>
  press(button: Button): Promise<void>
}
export interface Section {
  element: HTMLElement
  /** Ask again for what it shows, perhaps because the person has just acted. */
  load(hasActed?: boolean): Promise<unknown>
  filter?(filters: Record<string, string>): void
}
