"""The pieces that the page's scripts draw, as JSON: buttons, choices, paging and styled lines."""

from collections.abc import Iterable
from typing import Any

from wellkept.locales import _
from wellkept.rules.lines import Line, Span
from wellkept.rules.text import visible

Json = dict[str, Any]


def button(label: str, do: str, **request: object) -> Json:
    return {"label": label, "request": {"do": do, **request}}


def form_button(label: str, form: str, **params: str) -> Json:
    return {"label": label, "form": {"form": form, **params}}


def link(label: str, section: str, **filters: str) -> Json:
    return {"label": label, "go": {"section": section, **filters}}


def options(labels: dict[Any, str]) -> list[Json]:
    return [{"value": value, "label": label} for value, label in labels.items()]


def paging(offset: int, size: int, shown: int, total: int | None = None, *, more: bool = False) -> Json:
    """The range that is shown and the neighbouring offsets. `more` is used if the `total` is unknown."""
    more = more if total is None else offset + shown < total
    if total is None and not more:
        total = offset + shown
    summary = _("{first}–{last} of many") if total is None else _("{first}–{last} of {total}")
    return {
        "summary": summary.format(first=offset + 1, last=offset + shown, total=total) if shown else "",
        "previous": max(0, offset - size) if offset else None,
        "next": offset + shown if more else None,
    }


def json_lines(lines: Iterable[Line], buttons: Iterable[Json] = ()) -> list[Json]:
    """Styled lines, with hidden characters spelt out. The buttons are attached to the last line."""
    found: list[Json] = [
        {"kind": line[0].style, "pieces": [Span(visible(piece.text), piece.style) for piece in line]}
        for line in lines
    ]
    if buttons := list(buttons):
        found[-1]["buttons"] = buttons
    return found
