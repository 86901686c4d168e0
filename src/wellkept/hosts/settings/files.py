"""A host's settings file. Change `data`, and nothing is written before `save`."""

import copy
import json
import re
import tomllib
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path
from typing import Any

import tomlkit

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.service.host_files import rewrite

_MARK = "\ufeff"


class SettingsFile:
    """JSON. It keeps its indentation, its line ends and any byte order mark."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.existed = path.exists()
        try:
            text = path.read_bytes().decode("utf-8") if self.existed else ""
            self._text = text.removeprefix(_MARK)
            self.data: Any = self._parse(self._text) if self._text.strip() else {}
        except (OSError, ValueError, RecursionError) as error:
            raise self._unusable(str(error)) from None
        self._mark = _MARK * text.startswith(_MARK)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._as_read = copy.deepcopy(self.get([], dict))

    def get(self, keys: list[str], kind: type) -> Any:
        """The `dict` or `list` at a path of keys; None if there is none."""
        value = self.get(keys[:-1], dict) if keys else self.data
        if keys and (value := (value or {}).get(keys[-1])) is None:
            return None
        if type(value) is not kind:
            place = ".".join(keys) or self.path.name
            raise self._unusable(_("`{key}` holds the wrong kind of value").format(key=place))
        return value

    def save(self) -> bool:
        """Whether there was a change to write."""
        # JSON may hold half a surrogate pair, which goes back as the escape that it was.
        return self.data != self._as_read and rewrite(
            self.path, (self._mark + self.render()).encode("utf-8", "backslashreplace")
        )

    def _parse(self, text: str) -> Any:
        data = json.loads(text)
        json.dumps(data, allow_nan=False)  # a number such as 1e999 could not be written back
        return data

    def render(self) -> str:
        body = self._text.rstrip()
        indented = re.search(r"\n([ \t]+)", body)
        text = json.dumps(self.data, indent=indented[1] if indented else 2, ensure_ascii=False)
        return text.replace("\n", self._newline) + (self._text[len(body) :] if body else "\n")

    def _unusable(self, cause: str) -> WellkeptError:
        message = _("Cannot edit {path}: {cause}. Nothing was changed; fix the file and try again.")
        return WellkeptError("INSTALL_FAILED", message.format(path=self.path, cause=cause))


class TomlFile(SettingsFile):
    """TOML, in which only the table `[parent.name]` and top-level numbers change. The layout stays."""

    def __init__(self, path: Path, parent: str, name: str) -> None:
        super().__init__(path)
        self._parent, self._name = parent, name

    def _parse(self, text: str) -> Any:
        return tomllib.loads(text)

    def render(self) -> str:
        """The result is read again, because tomlkit can move a user's keys into another table."""
        with suppress(ValueError):
            text, empty = self._with_numbers(self._with_table()), dict[str, Any]({self._parent: {}})
            if empty | tomllib.loads(text) == empty | self.data:
                return text
        raise self._unusable(_("`{key}` is not written as [{key}.NAME] tables").format(key=self._parent))

    def _with_numbers(self, text: str) -> str:
        """A new one goes on the first line, which no table can capture."""
        for key, value in self.data.items():
            if type(value) is int and key not in self._as_read:
                text = f"{key} = {value}{self._newline}{text}"
        for key, value in self._as_read.items():
            if type(value) is int and key not in self.data:
                text = re.sub(rf"(?m)^[ \t]*{re.escape(key)}[ \t]*=.*\n?", "", text, count=1)
        return text

    def _with_table(self) -> str:
        old, new = (data.get(self._parent, {}).get(self._name) for data in (self._as_read, self.data))
        text, newline = self._text, self._newline
        if old == new:
            return text
        if old is None:  # at the very end, it cannot capture anybody's keys
            table = tomlkit.dumps({self._parent: {self._name: new}}).replace("\n", newline)
            return text + (newline if text and not text.endswith("\n") else "") + table
        document: Any = tomlkit.parse(text)
        if new:
            changed = {key: value for key, value in new.items() if value != old.get(key)}
            table = document[self._parent][self._name]
            # New keys go above the comments at the table's end, which are about the next one.
            body = getattr(table.value, "body", [])
            comments = [body.pop() for _item in list(takewhile(lambda item: item[0] is None, reversed(body)))]
            table.update(changed)
            body.extend(reversed(comments))
            return tomlkit.dumps(document)
        del document[self._parent][self._name]
        # To tomlkit, the comments above the next table are part of ours. They stay where they were.
        lines, rest = (each.splitlines(keepends=True) for each in (text, tomlkit.dumps(document)))
        runs = SequenceMatcher(None, lines, rest, autojunk=False).get_matching_blocks()
        kept = {at for run in runs for at in range(run.a, run.a + run.size)}
        return "".join(line for at, line in enumerate(lines) if at in kept or line.lstrip()[:1] in ("", "#"))
