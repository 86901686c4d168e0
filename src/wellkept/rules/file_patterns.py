"""Matching an entry's `paths`, which work like the patterns of .gitignore and of editors' rule files.

They affect only relevance, so letter case is ignored on every system.
"""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from wellkept.rules.text import folded

MAX_ALTERNATIVES = 64  # of one pattern's braces
_INNERMOST_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_WILDCARDS = re.compile(r"[*?]|\[[^][]*\]")


def parts_of(path: str) -> list[str]:
    return [part for part in _plain(path).split("/") if part not in ("", ".")]


def closeness(patterns: Iterable[str], files: Sequence[Sequence[str]]) -> int:
    """How exactly the patterns match any of the files, which `parts_of` has split. 0 if none matches."""
    matched: dict[int, int] = {}
    for pattern in patterns:
        for expanded in _alternatives(_plain(pattern).removeprefix("!")):
            for index in (index for index, file in enumerate(files) if _matches(expanded, file)):
                exactness = 1 + len(_WILDCARDS.sub("", expanded))
                matched[index] = 0 if pattern.startswith("!") else max(exactness, matched.get(index, 0))
    return max(matched.values(), default=0)


def may_match(patterns: Iterable[str], paths: Iterable[str]) -> bool:
    """Whether a pattern matches one of the absolute paths, read from any folder above the file."""
    anywhere = (f"**/{pattern}" for pattern in patterns if not pattern.startswith("!"))
    return closeness(anywhere, list(map(parts_of, paths))) > 0


def _plain(path: str) -> str:
    return folded(path).replace("\\", "/")


def _alternatives(pattern: str) -> list[str]:
    done, waiting = list[str](), [pattern]
    while waiting and len(done) < MAX_ALTERNATIVES:
        expanded = waiting.pop()
        if found := _INNERMOST_BRACES.search(expanded):
            before, after = expanded[: found.start()], expanded[found.end() :]
            waiting += (before + each.strip() + after for each in found[1].split(","))
        else:
            done.append(expanded)
    return done


def _matches(pattern: str, file: Sequence[str]) -> bool:
    """A pattern without a slash matches at any depth, and one for a folder matches everything in it."""
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    reached = {0} if "/" in pattern.rstrip("/") else set(range(len(file)))
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(file) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(file) and _is_named(file[at], part)}
        if not reached:
            return False
    return bool(parts)


def _is_named(name: str, part: str) -> bool:
    # Web frameworks put brackets in real names, such as `[id].tsx`.
    return name == part or (_WILDCARDS.search(part) is not None and fnmatchcase(name, part))
