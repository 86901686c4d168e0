"""The inbox as a checklist that fills the terminal."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.output import create_output
from rich.cells import chop_cells

from wellkept.locales import _
from wellkept.rules.lines import Line, plain
from wellkept.views.decisions import Pick
from wellkept.views.inbox import Item

_STYLES = {"added": "ansigreen", "removed": "ansired", "warning": "ansiyellow", "quiet": "ansibrightblack"}
_MARGIN = 6  # columns for the cursor and the box
_PAGE = 5  # steps

Rows = list[tuple[str, str]]  # each with its style


class Checklist:
    """Each item is shown whole. One that is taller than the screen is scrolled through."""

    def __init__(self, items: list[Item], lines_of: Callable[[Item], list[Line]]) -> None:
        self._items = items
        # A batch may have thousands of parts, so only those that come into sight are worked out.
        self._lines = cache(lambda at: lines_of(items[at]))
        self._ticked: set[int] = set()
        self._at = self._top = self._skipped = (
            0  # the cursor, the first item in sight, and its rows above that
        )
        self._complaint = ""
        body, footer = (
            Window(FormattedTextControl(self._body)),
            Window(FormattedTextControl(self._footer), dont_extend_height=True),
        )
        self._app: Application[tuple[list[Pick], list[Pick]]] = Application(
            Layout(HSplit([body, footer])),
            key_bindings=self._keys(),
            full_screen=True,
            output=create_output(sys.stderr),
        )

    def run(self) -> tuple[list[Pick], list[Pick]]:
        """What to approve, and what to dismiss."""
        return self._app.run()

    def _keys(self) -> KeyBindings:
        keys, everything = KeyBindings(), set(range(len(self._items)))
        can_be_approved = {at for at in everything if not self._items[at].proposal.is_outdated}
        actions: dict[tuple[str, ...], Callable[[], Any]] = {
            ("down", "j"): self._down,
            ("up", "k"): self._up,
            ("pagedown",): lambda: _repeat(self._down),
            ("pageup",): lambda: _repeat(self._up),
            (" ",): lambda: self._ticked.symmetric_difference_update({self._at}),
            ("a",): lambda: (
                self._ticked.clear()
                if can_be_approved <= self._ticked
                else self._ticked.update(can_be_approved)
            ),
            ("enter",): lambda: self._finish(self._ticked, set()),
            ("d",): lambda: self._finish(set(), self._ticked),
            ("x",): lambda: self._finish(self._ticked, everything - self._ticked),
            ("q", "escape", "c-c"): lambda: self._app.exit(result=([], [])),
        }

        def answer(event: KeyPressEvent) -> None:
            key = event.key_sequence[0].key
            action = next(
                (act for names, act in actions.items() if ("enter" if key == "c-m" else key) in names), None
            )
            self._complaint = "" if action else _("That key does nothing here.")
            if action:
                action()

        for name in ("<any>", *(name for names in actions for name in names)):
            keys.add(name)(answer)
        return keys

    def _finish(self, yes: set[int], no: set[int]) -> None:
        if self._ticked:
            self._app.exit(
                result=(
                    [self._items[at].pick for at in sorted(yes)],
                    [self._items[at].pick for at in sorted(no)],
                )
            )
        self._complaint = _("Nothing is ticked yet.")

    def _height(self) -> int:
        return max(2, self._app.output.get_size().rows - len(self._footer()))

    def _down(self) -> None:
        if self._top == self._at and len(self._rows(self._at)) - self._skipped > self._height():
            self._skipped += self._height() // 2
        elif self._at < len(self._items) - 1:
            self._at, self._skipped = self._at + 1, 0
            while (
                self._top < self._at
                and sum(len(self._rows(at)) for at in range(self._top, self._at + 1)) > self._height()
            ):
                self._top += 1

    def _up(self) -> None:
        if self._skipped:
            self._skipped = max(0, self._skipped - self._height() // 2)
        else:
            self._at = max(0, self._at - 1)
            self._top = min(self._top, self._at)

    def _rows(self, at: int) -> Rows:
        item, width = self._items[at], max(10, self._app.output.get_size().columns - _MARGIN - 1)
        starts_group = at == 0 or self._items[at - 1].group != item.group
        rows: Rows = [("bold underline", item.heading)] if starts_group else []
        lead = f"{'>' if at == self._at else ' '} [{'x' if at in self._ticked else ' '}] "
        for line in self._lines(at):
            style = _STYLES.get(line[0].style, "") + (" bold" if at == self._at else "")
            for part in chop_cells(plain(line).expandtabs(4), width) or [""]:
                rows.append((style, lead + part))
                lead = " " * _MARGIN
        return rows

    def _in_sight(self) -> Iterator[tuple[str, str]]:
        for at in range(self._top, len(self._items)):
            yield from self._rows(at)[self._skipped if at == self._top else 0 :]

    def _body(self) -> StyleAndTextTuples:
        return [(style, f"{text}\n") for style, text in islice(self._in_sight(), self._height())]

    def _footer(self) -> StyleAndTextTuples:
        counts = _("Item {number} of {total}. Ticked: {count}.").format(
            number=self._at + 1, total=len(self._items), count=len(self._ticked)
        )
        keys = _("↑ ↓ move · Space ticks · a ticks all · q goes back")
        ends = _("Ticked: Enter approves · d dismisses · x approves, and dismisses the rest")
        width = max(10, self._app.output.get_size().columns - 1)
        lines = (("reverse", f"{counts} {self._complaint}".strip()), ("", keys), ("", ends))
        rows = [(style, part) for style, text in lines for part in chop_cells(text, width)]
        return [(style, "\n" * bool(at) + text) for at, (style, text) in enumerate(rows)]


def _repeat(step: Callable[[], None]) -> None:
    for _time in range(_PAGE):
        step()
