"""Ends the hook that follows each file tool early, if no note's `paths` can match.

That is the usual case, and loading the rest of wellkept would take several times as long as this check.
"""

import io
import os
import sys
from contextlib import suppress

from wellkept.home import locate
from wellkept.hosts.hooks import stdin
from wellkept.service.known_paths import known_paths


def finish_early(flags: list[str]) -> bool:
    """Read the event, and return True if it certainly brings no note. The full hook can read it again."""
    given = dict(zip(flags[::2], flags[1::2], strict=False))
    if len(flags) % 2 or given.keys() - {"--home", "--host"} or not sys.stdin or sys.stdin.isatty():
        return False
    data = stdin.read(sys.stdin.buffer)
    sys.stdin = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    patterns = None if data == stdin.PROBE else known_paths(locate(given.get("--home")))
    return patterns is not None and not (patterns and _may_match(patterns, data))


def _may_match(patterns: list[str], data: bytes) -> bool:
    from wellkept.hosts.touched import files_of
    from wellkept.rules.file_patterns import may_match

    with suppress(ValueError, LookupError, TypeError, RecursionError):
        event = stdin.decode(data)
        files = files_of(event["tool_name"], event["tool_input"], event["cwd"])
        return may_match(patterns, {*files, *map(os.path.realpath, files)})
    return True
