"""What a session's host has loaded from rule files, and so need not come from memory."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wellkept.model import Entry
from wellkept.service.access import Access
from wellkept.store.vault.workspaces import checkout_of

if TYPE_CHECKING:
    from wellkept.formats.rule_files import RuleFile
    from wellkept.rules.stating import Statements


class Loaded:
    """Nothing is read until an entry is asked about. `opened` are files that the host's own tool has used."""

    def __init__(self, access: Access, opened: Sequence[str] = ()) -> None:
        self._access, self._opened = access, opened

    def place_of(self, entry: Entry, *, everywhere: bool = False) -> tuple[Path, int] | None:
        """The file and line that state an entry. `everywhere` asks for a file that all projects load."""
        for file, statements in self._files:
            is_enough = file.is_personal or not everywhere
            if is_enough and (line := line_in(statements, entry, self._subfolder)):
                return file.path, line
        return None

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
    def _files(self) -> "list[tuple[RuleFile, Statements]]":
        caller = self._access.caller
        if not (caller.host and caller.workspace and caller.has_model and caller.has_rule_files):
            return []
        from wellkept.formats import rule_files

        files = rule_files.loaded(caller.host, Path(caller.workspace), self._access.store.home, self._opened)
        if not files:
            return []
        from wellkept.rules.stating import Statements

        return [(file, Statements(file.text, file.path.stem)) for file in files]


def line_in(statements: "Statements", entry: Entry, folder: str) -> int | None:
    """Where a file has an entry: in its own words, or as `share` writes it."""
    from wellkept.rules.sameness import own_title
    from wellkept.rules.shared_section import item_text

    return statements.line_of(entry.text, own_title(entry)) or statements.line_of(item_text(entry, folder))


def subfolder(access: Access) -> str:
    """Where the workspace lies in its repository. Empty at the top."""
    checkout = checkout_of(access.workspace.path) if access.workspace else None
    return checkout.subfolder if checkout else ""
