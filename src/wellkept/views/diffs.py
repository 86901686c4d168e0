"""A change as a diff. Every line of stored text gets a mark, so none can pass for one of ours."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from wellkept.model import Change, Entry
from wellkept.rules.approval import free_text_fields
from wellkept.rules.text import first_line, one_line, visible
from wellkept.views.lines import Line, Span, Style

MAX_MARKED = 2000  # marking words is quadratic, so longer lines go without


def diff(change: Change, *, context: int | None = None) -> list[Line]:
    """Lines that start with "+ ", "- " or two spaces; the first span's style says which, too.

    All of both texts is shown, unless `context` limits the unchanged lines around each difference.
    """
    before, after = (
        side if side and not (side.archived or side.missing) else None
        for side in (change.before, change.after)
    )
    if before is None and after is None:
        after = change.entry
    old_fields, new_fields = _fields(before, after), _fields(after, before)
    return [*compare(old_fields, new_fields, None), *compare(_body(before), _body(after), context)]


def _body(entry: Entry | None) -> list[str]:
    return visible(entry.text).split("\n") if entry else []


def _fields(entry: Entry | None, other: Entry | None) -> list[str]:
    """Front matter worth reading, under the file's own keys: whatever differs or is not the default."""
    if entry is None:
        return []
    own = _front_matter(entry)
    unset = dict.fromkeys(("tags", "agent", *entry.triggers), "") | {"confidence": "medium"}
    usual = _front_matter(other) if other else own | unset
    shown = [key for key in own if key != "title" and own[key] != usual[key]]
    if any(side and side.title != first_line(side.text) for side in (entry, other)):
        shown.insert(0, "title")
    fields = {key: own[key] for key in shown} | free_text_fields(entry)
    return [one_line(f"[{key}] {value}") for key, value in fields.items()]


def _front_matter(entry: Entry) -> dict[str, str]:
    return {
        "title": entry.title,
        "tags": ", ".join(entry.tags),
        **dict.fromkeys(("cues", "paths", "expires"), "") | entry.triggers,
        "confidence": entry.confidence,
        "pinned": str(entry.pinned).lower(),
        "track": entry.track,
        "scope": entry.scope,
        "projectPath": entry.project_path,
        "agent": entry.preset,
        "source": entry.source,
    }


def compare(old: list[str], new: list[str], context: int | None) -> Iterator[Line]:
    for kind, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        gone, come = old[old_from:old_to], new[new_from:new_to]
        if kind == "equal":
            yield from _unchanged(gone, context)
        elif len(gone) == len(come):
            pairs = [_marked(one, other) for one, other in zip(gone, come, strict=True)]
            yield from (removed for removed, _added in pairs)
            yield from (added for _removed, added in pairs)
        else:
            yield from ([Span(f"- {line}", "removed")] for line in gone)
            yield from ([Span(f"+ {line}", "added")] for line in come)


def _unchanged(lines: list[str], context: int | None) -> list[Line]:
    shown: list[Line] = [[Span(f"  {line}")] for line in lines]
    if context is not None and len(lines) > 2 * context + 1:
        shown[context : len(lines) - context] = [[Span("…", "quiet")]]
    return shown


def _marked(old: str, new: str) -> tuple[Line, Line]:
    """Two versions of a line, with the words that differ picked out."""
    one, other = (
        re.findall(r"[A-Za-z0-9_]+|.", line) if len(line) <= MAX_MARKED else [line] for line in (old, new)
    )
    removed, added = [Span("- ", "removed")], [Span("+ ", "added")]
    for kind, old_from, old_to, new_from, new_to in SequenceMatcher(None, one, other).get_opcodes():
        styles: tuple[Style, Style] = (
            ("removed", "added") if kind == "equal" else ("removed-word", "added-word")
        )
        removed.append(Span("".join(one[old_from:old_to]), styles[0]))
        added.append(Span("".join(other[new_from:new_to]), styles[1]))
    return removed, added
