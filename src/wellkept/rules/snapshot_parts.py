"""Making a snapshot fit a host that takes only so much text at once."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from wellkept.config import Config
from wellkept.rules.snapshot import CLOSING, Contents, render
from wellkept.rules.text import units


class Room(Struct, frozen=True):
    """A host's limit: at most `parts` texts, each of at most `size` UTF-8 bytes or UTF-16 units."""

    size: int
    parts: int = 1
    in_bytes: bool = True

    def measure(self, text: str) -> int:
        return len(text.encode()) if self.in_bytes else units(text)


def fit(contents: Contents, config: Config, room: Room) -> Contents:
    """Leave out as few whole items as will do: titles, then the project's oldest facts, then global ones."""
    notes, facts = contents.notes, sorted(contents.facts, key=lambda fact: fact.scope != "workspace")

    def without(count: int) -> Contents:
        left_out = tuple(facts[: max(0, count - len(notes))])
        ids = {fact.id for fact in left_out}
        kept = tuple(fact for fact in contents.facts if fact.id not in ids)
        return replace(
            contents, notes=notes[: max(0, len(notes) - count)], facts=kept, facts_left_out=left_out
        )

    def is_enough(count: int) -> bool:
        return len(split(render(without(count), config), room)) <= room.parts

    return contents if is_enough(0) else without(bisect_left(range(len(contents.shown)), True, key=is_enough))


def split(text: str, room: Room) -> list[str]:
    """Cut a snapshot into parts. A host may reorder them, so each repeats the tags and the last heading."""
    if room.measure(text) <= room.size:
        return [text]
    top, _blank, rest = text.partition("\n\n")
    body, _closing, after = rest.rpartition(f"\n{CLOSING}")
    top, bottom = f"{top}\n\n", f"\n{CLOSING}"
    space = room.size - room.measure(top + bottom + after)
    parts, heading, used = [list[str]()], "", 0
    for item in _items(body, room, space // 2):
        if not item or item.startswith("## "):
            heading = item
        size = room.measure(item) + 1
        if used + size > space:
            parts.append([heading] if heading not in ("", item) else [])
            used = room.measure(heading) + 1
        parts[-1].append(item)
        used += size
    framed = [top + "\n".join(part).strip("\n") + bottom for part in parts]
    return [*framed[:-1], framed[-1] + after]


def _items(body: str, room: Room, longest: int) -> Iterator[str]:
    """Each line with the indented ones under it. A piece of a very long fact stays indented."""
    for item in re.split(r"\n(?!    )", body):
        if room.measure(item) <= longest:
            yield item
        else:
            step = max(1, longest // 4)  # no character takes more than four
            yield from (("    " if at else "") + item[at : at + step] for at in range(0, len(item), step))
