"""What installing has changed in a host's settings besides our entries, so that it can be put back."""

from pathlib import Path
from typing import Any

import msgspec

from wellkept.hosts.caller import install_record
from wellkept.hosts.settings.files import SettingsFile
from wellkept.service.host_files import rewrite


class Record:
    """Maps a file's path or a setting's dotted name to what was there before, which is None for nothing."""

    def __init__(self, home: Path, host: str) -> None:
        self.path = install_record(home, host)
        try:
            kept = msgspec.json.decode(self.path.read_bytes(), type=dict[str, Any] | list[str])
        except (FileNotFoundError, msgspec.DecodeError):
            kept = {}
        # The first release kept only a list of what it had made.
        self._before: dict[str, Any] = kept if isinstance(kept, dict) else dict.fromkeys(kept)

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
        rewrite(self.path, msgspec.json.encode(self._before))
        return is_changed
