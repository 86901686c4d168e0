// The browser's side of the plugin: mounts the Memory page, the lines above the composer, and our cards.
// The page itself is web/page/, which the plugin's other half serves.
/** @import { Context, PageModule, Pending, Place } from './web.js' */
/** @import { Wording } from '../../../web/page/answers.js' */
window.__ModuleLoader__.load({
  id: 'wellkept',
  factory(load) {
    const { createElement: h, Fragment, useEffect, useRef, useState, useSyncExternalStore } = load('react')
    const { Button, Modal, IconDatabaseOutlineRegular } = load('@deepseek-ai/dsh-client-ui-primitives')

    // Relative, as DSH may be served below a path.
    const ROUTE = 'api/wellkept/panel'
    const FILES = 'api/wellkept/page/'
    const RETRY_MS = 1500
    const UNSERVED_RETRY_MS = 15_000
    const NAME = 'wellkept' // the title until Python has answered once

    /** @template T @param {T} value */
    function createStore(value) {
      /** @type {Set<() => void>} */
      const listeners = new Set()
      return {
        get: () => value,
        /** @param {T} next */
        set(next) {
          if (next === value) return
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

    const ready = createStore(/** @type {{ module: PageModule, wording: Wording } | null} */ (null))
    const outage = createStore('') // why Python has not answered yet. With `enabled: false` nothing may show.
    // DSH shows a command's answer on one line of the chat, and on the start page not at all.
    const answer = createStore(/** @type {{ session: string, tone: string, text: string } | null} */ (null))

    /** @param {AbortSignal} signal */
    async function start(signal) {
      while (!ready.get() && !signal.aborted) {
        const response = await fetch(`${ROUTE}?view=wording`, { cache: 'no-store' }).catch(() => null)
        const body = await response?.json().catch(() => null)
        if (response?.ok) {
          const module = await import(new URL(`${FILES}page.js`, document.baseURI).href)
          const styles = { rel: 'stylesheet', href: `${FILES}page.css` }
          document.head.append(Object.assign(document.createElement('link'), styles))
          ready.set({ module, wording: body })
        }
        outage.set(body?.error?.message ?? '')
        await new Promise((resolve) => setTimeout(resolve, response?.status === 404 ? UNSERVED_RETRY_MS : RETRY_MS))
      }
    }

    /** Each session's page keeps its search, filters and open entry. @type {Map<string, Place>} */
    const places = new Map()

    /** @param {PageModule} module @param {string} session */
    function placeOf({ connect, createPage }, session) {
      const connection = places.get(session)?.connection ?? connect(ROUTE, { session })
      const place = places.get(session) ?? { connection, page: createPage(connection) }
      places.set(session, place)
      return place
    }

    /** Draws its children once Python has answered. @param {(props: any) => import('react').ReactNode} Inner */
    const whenReady = (Inner, className = '') => (/** @type {{ sessionId: string }} */ { sessionId }) => {
      const [loaded, cause] = [useStore(ready), useStore(outage)]
      if (loaded) return h(Inner, { key: sessionId, sessionId, ...placeOf(loaded.module, sessionId), ...loaded.wording })
      return className && cause ? h('div', { className }, h('div', { className: 'wk-down', role: 'alert' }, cause)) : null
    }

    /** @param {Place} props */
    function Seat({ page }) {
      const seat = useRef(/** @type {HTMLDivElement | null} */ (null))
      useEffect(() => (seat.current ? page.mount(seat.current) : undefined), [page])
      return h('div', { ref: seat, className: 'wk-seat' })
    }

    /** The attribute asks DSH to leave scrolling to the view. @param {Place} place */
    const Tab = (place) => h('div', { className: 'wk-tab', 'data-conversation-composer-overlay': '' }, h(Seat, place))

    /** @param {Place & Wording & { open: boolean, onClose(): void }} props */
    const Sheet = ({ open, onClose, words, ...place }) =>
      h(Modal, {
        open, onClose, title: words.title, closeLabel: words.close, className: 'wk-dialog', contentClassName: 'wk-sheet',
      }, h(Seat, place))

    /** The start page has no tabs. @param {Place & Wording} props */
    function StartPageButton(props) {
      const [open, setOpen] = useState(false)
      const icon = h(IconDatabaseOutlineRegular, { size: 14 })
      return h(Fragment, null,
        h(Button, { size: 'sm', icon, onClick: () => setOpen(true) }, props.words.title),
        h(Sheet, { ...props, open, onClose: () => setOpen(false) }))
    }

    /** @param {Place & Wording & { sessionId: string }} props */
    function Dock(props) {
      const { connection, page, words, language, sessionId } = props
      const { error, waiting, incidents, notices, warnings } = useSyncExternalStore(connection.watch, connection.status)
      const said = useStore(answer)
      const [open, setOpen] = useState(false)
      /** @param {string} label @param {() => void} onClick */
      const button = (label, onClick) => h('button', { key: label, type: 'button', className: 'wk-button', onClick }, label)
      /** @param {string} section */
      const show = (section) => button(words.show, () => {
        page.show(section)
        setOpen(true)
      })
      /** @param {string} tone @param {string} text @param {import('react').ReactNode[]} buttons */
      const line = (tone, text, buttons, className = 'wk-line') =>
        h('div', { key: text, className, 'data-tone': tone, role: tone === 'danger' ? 'alert' : undefined },
          h('span', null, text), buttons)
      const hide = (/** @type {string} */ text) => button(words.hide, () => connection.hide(text))
      const forget = button(words.hide, () => answer.set(null))
      const lines = [
        said?.session === sessionId && line(said.tone, said.text, [forget], 'wk-line wk-answer'),
        error !== null && line('danger', error, []),
        waiting && line('info', waiting, [show('inbox')]),
        ...[...incidents, ...notices].map((text) => line('warning', text, [hide(text)])),
        ...warnings.map(({ text, buttons }) => line('warning', text, [buttons.length > 0 && show('entries'), hide(text)])),
      ].filter(Boolean)
      return h(Fragment, null,
        lines.length > 0 && h('div', { className: 'wk-dock', lang: language, role: 'status' }, lines),
        h(Sheet, { ...props, open, onClose: () => setOpen(false) }))
    }

    /** An answer stays while the next line is typed, which may need an id from it. @param {KeyboardEvent} event */
    function forgetAnswer({ key, target, isComposing, shiftKey }) {
      const isComposer = /** @type {Element} */ (target).matches?.('[data-composer-seat] [contenteditable]')
      if (key === 'Enter' && isComposer && !isComposing && !shiftKey) answer.set(null)
    }

    return {
      inject: ['slots'],
      /** @param {Context} ctx */
      async apply(ctx) {
        const [{ css }, cards] = await Promise.all([load.async('./client.styles.js'), load.async('./client.cards.js')])
        ctx.effect(() => {
          const style = Object.assign(document.createElement('style'), { textContent: css })
          const running = new AbortController()
          style.dataset.plugin = NAME
          document.head.append(style)
          document.addEventListener('keydown', forgetAnswer, { capture: true, signal: running.signal })
          void start(running.signal)
          return () => {
            style.remove()
            running.abort()
          }
        })
        ctx.on('command/executed', (session, name, { kind, text }) => {
          if (name === 'memory' && text) answer.set({ session, tone: kind === 'error' ? 'danger' : '', text: text.trim() })
        })

        /**
         * DSH reads a slot's options only when they are registered, so we register anew when they change.
         * @param {string} name @param {() => [object, any] | null} make
         */
        const fillSlot = (name, make) => ctx.slots.inject(name, () => {
          let remove = () => {}
          const register = () => {
            remove()
            const made = make()
            remove = made ? ctx.slots.register({ name, ...made[0] }, made[1]) : () => {}
          }
          register()
          const stops = [ready.subscribe(register), outage.subscribe(register), () => remove()]
          return () => stops.forEach((stop) => stop())
        })
        const listed = { id: NAME, order: 20 }
        const tab = whenReady(Tab, 'wk-tab')
        fillSlot('conversation.input.dock', () => [listed, whenReady(Dock, 'wk-dock')])
        fillSlot('conversation.hero.options', () => [listed, whenReady(StartPageButton)])
        fillSlot('conversation.view', () =>
          ready.get() || outage.get() ? [{ ...listed, label: ready.get()?.wording.words.title ?? NAME }, tab] : null)
        fillSlot('conversation.composer', () => {
          const wording = ready.get()?.wording
          if (!wording) return null
          /** @param {{ pendingInteraction?: Pending }} props */
          function select({ pendingInteraction: pending }) {
            const isApproval = pending?.kind === 'approval' && wording?.tools.includes(pending.toolName) && pending.reason
            return isApproval || pending?.questions?.[0]?.draft !== undefined ? pending : null
          }
          const Card = (/** @type {{ matched: Pending }} */ { matched }) =>
            h(matched.kind === 'approval' ? cards.Approval : cards.Editor, { key: matched.key, matched, wording })
          return [{ priority: -1, select }, Card]
        })
      },
    }
  },
})
