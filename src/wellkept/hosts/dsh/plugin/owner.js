// What only the person uses: the /memory command and the panel's route. Both stay up to explain an outage.

import { readFile } from 'node:fs/promises'

import { LONG_LIMIT_MS } from './bridge.js'
import { describe, listSessions } from './sessions.js'
import { fromUs } from './turns.js'

/** @typedef {import('./host.js').Context} Context @typedef {import('./bridge.js').Bridge} Bridge */

const PANEL_LIMIT_MS = 30_000

/** @param {Context} ctx @param {Bridge} bridge @param {{description: string, input?: object}} declaration */
export function registerCommand(ctx, bridge, declaration) {
  ctx.commands.register({
    name: 'memory',
    ...declaration,
    recordInput: false, // DSH would log, and by default upload, even a secret that we then refuse
    handler: (/** @type {any} */ { agent, rawInput, signal }) => {
      /** @param {object[]} questions @param {AbortSignal} asking */
      const ask = (questions, asking) => ctx.get('userQuestions')?.ask({ agent, questions, signal: asking })
      const params = { session: describe(ctx, agent.session), input: rawInput }
      return bridge
        .call('command', params, { signal, limit: LONG_LIMIT_MS, callbacks: { ask } })
        .then(({ send, ...answer }) => {
          if (send) agent.followup(fromUs(send))
          return answer
        })
        .catch((error) => ({ kind: 'error', text: error.message }))
    },
  })
}

/**
 * @param {Context} ctx @param {Bridge} bridge @param {() => string[]} incidents recent failures
 * @param {Record<string, [string, string]>} files the page's own, each with its path and media type
 */
export function registerPanel(ctx, bridge, incidents, files = {}) {
  for (const [name, [path, type]] of Object.entries(files)) {
    const headers = { 'content-type': type, 'cache-control': 'no-cache' }
    const fetch = async () => new Response(await readFile(path), { headers })
    ctx.connection.fetch.register({ path: `/api/wellkept/page/${name}`, methods: ['GET'], requestBody: 'buffered', fetch })
  }

  // The panel polls, finding a stored session reads every header, and a header never changes.
  const stored = new Map()

  /** @param {string | undefined} id */
  const findSession = async (id) => {
    if (!id) return undefined
    const live = ctx.get('sessions')?.get(id)
    if (live) return describe(ctx, live)
    if (!stored.has(id)) stored.set(id, (await listSessions(ctx, [{ kind: 'id', values: [id] }]))?.[0])
    return stored.get(id)
  }

  ctx.connection.fetch.register({
    path: '/api/wellkept/panel',
    methods: ['GET', 'POST'],
    requestBody: 'buffered',
    async fetch(/** @type {Request} */ request) {
      const query = Object.fromEntries(new URL(request.url).searchParams)
      const headers = { 'cache-control': 'no-store' }
      try {
        const action = request.method === 'POST' ? await request.text() : undefined
        const params = { session: await findSession(query.session), query, action }
        const answer = await bridge.call('panel', params, { limit: action ? LONG_LIMIT_MS : PANEL_LIMIT_MS })
        return Response.json({ ...answer, incidents: incidents() }, { headers })
      } catch (/** @type {any} */ { code, message }) {
        return Response.json({ error: { code, message } }, { headers, status: 503 })
      }
    },
  })
}
