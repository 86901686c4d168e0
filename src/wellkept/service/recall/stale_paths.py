"""Files that entries cite. One counts as vanished only if it was seen in the workspace before.

That keeps examples, links and other projects' paths from raising an alarm.
"""

import os
from pathlib import Path

from wellkept.model import Entry
from wellkept.rules import names
from wellkept.service.access import Access
from wellkept.store.ledger.ledger import Ledger
from wellkept.store.vault.workspaces import is_folder, is_local


def paths_in(entry: Entry) -> list[str]:
    from wellkept.search.text.citations import cited_paths

    return cited_paths(entry.text) if entry.scope == "workspace" else []


def note(ledger: Ledger, entry: Entry) -> None:
    """Remember which of an entry's cited files exist now."""
    _missing(ledger, entry, paths_in(entry), entry.project_path)


def forget(ledger: Ledger, entry_id: str) -> None:
    ledger.set(_key(entry_id), None)


def vanished(access: Access, entry: Entry, cited: list[str] | None = None) -> list[str]:
    """A caller that has `paths_in` the entry already passes them as `cited`."""
    # In a renamed folder or a linked worktree, the files are where the caller is.
    here = access.workspace
    is_here = here and entry.workspace in (access.view.workspaces or here.aliases)
    folder = here.path if here and is_here else entry.project_path
    return _missing(access.ledger, entry, cited or paths_in(entry), folder)


def _missing(ledger: Ledger, entry: Entry, paths: list[str], folder: str) -> list[str]:
    """Look for the cited files, note those that are there, and return those that no longer are."""
    if not (paths and is_local(folder) and is_folder(folder)):
        return []
    before = set((ledger.setting(_key(entry.id)) or "").split())
    seen, gone = set(), []
    for path in paths:
        file, mark = Path(folder, path), names.digest(path)[:12]
        if not file.is_relative_to(folder):
            continue
        if os.path.lexists(file):
            seen.add(mark)
        elif mark in before:
            gone.append(path)
    if not seen <= before:
        ledger.set(_key(entry.id), " ".join(sorted(before | seen)))
    return gone


def _key(entry_id: str) -> str:
    return f"cited:{entry_id}"
