"""Where an imported entry came from. It is kept in `source`, so it travels with the entry's file."""

import re
from pathlib import Path

from msgspec import Struct

from wellkept.formats.reading import Reading
from wellkept.formats.source import spelt
from wellkept.model import Draft, Entry, Scope
from wellkept.rules import names

# Formats whose records have no id, and whose file holds all of them. One of mem0's may be a single page.
FOLLOWED = ("claude-md", "agents-md", "claude-memory", "hermes", "markdown", "mcp-memory")


class Origin(Struct, frozen=True):
    """Spelt as `claude-md:docs/CLAUDE.md#fact-RECORD-ENTRY`."""

    format: str
    file: str
    kind: str  # what the import made of it
    record: str  # a digest of what the file said
    entry: str  # a digest of what was stored, which tells whether someone has edited it since

    def __str__(self) -> str:
        return f"{self.format}:{self.file}#{self.kind}-{self.record}-{self.entry}"


def origin_of(entry: Entry) -> Origin | None:
    found = re.fullmatch(r"([\w-]+):(.+)#(fact|note|excerpt)-(\w{8})-(\w{8})", entry.source)
    return Origin(*found.groups()) if found else None


def after_leaving(entry: Entry) -> str:
    """The source of an entry that an import has archived. Nobody chose to forget it, so it may come back."""
    return entry.source.partition(":")[0] + ":#left"


def has_left(entry: Entry) -> bool:
    return entry.archived and entry.source == after_leaving(entry)


def record_digest(draft: Draft) -> str:
    said = draft.title, draft.text, draft.paths, draft.tags, draft.pinned, draft.track, draft.scope
    return names.digest(ascii(said))[:8]


def entry_digest(entry: Entry) -> str:
    return names.digest(ascii((entry.title, entry.text, entry.paths)))[:8]


def file_name(reading: Reading, path: Path, scope: Scope) -> str:
    """The same on each of a person's machines, where it can be. Every project has a CLAUDE.md of its own."""
    if scope == "workspace" and (within := reading.within_workspace(path)):
        return spelt(within.as_posix())
    home = reading.home
    return spelt(f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else path.as_posix())
