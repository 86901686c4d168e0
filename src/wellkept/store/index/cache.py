"""What the caches that follow the ledger's entries share."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import apsw

from wellkept.model import Entry

Head = tuple[int, str]  # a position in the ledger, and a token that tells this ledger's from another's

DAMAGE = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, apsw.ConstraintError)
UNREADABLE = (apsw.Error, OSError)


class Source(Protocol):
    def head(self) -> Head: ...
    def token_at(self, seq: int) -> str | None: ...
    def count_since(self, seq: int) -> int: ...
    def changed_since(self, seq: int) -> Iterator[tuple[str, Entry | None]]:
        """Oldest change first. None means that the entry is no longer live."""


def resume_at(source: Source, saved: Head | None) -> int:
    """Where a cache carries on from. At 0 it starts afresh."""
    return saved[0] if saved and source.token_at(saved[0]) == saved[1] else 0


def discard(database: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{database}{suffix}").unlink(missing_ok=True)
