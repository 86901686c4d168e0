// What happens around a turn: the snapshot, notes that are offered, looking back, and a compaction's summary.
// No failure here may fail the turn.

import { randomUUID } from 'node:crypto'

import { describe, describeMessage, directoryOf, noteRuleLoaders, promptsOf, textOf } from './sessions.js'

/** @typedef {import('./host.js').Context} Context @typedef {import('./bridge.js').Bridge} Bridge */
/** @typedef {(error: Error) => void} Report */

const SECTION = 'wellkept:memory'
const SNAPSHOT_LIMIT_MS = 10_000
const OPTIONAL_LIMIT_MS = 2000 // for calls that a turn can do without

/**
 * @param {Context} ctx @param {Bridge} bridge @param {Report} report
 * @param {{snapshotOrder: number, snapshotMark: string}} setup
 */
export function injectSnapshot(ctx, bridge, report, { snapshotOrder: order, snapshotMark: mark }) {
  // Python keeps the snapshot frozen, but we ask each turn so that a purge takes effect. This copy serves in an outage.
  /** @type {WeakMap<object, string>} */
  const given = new WeakMap()
  const askedThisTurn = new WeakSet()

  /** A preset such as Minimal has a complete prompt, which DSH puts in place of all sections. @param {any} scope */
  const isLeftOut = (scope) => {
    const sections = ctx.systemPrompt.layers?.merge(scope, (/** @type {any} */ layer) => layer.sections)
    return [...(sections?.values() ?? [])].some((section) => section.complete)
  }

  /** @param {object} session @param {any} scope @param {AbortSignal} [signal] */
  const ask = async (session, scope, signal) => {
    askedThisTurn.add(session)
    const params = { session: describe(ctx, session), leftOut: isLeftOut(scope) }
    /** @param {number} limit */
    const attempt = (limit) => bridge.call('snapshot', params, { signal, limit })
    const copy = given.get(session)
    // With no copy, a bridge that has just been replaced deserves a second try.
    const text = await (copy === undefined
      ? attempt(SNAPSHOT_LIMIT_MS).catch(() => attempt(SNAPSHOT_LIMIT_MS))
      : attempt(OPTIONAL_LIMIT_MS).catch(() => copy))
    given.set(session, text)
  }

  /** Whether the session's prompts still hold an earlier snapshot. @param {object} session */
  const carriesAnother = async (session) => {
    const text = given.get(session)
    if (text === undefined) return false
    return promptsOf(session).some((prompt) => prompt.includes(mark) && !(text.includes(mark) && prompt.includes(text)))
  }

  /** A fork may be forked again before its own first turn. @param {any} session */
  const inherit = async (session) => {
    if (!session.header.isSeeded || !promptsOf(session).some((prompt) => prompt.includes(mark))) return
    await bridge.call('snapshot', { session: describe(ctx, session) }, { limit: OPTIONAL_LIMIT_MS })
  }

  ctx.systemPrompt.section({ name: SECTION, order, text: '', interpolate: false })
  ctx.on('session/event', (session, event) => event.type === 'turn/start' && askedThisTurn.delete(session))
  ctx.on('system-prompt/assemble', /** @this {unknown} */ async function (_assembly, { agent, scope, signal }, next) {
    const session = agent?.session
    if (session) noteRuleLoaders(ctx, agent, this)
    if (session && !askedThisTurn.has(session)) await ask(session, scope, signal).catch(report)
    const assembly = await next()
    const text = given.get(session) ?? ''
    const fill = (/** @type {any} */ section) => (section.name === SECTION ? { ...section, text } : section)
    return { ...assembly, sections: assembly.sections.map(fill) }
  })
  // DSH appends a changed prompt and goes on sending the old one, purged text and all, until a new series starts.
  ctx.on('agent/pre-step', async ({ agent }, next) => {
    const decision = await next()
    const replace = decision.kind === 'enter' && (await carriesAnother(agent.session).catch(report))
    return replace ? { ...decision, startsRequestSeries: true } : decision
  })
  ctx.on('agent/created', ({ agent }) => inherit(agent.session).catch(report))
}

/** Our text is one more message, so the cached start of the prompt does not change. @param {string} text */
export const fromUs = (text) => ({
  id: randomUUID(),
  role: 'user',
  content: [{ type: 'text', text }],
  source: { kind: 'wellkept' },
})

/**
 * The text of the notes that Python offers, if it answers in time.
 * @param {Bridge} bridge @param {string} method @param {{session: unknown}} params @param {AbortSignal} signal
 */
async function offered(bridge, method, params, signal) {
  const options = { signal, limit: OPTIONAL_LIMIT_MS }
  const offer = await bridge.call(method, params, options).catch(() => undefined)
  if (!offer?.text || signal.aborted) return ''
  await bridge.call('delivered', { session: params.session, offer }, options).catch(() => {})
  return offer.text
}

/** @param {Context} ctx @param {Bridge} bridge */
export function offerHints(ctx, bridge) {
  ctx.on('agent/pre-step', async ({ agent, messages, signal }, next) => {
    const decision = await next()
    if (decision.kind !== 'enter' || messages.length === 0) return decision
    const params = { session: describe(ctx, agent.session), messages: messages.map(describeMessage) }
    const text = await offered(bridge, 'hints', params, signal)
    return text ? { ...decision, messages: [...decision.messages, fromUs(text)] } : decision
  })
}

/** @param {Context} ctx @param {Bridge} bridge @param {string[]} fileTools */
export function offerByPath(ctx, bridge, fileTools) {
  // One at a time, or calls that run side by side would each bring the same note.
  let last = Promise.resolve('')
  ctx.on('tools/post-execute', async (exec, result, next) => {
    const decision = await next()
    if (!exec.agent || !fileTools.includes(exec.name) || result.isError || decision.kind !== 'accept') return decision
    const session = describe(ctx, exec.agent.session)
    const params = { session, name: exec.name, arguments: exec.arguments, directory: directoryOf(ctx, exec) }
    const text = await (last = last.then(() => offered(bridge, 'touched', params, exec.signal)))
    return text ? { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), fromUs(text)] } : decision
  })
}

/** DSH skips this event for a turn that was cancelled or failed. @param {Context} ctx @param {Bridge} bridge */
export function endTurns(ctx, bridge) {
  ctx.on('agent/turn-stopping', async ({ agent, signal }) => {
    const params = { session: describe(ctx, agent.session), hasPanel: Boolean(ctx.get('connection')) }
    const text = await bridge.call('turnEnding', params, { signal, limit: OPTIONAL_LIMIT_MS }).catch(() => '')
    if (text) agent.steer(fromUs(text))
  })
}

/** @param {Context} ctx @param {Bridge} bridge @param {Report} report */
export function followSessions(ctx, bridge, report) {
  /** @type {WeakMap<object, string>} */
  const summaries = new WeakMap()
  /** @param {string} method @param {object} session @param {object} params */
  const tell = async (method, session, params) => {
    await undefined // DSH is still appending the event
    await bridge.call(method, { session: describe(ctx, session), ...params })
  }
  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'step/start' && data.step === 1) {
      // Python has time while the model thinks.
      tell('news', session, { hasPanel: Boolean(ctx.get('connection')) }).catch(report)
    }
    if (type === 'compaction/summary') summaries.set(session, textOf(data.summary))
    if (type === 'compaction/end') {
      const summary = summaries.get(session)
      summaries.delete(session)
      if (summary && !data.error) tell('compacted', session, { summary }).catch(report)
    }
  })
}
