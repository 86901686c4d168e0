// `ctx.memory`, for other DSH plugins. docs/api.md describes it.

export type MemoryTrack = 'user' | 'agent'
export type MemoryScope = 'user-global' | 'workspace'

export interface MemoryLayer {
  track: MemoryTrack
  scope: MemoryScope
}

/** Times are milliseconds since the epoch. */
export interface MemoryEntry extends MemoryLayer {
  id: string
  text: string
  tags: string[]
  source: string
  /** The workspace's folder; empty for a global entry. */
  workspaceKey: string
  /** The preset that it is private to; empty if shared. */
  agentKey: string
  version: number
  createdAt: number
  updatedAt: number
  lastRecalled: number | null
  recallCount: number
  sessionId: string | null
}

/** Lengths are those of JavaScript strings. */
export interface MemoryUsage extends MemoryLayer {
  used: number
  limit: number
}

export interface MemoryAuditRow {
  seq: number
  ts: number
  /** `add`, `replace`, `recalled` and so on; a refused write ends in `-denied`. */
  action: string
  outcome: string
  source: string
  track: MemoryTrack | null
  scope: MemoryScope | null
  entryId: string | null
  text: string | null
  sessionId: string | null
}

/** A DSH session, or an object of its shape. */
export interface MemorySession {
  id?: string
  header?: { cwd?: string; agentPreset?: string }
}

/** Who writes. The approval is asked in this agent's session. */
export interface MemoryWriteContext {
  agent: { session: MemorySession }
  callId?: string
  signal?: AbortSignal
}

/** Who reads. With no session, everything is visible. */
export interface MemoryReadOptions {
  session?: MemorySession
  /** Stands for that session while it is live. Otherwise it only labels the recall in the log. */
  sessionId?: string
  /** With no session: see only this preset's entries beside the shared ones. */
  agentKey?: string
}

export interface MemoryTarget extends MemoryLayer {
  /** Lower-case letters, digits and hyphens. `writePolicies` can name it. The default is `plugin`. */
  source?: string
  /** If given, these two must be the session's own. */
  workspaceKey?: string
  agentKey?: string
}

export interface MemoryEntryInput extends MemoryTarget {
  text: string
  tags?: string[]
}

export interface MemoryWritten {
  entry: MemoryEntry
  usage: MemoryUsage
}

/** What a write rejects with and a read throws. */
export interface MemoryError extends Error {
  code: string
  details: Record<string, unknown>
}

export interface MemoryService {
  readonly language: 'en' | 'zh'

  add(input: MemoryEntryInput, write: MemoryWriteContext): Promise<MemoryWritten>
  /** `match` is a piece of text that exactly one entry of the layer holds. */
  replace(
    input: MemoryEntryInput & { match: string },
    write: MemoryWriteContext,
  ): Promise<MemoryWritten & { previous: MemoryEntry }>
  remove(input: MemoryTarget & { match: string }, write: MemoryWriteContext): Promise<MemoryWritten>
  consolidate(
    input: MemoryEntryInput & { matches: string[] },
    write: MemoryWriteContext,
  ): Promise<MemoryWritten & { removed: MemoryEntry[] }>
  /** All of them under one approval, or none. */
  seed(inputs: MemoryEntryInput[], write: MemoryWriteContext): Promise<{ added: number; entries: MemoryEntry[] }>

  // Reads block DSH's thread, for five seconds at most.
  query(
    filter?: Partial<MemoryLayer> & { text?: string; limit?: number },
    options?: MemoryReadOptions,
  ): { entries: MemoryEntry[]; total: number; truncated: boolean }
  budgets(options?: MemoryReadOptions): MemoryUsage[]
  listEntries(options?: MemoryReadOptions): MemoryEntry[]
  auditList(limit?: number, options?: MemoryReadOptions): MemoryAuditRow[]
}

// @ts-ignore: DSH's packages are installed where a plugin uses these types, but not where they are checked.
declare module '@deepseek-ai/cordis' {
  interface Context {
    memory: MemoryService
  }
}
