"""Where an imported entry came from. It is kept in `source`, so it travels with the entry's file."""

import re

from msgspec import Struct

from wellkept.model import Entry
from wellkept.rules import names


class Origin(Struct, frozen=True):
    """Written as `claude-md:fact:RECORD:ENTRY:docs/CLAUDE.md`."""

    format: str
    kind: str  # fact, note or excerpt
    record: str  # a digest of what the file said
    entry: str  # a digest of what was stored, which tells whether someone has edited it since
    files: tuple[str, ...]  # the imported files that hold it

    def __str__(self) -> str:
        return ":".join((self.format, self.kind, self.record, self.entry, "|".join(self.files)))


def origin_of(entry: Entry) -> Origin | None:
    found = re.fullmatch(r"([\w-]+):(fact|note|excerpt):(\w{8}):(\w{8}):(.+)", entry.source)
    return Origin(found[1], found[2], found[3], found[4], tuple(found[5].split("|"))) if found else None


def entry_digest(entry: Entry) -> str:
    return names.digest(ascii((entry.title, entry.text, entry.paths)))[:8]
