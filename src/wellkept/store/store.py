"""One vault with its ledger, index and lock, opened and kept in working order."""

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import apsw
import msgspec

from wellkept.config import Config, vault_path
from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Progress
from wellkept.rules import names
from wellkept.store import database, files
from wellkept.store.journal import Journal
from wellkept.store.ledger import ledger
from wellkept.store.ledger.ledger import Ledger
from wellkept.store.ledger.migrations import migrate
from wellkept.store.vault.vault import Vault, name_of
from wellkept.store.vault.watcher import Watcher
from wellkept.store.vault.workspaces import Workspaces

if TYPE_CHECKING:
    from wellkept.store.index.index import Index

SCRUB_DUE = "scrub-due"  # set with a purge, and cleared once its bytes are gone


class Store:
    """Where it may not write, it works on a copy of the ledger in memory: reads need no second path."""

    ledger: Ledger
    journal: Journal
    watcher: Watcher

    def __init__(
        self, home: Path, config: Config, *, read_only: bool = False, progress: Progress | None = None
    ) -> None:
        self.home = home
        self.config = config
        self.progress = progress
        self.vault = Vault(vault_path(home, config), config)
        self.workspaces = Workspaces(self.vault, by_repository=config.workspace_identity == "repository")
        self._vault_name = _vault_name(home, self.vault.root)
        default = f"wellkept/{names.digest(self._vault_name)[:12]}/ledger.db"
        self.ledger_path = home / Path(config.db_path or default).expanduser()
        self.index_path = self.ledger_path.with_name(f"{self.ledger_path.name}.index")
        self._lock_path = self.ledger_path.with_name(f"{self.ledger_path.name}.lock")
        self.read_only = read_only
        self._threads = threading.RLock()
        self._opened = ExitStack()
        self._opened_as: object = None
        self._closed = False
        self._index: Index | None = None
        self._lock: apsw.Connection | None = None

    @contextmanager
    def use(self) -> Iterator[None]:
        """All access happens in here: one thread at a time, with the system's errors put in plain words."""
        with self._threads:
            if self._closed:
                raise WellkeptError("STORE_UNAVAILABLE", _("This Memory is closed."))
            try:
                if not self._is_locked() and (self._opened_as is None or self._opened_as != self._identity()):
                    self._open()
                self.ledger.require_known_format()
                yield
            except (OSError, apsw.Error, msgspec.DecodeError) as error:
                raise self._explain(error) from error

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Shut out other processes' commits, and first finish any that died."""
        if self._lock is None or self._is_locked():
            yield
            return
        with database.holding(self._lock):
            if self.journal.is_unfinished():
                self.require_vault()
            self.journal.recover()
            yield

    def require_writable(self) -> None:
        if self.read_only:
            message = _(
                "Memory is read-only from here ({path}), so nothing was stored. "
                "An agent in a sandbox saves with the memory tools instead."
            )
            raise WellkeptError("STORE_READ_ONLY", message.format(path=self.ledger_path.parent))

    def require_vault(self) -> None:
        if not self.vault.is_present() and self.ledger.entries.any_stored():
            message = _(
                "The vault {vault} is missing or empty. Nothing was deleted. Put it back or set vaultPath; "
                "to start afresh, move the ledger {ledger} away."
            )
            message = message.format(vault=self.vault.root, ledger=self.ledger_path)
            raise WellkeptError("VAULT_MISSING", message)

    def index(self) -> "Index":
        """The search index, brought up to date."""
        if self._index is None:
            from wellkept.store.index.index import Index

            index = Index(self.index_path, read_only=self.read_only)
            self._index = self._opened.enter_context(closing(index))
        self._index.catch_up(self.ledger.entries, self.progress)
        return self._index

    def scrub(self, seconds: float) -> bool:
        """Finish a purge: leave no erased byte in ledger, index or side files. False if that must wait."""
        with self.locked(), suppress(OSError, apsw.BusyError, apsw.FullError, apsw.IOError):
            self.journal.sweep()
            database.scrub(self.ledger.db, seconds)
            self.index().scrub()
            self.ledger.set(SCRUB_DUE, None)
        return not self.ledger.setting(SCRUB_DUE)

    def close(self) -> None:
        with self._threads:
            self._closed = True
            self._opened.close()

    def _is_locked(self) -> bool:
        return self._lock is not None and self._lock.in_transaction

    def _identity(self) -> object:
        """Changes when the ledger is replaced or deleted, or, for a copy, written to."""
        if self.read_only:
            return _stamp(self.ledger_path), _stamp(Path(f"{self.ledger_path}-wal"))
        try:
            return self.ledger_path.stat().st_ino, self._lock_path.stat().st_ino
        except FileNotFoundError:
            return None

    def _open(self) -> None:
        self._opened_as = self._index = self._lock = None
        self._opened.close()
        identity = self._identity() if self.read_only else None
        if _has_content(self.ledger_path) and not self._lock_path.exists():
            ledger.refuse_foreign(self.ledger_path)
        try:
            self.ledger = Ledger(self._copy() if self.read_only else self._connect())
        except (OSError, apsw.Error) as error:
            # Only trying tells: `os.access` knows of neither Landlock nor Windows' access lists.
            if self.read_only or not (_is_denial(error) or isinstance(error, apsw.CantOpenError)):
                raise
            self.read_only = True
            self._open()
            return
        self.journal = Journal(self.ledger, self.vault)
        self.watcher = self._opened.enter_context(closing(Watcher(self.vault, self.ledger.file_states)))
        if not self.read_only:
            self._finish_interrupted()
        self._opened_as = identity or self._identity()

    def _finish_interrupted(self) -> None:
        # If that cannot be done now, reading goes on, and the next write says why.
        with suppress(OSError, WellkeptError):
            if self.ledger.setting(SCRUB_DUE):
                self.scrub(seconds=0.1)
            elif self.journal.is_unfinished() or files.leftovers(self.vault.root):
                with self.locked():
                    self.journal.sweep()

    def _connect(self) -> apsw.Connection:
        self._lock = self._opened.enter_context(closing(database.open_lock(self._lock_path)))
        if not _has_content(self.ledger_path):
            with database.holding(self._lock):
                if not _has_content(self.ledger_path):
                    ledger.create(self.ledger_path, self._vault_name)
        db = self._opened.enter_context(closing(database.connect(self.ledger_path)))
        if db.readonly("main"):
            raise apsw.ReadOnlyError
        ledger.check(db, self.ledger_path, self._vault_name)
        database.use_wal(db)
        migrate(db)
        return db

    def _copy(self) -> apsw.Connection:
        copy = self._opened.enter_context(closing(ledger.blank(self._vault_name)))
        if _has_content(self.ledger_path):
            with closing(database.connect(self.ledger_path, read_only=True)) as db:
                ledger.check(db, self.ledger_path, self._vault_name)
                with copy.backup("main", db, "main") as backup:
                    backup.step()
            migrate(copy)
        return copy

    def _explain(self, error: Exception) -> WellkeptError:
        if isinstance(error, apsw.CorruptError | apsw.NotADBError | apsw.SQLError | msgspec.DecodeError):
            message = _(
                "The ledger {path} is damaged ({cause}). Your memories are safe in {vault}. "
                "Close your hosts and move the ledger away, and wellkept starts a new one from those files; "
                "only history and the inbox are lost."
            )
            message = message.format(path=self.ledger_path, cause=error, vault=self.vault.root)
            return WellkeptError("STORE_CORRUPT", message)
        if _is_denial(error):
            message = _("Memory's files cannot be written ({cause}). Nothing was stored.")
            return WellkeptError("STORE_READ_ONLY", message.format(cause=error))
        message = _(
            "Memory's files in {path} cannot be used just now ({cause}). Stored memories are unharmed."
        )
        return WellkeptError("STORE_UNAVAILABLE", message.format(path=self.home, cause=error))


def _vault_name(home: Path, vault: Path) -> str:
    """Relative if it lies in the home, so that a home can be moved or copied with its history."""
    for outer, inner in ((home, Path(os.path.normpath(vault))), (home.resolve(), vault.resolve())):
        if inner.is_relative_to(outer):
            return name_of(inner.relative_to(outer).as_posix())
    return name_of(vault.resolve().as_posix())


def _is_denial(error: Exception) -> bool:
    is_refusal = isinstance(error, PermissionError | apsw.ReadOnlyError)
    return is_refusal or getattr(error, "errno", 0) == errno.EROFS


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _stamp(path: Path) -> int | None:
    return files.signature(path.stat()) if path.exists() else None
