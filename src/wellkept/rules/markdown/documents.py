"""Writing an entry as a Markdown file, and reading it back."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from msgspec.structs import replace

from wellkept.locales import _
from wellkept.model import CONFIDENCES, GLOBAL, SCOPES, TRACKS, Entry, Scope, Track
from wellkept.rules import names
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.markdown import front_matter
from wellkept.rules.markdown.formatting import says_the_same
from wellkept.rules.markdown.front_matter import Document, Value
from wellkept.rules.text import first_line, split_list, tidy
from wellkept.rules.times import iso, parse_last_day, parse_time

OVERRULED = "screenOverruled"
_SCOPES: dict[str, Scope | None] = {"global": "user-global", "project": "workspace", "": None}
_SCOPES |= {scope: scope for scope in SCOPES}
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "": False}


T = TypeVar("T")


def render(entry: Entry) -> str:
    """A new file for an entry."""
    return front_matter.compose(_fields_of(entry), entry.text)


def _fields_of(entry: Entry) -> dict[str, Value | None]:
    """dsh-memory-lite's keys come first, in its order."""
    return {
        "archivedAt": None if entry.archived_at is None else iso(entry.archived_at),
        "id": entry.id,
        "title": None if entry.pinned and entry.title == first_line(entry.text) else entry.title,
        **place_fields(entry),
        "tags": entry.tags,
        "confidence": entry.confidence,
        "createdAt": iso(entry.created_at),
        "updatedAt": iso(entry.updated_at),
        "source": entry.source or None,
        "pinned": entry.pinned or None,
        "track": entry.track if entry.pinned or entry.track != "agent" else None,
        "agent": entry.preset or None,
        **trigger_fields(entry),
        OVERRULED: overruling(entry) if entry.not_secret else None,
    }


def trigger_fields(entry: Entry) -> dict[str, Value | None]:
    return {"cues": entry.cues or None, "paths": entry.paths or None, "expires": entry.expires or None}


def overruling(entry: Entry) -> str:
    """The value of `screenOverruled`: a digest, so that it lapses when the title or text changes."""
    return names.digest(f"{entry.title}\n{entry.text}")[:12]


def place_fields(entry: Entry) -> dict[str, Value | None]:
    """The keys that say which workspace a file belongs to. All workspaces share one archive folder."""
    if entry.workspace == GLOBAL:
        return {"scope": "global", "projectPath": None}
    return {"scope": "project", "projectPath": entry.project_path or None}


def parse(content: str, path: str, modified: int) -> Entry:
    """Read the file at `path` in the vault. `modified` stands in for the times that it lacks."""
    document = front_matter.split(content)
    text = tidy(document.body)
    title = _text(document, "title") or first_line(text)
    if not title:
        raise Unreadable(_("the file holds no text"))
    entry_id = _text(document, "id") or names.new_id(path)
    if not names.is_id(entry_id):
        raise Unreadable(_("`id` must be one line of at most 128 characters"), document.fields["id"].line)
    pinned = _FLAGS.get(_text(document, "pinned").lower())
    if pinned is None:
        raise Unreadable(_("`pinned` must be true or false"), document.fields["pinned"].line)
    created, updated = _date(document, "createdAt", parse_time), _date(document, "updatedAt", parse_time)
    created = next(time for time in (created, updated, modified) if time is not None)
    workspace, project_path = _place(document, path)
    confidence = _text(document, "confidence").lower()
    in_archive = names.workspace_at(path) is None
    entry = Entry(
        id=entry_id,
        title=title,
        text=text,
        path=path,
        pinned=pinned,
        track=_track(document, pinned),
        workspace=workspace,
        project_path=project_path,
        preset=_text(document, "agent"),
        tags=_items(document, "tags"),
        cues=_items(document, "cues"),
        paths=_items(document, "paths"),
        expires=_date(document, "expires", parse_last_day) or "",
        confidence=next((known for known in CONFIDENCES if known == confidence), "medium"),
        source=_text(document, "source"),
        created_at=created,
        updated_at=max(created, modified if updated is None else updated),
        archived_at=(_date(document, "archivedAt", parse_time) or modified) if in_archive else None,
        digest=names.digest(content),
    )
    overruled = _text(document, OVERRULED.lower())
    return replace(entry, not_secret=True) if overruled and overruled == overruling(entry) else entry


def is_same_version(one: Entry | None, other: Entry | None) -> bool:
    """Whether both are absent, or have the same approved bytes in the same scope, whatever their paths."""
    return (one and (one.digest, names.home_of(one))) == (other and (other.digest, names.home_of(other)))


