"""The MCP reference memory server's JSON Lines. Each entity becomes a note, with its relations."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct

from wellkept.formats import json_records
from wellkept.formats.reading import Place, Reading, as_tag
from wellkept.locales import _
from wellkept.model import Draft


class _Entity(Struct, frozen=True, tag_field="type", tag="entity", rename="camel"):
    name: str
    entity_type: str = ""
    observations: tuple[str, ...] = ()


class _Relation(
    Struct, frozen=True, tag_field="type", tag="relation", rename={"origin": "from", "kind": "relationType"}
):
    origin: str
    to: str
    kind: str


class _Note(Struct):
    place: Place
    tags: list[str] = []
    statements: list[str] = []


def recognises(text: str) -> bool:
    kind = r'(?i)"type"\s{0,4}:\s{0,4}"(entity|relation)"'
    fields = r'"(entityType|observations|relationType)"\s{0,4}:'
    start = text[:65536]
    is_graph = re.match(r'\s*\{\s*"entities"', start)
    return bool((is_graph or re.search(kind, start)) and re.search(fields, start))


def read(reading: Reading) -> None:
    notes: dict[str, _Note] = {}
    relations: list[tuple[Place, _Relation]] = []
    for place, raw, shape in _records(reading):
        with reading.record(place):
            record = json_records.decode(raw, shape)
            if isinstance(record, _Relation):
                if not reading.is_secret(_sentence(record), place):
                    relations.append((place, record))
            elif not reading.is_secret(record.entity_type, place):
                # Only the observation with a secret is left out, and not the whole entity.
                safe = [text for text in record.observations if not reading.is_secret(text, place)]
                note = notes.setdefault(record.name, _Note(place))
                note.tags.append(as_tag(record.entity_type))
                note.statements += safe
    entities = set(notes)
    for place, relation in relations:
        notes.setdefault(relation.origin, _Note(place)).statements.append(_sentence(relation))
        if not {relation.origin, relation.to} <= entities:
            reading.dead_links.append(place.problem(_("The relation names an entity that is not there.")))
    for name, note in notes.items():
        with reading.record(note.place):
            bullets = ("- " + text.strip().replace("\n", "\n  ") for text in note.statements if text.strip())
            draft = Draft(
                title=name,
                text="\n".join(dict.fromkeys(bullets)) or name,
                scope=reading.scope("workspace"),  # the file may be one project's, and does not say
                tags=tuple(note.tags),
                source="mcp-memory",
            )
            reading.add(draft, note.place)


def _records(reading: Reading) -> Iterator[tuple[Place, Raw | bytes, Any]]:
    """The records of the server's file, of a JSON array of them, or of an answer of its `read_graph`."""
    if not re.match(r'\s*(\[|\{\s*"(entities|relations)")', reading.text):
        yield from ((place, line, _Entity | _Relation) for place, line in json_records.line_records(reading))
        return
    document = json_records.members(reading.text)
    for name, shape in (("", _Entity | _Relation), ("entities", _Entity), ("relations", _Relation)):
        if name in document:
            for place, raw in json_records.array_records(reading, reading.text, document[name]):
                yield place, raw, shape


def _sentence(relation: _Relation) -> str:
    return f"{relation.origin} {relation.kind} {relation.to}"
