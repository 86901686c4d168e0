"""Reading JSON one record at a time, so that a bad one is reported by its line and the rest are kept."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec
from msgspec import Raw

from wellkept.formats.reading import Place, Reading
from wellkept.formats.source import MAX_RECORDS, LimitExceeded, check_record_count
from wellkept.locales import _
from wellkept.rules.entry_files import Unreadable

T = TypeVar("T")
_KEYWORDS = ("track", "scope", "confidence", "type", "state")
_MAX_VALUES = 25 * MAX_RECORDS  # tiny values would take far more memory than the file's size suggests


def looks_like_json(text: str) -> bool:
    return bool(re.match(r'\s*(\{|\[\s*[\[\]{"])', text))


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def parse(data: bytes | Raw) -> Any:
    try:
        return msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise _malformed(error) from None
    except RecursionError:
        raise Unreadable(_("It is nested too deeply.")) from None


def decode(data: bytes | Raw, shape: type[T]) -> T:
    return convert(parse(data), shape)


def convert(values: object, shape: type[T]) -> T:
    """One record in the given shape. A null counts as absent, and keywords may be in any letter case."""
    if isinstance(values, dict):
        values = {
            key: value.strip().lower() if key in _KEYWORDS and isinstance(value, str) else value
            for key, value in values.items()
            if value is not None
        }
    try:
        return msgspec.convert(values, shape, strict=False)
    except msgspec.ValidationError as error:
        raise _invalid_record(error) from None
    except UnicodeError as error:
        raise _malformed(error) from None


def _malformed(error: Exception, line: int | None = None) -> Unreadable:
    detail = re.search(r"malformed: ([^(]+) \(byte|was (truncated)", str(error))
    cause = detail[detail.lastindex or 0] if detail else type(error).__name__
    return Unreadable(_("It is not valid JSON ({cause}).").format(cause=cause), line)


def _invalid_record(error: msgspec.ValidationError) -> Unreadable:
    # Only the field's name is taken from the message, which may also quote its value.
    if missing := re.match(r"Object missing required field `(\w+)`", str(error)):
        return Unreadable(_("It has no `{field}`.").format(field=missing[1]))
    if wrong := re.search(r" - at `\$\.(\w+)[^`]*`$", str(error)):
        return Unreadable(_("Its `{field}` has a value that is not allowed there.").format(field=wrong[1]))
    return Unreadable(_("It is not a record of this format."))


def members(text: str) -> dict[str, Raw]:
    """The members of a whole document, unparsed. A bare array is the member with no name."""
    if text.count(",") > _MAX_VALUES:
        raise LimitExceeded(_("It has more than {limit} JSON values.").format(limit=_MAX_VALUES))
    data = encoded(text)
    try:
        if re.match(r"\s*\[", text):
            return {"": msgspec.json.decode(data, type=Raw)}
        return msgspec.json.decode(data, type=dict[str, Raw])
    except (msgspec.DecodeError, UnicodeError) as error:
        offset = re.search(r"\(byte (\d+)\)", str(error))
        line = data.count(b"\n", 0, int(offset[1]) if offset else len(data.rstrip())) + 1
        raise _malformed(error, line) from None
    except RecursionError:
        raise Unreadable(_("It is nested too deeply.")) from None


def member(document: dict[str, Raw], name: str) -> Any:
    return parse(document[name]) if name in document else None


def array_records(reading: Reading, text: str, array: Raw | None) -> Iterator[tuple[Place, Raw]]:
    """The items of an array within the document `text`, each with the line that it starts on."""
    if array is None or bytes(memoryview(array)[:1]) != b"[":
        raise Unreadable(_("It has no list of memories."))
    items = msgspec.json.decode(array, type=list[Raw])
    check_record_count(len(items))
    data, name = encoded(text), reading.place().path
    start, end, line = 0, data.find(array) + 1, 1
    for done, item in enumerate(items, 1):
        previous, start = start, data.find(item, end)
        end = start + len(item)
        line += data.count(b"\n", previous, start)
        reading.report_progress(done, len(items))
        yield Place(name, line), item


def export_records(reading: Reading, schema: str) -> Iterator[tuple[Place, Raw]]:
    """The `entries` of a document that must declare this `schema`."""
    document = members(reading.text)
    if member(document, "schema") != schema:
        raise Unreadable(_("Its `schema` is not {schema}, the one this release reads.").format(schema=schema))
    return array_records(reading, reading.text, document.get("entries"))


def line_records(reading: Reading) -> Iterator[tuple[Place, bytes]]:
    """The lines of a JSON Lines source that are not blank."""
    check_record_count(reading.text.count("\n") // 2)  # up to half of the lines may be blank
    lines, name = reading.text.split("\n"), reading.place().path
    for number, line in enumerate(lines, 1):
        reading.report_progress(number, len(lines))
        if line.strip():
            yield Place(name, number), encoded(line)


def document(value: object) -> str:
    """JSON as we write it."""
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode("utf-8") + "\n"
