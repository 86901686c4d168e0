// The model's tools, their approval, and the guard on DSH's own file tools.

import { describe, listSessions, transcript } from './sessions.js'

/** @typedef {import('./host.js').Context} Context @typedef {import('./bridge.js').Bridge} Bridge */

const GUARD_LIMIT_MS = 10_000

/** Where a tool's relative paths start. @param {Context} ctx @param {any} session */
const directoryOf = (ctx, session) => session && (ctx.get('workingDirectory')?.get(session) ?? session.header.cwd)

/** @param {Context} ctx @param {{text: string}} question @param {any} asker */
export function approve(ctx, question, { agent, name = 'memory', callId, signal }) {
  return ctx.get('approval')?.request({ agent, toolName: name, callId, reason: question.text, signal })
}

/** @param {Context} ctx @param {Bridge} bridge @param {any} declaration */
export function registerTool(ctx, bridge, declaration) {
  // DSH renders a value with nothing but the call's arguments beside it.
  /** @type {WeakMap<object, string>} */
  const texts = new WeakMap()
  ctx.tools.register({
    ...declaration,
    output: {
      schema: {},
      render: (/** @type {any} */ args, /** @type {unknown} */ value) => [
        { type: 'text', text: texts.get(args) ?? JSON.stringify(value) },
      ],
    },
    async execute(/** @type {any} */ args, /** @type {any} */ { agent, name, callId, signal }) {
      const result = await bridge.write(
        'tool',
        { session: describe(ctx, agent?.session), name: declaration.name, arguments: args },
        (question, asking) => approve(ctx, question, { agent, name, callId, signal: asking }),
        { signal, callbacks: { sessions: () => listSessions(ctx), transcript: (id) => transcript(ctx, id) } },
      )
      if (result.throws) throw new Error(result.text)
      if (args instanceof Object) texts.set(args, result.text)
      return result.value
    },
  })
}

/** @param {Context} ctx @param {Bridge} bridge @param {Record<string, string>} fileTools each one's path argument */
export function guardFiles(ctx, bridge, fileTools) {
  /** @param {any} exec */
  const refusal = async ({ agent, name, arguments: args, signal }) => {
    const directory = directoryOf(ctx, agent?.session)
    return bridge.call('guard', { path: args?.[fileTools[name]], directory }, { signal, limit: GUARD_LIMIT_MS })
  }
  ctx.on(
    'tools/pre-execute',
    async (exec, next) => {
      // Without the bridge the tool runs: an edit that it makes still waits for review.
      const reason = Object.hasOwn(fileTools, exec.name) && (await refusal(exec).catch(() => undefined))
      return reason ? { kind: 'deny', reason } : next()
    },
    { prepend: true },
  )
}

/**
 * A search may start in a folder above ours. It runs, and what it found of ours is left out.
 * @param {Context} ctx @param {Bridge} bridge
 * @param {{fileTools: Record<string, string>, searchTools: Record<string, string>}} setup
 */
export function siftSearches(ctx, bridge, { fileTools, searchTools }) {
  /** @param {any} item */
  const pathOf = (item) => item.path ?? item
  /** @param {any} exec @param {any} value */
  const sift = async ({ agent, name, arguments: args, signal }, value) => {
    const directory = directoryOf(ctx, agent?.session)
    const options = { signal, limit: GUARD_LIMIT_MS }
    if (!(await bridge.call('encloses', { path: args?.[fileTools[name]], directory }, options))) return undefined
    /** @type {any[]} */
    const items = value[searchTools[name]]
    const ours = new Set(await bridge.call('ours', { found: [...new Set(items.map(pathOf))], directory }, options))
    if (ours.size === 0) return undefined
    return { ...value, [searchTools[name]]: items.filter((item) => !ours.has(pathOf(item))) }
  }
  // DSH renders the new value again, before it logs the result or saves a long one to a file.
  ctx.on('tools/execute', async (exec, next) => {
    const result = await next()
    const searched = Object.hasOwn(searchTools, exec.name) && !result.isError
    const value = searched && (await sift(exec, result.value).catch(() => undefined))
    return value ? { ...result, value } : result
  })
}
