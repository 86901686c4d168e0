"""Progress of slow work, on standard error."""

import sys
import time
from typing import TYPE_CHECKING

from wellkept.rules.text import one_line

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

QUIET_SECONDS = 0.3  # nothing is shown for work that ends sooner
LOG_SECONDS = 2.0  # between the lines written to a pipe or file
LARGE = 1000  # with this many items, progress is shown from the start


class ProgressBar:
    """A `Progress` callback. It draws a bar on a terminal, and writes occasional lines elsewhere."""

    def __init__(self) -> None:
        self._label: str | None = None
        self._due = 0.0
        self._bar: tuple[Progress, TaskID] | None = None

    def __call__(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if label != self._label:
            self.stop()
            self._label, self._due = label, now + (0 if total >= LARGE else QUIET_SECONDS)
        if self._bar:
            self._bar[0].update(self._bar[1], completed=done, total=total or None)
        elif now >= self._due and sys.stderr.isatty():
            self._bar = _start(label, done, total)
        elif now >= self._due:
            print(f"{one_line(label)} {done}/{total}", file=sys.stderr, flush=True)
            self._due = now + LOG_SECONDS

    def stop(self) -> None:
        """Take the bar off the screen."""
        if self._bar:
            self._bar[0].stop()
        self._bar = self._label = None


def _start(label: str, done: int, total: int) -> "tuple[Progress, TaskID]":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(one_line(label), completed=done, total=total or None)
    bar.start()
    return bar, task
