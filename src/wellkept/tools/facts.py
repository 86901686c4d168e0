"""`memory` and `memory_recall`, with dsh-memento's results."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from wellkept.locales import _
from wellkept.model import Draft, Entry, Stored
from wellkept.rules.operations import Add, Consolidate, Operation, Remove, Replace
from wellkept.rules.text import one_line
from wellkept.search.text.snippets import snippet
from wellkept.service.memory import Memory
from wellkept.tools import results
from wellkept.tools.records import Facts, Recall, triggers
from wellkept.tools.results import PAGE_BYTES, Item, Result, describe_freshness, freshness
from wellkept.tools.schema import require

if TYPE_CHECKING:
    from wellkept.service.learning.past import Dsh

MAX_ENTRIES = 1000
_WHOLE_NOTE_CHARS = 1000  # a longer note would crowd out the other matches


def operation(call: Facts) -> Operation:
    text, match = call.text or "", call.match or ""
    fields: dict[str, Any] = {"track": call.track, "scope": call.scope, **triggers(call)}
    if call.action == "add":
        require(call, "text")
        fields["scope"] = call.scope or "workspace"
        return Add(Draft(text=text, pinned=True, tags=call.tags or (), **fields))
    if call.action == "replace":
        require(call, "match", "text")
        return Replace(match, text, call.tags, **fields)
    if call.action == "remove":
        require(call, "match")
        return Remove(match, track=call.track, scope=call.scope)
    require(call, "matches", "text")
    return Consolidate(call.matches or (), text, call.tags, **fields)


def written(memory: Memory, call: Facts, stored: Stored) -> Result:
    entry = stored.entries[0]
    usage = memory.usage(entry.track, entry.scope)
    value = {"action": call.action, "ok": True, "entry": _public(entry), "usage": msgspec.to_builtins(usage)}
    earlier = [change.before for change in stored.changes if change.before]
    if call.action == "replace":
        value["previous"] = _brief(earlier[0] if earlier else entry)
    merged = [_brief(old) for old in earlier if old.id != entry.id]
    if call.action == "consolidate":
        value["removed"] = merged
    done = {
        "add": _("Added {id} to {layer}. Budget: {used}/{limit}."),
        "replace": _("Replaced {id} in {layer}. Budget: {used}/{limit}."),
        "remove": _("Removed {id} from {layer}. Budget: {used}/{limit}."),
        "consolidate": _("Consolidated into {id} in {layer}. Merged: {count}. Budget: {used}/{limit}."),
    }
    unchanged = _("Already stored as {id} in {layer}; nothing changed. Budget: {used}/{limit}.")
    sentence = (done[call.action] if stored.changes else unchanged).format(
        id=entry.short_id, layer=_layer(entry), count=len(merged), used=usage.used, limit=usage.limit
    )
    return results.written_result(memory, stored, value, sentence)


def query(memory: Memory, call: Facts) -> Result:
    text = call.text or ""
    limit = min(call.limit or memory.config.max_entries_per_query, MAX_ENTRIES)
    found = memory.query(text, track=call.track, scope=call.scope, limit=limit, recall=False)
    value, shown = _matches(memory, found.entries, found.total, text, PAGE_BYTES)
    return Result({"action": "query", "ok": True, **value}, shown)


def recall(memory: Memory, call: Recall, dsh: "Dsh | None") -> Result:
    from wellkept.tools.past_sessions import recall_history

    query, limit = call.query.strip(), min(call.memory_limit, MAX_ENTRIES)
    value, shown = {"entries": [], "total": 0, "truncated": False}, ""
    if query:
        literal = memory.query(query, limit=MAX_ENTRIES, recall=False)
        ranked = [hit.entry for hit in memory.search(query, limit=limit + 1, recall=False)]
        joined = _literal_first(literal.entries, ranked)
        total = max(literal.total, len(joined))
        value, shown = _matches(memory, joined[:limit], total, query, PAGE_BYTES // 2)
    past, said = recall_history(memory, query, call.history_limit, dsh)
    return Result({"ok": True, "memory": value, "history": past}, f"{shown}\n\n{said}".lstrip())


def _literal_first(literal: Sequence[Entry], ranked: Sequence[Entry]) -> list[Entry]:
    """Entries that contain the exact query come before other hits. Each group is in the order of rank."""
    rank = {entry.id: place for place, entry in enumerate(ranked)}
    first = sorted(literal, key=lambda entry: rank.get(entry.id, len(rank)))
    return list({entry.id: entry for entry in (*first, *ranked)}.values())


def _matches(
    memory: Memory, entries: Sequence[Entry], total: int, query: str, room: int
) -> tuple[dict[str, Any], str]:
    items = results.page(entries, lambda entry: _match(memory, entry, query), room)
    excerpts = {item.entry.id for item in items if "excerpt" in item.value}
    memory.recalled([item.entry for item in items], excerpts)
    truncated = len(items) < total
    if not items:
        heading = results.nothing_found(memory)
    elif truncated:
        heading = _("Memory matches: {count} of {total}. Narrow the query to see the others.")
    else:
        heading = _("Memory matches: {count}")
    lines = [heading.format(count=len(items), total=total), *(item.text for item in items)]
    value = {"entries": [item.value for item in items], "total": total, "truncated": truncated}
    return value, "\n".join(lines)


def _match(memory: Memory, entry: Entry, query: str) -> Item:
    value = _public(entry) | freshness(memory, entry)
    remarks = f"{_layer(entry)}; {describe_freshness(value)}"
    text = entry.text
    if not entry.pinned:
        if len(text) > _WHOLE_NOTE_CHARS:
            value |= {"text": snippet(text, query), "excerpt": True}
            remarks += "; " + _("an excerpt, memory_get has it all")
        value["title"] = entry.title
        text = f"{entry.title}: {value['text']}"
    return Item(entry, value, one_line(f"- {entry.short_id} ({remarks}) · {text}"))


def _layer(entry: Entry) -> str:
    return f"{entry.track}/{entry.scope}"


def _brief(entry: Entry) -> dict[str, Any]:
    return {"id": entry.id, "text": entry.text}


def _public(entry: Entry) -> dict[str, Any]:
    more = {"track": entry.track, "scope": entry.scope, "source": entry.source, "tags": list(entry.tags)}
    return _brief(entry) | more
