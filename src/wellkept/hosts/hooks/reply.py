"""What a hook prints. Codex refuses any key that it does not know."""

import sys
import threading
from typing import Any

import msgspec

from wellkept.hosts.hooks.events import EVENTS
from wellkept.rules.text import visible


class Reply:
    """It is printed once, by the work or by the deadline, whichever comes first."""

    def __init__(self, event: str) -> None:
        self.output: dict[str, Any] = {}
        self._event = event
        self._is_closed = False
        self._printing = threading.Lock()

    def give_model(self, text: str) -> None:
        if text:
            self.output["hookSpecificOutput"] = {
                "hookEventName": EVENTS[self._event],
                "additionalContext": text,
            }

    def tell_person(self, lines: list[str]) -> None:
        if lines:
            self.output["systemMessage"] = visible("\n".join(f"wellkept: {line}" for line in lines))

    def send(self) -> bool:
        """Print the reply, unless it is empty or was sent before. True if this call printed it."""
        with self._printing:
            was_closed, self._is_closed = self._is_closed, True
            if was_closed or not self.output:
                return False
            try:
                sys.stdout.write(msgspec.json.encode(self.output).decode("utf-8") + "\n")
                sys.stdout.flush()
            except OSError:  # the host has left
                return False
            return True
