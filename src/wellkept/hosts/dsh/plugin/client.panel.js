// Draws the panel's four sections from the answers of views/page/.
/** @import { Answers, Badge, Budget, Card, Marked, Paging, PanelProps, Params, Row } from './panel.js' */
window.__ModuleLoader__.load({
  id: 'wellkept',
  chunk: 'client.panel.js',
  factory(load) {
    const { createContext, createElement: h, Fragment, memo } = load('react')
    const { useContext, useEffect, useId, useRef, useState } = load('react')
    const ui = load('@deepseek-ai/dsh-client-ui-primitives')

    // Each keystroke gets a screenful of rows. The whole page follows when typing pauses.
    const SCREENFUL = 20
    const PAUSE_MS = 400

    const Shared = createContext(/** @type {PanelProps} */ ({}))
    const useWords = () => useContext(Shared).words

    /**
     * The latest answer, asked for again whenever memory changes. Requests go one at a time and
     * outdated ones are skipped, so fast typing never queues searches.
     * @template {keyof Answers} V
     * @param {V} view
     * @param {Params} params
     */
    function useAnswer(view, params) {
      const { ask, status } = useContext(Shared)
      const [attempt, setAttempt] = useState(0)
      const [state, setState] = useState(/** @type {{ key?: string, answer?: Answers[V], error?: string }} */ ({}))
      const queue = useRef(Promise.resolve())
      const key = JSON.stringify(params)
      useEffect(() => {
        let wanted = true
        queue.current = queue.current.then(async () => {
          if (!wanted) return
          try {
            setState({ key, answer: await ask(view, JSON.parse(key)) })
          } catch (error) {
            setState({ key, error: /** @type {Error} */ (error).message })
          }
        })
        return () => void (wanted = false)
      }, [ask, view, key, status.revision, status.error, attempt])
      const failure = state.error !== undefined && h(Failure, { message: state.error, retry: () => setAttempt(attempt + 1) })
      return { answer: state.answer, failure, busy: state.key !== key, shown: state.key }
    }

    /** @param {{ message: string, retry(): void }} props */
    function Failure({ message, retry }) {
      return h('div', { className: 'wk-line', 'data-tone': 'danger', role: 'alert' },
        h('span', null, message),
        h(ui.Button, { size: 'sm', onClick: retry }, useWords().retry))
    }

    /** @param {Marked} pieces */
    const marked = (pieces) => pieces.map(({ text, style }, at) =>
      style ? h(style === 'match' ? 'mark' : 'span', { key: at, 'data-style': style }, text) : text)

    /** @param {Badge[]} list */
    const badges = (list) => list.map(({ text, tone }, at) => h(ui.Tag, { key: at, tone }, text))

    /** @param {string[]} list */
    const warnings = (list) =>
      list.map((text) => h('div', { key: text, className: 'wk-line', 'data-tone': 'warning' }, h('span', null, text)))

    /** @param {string[]} lines @param {import('react').ReactNode} [action] */
    const empty = ([headline, advice], action) =>
      headline && h('div', { className: 'wk-empty' }, h('strong', null, headline), h('p', null, advice), action)

    /** @param {{ paging: Paging, go(offset: number): void }} props */
    function Pager({ paging, go }) {
      const words = useWords()
      // Not `disabled`: that would drop the keyboard's focus on reaching the last page.
      const step = (/** @type {number | null} */ offset, /** @type {string} */ label) =>
        h(ui.Button, { size: 'sm', 'aria-disabled': offset === null, onClick: () => offset === null || go(offset) }, label)
      return h('div', { className: 'wk-pager' },
        h('span', { role: 'status' }, paging.summary),
        (paging.previous !== null || paging.next !== null) &&
          h(Fragment, null, step(paging.previous, words.previous), step(paging.next, words.next)))
    }

    /** @param {{ card: Card, folded?: boolean }} props */
    function CardView({ card, folded }) {
      const head = h(Fragment, null,
        h('span', { className: 'wk-title' }, card.title),
        h('span', { className: 'wk-about' }, card.about))
      const body = h(Fragment, null,
        card.lines.length > 0 && h('div', { className: 'wk-diff' },
          card.lines.map(({ kind, pieces }, at) => h('div', { key: at, 'data-kind': kind }, marked(pieces)))),
        card.commands.length > 0 && h('div', { className: 'wk-commands' },
          card.commands.map((command) => h('code', { key: command }, command))))
      if (folded && card.lines.length > 0) {
        return h('details', { className: 'wk-card' }, h('summary', { className: 'wk-head' }, head), body)
      }
      return h('article', { className: 'wk-card' }, h('div', { className: 'wk-head' }, head), body)
    }

    /** @param {Budget} budget */
    const budgetBar = ({ label, used, limit, amount, tight }) =>
      h('div', { key: label, className: 'wk-budget', 'data-tight': tight },
        h('span', null, label), h('span', null, amount),
        h('progress', { value: used, max: limit, 'aria-label': label, 'aria-valuetext': amount }))

    /** @typedef {{ row: Row, current: boolean, reachable: boolean, open(id: string): void }} RowProps */
    const RowView = memo((/** @type {RowProps} */ { row, current, reachable, open }) => {
      const onClick = () => open(row.id)
      return h('li', null,
        h('button', { type: 'button', className: 'wk-row', 'aria-current': current, tabIndex: reachable ? 0 : -1, onClick },
          h('span', { className: 'wk-title' }, marked(row.title)),
          row.snippet.length > 0 && h('span', { className: 'wk-snippet' }, marked(row.snippet)),
          h('span', { className: 'wk-head' }, badges(row.badges), h('span', { className: 'wk-about' }, row.about))))
    })

    /** The list is one stop for Tab; arrows move within it. @param {import('react').KeyboardEvent<HTMLElement>} event */
    function moveInList(event) {
      const rows = [...event.currentTarget.querySelectorAll('button')]
      const at = rows.findIndex((row) => row === event.target)
      const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 }[event.key]
      if (to === undefined) return
      event.preventDefault()
      rows[to]?.focus()
    }

    /** @param {{ id: string, query: string, close(): void }} props */
    function EntryView({ id, query, close }) {
      const words = useWords()
      const [offset, go] = useState(0)
      const { answer: entry, failure } = useAnswer('entry', { id, q: query, offset })
      const pane = useRef(/** @type {HTMLElement | null} */ (null))
      useEffect(() => pane.current?.focus(), [])
      /** @param {import('react').KeyboardEvent} event */
      function onKeyDown(event) {
        if (event.key !== 'Escape') return
        event.preventDefault()
        event.stopPropagation()
        close()
      }
      const icon = h(ui.IconChevronLeftOutlineRegular, { size: 14 })
      return h('section', { ref: pane, className: 'wk-entry wk-scroll', tabIndex: 0, onKeyDown },
        h(ui.Button, { size: 'sm', className: 'wk-back', icon, onClick: close }, words.back),
        failure,
        entry && h(Fragment, null,
          entry.title.length > 0 && h('h2', null, marked(entry.title)),
          h('div', { className: 'wk-head' }, badges(entry.badges), h('span', { className: 'wk-about' }, entry.about)),
          warnings(entry.warnings),
          h('div', { className: 'wk-text' }, marked(entry.text)),
          entry.edit && h(CardView, { card: entry.edit }),
          h('h3', null, words.versions),
          entry.versions.map((card) => h(CardView, { key: card.key, card })),
          h(Pager, { paging: entry.paging, go }),
          h('dl', null, entry.fields.map(([name, value]) =>
            h(Fragment, { key: name }, h('dt', null, name), h('dd', null, value))))))
    }

    function Entries() {
      const words = useWords()
      const [filter, setFilter] = useState(/** @type {Record<string, string>} */ ({}))
      const [offset, go] = useState(0)
      const [chosen, choose] = useState('')
      const [paused, setPaused] = useState(filter.q)
      useEffect(() => {
        const timer = setTimeout(setPaused, PAUSE_MS, filter.q)
        return () => clearTimeout(timer)
      }, [filter.q])
      const limit = paused === filter.q ? '' : SCREENFUL
      const { answer: page, failure, busy } = useAnswer('entries', { ...filter, offset, limit })
      const { answer: overview } = useAnswer('overview', {})
      const list = useRef(/** @type {HTMLUListElement | null} */ (null))
      const [left, setLeft] = useState({ id: '' }) // the entry last closed, whose row takes the focus back
      const reachable = page?.rows.find((row) => row.id === (chosen || left.id)) ?? page?.rows[0]
      const focusList = () =>
        /** @type {HTMLElement | null | undefined} */ (list.current?.querySelector('[tabindex="0"]'))?.focus()
      useEffect(() => void (left.id && focusList()), [left])
      useEffect(() => void list.current?.scrollTo(0, 0), [filter, offset])

      /** @param {Record<string, string>} next */
      function narrow(next) {
        setFilter(next)
        go(0)
      }
      function close() {
        setLeft({ id: chosen })
        choose('')
      }
      /** @param {import('react').KeyboardEvent} event */
      function leaveSearch(event) {
        if (event.key !== 'ArrowDown' || event.nativeEvent.isComposing) return
        event.preventDefault()
        focusList()
      }

      return h('div', { className: 'wk-entries', 'data-reading': chosen !== '' },
        h('div', { className: 'wk-budgets', role: 'group', 'aria-label': words.budgets }, overview?.budgets.map(budgetBar)),
        h('div', { className: 'wk-filters', role: 'search' },
          h(ui.Input, {
            type: 'search', className: 'wk-search', icon: h(ui.IconSearchOutlineRegular, { size: 14 }), maxLength: 500,
            placeholder: words.search, 'aria-label': words.search, value: filter.q ?? '',
            onChange: (event) => narrow({ ...filter, q: event.target.value }), onKeyDown: leaveSearch,
          }),
          overview?.filters.map(({ name, label, options }) => h('select', {
            key: name, 'aria-label': label, value: filter[name] ?? '', 'data-set': Boolean(filter[name]),
            onChange: (/** @type {import('react').ChangeEvent<HTMLSelectElement>} */ event) =>
              narrow({ ...filter, [name]: event.target.value }),
          }, options.map((option) => h('option', { key: option.value, value: option.value }, option.label))))),
        h('div', { className: 'wk-panes' },
          h('div', { className: 'wk-results', 'aria-busy': busy },
            failure,
            page && empty(page.empty, Object.values(filter).some(Boolean) &&
              h(ui.Button, { size: 'sm', variant: 'outline', onClick: () => narrow({}) }, words.clear)),
            h('ul', { ref: list, className: 'wk-scroll', 'aria-label': words.entries, onKeyDown: moveInList },
              page?.rows.map((row) =>
                h(RowView, { key: row.id, row, current: row.id === chosen, reachable: row === reachable, open: choose }))),
            page && h(Pager, { paging: page.paging, go })),
          chosen
            ? h(EntryView, { key: chosen, id: chosen, query: filter.q ?? '', close })
            : reachable && h('p', { className: 'wk-choose' }, words.choose)))
    }

    function Snapshot() {
      const { answer, failure } = useAnswer('snapshot', {})
      return h('div', { className: 'wk-scroll', tabIndex: 0 },
        failure,
        answer && h('p', { className: 'wk-note' }, answer.intro),
        answer?.text && h('pre', { className: 'wk-snapshot' }, answer.text))
    }

    /** @param {{ view: 'inbox' | 'audit' }} props */
    function Cards({ view }) {
      const [offset, go] = useState(0)
      const { answer, failure, shown } = useAnswer(view, { offset })
      return h(Fragment, null,
        h('div', { key: shown, className: 'wk-scroll', tabIndex: 0, 'data-view': view },
          failure,
          answer && (empty(answer.empty) || h('p', { className: 'wk-note' }, answer.intro)),
          answer?.cards.map((card) => h(CardView, { key: card.key, card, folded: view === 'audit' }))),
        answer && h(Pager, { paging: answer.paging, go }))
    }

    /** @type {Record<string, () => import('react').ReactNode>} */
    const SECTIONS = {
      entries: () => h(Entries),
      inbox: () => h(Cards, { view: 'inbox' }),
      snapshot: () => h(Snapshot),
      audit: () => h(Cards, { view: 'audit' }),
    }

    /** @param {PanelProps} props */
    function Panel(props) {
      const id = useId()
      const [section, setSection] = useState(props.start)
      const tab = `${id}-${section}` // as DSH's control names it
      return h(Shared.Provider, { value: props },
        h('div', { className: 'wk-panel', lang: props.language },
          h(ui.SegmentedControl, {
            id, className: 'wk-sections', label: props.words.title,
            value: section, options: props.status.sections, onChange: setSection,
          }),
          h('div', { key: section, id: `${tab}-panel`, className: 'wk-section', role: 'tabpanel', 'aria-labelledby': tab },
            SECTIONS[section]?.())))
    }

    return { default: Panel }
  },
})
