"""What a session's host has loaded from rule files, and so need not come from memory."""

import re
import zlib
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wellkept.model import Entry
from wellkept.rules.origin import entry_digest, origin_of
from wellkept.service import notices
from wellkept.service.access import Access
from wellkept.store.vault.workspaces import checkout_of

if TYPE_CHECKING:
    from wellkept.formats.rule_files import RuleFile
    from wellkept.rules.stating import Statements

_RULE_FORMATS = ("claude-md", "agents-md")


class Loaded:
    """Nothing is read until an entry is asked about. `opened` are files that the host's own tool has used."""

    def __init__(self, access: Access, opened: Sequence[str] = ()) -> None:
        self._access, self._opened = access, opened
        self._named = cache(self._find)
        self._lines_of = cache(lambda path: _Lines(self._files[path][0]))

    def place_of(self, entry: Entry, *, everywhere: bool = False) -> tuple[Path, int] | None:
        """The file and line that state an entry. `everywhere` asks for a file that all projects load."""
        origin = origin_of(entry) if self._files else None
        names = origin.files if origin and origin.entry == entry_digest(entry) else ()
        sources = list(filter(None, map(self._named, names)))
        for path, (file, statements) in self._files.items():
            if everywhere and not file.is_personal:
                continue
            # Release 0.1.0 noted only the format that it imported from.
            is_piece = entry.source in _RULE_FORMATS and file.is_personal == (entry.scope == "user-global")
            is_copy = path in sources or is_piece
            if path in sources and (line := self._lines_of(path).line_of(entry.text)):
                return path, line
            is_open = is_copy or not any(
                self._files[by.path][1].is_limited(at) for by, at in file.imported_at
            )
            if is_open and (line := statements.line_of_entry(entry, self._subfolder, is_copy=is_copy)):
                return path, line
        for source in sources:
            self._tell_of_change(self._files[source][0], entry)
        return None

    def _find(self, name: str) -> Path | None:
        """The loaded file that an imported entry names."""
        folder = (
            Path.home() if name.startswith("~/") else Path(self._access.caller.workspace or "")
        ).resolve()
        path = folder / name.removeprefix("~/")
        # Any text may stand in an entry's `source`, so it is compared and never opened.
        return next((each for each in self._files if path in (each, each.resolve())), None)

    def _tell_of_change(self, file: "RuleFile", entry: Entry) -> None:
        """The host now gets both the file's words and the entry's, and only the person can settle that."""
        status = file.path.stat()
        if status.st_size == len(file.data) and status.st_mtime * 1000 >= entry.updated_at:
            is_included = file.imported_at and entry.source.startswith("claude-md")
            path = (file.imported_at[0][0] if is_included else file).path
            scope = "" if file.is_personal == (entry.scope == "user-global") else entry.scope
            version = f"crc-{zlib.crc32(file.data)}"
            notices.file_changed(self._access.ledger, entry.workspace, file.path, version, path, scope)

    def has_had(self, entry: Entry) -> bool:
        """Hosts read their files as a session starts, so one that has changed since then does not count."""
        if not (place := self.place_of(entry)):
            return False
        ledger = self._access.ledger
        start = ledger.sessions.snapshot_seq(self._access.caller.reader)
        return start is None or place[0].stat().st_mtime * 1000 < ledger.chain.event(start).at + 1

    @cached_property
    def _subfolder(self) -> str:
        return subfolder(self._access)

    @cached_property
    def _files(self) -> "dict[Path, tuple[RuleFile, Statements]]":
        caller = self._access.caller
        if not (caller.host and caller.workspace and caller.has_model and caller.has_rule_files):
            return {}
        from wellkept.formats import rule_files

        files = rule_files.loaded(caller.host, Path(caller.workspace), self._access.store.home, self._opened)
        if not files:
            return {}
        from wellkept.rules.stating import Statements

        return {file.path: (file, Statements(file.text, file.path.stem)) for file in files}


class _Lines:
    """All that an import can have taken from a file: its lines, its name, and what it is included under."""

    def __init__(self, file: "RuleFile") -> None:
        files = [file, *(by for by, _line in file.imported_at)]
        self._lines = {
            _plain(line): at for each in files[::-1] for at, line in enumerate(each.text.splitlines(), 1)
        }
        names = (name for each in files for name in (*each.path.parts, each.path.stem))
        self._headings = {_plain(part) for line in (*self._lines, *names) for part in line.split(" / ")}

    def line_of(self, text: str) -> int | None:
        """The line at which an imported text ends. None if any of it has changed or gone from the file."""
        path, *lines = map(_plain, text.splitlines() or [""])
        has_path = self._headings.issuperset(map(_plain, path.split(" / ")))
        is_intact = has_path and all(line in self._lines for line in lines if line)
        return self._lines.get([path, *lines][-1], 1) if is_intact else None


def _plain(line: str) -> str:
    bare = re.sub(r"^\s*(?:[-*+](?!\S)|#+|description:)|\\(?=@|<!--)|@\S{1,300}\.md", "", line)
    return " ".join(bare.split()).strip(" :：#\"'")


def subfolder(access: Access) -> str:
    """Where the workspace lies in its repository. Empty at the top."""
    checkout = checkout_of(access.workspace.path) if access.workspace else None
    return checkout.subfolder if checkout else ""
