// Two cards in the composer's place. DSH's own approval card runs all lines together and keeps its buttons in
// sight while the text scrolls, and its question card cannot start with a text.
/** @import { CardProps } from './web.js' */
window.__ModuleLoader__.load({
  id: 'wellkept',
  chunk: 'client.cards.js',
  factory(load) {
    const { createElement: h, useState } = load('react')
    const { Button } = load('@deepseek-ai/dsh-client-ui-primitives')

    /** @type {Record<string, string>} */
    const KINDS = { '+ ': 'added', '- ': 'removed', '⚠ ': 'warning' }

    /** The buttons follow the text, so they come into sight only after all of it has. @param {CardProps} props */
    function Approval({ matched, wording: { language, words } }) {
      /** @param {string} label @param {string} outcome @param {string} variant */
      const button = (label, outcome, variant = 'outline') =>
        h(Button, { variant, onClick: () => matched.answerable && matched.answer(outcome) }, label)
      return h('div', { className: 'wk-question', lang: language, role: 'group', 'aria-label': words.asking, tabIndex: 0 },
        h('p', { className: 'wk-note' }, words.asking),
        h('div', { className: 'wk-diff' }, matched.reason.split('\n').map((line, at) =>
          h('div', { key: at, 'data-kind': KINDS[line.slice(0, 2)] }, line))),
        h('p', { className: 'wk-note wk-more' }, words.readOn),
        h('footer', null,
          button(words.later, 'unavailable'),
          button(words.reject, 'rejected'),
          button(words.allow, 'allowed-once', 'primary')))
    }

    /** @param {CardProps} props */
    function Editor({ matched, wording: { language, words } }) {
      const [{ id, question, draft }] = matched.questions
      const [text, setText] = useState(draft)
      const answer = (/** @type {string} */ custom) =>
        matched.answer({ answers: [{ id, selected: [], ...(custom && { custom }) }] })
      return h('div', { className: 'wk-question', lang: language },
        h('p', { className: 'wk-note' }, question),
        h('textarea', {
          value: text, rows: Math.min(12, text.split('\n').length + 2), autoFocus: true, 'aria-label': question,
          onChange: (/** @type {any} */ event) => setText(event.target.value),
        }),
        h('footer', null,
          h(Button, { variant: 'outline', onClick: () => answer('') }, words.cancel),
          h(Button, { variant: 'primary', onClick: () => answer(text) }, words.approve)))
    }

    return { Approval, Editor }
  },
})
