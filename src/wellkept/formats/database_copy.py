"""Another program's SQLite database, read from a copy in memory.

Even a read-only connection to the original creates or writes side files, and a copy on disk would outlive
a killed process. `Connection.deserialize` takes no write-ahead log, so a file system holds the pair.
"""

import os
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import apsw

from wellkept.formats.source import open_regular
from wellkept.locales import _
from wellkept.rules.markdown.front_matter import Unreadable

MAX_DATABASE_BYTES = 2**30
_NAME = "copy"


@contextmanager
def open_copy(path: Path) -> Iterator[apsw.Connection]:
    name = f"wellkept-{uuid.uuid4()}"
    files = _FileSystem(name, _read_with_log(path))
    try:
        with closing(apsw.Connection(_NAME, flags=apsw.SQLITE_OPEN_READONLY, vfs=name)) as db:
            db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
            db.pragma("locking_mode", "exclusive")  # the log then needs no shared-memory file
            db.pragma("temp_store", "memory")
            db.pragma("trusted_schema", False)
            yield db
    finally:
        files.unregister()


def _read_with_log(path: Path) -> dict[str, bytes]:
    """Recent rows are only in the write-ahead log. The pair is whole if neither changed meanwhile."""

    def state() -> dict[str, tuple[int, int]]:
        found = {end: os.lstat(f"{path}{end}") for end in ("", "-wal") if os.path.lexists(f"{path}{end}")}
        return {end: (status.st_size, status.st_mtime_ns) for end, status in found.items()}

    for _attempt in range(5):
        before, contents = state(), {}
        for end in {"", *before}:
            with open_regular(Path(f"{path}{end}"), MAX_DATABASE_BYTES) as original:
                contents[_NAME + end] = original.read()
        if state() == before:
            return contents
    raise Unreadable(_("It keeps changing. Stop DSH and try again."))


class _FileSystem(apsw.VFS):
    def __init__(self, name: str, contents: dict[str, bytes]) -> None:
        super().__init__(name, base="")
        self._contents = contents

    def xFullPathname(self, name: str) -> str:
        return name

    def xAccess(self, pathname: str, flags: int) -> bool:
        return bool(self._contents.get(pathname))

    def xDelete(self, filename: str, syncdir: bool) -> None:
        self._contents.pop(filename, None)

    def xOpen(self, name: Any, flags: list[int]) -> Any:
        flags[1] = apsw.SQLITE_OPEN_READONLY
        return _File(self._contents.get(name if isinstance(name, str) else name.filename(), b""))


class _File:
    def __init__(self, content: bytes) -> None:
        self._content = content

    def xRead(self, amount: int, offset: int) -> bytes:
        return self._content[offset : offset + amount]

    def xFileSize(self) -> int:
        return len(self._content)

    def xFileControl(self, operation: int, pointer: int) -> bool:
        return False

    def xSectorSize(self) -> int:
        return 4096

    def xDeviceCharacteristics(self) -> int:
        return 0

    def _nothing(self, *_arguments: object) -> None:
        """Nobody else has these bytes, so there is nothing to lock or close."""

    xLock = xUnlock = xClose = _nothing
