"""Finding programs, and writing command lines for a host to run or a person to paste."""

import errno
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path


def own_command(*words: str) -> list[str]:
    """The command that runs this wellkept. Its flags keep the current folder and PYTHONPATH out of it."""
    return [sys.executable, "-E", "-P", "-m", "wellkept", *words]


def find_program(name: str, folders: list[str] | None = None) -> str | None:
    """The whole path of a program on PATH. Left to itself, Windows would run the current folder's first."""
    if os.path.dirname(name):  # noqa: PTH120 (Path would drop `./`)
        return name
    endings = (".exe", ".cmd", ".bat") if sys.platform == "win32" else ("",)
    names = [name] if name.lower().endswith(endings) else [name + ending for ending in endings]
    places = (Path(folder.strip('"'), each) for folder in folders or os.get_exec_path() for each in names)
    usable = (path for path in places if path.is_absolute() and os.access(path, os.X_OK) and path.is_file())
    return next(map(str, usable), None)


def located(words: Sequence[str]) -> list[str]:
    """The command with its program's full path, for `subprocess`."""
    if not (program := find_program(words[0])):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), words[0])
    return [program, *words[1:]]


def shell_line(*words: object, env: dict[str, str] | None = None) -> str:
    """A command line in which every word and variable is quoted, so that the shell expands nothing.

    On Windows it is written for PowerShell, and also works in cmd where one line can serve both.
    """
    variables = (env or {}).items()
    if sys.platform != "win32":
        settings = "".join(f"{name}={shlex.quote(value)} " for name, value in variables)
        return settings + shlex.join(map(str, words))
    settings = "".join(f"$env:{name} = {_literal(value)}; " for name, value in variables)
    line = " ".join(_windows_word(str(word)) for word in words)
    return settings + ("& " if line.startswith(("'", '"')) else "") + line


def _windows_word(word: str) -> str:
    if re.fullmatch(r"[\w:\\/.-]+", word):
        return word
    # cmd knows only double quotes, and within them each shell has a few characters of its own.
    return _literal(word) if re.search(r'[$`"“”„%!\n]|\\$|^$', word) else f'"{word}"'


def _literal(text: str) -> str:
    # PowerShell takes curly quotes for quotes too.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
