// The entries: budgets, search and filters, the list, and the open entry.
import {
  badges, buttons, card, diff, empty, find, formatted, h, line, loader, marked, moveAmong, pager, plainButton,
  redraw, select,
} from './widgets.js'
/** @import { Answers, Budget, Context, Row, Section } from './answers.js' */

// Each keystroke gets a screenful of rows. The whole page follows when typing pauses.
const SCREENFUL = 20
const PAUSE_MS = 400

/** @param {Context} context @returns {Section} */
export function createEntries(context) {
  const { words } = context
  /** @type {Record<string, string>} */
  let filters = {}
  let offset = 0
  let chosen = ''
  let versions = 0 // the offset in the open entry's history
  let arriving = false // the entry has just been opened, so it is to be scrolled to its hit
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let typing

  const budgets = h('div', { class: 'wk-budgets', role: 'group', 'aria-label': words.budgets })
  const choices = h('div', { class: 'wk-choices' })
  const search = h('input', {
    type: 'search', class: 'wk-search', maxlength: 500, placeholder: words.search, 'aria-label': words.search,
    oninput, onkeydown: leaveSearch,
  })
  const move = (/** @type {KeyboardEvent} */ event) => moveAmong(event, rows())
  const list = h('ul', { class: 'wk-scroll', 'aria-label': words.entries, onkeydown: move })
  const foot = h('div')
  const pane = h('section', { class: 'wk-entry wk-scroll', tabindex: 0, hidden: true, onkeydown: leaveEntry })
  const element = h('div', { class: 'wk-entries' },
    budgets,
    h('div', { class: 'wk-filters', role: 'search' }, search, choices),
    h('div', { class: 'wk-panes' },
      h('div', { class: 'wk-results' }, list, foot), pane, h('p', { class: 'wk-choose' }, words.choose)))
  const rows = () => [...list.querySelectorAll(/** @type {'button'} */ ('.wk-row'))]

  const loadOverview = loader(context, choices, 'overview', () => ({ ...filters, q: '' }), drawOverview)
  const loadList = loader(context, list, 'entries', () => ({ ...filters, offset, limit: typing ? SCREENFUL : '' }), drawList)
  const loadEntry = loader(context, pane, 'entry', () => ({ id: chosen, q: filters.q ?? '', offset: versions }), drawEntry)
  const load = () => Promise.all([loadList(), chosen && loadEntry(), loadOverview()])

  /** @param {Record<string, string>} next */
  function filter(next) {
    filters = next
    offset = 0
    search.value = next.q ?? ''
    list.scrollTo(0, 0)
    void load()
  }

  function oninput() {
    clearTimeout(typing)
    typing = setTimeout(() => {
      typing = undefined
      void load()
    }, PAUSE_MS)
    filters = { ...filters, q: search.value }
    offset = 0
    list.scrollTo(0, 0)
    void loadList()
  }

  /** @param {KeyboardEvent} event */
  function leaveSearch(event) {
    if (event.key !== 'ArrowDown' || event.isComposing) return
    event.preventDefault()
    find(list, '[tabindex="0"]')?.focus()
  }

  /** @param {KeyboardEvent} event */
  function leaveEntry(event) {
    if (event.key !== 'Escape') return
    event.preventDefault()
    event.stopPropagation()
    open('')
  }

  /** With no id, it closes the entry. @param {string} id */
  function open(id) {
    const left = rows().find((row) => row.dataset.key === chosen)
    arriving = id !== chosen
    chosen = id
    versions = 0
    pane.hidden = !id
    for (const row of rows()) row.ariaCurrent = `${row.dataset.key === id}`
    const focused = id ? pane : left
    focused?.focus()
    if (id) void loadEntry()
  }

  /** @param {Answers['overview']} overview */
  function drawOverview(overview) {
    redraw(budgets, overview.budgets.map(budgetBar))
    redraw(choices,
      overview.filters.map(({ name, label, options }) =>
        select(label, options, filters[name] ?? '', (value) => filter({ ...filters, [name]: value }))),
      buttons(context, overview.buttons))
  }

  /** @param {Answers['entries']} page */
  function drawList(page) {
    const reachable = page.rows.find((row) => row.id === chosen) ?? page.rows[0]
    const clear = Object.values(filters).some(Boolean) && plainButton(words.clear, () => filter({}))
    redraw(list, page.rows.map((row) => drawRow(row, row === reachable)), empty(page.empty, clear))
    redraw(foot, pager(context, page.paging, (to) => {
      offset = to
      list.scrollTo(0, 0)
      void loadList()
    }))
  }

  /** @param {Row} row @param {boolean} reachable */
  const drawRow = ({ id, title, snippet, about, badges: marks }, reachable) =>
    h('li', {},
      h('button', {
        type: 'button', class: 'wk-row', 'data-key': id, 'aria-current': `${id === chosen}`,
        tabindex: reachable ? 0 : -1, onclick: () => open(id),
      },
        h('span', { class: 'wk-title' }, marked(title)),
        snippet.length > 0 && h('span', { class: 'wk-snippet' }, marked(snippet)),
        h('span', { class: 'wk-head' }, badges(marks), h('span', { class: 'wk-about' }, marked(about)))))

  /** @param {Answers['entry']} entry */
  function drawEntry(entry) {
    const turn = (/** @type {number} */ to) => {
      versions = to
      void loadEntry()
    }
    const hadFocus = pane.contains(document.activeElement)
    redraw(pane,
      plainButton(words.back, () => open(''), { class: 'wk-button wk-back' }),
      entry.title.length > 0 && h('h2', {}, marked(entry.title)),
      h('div', { class: 'wk-head' }, badges(entry.badges), h('span', { class: 'wk-about' }, marked(entry.about))),
      buttons(context, entry.buttons),
      entry.warnings.map((text) => line('warning', text)),
      diff(context, entry.pending),
      h('div', { class: 'wk-text' }, entry.text.map(formatted)),
      h('h3', {}, words.versions),
      entry.cards.map((each) => card(context, each)),
      pager(context, entry.paging, turn),
      h('h3', {}, words.details),
      h('dl', {}, entry.fields.flatMap(([name, value]) => [h('dt', {}, name), h('dd', {}, marked(value))])))
    if (hadFocus && !pane.contains(document.activeElement)) pane.focus({ preventScroll: true })
    if (!arriving) return
    arriving = false
    pane.scrollTo(0, 0)
    const below = (find(pane, '.wk-text mark')?.getBoundingClientRect().top ?? 0) - pane.getBoundingClientRect().top
    if (below > pane.clientHeight - 60) pane.scrollTo(0, below - pane.clientHeight / 3)
  }

  return { element, load, filter }
}

/** @param {Budget} budget */
const budgetBar = ({ label, used, limit, amount, tight }) =>
  h('div', { class: 'wk-budget', 'data-tight': tight },
    h('span', {}, label), h('span', {}, amount),
    h('progress', { value: used, max: limit, 'aria-label': label, 'aria-valuetext': amount }))
