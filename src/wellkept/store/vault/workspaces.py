"""Which of the vault's project folders belong to a directory."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from wellkept.rules import names
from wellkept.rules.text import one_line
from wellkept.store import files
from wellkept.store.vault.checkouts import Checkout, find_checkout, fingerprints, root_fingerprint
from wellkept.store.vault.vault import LABEL_NAME, Vault, is_key, name_of

LIST_NAME = "projects.txt"
_LIST_HEADING = "# Written by wellkept: each folder in projects/, and the project that it is for."

# Windows signs in to a server to look at a path on it, and waits long for one that is away. A stored path
# may have come from anywhere, so only the servers that a caller works on are asked.
_servers_in_use: set[str] = set()


class Workspace(Struct, frozen=True):
    key: str  # where its new entries go
    path: str
    aliases: frozenset[str]  # every key under which this same directory has been stored


class Label(Struct, frozen=True, omit_defaults=True):
    """`project.json`. What follows `name` serves to recognise the directory under another path."""

    path: str
    name: str = ""
    inode: int = 0
    repository: tuple[str, ...] = ()  # its fingerprints
    subfolder: str = ""

    @staticmethod
    def read(content: str) -> "Label":
        """Empty for a broken file: the key alone still finds the workspace."""
        try:
            label = msgspec.json.decode(content.lstrip("\ufeff"), type=Label)
        except (RecursionError, msgspec.DecodeError):
            return Label("")
        return msgspec.structs.replace(label, path=names.normal_path(label.path))

    def as_file(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def label_of(path: str) -> Label:
    """A directory as it is now. Of one that is not on this machine, only the path is known."""
    identity, checkout = identity_of(path), checkout_of(path)
    in_git = (fingerprints(checkout), name_of(checkout.subfolder)) if checkout else ((), "")
    return Label(path, path.rpartition("/")[2], identity[1] % 2**53 if identity else 0, *in_git)


class Workspaces:
    def __init__(self, vault: Vault, *, by_repository: bool) -> None:
        self._vault = vault
        self._by_repository = by_repository
        self._stamps: dict[str, int | None] = {}  # of the folders that hold project folders
        self._labels: dict[str, Label] | None = None
        self._resolved: dict[str, Workspace] = {}
        self._entered: set[str] = set()

    def labels(self) -> dict[str, Label]:
        self.refresh()
        if self._labels is None:
            self._labels = {key: self._read_label(key) for key in self._vault.project_keys()}
        return self._labels

    def paths(self) -> dict[str, str]:
        """The directory of each key; empty if its folder does not say."""
        return {key: label.path for key, label in self.labels().items()}

    def enter(self, directory: str) -> Workspace:
        """`resolve`, for the directory that a caller works in."""
        if directory not in self._entered:
            self._entered.add(directory)
            self._resolved.pop(directory, None)
            _servers_in_use.update(map(names.server_of, _spellings(directory)))
        return self.resolve(directory)

    def resolve(self, directory: str) -> Workspace:
        self.refresh()
        if directory not in self._resolved:
            own = self._match(directory)
            if self._by_repository and (checkout := checkout_of(own.path)):
                shared = self._match(checkout.root)
                aliases = shared.aliases | own.aliases | self._keys_in(checkout.root)
                own = Workspace(shared.key, shared.path, aliases)
            self._resolved[directory] = own
        return self._resolved[directory]

    def label(self, key: str, path: str) -> None:
        """Give a project folder its `project.json`, if it has none. Needs the lock."""
        file = self._vault.locate(f"{names.folder_of(key)}/{LABEL_NAME}")
        if path and not file.exists():
            self._vault.check_folder(names.folder_of(key))
            files.write_atomically(file, label_of(path).as_file(), staging=self._vault.root)
            self._labels, self._resolved = None, {}
            self.write_list()

    def write_list(self) -> None:
        """dsh-memory-lite names a folder by a digest, which tells a person nothing. Needs the lock."""
        if (text := self.new_list()) is not None:
            files.write_atomically(self._vault.root / LIST_NAME, text.encode(), staging=self._vault.root)

    def new_list(self) -> str | None:
        """What `projects.txt` should say, if it is ours and says something else."""
        known = sorted((path.rpartition("/")[2], path, key) for key, path in self.paths().items() if path)
        rows = [(self._vault.locate(names.folder_of(key)).name, name, path) for name, path, key in known]
        text = "\n".join([_LIST_HEADING, *(one_line("  ".join(row)) for row in rows), ""])
        found = self._vault.read(LIST_NAME)
        is_due = found.content != text and _LIST_HEADING in found.content if found else bool(rows)
        return text if is_due else None

    def refresh(self) -> None:
        """Take note of project folders that have come, gone or been renamed."""
        if self._stamps and all(self._vault.signature(key) == stamp for key, stamp in self._stamps.items()):
            return
        self._labels, self._resolved, self._vault.renamed = None, {}, {}
        self._stamps = {"projects": self._vault.signature("projects")}
        listed, renamed = [name_of(folder) for folder in self._vault.project_folders()], {}
        for folder in listed:
            parent, _slash, name = folder.rpartition("/")
            if parent not in self._stamps:
                self._stamps[parent] = self._vault.signature(parent)
            path = "" if is_key(name) else self._read_label(folder.removeprefix("projects/")).path
            ours = names.folder_of(names.workspace_key(path) if path else name)
            if ours not in listed:
                renamed[ours] = folder
        self._vault.renamed = renamed

    def _match(self, directory: str) -> Workspace:
        real = spelt = names.normal_path(directory)
        # Another machine's path is taken as it is spelt.
        if is_local(spelt) or not (spelt.startswith("/") or names.has_drive(spelt)):
            real, spelt = _spellings(directory)
        own_keys = {names.workspace_key(real): real}
        own_keys.setdefault(names.workspace_key(spelt), spelt)
        identity = identity_of(real)
        stored = {
            key: own_keys.get(key, path)
            for key, path in self.paths().items()
            if key in own_keys
            or (path and (same_spelling(path, real) or (identity and identity_of(path) == identity)))
        }
        key, path = next(iter(stored.items() or own_keys.items()))
        return Workspace(key, path, frozenset({*stored, names.workspace_key(real)}))

    def _keys_in(self, root: str) -> set[str]:
        """What a repository's work trees and subfolders stored while each was a workspace of its own."""
        return {key for key, label in self.labels().items() if _is_part_of(label, root)}

    def _read_label(self, key: str) -> Label:
        try:
            self._vault.check_folder(names.folder_of(key))
            found = self._vault.read(f"{names.folder_of(key)}/{LABEL_NAME}")
        except OSError:
            return Label("")
        return Label.read(found.content if found else "")


