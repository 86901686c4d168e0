"""Finding a substring in many entries. Python's search is several times faster than SQLite's `instr`."""

import sys
from typing import Any

import apsw
from msgspec import Struct

from wellkept.store.table import Table

SHELF_BYTES = 5_000_000  # texts beyond this are read anew each time


class _Shelf(Struct):
    texts: dict[int, str] = {}  # by the row that holds each
    kept_through: int = 0
    size: int = 0


class Substrings(Table):
    """Keeps the texts that it has searched. A row that is gone since matches no entry, so it does no harm."""

    def __init__(self, db: apsw.Connection) -> None:
        super().__init__(db)
        self._shelves: dict[tuple[str, bool, str], _Shelf] = {}

    def holding(self, needle: str, state: str, pinned: bool, workspace: str) -> list[int]:
        shelf = self._shelves.setdefault((state, pinned, workspace), _Shelf())
        found = [seq for seq, text in shelf.texts.items() if needle in text]
        later = "INDEXED BY entries_by_layer WHERE state = ? AND pinned = ? AND workspace = ? AND seq > ?"
        sql = f"SELECT seq, folded FROM entries WHERE seq IN (SELECT seq FROM entries {later}) ORDER BY seq"
        rows: Any = self.db.execute(sql, (state, pinned, workspace, shelf.kept_through))
        for seq, text in rows:
            if needle in text:
                found.append(seq)
            if shelf.size < SHELF_BYTES:
                shelf.texts[seq], shelf.kept_through = text, seq
                shelf.size += sys.getsizeof(text)
        return found
