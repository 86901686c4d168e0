"""Markdown notes, one to a file, as Obsidian, basic-memory and people keep them."""

import re
import textwrap
from collections.abc import Collection, Sequence
from pathlib import Path

from wellkept.formats.links import check_links
from wellkept.formats.reading import Place, Reading
from wellkept.formats.source import is_markdown, spelt
from wellkept.locales import _
from wellkept.model import Draft
from wellkept.rules.markdown import front_matter
from wellkept.rules.markdown.front_matter import Document, Field, Unreadable

_CREATED = ("createdat", "created", "created_at", "date created", "date")
_UPDATED = ("updatedat", "updated", "updated_at", "modified", "date modified", "lastmod")


def read(reading: Reading) -> None:
    files = reading.files(reading.path) if reading.is_folder else [reading.path]
    notes = [path for path in files if is_markdown(path) or not reading.is_folder]
    if others := len(files) - len(notes):
        reason = _("Files that are not Markdown stay behind: {count}.").format(count=others)
        reading.remarks.append(reading.place().problem(reason))
    read_notes(reading, notes, files, "markdown")


def read_notes(reading: Reading, notes: Sequence[Path], linkable: Collection[Path], source: str) -> None:
    names = {spelt(name).lower() for path in linkable for name in (path.name, path.stem)}
    bodies = []
    for done, path in enumerate(notes, 1):
        reading.report_progress(done, len(notes))
        place = reading.place(path)
        with reading.record(place):
            content = reading.text_of(path)
            document = _split(reading, content, place)
            draft = _draft(reading, document, path, place, source)
            line = content.count("\n", 0, len(content) - len(document.body.lstrip())) + 1
            if draft is None:
                reading.remarks.append(place.problem(_("Left out: it is empty.")))
            elif reading.add(draft, place, text_line=line if draft.text == document.body.strip() else None):
                names |= {draft.title.lower(), *map(str.lower, _words(document.fields.get("aliases")))}
                bodies.append((path, document.body.strip(), line))
    for path, body, line in bodies:
        check_links(reading, path, body, line, names if reading.is_folder else None)


def _split(reading: Reading, content: str, place: Place) -> Document:
    try:
        return front_matter.split(content)
    except Unreadable as error:
        # Models often write front matter that is not quite YAML. The note is still worth having.
        reason = _("Kept as plain text, because {reason}.").format(reason=error.reason)
        reading.remarks.append(Place(place.path, error.line).problem(reason))
        return Document("", "", "", content, {})


def _draft(reading: Reading, document: Document, path: Path, place: Place, source: str) -> Draft | None:
    fields = {**_nested(document, "metadata"), **document.fields}

    def text(*keys: str) -> str:
        values = (fields[key].value for key in keys if key in fields)
        return next((value.strip() for value in values if isinstance(value, str) and value.strip()), "")

    def time(keys: Sequence[str]) -> int | None:
        key = next((key for key in keys if text(key)), None)
        return reading.time(text(key), Place(place.path, fields[key].line)) if key else None

    body, description = document.body.strip(), text("description", "summary")
    if description not in body:
        body = f"{description}\n\n{body}".strip()
    heading = re.match(r"\s*# +(\S.*)", document.body)
    title = text("title", "name") or (heading[1] if heading else "")
    if not (body or title):
        return None
    created, updated = time(_CREATED), time(_UPDATED)
    if created is None and updated is None and reading.inline is None:
        updated = reading.time(path.stat().st_mtime, place)
    kind = text("type").lower()
    tags = [tag.removeprefix("#") for tag in _words(fields.get("tags"))]
    is_local = text("scope").lower() in ("project", "workspace")
    return Draft(
        title=title or spelt(path.stem),
        text=body or title,
        track="user" if kind in ("user", "feedback") else "agent",
        scope="workspace" if is_local else reading.scope("workspace"),
        tags=(*tags, kind) if kind not in ("", "note") else tuple(tags),
        source=source,
        created_at=updated if created is None else created,
        updated_at=created if updated is None else updated,
    )


def _words(field: Field | None) -> Sequence[str]:
    value = (field.value if field else None) or ()
    return [word.strip() for word in (re.split("[,，]| (?=#)", value) if isinstance(value, str) else value)]


def _nested(document: Document, key: str) -> dict[str, Field]:
    """The fields of a block under `key`, where Claude Code keeps a memory's type and date."""
    field = document.fields.get(key)
    if field is None or field.value is not None:
        return {}
    block = textwrap.dedent("\n".join(document.head.split("\n")[field.start[0] + 1 : field.end[0] + 1]))
    try:
        return front_matter.split("\n" * (field.line - 1) + f"---\n{block}\n---\n").fields
    except Unreadable:
        return {}
