"""Reading YAML front matter with every scalar as a string, and changing one key without the others."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from wellkept.locales import _
from wellkept.rules.entry_files import Unreadable

MAX_DEPTH = 20

Value = str | bool | tuple[str, ...]

_OPENING = re.compile(r"\ufeff?\s*---[ \t]*(?:\r\n?|\n)")
_CLOSING = re.compile(r"(?<![^\r\n])---[ \t]*(?:\r\n?|\n|\Z)")
_LINE_BREAK = "\r\n|[\r\n\x85\u2028\u2029]"  # as libyaml counts lines
_PLAIN = re.compile(r"(?:[^\W\d]|/)[\w ./()+-]*(?<! )|\d{4}-\d\d-\d\dT[\d:.]+Z|\w{8}(?:-\w{4}){3}-\w{12}")
_NOT_STRINGS = frozenset(("true", "false", "yes", "no", "on", "off", "y", "n", "null"))


class Field(Struct, frozen=True):
    value: str | tuple[str, ...] | None  # None for a mapping or an alias
    line: int
    start: tuple[int, int]  # line and column within the front matter
    end: tuple[int, int]
    is_whole: bool = True  # false if `value` lacks items that YAML took for something other than text

    @property
    def items(self) -> tuple[str, ...]:
        """The value as a list, in which a single text is the only item."""
        return (self.value,) if isinstance(self.value, str) else self.value or ()


class Document(Struct, frozen=True):
    """A file in four parts that join to give it back. Field names are in lower case."""

    opening: str
    head: str
    closing: str
    body: str
    fields: dict[str, Field]


def split(content: str) -> Document:
    opening = _OPENING.match(content)
    if not opening:
        return Document("", "", "", content.removeprefix("\ufeff"), {})
    first_line = opening[0].count("\n") + 1
    closing = _CLOSING.search(content, opening.end())
    if not closing:
        raise Unreadable(_("the front matter has no closing `---` line"), first_line - 1)
    head = content[opening.end() : closing.start()]
    return Document(opening[0], head, closing[0], content[closing.end() :], _fields(head, first_line))


def compose(fields: Mapping[str, Value | None], body: str) -> str:
    head = "".join(f"{_as_yaml(key, value)}\n" for key, value in fields.items() if value is not None)
    return f"---\n{head}---\n\n{body}\n"


def patch(content: str, fields: Mapping[str, Value | None], body: str | None = None) -> str:
    """Set keys (None removes one) and the body. Other keys, comments and line ends stay as they are."""
    document = split(content)
    if not document.opening:
        return compose(fields, document.body.strip() if body is None else body)
    newline = "\r\n" if document.opening.endswith("\r\n") else "\n"
    head = document.head
    starts = [0, *(found.end() for found in re.finditer(_LINE_BREAK, head))]
    present = {key: document.fields[key.lower()] for key in fields if key.lower() in document.fields}
    indent = " " * min((field.start[1] for field in document.fields.values()), default=0)

    def indented(key: str, value: Value) -> str:
        return _as_yaml(key, value).replace("\n", newline + indent)

    for key, field in sorted(present.items(), key=lambda item: item[1].start, reverse=True):
        start, end = (starts[line] + column for line, column in (field.start, field.end))
        end = start + len(head[start:end].rstrip())
        value = fields[key]
        if value is None:
            head = head[:start] + head[end:].removeprefix(newline + indent)
        else:
            head = head[:start] + indented(key, value) + head[end:]
    for key, value in fields.items():
        if key not in present and value is not None:
            head += indent + indented(key, value) + newline
    if body is None:
        return document.opening + head + document.closing + document.body
    return document.opening + head + f"---\n\n{body}\n".replace("\n", newline)


def _as_yaml(key: str, value: Value) -> str:
    if isinstance(value, bool):
        return f"{key}: {str(value).lower()}"
    if isinstance(value, tuple):
        return f"{key}:" + ("".join(f"\n  - {_scalar(item)}" for item in value) or " []")
    return f"{key}: {_scalar(value)}"


def _scalar(text: str) -> str:
    """Unquoted if YAML 1.1 and 1.2 both read it as text, and otherwise a JSON string, which both accept."""
    if _PLAIN.fullmatch(text) and text.lower() not in _NOT_STRINGS:
        return text
    quoted = msgspec.json.encode(text).decode()
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", quoted
    )


def _fields(head: str, first_line: int) -> dict[str, Field]:
    import yaml  # it is slow to load, and is needed only for files that others have written

    try:
        # Reading events in place of nodes means that nothing recurses and no alias is expanded.
        return _top_level(yaml.parse(head, yaml.CBaseLoader), first_line)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark if "simple key" not in str(error.context) else error.context_mark
        reason = _("the front matter is not valid YAML ({cause})").format(cause=error.problem)
        if "alias" in str(error.context):
            reason = _("a value that starts with * must be in quotes")
        raise Unreadable(reason, first_line + (mark.line if mark else 0)) from None
    except (yaml.YAMLError, UnicodeError):
        raise Unreadable(_("the front matter holds a control character"), first_line) from None


def _top_level(events: Iterator[Any], first_line: int) -> dict[str, Field]:
    import yaml

    fields: dict[str, Field] = {}
    for event in events:
        if isinstance(event, yaml.MappingStartEvent):
            break
        if isinstance(event, yaml.NodeEvent):
            raise Unreadable(_("the front matter is not a list of `key: value` lines"), first_line)
    for key in events:
        if isinstance(key, yaml.MappingEndEvent):
            break
        mark: Any = key.start_mark
        line = first_line + mark.line
        if not isinstance(key, yaml.ScalarEvent):
            raise Unreadable(_("a front matter key is not plain text"), line)
        if key.value.lower() in fields:
            raise Unreadable(_("a front matter key is set twice"), line)
        value, end, is_whole = _value(events, line)
        fields[key.value.lower()] = Field(
            value, line, (mark.line, mark.column), (end.line, end.column), is_whole
        )
    list(events)  # an error may still follow
    return fields


def _value(events: Iterator[Any], line: int) -> tuple[str | tuple[str, ...] | None, Any, bool]:
    """The next value, the mark at which its text ends, and whether all of it is text."""
    import yaml

    first = next(events)
    end = first.end_mark
    if isinstance(first, yaml.ScalarEvent):
        return "" if not first.style and first.value in ("", "~", "null") else first.value, end, not first.tag
    items, is_whole = [], isinstance(first, yaml.SequenceStartEvent)
    depth = int(isinstance(first, yaml.CollectionStartEvent))
    while depth:
        event = next(events)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise Unreadable(_("the front matter is nested over {limit} deep").format(limit=MAX_DEPTH), line)
        is_whole &= depth <= 1 and not getattr(event, "tag", None) and not isinstance(event, yaml.AliasEvent)
        if depth == 1 and isinstance(event, yaml.ScalarEvent):
            items.append(event.value)
        if event.end_mark.index != event.start_mark.index:  # a block's end is empty, and lies past comments
            end = event.end_mark
    return tuple(items) if isinstance(first, yaml.SequenceStartEvent) else None, end, is_whole
