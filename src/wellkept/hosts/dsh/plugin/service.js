// `ctx.memory`. It closes over the bridge, so a plugin that holds it can reach nothing but these methods.

/**
 * @param {object} parts
 * @param {import('./bridge.js').Bridge} parts.bridge
 * @param {import('./blocking.js').BlockingBridge} parts.blocking
 * @param {'en' | 'zh'} parts.language
 * @param {(session: any) => object | undefined} parts.describe what Python needs to know of a session
 * @param {(id: string) => unknown} parts.liveSession
 * @param {(question: any, write: any) => unknown} parts.approve
 */
export function createService({ bridge, blocking, language, describe, liveSession, approve }) {
  /** @param {string} action */
  const writer = (action) => async (/** @type {unknown} */ input, /** @type {any} */ write) =>
    bridge.write(
      'service',
      { action, input, session: describe(write?.agent?.session) },
      (question, signal) => approve(question, { ...write, signal }),
      { signal: write?.signal },
    )
  /** @param {string} action @param {unknown} input @param {import('./types.js').MemoryReadOptions} [options] */
  const read = (action, input, options) => {
    const { session, sessionId, agentKey } = options ?? {}
    const reader = describe(session ?? (sessionId && liveSession(sessionId)))
    return blocking.call('service', { action, input, session: reader, sessionId, agentKey })
  }
  /** @type {import('./types.js').MemoryService} */
  const service = {
    language,
    add: writer('add'),
    replace: writer('replace'),
    remove: writer('remove'),
    consolidate: writer('consolidate'),
    seed: writer('seed'),
    query: (filter, options) => read('query', filter ?? {}, options),
    budgets: (options) => read('budgets', null, options),
    listEntries: (options) => read('listEntries', null, options),
    auditList: (limit, options) => read('auditList', limit, options),
  }
  return Object.freeze(service)
}
