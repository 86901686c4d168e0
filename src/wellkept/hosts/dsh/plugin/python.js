// Where wellkept's Python part is, and what to tell the person if it does not start.
// Python words everything else, but it cannot word these two sentences.

import { existsSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

// `wellkept install` records its interpreter here. A copy from `dsh plugin add` has no such file.
const RECORDED = new URL('runtime.json', import.meta.url)

/** @param {URL} file */
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'))

/** @returns {string[]} */
export function bridgeCommand() {
  const command = existsSync(RECORDED) ? readJson(RECORDED).command : ['wellkept', 'bridge']
  return [...command, '--plugin', fileURLToPath(new URL('.', import.meta.url))]
}

/** A message with a place for the `{cause}`. */
export function neverStarted() {
  if (existsSync(RECORDED)) return 'Memory is off: the Python bridge did not start ({cause}). Run `wellkept doctor`.'
  const url = repository()
  return (
    "Memory is off: wellkept's Python part is missing or too old ({cause}). To install or upgrade it, run " +
    `\`uv tool install --reinstall ${url ?? '.'}\` or \`pipx install --force ${url ?? '.'}\`${url ? '' : ' in a clone'},` +
    ' with any extras that you had. Then run `wellkept install dsh` and restart DSH.'
  )
}

/** The git URL that `dsh plugin add` was given, as Python's installers spell it. @returns {string | undefined} */
function repository() {
  const manifest = new URL(import.meta.url.replace(/\/node_modules\/wellkept\/.*/, '/package.json'))
  try {
    const [address, revision] = readJson(manifest).dependencies.wellkept.split('#')
    const url = address
      .replace(/^github:/, 'https://github.com/')
      .replace(/^(?:git\+)?(https?:\/\/)(?:[^/]*@)?/, 'git+$1') // without any credential, since DSH logs this
    if (url.startsWith('git+')) return /^[\w./-]+$/.test(revision ?? '') ? `${url}@${revision}` : url
  } catch {
    // No profile's manifest names this copy.
  }
}
