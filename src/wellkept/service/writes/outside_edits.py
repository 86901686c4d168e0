"""Noticing files that were added, edited, moved or deleted around wellkept."""

import time
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Entry, Problem
from wellkept.rules import names, validation
from wellkept.rules.visibility import View
from wellkept.service import notices
from wellkept.store import database
from wellkept.store.store import Store

SETTLE_SECONDS = 0.05


def notice(store: Store, view: View, *, thorough: bool = False) -> None:
    """Bring the ledger in step with the files in view. A thorough look takes in the archive too."""
    folders = _all_folders(store) if view.workspaces is None else list(map(names.folder_of, view.workspaces))
    if thorough and view.workspaces is not None:
        folders.append(names.ARCHIVE)
    _reconcile(store, store.watcher.changed(folders, thorough=thorough))


def reconsider_problems(store: Store) -> None:
    """After a change of settings or language, have the refused files read again."""
    config = store.config
    relevant = (config.max_file_bytes, config.redact_secrets, config.allow_global_scope, config.language)
    settings = repr((*relevant, config.write_policy, config.write_policies))
    if store.ledger.setting("read-under") != settings:
        with store.ledger.transaction():
            store.ledger.file_states.reread_problems()
            store.ledger.set("read-under", settings)


def recheck(store: Store, entries: Iterable[Entry]) -> bool:
    """Look at the files about to be served, since a large folder is not scanned. True if any differed."""
    suspects = store.watcher.changed_among(entry.path for entry in entries)
    _reconcile(store, suspects)
    return bool(suspects)


def file_text(store: Store, entry: Entry) -> str:
    found = store.vault.read(entry.path)
    if found is None or found.problem:
        reason = found.problem if found else _("it was moved; `wellkept review` settles that")
        raise validation.invalid(str(Problem(store.vault.shown(entry.path), reason or "")))
    return found.content


def problems(store: Store, view: View) -> list[Problem]:
    folders = [Problem(f"{folder}/", reason) for folder, reason in store.watcher.unreadable.items()]
    return [
        replace(problem, path=store.vault.shown(problem.path))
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
                    _survey(store, paths)
    except BaseException as error:
        store.watcher.distrust()
        # While an earlier change cannot be finished, the ledger's text is still right to read.
        if not (isinstance(error, WellkeptError) and error.details.get("blocked")):
            raise


def adopt(store: Store) -> None:
    """A new ledger takes the files that it finds as approved, unless an earlier ledger's list says no."""
    if store.ledger.setting("adopted"):
        return
    with store.locked(), database.in_bulk(store.ledger.db), store.ledger.transaction():
        if not store.ledger.setting("adopted"):
            is_approved = store.earlier_approval()
            adopted = _survey(store, store.watcher.changed(_all_folders(store), thorough=True), is_approved)
            store.ledger.set("adopted", 1)
            store.approvals.rewrite(store.ledger.entries)
            if adopted:
                notices.count(store.ledger, "adopted", adopted)


def _survey(store: Store, paths: set[str], is_approved: Callable[[Entry], bool] | None = None) -> int:
    """Returns how many files it adopted. It needs the whole write path, which most reads never load."""
    from wellkept.service.writes.survey import Survey

    survey = Survey(store, is_approved)
    survey.run(paths)
    return survey.adopted


def _all_folders(store: Store) -> list[str]:
    return list(dict.fromkeys([*store.vault.folders(), *store.ledger.file_states.folders()]))
