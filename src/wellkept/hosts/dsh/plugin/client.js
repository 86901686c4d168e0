// The page's side of the plugin: mounts the Memory tab and the lines above the composer, and polls for changes.
// Every word comes from views/page/ and is drawn as text, never as markup.
/** @import { Answers, Context, Params, Status, Wording } from './panel.js' */
window.__ModuleLoader__.load({
  id: 'wellkept',
  factory(load) {
    const { createElement: h, Fragment, lazy, Suspense, useCallback, useEffect, useState, useSyncExternalStore } =
      load('react')
    const { Button, Modal, IconDatabaseOutlineRegular } = load('@deepseek-ai/dsh-client-ui-primitives')

    const ROUTE = 'api/wellkept/panel' // relative, as DSH may be served below a path
    const POLL_MS = 1500
    const UNSERVED_POLL_MS = 15_000
    const NAME = 'wellkept' // the title until Python has answered once
    /** @type {Status} */
    const UNKNOWN = { revision: '', waiting: '', sections: [], warnings: [], incidents: [], error: null }

    const Panel = lazy(() => load.async('./client.panel.js'))

    /** @template T @param {T} value */
    function createStore(value) {
      /** @type {Set<() => void>} */
      const listeners = new Set()
      return {
        get: () => value,
        /** @param {T} next */
        set(next) {
          if (JSON.stringify(next) === JSON.stringify(value)) return
          value = next
          for (const listener of listeners) listener()
        },
        /** @param {() => void} listener */
        subscribe(listener) {
          listeners.add(listener)
          return () => void listeners.delete(listener)
        },
      }
    }

    /** @template T @param {ReturnType<typeof createStore<T>>} store */
    const useStore = (store) => useSyncExternalStore(store.subscribe, store.get)

    const wording = createStore(/** @type {Wording | null} */ (null))
    const served = createStore(false) // with `enabled: false` there is no route, and nothing may show
    const notices = createStore(/** @type {string[]} */ ([])) // Python gives each only once
    const hidden = createStore(/** @type {string[]} */ ([]))

    /**
     * @template {keyof Answers} V
     * @param {V} view
     * @param {Params} [params]
     * @returns {Promise<Answers[V]>}
     */
    async function request(view, params = {}) {
      const query = new URLSearchParams(Object.entries({ ...params, view }).map(([name, value]) => [name, String(value)]))
      const response = await fetch(`${ROUTE}?${query}`, { cache: 'no-store' })
      served.set(response.status !== 404)
      const answer = await response.json().catch(() => null)
      if (response.ok && answer && !answer.error) return answer
      throw new Error(answer?.error?.message ?? `HTTP ${response.status}`)
    }

    /** Polls one session for as long as something draws it. @param {string} session */
    function createWatch(session) {
      const store = createStore(UNKNOWN)
      let users = 0
      let running = false

      async function refresh() {
        const known = store.get()
        try {
          const since = known.error === null ? known.revision : ''
          const { notices: fresh, wording: spoken, ...status } = await request('status', { session, since })
          if (spoken) wording.set(spoken)
          notices.set([...notices.get(), ...fresh])
          store.set({ ...known, ...status, error: null })
        } catch (error) {
          store.set({ ...known, error: /** @type {Error} */ (error).message })
        }
      }

      async function poll() {
        running = true
        while (users > 0) {
          const looking = !document.hidden
          if (looking) await refresh()
          await new Promise((resolve) => setTimeout(resolve, looking && !served.get() ? UNSERVED_POLL_MS : POLL_MS))
        }
        running = false
      }

      function hold() {
        users += 1
        if (!running) void poll()
        return () => void (users -= 1)
      }

      return { store, hold }
    }

    /** @type {Map<string, ReturnType<typeof createWatch>>} */
    const watches = new Map()

    /** @param {string} session */
    function useStatus(session) {
      const watch = watches.get(session) ?? createWatch(session)
      watches.set(session, watch)
      useEffect(watch.hold, [watch])
      return useStore(watch.store)
    }

    /** @param {{ cause: string }} props */
    function Down({ cause }) {
      const advice = useStore(wording)?.words.down ?? `${NAME} doctor`
      return h('div', { className: 'wk-line', 'data-tone': 'danger', role: 'alert' },
        h('span', null, advice, h('small', null, cause)))
    }

    /** @param {{ sessionId: string, start: string }} props */
    function SessionPanel({ sessionId, start }) {
      const status = useStatus(sessionId)
      const spoken = useStore(wording)
      const ask = useCallback(
        /** @template {keyof Answers} V @param {V} view @param {Params} [params] */
        (view, params) => request(view, { ...params, session: sessionId }),
        [sessionId],
      )
      if (!spoken || !status.revision) {
        return status.error === null ? null : h('div', { className: 'wk-panel' }, h(Down, { cause: status.error }))
      }
      return h(Suspense, null, h(Panel, { key: sessionId, ask, status, start, ...spoken }))
    }

    /** @param {{ sessionId: string }} props */
    function MemoryTab({ sessionId }) {
      // The attribute asks DSH to leave scrolling to the view.
      return h('div', { className: 'wk-tab', 'data-conversation-composer-overlay': '' },
        h(SessionPanel, { sessionId, start: 'entries' }))
    }

    /**
     * Opens the panel over the page, for places where DSH shows no tabs.
     * @param {{ sessionId: string, start: string, label: string, icon?: import('react').ReactNode }} props
     */
    function PanelButton({ sessionId, start, label, icon }) {
      const [open, setOpen] = useState(false)
      const words = useStore(wording)?.words
      if (!words) return null
      const onClose = () => setOpen(false)
      return h(Fragment, null,
        h(Button, { size: 'sm', icon, onClick: () => setOpen(true) }, label),
        h(Modal, {
          open, onClose, title: words.title, closeLabel: words.close, className: 'wk-dialog', contentClassName: 'wk-sheet',
        }, h(SessionPanel, { sessionId, start })))
    }

    /** @param {{ sessionId: string }} props */
    function StartPageButton({ sessionId }) {
      const label = useStore(wording)?.words.title ?? NAME
      if (!useStore(served)) return null
      return h(PanelButton, { sessionId, start: 'entries', label, icon: h(IconDatabaseOutlineRegular, { size: 14 }) })
    }

    /** @param {{ sessionId: string }} props */
    function Dock({ sessionId }) {
      const status = useStatus(sessionId)
      const spoken = useStore(wording)
      const put = useStore(hidden)
      const told = new Set([...status.incidents, ...useStore(notices), ...status.warnings])
      const lines = [...told].filter((line) => !put.includes(line))
      if (!useStore(served)) return null
      if (status.error !== null) return h('div', { className: 'wk-dock' }, h(Down, { cause: status.error }))
      if (!spoken || !(status.waiting || lines.length)) return null
      return h('div', { className: 'wk-dock', lang: spoken.language, role: 'status' },
        status.waiting && h('div', { className: 'wk-line', 'data-tone': 'info' },
          h('span', null, status.waiting),
          h(PanelButton, { sessionId, start: 'inbox', label: spoken.words.show })),
        lines.map((line) => h('div', { key: line, className: 'wk-line', 'data-tone': 'warning' },
          h('span', null, line),
          h(Button, { size: 'sm', onClick: () => hidden.set([...put, line]) }, spoken.words.hide))))
    }

    return {
      inject: ['slots'],
      /** @param {Context} ctx */
      async apply(ctx) {
        const [{ css }] = await Promise.all([load.async('./client.styles.js'), load.async('./client.panel.js')])
        ctx.effect(() => {
          const style = Object.assign(document.createElement('style'), { textContent: css })
          style.dataset.plugin = NAME
          document.head.append(style)
          return () => style.remove()
        })

        const seat = { id: NAME, order: 20 }
        for (const [name, component] of /** @type {const} */ ([
          ['conversation.input.dock', Dock],
          ['conversation.hero.options', StartPageButton],
        ])) {
          ctx.slots.inject(name, () => ctx.slots.register({ name, ...seat }, component))
        }
        ctx.slots.inject('conversation.view', () => {
          // DSH reads a tab's label when it is registered, so a new title means registering again.
          let remove = () => {}
          const register = () => {
            remove()
            const label = wording.get()?.words.title ?? NAME
            remove = served.get() ? ctx.slots.register({ name: 'conversation.view', ...seat, label }, MemoryTab) : () => {}
          }
          register()
          const stops = [wording.subscribe(register), served.subscribe(register), () => remove()]
          return () => stops.forEach((stop) => stop())
        })
      },
    }
  },
})
