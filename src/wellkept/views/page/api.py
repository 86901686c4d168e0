"""The Memory page's one endpoint. A query asks for a view, which never counts as recall; a post acts."""

import os
from collections.abc import Callable

import msgspec

from wellkept.config import Config
from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.rules.text import visible
from wellkept.rules.validation import converted, invalid
from wellkept.service.workspaces import links
from wellkept.views.page import actions, entries, forms, history, inbox, status
from wellkept.views.page.request import Params, Viewer
from wellkept.views.page.widgets import Json


def respond(viewer: Viewer, query: dict[str, str], action: bytes | str | None = None) -> Json:
    """Answer a query string, or carry out the `action` that was posted. An error is returned as JSON too."""
    with speaking(viewer.memory.config.language):
        try:
            viewer = _in_workspace(viewer, query.get("workspace"))
            answer = _view(viewer, query) if action is None else actions.act(viewer, _decoded(action))
            return dict(msgspec.to_builtins(answer))
        except WellkeptError as error:
            again = error.details.get("again")  # what a form adds to its request if it is submitted again
            return {"error": {"code": error.code, "message": visible(error.message), "again": again}}


def max_action_bytes(config: Config) -> int:
    """Enough for the longest text with every character escaped, or for a whole page of ticked rows."""
    return 6 * config.max_file_bytes + 2**21


def _in_workspace(viewer: Viewer, path: str | None) -> Viewer:
    """Under `wellkept ui` the page names its workspace. In DSH the session decides."""
    if viewer.dsh or not path:
        return viewer
    if not os.path.isdir(path) and path not in (each.path for each in links.workspaces(viewer.memory)):  # noqa: PTH112
        raise invalid(_("There is no folder {path}.").format(path=path))
    return Viewer(status.in_workspace(viewer.memory, path))


def _view(viewer: Viewer, query: dict[str, str]) -> Json:
    params = converted({name: value for name, value in query.items() if value}, Params, strict=False)
    return _VIEWS[params.view](viewer, params)


def _decoded(action: bytes | str) -> actions.Action:
    try:
        return msgspec.json.decode(action, type=actions.Action)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise invalid(_("Invalid input: {cause}").format(cause=error)) from None


def _snapshot(viewer: Viewer, _params: Params) -> Json:
    memory, session = viewer.memory, viewer.memory.caller.session
    if session is None:
        text = memory.snapshot()
        intro = (
            _("What a new session here would be told.") if text else _("A new session would be told nothing.")
        )
        return {"intro": intro, "text": visible(text)}
    given, outcome = memory.snapshot_given(session), memory.snapshot_outcome(session)
    if given:
        intro = _("The exact text in this session's prompt. It stays fixed; new sessions get later changes.")
    elif given is not None:
        intro = _("This session's snapshot is empty. What is saved now reaches the next session.")
    elif outcome == "left-out":
        intro = _("This session's preset has a prompt of its own, with no snapshot. Its memory tools work.")
    elif outcome:
        intro = _("A purge has erased this session's snapshot. It gets a new one with its next message.")
    else:
        intro = _("This session has been given no memory yet. It gets its snapshot with its first message.")
    return {"intro": intro, "text": visible(given or "")}


_VIEWS: dict[str, Callable[[Viewer, Params], Json]] = {
    "wording": status.wording,
    "status": status.status,
    "overview": entries.overview,
    "entries": entries.page,
    "entry": entries.one,
    "snapshot": _snapshot,
    "inbox": inbox.page,
    "audit": history.audit,
    "form": forms.form,
}
