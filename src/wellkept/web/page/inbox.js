// The inbox: a list to tick through, by mouse or keyboard.
import { buttons, diff, empty, find, h, loader, moveAmong, pager, plainButton, redraw, select } from './widgets.js'
/** @import { Answers, Context, Group, Item, Section } from './answers.js' */

const PAUSE_MS = 1000
const IN_SIGHT = 12 // rows; no window shows more, so none that is in sight moves when the rest are compared

/** @param {Context} context @returns {Section} */
export function createInbox(context) {
  const { words, press } = context
  const params = { show: '', offset: 0 }
  /** @type {Set<string>} */
  const ticked = new Set()
  /** The rows that were there when ticking began. "Dismiss the other N" leaves later ones alone. */
  let offered = new Set()
  /** @type {Answers['inbox'] | undefined} */
  let page
  /** @type {Item[]} */
  let items = []
  let current = 0 // the row that the keyboard is on, and where a range starts

  const bar = h('div', { class: 'wk-bar' })
  const list = h('div', { class: 'wk-scroll', tabindex: -1, onkeydown })
  const foot = h('div', { class: 'wk-foot' })
  const rows = () => /** @type {HTMLElement[]} */ ([...list.querySelectorAll('.wk-item')])
  /** @type {number | ''} */
  let compared = ''
  let movesOn = true // the keyboard goes to the next row only if the person has decided the one that it was on
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let pause
  const ask = loader(context, list, 'inbox', () => params, draw, withSimilar)

  async function withSimilar() {
    const answer = await context.connection.ask('inbox', { ...params, compared })
    const known = new Map(items.map(({ key, similar }) => [key, similar]))
    for (const item of answer.groups.flatMap((group) => group.rows)) item.similar ??= known.get(item.key) ?? []
    return answer
  }

  /**
   * Similar entries are slow to find. A first view asks for those of the rows in sight, and a reload reuses the
   * known ones. All are fetched after a pause.
   */
  function load(hasActed = false, isAgain = items.length > 0) {
    clearTimeout(pause)
    movesOn ||= hasActed
    compared = isAgain ? 0 : IN_SIGHT
    pause = setTimeout(() => {
      compared = ''
      void ask()
    }, PAUSE_MS)
    return ask()
  }

  /** @param {Answers['inbox']} answer */
  function draw(answer) {
    const focused = document.activeElement
    const takesFocus = list.contains(focused) || bar.contains(focused) || focused === document.body
    const was = items[current]?.key
    page = answer
    items = answer.groups.flatMap((group) => group.rows)
    for (const key of ticked) if (!items.some((item) => item.key === key)) ticked.delete(key)
    const stayed = items.findIndex((item) => item.key === was)
    current = stayed >= 0 ? stayed : Math.max(0, Math.min(current, items.length - 1))
    redraw(list, empty(answer.empty) || h('p', { class: 'wk-note' }, answer.intro), answer.groups.map(drawGroup))
    redraw(foot,
      answer.ticks && items.length > 0 && h('span', { class: 'wk-keys' }, words.keys),
      (answer.paging.previous ?? answer.paging.next) !== null && pager(context, answer.paging, (offset) => turnTo({ offset })))
    showTicks()
    const next = stayed >= 0 || movesOn ? rows()[current] : list
    if (takesFocus && !bar.contains(document.activeElement) && (focused !== list || movesOn)) next?.focus({ preventScroll: true })
    movesOn = false
  }

  /** @param {Partial<typeof params>} other */
  async function turnTo(other) {
    Object.assign(params, other)
    current = 0
    await load(false, false)
    list.scrollTo(0, 0)
  }

  /** @param {Group} group */
  const drawGroup = ({ key, title, buttons: own, rows: members }) =>
    h('section', { class: 'wk-group' },
      h('h3', {},
        h('label', {},
          page?.ticks && h('input', { type: 'checkbox', tabindex: -1, 'data-group': key, onchange: () => toggle(members) }),
          title),
        buttons(context, own)),
      members.map(drawItem))

  /** @param {Item} item */
  function drawItem(item) {
    const at = items.indexOf(item)
    /** @param {MouseEvent} event */
    function onclick(event) {
      const target = /** @type {HTMLElement} */ (event.target)
      const isReading = target.tagName !== 'INPUT' && !event.shiftKey && getSelection()?.isCollapsed === false
      if (page?.ticks && !target.closest('button') && !isReading) {
        const range = event.shiftKey ? items.slice(Math.min(at, current), Math.max(at, current) + 1) : [item]
        tick(range, !ticked.has(item.key))
      }
      if (event.shiftKey) getSelection()?.removeAllRanges()
      current = at
    }
    const name = item.lines.slice(0, 2).flatMap(({ pieces }) => pieces.map(({ text }) => text)).join(' ')
    return h('article', { class: 'wk-item', tabindex: at === current ? 0 : -1, 'data-key': item.key, onclick },
      page?.ticks && h('input', { type: 'checkbox', tabindex: -1, 'aria-label': name }),
      h('div', { class: 'wk-body' },
        diff(context, [...item.lines, ...(item.similar ?? [])]),
        h('div', { class: 'wk-under' },
          h('span', { class: 'wk-about' }, item.about),
          buttons(context, item.buttons, { 'data-key': null, 'data-primary': null }))))
  }

  /** @param {Item[]} some @param {boolean} on */
  function tick(some, on) {
    if (ticked.size === 0) offered = new Set(items.map(({ key }) => key))
    for (const { key } of some) {
      if (on) ticked.add(key)
      else ticked.delete(key)
    }
    showTicks()
  }

  /** What is out of date cannot be approved, so it is left out, unless there is nothing else. @param {Item[]} some */
  const tickable = (some) => (some.some((item) => item.open) ? some.filter((item) => item.open) : some)
  /** @param {Item[]} some */
  const areTicked = (some) => some.length > 0 && tickable(some).every(({ key }) => ticked.has(key))
  /** @param {Item[]} some */
  const toggle = (some) => (areTicked(some) ? tick(some, false) : tick(tickable(some), true))

  /** @param {Element | null | undefined} box @param {Item[]} some */
  function showOn(box, some) {
    const checked = areTicked(some)
    if (box) Object.assign(box, { checked, indeterminate: !checked && some.some(({ key }) => ticked.has(key)) })
  }

  function showTicks() {
    if (!page) return
    const { yes, rest } = split()
    const late = items.length - yes.length - rest.length
    const counted = (/** @type {string} */ label) =>
      label.replace('{count}', `${yes.length}`).replace('{rest}', `${rest.length}`)
    /** @param {string} label @param {Item[]} approved @param {Item[]} dismissed */
    const button = (label, approved, dismissed, primary = false) =>
      plainButton(counted(label), () => decide(approved, dismissed), {
        'data-once': '', 'data-key': null, 'data-primary': primary,
      })
    const all = h('input', { type: 'checkbox', 'data-key': 'all', onchange: () => toggle(items) })
    redraw(bar,
      page.ticks && items.length > 0 && h('label', {}, all, words.tickAll),
      h('span', { class: 'wk-buttons' }, yes.length > 0 && [
        button(words.approveTicked, yes, [], true),
        button(words.dismissTicked, [], yes),
        rest.length > 0 && button(words.settle, yes, rest),
        late > 0 && h('span', { class: 'wk-about' }, words.arrived.replace('{count}', `${late}`)),
      ]),
      select(words.show, page.choices, params.show, (show) => turnTo({ show, offset: 0 })))
    showOn(all, items)
    for (const group of page.groups) showOn(find(list, `[data-group="${CSS.escape(group.key)}"]`), group.rows)
    rows().forEach((row, at) => showOn(find(row, 'input'), items.slice(at, at + 1)))
  }

  const split = () => ({
    yes: items.filter(({ key }) => ticked.has(key)),
    rest: items.filter(({ key }) => offered.has(key) && !ticked.has(key)),
  })

  /** @param {Item[]} approved @param {Item[]} dismissed */
  function decide(approved, dismissed) {
    const [yes, no] = [approved, dismissed].map((some) => some.map(({ pick }) => pick))
    return press({ label: '', request: { do: 'decide', yes, no } })
  }

  /** A letter acts on the ticked rows, or with none on the current one. @param {KeyboardEvent} event */
  function onkeydown(event) {
    const stops = rows()
    if (event.target === list && ['ArrowDown', 'ArrowUp', 'j', 'k'].includes(event.key)) return stops[current]?.focus()
    const moved = moveAmong(event, stops) ?? moveAmong(event, stops, ['k', 'j'])
    const row = moved ?? /** @type {Element} */ (event.target).closest('.wk-item')
    const at = stops.findIndex((stop) => stop === row)
    const [item, key, { yes }] = [items[at], event.key.toLowerCase(), split()]
    if (!item || event.altKey) return
    current = at
    const button = item.buttons.find((each) => each.key === key)
    if (event.ctrlKey || event.metaKey) {
      if (key !== 'a' || !page?.ticks) return
      toggle(items)
    } else if (event.repeat && !moved) {
      event.preventDefault() // a key that is held down must not go on deciding
    } else if (key === ' ' && page?.ticks && event.target === row) {
      toggle([item])
    } else if ((key === 'a' || key === 'd') && yes.length > 0) {
      void (key === 'a' ? decide(yes, []) : decide([], yes))
    } else if (button) {
      void press(button)
    } else if (!moved) return
    event.preventDefault()
    event.stopPropagation()
  }

  return { element: h('div', { class: 'wk-inbox' }, bar, list, foot), load }
}
