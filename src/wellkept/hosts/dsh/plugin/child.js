// One run of the Python bridge: a child process that exchanges JSON lines with us.

import { spawn } from 'node:child_process'
import { parse } from 'node:path'
import { createInterface } from 'node:readline'

import { bridgeCommand } from './python.js'

// What Python needs to start and to find its files. Anything else may be a credential.
const INHERITED = new Set(
  `PATH PATHEXT HOME USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA SYSTEMROOT WINDIR TEMP TMP TMPDIR
   LANG LC_ALL LC_CTYPE TZ LD_LIBRARY_PATH PYTHONHOME PYTHONPATH PYTHONUSERBASE
   CLAUDE_CONFIG_DIR CODEX_HOME HF_HOME HF_HUB_CACHE XDG_CACHE_HOME`.split(/\s+/),
)
const PING_MS = 1000
const SILENT_PINGS = 5
const SILENT_PINGS_AT_START = 20
export const EXIT_GRACE_MS = 5000
const STDERR_KEPT = 400

/** Half of a surrogate pair has no UTF-8 form. @param {string} _key @param {unknown} value */
const wellFormed = (_key, value) => (typeof value === 'string' ? value.toWellFormed() : value)

export class Child {
  #process
  #onEnd
  #ended = false
  #heard = false
  #silence = 0
  #stderr = ''
  /** @type {NodeJS.Timeout | undefined} */
  #pings

  /**
   * @param {(message: any) => void} onMessage
   * @param {(cause: string) => void} onEnd called once, when the process fails
   */
  constructor(onMessage, onEnd) {
    this.#onEnd = onEnd
    const [program, ...args] = bridgeCommand()
    const inherited = Object.entries(process.env).filter(([name]) => INHERITED.has(name.toUpperCase()))
    const child = spawn(program, args, {
      // Not the project's folder: a program or module of the same name there would run in place of ours.
      cwd: parse(process.execPath).root,
      env: { ...Object.fromEntries(inherited), PYTHONUTF8: '1', PYTHONSAFEPATH: '1' },
      windowsHide: true,
    })
    this.#process = child
    child.on('error', (error) => this.#fail(error.message))
    child.on('close', (code, signal) => this.#fail(`${signal ?? `exit ${code}`} ${this.#stderr}`.trim()))
    child.stdin.on('error', () => {}) // a broken pipe is followed by `close`, which knows the cause
    child.stderr.setEncoding('utf8').on('data', (text) => (this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT)))
    createInterface(child.stdout).on('line', (line) => this.#receive(line, onMessage))
    // An idle bridge must not keep its host from exiting. While calls wait, the ping timer does.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) /** @type {any} */ (handle).unref()
  }

  /** @param {object} message */
  send(message) {
    if (!this.#ended) this.#process.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message }, wellFormed)}\n`)
  }

  /**
   * While someone waits, expect signs of life. Pings are counted, not seconds, since the machine may have slept.
   * @param {boolean} waiting
   */
  watch(waiting) {
    if (waiting && !this.#ended) {
      this.#pings ??= setInterval(() => {
        if (++this.#silence > (this.#heard ? SILENT_PINGS : SILENT_PINGS_AT_START)) this.#fail('ETIMEDOUT')
        else this.send({ id: 0, method: 'ping' })
      }, PING_MS)
    } else {
      clearInterval(this.#pings)
      this.#pings = undefined
    }
  }

  /** Let the process finish what it is writing, then end. */
  close() {
    this.#ended = true
    this.watch(false)
    this.#process.stdin.end()
    setTimeout(() => this.#process.kill('SIGKILL'), EXIT_GRACE_MS).unref()
  }

  /** @param {string} line @param {(message: any) => void} onMessage */
  #receive(line, onMessage) {
    if (this.#ended) return
    let message
    try {
      message = JSON.parse(line)
    } catch {
      // Reported below.
    }
    if (message?.jsonrpc === '2.0' && message.id !== null) {
      this.#heard = true
      this.#silence = 0
      onMessage(message)
    } else if (this.#heard) {
      // One side could not read a line, so an answer may be lost. Before the first, it is only a launcher's banner.
      this.#fail(message?.error?.message ?? 'EPROTO')
    }
  }

  /** @param {string} cause */
  #fail(cause) {
    if (this.#ended) return
    this.#ended = true
    this.watch(false)
    this.#process.kill('SIGKILL')
    this.#onEnd(cause)
  }
}
