"""What the tools' results have in common.

Stored text only ever appears inside one line or as the very end of a result, so it cannot pass for
another item or for something that wellkept said.
"""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Entry, Stored
from wellkept.rules.snapshot import title_line
from wellkept.rules.text import one_line
from wellkept.rules.times import DAY, now
from wellkept.service.memory import Memory

# DSH moves a result of about 50 KB to a file and Codex cuts one at about 40 KB.
PAGE_BYTES = 30_000
TITLES_FOR_NO_HIT = 20
# A model is not told whether a person or a setting refused.
_OUTCOMES = {"unavailable": "unavailable", "inbox-full": "unavailable", "cancelled": "cancelled"}


class Result(Struct, frozen=True):
    """A tool's answer. Some hosts give the model the value and others the text, so each is complete."""

    value: dict[str, Any]
    text: str
    is_error: bool = False
    throws: bool = False  # DSH should raise the text; `memory` and `memory_recall` return their failures


class Item(Struct, frozen=True):
    """One entry in a list of them."""

    entry: Entry
    value: Any
    text: str


def page(entries: Iterable[Entry], show: Callable[[Entry], Item], room: int = PAGE_BYTES) -> list[Item]:
    """As many whole items as fit. The caller says how many are left."""
    items: list[Item] = []
    for item in map(show, entries):
        room -= len(item.text.encode("utf-8")) + 1
        if room < 0 and items:
            break
        items.append(item)
    return items


def nothing_found(memory: Memory) -> str:
    """List titles when a search finds nothing. Without them, a model concludes that nothing is stored."""
    found = memory.list(pinned=False, limit=TITLES_FOR_NO_HIT)
    if not found.total:
        return _("No memory matches.")
    heading = _("No memory matches. These notes exist; memory_get reads one:")
    if found.total > len(found.entries):
        heading = _("No memory matches. Try other words, or memory_list for all {total} titles. The newest:")
    return "\n".join([heading.format(total=found.total), *map(title_line, found.entries)])


def project_or_global(entry: Entry) -> str:
    return "project" if entry.scope == "workspace" else "global"


def freshness(memory: Memory, entry: Entry) -> dict[str, Any]:
    """The fields that tell whether an entry may be outdated: its age, and cited files that are gone."""
    fields: dict[str, Any] = {"ageDays": max(0, now() - entry.updated_at) // DAY}
    if vanished := memory.vanished(entry):
        fields["vanished"] = vanished
    return fields


def describe_freshness(fields: dict[str, Any]) -> str:
    days = fields["ageDays"]
    age = _("age: {days} d").format(days=days) if days else _("updated today")
    return age + describe_vanished(fields.get("vanished", []))


def describe_vanished(files: list[str]) -> str:
    if not files:
        return ""
    return "; " + _("may be outdated, cites files that are gone: {files}").format(files=", ".join(files))


def written_result(memory: Memory, stored: Stored, value: dict[str, Any], sentence: str) -> Result:
    """A write's result, with the older entries that it may have made redundant."""
    lines = [one_line(sentence)]
    if not stored.changes:
        value["unchanged"] = True
    if related := memory.related(stored):
        value["related"] = [
            {"id": other.entry.id, "title": other.entry.title, "relation": other.relation}
            for other in related
        ]
        value["advice"] = _(
            "Check these older entries. If the new text takes the place of one, archive that one "
            "(memory_forget); both may also be true:"
        )
        lines.append(value["advice"])
        for other in related:
            relation = _("nearly the same") if other.relation == "repeats" else _("similar")
            lines.append(one_line(f"- {other.entry.short_id} ({relation}) · {other.entry.title}"))
    return Result(value, "\n".join(lines))


def failure(error: WellkeptError) -> tuple[dict[str, Any], str]:
    """An error's value and text."""
    details = error.details
    value: dict[str, Any] = {"code": error.code, "message": error.message}
    if error.code == "WRITE_DENIED":
        value["outcome"] = _OUTCOMES.get(details.get("outcome", ""), "rejected")
    if "used" in details:
        value["usage"] = {key: details[key] for key in ("track", "scope", "used", "limit")}
    value |= {key: details[key] for key in ("proposal", "candidates", "sample") if key in details}
    return value, f"{error.code}: {one_line(error.message)}"
