"""Writing the ledger's events."""

from collections.abc import Sequence
from typing import Any

from wellkept.model import GLOBAL, Caller, Change, Entry, Event, Plan
from wellkept.rules.times import now
from wellkept.service.access import Access
from wellkept.store.ledger.sessions import Way

PART = "part"  # in the detail of a batch's row: the merge that it belongs to


def record(access: Access, action: str, outcome: str, *, snapshot: str | None = None, **fields: Any) -> int:
    """Log what a caller did, where only those who share its view will see it."""
    workspace, caller = access.workspace_key, access.caller
    fields = {"workspace": workspace, "preset": caller.preset, **fields}
    with access.ledger.transaction():
        return access.ledger.chain.append(_event(access, caller, action, outcome, fields), snapshot=snapshot)


def record_change(access: Access, plan: Plan, change: Change, outcome: str, **fields: Any) -> int:
    """Log what became of a change, with its text. `access` is of whoever brought that about."""
    entry, action = change.entry, plan.action if outcome == "applied" else f"{plan.action}-denied"
    about = {"workspace": entry.workspace, "preset": entry.preset, "entry_id": entry.id, "track": entry.track}
    fields = {**about, "change_id": plan.id, "undoes": plan.undoes, "edited": plan.edited, **fields}
    if merge := next((part for part in plan.parts if part.ids[1:] and entry.id in part.ids), None):
        fields["detail"] = {PART: merge.ids[0], **fields.get("detail", {})}
    return access.ledger.chain.append(_event(access, plan.caller, action, outcome, fields), change)


def record_plan(access: Access, plan: Plan, outcome: str, **fields: Any) -> None:
    """Log a plan that was not applied."""
    with access.ledger.transaction():
        for change in plan.changes:
            record_change(access, plan, change, outcome, **fields)


def record_recall(access: Access, entries: Sequence[Entry], whole: Sequence[Entry]) -> None:
    """What an agent reads counts as recall. The query is not kept: it may hold anything.

    `whole` are those of the entries that it got more than an excerpt of.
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
    """A list is no recall. Yet a purge must be able to name the session, whose transcript has the titles."""
    if entries and access.caller.kind == "agent" and access.caller.reader:
        with access.ledger.transaction():
            access.ledger.sessions.note_shown(
                [entry.id for entry in entries], access.caller.reader, Way.LISTED
            )


def delivery(caller: Caller) -> str:
    """What a script or a plugin does with memory is not known here."""
    return "shown" if caller.reader else "returned"


def _event(access: Access, caller: Caller, action: str, outcome: str, fields: dict[str, Any]) -> Event:
    here = access.workspace.key if access.workspace else None
    if fields.get("decided_by") == "person" and fields["workspace"] not in (GLOBAL, here):
        fields["decided_in"] = here
    who: dict[str, Any] = {"actor": caller.kind, "source": caller.source, "session": caller.session}
    who |= {"host": caller.host} if caller.kind == "agent" else {}
    return Event(at=now(), action=action, outcome=outcome, **who | fields)
