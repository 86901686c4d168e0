"""The parts of a ledger's migration that SQL cannot do. Only a ledger of an earlier release needs them."""

from collections.abc import Callable

import apsw
from msgspec.structs import replace

from wellkept.model import Change, Event, Origin
from wellkept.rules.markdown.documents import is_same_version
from wellkept.rules.names import digest, new_change_id
from wellkept.rules.times import now
from wellkept.rules.visibility import EVERYTHING
from wellkept.store.ledger.chain import APPLIED, Chain
from wellkept.store.ledger.entries import Entries
from wellkept.store.ledger.proposals import Proposals
from wellkept.store.ledger.sync_state import ACTION, SyncState, version_at, version_here


def _refile_proposals(db: apsw.Connection) -> None:
    """Format 1 did not store a plan's origin, and put proposals that were merely similar in one item."""
    origins: dict[str, Origin] = {"summary": "summary", "import": "import", "sync": "sync"}
    proposals, entries = Proposals(db), Entries(db)
    for plan in (proposal.plan for proposal in proposals.everything()):
        origin = "outside-edit" if plan.caller.source == "editor" else origins.get(plan.action, "call")
        proposals.rewrite(replace(plan, origin=origin))
        # In format 1, a refusal ended as soon as the entry that it was about changed.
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
    sql = f"SELECT seq FROM events WHERE {unsettled} AND outcome = ? ORDER BY seq"
    for seq in synced.column(sql, APPLIED):
        change = body.change if (body := chain.body(seq)) else None
        synced.settle_offer(chain.event(seq).entry_id or "", version_here(change.after if change else None))
    # Neither of these may be sent: the undoing of a batch, and a deletion that only came from a lost file.
    sql = "SELECT id, undoes FROM entries JOIN events USING (seq) WHERE undoes NOT NULL OR action = 'delete'"
    for entry_id, undoes in synced.rows(sql):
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
            event = Event(
                at=now(),
                action="missing",
                outcome=APPLIED,
                actor="agent",
                source="editor",
                workspace=entry.workspace,
                preset=entry.preset,
                entry_id=entry_id,
                change_id=new_change_id(),
            )
            Entries(db).put(chain.append(event, change), change)
            return True
    return False


# By the format that each leads to.
STEPS: dict[int, Callable[[apsw.Connection], None]] = {2: _refile_proposals, 3: _settle_sync}
