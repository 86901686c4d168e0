"""Lists and counts that a person browses, and that the search index cannot give."""

from typing import Literal, Unpack

from msgspec.structs import replace

from wellkept.model import Page
from wellkept.rules.filters import Filters
from wellkept.rules.text import folded
from wellkept.service.client import enter
from wellkept.service.memory import Memory
from wellkept.service.use import never_used

State = Literal["archived", "unused", "expired", "missing"]


def in_state(memory: Memory, state: State, text: str, limit: int, **filters: Unpack[Filters]) -> Page:
    """The entries in a state that contain `text`, which is matched as a substring."""
    if state == "unused":
        return never_used(memory, limit, text, **filters)
    if state == "archived":
        filters["archived"] = True
        if text:
            return memory.query(text, limit=limit, recall=False, **filters)
        return memory.list(limit=limit, **filters)
    candidates = memory.missing() if state == "missing" else memory.expired()
    with enter(memory, look=False) as access:
        wanted = access.narrowed(**filters)
    found = [
        entry
        for entry in candidates
        if wanted.admits(replace(entry, archived_at=None))
        and folded(text) in folded(f"{entry.title}\n{entry.text}")
    ]
    return Page(tuple(found[:limit]), len(found))


def count_waiting_parts(memory: Memory) -> int:
    """How many yes-or-no answers the inbox needs. Unlike in `Memory.waiting`, each part of a batch counts."""
    with enter(memory, look=False) as access:
        items = access.ledger.proposals.items(access.inbox_view)
    return sum(len(variants[-1].plan.units) for variants in items.values())
