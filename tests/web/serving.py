"""`wellkept ui` in a process of its own."""

import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def ui(folder, *flags, env=None):
    """Yields the printed address."""
    with subprocess.Popen(
        [sys.executable, "-m", "wellkept", "ui", *flags],
        cwd=folder,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
    ) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()
