"""When each large folder was last scanned, for processes that answer once and end."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

SCAN_EVERY_SECONDS = 60

Scans = dict[str, tuple[int | None, float]]  # by folder: its own signature then, and the time


class LastScans:
    """It has a file of its own, since the ledger may be busy. Losing it only costs a scan."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def has_same_files(self, folder: str, signature: int | None) -> bool:
        """A folder's own signature changes when a file in it is added, removed or renamed."""
        return signature is not None and self._read().get(folder, (None, 0))[0] == signature

    def note(self, folder: str, signature: int | None) -> None:
        self._write(self._read() | {folder: (signature, time.time())})

    def claim(self, folders: Iterable[str]) -> bool:
        """Whether one of the folders is due for a scan. If so, all count as scanned now."""
        scans, now = self._read(), time.time()
        if is_due := any(abs(now - scans.get(each, (None, 0))[1]) >= SCAN_EVERY_SECONDS for each in folders):
            self._write({folder: (signature, now) for folder, (signature, _then) in scans.items()})
        return is_due

    def _read(self) -> Scans:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            return msgspec.json.decode(self._path.read_bytes(), type=Scans)
        return {}

    def _write(self, scans: Scans) -> None:
        with suppress(OSError):
            self._path.touch(0o600)
            self._path.write_bytes(msgspec.json.encode(scans))
