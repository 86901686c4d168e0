// The page's connection to Python, for one session or one workspace.
/** @import { Answers, Done, Action, Params, Status } from './answers.js' */

const POLL_MS = 1500

/** @param {string} route @param {Params} place */
export function connect(route, place) {
  /** @type {Status} */
  let status = {
    revision: '', waiting: '', sections: [], workspaces: [], warnings: [], notices: [], incidents: [], error: null,
  }
  /** @type {Set<(status: Status) => void>} */
  const watchers = new Set()
  /** @type {Set<string>} */
  const hidden = new Set()
  let polling = false
  let refreshing = Promise.resolve()

  /** @param {Params} params @param {RequestInit} [options] */
  async function request(params, options) {
    const query = new URLSearchParams(Object.entries({ ...params, ...place }).map(([name, value]) => [name, `${value}`]))
    const response = await fetch(`${route}?${query}`, { cache: 'no-store', ...options }).catch((error) => {
      throw Object.assign(new Error(status.wording?.words.unreachable ?? error.message), { code: 'UNREACHABLE' })
    })
    const answer = await response.json().catch(() => null)
    if (response.ok && answer && !answer.error) return answer
    throw Object.assign(new Error(answer?.error?.message ?? `HTTP ${response.status}`), answer?.error)
  }

  /** @template {keyof Answers} V @param {V} view @param {Params} [params] @returns {Promise<Answers[V]>} */
  const ask = (view, params) => request({ ...params, view })

  /** @param {Partial<Status>} news */
  function update(news) {
    const next = { ...status, ...news }
    next.warnings = next.warnings.filter(({ text }) => !hidden.has(text))
    next.incidents = next.incidents.filter((text) => !hidden.has(text))
    if (JSON.stringify(next) === JSON.stringify(status)) return
    status = next
    for (const watcher of watchers) watcher(status)
  }

  async function look() {
    try {
      const news = await ask('status', { since: status.error === null ? status.revision : '' })
      update({ ...news, notices: [...new Set([...status.notices, ...news.notices])], error: null })
    } catch (error) {
      const { code, message } = /** @type {any} */ (error)
      update({ error: code === 'UNREACHABLE' ? message : `${status.wording?.words.down ?? 'wellkept doctor'}\n${message}` })
    }
  }
  const refresh = () => (refreshing = refreshing.then(look))

  async function poll() {
    polling = true
    while (watchers.size > 0) {
      if (!document.hidden) await refresh()
      await new Promise((resolve) => setTimeout(resolve, POLL_MS))
    }
    polling = false
  }

  return {
    ask,
    refresh,
    status: () => status,
    /** @param {Action} action @returns {Promise<Done>} */
    post: (action) =>
      request({}, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(action) }),
    /** It polls for as long as something watches. @param {(status: Status) => void} watcher */
    watch(watcher) {
      watchers.add(watcher)
      if (!polling) void poll()
      return () => void watchers.delete(watcher)
    },
    /** @param {string} line */
    hide(line) {
      hidden.add(line)
      update({ notices: status.notices.filter((notice) => notice !== line) })
    },
  }
}
