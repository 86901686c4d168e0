// A form over the page. What was typed stays in it until it has been stored or the person leaves it.
import { buttons, diff, find, h, line, plainButton, redraw } from './widgets.js'
/** @import { Answers, Button, Field, Words } from './answers.js' */

/**
 * Until the form has loaded, an invisible field takes the keyboard. Otherwise what is typed ahead would be
 * lost, or would act as the inbox's shortcuts.
 * @param {HTMLElement} parent @param {Words} words @param {Promise<Answers['form']>} loading
 * @param {(button: Button) => Promise<unknown>} carryOut which throws if it is refused
 */
export async function openForm(parent, words, loading, carryOut) {
  const opener = /** @type {HTMLElement | null} */ (document.activeElement)
  const ahead = h('textarea', {
    class: 'wk-ahead', tabindex: -1, onkeydown: (/** @type {Event} */ event) => event.stopPropagation(),
  })
  parent.append(ahead)
  ahead.focus({ preventScroll: true })
  const form = await loading.finally(() => {
    ahead.remove()
    opener?.focus({ preventScroll: true }) // the dialog returns the focus here when it closes
  })
  showForm(parent, words, form, carryOut)
  const field = /** @type {HTMLTextAreaElement | null} */ (document.activeElement)
  if (!field?.matches('textarea, input[type=text]')) return
  field.setRangeText(ahead.value, field.value.length, field.value.length, 'end')
}

/**
 * @param {HTMLElement} parent @param {Words} words @param {Answers['form']} form
 * @param {(button: Button) => Promise<unknown>} carryOut
 */
function showForm(parent, words, form, carryOut) {
  const failure = h('div')
  const controls = form.fields.map(control)
  const labels = form.fields.map(({ label, kind, name, after, suggestions }, at) =>
    h(kind === 'checks' ? 'div' : 'label', { 'data-kind': kind, 'data-after': after, hidden: Boolean(after) },
      h('span', {}, label), controls[at],
      suggestions && h('datalist', { id: `wk-${name}` }, suggestions.map((value) => h('option', { value })))))
  const values = () => Object.fromEntries(controls.map((input) => [input.name, valueOf(input)]))
  const untouched = JSON.stringify(values())

  /** @param {Button} button */
  async function press(button, filled = {}) {
    try {
      const key = button.form ? 'form' : 'request'
      await carryOut({ ...button, [key]: { ...filled, ...button[key] } })
      dialog.close()
    } catch (/** @type {any} */ { message, code, again }) {
      Object.assign(button.request ?? {}, again)
      for (const label of labels) label.hidden &&= label.dataset.after !== code
      redraw(failure, line('danger', message))
      failure.scrollIntoView({ block: 'nearest' })
    }
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault()
    if (form.submit) void press(form.submit, values())
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    event.stopPropagation() // the shortcuts of the page and of its host must not act on what is typed here
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) onsubmit(event)
    if (event.key === 'Escape' && JSON.stringify(values()) !== untouched) event.preventDefault()
  }

  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', { class: 'wk-form', 'aria-label': form.title, onkeydown, onclose: () => dialog.remove() },
    h('form', { onsubmit },
      h('h2', {}, form.title),
      form.intro && h('p', { class: 'wk-note' }, form.intro),
      diff({ press }, form.lines ?? []),
      labels,
      buttons({ press }, form.buttons ?? []),
      failure,
      h('footer', {},
        plainButton(words.cancel, () => dialog.close()),
        form.submit && h('button', { class: 'wk-button', 'data-primary': true }, form.submit.label))))
  parent.append(dialog)
  dialog.showModal()
  find(dialog, 'textarea, input')?.focus()
}

/** @param {any} input */
function valueOf(input) {
  if (input.type === 'fieldset') return [...input.querySelectorAll(':checked')].map((box) => box.value).join('\n')
  return input.type === 'checkbox' ? input.checked : input.value
}

/** @param {Field} field */
function control({ name, kind, value, options, suggestions }) {
  if (options && kind === 'checks') {
    const chosen = value.split('\n')
    return h('fieldset', { name }, options.map((each) =>
      h('label', {}, h('input', { type: 'checkbox', value: each.value, checked: chosen.includes(each.value) }), each.label)))
  }
  if (kind === 'area') return h('textarea', { name, rows: Math.min(16, value.split('\n').length + 3) }, value)
  if (options) {
    const drawn = options.map((each) => h('option', { value: each.value, selected: each.value === value }, each.label))
    return h('select', { name }, drawn)
  }
  const type = kind === 'check' ? 'checkbox' : kind
  return h('input', { name, type, value, autocomplete: 'off', list: suggestions && `wk-${name}` })
}
