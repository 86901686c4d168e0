"""The ledger: one SQLite database, and the checks that it is ours and can be read."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import apsw

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.store import database, files
from wellkept.store.ledger.chain import Chain
from wellkept.store.ledger.entries import Entries
from wellkept.store.ledger.file_states import FileStates
from wellkept.store.ledger.learning import Learning
from wellkept.store.ledger.migrations import VERSION, migrate
from wellkept.store.ledger.proposals import Proposals
from wellkept.store.ledger.sessions import Sessions
from wellkept.store.ledger.sync_state import SyncState
from wellkept.store.table import Table, starts_with

APPLICATION_ID = 0x574B5054  # "WKPT"


class Ledger(Table):
    def __init__(self, db: apsw.Connection) -> None:
        super().__init__(db)
        self.chain = Chain(db)
        self.entries = Entries(db)
        self.proposals = Proposals(db)
        self.sessions = Sessions(db)
        self.learning = Learning(db)
        self.file_states = FileStates(db)
        self.synced = SyncState(db)

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """Any commit survives the process. A durable one costs an fsync and survives the machine too."""
        if self.db.in_transaction:
            yield
            return
        if durable:
            self.rows("PRAGMA synchronous = FULL")
        try:
            with database.transaction(self.db):
                self.require_known_format()
                yield
        finally:
            if durable:
                self.rows("PRAGMA synchronous = NORMAL")

    def require_known_format(self) -> None:
        """A newer release may migrate the ledger while this one runs."""
        if (version := self.value("PRAGMA user_version")) > VERSION:
            message = _(
                "The ledger {path} has format {version}, and this wellkept reads up to {known}. "
                "Upgrade wellkept if need be, and restart this program. Nothing was changed."
            )
            message = message.format(path=self.db.filename, version=version, known=VERSION)
            raise WellkeptError("STORE_UNSUPPORTED_VERSION", message)

    def setting(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def settings(self, prefix: str) -> dict[str, Any]:
        match, bounds = starts_with("key", prefix)
        return dict(self.rows(f"SELECT key, value FROM meta WHERE {match}", *bounds))

    def set(self, key: str, value: str | int | None) -> None:
        if value is None:
            self.rows("DELETE FROM meta WHERE key = ?", key)
        else:
            self.rows("REPLACE INTO meta VALUES (?, ?)", key, value)

    def links(self) -> list[tuple[str, str]]:
        return self.rows("SELECT one, other FROM links")

    def set_link(self, one: str, other: str, linked: bool) -> None:
        removal = "DELETE FROM links WHERE one = ? AND other = ?"
        self.rows("REPLACE INTO links VALUES (?, ?)" if linked else removal, *sorted((one, other)))


def blank(vault_name: str) -> apsw.Connection:
    """An empty ledger in memory."""
    db = apsw.Connection(":memory:")
    migrate(db)
    db.pragma("application_id", APPLICATION_ID)
    db.execute("INSERT INTO meta VALUES ('vault', ?)", (vault_name,))
    return db


def copy_of(path: Path, vault_name: str | None, *, may_spill: bool = True) -> apsw.Connection:
    """A private copy of a ledger in the newest format. SQLite spills a large one to a file with no name."""
    copy = apsw.Connection("" if may_spill else ":memory:")
    with closing(database.connect(path, read_only=True)) as db:
        check(db, path, vault_name)
        with copy.backup("main", db, "main") as backup:
            backup.step()
    migrate(copy)
    return copy


def create(path: Path, db: apsw.Connection) -> None:
    """Put a new ledger in place whole, so that nobody ever opens half of one. Needs the lock."""
    for suffix in ("-wal", "-shm"):  # they belong to a ledger that was deleted
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    for temp in files.leftovers(path.parent):
        temp.unlink(missing_ok=True)
    files.write_atomically(path, db.serialize("main") or b"")


def refuse_foreign(path: Path) -> None:
    """Look at a database that we have not met, without locking it or creating its side files."""
    flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    with closing(apsw.Connection(f"{database.uri(path)}?immutable=1", flags=flags)) as db:
        _check_owner(db, path)


def check(db: apsw.Connection, path: Path, vault_name: str | None) -> None:
    """With no name, the ledger may be any vault's."""
    _check_owner(db, path)
    Ledger(db).require_known_format()
    if vault_name and (owner := Ledger(db).setting("vault")) != vault_name:
        message = _(
            "The ledger {path} belongs to the vault {owner}, not to {vault}. Set vaultPath back, or give "
            "this vault a dbPath of its own. Nothing was changed."
        )
        raise WellkeptError("STORE_MISMATCH", message.format(path=path, owner=owner, vault=vault_name))


def _check_owner(db: apsw.Connection, path: Path) -> None:
    if db.pragma("application_id") != APPLICATION_ID:
        message = _(
            "{path} is another program's database and was left untouched. Point dbPath elsewhere; "
            "if it is dsh-memento's, then run `wellkept import` on it."
        )
        raise WellkeptError("STORE_MISMATCH", message.format(path=path))
