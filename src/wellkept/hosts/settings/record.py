"""What installing has changed in a host's settings besides our entries, so that it can be put back."""

from pathlib import Path
from typing import Any

import msgspec

from wellkept.hosts.caller import install_record
from wellkept.hosts.settings.files import SettingsFile
from wellkept.service.host_files import rewrite


class Record:
    """Maps a file's path or a setting's dotted name to what was there before, which is None for nothing.

    One file holds such a map for each of the host's folders. `moved` is this one's, or "" for the usual one.
    """

    def __init__(self, home: Path, host: str, moved: str, likeliest: str) -> None:
        """An older record is for one folder, which it does not name. It is taken to be `likeliest`."""
        self._path, self._moved = install_record(home, host), moved
        self.folders: dict[str, dict[str, Any]] = {}
        self.is_guess = False
        if self._path.exists():
            kept = self._read()
            self.is_guess = "folders" not in kept
            self.folders = {likeliest: kept} if self.is_guess else kept["folders"]
        self._before = self.folders.get(moved, {})

    def _read(self) -> dict[str, Any]:
        try:
            kept = msgspec.json.decode(self._path.read_bytes(), type=dict[str, Any] | list[str])
        except msgspec.DecodeError:
            kept = {}
        # The first release kept only a list of what it had made.
        return kept if isinstance(kept, dict) else dict.fromkeys(kept)

    def put(self, file: SettingsFile, keys: list[str], value: Any) -> None:
        parent = file.get(keys[:-1], dict)
        self._before[".".join(keys)] = parent.get(keys[-1])
        parent[keys[-1]] = value

    def put_default(self, file: SettingsFile, keys: list[str], value: Any) -> None:
        if file.get(keys, type(value)) is None:
            self.put(file, keys, value)

    def put_back(self, file: SettingsFile, keys: list[str], value: Any) -> None:
        """A setting that no longer has our `value` has become the user's, and stays."""
        name = ".".join(keys)
        if name in self._before and (parent := file.get(keys[:-1], dict) or {}).get(keys[-1]) == value:
            if self._before[name] is None:
                del parent[keys[-1]]
            else:
                parent[keys[-1]] = self._before[name]

    def append(self, file: SettingsFile, keys: list[str], item: str) -> None:
        self._before[".".join([*keys, item])] = None
        file.get(keys, list).append(item)

    def take_out(self, file: SettingsFile, keys: list[str], item: str) -> None:
        if ".".join([*keys, item]) in self._before and item in (items := file.get(keys, list) or []):
            items.remove(item)

    def has_made(self, file: SettingsFile) -> bool:
        return str(file.path) in self._before

    def save(self, file: SettingsFile) -> bool:
        """Write a settings file and this record. False if the file needed no change."""
        if not file.existed:
            self._before[str(file.path)] = None
        is_changed = file.save()
        self.folders[self._moved] = self._before
        self._write()
        return is_changed

    def drop(self) -> None:
        """Forget this folder, whose settings have been put back."""
        self.folders.pop(self._moved, None)
        self._write()

    def _write(self) -> None:
        if self.folders:
            rewrite(self._path, msgspec.json.encode({"folders": self.folders}))
        else:
            self._path.unlink(missing_ok=True)
