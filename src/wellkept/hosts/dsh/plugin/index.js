// wellkept's DSH plugin: registration, transport and calls into the host. Every decision is Python's.
// It injects no service, so that Python starts while DSH is still loading, and each part waits for its own.

import { setTimeout as sleep } from 'node:timers/promises'

import { BlockingBridge } from './blocking.js'
import { Bridge, LONG_LIMIT_MS } from './bridge.js'
import { guardFiles, savedGuard, saveGuard } from './guard.js'
import { registerCommand, registerPanel } from './owner.js'
import { createService } from './service.js'
import { describe } from './sessions.js'
import { approve, registerTool } from './tools.js'
import { endTurns, followSessions, injectSnapshot, offerByPath, offerHints } from './turns.js'

/** @typedef {import('./host.js').Context} Context */

const BOOT_LIMIT_MS = 10_000
const INCIDENT_MS = 60_000

export const name = 'wellkept'

/** Standard output may carry DSH's own protocol. @param {string} text */
const tell = (text) => void process.stderr.write(`wellkept: ${text}\n`)

/** @param {Context} ctx @param {{enabled?: unknown}} [config] */
export async function apply(ctx, config) {
  if (config?.enabled === false) return

  let active = true
  /** @type {Map<string, number>} when each one last happened */
  const failures = new Map()
  /** @type {Set<string>} these hold until DSH restarts */
  const warnings = new Set()
  const incidents = () => [
    ...warnings,
    ...[...failures].filter(([, at]) => performance.now() - at < INCIDENT_MS).map(([text]) => text),
  ]
  /** @param {Error} error */
  const report = ({ message }) => {
    if (active && !incidents().includes(message)) tell(message)
    failures.set(message, performance.now())
  }

  let guarded = savedGuard()
  const guard = ctx.inject(['tools'], (scope) => guardFiles(scope, () => guarded))

  let mounted = false
  /** @type {import('./host.js').Fiber[]} */
  let standIns = []
  const settings = { config, home: process.env.DSH_HOME, cwd: process.cwd() }
  const bridge = new Bridge(settings, {
    onNews(text, lasts) {
      tell(text)
      if (lasts) warnings.add(text)
    },
    onFailure: report,
    async onStart(setup) {
      guarded = setup.guard
      saveGuard(setup.guard)
      if (mounted) return
      mounted = true
      try {
        if (standIns.length > 0) await Promise.all(standIns.map((fiber) => fiber.dispose()))
        if (setup.enabled) mount(ctx, bridge, setup, { report, incidents })
        else await Promise.all([bridge.close(), guard.dispose()])
      } catch (/** @type {any} */ error) {
        report(error)
        bridge.close()
      }
    },
  })
  ctx.effect(() => () => {
    active = false
    bridge.close()
  })

  await Promise.race([bridge.start().catch(report), sleep(BOOT_LIMIT_MS, undefined, { ref: false })])
  if (mounted || !active) return
  // Until Python answers, these say why it does not, and each use of them tries again.
  standIns = [
    ctx.inject(['commands'], (scope) => registerCommand(scope, bridge, { description: name, input: { hint: '…' } })),
    ctx.inject(['connection'], (scope) => registerPanel(scope, bridge, incidents)),
    ctx.inject(['agents'], (scope) => void scope.on('agent/created', () => void bridge.start().catch(report))),
  ]
}

/**
 * @param {Context} ctx @param {Bridge} bridge @param {any} setup Python's answer to `hello`
 * @param {{report: (error: Error) => void, incidents: () => string[]}} failures
 */
function mount(ctx, bridge, setup, { report, incidents }) {
  const blocking = new BlockingBridge(bridge)
  ctx.effect(() => () => blocking.close())
  // First, so that nothing else is registered if another memory plugin holds the name.
  ctx.provide(
    'memory',
    createService({
      bridge,
      blocking,
      language: setup.language,
      describe: (session) => describe(ctx, session),
      liveSession: (id) => ctx.get('sessions')?.get(id),
      approve: (question, write) => approve(ctx, question, write),
    }),
  )
  /** DSH would not report a part that fails, as when another plugin holds its name. */
  const withService = (/** @type {string} */ service, /** @type {(scope: Context) => void} */ register) =>
    ctx.inject([service], (scope) => {
      try {
        register(scope)
      } catch (/** @type {any} */ error) {
        report(error)
      }
    })
  withService('tools', (scope) => {
    for (const declaration of setup.tools) registerTool(scope, bridge, declaration)
  })
  withService('systemPrompt', (scope) => injectSnapshot(scope, bridge, report, setup))
  withService('commands', (scope) => registerCommand(scope, bridge, setup.command))
  withService('connection', (scope) => registerPanel(scope, bridge, incidents, setup.pageFiles))
  offerHints(ctx, bridge)
  endTurns(ctx, bridge)
  offerByPath(ctx, bridge, setup.fileTools)
  followSessions(ctx, bridge, report)
  bridge.call('open', {}, { limit: LONG_LIMIT_MS }).catch(report)
}
