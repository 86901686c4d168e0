"""Bringing a ledger to the newest format: for each step an SQL file, and what SQL cannot do."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import apsw
from msgspec.structs import replace

from wellkept.model import Change, Event, Origin
from wellkept.rules.markdown.documents import is_same_version
from wellkept.rules.names import digest, new_change_id
from wellkept.rules.times import now
from wellkept.rules.visibility import EVERYTHING
from wellkept.store import database
from wellkept.store.ledger.chain import APPLIED, Chain
from wellkept.store.ledger.entries import Entries, text_hash
from wellkept.store.ledger.proposals import Proposals
from wellkept.store.ledger.sync_state import ACTION, SyncState, version_at, version_here

VERSION = 3


def migrate(db: apsw.Connection) -> None:
    """It is one transaction, so a kill leaves the old format, and a second process finds nothing to do."""
    if db.pragma("user_version") >= VERSION:
        return
    db.create_scalar_function("text_hash", _text_hash, 1)
    with database.transaction(db):
        steps = range(db.pragma("user_version") + 1, VERSION + 1)
        for version in steps:
            db.execute(Path(__file__).with_name(f"format-{version}.sql").read_text(encoding="utf-8"))
        # These use today's code, which knows only today's tables.
        for version in (each for each in steps if each in _FINISHING):
            _FINISHING[version](db)
        db.pragma("user_version", VERSION)


def _text_hash(*texts: object) -> int | None:
    return text_hash(texts[0]) if isinstance(texts[0], str) else None


def _refile_proposals(db: apsw.Connection) -> None:
    """Format 1 told a plan's origin by its source, and folded texts that were merely alike into one item."""
    origins: dict[str, Origin] = {"summary": "summary", "import": "import", "sync": "sync"}
    proposals, entries = Proposals(db), Entries(db)
    for plan in (proposal.plan for proposal in proposals.everything()):
        origin = "outside-edit" if plan.caller.source == "editor" else origins.get(plan.action, "call")
        proposals.rewrite(replace(plan, origin=origin))
        # There, a no to a change ended with the version that it was to change.
        for change in plan.changes if proposals.get(plan.id, dismissed=True) else ():
            if change.before and not is_same_version(entries.get(change.entry.id), change.before):
                proposals.unmark(plan.id, change.entry.id)


def _settle_sync(db: apsw.Connection) -> None:
    """Up to format 2, a version included its file's name, and each sync read the history for approvals."""
    synced, chain = SyncState(db), Chain(db)
    if not synced.value("SELECT 1 FROM meta WHERE key = 'sync-row'"):
        return
    sql = "SELECT body ->> '$.change.after.path', body ->> '$.change.after.digest' FROM bodies"
    files = synced.rows(f"{sql} WHERE json_valid(body)")
    offers = (change for proposal in Proposals(db).everything() for change in proposal.plan.changes)
    files += [(offer.entry.path, offer.entry.digest) for offer in offers]
    renamed = {digest(f"{path}\0{own}")[:24]: version_at(path, own) for path, own in files if path}
    db.create_scalar_function("renamed", lambda *old: renamed.get(str(old[0]), old[0]), 1)
    for table in ("sync_agreed", "sync_pushed", "sync_offered"):
        synced.rows(f"UPDATE OR REPLACE {table} SET here = renamed(here)")
    unsettled = "seq > (SELECT value FROM meta WHERE key = 'sync-row') AND action = 'sync'"
    for seq in synced.column(
        f"SELECT seq FROM events WHERE {unsettled} AND outcome = ? ORDER BY seq", APPLIED
    ):
        change = body.change if (body := chain.body(seq)) else None
        synced.settle_offer(chain.event(seq).entry_id or "", version_here(change.after if change else None))
    # An undone batch was never to be sent, and nobody has confirmed the deletion of a file that vanished.
    latest = (
        "SELECT id, undoes FROM entries JOIN events USING (seq) WHERE undoes NOT NULL OR action = 'delete'"
    )
    for entry_id, undoes in synced.rows(latest):
        if undoes is None and synced.agreed_here(entry_id) and _withhold(db, entry_id):
            continue
        if undoes is None or chain.first_action(undoes) in (ACTION, None):
            synced.keep_here(entry_id, version_here(Entries(db).get(entry_id)))
    synced.rows("DELETE FROM meta WHERE key = 'sync-row'")


def _withhold(db: apsw.Connection, entry_id: str) -> bool:
    """Make a deleted entry a missing one, if the history still has its file."""
    chain = Chain(db)
    for row in chain.latest(EVERYTHING, entry_id):
        if row.event.outcome == APPLIED and row.change and (entry := row.change.after):
            change = Change(entry, replace(entry, missing=True), row.change.content)
            about: dict[str, Any] = {
                "entry_id": entry_id,
                "workspace": entry.workspace,
                "preset": entry.preset,
            }
            event = Event(
                at=now(), action="missing", outcome=APPLIED, actor="agent", source="editor", **about
            )
            Entries(db).put(chain.append(replace(event, change_id=new_change_id()), change), change)
            return True
    return False


_FINISHING: dict[int, Callable[[apsw.Connection], None]] = {2: _refile_proposals, 3: _settle_sync}
