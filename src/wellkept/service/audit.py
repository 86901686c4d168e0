"""Writing the ledger's events."""

from collections.abc import Sequence
from typing import Any

from wellkept.model import Caller, Change, Entry, Event, Plan
from wellkept.rules.times import now
from wellkept.service.access import Access
from wellkept.store.ledger.ledger import Ledger


def event(caller: Caller, action: str, outcome: str, **fields: Any) -> Event:
    return Event(
        at=now(),
        action=action,
        outcome=outcome,
        actor=caller.kind,
        source=caller.source,
        session=caller.session,
        **fields,
    )


def record_change(ledger: Ledger, plan: Plan, change: Change, outcome: str, decided_by: str | None) -> int:
    entry = change.entry
    about = {"workspace": entry.workspace, "preset": entry.preset, "entry_id": entry.id, "track": entry.track}
    action = plan.action if outcome == "applied" else f"{plan.action}-denied"
    row = event(
        plan.caller, action, outcome, change_id=plan.id, decided_by=decided_by, undoes=plan.undoes, **about
    )
    return ledger.chain.append(row, change)


def record_plan(ledger: Ledger, plan: Plan, outcome: str, decided_by: str | None = None) -> None:
    """Log a plan that was not applied, with its text."""
    with ledger.transaction():
        for change in plan.changes:
            record_change(ledger, plan, change, outcome, decided_by)


def record(access: Access, action: str, outcome: str, *, snapshot: str | None = None, **fields: Any) -> int:
    """Log what a caller did, where only those who share its view will see it."""
    place = {"workspace": access.workspace.key if access.workspace else "", "preset": access.caller.preset}
    with access.ledger.transaction():
        return access.ledger.chain.append(
            event(access.caller, action, outcome, **place | fields), snapshot=snapshot
        )


def record_recall(access: Access, entries: Sequence[Entry]) -> None:
    """What an agent reads counts as recall. The query is not kept: it may hold anything."""
    if access.caller.kind == "agent" and (entries or access.caller.session):
        ids = tuple(entry.id for entry in entries)
        with access.ledger.transaction():
            record(access, "recalled", "shown", shown=ids)
            access.ledger.sessions.note_shown(ids, access.caller.session, recalled_at=now())
