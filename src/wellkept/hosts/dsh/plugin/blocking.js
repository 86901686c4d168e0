// Synchronous calls. A blocked thread cannot read a pipe, so a worker thread does, from a bridge of its own.
// Neither exists until the first such call.

import { MessageChannel, Worker, receiveMessageOnPort } from 'node:worker_threads'

import { memoryError } from './bridge.js'

const LIMIT_MS = 5000

export class BlockingBridge {
  #bridge
  #closed = false
  /** @type {{worker: Worker, port: import('node:worker_threads').MessagePort} | undefined} */
  #thread

  /** @param {import('./bridge.js').Bridge} bridge whose settings and outage message are used here too */
  constructor(bridge) {
    this.#bridge = bridge
  }

  /** @param {string} method @param {object} params @returns {any} */
  call(method, params) {
    if (this.#closed) throw this.#bridge.outage('ESHUTDOWN')
    const { port } = (this.#thread ??= this.#start())
    const answered = new Int32Array(new SharedArrayBuffer(4))
    port.postMessage({ method, params, answered })
    if (Atomics.wait(answered, 0, 0, LIMIT_MS) === 'timed-out') {
      this.#stop() // its late answer must not be taken for the next call's
      throw this.#bridge.outage('ETIMEDOUT')
    }
    const { result, fault } = receiveMessageOnPort(port)?.message ?? {}
    if (fault) throw memoryError(fault)
    return result
  }

  close() {
    this.#closed = true
    this.#stop()
  }

  #start() {
    const { port1: port, port2 } = new MessageChannel()
    const worker = new Worker(new URL('blocking-worker.js', import.meta.url), {
      workerData: { settings: JSON.stringify(this.#bridge.settings), port: port2 },
      transferList: [port2],
      execArgv: [],
    })
    worker.on('error', () => {}).unref() // a failed worker shows as the time limit
    return { worker, port }
  }

  #stop() {
    this.#thread?.port.close()
    this.#thread = undefined
  }
}
