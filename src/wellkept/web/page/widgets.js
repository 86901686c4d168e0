// The elements that all sections use. Every string becomes a text node, never markup.
/** @import { Answers, Badge, Button, Card, Context, Line, Marked, Option, Paging, Params, Tree } from './answers.js' */
/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An element. Attributes that start with `on` are listeners, and those that are false are left out.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Record<string, any>} [attributes] @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag)
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value)
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value)
  }
  for (const child of children.flat()) if (child) element.append(child)
  return element
}

/**
 * Replace what a region shows. The focus stays on the element with the same `data-key`.
 * @param {HTMLElement} region @param {(Child | Child[])[]} children
 */
export function redraw(region, ...children) {
  const focused = region.contains(document.activeElement) && document.activeElement?.closest('[data-key]')
  const key = focused && focused.getAttribute('data-key')
  region.replaceChildren(...h('div', {}, ...children).childNodes)
  if (key) find(region, `[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true })
}

/** @param {Element} within @param {string} selector @returns {HTMLElement | null} */
export const find = (within, selector) => within.querySelector(selector)

/**
 * A function that asks for a view and draws it if it has changed. Requests go one at a time and outdated
 * ones are skipped, so fast typing never queues searches.
 * @template {keyof Answers} V
 * @param {Context} context @param {HTMLElement} region where a failure is shown
 * @param {V} view @param {() => Params} params @param {(answer: Answers[V]) => void} draw
 * @param {() => Promise<Answers[V]>} [ask]
 */
export function loader({ connection, words }, region, view, params, draw, ask = () => connection.ask(view, params())) {
  let queue = Promise.resolve()
  let latest = 0
  let drawn = ''
  function load() {
    const mine = ++latest
    region.ariaBusy = 'true'
    return (queue = queue.then(async () => {
      if (mine !== latest) return
      try {
        const asked = params()
        const answer = await ask()
        if (drawn !== (drawn = JSON.stringify([asked, answer]))) draw(answer)
      } catch (/** @type {any} */ { code, message }) {
        drawn = ''
        // If the server has gone, the banner at the top already says so.
        if (code !== 'UNREACHABLE') redraw(region, line('danger', message, plainButton(words.retry, load)))
      }
      if (mine === latest) region.ariaBusy = 'false'
    }))
  }
  return load
}

/** @param {string} label @param {() => unknown} act @param {Record<string, any>} [attributes] */
export function plainButton(label, act, attributes = {}) {
  // The second click of a double click would land on whatever has moved into this place.
  const onclick = (/** @type {MouseEvent} */ event) => event.detail > 1 && 'data-once' in attributes ? null : act()
  return h('button', { type: 'button', class: 'wk-button', 'data-key': label, onclick, ...attributes }, label)
}

/** @param {Pick<Context, 'press'>} context @param {Button[]} list @param {Record<string, any>} [attributes] */
export const buttons = ({ press }, list, attributes = {}) =>
  list.length > 0 && h('span', { class: 'wk-buttons' }, list.map((button) =>
    plainButton(button.label, () => press(button), { 'data-once': '', 'data-primary': button.primary, ...attributes })))

/** @param {string} tone @param {string} text @param {Child[]} rest */
export const line = (tone, text, ...rest) =>
  h('div', { class: 'wk-line', 'data-tone': tone, role: tone === 'danger' && 'alert' }, h('span', {}, text), rest)

/** @param {Marked} pieces */
export const marked = (pieces) =>
  pieces.map(({ text, style }) => (style ? h(style === 'match' ? 'mark' : 'span', { 'data-style': style }, text) : text))

/** @param {Tree} node @returns {Child} */
export const formatted = (node) =>
  typeof node === 'string' ? node : h(/** @type {'p'} */ (node.tag), { start: node.start }, node.children.map(formatted))

/** @param {Badge[]} list */
export const badges = (list) => list.map(({ text, tone }) => h('span', { class: 'wk-badge', 'data-tone': tone }, text))

/** @param {Pick<Context, 'press'>} context @param {Line[]} lines */
export const diff = (context, lines) =>
  lines.length > 0 && h('div', { class: 'wk-diff' }, lines.map(({ kind, pieces, buttons: own }) =>
    h('div', { 'data-kind': kind }, marked(pieces), own && buttons(context, own))))

/** @param {string[]} lines @param {Child} [action] */
export const empty = ([headline, advice], action) =>
  headline && h('div', { class: 'wk-empty' }, h('strong', {}, headline), h('p', {}, advice), action)

/** @param {Context} context @param {Card} card @param {Set<string>} [opened] makes it fold, and remembers how */
export function card(context, { key, title, about, lines, buttons: own }, opened) {
  const head = [h('span', { class: 'wk-title' }, title), h('span', { class: 'wk-about' }, about)]
  const body = [diff(context, lines), buttons(context, own, { 'data-key': `${key} button` })]
  if (!opened || !body.some(Boolean)) return h('article', { class: 'wk-card' }, h('div', { class: 'wk-head' }, head), body)
  const ontoggle = () => (folded.open ? opened.add(key) : opened.delete(key))
  /** @type {HTMLDetailsElement} */
  const folded = h('details', { class: 'wk-card', open: opened.has(key), ontoggle },
    h('summary', { class: 'wk-head', 'data-key': key }, head), body)
  return folded
}

/** @param {Context} context @param {Paging} paging @param {(offset: number) => void} go */
export function pager({ words }, { summary, previous, next }, go) {
  // Not `disabled`: that would drop the keyboard's focus on reaching the last page.
  const step = (/** @type {number | null} */ offset, /** @type {string} */ label) =>
    plainButton(label, () => offset === null || go(offset), { 'aria-disabled': offset === null })
  const steps = previous !== null || next !== null ? [step(previous, words.previous), step(next, words.next)] : []
  return h('div', { class: 'wk-pager' }, h('span', { role: 'status' }, summary), steps)
}

/** @param {string} label @param {Option[]} options @param {string} value @param {(value: string) => void} choose */
export const select = (label, options, value, choose) =>
  h('select', {
    'aria-label': label, 'data-key': label, 'data-set': value !== options[0]?.value,
    onchange: (/** @type {any} */ event) => choose(event.target.value),
  }, options.map((option) => h('option', { value: option.value, selected: option.value === value }, option.label)))

/**
 * A list is one stop for Tab, and arrows move within it.
 * @param {KeyboardEvent} event @param {HTMLElement[]} stops @param {[string, string]} [arrows]
 */
export function moveAmong(event, stops, [back, on] = ['ArrowUp', 'ArrowDown']) {
  const at = stops.findIndex((stop) => stop.contains(/** @type {Node} */ (event.target)))
  const stop = stops[{ [on]: at + 1, [back]: at - 1, Home: 0, End: stops.length - 1 }[event.key] ?? -1]
  if (!stop) return undefined
  event.preventDefault()
  for (const each of stops) each.tabIndex = each === stop ? 0 : -1
  stop.focus()
  return stop
}
