// What docs/api.md promises of `ctx.memory`.

import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { after, test } from 'node:test'

import { makeProvider } from './provider.mjs'

const root = mkdtempSync(join(tmpdir(), 'wellkept-contract-'))
after(() => rmSync(root, { recursive: true, force: true, maxRetries: 10 }))

const layer = { track: 'agent', scope: 'workspace' }
const session = (folder, agentPreset) => ({ id: `in-${folder}`, header: { cwd: join(root, folder), agentPreset } })
const shop = { agent: { session: session('shop') } }
const texts = (entries) => entries.map((entry) => entry.text).sort()

function open(t, options = {}) {
  const memory = makeProvider({ dbPath: join(mkdtempSync(join(root, 'store-')), 'memory.db'), ...options })
  t.after(() => memory.close())
  return memory
}

test('an entry is added, replaced, merged and removed', async (t) => {
  const memory = open(t)
  const added = await memory.add({ ...layer, text: '用 pnpm 🚀', tags: [' js', 'js'], source: 'bot' }, shop)
  const { id, createdAt, updatedAt, ...rest } = added.entry
  assert.match(id, /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/)
  assert.ok(Number.isInteger(createdAt) && updatedAt === createdAt)
  assert.deepEqual(rest, {
    ...layer,
    text: '用 pnpm 🚀',
    tags: ['js'],
    source: 'bot',
    workspaceKey: join(root, 'shop'),
    agentKey: '',
    version: 1,
    lastRecalled: null,
    recallCount: 0,
    sessionId: 'in-shop',
  })
  assert.deepEqual(added.usage, { ...layer, used: '用 pnpm 🚀'.length, limit: 4000 })

  const { previous, entry } = await memory.replace({ ...layer, match: 'PNPM', text: 'Uses yarn' }, shop)
  assert.deepEqual([previous.text, entry.id, entry.version, entry.tags], ['用 pnpm 🚀', id, 2, ['js']])

  const batch = ['Uses vite', 'Ships weekly'].map((text) => ({ ...layer, text }))
  assert.equal((await memory.seed(batch, shop)).added, 2)
  const merged = await memory.consolidate({ ...layer, matches: ['yarn', 'vite'], text: 'yarn and vite' }, shop)
  assert.deepEqual([texts(merged.removed), merged.entry.text], [['Uses vite', 'Uses yarn'], 'yarn and vite'])
  assert.equal((await memory.remove({ ...layer, match: 'weekly' }, shop)).entry.text, 'Ships weekly')
  assert.deepEqual(texts(memory.listEntries()), ['yarn and vite'])
})

test('a write that cannot succeed rejects with a code, and asks nobody', async (t) => {
  let asked = 0
  const gate = async () => (asked++, 'allowed-once')
  const memory = open(t, { gate, budgets: { agent: { workspace: 30 } } })
  await memory.seed(['port one', 'port two'].map((text) => ({ ...layer, text })), shop)

  const invalid = [undefined, { text: 'x' }, { ...layer, text: '' }, { ...layer, scope: 'global', text: 'x' }]
  const claims = [{ source: 'No Such' }, { source: 'editor' }, { workspaceKey: root }, { agentKey: 'reviewer' }]
  for (const input of [...invalid, ...claims.map((claim) => ({ ...layer, text: 'x', ...claim }))]) {
    await assert.rejects(memory.add(input, shop), { code: 'INVALID_INPUT' })
  }
  await assert.rejects(memory.add({ ...layer, text: 'x' }), { code: 'WRITE_REQUIRES_AGENT' })
  await assert.rejects(memory.remove({ ...layer, match: 'three' }, shop), { code: 'ENTRY_NOT_FOUND' })
  await assert.rejects(memory.remove({ ...layer, match: 'port' }, shop), ({ details }) => details.candidates === 2)
  await assert.rejects(memory.seed(['fits', 'x'.repeat(20)].map((text) => ({ ...layer, text })), shop), {
    code: 'BUDGET_EXCEEDED',
    details: { ...layer, used: 16, limit: 30, needed: 40 },
  })
  assert.throws(() => memory.query({ limit: 0 }), { code: 'INVALID_INPUT' })
  assert.deepEqual([asked, memory.listEntries().length], [1, 2])
})

test('the gate sees the whole change, may read meanwhile, and its refusal is logged', async (t) => {
  const seen = []
  const gate = async ({ action, text }) => {
    seen.push({ action, text, stored: memory.listEntries().length })
    return action === 'add' ? 'allowed-once' : 'rejected'
  }
  const memory = open(t, { gate })
  await memory.add({ ...layer, text: 'The old wording' }, shop)
  const change = { ...layer, match: 'old', text: 'The new wording' }
  await assert.rejects(memory.replace(change, shop), ({ details }) => details.outcome === 'rejected')

  assert.match(seen[1].text, /The old wording[^]*The new wording/)
  assert.deepEqual(seen.map(({ stored }) => stored), [0, 1])
  const [denied, added] = memory.auditList(2)
  assert.deepEqual([denied.action, added.action, added.text], ['replace-denied', 'add', 'The old wording'])
})

test('a read sees what its session may see, and everything with no session', async (t) => {
  const memory = open(t)
  await memory.add({ ...layer, text: 'Shop', workspaceKey: join(root, 'shop') }, shop)
  await memory.add({ ...layer, text: 'Private' }, { agent: { session: session('shop', 'reviewer') } })
  await memory.add({ ...layer, text: 'Blog' }, { agent: { session: session('blog') } })
  await memory.add({ ...layer, text: 'Global', scope: 'user-global' }, shop)

  const seen = (options) => texts(memory.query({}, options).entries)
  assert.deepEqual(seen({ session: session('shop') }), ['Global', 'Shop'])
  assert.deepEqual(seen({ session: session('shop', 'reviewer') }), ['Global', 'Private', 'Shop'])
  assert.deepEqual(seen({ session: session('blog') }), ['Blog', 'Global'])
  assert.deepEqual(seen({ agentKey: 'another' }), ['Blog', 'Global', 'Shop'])
  assert.deepEqual(seen(), ['Blog', 'Global', 'Private', 'Shop'])

  const { entries, total, truncated } = memory.query({ scope: 'workspace', limit: 1 })
  assert.deepEqual([entries.length, total, truncated, memory.budgets().length], [1, 3, true, 4])
  memory.query({ text: 'nothing' }, { sessionId: 'labelled' })
  const [{ action, sessionId }] = memory.auditList(1)
  assert.deepEqual([action, sessionId], ['recalled', 'labelled'])
})

test('a closed service fails at once', async (t) => {
  const memory = open(t)
  memory.close()
  assert.throws(() => memory.budgets(), { code: 'STORE_UNAVAILABLE' })
  await assert.rejects(memory.add({ ...layer, text: 'x' }, shop), { code: 'STORE_UNAVAILABLE' })
})

test('a read gives up on a bridge that never answers, and the next one works', (t) => {
  const memory = open(t)
  const mute = mkdtempSync(join(root, 'mute-'))
  writeFileSync(join(mute, 'wellkept'), '#!/bin/sh\nexec cat >/dev/null\n', { mode: 0o755 })
  const path = process.env.PATH
  process.env.PATH = mute + delimiter + path
  assert.throws(() => memory.budgets(), { code: 'STORE_UNAVAILABLE' })
  process.env.PATH = path
  assert.equal(memory.budgets().length, 4)
})
