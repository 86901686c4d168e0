"""The last step of a write, and the only place where entries change. Only the gate commits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import GLOBAL, Caller, Change, Entry, Event, Plan, Stored
from wellkept.rules import budgets
from wellkept.rules.markdown import documents
from wellkept.rules.text import one_line
from wellkept.service import audit
from wellkept.service.access import Access, facts_beside
from wellkept.service.recall import stale_paths
from wellkept.service.writes.filing import Filing, present_file
from wellkept.service.writes.planning import stored_twin
from wellkept.store.ledger.chain import APPLIED
from wellkept.store.ledger.sync_state import ACTION as SYNC
from wellkept.store.ledger.sync_state import version_here
from wellkept.store.store import Store

_CREATING = ("add", "save", "seed", "import", "summary")


def twins(access: Access, plan: Plan) -> dict[str, Entry]:
    """For a plan's new entries, those that another writer has stored since it was made."""
    access = replace(access, caller=plan.caller)
    found = (
        (change.entry.id, stored_twin(access, change.entry, exactly=plan.origin == "import"))
        for change in (plan.changes if plan.action in _CREATING else ())
        if not change.before
    )
    outgoing = {change.before.id for change in plan.changes if change.before}
    return {entry_id: twin for entry_id, twin in found if twin and twin.id not in outgoing}


def obstacle(store: Store, changes: Sequence[Change]) -> WellkeptError | None:
    """Why changes cannot be applied now: a target has moved, or a budget has no room."""
    return moved(store, changes) or overrun(store, changes)


def moved(store: Store, changes: Sequence[Change]) -> WellkeptError | None:
    return next(filter(None, (_staleness(store, change) for change in changes)), None)


def overrun(store: Store, changes: Sequence[Change]) -> WellkeptError | None:
    return budgets.overrun(changes, partial(facts_beside, store), store.config.budgets)


@contextmanager
def committing(access: Access, plan: Plan) -> Iterator[Plan]:
    """Write a plan's files together with the rows that the block adds. It needs the lock.

    The block gets the plan with its files' final paths.
    """
    store = access.store
    store.require_vault()
    if plan.changes and not store.read_only:
        store.create_vault()
        for key, path in {(change.entry.workspace, change.entry.project_path) for change in plan.changes}:
            if key != GLOBAL:
                store.workspaces.label(key, path)
    filing = Filing(store, plan)
    with store.journal.commit(filing.steps, store.progress if len(filing.steps) > 100 else None):
        yield filing.plan


def record(access: Access, plan: Plan, decided_by: str | None) -> None:
    """Write a plan's rows to the ledger. If its files are already in place, that is the whole commit."""
    ledger = access.ledger
    # Undoing a batch from sync is like dismissing it: it changes nothing on the remote.
    undoes_sync = plan.undoes and ledger.chain.first_action(plan.undoes) == SYNC
    seqs = audit.record_plan(access, plan, APPLIED, decided_by=decided_by)
    for seq, change in zip(seqs, plan.changes, strict=True):
        ledger.entries.put(seq, change)
        if change.after:
            stale_paths.note(ledger, change.after)
        if change.after and not change.before:
            ledger.sessions.carry_recalls(change.after)
        if plan.origin == "sync":
            ledger.synced.settle_offer(change.entry.id, version_here(change.after))
        elif undoes_sync:
            ledger.synced.keep_here(change.entry.id, version_here(change.after))
    if plan.origin != "adoption":  # adoption lists its approvals all at once, at its end
        access.store.approvals.note(plan.changes)


def result(access: Access, plan: Plan, applied: Sequence[Change], twins: dict[str, Entry]) -> Stored:
    known = {change.entry.id: change.entry for change in applied} | twins
    ids = plan.result or [change.entry.id for change in plan.changes]
    entries = (known.get(entry_id) or access.ledger.entries.get(entry_id) for entry_id in ids)
    return Stored(tuple(filter(None, entries)), tuple(applied), plan.id if applied else None)


def unseen(access: Access, plan: Plan) -> WellkeptError | None:
    """The error for an agent that would replace, with nobody asked, a text that it has not read."""
    ledger, caller = access.ledger, plan.caller
    for before, after in ((change.before, change.after) for change in plan.changes):
        is_replaced = before and after and (before.text != after.text or plan.action == "consolidate")
        if not (before and is_replaced and plan.origin == "call" and not plan.undoes):
            continue
        rows = ledger.chain.rewordings(before.id)
        own = (seq for seq, event in rows if _is_by(event, caller))
        known = max(next(own, 0), ledger.sessions.last_read(before, caller.reader))
        # A session that never read the entry has no outdated copy. A person's edit is protected even so.
        is_by_hand = bool(rows) and (rows[0][1].action == "edit" or rows[0][1].edited)
        if rows and known < rows[0][0] and ((known and caller.reader) or is_by_hand):
            message = _(
                "The entry {id} has changed since you last read it, so nothing was stored. "
                "Read it again, and send a text that keeps what was added."
            )
            return stale(message, before, "unread")
    return None


def _is_by(event: Event, caller: Caller) -> bool:
    is_same = (event.actor, event.source, event.session) == (caller.kind, caller.source, caller.session)
    return is_same and not event.edited


def _staleness(store: Store, change: Change) -> WellkeptError | None:
    entry, before, current = change.entry, change.before, store.ledger.entries.get(change.entry.id)
    if current and before and current.missing and not before.missing:
        message = _(
            "The file of {id} is missing, so nothing was changed. The owner settles that first, "
            "with `wellkept missing`."
        )
        return stale(message, entry, "missing")
    has_come_back = current and before and before.missing and not current.missing
    if has_come_back or not documents.is_same_version(current, before):
        message = _("The entry {id} has changed since this was proposed, so nothing was stored.")
        return stale(message, entry, "changed")
    edit = store.ledger.proposals.edit_of(entry.id) if before else None
    present, is_unsettled = present_file(store, change), edit and edit.plan.changes[0].found != change.found
    if not is_unsettled and (present is None or present.is_as_expected):
        return None
    message = _(
        "The file of {id} was edited outside wellkept, and this would overwrite that edit. "
        "Nothing was changed. The owner settles the edit first, with `wellkept review`."
    )
    unusable = {problem.path for problem in store.ledger.file_states.problems()}
    if present and not edit and present.path in unusable:
        message = _(
            "The file of {id} was edited outside wellkept and cannot be used, so nothing was changed. "
            "`wellkept doctor` says why. Mend it; or delete it, and then "
            "`wellkept missing restore` brings the approved text back."
        )
    return stale(message, entry, "outside-edit")


def stale(message: str, entry: Entry, reason: str) -> WellkeptError:
    sentence = message.format(id=one_line(entry.short_id))
    return WellkeptError("STALE_PLAN", sentence, id=entry.id, reason=reason)
