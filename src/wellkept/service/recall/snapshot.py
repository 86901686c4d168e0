"""A session's snapshot: made once, logged, and given again unchanged."""

from msgspec.structs import replace

from wellkept.model import SCOPES, Caller
from wellkept.rules import snapshot
from wellkept.rules.filters import Filter
from wellkept.rules.visibility import View, view_of
from wellkept.service import audit
from wellkept.service.access import Access


def give(access: Access, inherit: str | None, max_bytes: int | None) -> str:
    """A person gets a preview of a new session's, which is neither frozen nor logged."""
    session = access.caller.session
    if access.caller.kind == "person":
        return snapshot.render(_contents(access, max_bytes), access.config)
    ledger = access.ledger
    if session and (frozen := given(access, session)) is not None:
        return frozen
    with ledger.transaction():
        # Looked up again under the write lock: two processes may serve one session.
        if session and (frozen := given(access, session)) is not None:
            return frozen
        if inherit and (text := given(access, inherit)) is not None:
            shown = ledger.chain.event(ledger.sessions.snapshot_seq(inherit) or 0).shown
        else:
            contents = _contents(access, max_bytes)
            text = snapshot.render(contents, access.config)
            shown = tuple(entry.id for entry in contents.shown)
        if session or text:
            detail = {"directory": access.workspace.path} if access.workspace else {}
            seq = audit.record(access, "snapshot", "shown", snapshot=text, shown=shown, detail=detail)
            if session:
                ledger.sessions.freeze(session, seq)
                ledger.sessions.note_shown(shown, session)
    return text


def given(access: Access, session: str) -> str | None:
    seq = access.ledger.sessions.snapshot_seq(session)
    if seq is None:
        return None
    # A session that changes its preset keeps its own snapshot; another session's must be wholly in view.
    view = View(access.view.workspaces) if session == access.caller.session else access.view
    body = access.ledger.chain.body(seq) if view.admits(access.ledger.chain.event(seq)) else None
    return body.snapshot if body else None


def session_caller(access: Access, session: str) -> Caller | None:
    """The agent that a session's snapshot was made for."""
    seq = access.ledger.sessions.snapshot_seq(session)
    if seq is None:
        return None
    event = access.ledger.chain.event(seq)
    folder = event.detail.get("directory")
    return Caller(workspace=folder, preset=event.preset, session=session, source=event.source)


def _contents(access: Access, max_bytes: int | None) -> snapshot.Contents:
    config, entries = access.config, access.ledger.entries
    access = replace(access, view=view_of(replace(access.caller, kind="agent"), access.view.workspaces))
    view, places = access.view, config.standing_max_items
    titles, note_count = [], 0
    if config.inject_standing:
        notes = (access.narrowed(scope=scope, pinned=False) for scope in SCOPES)
        everywhere, here = (entries.newest(wanted, places) for wanted in notes)
        titles = snapshot.choose_titles(everywhere, here, config)
        note_count = entries.count(Filter(view, pinned=False))
    waiting = access.ledger.proposals.count_items(view)
    contents = snapshot.Contents(tuple(entries.facts(view)), tuple(titles), note_count, waiting)
    return contents if max_bytes is None else snapshot.fit(contents, config, max_bytes)
