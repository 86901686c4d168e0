"""The files that a tool call has read or edited."""

# ruff: noqa: PTH111, PTH112, PTH113, PTH118, PTH207 (a command's words may be anything, and os.path never raises)

import glob
import os
import re
from collections.abc import Iterator
from itertools import islice

MAX_FILES = 50
_MAX_COMMAND = 20_000  # characters; more than that is a file's text
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\\ |[^\s;&|<>()`"'])+""")
_QUOTING = re.compile(r""""([^"]*)"|'([^']*)'|\\( )""")


def files_of(tool: str | None, arguments: object, folder: str) -> list[str]:
    """Absolute paths. `folder` is where the agent works."""
    if not isinstance(arguments, dict):
        return []
    given = {key: value for key, value in arguments.items() if isinstance(value, str)}
    command, folder = given.get("command", ""), os.path.join(folder, given.get("workdir", ""))
    names = [given[key] for key in ("file_path", "notebook_path") if key in given]
    names += [name.strip() for name in _PATCHED.findall(command)]
    if os.path.isfile(os.path.join(folder, given.get("path", ""))):  # a search may name a folder instead
        names.append(given["path"])
    if tool != "apply_patch":
        names += _named_in(command[:_MAX_COMMAND], folder)
    return list(dict.fromkeys(os.path.normpath(os.path.join(folder, name)) for name in names))[:MAX_FILES]


def _named_in(command: str, folder: str) -> Iterator[str]:
    """Any program may read a file, so every word that names an existing one counts."""
    words = [_QUOTING.sub(r"\1\2\3", word) for word in _WORD.findall(command)]
    for before, word in zip(["", *words], words, strict=False):
        path = os.path.join(folder, os.path.expanduser(word.replace("\0", "")))
        if before == "cd" and os.path.isdir(path):
            folder = path
        elif os.path.isfile(path):
            yield path
        elif before in ("-c", "-lc"):
            yield from _named_in(word, folder)
        elif re.fullmatch(r"[\w./-]*\*[\w.*-]*", word):
            yield from filter(os.path.isfile, islice(glob.iglob(path), MAX_FILES))
        else:  # as in --file=a.py, HEAD:a.py and a.py::test
            yield from filter(os.path.isfile, (os.path.join(folder, each) for each in re.split("[=:]", word)))
