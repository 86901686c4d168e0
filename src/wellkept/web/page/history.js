// The Snapshot and Audit sections.
import { card, empty, h, loader, pager, redraw, select } from './widgets.js'
/** @import { Context, Section } from './answers.js' */

/** @param {Context} context @returns {Section} */
export function createSnapshot(context) {
  const element = h('div', { class: 'wk-scroll', tabindex: 0 })
  const load = loader(context, element, 'snapshot', () => ({}), ({ intro, text }) =>
    redraw(element, h('p', { class: 'wk-note' }, intro), text && h('pre', { class: 'wk-snapshot' }, text)))
  return { element, load }
}

/** @param {Context} context @returns {Section} */
export function createAudit(context) {
  const params = { show: '', offset: 0 }
  /** @type {Set<string>} */
  const opened = new Set()
  const [bar, list, foot] = [h('div', { class: 'wk-bar' }), h('div', { class: 'wk-scroll', tabindex: 0 }), h('div')]

  /** @param {Partial<typeof params>} other */
  function turnTo(other) {
    Object.assign(params, other)
    list.scrollTo(0, 0)
    void load()
  }
  const load = loader(context, list, 'audit', () => params, (page) => {
    redraw(bar, select(context.words.show, page.choices, params.show, (show) => turnTo({ show, offset: 0 })))
    redraw(list, empty(page.empty), page.cards.map((each) => card(context, each, opened)))
    redraw(foot, pager(context, page.paging, (offset) => turnTo({ offset })))
  })
  return { element: h('div', { class: 'wk-audit' }, bar, list, foot), load }
}
