"""A list beside the ledger of which version of each entry is approved. It holds digests and no text.

Only a ledger that replaces a lost one reads it, to tell approved files from edits that nobody has seen.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from wellkept.model import Change, Entry
from wellkept.rules import names
from wellkept.rules.sameness import meaning
from wellkept.store import files
from wellkept.store.ledger.entries import Entries


class Approvals:
    """Write errors are ignored, because a lost line only makes one file wait for review."""

    def __init__(self, ledger: Path, *, read_only: bool) -> None:
        self._path = ledger.with_name(f"{ledger.name}.approved")
        self._read_only = read_only

    def exists(self) -> bool:
        return self._path.exists()

    def note(self, changes: Iterable[Change]) -> None:
        """Needs the lock."""
        lines = "".join(_line(change.entry.id, change.after) for change in changes)
        if lines and not self._read_only:
            # The file is not created here: a new one would say that all other entries are unapproved.
            with suppress(OSError), self._path.open("r+b") as file:
                file.seek(0, os.SEEK_END)
                file.write(lines.encode())

    def rewrite(self, entries: Entries) -> None:
        """Needs the lock."""
        if not self._read_only:
            lines = "".join(_line(entry.id, entry) for entry in entries.each())
            with suppress(OSError):
                files.write_atomically(self._path, lines.encode())

    def test(self) -> Callable[[Entry], bool]:
        """A function that tells whether an entry, as it was read from its file, is the approved version."""
        lines = self._path.read_text(encoding="ascii", errors="replace").splitlines(keepends=True)
        latest = {line.partition(" ")[0]: line.rstrip() for line in lines}
        approved = set(latest.values())
        return lambda entry: _line(entry.id, entry).rstrip() in approved


def _line(entry_id: str, entry: Entry | None) -> str:
    return f"{names.digest(entry_id)[:16]} {names.digest(repr(meaning(entry)))[:16]}\n"
