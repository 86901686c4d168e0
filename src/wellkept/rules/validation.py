"""Checking and normalising a caller's input before it becomes an entry."""

import re
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from wellkept.config import Config
from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import TRACKS, Draft
from wellkept.rules import names
from wellkept.rules.text import MAX_TITLE, first_line, split_list, tidy, units
from wellkept.rules.times import parse_last_day, today

MAX_TAGS = 16
MAX_TAG = 32
MAX_CUES = 32
MAX_CUE = 200
MAX_PATHS = 32
MAX_PATH = 260
MAX_MATCHES = 20
MAX_QUERY = 10_000
MAX_RESULTS = 1000
LAST_TIME = 253_402_300_799_999  # the end of the year 9999

_CONTROL = "[\x00-\x1f\x7f-\x9f]"

T = TypeVar("T")


def invalid(message: str) -> WellkeptError:
    return WellkeptError("INVALID_INPUT", message)


def typed(record: msgspec.Struct) -> None:
    """Check a record's fields against their annotations, which a Python caller may have ignored."""
    try:
        msgspec.json.decode(msgspec.json.encode(record), type=type(record))
    except UnicodeEncodeError:
        raise invalid(_("The text is not valid Unicode: it holds half a surrogate pair.")) from None
    except (msgspec.ValidationError, TypeError) as error:
        cause = re.sub(r"`\$\.(?:draft\.)?", "`", str(error))
        raise invalid(_("Invalid input: {cause}").format(cause=cause)) from None


def converted(value: object, shape: type[T], *, strict: bool = True) -> T:
    """Plain data from a host or a page, as a record."""
    try:
        return msgspec.convert(value, shape, strict=strict)
    except msgspec.ValidationError as error:
        raise invalid(_("Invalid input: {cause}").format(cause=error)) from None


def clean_draft(draft: Draft, config: Config) -> Draft:
    text = clean_text(draft.text, config)
    if draft.id is not None and not names.is_id(draft.id):
        raise invalid(_("An id is one line of at most 128 characters."))
    times = draft.created_at, draft.updated_at, draft.archived_at
    if not all(0 <= (time or 0) <= LAST_TIME for time in times):
        raise invalid(_("A time lies outside the years 1970 to 9999."))
    counts = draft.version, draft.recall_count, draft.last_recalled
    if not all(0 <= (count or 0) <= LAST_TIME for count in counts):
        raise invalid(_("A version or recall count is out of range."))
    title = clean_title(draft.title) if draft.title.strip() else first_line(text)
    return msgspec.structs.replace(
        draft,
        text=text,
        title=title,
        tags=clean_tags(draft.tags),
        cues=clean_cues(draft.cues),
        paths=clean_paths(draft.paths),
        expires=clean_expires(draft.expires),
    )


def clean_text(text: str, config: Config) -> str:
    check_size(len(text), config)
    if not (text := tidy(text)):
        raise invalid(_("The text is empty."))
    return text


def clean_title(title: str) -> str:
    title = tidy(title)
    if not 0 < len(title) <= MAX_TITLE:
        message = _("A title has 1 to {limit} characters; this one has {length}.")
        raise invalid(message.format(limit=MAX_TITLE, length=len(title)))
    return title


def clean_tags(tags: Sequence[str]) -> tuple[str, ...]:
    unique = tuple(dict.fromkeys(tag.strip() for tag in tags))
    if len(unique) > MAX_TAGS:
        raise invalid(_("An entry takes at most {limit} tags.").format(limit=MAX_TAGS))
    if any(not 0 < units(tag) <= MAX_TAG or re.search(_CONTROL, tag) for tag in unique):
        raise invalid(_("A tag has 1 to {limit} characters and no control characters.").format(limit=MAX_TAG))
    return unique


def clean_cues(cues: Sequence[str]) -> tuple[str, ...]:
    return _lines("cues", cues, MAX_CUES, MAX_CUE)


def clean_paths(paths: Sequence[str]) -> tuple[str, ...]:
    patterns = [each for line in paths for each in split_list("paths", line)]
    return _lines("paths", patterns, MAX_PATHS, MAX_PATH)


def _lines(key: str, values: Sequence[str], most: int, longest: int) -> tuple[str, ...]:
    unique = tuple(dict.fromkeys(filter(None, map(str.strip, values))))
    if len(unique) > most or any(len(each) > longest or re.search(_CONTROL, each) for each in unique):
        message = _("`{key}` takes at most {count} items, each one line of at most {limit} characters.")
        raise invalid(message.format(key=key, count=most, limit=longest))
    return unique


def clean_expires(text: str) -> str:
    try:
        return parse_last_day(text)
    except ValueError:
        message = _("`expires` is no date, or an ambiguous one. Write it like {today}, or say never.")
        raise invalid(message.format(today=today())) from None


def check_size(size: int, config: Config) -> None:
    if size > config.max_file_bytes:
        message = _("The entry is larger than maxFileBytes ({limit} bytes). Split it; nothing was stored.")
        raise invalid(message.format(limit=config.max_file_bytes))


def check_query(text: str, limit: int | None = None, track: str | None = None) -> None:
    if track not in (None, *TRACKS):
        raise invalid(_("The track must be user or agent."))
    if len(text) > MAX_QUERY:
        raise invalid(_("A query has at most {limit} characters.").format(limit=MAX_QUERY))
    if re.search("[\ud800-\udfff]", text):
        raise invalid(_("The text is not valid Unicode: it holds half a surrogate pair."))
    if limit is not None and limit < 1:
        raise invalid(_("The limit must be at least 1."))
