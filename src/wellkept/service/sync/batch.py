"""Turning the changes that came from the remote into one plan that the gate will accept."""

from collections.abc import Iterable
from functools import cache, partial

from msgspec.structs import replace

from wellkept.locales import _
from wellkept.model import Caller, Change, Entry, Plan, Problem
from wellkept.rules import admission, budgets, names
from wellkept.rules.markdown import documents
from wellkept.rules.policy import policy_for
from wellkept.rules.text import units
from wellkept.service.access import Access, facts_beside
from wellkept.service.sync.merge import Comparison, Difference
from wellkept.service.sync.remote import Remote
from wellkept.service.writes import commit, dismissals
from wellkept.service.writes.planning import as_note, new_plan, stored_twin
from wellkept.store.ledger.sync_state import ACTION, Pair, version_here


class Batch:
    """A change that cannot be applied is left out and reported, so that it does not block the others."""

    def __init__(self, access: Access, remote: Remote, comparison: Comparison) -> None:
        self._access = access
        self._remote = remote
        self._changing = {difference.id for difference in comparison.incoming}
        self._has_entries = access.ledger.entries.any_stored()  # a new machine has nothing to compare with
        self._check_folder = cache(access.store.vault.check_folder)
        self._facts_beside = cache(partial(facts_beside, access.store))
        self.problems: list[Problem] = []
        self.twins: dict[str, str] = {}  # by id, each skipped entry and the one here with the same text
        self.dismissed = 0
        self.refused_by: str | None = None  # the setting that is `off` for some of it
        self.unpinned: list[Entry] = []
        # `Reader` has screened each text for secrets already.
        self._unscreened = replace(access.config, redact_secrets=False)
        changes = map(self._change, comparison.incoming)
        wanted = [each for each in changes if self._is_wanted(each) and self._is_acceptable(each)]
        self.changes = self._within_budgets(wanted)

    def plan(self, changes: Iterable[Change]) -> Plan:
        # Whoever pushed it, it is not the person here.
        caller = Caller(source="sync", workspace=self._access.caller.workspace)
        return new_plan(caller, ACTION, changes, origin="sync")

    def pairs(self) -> dict[str, Pair]:
        """What is agreed once the batch is approved."""
        there = {entry_id: file.version for entry_id, file in self._remote.files.items()}
        here = {change.entry.id: version_here(change.after) for change in self.changes}
        return {key: Pair(version, there.get(key, "")) for key, version in here.items()}

    def _change(self, difference: Difference) -> Change:
        before, arrival = difference.ours, difference.theirs.arrival if difference.theirs else None
        if arrival is None:
            return Change(before, None)
        label = self._remote.labels.get(arrival.entry.workspace)
        after = replace(
            arrival.entry,
            path=names.own_path(arrival.entry),
            project_path=arrival.entry.project_path or (label.path if label else ""),
        )
        return Change(before, documents.succeed(before, after) if before else after, arrival.content)

    def _is_wanted(self, change: Change) -> bool:
        """Whether the change adds no copy of an entry here, and no policy forbids it."""
        if change.before is None and self._has_entries:
            twin = stored_twin(self._access, change.entry, exactly=True)
            if twin and twin.id not in self._changing:
                self.twins[change.entry.id] = twin.id
                return False
        policy, setting = policy_for(self.plan([change]), self._access.config)
        if policy == "off":
            self.refused_by = setting
            return False
        return True

    def _is_acceptable(self, change: Change) -> bool:
        """Whether the change was not dismissed and passes all of the gate's checks but the budgets."""
        if dismissals.refused_in(self._access, self.plan([change])):
            self.dismissed += 1
            return False
        store, after = self._access.store, change.after
        try:
            self._check_folder(change.entry.path.rpartition("/")[0])
        except OSError as unusable:
            self.problems.append(Problem(change.entry.path, unusable.strerror or ""))
            return False
        unpinned = replace(change, after=after and replace(after, pinned=False))
        if error := admission.objection(change, self._unscreened) or commit.obstacle(store, [unpinned]):
            stale = _(
                "its file here has an edit that waits for review; run `wellkept review`, then sync again"
            )
            reason = stale if error.code == "STALE_PLAN" else error.message
            self.problems.append(Problem(change.entry.path, reason))
        return error is None

    def _within_budgets(self, changes: list[Change]) -> tuple[Change, ...]:
        """The changes, with each fact that does not fit its budget turned into a note."""
        result = {change.entry.id: change for change in changes}
        about_facts = [
            change for change in changes if _budget_use(change.before) or _budget_use(change.after)
        ]
        # Changes that make room are taken first, and then the oldest facts.
        about_facts.sort(
            key=lambda each: (_budget_use(each.after) > _budget_use(each.before), each.entry.created_at)
        )
        # Checking fact by fact is slow, so it is done only where the whole batch would not fit.
        overfull = self._overfull(about_facts)
        fitting: list[Change] = []
        for change in about_facts:
            layer = change.entry.workspace, change.entry.track
            if layer in overfull and self._overfull([*fitting, change]):
                change = result[change.entry.id] = as_note(change)
                if not self._is_acceptable(change):
                    del result[change.entry.id]
                    overfull = self._overfull(list(result.values()))  # it may have been making room
                    continue
                self.unpinned.append(change.entry)
            if change.before or change.entry.pinned:
                fitting.append(change)
        return tuple(result.values())

    def _overfull(self, changes: list[Change]) -> set[budgets.Layer]:
        overruns = budgets.overruns(changes, self._facts_beside, self._access.config.budgets)
        return {layer for layers, _error in overruns for layer in layers}


def _budget_use(entry: Entry | None) -> int:
    return units(entry.text) if entry and budgets.counts(entry) else 0
