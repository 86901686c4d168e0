"""What each file that differs from the ledger's record of it means for the entries."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from wellkept.locales import _
from wellkept.model import Caller, Change, Entry, Origin, Plan, Refused, Stored
from wellkept.rules import admission, names
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.markdown import documents
from wellkept.rules.markdown.formatting import says_the_same
from wellkept.rules.times import now
from wellkept.rules.visibility import EVERYTHING
from wellkept.service import audit, notices
from wellkept.service.access import grant
from wellkept.service.writes import gate
from wellkept.service.writes.planning import aimed, new_plan
from wellkept.store.files import CLOCK_TICK_MS
from wellkept.store.ledger.chain import APPLIED
from wellkept.store.ledger.file_states import UNSURE
from wellkept.store.store import Store
from wellkept.store.vault.vault import VaultFile

EDITOR = Caller(source="editor")  # anybody may have edited the file, so an edit is not consent
WENT, RETURNED = "missing", "returned"  # the ledger's names for what happened to a file


class Survey:
    """One pass, under the lock and in one transaction. A new ledger takes in each file that `is_approved`."""

    def __init__(self, store: Store, is_approved: Callable[[Entry], bool] | None = None) -> None:
        self._store = store
        self._ledger = store.ledger
        self._entries = store.ledger.entries
        self._access = grant(store, EDITOR)
        self._is_approved = is_approved
        self._gone: dict[str, Entry] = {}  # entries whose file is no longer in its place
        self._unclaimed: dict[object, list[Entry]] | None = None
        self._change_ids = defaultdict[str, str](names.new_change_id)  # one undo brings back all that went
        self.adopted = 0

    def run(self, paths: set[str]) -> None:
        absent = self._store.vault.absent(paths)
        for path in sorted(absent):
            self._ledger.file_states.forget(path)
            self._withdraw(path)
            if held := self._entries.at(path):
                self._gone[held.id] = held
        # Live files first: of two with one id, the live one keeps it.
        present = (paths - absent) | self._early_copies()
        ordered = sorted(present, key=lambda path: (path.startswith(names.ARCHIVE), path))
        for done, path in enumerate(ordered, 1):
            if found := self._store.vault.read(path):
                self._examine(path, found)
            if self._store.progress and len(ordered) > 100:
                self._store.progress(_("Reading the vault"), done, len(ordered))
        for entry in self._gone.values():
            if not entry.missing and not self._ledger.proposals.edit_of(entry.id):
                self._acknowledge(WENT, entry, replace(entry, missing=True))

    def _early_copies(self) -> set[str]:
        """Files to read again: a cloud drive may move a file by copying it, and delete the first later."""
        paths = {problem.path for problem in self._ledger.file_states.problems()} if self._gone else set()
        for edit in self._ledger.proposals.edits(EVERYTHING) if self._gone else ():
            copy = edit.plan.changes[0]
            if not copy.before and self._moved_entry(documents.parse(copy.content, copy.entry.path, 0)):
                self._withdraw(copy.entry.path)
                paths.add(copy.entry.path)
        return paths

    def _examine(self, path: str, found: VaultFile) -> None:
        # A file written within this tick of the clock could change again and keep its signature.
        signature = UNSURE if abs(now() - found.modified) < CLOCK_TICK_MS else found.signature
        try:
            self._take_in(path, found)
        except Unreadable as error:
            self._ledger.file_states.note(path, signature, error.reason, error.line)
            # A file that is there but broken is not missing.
            if (held := self._entries.at(path)) and held.missing:
                self._returned(held)
        else:
            self._ledger.file_states.note(path, signature)

    def _take_in(self, path: str, found: VaultFile) -> None:
        held, pending = self._entries.at(path), self._ledger.proposals.edit_at(path)
        if (
            pending
            and pending.plan.changes[0].found == found.digest
            and not _is_empty(pending.plan.changes[0])
        ):
            return
        self._withdraw(path)
        if found.problem:
            raise Unreadable(found.problem, found.line)
        if held and held.digest == found.digest and not held.missing:
            return
        entry = documents.parse(found.content, path, found.modified)
        known_path = entry.project_path or self._store.workspaces.paths().get(entry.workspace, "")
        entry = replace(entry, project_path=known_path)
        before = held if held and says_the_same(held, entry) else self._moved_entry(entry) or held
        if held and before and before.id != held.id:
            self._gone[held.id] = held  # another entry's file has taken its name
        if before is None:
            self._refuse_copy(entry)
            self._offer(Change(None, self._with_own_id(entry), found.content, found.digest), found)
            return
        self._gone.pop(before.id, None)
        before = self._follow(self._returned(before) if before.missing else before, entry, found)
        after = documents.succeed(before, entry)
        if after.workspace == before.workspace:
            after = aimed(self._access, after, found.content)
        if before.path != path or after.workspace != before.workspace or not says_the_same(before, after):
            after = replace(after, updated_at=max(after.updated_at, found.modified))
            self._offer(Change(before, after, found.content, found.digest), found)

    def _moved_entry(self, entry: Entry) -> Entry | None:
        """The stored entry that has moved to this file, which is one whose own file has gone."""
        if (known := self._entries.get(entry.id)) and self._has_left(known):
            return known
        # A file that carries no id of its own is known by what it says.
        alike = self._without_files().get(_letters(entry), []) if self._without_files() else []
        known = next((each for each in alike if says_the_same(each, entry) and self._has_left(each)), None)
        return known and self._entries.get(known.id)

    def _without_files(self) -> dict[object, list[Entry]]:
        if self._unclaimed is None:
            self._unclaimed = defaultdict(list)
            for entry in (*self._gone.values(), *self._entries.missing(EVERYTHING)):
                self._unclaimed[_letters(entry)].append(entry)
        return self._unclaimed

    def _has_left(self, entry: Entry) -> bool:
        current = self._entries.get(entry.id)  # this pass may have found its file already
        if current is None or self._ledger.proposals.edit_of(entry.id):
            return False
        if current.missing or entry.id in self._gone or not (found := self._store.vault.read(current.path)):
            return True
        with suppress(Unreadable):
            occupant = documents.parse(found.content, current.path, 0).id
            return occupant != entry.id and self._entries.get(occupant) is not None
        return False

    def _returned(self, entry: Entry) -> Entry:
        self._acknowledge(RETURNED, entry, back := replace(entry, missing=False))
        return back

    def _follow(self, before: Entry, entry: Entry, found: VaultFile) -> Entry:
        """Apply a file's move to its entry, as far as that needs no consent, and return the entry."""
        if names.top_folder(entry.path) == names.top_folder(before.path):
            self._entries.relocate(before.id, entry.path)
            return replace(before, path=entry.path)
        # A file from a backup differs in this, and would take back what was decided since.
        if documents.was_forgotten(found.content) != documents.was_forgotten(
            self._entries.content(before.id)
        ):
            return before
        moved = replace(before, path=entry.path, archived_at=entry.archived_at, version=before.version + 1)
        if entry.archived:
            notices.count(self._ledger, "archived", workspace=before.workspace)
            return moved if self._acknowledge("forget", before, moved) else before
        came_home = before.archived and entry.workspace == before.workspace and says_the_same(before, entry)
        return moved if came_home and self._acknowledge("restore", before, moved) else before

    def _refuse_copy(self, entry: Entry) -> None:
        """Cloud drives and backups leave copies. One would repeat an entry or bring back an old text."""
        known = self._entries.get(entry.id)
        rows = (
            self._ledger.chain.latest(EVERYTHING, entry.id)
            if known and known.workspace == entry.workspace
            else ()
        )
        versions = (row.change.entry for row in rows if row.change and row.event.outcome == APPLIED)
        if known and any(says_the_same(version, entry) for version in versions):
            reason = _("it is a copy of the entry {id}, or of an earlier version of it, and can be deleted")
            raise Unreadable(reason.format(id=known.short_id))

    def _with_own_id(self, entry: Entry) -> Entry:
        seed = entry.path
        while self._entries.get(entry.id) or self._ledger.proposals.edit_of(entry.id):
            entry = replace(entry, id=names.new_id(seed))  # a copy of another file is an entry of its own
            seed = entry.id
        return entry

    def _offer(self, change: Change, found: VaultFile) -> None:
        """Put a file's new text to the gate."""
        before, entry = change.before, change.entry
        is_adopted = self._is_approved and self._is_approved(entry)
        # Anyone can write the line that overrules the screen, so it counts only for an approved text.
        is_cleared = (
            before and before.not_secret and documents.overruling(before) == documents.overruling(entry)
        )
        change = replace(
            change, after=entry if is_adopted or is_cleared else replace(entry, not_secret=False)
        )
        try:
            admission.check(change.entry, found.content, self._store.config)
        except admission.HoldsSecret:
            # In the archive, only a file's own text says whose it is.
            place = names.UNKNOWN_WORKSPACE if entry.archived else entry.workspace
            audit.record(self._access, "edit-denied", "SECRET_DETECTED", workspace=place)
            raise
        if is_adopted:
            self.adopted += self._submit("adopt", replace(change, found=None), "adoption")
            return
        outcome = gate.submit(self._access, new_plan(EDITOR, "edit", [change], origin="outside-edit"))
        if isinstance(outcome, Refused):
            raise Unreadable(_("this edit is not accepted. {cause}").format(cause=outcome.error.message))

    def _acknowledge(self, action: str, before: Entry, after: Entry) -> bool:
        return self._submit(action, Change(before, after, self._entries.content(before.id)), "outside-move")

    def _submit(self, action: str, change: Change, origin: Origin) -> bool:
        plan = Plan(
            id=self._change_ids[action], action=action, changes=(change,), caller=EDITOR, origin=origin
        )
        return isinstance(gate.submit(self._access, plan), Stored)

    def _withdraw(self, path: str) -> None:
        """The file no longer holds the edit that was waiting."""
        if pending := self._ledger.proposals.edit_at(path):
            self._ledger.proposals.remove([pending.id])
            audit.record_plan(self._access, pending.plan, "withdrawn")
            entry = self._entries.get(pending.plan.changes[0].entry.id)
            if entry and self._store.vault.signature(entry.path) is None:
                self._gone[entry.id] = entry


def _is_empty(edit: Change) -> bool:
    """Whether a waiting edit is only formatting or a new name. Earlier releases proposed those."""
    before, after = edit.before, edit.entry
    return (
        before is not None and names.home_of(before) == names.home_of(after) and says_the_same(before, after)
    )


def _letters(entry: Entry) -> object:
    return hash("".join(filter(str.isalpha, entry.text)))
