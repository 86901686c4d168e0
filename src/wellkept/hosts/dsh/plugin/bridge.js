// JSON-RPC calls to the Python bridge, which is started when needed and again after a failure.

import { Child } from './child.js'
import { neverStarted } from './python.js'

const DEFAULT_LIMIT_MS = 60_000
export const LONG_LIMIT_MS = 600_000 // for an import, or the first look at a large vault
const LIMIT_AFTER_CANCEL_MS = 1000
const PAUSE_AFTER_FAILED_START_MS = 3000

/**
 * @typedef {object} Settings
 * @property {object} [config] overrides `config.yml`
 * @property {string} [home] `$DSH_HOME`
 * @property {string} cwd
 *
 * @typedef {object} CallOptions
 * @property {number} [limit] milliseconds to wait, not counting time spent in `callbacks`
 * @property {AbortSignal} [signal]
 * @property {Record<string, (params: any, signal: AbortSignal) => unknown>} [callbacks] what Python may ask meanwhile
 *
 * @typedef {object} Waiting
 * @property {(error: Error | undefined, result?: unknown) => void} settle
 * @property {(method: string, params: unknown) => Promise<unknown>} callBack
 */

/** @param {{code: string, message: string, details?: object}} fault */
export function memoryError({ code, message, details = {} }) {
  return Object.assign(new Error(message), { name: 'WellkeptError', code, details })
}

export class Bridge {
  #events
  /** @type {Child | undefined} */
  #child
  /** @type {Map<number, Waiting>} */
  #waiting = new Map()
  #lastId = 0
  /** @type {{error: Error, until: number} | undefined} */
  #paused
  /** @type {Promise<any> | undefined} */
  #started
  #greeted = false
  #closed = new AbortController()
  #outage = neverStarted()

  /**
   * @param {Settings} settings
   * @param {object} [events]
   * @param {(setup: any) => void} [events.onStart]
   * @param {(text: string, lasts: boolean) => void} [events.onNews] a sentence for the person
   * @param {(error: Error) => void} [events.onFailure]
   */
  constructor(settings, events = {}) {
    this.settings = settings
    this.#events = events
  }

  /** @param {string} cause */
  outage(cause) {
    return memoryError({ code: 'STORE_UNAVAILABLE', message: this.#outage.replace('{cause}', () => cause) })
  }

  /** Start Python unless it runs. @returns {Promise<any>} what it wants registered */
  start() {
    if (this.#paused && performance.now() < this.#paused.until) return Promise.reject(this.#paused.error)
    this.#started ??= this.#greet().catch((error) => {
      this.#stop(error, PAUSE_AFTER_FAILED_START_MS)
      this.#events.onFailure?.(error)
      throw error
    })
    return this.#started
  }

  /** @param {string} method @param {object} params @param {CallOptions} [options] @returns {Promise<any>} */
  call(method, params, options = {}) {
    return this.#request(method, params, options, this.start())
  }

  /**
   * A call that may stop with a question for the person. Python keeps the change in its inbox meanwhile and waits for
   * nothing, so another run of the bridge can take the answer. DSH throws when it cannot ask, which is no answer.
   * @param {string} method @param {object} params @param {(question: any, signal: AbortSignal) => unknown} approve
   * @param {CallOptions} options
   */
  async write(method, params, approve, options) {
    const reply = await this.call(method, { ...params, attended: true }, options)
    if (!reply.asked) return reply
    const signal = AbortSignal.any([this.#closed.signal, ...(options.signal ? [options.signal] : [])])
    const answer = await (async () => approve(reply.question, signal))().catch(() => null)
    return this.call(method, { ...params, asked: reply.asked, answer }, options)
  }

  close() {
    this.#events = {}
    this.#closed.abort() // withdraws the cards whose answer could no longer be taken
    this.#stop(this.outage('ESHUTDOWN'), Infinity)
  }

  async #greet() {
    this.#greeted = false
    try {
      this.#child = new Child(
        (message) => this.#receive(message),
        (cause) => this.#lose(this.outage(cause)),
      )
    } catch (error) {
      throw this.outage(String(error))
    }
    const setup = await this.#request('hello', this.settings, {}, Promise.resolve(), true)
    this.#greeted = true
    this.#outage = setup.outage
    this.#events.onStart?.(setup)
    return setup
  }

  /** @param {Error} error */
  #lose(error) {
    const greeted = this.#greeted // a failed start is reported by `start`
    this.#stop(error, 0)
    if (greeted) this.#events.onFailure?.(error)
  }

  /** @param {Error} error @param {number} pause */
  #stop(error, pause) {
    if (this.#paused?.until !== Infinity) this.#paused = { error, until: performance.now() + pause }
    this.#child?.close()
    this.#child = this.#started = undefined
    for (const waiting of this.#waiting.values()) waiting.settle(error)
  }

  /**
   * @param {string} method @param {object} params @param {CallOptions} options
   * @param {Promise<unknown>} ready the time limit covers the wait for it
   * @param {boolean} [first] send before the host gets busy with its own start
   */
  #request(method, params, { limit = DEFAULT_LIMIT_MS, signal, callbacks = {} }, ready, first = false) {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId
      const over = new AbortController() // withdraws a card whose answer nobody awaits any more
      /** @type {NodeJS.Timeout | undefined} */
      let timer
      /** @param {number} ms */
      const allow = (ms) => {
        clearTimeout(timer)
        if (!over.signal.aborted) timer = setTimeout(() => settle(this.outage('ETIMEDOUT')), ms)
      }
      const hurry = () => allow(LIMIT_AFTER_CANCEL_MS)
      const resume = () => allow(signal?.aborted ? LIMIT_AFTER_CANCEL_MS : limit)
      /** @type {Waiting['settle']} */
      const settle = (error, result) => {
        clearTimeout(timer)
        signal?.removeEventListener('abort', hurry)
        over.abort()
        this.#waiting.delete(id)
        this.#child?.watch(this.#waiting.size > 0)
        if (error) reject(error)
        else resolve(result)
      }
      /** @type {Waiting['callBack']} */
      const callBack = async (name, argument) => {
        if (!signal?.aborted) clearTimeout(timer)
        try {
          return await callbacks[name](argument, signal ? AbortSignal.any([signal, over.signal]) : over.signal)
        } finally {
          resume()
        }
      }
      const send = () => {
        if (over.signal.aborted) return
        this.#child?.send({ id, method, params })
        this.#child?.watch(true)
      }
      this.#waiting.set(id, { settle, callBack })
      signal?.addEventListener('abort', hurry)
      resume()
      if (first) send()
      else ready.then(send).catch(settle)
    })
  }

  /** @param {any} message */
  async #receive({ id, method, params, result, error }) {
    if (method === undefined) {
      this.#waiting.get(id)?.settle(error && memoryError({ message: error.message, ...error.data }), result)
    } else if (id === undefined) {
      this.#events.onNews?.(params?.text, method === 'warn')
    } else {
      const child = this.#child
      try {
        child?.send({ id, result: (await this.#waiting.get(params.call)?.callBack(method, params.value)) ?? null })
      } catch (failure) {
        child?.send({ id, error: { code: -32000, message: String(failure) } })
      }
    }
  }
}
