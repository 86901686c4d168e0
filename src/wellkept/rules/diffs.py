"""A change as a diff. Every line of stored text gets a mark, so none can pass for one of ours."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from wellkept.locales import _
from wellkept.model import Change, Entry
from wellkept.rules import wording
from wellkept.rules.lines import Line, Span, Style
from wellkept.rules.text import first_line, one_line, visible

MAX_MARKED = 1000  # marking words is quadratic, so a longer stretch counts as changed as a whole
LONG_LINE = 70  # characters
_LABEL = re.compile(r"^\s*#{1,6} |[:：][*_]*\s*$|^\*\*[^*]+\*\*\s*$")


def diff(change: Change, *, context: int | None = None) -> list[Line]:
    """Lines that start with "+ ", "- " or two spaces; the first span's style says which, too.

    All that comes or goes is shown. `context` limits the unchanged lines around each difference, and
    with none at all, the unchanged sentences of a long line are left out too.
    """
    before, after = (
        side if side and not (side.archived or side.missing) else None
        for side in (change.before, change.after)
    )
    if before is None and after is None:
        after = change.entry
    text = list(compare(_body(before), _body(after), context))
    old, new = (_fields(side, other) for side, other in ((before, after), (after, before)))
    titles = [
        [one_line(_("Title: {title}").format(title=title)) for title in each]
        for each in _titles(before, after)
    ]
    return [*compare(titles[0], titles[1], None), *text, *map(_as_field, compare(old, new, None))]


def _as_field(line: Line) -> Line:
    """Style a field's line, so that it looks different from the entry's text."""
    return (
        [Span(line[0].text[:2], line[0].style), Span(line[0].text[2:], "field")] if len(line) == 1 else line
    )


def _body(entry: Entry | None) -> list[str]:
    return visible(entry.text).split("\n") if entry else []


def _titles(*sides: Entry | None) -> list[list[str]]:
    """A title is shown if it is more than the text's first line, unless it stays."""
    titles = [[side.title] if side else [] for side in sides]
    is_own = any(side and side.title != first_line(side.text) for side in sides)
    return titles if is_own and titles[0] != titles[1] else [[], []]


def _fields(entry: Entry | None, other: Entry | None) -> list[str]:
    """What differs from the other side. A heading names the kind and the place of a new entry."""
    if entry is None:
        return []
    plain = Entry(id="", title="", text="", pinned=entry.pinned, track=entry.track)
    own, usual = wording.described(entry), wording.described(other or plain)
    placed = {_("Applies to")} if other is None else set()
    shown = {
        name: value for name, value in own.items() if value not in ("", usual[name]) and name not in placed
    }
    return [one_line(_("{name}: {value}").format(name=name, value=value)) for name, value in shown.items()]


def compare(old: list[str], new: list[str], context: int | None) -> Iterator[Line]:
    steps = SequenceMatcher(None, old, new).get_opcodes()
    # One reworded stretch is clear by itself. Any other difference is shown with the heading above it.
    needs_place = [kind for kind, *_places in steps if kind != "equal"] != ["replace"]
    for kind, old_from, old_to, new_from, new_to in steps:
        gone, come = old[old_from:old_to], new[new_from:new_to]
        follows, leads = bool(old_from or new_from), (old_to, new_to) != (len(old), len(new))
        if kind == "equal" and context == 0:
            yield from _place(gone) if needs_place and leads else ()
        elif kind == "equal":
            yield from _unchanged(gone, context, follows or not leads, leads)
        elif len(gone) == len(come):
            pairs = [_marked(one, other, context == 0) for one, other in zip(gone, come, strict=True)]
            yield from (removed for removed, _added in pairs)
            yield from (added for _removed, added in pairs)
        else:
            yield from ([Span(f"- {line}", "removed")] for line in gone)
            yield from ([Span(f"+ {line}", "added")] for line in come)


def _place(lines: list[str]) -> list[Line]:
    """The heading or label that what follows stands under, or else the line before it."""
    filled = [line for line in lines if line.strip()]
    return [[Span(f"  {line}")] for line in (list(filter(_LABEL.search, filled)) or filled)[-1:]]


def _unchanged(lines: list[str], context: int | None, at_start: bool, at_end: bool) -> list[Line]:
    """Context is kept at those ends that touch a difference, and so is the heading above one."""
    shown: list[Line] = [[Span(f"  {line}")] for line in lines]
    if context is not None and (hidden := len(lines) - context * (at_start + at_end)) > 2:
        start = context * at_start
        labels = [at for at, line in enumerate(lines) if at_end and _LABEL.search(line)]
        heading = [shown[at] for at in labels[-1:] if start <= at < start + hidden]
        gap = Span(_("… {count} unchanged lines").format(count=hidden - len(heading)), "quiet")
        shown[start : start + hidden] = [*heading, [gap]]
    return shown


def _marked(old: str, new: str, brief: bool) -> tuple[Line, Line]:
    """Two versions of a line, with the words that differ picked out."""
    removed, added = [Span("- ", "removed")], [Span("+ ", "added")]
    stretches = list(_stretches(*(re.findall(r"[A-Za-z0-9_]+|.", line) for line in (old, new))))
    for at, (gone, come) in enumerate(stretches):
        styles: tuple[Style, Style] = ("removed-word", "added-word")
        if gone == come:
            styles = ("removed", "added")
            if brief and len(old) > LONG_LINE:
                gone = come = _near(gone, at > 0, at < len(stretches) - 1)
        removed.append(Span(gone, styles[0]))
        added.append(Span(come, styles[1]))
    return removed, added


def _near(same: str, at_start: bool, at_end: bool) -> str:
    """Only whole sentences are left out, for a "never" may stand anywhere in one."""
    sentences = re.split(r"(?<=[.!?] )(?![a-z])|(?<=[。！？])", same)
    if len(sentences) <= at_start + at_end or not "".join(sentences[at_start : len(sentences) - at_end]):
        return same
    return f"{sentences[0] * at_start}… {sentences[-1] * at_end}"


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Both lines in pieces that are the same or differ. Their common ends are set aside first."""
    start = _alike(old, new)
    end = _alike(old[start:][::-1], new[start:][::-1])
    gone, come = old[start : len(old) - end], new[start : len(new) - end]
    middle = [(gone, come)]
    if max(len(gone), len(come)) <= MAX_MARKED:
        middle = [
            (gone[a:b], come[c:d]) for _kind, a, b, c, d in SequenceMatcher(None, gone, come).get_opcodes()
        ]
    for one, other in ((old[:start],) * 2, *middle, (old[len(old) - end :],) * 2):
        if one or other:
            yield "".join(one), "".join(other)


def _alike(old: list[str], new: list[str]) -> int:
    """How many words both start with."""
    differing = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))
