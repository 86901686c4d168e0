// The Memory page, for DSH and for `wellkept ui`. Every word, and what each button does, comes from views/page/.
import { createEntries } from './entries.js'
import { openForm } from './form.js'
import { createInbox } from './inbox.js'
import { buttons, h, line, moveAmong, plainButton, redraw, select } from './widgets.js'
import { createAudit, createSnapshot } from './history.js'
/** @import { Button, Context, Done, Action, Section, Status, Wording } from './answers.js' */

export { connect } from './connection.js'

/** @type {Record<string, (context: Context) => Section>} */
const SECTIONS = { inbox: createInbox, entries: createEntries, snapshot: createSnapshot, audit: createAudit }
// A cited file comes or goes with no change to memory, so entries are also read again by the clock.
const REREAD_MS = 4000

/**
 * Create the page. It keeps its state while it is not mounted.
 * @param {Context['connection']} connection @param {(workspace: string) => void} [switchTo]
 */
export function createPage(connection, switchTo) {
  const [head, banner, body] = ['wk-top', 'wk-banner', 'wk-sections'].map((name) => h('div', { class: name }))
  const toast = h('div', { class: 'wk-toast', role: 'status' })
  const element = h('div', { class: 'wk-panel', tabindex: -1, onkeydown }, head, banner, body, toast)
  /** @type {Map<string, Section>} */
  const sections = new Map()
  /** @type {Wording | undefined} */
  let wording
  /** @type {Button | undefined} */
  let undo
  let shown = ''
  let seen = ''
  /** The actions that are under way. @type {Set<string>} */
  const sending = new Set()
  let queue = Promise.resolve()

  /** @param {Status} status */
  function update(status) {
    if (status.wording && status.wording.language !== wording?.language) {
      wording = status.wording
      element.lang = wording.language
      sections.clear()
      body.replaceChildren()
    }
    drawBanner(status)
    if (!wording) return
    const state = `${status.revision} ${status.error}`
    if (!sections.has(shown)) show(shown || (status.waiting ? 'inbox' : 'entries'))
    else if (state !== seen && sending.size === 0 && status.error === null) void sections.get(shown)?.load()
    seen = state
    drawHead(status)
  }

  /** @param {Status} status */
  function drawHead({ sections: choices, workspaces }) {
    const tabs = choices.map(({ value, label }) =>
      h('button', {
        type: 'button', role: 'tab', 'data-key': value, 'aria-selected': `${value === shown}`,
        tabindex: value === shown ? 0 : -1, onclick: () => show(value),
      }, label))
    const turn = (/** @type {KeyboardEvent} */ event) => moveAmong(event, tabs, ['ArrowLeft', 'ArrowRight'])?.click()
    redraw(head,
      h('div', { role: 'tablist', 'aria-label': wording?.words.title, onkeydown: turn }, tabs),
      wording && switchTo && select(wording.words.workspace, workspaces, workspaces[0]?.value ?? '', switchTo))
    for (const { value, label } of choices) sections.get(value)?.element.setAttribute('aria-label', label)
  }

  /** @param {Status} status */
  function drawBanner({ error, incidents, notices, warnings }) {
    const hide = (/** @type {string} */ text) => wording && plainButton(wording.words.hide, () => connection.hide(text))
    redraw(banner,
      error !== null && line('danger', error),
      [...incidents, ...notices].map((text) => line('warning', text, hide(text))),
      warnings.map(({ text, buttons: own }) => line('warning', text, buttons({ press }, own), hide(text))))
  }

  /** @param {string} name @param {Record<string, string>} [filters] */
  function show(name, filters) {
    shown = name
    if (!wording) return
    const section = sections.get(name) ?? SECTIONS[name]?.({ words: wording.words, connection, press })
    if (!section) return
    if (!sections.has(name)) body.append(Object.assign(section.element, { role: 'tabpanel' }))
    sections.set(name, section)
    for (const each of sections.values()) each.element.hidden = each !== section
    drawHead(connection.status())
    if (filters && section.filter) section.filter(filters)
    else void section.load()
  }

  /** Actions go one at a time, and one that is under way is not sent again. @param {Action} action */
  async function send(action) {
    const key = JSON.stringify(action)
    if (sending.has(key)) return
    sending.add(key)
    const sent = queue.then(async () => tell(await connection.post(action)))
    queue = sent.catch(() => {})
    try {
      await sent
    } finally {
      await Promise.all([sections.get(shown)?.load(true), connection.refresh()])
      sending.delete(key)
      if (document.activeElement === document.body) element.focus({ preventScroll: true })
    }
  }

  /** @param {Button} button */
  async function carryOut({ request, form, go }) {
    if (request) await send(request)
    if (form && wording) await openForm(element, wording.words, connection.ask('form', form), carryOut)
    if (go) show(go.section ?? '', { ...go, section: '' })
  }

  /** @param {Button} button */
  const press = (button) => carryOut(button).catch(({ message }) => tell({ said: '', warnings: [message], buttons: [] }))

  /** @param {Done} done */
  function tell({ said, warnings, buttons: own }) {
    undo = own[0]
    const close = wording && plainButton(wording.words.close, () => tell({ said: '', warnings: [], buttons: [] }))
    redraw(toast,
      said && line('success', said, buttons({ press }, own), close),
      warnings.map((text, at) => line('danger', text, !said && at === 0 && close)))
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const isTyping = /** @type {Element} */ (event.target).matches('input[type=search], select')
    if (undo && event.key === 'u' && !(isTyping || event.repeat || event.ctrlKey || event.metaKey)) void press(undo)
  }

  return {
    show,
    /** Returns a function that unmounts it. @param {HTMLElement} parent */
    mount(parent) {
      parent.append(element)
      seen = ''
      const stop = connection.watch(update)
      const timer = setInterval(() => shown === 'entries' && !document.hidden && sections.get(shown)?.load(), REREAD_MS)
      update(connection.status())
      return () => {
        stop()
        clearInterval(timer)
        if (element.parentNode === parent) element.remove()
      }
    },
  }
}
