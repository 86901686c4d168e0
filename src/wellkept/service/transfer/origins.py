"""How an import names the records and files that its entries came from."""

from pathlib import Path

from wellkept.formats.reading import Candidate, Reading
from wellkept.formats.source import spelt
from wellkept.model import Entry, Scope
from wellkept.rules import names
from wellkept.rules.origin import Origin as Origin
from wellkept.rules.origin import entry_digest as entry_digest
from wellkept.rules.origin import origin_of as origin_of
from wellkept.rules.secrets import find_secret

# Formats whose records have no id, and whose file holds all of them. One of mem0's may be a single page.
FOLLOWED = ("claude-md", "agents-md", "claude-memory", "hermes", "markdown", "mcp-memory")


def after_leaving(entry: Entry) -> str:
    """The source of an entry that an import has archived. Nobody chose to forget it, so it may come back."""
    return entry.source.partition(":")[0] + ":removed"


def has_left(entry: Entry) -> bool:
    return entry.archived and entry.source == after_leaving(entry)


def record_digest(reading: Reading, record: Candidate) -> str:
    """A note is known by its file, since its title and tags depend on the folder that was imported."""
    draft, file = record.draft, record.place.file
    said: object = draft.text, draft.title, draft.paths, draft.tags, draft.pinned, draft.track
    if record.mark:
        said = said, draft.expires
    if file and record.body is not None:
        said = file_name(reading, file, draft.scope), reading.contents[file]
    return names.digest(ascii((said, draft.scope)))[:8]


def file_name(reading: Reading, path: Path, scope: Scope) -> str:
    """The same on each of a person's machines, where it can be. Every project has a CLAUDE.md of its own."""
    name, home = path.as_posix(), reading.home
    if scope == "workspace" and (within := reading.within_workspace(path)):
        name = within.as_posix()
    elif path.is_relative_to(home):
        name = f"~/{path.relative_to(home).as_posix()}"
    return names.digest(name)[:12] if find_secret(name) or "|" in name else spelt(name)


def path_of(reading: Reading, name: str) -> Path:
    """Where the file of that name would be on this machine."""
    return reading.home / name[2:] if name.startswith("~/") else Path(reading.options.workspace or "", name)
