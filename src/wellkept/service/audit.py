"""Writing the ledger's events."""

from collections.abc import Sequence
from typing import Any

from wellkept.model import GLOBAL, Caller, Entry, Event, Plan
from wellkept.rules.times import now
from wellkept.service.access import Access
from wellkept.store.ledger.chain import APPLIED
from wellkept.store.ledger.sessions import Way

PART = "part"  # a key of `Event.detail`: the id of the first entry in the merge that the row belongs to


def record(access: Access, action: str, outcome: str, *, snapshot: str | None = None, **fields: Any) -> int:
    """Log what a caller did, under its own workspace and preset. Returns the row's number."""
    fields = {"workspace": access.workspace_key, "preset": access.caller.preset, **fields}
    with access.ledger.transaction():
        event = _event(access, access.caller, action, outcome, fields)
        return access.ledger.chain.append(event, snapshot=snapshot)


def record_plan(access: Access, plan: Plan, outcome: str, **fields: Any) -> list[int]:
    """Log what became of each change of a plan, with its text. Returns the rows' numbers.

    `access` belongs to whoever decided, who need not be the plan's author.
    """
    action = plan.action if outcome == APPLIED else f"{plan.action}-denied"
    fields = {"change_id": plan.id, "undoes": plan.undoes, "edited": plan.edited, **fields}
    merges = {key: part.ids[0] for part in plan.parts if len(part.ids) > 1 for key in part.ids}
    seqs = []
    with access.ledger.transaction():
        for change in plan.changes:
            entry = change.entry
            own = dict(
                fields, workspace=entry.workspace, preset=entry.preset, entry_id=entry.id, track=entry.track
            )
            if entry.id in merges:
                own["detail"] = {PART: merges[entry.id], **fields.get("detail", {})}
            seqs.append(access.ledger.chain.append(_event(access, plan.caller, action, outcome, own), change))
    return seqs


def record_recall(access: Access, entries: Sequence[Entry], whole: Sequence[Entry]) -> None:
    """Log that an agent read entries, and count each as recalled. `whole` are those that it got in full.

    The query is not stored, because it may hold anything.
    """
    caller, sessions = access.caller, access.ledger.sessions
    if caller.kind == "agent" and (entries or caller.session):
        ids, outcome = tuple(entry.id for entry in entries), delivery(caller)
        with access.ledger.transaction():
            seq = record(access, "recalled", outcome if ids else "nothing-found", shown=ids)
            sessions.count_recalls(ids, now())
            sessions.note_shown(ids, caller.reader)
            sessions.note_shown([entry.id for entry in whole], caller.reader, read_at=seq)


def record_listing(access: Access, entries: Sequence[Entry]) -> None:
    """Note that a session saw these titles, so that a purge can name it. It does not count as a recall."""
    if entries and access.caller.kind == "agent" and (session := access.caller.reader):
        with access.ledger.transaction():
            access.ledger.sessions.note_shown([entry.id for entry in entries], session, Way.LISTED)


def delivery(caller: Caller) -> str:
    """The outcome to log for a read: "shown" if a model got it, and "returned" for a script or plugin."""
    return "shown" if caller.reader else "returned"


def _event(access: Access, caller: Caller, action: str, outcome: str, fields: dict[str, Any]) -> Event:
    here = access.workspace.key if access.workspace else None
    if fields.get("decided_by") == "person" and fields["workspace"] not in (GLOBAL, here):
        fields["decided_in"] = here
    who: dict[str, Any] = {"actor": caller.kind, "source": caller.source, "session": caller.session}
    if caller.kind == "agent":
        who["host"] = caller.host
    return Event(at=now(), action=action, outcome=outcome, **who | fields)
