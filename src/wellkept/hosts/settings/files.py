"""A host's settings file, changed one value at a time so that its user's own lines stay as they are."""

import codecs
import json
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from wellkept.errors import WellkeptError
from wellkept.hosts.settings import json_text, toml_text
from wellkept.hosts.settings.json_text import Key
from wellkept.locales import _
from wellkept.service.host_files import rewrite


class SettingsFile:
    """A JSON file. Nothing is written before `save`."""

    EMPTY = "{}\n"

    def __init__(self, path: Path) -> None:
        self.path = path
        self.existed = path.exists()
        try:
            data = path.read_bytes() if self.existed else b""
            self._encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
            self.text = data.decode(self._encoding)
            if not self.text.strip():
                self.text = self.EMPTY
            self._as_read = self.text
            self.get([], dict)
        except (OSError, ValueError, RecursionError) as error:
            raise self.unusable(str(error)) from None

    def unusable(self, cause: str) -> WellkeptError:
        message = _("Cannot edit {path}: {cause}. Nothing was changed; mend the file and try again.")
        return WellkeptError("INSTALL_FAILED", message.format(path=self.path, cause=cause))

    def get(self, path: Sequence[str], kind: type[Any]) -> Any:
        """The `dict` or `list` at a path of keys; None if there is none."""
        value = self._parsed()
        for depth in range(len(path) + 1):
            if type(value) is not (kind if depth == len(path) else dict):
                place = ".".join(path[:depth]) or self.path.name
                raise self.unusable(_("`{key}` holds the wrong kind of value").format(key=place))
            if depth < len(path) and (value := value.get(path[depth])) is None:
                break
        return value

    def _parsed(self) -> Any:
        return json.loads(self.text)

    def put(self, path: Sequence[Key], value: Any) -> None:
        self.text = json_text.put(self.text, path, value)

    def remove(self, path: Sequence[Key]) -> None:
        self.text = json_text.remove(self.text, path)

    def save(self) -> bool:
        """Whether there was a change to write."""
        return self.text != self._as_read and rewrite(self.path, self.text.encode(self._encoding))


class TomlFile(SettingsFile):
    """A TOML file. Each edit is parsed again, and refused unless it changed exactly what was meant."""

    EMPTY = ""

    def _parsed(self) -> Any:
        return tomllib.loads(self.text)

    def put(self, path: Sequence[Key], value: Any) -> None:
        keys = list(map(str, path))
        if not isinstance(value, dict):
            self._accept(toml_text.set_key(self.text, keys, value), keys, value)
        elif value:  # an empty table needs no header: its first member's implies it
            self._accept(toml_text.add_table(self.text, keys, value), keys, value)

    def remove(self, path: Sequence[Key]) -> None:
        keys = list(map(str, path))
        self._accept(toml_text.remove_table(self.text, keys), keys, None)

    def _accept(self, text: str, keys: list[str], value: Any) -> None:
        with suppress(tomllib.TOMLDecodeError):
            old, new = self._parsed(), tomllib.loads(text)
            _take(old, keys)
            if _take(new, keys) == value and new == old:
                self.text = text
                return
        raise self.unusable(_("`{key}` is not written as [{key}.NAME] tables").format(key=keys[0]))


def _take(table: dict[str, Any], keys: list[str]) -> Any:
    for key in keys[:-1]:
        table = table.setdefault(key, {})
    return table.pop(keys[-1], None)
