"""Which ledger is a vault's, also after the vault has been moved or copied.

A vault carries an id. A small file beside each ledger has that id, and says where the vault was last seen.
A copy's id is the original's with a suffix, so a backup from before the copy is still recognised by its id.
"""

import os
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import apsw
import msgspec
from msgspec import Struct

from wellkept.config import Config
from wellkept.rules import names
from wellkept.store import database, files
from wellkept.store.vault.vault import ID_NAME, Vault, name_of

_SAMPLE = 50  # files that are looked for, to know a vault that has lost its id


class Binding(Struct, frozen=True):
    vault: str  # its name, as `vault_name` gives it
    id: str = ""  # empty until the vault exists


class Place(Struct, frozen=True):
    """Where a vault's ledger is, or is to be made."""

    ledger: Path
    has_moved: bool = False  # the ledger still names the vault's earlier place
    copy_of: Path | None = None  # the ledger of the vault that this one was copied from
    left_for: Path | None = None  # there is no vault here any more, for it has moved to that folder


def vault_name(home: Path, vault: Path) -> str:
    """Relative if it lies in the home, so that a home can be moved or copied with its history."""
    for outer, inner in ((home, Path(os.path.normpath(vault))), (home.resolve(), vault.resolve())):
        if inner.is_relative_to(outer):
            return name_of(inner.relative_to(outer).as_posix())
    return name_of(vault.resolve().as_posix())


def find(home: Path, config: Config, vault: Vault) -> Place:
    """Find the vault's ledger, or choose a place for a new one. Nothing is written."""
    name, own_id = vault_name(home, vault.root), _id_at(vault.root)
    usual = home / Path(config.db_path or _usual(name)).expanduser()
    if (read(usual) or Binding("")) == Binding(name, own_id) and own_id:
        return Place(usual)
    paths = [usual] if config.db_path else ledgers_in(home)
    known = {path: binding for path in paths if (binding := read(path) or _of_earlier_format(path))}
    here = sorted((path for path in known if known[path].vault == name), key=lambda path: not known[path].id)
    same = [path for path in known if own_id and known[path].id == own_id]
    if settled := [path for path in here if own_id and known[path].id.startswith(own_id)]:
        return Place(settled[0])
    # A ledger that was made here before the files arrived has nothing to say about them.
    is_used = bool(here and (known[here[0]].id or _sample(here[0])))
    left = [
        path
        for path in known
        if path not in here and not _is_still_at(home / known[path].vault, known[path].id)
    ]
    by_files = (path for path in left if not is_used and _has_files_of(vault, path))
    if moved := next((path for path in left if path in same), None) or next(by_files, None):
        return Place(moved, has_moved=True)
    originals = same if own_id or is_used else [path for path in known if _has_files_of(vault, path)]
    if config.db_path or is_used or (here and not originals):
        return Place(here[0] if here else usual)
    if usual in known and not here and not vault.is_present():
        return Place(usual, left_for=home / known[usual].vault)
    unused = (home / _usual(name + "+" * attempt) for attempt in count())
    return Place(next(path for path in unused if path not in known), copy_of=next(iter(originals), None))


def ledgers_in(home: Path) -> list[Path]:
    return sorted(folder / "ledger.db" for folder in (home / "wellkept").glob("?" * 12))


def read(ledger: Path) -> Binding | None:
    try:
        return msgspec.json.decode(_file_of(ledger).read_bytes(), type=Binding)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def is_bound(ledger: Path, name: str, vault: Vault) -> bool:
    own_id = _id_at(vault.root)
    return (
        read(ledger) == Binding(name, own_id) and bool(own_id) if vault.is_present() else bool(read(ledger))
    )


def is_same_vault(ledger: Path, vault: Vault) -> bool:
    """Whether the vault is the one that a ledger at this path served, as far as the ids tell."""
    binding = read(ledger)
    return binding is not None and binding.id.startswith(_id_at(vault.root))


def bind(ledger: Path, name: str, vault: Vault, *, create: bool = False) -> None:
    """Needs the lock. A backup that lacks the id, or has only its start, gets the whole id back."""
    known, found = read(ledger), _id_at(vault.root)
    own_id = known.id if known and known.id.startswith(found) else found
    if (not found or own_id != found) and (create or vault.is_present()):
        own_id = own_id or names.new_id()
        files.write_atomically(vault.root / ID_NAME, f"{own_id}\n".encode())
    if known != Binding(name, own_id):
        files.write_atomically(_file_of(ledger), msgspec.json.encode(Binding(name, own_id)))


def branch(ledger: Path, name: str, vault: Vault) -> None:
    """Choose the id of a vault that is a copy, which `bind` then gives it. Needs the lock."""
    own_id = f"{_id_at(vault.root) or names.new_id()}+{names.new_change_id()[:6]}"
    files.write_atomically(_file_of(ledger), msgspec.json.encode(Binding(name, own_id)))


def _usual(name: str) -> str:
    return f"wellkept/{names.digest(name)[:12]}/ledger.db"


def _file_of(ledger: Path) -> Path:
    return ledger.with_name(f"{ledger.name}.vault")


def _id_at(root: Path) -> str:
    try:
        return files.read_regular(str(root / ID_NAME), 1000).decode("utf-8-sig", "replace").strip()
    except OSError:
        return ""


def _is_still_at(root: Path, vault_id: str) -> bool:
    """`mv old/* new` leaves the hidden files behind, and those alone are no vault."""
    has_entries = any(os.path.isdir(root / name) for name in ("global", "projects"))  # noqa: PTH112
    return has_entries and _id_at(root) in ("", vault_id)


def _has_files_of(vault: Vault, ledger: Path) -> bool:
    paths = _sample(ledger) if vault.is_present() else []
    return sum(vault.signature(path) is not None for path in paths) * 2 > len(paths)


def _sample(ledger: Path) -> list[str]:
    return _ask(ledger, f"SELECT path FROM entries WHERE path NOT GLOB '.*' LIMIT {_SAMPLE}")


def _of_earlier_format(ledger: Path) -> Binding | None:
    return next(map(Binding, _ask(ledger, "SELECT value FROM meta WHERE key = 'vault'")), None)


def _ask(ledger: Path, sql: str) -> list[str]:
    """Only a database that has our lock beside it is opened: that creates files next to it."""
    with suppress(OSError, apsw.Error):
        if ledger.with_name(f"{ledger.name}.lock").exists() or ledger.name == "ledger.db":
            with closing(database.connect(ledger, read_only=True)) as db:
                return [str(row[0]) for row in db.execute(sql)]
    return []
