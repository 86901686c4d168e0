// The page as `wellkept ui` serves it: the whole window, in a workspace of the person's choice.
import { connect } from './connection.js'
import { createPage } from './page.js'

/** @param {string} workspace */
function open(workspace) {
  const connection = connect('api', { workspace })
  const stop = connection.watch(({ wording }) => {
    if (wording) document.title = `${wording.words.title} · wellkept`
  })
  const page = createPage(connection, (other) => {
    stop()
    leave()
    history.replaceState(null, '', `#${new URLSearchParams({ workspace: other })}`)
    open(other)
  })
  const leave = page.mount(document.body)
}

open(new URLSearchParams(location.hash.slice(1)).get('workspace') ?? '')