def still_holds(content: str, entry: Entry) -> bool:
    """Whether a file is an entry's approved one, apart from its formatting."""
    try:
        return names.digest(content) == entry.digest or says_the_same(entry, parse(content, entry.path, 0))
    except Unreadable:
        return False


def in_format_of(file: str, before: Entry, after: Entry) -> str | None:
    """Apply a change to a file that its owner has reformatted, keeping their layout and their own keys."""
    old, new = _fields_of(before), _fields_of(after)
    fields = {key: value for key, value in new.items() if value != old[key]}
    fields |= place_fields(after) if after.archived else {}
    content = revise(after, file, fields, None if after.text == before.text else after.text)
    return content if still_holds(content, after) else None


def asked_place(approved: str, edited: str) -> tuple[Scope | None, str] | None:
    """The scope and directory that a file's keys name, if an edit has changed them."""
    old, new = front_matter.split(approved), front_matter.split(edited)
    scope, directory = _claim(new)
    if (scope, directory) == _claim(old):
        return None
    if scope not in _SCOPES:
        raise Unreadable(_("`scope` must be project or global"), new.fields["scope"].line)
    return _SCOPES[scope], directory


def was_forgotten(content: str) -> bool:
    """Whether a file was written for the archive, and not just moved there."""
    return "archivedat" in front_matter.split(content).fields


def succeed(before: Entry, after: Entry) -> Entry:
    """`after` as the next version of `before`, with what only the ledger knows carried over."""
    stays = after.archived or after.workspace == before.workspace
    return replace(
        after,
        id=before.id,
        workspace=before.workspace if stays else after.workspace,
        project_path=before.project_path if stays else after.project_path,
        created_at=before.created_at,
        updated_at=max(after.updated_at, before.updated_at),
        version=before.version + 1,
        session=before.session,
        recall_count=before.recall_count,
        last_recalled=before.last_recalled,
    )


def revise(entry: Entry, content: str, fields: Mapping[str, Value | None], text: str | None = None) -> str:
    """An entry's file with some fields or its text changed. A hand-written file gains its id and date."""
    document = front_matter.split(content)
    lacking: dict[str, Value] = {}
    if _text(document, "id") != entry.id:
        lacking["id"] = entry.id
    if not _text(document, "createdat"):
        lacking["createdAt"] = iso(entry.created_at)
    return front_matter.patch(content, {**lacking, **fields}, text)


def _text(document: Document, key: str) -> str:
    field = document.fields.get(key)
    if field is None:
        return ""
    if isinstance(field.value, str):
        return field.value.strip()
    if key == "source":
        return ""  # other note-taking tools keep lists under this name
    raise Unreadable(_("`{key}` must be plain text; put it in quotes").format(key=key), field.line)


def _date(document: Document, key: str, read: Callable[[str], T]) -> T | None:
    given = _text(document, key.lower())
    try:
        return read(given) if given else None
    except ValueError:
        reason = _("`{key}` is no date, or an ambiguous one; write it like 2026-10-20").format(key=key)
        raise Unreadable(reason, document.fields[key.lower()].line) from None


def _track(document: Document, pinned: bool) -> Track:
    given = _text(document, "track").lower() or ("user" if pinned else "agent")
    for track in TRACKS:
        if track == given:
            return track
    raise Unreadable(_("`track` must be user or agent"), document.fields["track"].line)


def _items(document: Document, key: str) -> tuple[str, ...]:
    field = document.fields.get(key)
    if field and not field.is_whole and key != "tags":  # other tools nest their tags
        raise Unreadable(_("`{key}` must be plain text; put it in quotes").format(key=key), field.line)
    value = (field.value if field else None) or ()
    items = split_list(key, value) if isinstance(value, str) else value
    return tuple(dict.fromkeys(filter(None, map(str.strip, items))))


def _claim(document: Document) -> tuple[str, str]:
    return _text(document, "scope").lower(), names.normal_path(_text(document, "projectpath"))


def _place(document: Document, path: str) -> tuple[str, str]:
    """The folder decides the workspace, except in the archive, where the front matter does."""
    claimed = names.normal_path(_text(document, "projectpath"))
    claimed_key = names.workspace_key(claimed) if claimed else names.UNKNOWN_WORKSPACE
    workspace = names.workspace_at(path)
    if workspace is None:
        workspace = GLOBAL if _SCOPES.get(_claim(document)[0]) == "user-global" else claimed_key
    return workspace, claimed if workspace == claimed_key else ""
