"""The last step of a write, and the only place where entries change."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import GLOBAL, Change, Entry, Plan, Written
from wellkept.rules import budgets
from wellkept.rules.markdown import documents
from wellkept.rules.text import one_line
from wellkept.service import audit
from wellkept.service.access import shown_together
from wellkept.service.recall import stale_paths
from wellkept.service.writes import waiting
from wellkept.service.writes.planning import stored_twin
from wellkept.store.journal import steps_of
from wellkept.store.ledger.chain import APPLIED
from wellkept.store.store import Store

_CREATING = ("add", "save", "seed", "import", "summary")


def check(store: Store, changes: Sequence[Change]) -> None:
    """Refuse changes whose targets have moved, or that a budget has no room for."""
    for change in changes:
        _check_target(store, change)
    check_budgets(store, changes)


def check_budgets(store: Store, changes: Sequence[Change]) -> None:
    budgets.check(
        changes, lambda key: store.ledger.entries.facts(shown_together(store, key)), store.config.budgets
    )


def commit(store: Store, plan: Plan, decided_by: str, *, also: Callable[[], None] | None = None) -> Written:
    """Apply a plan that has been decided. `also` adds rows to the same transaction."""
    store.require_writable()
    with store.locked():
        store.require_vault()
        twins = _stored_meanwhile(store, plan)
        changes = tuple(change for change in plan.changes if change.entry.id not in twins)
        check(store, changes)
        for key, path in {(change.entry.workspace, change.entry.project_path) for change in changes}:
            if key != GLOBAL:
                store.workspaces.label(key, path)
        steps = [step for change in changes for step in steps_of(change)]
        with store.journal.commit(steps, store.progress if len(changes) > 100 else None):
            if also:
                also()
            record(store, replace(plan, changes=changes), decided_by)
            waiting.settle(store.ledger, plan)
    entries = tuple(twins.get(change.entry.id, change.entry) for change in plan.changes)
    return Written(entries, changes, plan.id if changes else None)


def record(store: Store, plan: Plan, decided_by: str) -> None:
    """The ledger's half of a commit: the whole of one, where a person has changed the files already."""
    ledger = store.ledger
    for change in plan.changes:
        ledger.entries.put(audit.record_change(ledger, plan, change, APPLIED, decided_by), change)
        if change.after:
            stale_paths.note(ledger, change.after)
        if change.after and not change.before:
            ledger.sessions.carry_recalls(change.after)
        if change.found and change.before and change.before.path != change.entry.path:
            ledger.file_states.forget(change.before.path)  # a file there now is a new one


def _stored_meanwhile(store: Store, plan: Plan) -> dict[str, Entry]:
    """Another writer may have saved the same text while this plan waited."""
    if plan.action not in _CREATING:
        return {}
    new = [change.entry for change in plan.changes]
    views = {key: shown_together(store, key) for key in {entry.workspace for entry in new}}
    return {
        entry.id: twin for entry in new if (twin := stored_twin(store.ledger, entry, views[entry.workspace]))
    }


def _check_target(store: Store, change: Change) -> None:
    entries, entry = store.ledger.entries, change.entry
    current, before = entries.get(entry.id), change.before
    moved = not documents.is_same_file(current, before)
    occupant = entries.at(entry.path) if not before or before.path != entry.path else None
    if moved or occupant:
        message = _(
            "The entry {id} changed while this waited, so nothing was stored. Read it again and retry."
        )
        raise _stale(message, entry, "changed")
    edit = store.ledger.proposals.edit_of(entry.id) if before else None
    unsettled = edit and edit.plan.changes[0].found != change.found
    if unsettled or any(store.vault.digest(step.path) != step.expected for step in steps_of(change)):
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
        raise _stale(message, entry, "outside-edit")


def _stale(message: str, entry: Entry, reason: str) -> WellkeptError:
    return WellkeptError(
        "STALE_PLAN", message.format(id=one_line(entry.short_id)), id=entry.id, reason=reason
    )
