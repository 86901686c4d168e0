"""Reads and indexes a large vault in a process of its own, since a hook would never have the time."""

import subprocess
import sys
from pathlib import Path

from wellkept.hosts.caller import owner


def start(home: Path, workspace: Path) -> None:
    """It shares no stream with the hook, so the host does not wait for it."""
    nowhere, words = (
        subprocess.DEVNULL,
        [sys.executable, "-E", "-P", "-m", __name__, str(home), str(workspace)],
    )
    subprocess.Popen(words, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)


if __name__ == "__main__":
    from wellkept.service.memory import Memory

    _program, home, workspace = sys.argv
    with Memory(home, caller=owner(workspace, "hook"), config={"semantic": {"enabled": False}}) as memory:
        memory.search("index", recall=False)
