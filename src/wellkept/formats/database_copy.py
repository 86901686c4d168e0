"""Another program's SQLite database, read from a private copy.

Even a read-only connection to the original creates or writes side files.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import apsw

from wellkept.formats.source import open_regular
from wellkept.locales import _
from wellkept.rules.entry_files import Unreadable

MAX_DATABASE_BYTES = 2**30


@contextmanager
def open_copy(path: Path) -> Iterator[apsw.Connection]:
    """The copy moves into memory at once, so that a process killed while reading it leaves none behind."""
    with closing(apsw.Connection(":memory:")) as db:
        with (
            TemporaryDirectory(prefix="wellkept-") as folder,
            closing(apsw.Connection(_copied(path, folder))) as copy,
            db.backup("main", copy, "main") as backup,
        ):
            backup.step()
        db.pragma("temp_store", "memory")
        db.pragma("trusted_schema", False)
        yield db


def _copied(path: Path, folder: str) -> str:
    """Recent rows are only in the write-ahead log. The copies agree if neither file changed meanwhile."""

    def state() -> dict[str, tuple[int, int]]:
        found = {end: os.lstat(f"{path}{end}") for end in ("", "-wal") if os.path.lexists(f"{path}{end}")}
        return {end: (status.st_size, status.st_mtime_ns) for end, status in found.items()}

    for attempt in range(5):
        before = state()
        for end in {"", *before}:
            with (
                open_regular(Path(f"{path}{end}"), MAX_DATABASE_BYTES) as original,
                Path(folder, f"{attempt}{end}").open("wb") as copy,
            ):
                shutil.copyfileobj(original, copy)
        if state() == before:
            return f"{folder}/{attempt}"
    raise Unreadable(_("The database changes while it is being copied. Stop DSH and try again."))
