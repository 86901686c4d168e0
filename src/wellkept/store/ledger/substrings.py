"""Finding a substring in many entries. Python's search is several times faster than SQLite's `instr`."""

import sys
from typing import Any

import apsw
from msgspec import Struct

from wellkept.store.table import Table

KEPT_BYTES = 12_000_000  # 10,000 notes in any script; texts beyond this are read anew each time


class _Kept(Struct):
    texts: dict[int, str] = {}  # by the row that holds each
    last_seq: int = 0
    size: int = 0


class Substrings(Table):
    """Keeps the texts that it has searched. A row that is gone since matches no entry, so it does no harm."""

    def __init__(self, db: apsw.Connection) -> None:
        super().__init__(db)
        self._kept: dict[tuple[str, bool, str], _Kept] = {}

    def holding(self, needle: str, state: str, pinned: bool, workspace: str) -> list[int]:
        kept = self._kept.setdefault((state, pinned, workspace), _Kept())
        found = [seq for seq, text in kept.texts.items() if needle in text]
        later = "INDEXED BY entries_by_layer WHERE state = ? AND pinned = ? AND workspace = ? AND seq > ?"
        sql = f"SELECT seq, folded FROM entries WHERE seq IN (SELECT seq FROM entries {later}) ORDER BY seq"
        rows: Any = self.db.execute(sql, (state, pinned, workspace, kept.last_seq))
        for seq, text in rows:
            if needle in text:
                found.append(seq)
            if kept.size < KEPT_BYTES:
                kept.texts[seq], kept.last_seq = text, seq
                kept.size += sys.getsizeof(text)
        return found
