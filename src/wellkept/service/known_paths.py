"""The `paths` of all notes in a home, read without opening the store.

They serve only to tell that a file brings no note. Who may see a note is decided later, by `Memory`.
"""

# ruff: noqa: PTH118, PTH123, PTH208 (see home.py)

import os
from contextlib import closing, suppress

import apsw

from wellkept.home import own_folder, settings_file

_SQL = "SELECT DISTINCT value FROM entries INDEXED BY entries_with_paths, json_each(paths) "
_SQL += "WHERE paths IS NOT NULL AND state = 'live'"


def known_paths(home: str) -> list[str] | None:
    """The patterns of every vault and workspace. None if only the opened store can tell."""
    with suppress(OSError, ValueError, apsw.Error):
        folder = own_folder(home)
        usual = (os.path.join(folder, name, "ledger.db") for name in os.listdir(folder))
        if (ledgers := list(filter(os.path.isfile, usual))) and not _may_move_ledger(settings_file(home)):
            return [pattern for ledger in ledgers for pattern in _patterns_in(ledger)]
    return None


def _may_move_ledger(settings: str) -> bool:
    """A UTF-16 file has a zero beside each letter."""
    with suppress(FileNotFoundError), open(settings, "rb") as file:
        return b"dbPath" in file.read().replace(b"\0", b"")
    return False


def _patterns_in(ledger: str) -> list[str]:
    with closing(apsw.Connection(ledger, flags=apsw.SQLITE_OPEN_READONLY)) as db:
        return [str(pattern) for (pattern,) in db.execute(_SQL)]
