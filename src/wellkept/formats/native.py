"""Our own export: every field of every entry, the archive included."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from wellkept.formats import json_records
from wellkept.formats.reading import Reading
from wellkept.model import Confidence, Draft, Entry, Scope, Track
from wellkept.rules.times import iso, now

SCHEMA = "wellkept-export-v1"
Count = Annotated[int, Meta(ge=0, le=2**53)]


class _Record(Struct, frozen=True, kw_only=True, rename="camel"):
    id: str
    title: str = ""
    text: str
    pinned: bool = False
    track: Track
    scope: Scope
    project_path: str = ""
    preset: str = ""
    tags: tuple[str, ...] = ()
    confidence: Confidence = "medium"
    cues: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    expires: str = ""
    source: str = ""
    created_at: str | None = None
    updated_at: str | None = None
    archived_at: str | None = None
    version: Count = 1
    session: str | None = None
    recall_count: Count = 0
    last_recalled: str | None = None
    not_secret: bool = False


_TIMES = ("created_at", "updated_at", "archived_at", "last_recalled")


def read(reading: Reading) -> None:
    for place, raw in json_records.export_records(reading, SCHEMA):
        with reading.record(place):
            record = json_records.decode(raw, _Record)
            fields = {name: getattr(record, name) for name in _Record.__struct_fields__}
            fields |= {name: reading.time(fields[name], place) for name in _TIMES}
            if record.archived_at and fields["archived_at"] is None:
                fields["archived_at"] = now()  # an unclear date must not take it out of the archive
            fields["project_path"] = record.project_path or None
            reading.add(Draft(**fields), place)


def write(entries: Sequence[Entry]) -> str:
    records = []
    for entry in entries:
        fields = {name: getattr(entry, name) for name in _Record.__struct_fields__}
        fields |= {name: iso(fields[name]) for name in _TIMES if fields[name] is not None}
        records.append(_Record(**fields))
    return json_records.document({"schema": SCHEMA, "exportedAt": iso(now()), "entries": records})
