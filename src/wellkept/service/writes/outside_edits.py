"""Files that were added, edited, moved or deleted around wellkept."""

import time
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Caller, Change, Entry, Origin, Plan, Problem, Refused, Stored
from wellkept.rules import admission, names, validation
from wellkept.rules.markdown import documents
from wellkept.rules.markdown.front_matter import Unreadable
from wellkept.rules.times import now
from wellkept.rules.visibility import View
from wellkept.service import audit, notices
from wellkept.service.access import grant
from wellkept.service.writes import gate
from wellkept.service.writes.planning import new_plan
from wellkept.store import database
from wellkept.store.files import CLOCK_TICK_MS
from wellkept.store.ledger.file_states import UNSURE
from wellkept.store.store import Store
from wellkept.store.vault.vault import VaultFile

EDITOR = Caller(source="editor")  # who held the editor is unknown, so it is no consent
SETTLE_SECONDS = 0.05


def notice(store: Store, view: View, *, thorough: bool = False) -> None:
    """Bring the ledger in step with the files in view. A thorough look takes in the archive too."""
    folders = _all_folders(store) if view.workspaces is None else list(map(names.folder_of, view.workspaces))
    if thorough and view.workspaces is not None:
        folders.append(names.ARCHIVE)
    _reconcile(store, store.watcher.changed(folders, thorough=thorough))


def reconsider_problems(store: Store) -> None:
    """A file that other settings refused, or described in another language, deserves a new reading."""
    config = store.config
    bearing = (config.max_file_bytes, config.redact_secrets, config.allow_global_scope, config.language)
    settings = repr((*bearing, config.write_policy, config.write_policies))
    if store.ledger.setting("read-under") != settings:
        with store.ledger.transaction():
            store.ledger.file_states.doubt_problems()
            store.ledger.set("read-under", settings)


def recheck(store: Store, entries: Iterable[Entry]) -> bool:
    """A watcher reports a moment late, so look at the files about to be served. True if any differed."""
    suspects = store.watcher.differing(entry.path for entry in entries if store.watcher.watches(entry.path))
    _reconcile(store, suspects)
    return bool(suspects)


def file_text(store: Store, entry: Entry) -> str:
    found = store.vault.read(entry.path)
    if found is None or found.problem:
        reason = found.problem if found else _("it was moved; `wellkept review` settles that")
        raise validation.invalid(str(Problem(str(store.vault.root / entry.path), reason or "")))
    return found.content


def problems(store: Store, view: View) -> list[Problem]:
    folders = [Problem(f"{folder}/", reason) for folder, reason in store.watcher.unreadable.items()]
    return [
        replace(problem, path=str(store.vault.root / problem.path))
        for problem in folders + store.ledger.file_states.problems()
        if view.workspaces is None or names.workspace_at(problem.path) in view.workspaces
    ]


def _reconcile(store: Store, suspects: set[str]) -> None:
    if not suspects or (store.read_only and store.journal.is_unfinished()):
        return
    try:
        with store.locked():
            # What looked like an edit may have been another process's commit, now finished.
            paths = store.watcher.differing(suspects)
            went = any(store.vault.signature(path) is None for path in paths)
            if went:
                time.sleep(SETTLE_SECONDS)  # some editors save by deleting first
                store.require_vault()
            if went or any(store.ledger.file_states.signature(path) is None for path in paths):
                # It may be one end of a move, and the other end may be anywhere.
                paths = store.watcher.changed(_all_folders(store), thorough=True)
            if paths:
                with store.ledger.transaction():
                    _Survey(store).run(paths)
    except BaseException as error:
        store.watcher.distrust()
        # While an earlier change cannot be finished, the ledger's text is still right to read.
        if not (isinstance(error, WellkeptError) and error.details.get("blocked")):
            raise


def adopt(store: Store) -> None:
    """A new ledger takes the files that it finds as approved."""
    if store.ledger.setting("adopted"):
        return
    with store.locked(), database.in_bulk(store.ledger.db), store.ledger.transaction():
        if not store.ledger.setting("adopted"):
            survey = _Survey(store, adopting=True)
            survey.run(store.watcher.changed(_all_folders(store), thorough=True))
            store.ledger.set("adopted", 1)
            if survey.applied:
                notices.count(store.ledger, "adopted", survey.applied)


def _all_folders(store: Store) -> list[str]:
    return list(dict.fromkeys([*store.vault.folders(), *store.ledger.file_states.folders()]))


