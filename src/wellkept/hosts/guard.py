"""Keeps a host's own file tools out of the vault and our state. A shell can still get there."""

import glob
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from wellkept.config import Config, config_path, vault_path
from wellkept.locales import _


class Guard:
    """Each path is as a tool was given it, seen from `directory`. Search tools default to that."""

    def __init__(self, home: Path, config: Config, directory: str | None) -> None:
        places = [vault_path(home, config), config_path(home).parent]
        if config.db_path:
            ledger = home / Path(config.db_path).expanduser()
            places += [ledger, *ledger.parent.glob(f"{glob.escape(ledger.name)}*")]
        self._places = [Path(os.path.realpath(place)) for place in places]
        self._directory = directory

    def refusal(self, path: object) -> str | None:
        """What to tell the model if `path` is ours."""
        with suppress(ValueError):  # no file has such a name, as the tool will say
            if self._is_ours(path):
                return _(
                    "This path belongs to the user's long-term memory, which file tools may not read or"
                    " change. Use the memory tools (memory_search, memory_get, memory_save) instead."
                )
        return None

    def encloses(self, path: object) -> bool:
        """Whether a search that starts at `path` walks through something of ours."""
        starts = _targets(path, self._directory)
        return any(_inside(place, start) for place in self._places for start in starts)

    def ours_among(self, found: Sequence[str]) -> list[str]:
        """Those of a search's files that the model may not see. A search lists no links, and many files."""
        names, is_ours = {place.name for place in self._places}, cache(self._is_ours)
        splits = ((path, *os.path.split(path)) for path in found)
        return [path for path, folder, name in splits if is_ours(path if name in names else folder)]

    def _is_ours(self, path: object) -> bool:
        targets = _targets(path, self._directory)
        return any(_inside(target, place) for target in targets for place in self._places)


def _targets(given: object, directory: str | None) -> list[Path]:
    """`link/..` leads to one place if the link is followed first and to another if it is not."""
    path = given if isinstance(given, str) else "."
    spellings = {os.path.join(directory or "", name) for name in (path, os.path.expanduser(path))}  # noqa: PTH111, PTH118
    spellings |= {os.path.normpath(spelling) for spelling in spellings}
    return [Path(os.path.realpath(spelling)) for spelling in spellings]


def _inside(target: Path, place: Path) -> bool:
    start = Path(*target.parts[: len(place.parts)])
    if start == place:
        return True
    try:  # macOS ignores letter case, though its paths do not
        return str(start).casefold() == str(place).casefold() and start.samefile(place)
    except OSError:
        return False
