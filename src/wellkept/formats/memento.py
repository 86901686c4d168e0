"""dsh-memento: its SQLite database (schemas 1 to 4) and its `memory-export-v1` JSON."""

import re
from collections.abc import Sequence
from pathlib import Path

import apsw
from msgspec import Struct
from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.formats import json_records
from wellkept.formats.database_copy import open_copy
from wellkept.formats.native import Count
from wellkept.formats.reading import Place, Reading
from wellkept.locales import _
from wellkept.model import Draft, Entry, Scope, Track, Usage
from wellkept.rules import names
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.times import iso, now

SCHEMA = "memory-export-v1"
SQLITE_MAGIC = b"SQLite format 3\x00"
MAX_EXPORTED = 1000
_NEWEST_SCHEMA = 4
_UUID4 = r"(?i)[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"


class Record(Struct, frozen=True, kw_only=True, rename="camel"):
    id: str | None = None
    track: Track
    scope: Scope
    workspace_key: str | None = None
    agent_key: str | None = None
    text: str
    source: str | None = None
    tags: tuple[str, ...] | None = None
    version: Count = 1
    created_at: float | str | None = None
    updated_at: float | str | None = None
    last_recalled: float | str | None = None
    recall_count: Count = 0
    session_id: str | None = None


_COLUMNS = dict(zip(Record.__struct_fields__, Record.__struct_encode_fields__, strict=True))


def read(reading: Reading) -> None:
    if reading.is_folder:
        _read_database(reading, reading.path / "memory.db")
    elif reading.magic == SQLITE_MAGIC:
        _read_database(reading, reading.path)
    else:
        for place, raw in json_records.export_records(reading, SCHEMA):
            with reading.record(place):
                _add(reading, json_records.decode(raw, Record), place)


def _read_database(reading: Reading, path: Path) -> None:
    try:
        with open_copy(path) as db:
            _read_tables(reading, db, reading.place(path).path)
    except (apsw.Error, UnicodeDecodeError) as error:
        cause = type(error).__name__
        raise Unreadable(_("The database is damaged ({cause}).").format(cause=cause)) from None


def _read_tables(reading: Reading, db: apsw.Connection, name: str) -> None:
    # Tables only: a view could be made to run for ever.
    tables = {table for (table,) in db.execute("SELECT name FROM sqlite_schema WHERE rootpage > 0")}
    if not {"meta", "entries"} <= tables:
        raise Unreadable(_("It is a SQLite database, but not dsh-memento's."))
    version = str(db.execute("SELECT value FROM meta WHERE key = 'schema_version' LIMIT 1").get)
    if version not in map(str, range(1, _NEWEST_SCHEMA + 1)):
        reason = _(
            "Its schema version is {version}; 1 to {newest} are known. Import its JSON export instead."
        )
        shown = version if version.isdecimal() else "?"
        raise Unreadable(reason.format(version=shown, newest=_NEWEST_SCHEMA))
    present = {row[1] for row in db.execute("PRAGMA table_info(entries)")}
    columns = [column for column in _COLUMNS if column in present]
    for number, *values in db.execute(f"SELECT {', '.join(['rowid', *columns])} FROM entries ORDER BY rowid"):
        place = Place(name, number)
        with reading.record(place):
            row = {_COLUMNS[column]: value for column, value in zip(columns, values, strict=True)}
            row["tags"] = json_records.parse(json_records.encoded(str(row.get("tags") or "[]")))
            _add(reading, json_records.convert(row, Record), place)
    pending = "SELECT count(*) FROM proposals WHERE status = 'pending'"
    if "proposals" in tables and (waiting := db.execute(pending).get):
        reason = _("Proposals left out because they were never approved: {count}.").format(count=waiting)
        reading.remark(reason, Place(name))


def _add(reading: Reading, record: Record, place: Place) -> None:
    draft = Draft(
        id=record.id,
        text=record.text,
        pinned=True,
        track=record.track,
        scope=record.scope,
        # A global entry also records the folder that it was written in, which means nothing.
        project_path=record.workspace_key or None if record.scope == "workspace" else None,
        preset=record.agent_key or "",
        tags=record.tags or (),
        source=record.source or "dsh-memento",
        created_at=reading.time(record.created_at, place),
        updated_at=reading.time(record.updated_at, place),
        version=max(record.version, 1),
        session=record.session_id,
        recall_count=record.recall_count,
        last_recalled=reading.time(record.last_recalled, place),
    )
    reading.add(draft, place)


def write(facts: Sequence[Entry], budgets: Sequence[Usage]) -> str:
    if len(facts) > MAX_EXPORTED:
        message = _(
            "dsh-memento imports at most {limit} entries, and there are {count}. Nothing was exported."
        )
        raise WellkeptError("INVALID_INPUT", message.format(limit=MAX_EXPORTED, count=len(facts)))
    entries = [replace(record(fact), id=_as_uuid(fact.id)) for fact in facts]
    head = {"plugin": "dsh-memento", "schema": SCHEMA, "exportedAt": iso(now())}
    return json_records.document({**head, "budgets": budgets, "entries": entries})


def record(entry: Entry) -> Record:
    """An entry in dsh-memento's shape."""
    return Record(
        id=entry.id,
        track=entry.track,
        scope=entry.scope,
        workspace_key=workspace_key(entry.project_path),
        agent_key=entry.preset,
        text=entry.text,
        source=entry.source or "wellkept",
        tags=entry.tags,
        version=entry.version,
        created_at=max(entry.created_at, 0),
        updated_at=max(entry.updated_at, 0),
        last_recalled=entry.last_recalled,
        recall_count=entry.recall_count,
        session_id=entry.session,
    )


def workspace_key(project_path: str) -> str:
    """dsh-memento spells a Windows folder in lower case, with backslashes."""
    return project_path.lower().replace("/", "\\") if names.is_windows_path(project_path) else project_path


def _as_uuid(id: str) -> str:
    """dsh-memento accepts only UUID v4, so any other id becomes one that is the same at every export."""
    return id if re.fullmatch(_UUID4, id) else names.new_id(id)
