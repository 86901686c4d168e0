"""The inbox as a checklist that fills the terminal."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.output import create_output
from rich.cells import chop_cells

from wellkept.locales import _, sentences
from wellkept.rules.lines import Line, plain
from wellkept.views.decisions import Pick
from wellkept.views.inbox import Item

_STYLES = {"added": "ansigreen", "removed": "ansired", "warning": "ansiyellow", "quiet": "ansibrightblack"}
_MARGIN = 6  # columns for the cursor and the box
_PAGE = 5  # Page Up and Page Down move this many steps

Rows = list[tuple[str, str]]  # pairs of a style and a text


class Checklist:
    """No item is shortened. The cursor keys scroll through an item that is taller than the screen."""

    def __init__(self, items: list[Item], lines_of: Callable[[Item], list[Line]]) -> None:
        self._items = items
        # A batch may have thousands of parts, so an item is rendered only when it comes on screen.
        self._lines = cache(lambda at: lines_of(items[at]))
        self._ticked: set[int] = set()
        self._at = 0  # the item under the cursor
        self._top = 0  # the first item on the screen
        self._skipped = 0  # how many rows of that item are scrolled off the top
        self._complaint = ""
        body = Window(FormattedTextControl(self._body))
        footer = Window(FormattedTextControl(self._footer), dont_extend_height=True)
        self._app: Application[tuple[list[Pick], list[Pick]]] = Application(
            Layout(HSplit([body, footer])),
            key_bindings=self._keys(),
            full_screen=True,
            output=create_output(sys.stderr),
        )

    def run(self) -> tuple[list[Pick], list[Pick]]:
        """Returns the items to approve and the items to dismiss."""
        return self._app.run()

    def _keys(self) -> KeyBindings:
        keys, everything = KeyBindings(), set(range(len(self._items)))

        def bind(*names: str, to: Callable[[], object], complaint: str = "") -> None:
            def handle(_event: KeyPressEvent) -> None:
                self._complaint = complaint
                to()

            for name in names:
                keys.add(name)(handle)

        bind("down", "j", to=self._down)
        bind("up", "k", to=self._up)
        bind("pagedown", to=lambda: _repeat(self._down))
        bind("pageup", to=lambda: _repeat(self._up))
        bind(" ", to=lambda: self._ticked.symmetric_difference_update({self._at}))
        bind("a", to=self._toggle_all)
        bind("enter", to=lambda: self._finish(self._ticked, set()))
        bind("d", to=lambda: self._finish(set(), self._ticked))
        bind("x", to=lambda: self._finish(self._ticked, everything - self._ticked))
        bind("q", "escape", "c-c", to=lambda: self._app.exit(result=([], [])))
        bind("<any>", to=lambda: None, complaint=_("That key does nothing here."))
        return keys

    def _toggle_all(self) -> None:
        """Items that are out of date cannot be approved, so they are not ticked."""
        approvable = {at for at, item in enumerate(self._items) if not item.proposal.is_outdated}
        self._ticked = set() if approvable <= self._ticked else self._ticked | approvable

    def _finish(self, yes: set[int], no: set[int]) -> None:
        if not self._ticked:
            self._complaint = _("Nothing is ticked yet.")
            return
        approved, dismissed = ([self._items[at].pick for at in sorted(some)] for some in (yes, no))
        self._app.exit(result=(approved, dismissed))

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

    def _visible_rows(self) -> Iterator[tuple[str, str]]:
        for at in range(self._top, len(self._items)):
            yield from self._rows(at)[self._skipped if at == self._top else 0 :]

    def _body(self) -> StyleAndTextTuples:
        return [(style, f"{text}\n") for style, text in islice(self._visible_rows(), self._height())]

    def _footer(self) -> StyleAndTextTuples:
        counts = _("Item {number} of {total}. Ticked: {count}.").format(
            number=self._at + 1, total=len(self._items), count=len(self._ticked)
        )
        keys = _("↑ ↓ move · Space ticks · a ticks all · q goes back")
        ends = _("Ticked: Enter approves · d dismisses · x approves, and dismisses the rest")
        width = max(10, self._app.output.get_size().columns - 1)
        lines = (("reverse", sentences(counts, self._complaint)), ("", keys), ("", ends))
        rows = [(style, part) for style, text in lines for part in chop_cells(text, width)]
        return [(style, "\n" * bool(at) + text) for at, (style, text) in enumerate(rows)]


def _repeat(step: Callable[[], None]) -> None:
    for _time in range(_PAGE):
        step()
