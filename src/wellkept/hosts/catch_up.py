"""Scans a large vault in a process of its own, and may index it, so that no hook or search waits for that."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from wellkept import Caller, Memory
from wellkept.home import own_folder

if sys.platform == "win32":
    _APART = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _APART = 0


def start(home: Path, *, index: bool = False) -> None:
    """It shares no stream, console or folder with its parent, so nobody waits for it."""
    words = [sys.executable, "-E", "-P", "-m", __name__, str(home), "index" if index else "scan"]
    with suppress(OSError):  # a later process tries again
        subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=home.anchor,
            start_new_session=True,
            creationflags=_APART,
        )


def _run(home: str, work: str) -> None:
    if not Path(own_folder(home)).is_dir():  # the home has just been moved, and opening it would make another
        return
    with Memory(home, caller=Caller(kind="person", source="hook", roams=True)) as memory:
        memory.everywhere().waiting()  # counting what waits takes a look at every file
        if work == "index":
            memory.build_index()


if __name__ == "__main__":
    _run(*sys.argv[1:])
