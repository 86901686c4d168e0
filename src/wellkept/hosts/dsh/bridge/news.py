"""What the person is told on DSH's standard error. None of it reaches a model or a session log."""

import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from wellkept.locales import _
from wellkept.rules.text import visible
from wellkept.views.problems import unusable

if TYPE_CHECKING:
    from wellkept.service.memory import Memory


class News:
    """Says each thing once."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._lock = threading.Lock()
        self._told: set[str] = set()
        self._visited: set[str | None] = set()
        self._waiting = 0

    def waiting(self, owner: "Memory") -> None:
        """The count over all workspaces, whenever it has risen. Scanning them all would cost each turn."""
        with self._lock:
            before, self._waiting = self._waiting, owner.waiting(look=False)
            if self._waiting > before:
                sentence = _(
                    "Changes to memory that wait for your approval: {count}."
                    " Run `wellkept review --all-workspaces`, or type /memory review."
                )
                self._tell(sentence.format(count=self._waiting))

    def workspace(self, person: "Memory") -> None:
        """What the panel would show, for a profile that has none."""
        from wellkept.service.workspaces.links import suggestions

        self._say(person.notices())
        self._say(unusable(person.problems()))
        if person.caller.workspace not in self._visited:
            self._visited.add(person.caller.workspace)
            self._say(suggestions(person))

    def _say(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            if sentence not in self._told:
                self._told.add(sentence)
                self._tell(visible(sentence))
