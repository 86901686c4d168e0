"""The last step of a write, and the only place where entries change. Only the gate commits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import GLOBAL, Change, Entry, Plan, Stored
from wellkept.rules import budgets
from wellkept.rules.markdown import documents
from wellkept.rules.text import one_line
from wellkept.service import audit
from wellkept.service.access import Access, facts_beside
from wellkept.service.recall import stale_paths
from wellkept.service.writes.planning import stored_twin
from wellkept.store.journal import steps_of
from wellkept.store.ledger.chain import APPLIED
from wellkept.store.store import Store

_CREATING = ("add", "save", "seed", "import", "summary")


def twins(access: Access, plan: Plan) -> dict[str, Entry]:
    """For a plan's new entries, those that another writer has stored since it was made."""
    access = replace(access, caller=plan.caller)
    found = (
        (change.entry.id, stored_twin(access, change.entry, exactly=plan.origin == "import"))
        for change in (plan.changes if plan.action in _CREATING else ())
    )
    return {entry_id: twin for entry_id, twin in found if twin}


def obstacle(store: Store, changes: Sequence[Change]) -> WellkeptError | None:
    """Why changes cannot be applied now: a target has moved, or a budget has no room."""
    errors = (_staleness(store, change) for change in changes)
    return next(filter(None, errors), None) or overrun(store, changes)


def overrun(store: Store, changes: Sequence[Change]) -> WellkeptError | None:
    return budgets.overrun(changes, partial(facts_beside, store), store.config.budgets)


@contextmanager
def committing(access: Access, plan: Plan) -> Iterator[None]:
    """Write a plan's files together with the rows that the block adds. It needs the lock."""
    store = access.store
    store.require_vault()
    for key, path in {(change.entry.workspace, change.entry.project_path) for change in plan.changes}:
        if key != GLOBAL and not store.read_only:
            store.workspaces.label(key, path)
    steps = [step for change in plan.changes for step in steps_of(change) if step.result != step.expected]
    with store.journal.commit(steps, store.progress if len(steps) > 100 else None):
        yield


def record(access: Access, plan: Plan, decided_by: str | None) -> None:
    """The ledger's half of a commit. For files that have changed already, it is the whole."""
    ledger = access.ledger
    for change in plan.changes:
        ledger.entries.put(audit.record_change(access, plan, change, APPLIED, decided_by=decided_by), change)
        if change.after:
            stale_paths.note(ledger, change.after)
        if change.after and not change.before:
            ledger.sessions.carry_recalls(change.after)
        if change.found and change.before and change.before.path != change.entry.path:
            ledger.file_states.forget(change.before.path)  # a file there now is a new one


def result(access: Access, plan: Plan, applied: Sequence[Change], twins: dict[str, Entry]) -> Stored:
    known = {change.entry.id: change.entry for change in applied} | twins
    ids = plan.result or [change.entry.id for change in plan.changes]
    entries = (known.get(entry_id) or access.ledger.entries.get(entry_id) for entry_id in ids)
    return Stored(tuple(filter(None, entries)), tuple(applied), plan.id if applied else None)


def _staleness(store: Store, change: Change) -> WellkeptError | None:
    entries, entry, before = store.ledger.entries, change.entry, change.before
    occupant = entries.at(entry.path) if not before or before.path != entry.path else None
    if occupant or not documents.is_same_file(entries.get(entry.id), before):
        message = _("The entry {id} has changed since this was proposed, so nothing was stored.")
        return stale(message, entry, "changed")
    edit = store.ledger.proposals.edit_of(entry.id) if before else None
    unsettled = edit and edit.plan.changes[0].found != change.found
    if not unsettled and all(store.vault.digest(step.path) == step.expected for step in steps_of(change)):
        return None
    message = _(
        "The file of {id} was edited outside wellkept, and this would overwrite that edit. "
        "Nothing was changed. The owner settles the edit first, with `wellkept review`."
    )
    if not edit and any(problem.path == entry.path for problem in store.ledger.file_states.problems()):
        message = _(
            "The file of {id} was edited outside wellkept and cannot be used, so nothing was changed. "
            "`wellkept doctor` says why. Mend it; or delete it, and then "
            "`wellkept undo` brings the approved text back."
        )
    return stale(message, entry, "outside-edit")


def stale(message: str, entry: Entry, reason: str) -> WellkeptError:
    sentence = message.format(id=one_line(entry.short_id))
    return WellkeptError("STALE_PLAN", sentence, id=entry.id, reason=reason)
