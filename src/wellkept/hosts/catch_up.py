"""Scans and indexes a large vault in a process of its own, so that no hook or search waits for that."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path


def start(home: Path) -> None:
    """It shares no stream and no folder with its parent, so nobody waits for it."""
    words, nowhere = [sys.executable, "-E", "-P", "-m", __name__, str(home)], subprocess.DEVNULL
    with suppress(OSError):  # a later process tries again
        subprocess.Popen(
            words, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd=home.anchor, start_new_session=True
        )


if __name__ == "__main__":
    from wellkept import Caller, Memory

    _program, home = sys.argv
    caller = Caller(kind="person", source="hook", roams=True)
    with Memory(home, caller=caller, config={"semantic": {"enabled": False}}) as memory:
        memory.everywhere().search("index", recall=False)
