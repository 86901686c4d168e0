"""Commands to run, or written out for a host to run or a person to paste."""

import errno
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path


def own_command(*words: str) -> list[str]:
    """How a host runs this wellkept. Neither its current folder nor PYTHONPATH may supply another."""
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
    """A command as `subprocess` should get it."""
    if not (program := find_program(words[0])):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), words[0])
    return [program, *words[1:]]


def shell_line(*words: object, env: dict[str, str] | None = None) -> str:
    """For a POSIX shell, or on Windows for PowerShell and, as far as one line can serve both, for cmd.

    Words and variables stay text, whatever they hold.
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
