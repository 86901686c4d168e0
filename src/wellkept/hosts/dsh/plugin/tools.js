// The model's tools and their approval.

import { describe } from './sessions.js'

/** @typedef {import('./host.js').Context} Context @typedef {import('./bridge.js').Bridge} Bridge */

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
        { signal },
      )
      if (result.throws) throw new Error(result.text)
      if (args instanceof Object) texts.set(args, result.text)
      return result.value
    },
  })
}
