// What DSH knows about its sessions, as plain data for Python.

/** @typedef {import('./host.js').Context} Context */

/** @param {any[]} blocks */
export const textOf = (blocks) =>
  blocks
    .filter((block) => block.type === 'text')
    .map((block) => block.text)
    .join('\n')

/** A message without its images, reasoning and tool calls. @param {any} message */
export const describeMessage = ({ role, source, content }) => ({ role, source: source?.kind, text: textOf(content) })

/** @param {any} header */
const describeHeader = (header) => ({
  id: header.id,
  cwd: header.cwd,
  preset: header.agentPreset,
  forkedFrom: header.isSeeded ? header.parentSession : undefined,
  isSubagent: header.origin === 'subagent',
})

/** @param {Context} ctx */
const defaultPreset = (ctx) => ctx.get('agentPresets')?.config.default

/** @type {WeakMap<object, object[]>} */
const ruleLoaders = new WeakMap()

/**
 * Note the settings of the plugins that give an agent AGENTS.md and its like. A preset may have none.
 * @param {Context} ctx @param {any} agent @param {any} target `this` of an event that is about the agent
 */
export function noteRuleLoaders(ctx, agent, target) {
  const plugins = [...ctx.registry.values()].filter(({ name }) => name === 'agent-instructions')
  const reaches = (/** @type {any} */ fiber) => target?.[Symbol.for('cordis.filter')]?.(fiber.ctx)
  const isAtHome = directoryOf(ctx, { agent }) === agent.session.header.cwd
  const fibers = isAtHome ? plugins.flatMap((plugin) => [...plugin.fibers]).filter(reaches) : []
  ruleLoaders.set(agent.session, fibers.map((fiber) => fiber.config ?? {}))
}

/**
 * A live session, or a plain object of the same shape from another plugin.
 * @param {Context} ctx @param {any} session
 */
export function describe(ctx, session) {
  if (!session) return undefined
  const header = describeHeader({ id: session.id, ...session.header })
  // The header keeps the preset that the session was created with, not the one picked since.
  const picked = session.eventAt && ctx.get('sessionProjections')?.stateOf(session, 'agentPreset')
  return {
    ...header,
    preset: picked ?? header.preset,
    defaultPreset: defaultPreset(ctx),
    logs: ctx.get('sessionPersistence')?.root,
    ruleLoaders: ruleLoaders.get(session),
    stance: ctx.get('approval')?.effectivePolicy(session),
  }
}

/** Where a tool's relative paths start. @param {Context} ctx @param {any} exec @returns {string} */
export const directoryOf = (ctx, { agent }) =>
  (agent && (ctx.get('workingDirectory')?.get(agent.session) ?? agent.session.header.cwd)) ?? process.cwd()

/** The system prompts that a session's next request would carry. @param {any} session @returns {string[]} */
export const promptsOf = (session) =>
  [...session.surface.nodes]
    .map((seq) => session.eventAt(seq))
    .filter((event) => event?.type === 'system/message')
    .map((event) => textOf(event.data.message.content))

/** The headers of live and stored sessions. @param {Context} ctx @param {object[]} filters */
export async function listSessions(ctx, filters) {
  const records = await ctx.get('sessionQuery')?.filterSessions(filters)
  return records?.map((/** @type {any} */ record) => describeHeader(record.header))
}
