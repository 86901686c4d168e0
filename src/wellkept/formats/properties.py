"""Front matter as other tools write it. A reader takes the keys it knows, and the rest stays as text."""

import json
import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress

from wellkept.rules.entry_files import Unreadable
from wellkept.rules.markdown import front_matter
from wellkept.rules.markdown.front_matter import Document, Field

# Cursor writes `globs: **/*`, and models write `description: Note: ...`. Neither is YAML.
_UNQUOTED = r"""(?m)^([\w-]+:[ \t]+|[ \t]*- +(?=[*!{]))((?:[^\s"'|>[]|\[(?!.*["'])(?=.*\*)).*)$"""


class Properties:
    def __init__(self, content: str) -> None:
        self.content = content
        self.error: Unreadable | None = None
        try:
            document = _split(content)
        except Unreadable as error:
            self.error, document = error, Document("", "", "", content, {})
        self.fields = {**_nested(document, "metadata"), **document.fields}
        lines = content.split("\n")
        first = document.opening.count("\n")
        last = first + document.head.count("\n")
        self._head = dict(enumerate(lines[first:last], first + 1))
        self._body_line = last + 2 if document.opening else 1
        self.body = "\n".join(lines[self._body_line - 1 :])

    def value(self, *keys: str) -> str:
        """The value of the first of these keys that has a text."""
        key = self.key(*keys)
        return str(self.fields[key].value).strip() if key else ""

    def key(self, *keys: str) -> str:
        present = ((key, self.fields[key].value) for key in keys if key in self.fields)
        return next((key for key, value in present if isinstance(value, str) and value.strip()), "")

    def items(self, key: str) -> Sequence[str]:
        return self.fields[key].items if key in self.fields else ()

    def take(self, *keys: str) -> str:
        """Like `value`, and also removes the key from `rest`."""
        key = self.key(*keys) or keys[0]
        if key in self.fields and isinstance(self.fields[key].value, str):
            self.drop(key)
        return self.value(*keys)

    def drop(self, key: str) -> list[int]:
        """Remove a key's lines from `rest`, and return their numbers."""
        field = self.fields.get(key)
        if not field or field.value is None or not field.is_whole:
            return []
        lines = range(field.line, field.line + max(field.end[0] - field.start[0] + bool(field.end[1]), 1))
        return [number for number in lines if self._head.pop(number, None) is not None]

    @property
    def rest(self) -> str:
        """The front matter that no reader has taken."""
        return "\n".join(self._head.values()).strip().removesuffix("metadata:").strip()

    @property
    def with_line_numbers_kept(self) -> str:
        """`rest` and the body, with blank lines added so that each line keeps its number."""
        return "".join(self._head.get(number, "") + "\n" for number in range(1, self._body_line)) + self.body


def _split(content: str) -> Document:
    try:
        return front_matter.split(content)
    except Unreadable:
        with suppress(Unreadable):
            return front_matter.split(re.sub(_UNQUOTED, _quoted, content))
        raise


def _quoted(found: re.Match[str]) -> str:
    value = found[2].strip()
    is_list = value[0] + value[-1] == "[]"
    return found[1] + json.dumps(value[1:-1] if is_list else value, ensure_ascii=False)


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