class _Survey:
    """One pass over files that differ, under the lock and in one transaction."""

    def __init__(self, store: Store, *, adopting: bool = False) -> None:
        self._store = store
        self._ledger = store.ledger
        self._access = grant(store, EDITOR)
        self._adopting = adopting
        self._gone: dict[str, Entry] = {}  # entries whose file is no longer in its place
        self._change_ids = defaultdict[str, str](names.new_change_id)  # one undo reverts a pass's deletions
        self.applied = 0

    def run(self, paths: set[str]) -> None:
        missing = set() if self._adopting else self._store.vault.absent(paths)
        # Live files first: of two with one id, the live one keeps it.
        ordered = sorted(paths - missing, key=lambda path: (path.startswith(names.ARCHIVE), path))
        for path in sorted(missing):
            self._ledger.file_states.forget(path)
            self._withdraw(path)
            if held := self._ledger.entries.at(path):
                self._gone[held.id] = held
        for done, path in enumerate(ordered, 1):
            if found := self._store.vault.read(path):
                self._examine(path, found)
            if self._store.progress and len(ordered) > 100:
                self._store.progress(_("Reading the vault"), done, len(ordered))
        for entry in self._gone.values():
            if not self._ledger.proposals.edit_of(entry.id):
                self._acknowledge("delete", Change(entry, None))

    def _examine(self, path: str, found: VaultFile) -> None:
        # A file written within this tick of the clock could change again and keep its signature.
        signature = UNSURE if abs(now() - found.modified) < CLOCK_TICK_MS else found.signature
        try:
            if found.problem:
                self._withdraw(path)
                raise Unreadable(found.problem, found.line)
            self._take_in(path, found)
        except Unreadable as error:
            self._ledger.file_states.note(path, signature, error.reason, error.line)
        else:
            self._ledger.file_states.note(path, signature)

    def _take_in(self, path: str, found: VaultFile) -> None:
        if self._adopting:
            entry = self._with_own_id(self._read(path, found))
            self._acknowledge("adopt", Change(None, entry, found.content))
            return
        held, pending = self._ledger.entries.at(path), self._ledger.proposals.edit_at(path)
        if pending and pending.plan.changes[0].found == found.digest:
            return
        self._withdraw(path)
        if held and held.digest == found.digest:
            return
        entry = self._read(path, found)
        before = held or self._moved(entry)
        if before is None:
            self._arrived(self._with_own_id(entry), found)
            return
        self._gone.pop(before.id, None)
        after = documents.succeed(before, entry)
        if after.archived and not before.archived:
            # The move counts at once. Any new text in the file is an edit like another.
            archived = replace(before, path=path, archived_at=after.archived_at, version=after.version)
            self._acknowledge("forget", Change(before, archived, self._ledger.entries.content(before.id)))
            self._take_in(path, found)
            return
        change = Change(before, after, found.content, found.digest)
        came_home = before.archived and not after.archived and after.workspace == before.workspace
        if not (came_home and after.digest == before.digest and self._acknowledge("restore", change)):
            after = replace(after, updated_at=max(after.updated_at, found.modified))
            self._propose(replace(change, after=after))

    def _read(self, path: str, found: VaultFile) -> Entry:
        try:
            entry = admission.admit(found.content, path, found.modified, self._store.config)
        except admission.HoldsSecret:
            workspace = names.workspace_at(path)
            # In the archive, only a file's own text says whose it is.
            place = names.UNKNOWN_WORKSPACE if workspace is None else workspace
            audit.record(self._access, "edit-denied", "SECRET_DETECTED", workspace=place)
            raise
        known_path = entry.project_path or self._store.workspaces.paths().get(entry.workspace, "")
        return replace(entry, project_path=known_path)

    def _moved(self, entry: Entry) -> Entry | None:
        """The stored entry that this file is, in a new place."""
        known = self._gone.get(entry.id) or self._ledger.entries.get(entry.id)
        if known is None:
            return next((gone for gone in self._gone.values() if gone.digest == entry.digest), None)
        has_left = known.id in self._gone or self._store.vault.signature(known.path) is None
        return known if has_left and not self._ledger.proposals.edit_of(known.id) else None

    def _with_own_id(self, entry: Entry) -> Entry:
        seed = entry.path
        while self._ledger.entries.get(entry.id) or self._ledger.proposals.edit_of(entry.id):
            entry = replace(entry, id=names.new_id(seed))  # a copy of another file is an entry of its own
            seed = entry.id
        return entry

    def _arrived(self, entry: Entry, found: VaultFile) -> None:
        change = Change(None, entry, found.content, found.digest)
        deleted = self._ledger.entries.deleted(entry.id)
        if deleted and documents.is_same_file(deleted, entry):
            returned = replace(change, after=documents.succeed(deleted, entry))
            if self._acknowledge("restore", returned):
                return
        self._propose(change)

    def _propose(self, change: Change) -> None:
        outcome = gate.submit(self._access, new_plan(EDITOR, "edit", [change], origin="outside-edit"))
        if isinstance(outcome, Refused):
            raise Unreadable(_("this edit is not accepted. {cause}").format(cause=outcome.error.message))

    def _acknowledge(self, action: str, change: Change) -> bool:
        origin: Origin = "adoption" if self._adopting else "outside-move"
        change_id = self._change_ids[action]
        plan = Plan(id=change_id, action=action, changes=(change,), caller=EDITOR, origin=origin)
        is_stored = isinstance(gate.submit(self._access, plan), Stored)
        self.applied += is_stored
        return is_stored

    def _withdraw(self, path: str) -> None:
        """The file no longer holds the edit that was waiting."""
        if pending := self._ledger.proposals.edit_at(path):
            self._ledger.proposals.remove([pending.id])
            audit.record_plan(self._access, pending.plan, "withdrawn")
            entry = self._ledger.entries.get(pending.plan.changes[0].entry.id)
            if entry and self._store.vault.signature(entry.path) is None:
                self._gone[entry.id] = entry
