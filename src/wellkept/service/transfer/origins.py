"""How an import names the records and files that its entries came from."""

from pathlib import Path

from wellkept.formats.reading import Candidate, Reading
from wellkept.formats.source import decoded_name
from wellkept.model import Entry, Scope
from wellkept.rules import names
from wellkept.rules.secrets import find_secret

# A second import of these formats updates and archives entries, since the source holds all of its records.
# Formats with ids need no such tracking, and a mem0 file may be only one page of many.
TRACKED_FORMATS = ("claude-md", "agents-md", "claude-memory", "hermes", "markdown", "mcp-memory")


def removed_source(entry: Entry) -> str:
    """The `source` for an entry that an import archives. Nobody chose to forget it, so it may come back."""
    return entry.source.partition(":")[0] + ":removed"


def was_removed(entry: Entry) -> bool:
    return entry.archived and entry.source == removed_source(entry)


def record_digest(reading: Reading, record: Candidate, file_name: str) -> str:
    """A note is identified by its file, since its title and tags depend on which folder was imported."""
    draft, file = record.draft, record.place.file
    content: object = draft.text, draft.title, draft.paths, draft.tags, draft.pinned, draft.track
    if record.mark:
        content = content, draft.expires
    if file and record.body is not None:
        content = file_name, reading.contents[file]
    return names.digest(ascii((content, draft.scope)))[:8]


def file_name(reading: Reading, path: Path, scope: Scope) -> str:
    """A name that is relative to the workspace or the home folder, so it fits all of a person's machines."""
    name, home = path.as_posix(), reading.home
    if scope == "workspace" and (within := reading.within_workspace(path)):
        name = within.as_posix()
    elif path.is_relative_to(home):
        name = f"~/{path.relative_to(home).as_posix()}"
    return names.digest(name)[:12] if find_secret(name) or "|" in name else decoded_name(name)


def path_of(reading: Reading, name: str) -> Path:
    """Where the file of that name would be on this machine."""
    return reading.home / name[2:] if name.startswith("~/") else Path(reading.options.workspace or "", name)
