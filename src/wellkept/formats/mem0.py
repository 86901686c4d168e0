"""mem0's JSON with any of its top-level keys, and OpenMemory's backup."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Raw, Struct

from wellkept.formats import json_records, source
from wellkept.formats.reading import Place, Reading
from wellkept.locales import _
from wellkept.model import SCOPES, Draft, Entry
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.times import iso, now

LIST_KEYS = ("results", "memories", "facts", "")
ZIP_MAGIC = b"PK\x03\x04"
_PROJECT_MARKS = ("workspace_key", "project", "project_id", "repo", "repository")


class _Record(Struct, frozen=True):
    memory: str | None = None
    content: str | None = None  # OpenMemory's name for it
    metadata: dict[str, Any] | None = None
    categories: list[Any] | None = None
    user_id: Any = None
    app_id: Any = None
    created_at: Any = None
    updated_at: Any = None
    expiration_date: Any = None
    replaced_by: Any = None
    state: str = "active"


def read(reading: Reading) -> None:
    people = set()
    for place, raw in _records(reading):
        with reading.record(place):
            record = json_records.decode(raw, _Record)
            expires = reading.time(record.expiration_date, place)
            expired = expires is not None and expires < now()
            if expired or record.replaced_by or record.state != "active":
                reading.remark(_("Left out: replaced, expired or no longer active."), place)
            elif reading.add(_draft(reading, record, place), place) and record.user_id:
                people.add(str(record.user_id))
    if len(people) > 1:
        reason = _("It mixes the memories of several users: {count}.").format(count=len(people))
        reading.remark(reason)


def _records(reading: Reading) -> Iterator[tuple[Place, Raw | bytes]]:
    if reading.path.suffix.lower() == ".jsonl":
        return json_records.line_records(reading)
    text = _from_backup(reading) if reading.magic.startswith(ZIP_MAGIC) else reading.text
    document = json_records.members(text)
    if json_records.member(document, "next"):
        reason = _("This is one page of a longer list. Import the rest too.")
        reading.remark(reason)
    array = next((document[name] for name in LIST_KEYS if name in document), None)
    return json_records.array_records(reading, text, array)


def _from_backup(reading: Reading) -> str:
    try:
        with (
            source.open_regular(reading.path, source.MAX_DATA_BYTES) as file,
            zipfile.ZipFile(file) as backup,
        ):
            packed = backup.getinfo("memories.json")
            source.check_size(packed.file_size, source.MAX_DATA_BYTES)
            with backup.open(packed) as memories:
                return source.decode(memories.read(packed.file_size))
    except (KeyError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise Unreadable(_("It is a zip file with no readable memories.json. Unpack it first.")) from None


def _draft(reading: Reading, record: _Record, place: Place) -> Draft:
    text = record.memory or record.content
    if text is None:
        raise Unreadable(_("It has no `{field}`.").format(field="memory"))
    metadata = record.metadata or {}

    def word(name: str) -> str | None:
        value = metadata.get(name)
        return value if isinstance(value, str) and value else None

    if metadata.get("scope") in SCOPES:  # as dsh-memento and we export it
        scope = metadata["scope"]
    else:
        # mem0's coding plugins keep the project in `app_id`; in OpenMemory that is the client program.
        of_project = (record.memory and record.app_id) or any(map(metadata.get, _PROJECT_MARKS))
        scope = "workspace" if of_project or word("scope") == "project" else reading.scope("user-global")
    listed = metadata.get("tags")
    tags = [word("category"), *(listed if isinstance(listed, list) else ()), *(record.categories or ())]
    return Draft(
        text=text,
        pinned=True,
        track="agent" if word("track") == "agent" else "user",
        scope=scope,
        project_path=word("workspace_key") if scope == "workspace" else None,
        preset=word("agent_key"),
        tags=tuple(tag for tag in tags if isinstance(tag, str)),
        source=word("source") or "mem0",
        created_at=reading.time(record.created_at, place),
        updated_at=reading.time(record.updated_at, place),
    )


def write(entries: Sequence[Entry]) -> str:
    """The same JSON as dsh-memento's `mem0` adapter writes."""
    facts = [
        {
            "memory": entry.text,
            "created_at": iso(entry.created_at),
            "updated_at": iso(entry.updated_at),
            "metadata": {
                "track": entry.track,
                "scope": entry.scope,
                "source": entry.source,
                "workspace_key": entry.project_path,
                "agent_key": entry.preset,
                "tags": entry.tags,
            },
        }
        for entry in entries
    ]
    return json_records.document({"plugin": "mem0", "facts": facts})
