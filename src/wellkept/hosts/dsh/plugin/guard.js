// Keeps DSH's own file tools out of the places that Python names. It asks Python nothing, so it outlasts an outage.

import { existsSync, readFileSync, readlinkSync, realpathSync, statSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, normalize, relative, resolve, sep } from 'node:path'
import { directoryOf } from './sessions.js'

/** @typedef {import('./host.js').Context} Context */
/**
 * @typedef {object} Guarded
 * @property {string[]} folders
 * @property {string[]} prefixes
 * @property {Record<string, string>} fileTools each one's path argument
 * @property {Record<string, string>} searchTools the list of files in each one's result
 * @property {string} refusal
 */

// `wellkept install` writes it, for a start at which Python never answers.
const SAVED = new URL('guard.json', import.meta.url)
const MAX_LINKS = 40
const WINDOWS = process.platform === 'win32'

/** @template T @param {() => T} action */
function attempt(action) {
  try {
    return action()
  } catch {
    return undefined
  }
}

/** @returns {Guarded | undefined} */
export const savedGuard = () => attempt(() => JSON.parse(readFileSync(SAVED, 'utf8')))

/** @param {Guarded} guarded */
export function saveGuard(guarded) {
  const text = JSON.stringify(guarded)
  if (existsSync(SAVED) && JSON.stringify(savedGuard()) !== text) attempt(() => writeFileSync(SAVED, text))
}

/** Joins without tidying `..` away. @param {string} folder @param {string} path */
const from = (folder, path) => (isAbsolute(path) ? path : `${folder}${sep}${path}`)

/**
 * A path with its links followed and in the file system's own letter case, as far as it exists.
 * @param {string} path @returns {string}
 */
function real(path, links = 0) {
  const rest = []
  for (let start = path; start !== dirname(start); start = dirname(start)) {
    const whole = attempt(() => realpathSync.native(start))
    const dangling = whole === undefined && links < MAX_LINKS && attempt(() => readlinkSync(start))
    if (whole || dangling) return join(whole ?? real(from(dirname(start), dangling || ''), links + 1), ...rest)
    rest.unshift(basename(start))
  }
  return normalize(path)
}

/**
 * `link/..` leads to one place if the link is followed first and to another if it is not.
 * @param {unknown} given @param {string} directory
 */
function targets(given, directory) {
  const path = typeof given === 'string' ? given : '.'
  const spellings = [path, path.replace(/^~(?=$|[\\/])/, () => homedir())].flatMap((each) => {
    const tidied = resolve(directory, each)
    // Most Windows programs drop the dots and spaces that end a name. Node does not.
    return [from(directory, each), tidied, WINDOWS ? tidied.replace(/(?<![. ])[. ]+(?=$|\\)/g, '') : tidied]
  })
  return [...new Set(spellings)].map((each) => real(each))
}

/** @param {string} path */
const asFolder = (path) => (path.endsWith(sep) ? path : path + sep)

/**
 * The path, and before it the way down to it from each folder above, nearest first. Such a folder is named by its
 * identity, because no tidying makes one spelling of a device path, a share, a second drive letter or a second mount.
 * @param {string} path
 */
function routes(path) {
  const found = []
  for (let above = path, below = ''; above !== below; below = above, above = dirname(above)) {
    const status = attempt(() => statSync(above, { bigint: true }))
    if (status?.ino && status.isDirectory()) found.push(join(`${status.dev}-${status.ino}`, relative(above, path)))
  }
  return [...found, path].map((route) => (WINDOWS ? route.toLowerCase() : route))
}

/** @param {string} folder */
const startOf = (folder) => asFolder(routes(folder)[0])

/** @param {string} path @param {string[]} starts */
const liesIn = (path, starts) => routes(path).some((route) => starts.some((start) => asFolder(route).startsWith(start)))

/** @param {Guarded} guarded */
const startsOf = ({ folders, prefixes }) => [
  ...folders.map((each) => startOf(real(each))),
  ...prefixes.map((each) => routes(real(each))[0]),
]

/** @param {string[]} starts @param {unknown} path @param {string} directory */
const isOurs = (starts, path, directory) => targets(path, directory).some((target) => liesIn(target, starts))

/** @param {Context} ctx @param {() => Guarded | undefined} current */
export function guardFiles(ctx, current) {
  ctx.on(
    'tools/pre-execute',
    async (exec, next) => {
      const guarded = current()
      if (!guarded || !Object.hasOwn(guarded.fileTools, exec.name)) return next()
      const path = exec.arguments?.[guarded.fileTools[exec.name]]
      return isOurs(startsOf(guarded), path, directoryOf(ctx, exec)) ? { kind: 'deny', reason: guarded.refusal } : next()
    },
    { prepend: true },
  )
  // A search may start in a folder above ours. It runs, and what it found of ours is left out.
  // DSH renders the new value again, before it logs the result or saves a long one to a file.
  ctx.on('tools/execute', async (exec, next) => {
    const result = await next()
    const guarded = current()
    if (!guarded || !Object.hasOwn(guarded.searchTools, exec.name) || result.isError) return result
    const [starts, directory, list] = [startsOf(guarded), directoryOf(ctx, exec), guarded.searchTools[exec.name]]
    const roots = targets(exec.arguments?.[guarded.fileTools[exec.name]], directory).map(startOf)
    if (![...guarded.folders, ...guarded.prefixes].some((each) => liesIn(real(each), roots))) return result
    /** @type {any[]} */
    const items = result.value[list]
    const files = [...new Set(items.map((item) => item.path ?? item))]
    const ours = new Set(files.filter((file) => isOurs(starts, file, directory)))
    const value = { ...result.value, [list]: items.filter((item) => !ours.has(item.path ?? item)) }
    return ours.size > 0 ? { ...result, value } : result
  })
}
