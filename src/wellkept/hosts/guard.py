"""Keeps a host's own file tools out of the vault and our state. A shell can still get there."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from wellkept.config import Config, config_path, vault_path
from wellkept.locales import _


def refusal(path: object, directory: str | None, home: Path, config: Config) -> str | None:
    """What to tell the model if `path`, seen from `directory`, is ours."""
    named = path if isinstance(path, str) else "."  # the search tools default to the directory
    try:
        targets = _targets(named, directory)
        places = _places(home, config)
        reached = any(_inside(target, place) for target in targets for place in places)
    except ValueError:  # no file has such a name, as the tool will say
        return None
    if not reached:
        return None
    return _(
        "This path belongs to the user's long-term memory, which file tools may not read or change."
        " Use the memory tools (memory_search, memory_get, memory_save) instead."
    )


def encloses(path: object, directory: str | None, home: Path, config: Config) -> bool:
    """Whether a search that starts at `path` walks through something of ours."""
    starts = _targets(path if isinstance(path, str) else ".", directory)
    return any(_inside(place, start) for place in _places(home, config) for start in starts)


def ours_among(found: Sequence[str], directory: str | None, home: Path, config: Config) -> list[str]:
    """Those of a search's files that the model may not see. A search lists no links, and many files."""
    places = _places(home, config)
    names = {place.name for place in places}

    @cache
    def is_ours(path: str) -> bool:
        return any(_inside(target, place) for target in _targets(path, directory) for place in places)

    splits = ((path, *os.path.split(path)) for path in found)
    return [path for path, folder, name in splits if is_ours(path if name in names else folder)]


def _places(home: Path, config: Config) -> list[Path]:
    return [Path(os.path.realpath(place)) for place in _guarded(home, config)]


def _guarded(home: Path, config: Config) -> Iterator[Path]:
    yield vault_path(home, config)
    yield config_path(home).parent
    if config.db_path:
        ledger = home / Path(config.db_path).expanduser()
        yield ledger
        yield from (side for side in ledger.parent.glob("*") if side.name.startswith(ledger.name))


def _targets(path: str, directory: str | None) -> list[Path]:
    """`link/..` leads to one place if the link is followed first and to another if it is not."""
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