def _spellings(directory: str) -> list[str]:
    """Its normal path with links followed, and without."""
    whole = os.path.abspath(directory)  # noqa: PTH100 (Path cannot drop `..` and keep links)
    return [names.normal_path(name_of(path)) for path in (os.path.realpath(whole), whole)]


def _is_part_of(label: Label, root: str) -> bool:
    """Whether a workspace belongs to a repository. For a removed work tree, only its label can tell."""
    checkout = checkout_of(label.path)
    if checkout and Path(checkout.git_folder).exists():
        return checkout.root == root
    is_removed = checkout is not None or not is_folder(label.path)
    return is_removed and root_fingerprint(root) in label.repository


def same_spelling(one: str, other: str) -> bool:
    """Whether two normal paths are equal. Windows ignores letter case."""
    return one.lower() == other.lower() if names.is_windows_path(one) else one == other


def joined(keys: Iterable[str], links: list[tuple[str, str]]) -> frozenset[str]:
    """The keys, and all that a run of links reaches from them."""
    reached = set(keys)
    while more := {key for link in links if reached.intersection(link) for key in link} - reached:
        reached |= more
    return frozenset(reached)


def checkout_of(path: str) -> Checkout | None:
    """For a stored path, if it is a directory of this machine."""
    checkout = find_checkout(os.path.realpath(_on_disk(path))) if identity_of(path) else None
    # People keep their dotfiles in git, and that makes no project of all that lies in the home folder.
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (it never raises)
    return None if checkout and home.is_relative_to(checkout.top) else checkout


def is_local(path: str) -> bool:
    """Whether a normal path is one to look for on this machine."""
    if server := names.server_of(path):
        return server in _servers_in_use
    return names.has_drive(path) if sys.platform == "win32" else path.startswith("/")


def identity_of(path: str) -> tuple[int, int] | None:
    """The same for every spelling of a folder: through links, and in any case that the system accepts."""
    try:
        status = Path(_on_disk(path)).stat() if is_local(names.normal_path(path)) else None
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status and status.st_ino else None


def is_folder(path: str) -> bool:
    """Whether a stored path names a directory of this machine. A share that is not asked is presumed to."""
    if is_local(path):
        return os.path.isdir(_on_disk(path))  # noqa: PTH112 (it never raises)
    return sys.platform == "win32" and bool(names.server_of(path))


def _on_disk(path: str) -> str:
    """Stored paths are UTF-8, whatever the locale."""
    return os.fsdecode(path.encode())
