"""The folder of Markdown files. Paths here are relative to it, with forward slashes."""

import errno
import os
import re
import stat
import sys
import unicodedata
from collections.abc import Collection
from itertools import accumulate
from pathlib import Path

from msgspec import Struct

from wellkept.config import Config
from wellkept.locales import _
from wellkept.rules import entry_files, names
from wellkept.rules.entry_files import Unreadable
from wellkept.store import files

ID_NAME = ".vault-id"  # by which its ledger knows a vault that has moved
LABEL_NAME = "project.json"

# A byte of a name that is not UTF-8 becomes a private-use character, which SQLite and JSON can hold.
_FROM_BYTES = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_TO_BYTES = {private: escaped for escaped, private in _FROM_BYTES.items()}


class VaultFile(Struct, frozen=True):
    """A file as it is now: its content, or why that cannot be had."""

    signature: int
    modified: int
    content: str = ""
    problem: str | None = None
    line: int | None = None

    @property
    def digest(self) -> str:
        return "unreadable" if self.problem else names.digest(self.content)


class Vault:
    def __init__(self, root: Path, config: Config) -> None:
        self.root = root
        self._config = config
        # For `projects/<key>`, its folder if a person has named or placed it otherwise.
        self.renamed: dict[str, str] = {}

    def locate(self, path: str) -> Path:
        """Names are UTF-8 on disk whatever the locale, so that a vault reads the same everywhere."""
        return Path(self._spell(path))

    def shown(self, path: str) -> str:
        """The whole path, for a person."""
        return str(self.root / self._on_disk(path))

    def path_of(self, listed: str) -> str:
        """Our path for one that the system gives."""
        path = name_of(listed)
        for ours, own in self.renamed.items():
            if f"{path}/".startswith(f"{own}/"):
                return ours + path[len(own) :]
        return path

    def _on_disk(self, path: str) -> str:
        folder = names.top_folder(path) if self.renamed else ""
        return self.renamed.get(folder, folder) + path[len(folder) :]

    def _spell(self, path: str) -> str:
        if not (path := self._on_disk(path)).isascii():
            path = os.fsdecode(path.translate(_TO_BYTES).encode("utf-8", "surrogateescape"))
        return f"{self.root}/{path}"

    def is_present(self) -> bool:
        """An empty mount point is no vault."""
        return any((self.root / name).exists() for name in (ID_NAME, "projects", "global", names.ARCHIVE))

    def project_keys(self) -> list[str]:
        return sorted(self.path_of(folder).removeprefix("projects/") for folder in self.project_folders())

    def project_folders(self, parent: str = "projects") -> list[str]:
        """As they are named on disk. A person may have gathered some in a folder that is no project's."""
        try:
            with os.scandir(self.root / parent) as found:
                listed = [item for item in found if item.is_dir() and item.name[0] != "."]
        except (FileNotFoundError, NotADirectoryError):
            return []
        folders = []
        for item in listed:
            folder = f"{parent}/{item.name}"
            if is_key(item.name) or os.path.lexists(Path(item.path, LABEL_NAME)):
                folders.append(folder)
            else:
                inside = (
                    [] if item.is_symlink() or not os.access(item, os.R_OK) else self.project_folders(folder)
                )
                folders += inside or ([folder] if parent == "projects" else [])
        return folders

    def folders(self) -> list[str]:
        return ["global", *map(names.folder_of, self.project_keys()), names.ARCHIVE]

    def check_folder(self, folder: str) -> None:
        """Nothing is read or written through a link, which could lead out of the vault."""
        for part in accumulate(self._on_disk(folder).split("/"), "{}/{}".format):
            if files.is_link(self.locate(part)):
                reason = _("it is a link, and links in the vault are not followed")
                raise OSError(errno.ELOOP, reason, str(self.locate(part)))

    def signatures(self, folder: str) -> dict[str, int]:
        """For each Markdown file in or below a top folder, a number that changes when the file does."""
        self.check_folder(folder)
        found: dict[str, int] = {}
        unvisited = [""]
        while unvisited:
            below = unvisited.pop()
            try:
                listing, more = files.list_folder(self.locate(f"{folder}/{below}"), entry_files.is_entry_name)
            except FileNotFoundError:
                continue
            unvisited += (f"{below}{name_of(name)}/" for name in more)
            # Converted in one piece, which for thousands of names is many times quicker.
            spelt = below + name_of("\0".join(listing)).replace("\0", f"\0{below}")
            found.update(zip(spelt.split("\0"), listing.values(), strict=False))
        if sys.platform == "win32":
            return {name: _at(f"{folder}/{name}", signature) for name, signature in found.items()}
        return found

    def absent(self, paths: Collection[str]) -> set[str]:
        """Those that their folder does not list. On Windows and macOS a lookup also finds other spellings."""
        folders = set(map(names.top_folder, paths))
        return set(paths) - {f"{folder}/{name}" for folder in folders for name in self.signatures(folder)}

    def signature(self, path: str) -> int | None:
        try:
            return _at(path, files.signature(os.lstat(self._spell(path))))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def read(self, path: str) -> VaultFile | None:
        file = self._spell(path)
        try:
            status = os.lstat(file)
        except (FileNotFoundError, NotADirectoryError):
            return None
        stamp = _at(path, files.signature(status)), min(max(status.st_mtime_ns // 1_000_000, 0), 2**47)
        if not stat.S_ISREG(status.st_mode):
            return VaultFile(*stamp, problem=_("it is a link, a pipe or a folder, not a regular file"))
        try:
            data = files.read_regular(file, entry_files.size_limit(path, self._config))
            return VaultFile(*stamp, entry_files.decode(data, path, self._config))
        except OSError as error:
            return VaultFile(*stamp, problem=error.strerror or type(error).__name__)
        except Unreadable as error:
            return VaultFile(*stamp, problem=error.reason, line=error.line)

    def digest(self, path: str) -> str | None:
        found = self.read(path)
        return found.digest if found else None


def _at(path: str, signature: int) -> int:
    """On Windows a rename changes none of a file's times, so there its place is part of its signature."""
    # Signatures are summed, and `hash` is so nearly additive that a swap of two names could keep the sum.
    return int(names.digest(f"{signature} {path}")[:15], 16) if sys.platform == "win32" else signature


def is_key(name: str) -> bool:
    return re.fullmatch("[0-9a-f]{12}", name) is not None


def name_of(listed: str) -> str:
    """The inverse of `Vault.locate` for a listed name."""
    try:
        name = os.fsencode(listed).decode("utf-8")
    except UnicodeDecodeError:
        name = os.fsencode(listed).decode("utf-8", "surrogateescape").translate(_FROM_BYTES)
    # HFS+ lists a name decomposed, and macOS finds it in either form.
    return unicodedata.normalize("NFC", name) if sys.platform == "darwin" else name
