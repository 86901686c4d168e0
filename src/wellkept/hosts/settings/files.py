"""A host's settings file. Change `data`, and nothing is written before `save`."""

import copy
import json
import tomllib
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import tomlkit

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.service.host_files import rewrite


class SettingsFile:
    """JSON, written as Claude Code and Codex write it themselves."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.existed = path.exists()
        try:
            self._text = path.read_bytes().decode("utf-8-sig") if self.existed else ""
            self.data: Any = self._parse(self._text) if self._text.strip() else {}
        except (OSError, ValueError, RecursionError) as error:
            raise self._unusable(str(error)) from None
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
            self.path, self._render().encode("utf-8", "backslashreplace")
        )

    def _parse(self, text: str) -> Any:
        data = json.loads(text)
        json.dumps(data, allow_nan=False)  # a number such as 1e999 could not be written back
        return data

    def _render(self) -> str:
        return json.dumps(self.data, indent=2, ensure_ascii=False) + "\n"

    def _unusable(self, cause: str) -> WellkeptError:
        message = _("Cannot edit {path}: {cause}. Nothing was changed; mend the file and try again.")
        return WellkeptError("INSTALL_FAILED", message.format(path=self.path, cause=cause))


class TomlFile(SettingsFile):
    """TOML, in which only the table `[parent.name]` changes. Comments and layout stay."""

    def __init__(self, path: Path, parent: str, name: str) -> None:
        super().__init__(path)
        self._parent, self._name = parent, name

    def _parse(self, text: str) -> Any:
        return tomllib.loads(text)

    def _render(self) -> str:
        """The result is read again, because tomlkit can move a user's keys into another table."""
        with suppress(ValueError):
            text, empty = self._edited(), dict[str, Any]({self._parent: {}})
            if empty | tomllib.loads(text) == empty | self.data:
                return text
        raise self._unusable(_("`{key}` is not written as [{key}.NAME] tables").format(key=self._parent))

    def _edited(self) -> str:
        old, new = (data.get(self._parent, {}).get(self._name) for data in (self._as_read, self.data))
        text, newline = self._text, "\r\n" if "\r\n" in self._text else "\n"
        if old is None:  # at the very end, it cannot capture anybody's keys
            table = tomlkit.dumps({self._parent: {self._name: new}}).replace("\n", newline)
            return text + (newline if text and not text.endswith("\n") else "") + table
        document: Any = tomlkit.parse(text)
        if new:
            changed = {key: value for key, value in new.items() if value != old.get(key)}
            document[self._parent][self._name].update(changed)
            return tomlkit.dumps(document)
        del document[self._parent][self._name]
        # To tomlkit, the comments above the next table are part of ours. They stay where they were.
        lines, rest = (each.splitlines(keepends=True) for each in (text, tomlkit.dumps(document)))
        runs = SequenceMatcher(None, lines, rest, autojunk=False).get_matching_blocks()
        kept = {at for run in runs for at in range(run.a, run.a + run.size)}
        return "".join(line for at, line in enumerate(lines) if at in kept or line.lstrip()[:1] in ("", "#"))
