"""One vault with its ledger, index and lock, opened and kept in working order."""

import errno
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import apsw
import msgspec

from wellkept.config import Config, vault_path
from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Entry, Progress
from wellkept.store import binding, database, files
from wellkept.store.approvals import Approvals
from wellkept.store.journal import Journal
from wellkept.store.ledger import ledger
from wellkept.store.ledger.ledger import Ledger
from wellkept.store.ledger.migrations import migrate
from wellkept.store.vault.scans import LastScans
from wellkept.store.vault.vault import ID_NAME, Vault
from wellkept.store.vault.watcher import Watcher
from wellkept.store.vault.workspaces import Workspaces

if TYPE_CHECKING:
    from wellkept.store.index.index import Index

SCRUB_DUE = "scrub-due"  # set with a purge, and cleared once its bytes are gone


class Store:
    """Where it may not write, it works on a private copy of the ledger: reads need no second path."""

    ledger: Ledger
    approvals: Approvals
    journal: Journal
    watcher: Watcher

    def __init__(
        self,
        home: Path,
        config: Config,
        *,
        read_only: bool = False,
        defer_scans: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.home = home
        self.config = config
        self.progress = progress
        self.vault = Vault(vault_path(home, config), config)
        self.workspaces = Workspaces(self.vault, by_repository=config.workspace_identity == "repository")
        self._vault_name = binding.vault_name(home, self.vault.root)
        self._place = binding.find(home, config, self.vault)
        self.ledger_path = self._place.ledger
        self.damaged_path = self.ledger_path.with_name(f"{self.ledger_path.name}.damaged")
        self.index_path = self.ledger_path.with_name(f"{self.ledger_path.name}.index")
        self._lock_path = self.ledger_path.with_name(f"{self.ledger_path.name}.lock")
        self.read_only = read_only
        self._may_spill = read_only  # a sandbox that forces a copy may have no temporary folder
        self._defers_scans = defer_scans
        self._threads = threading.RLock()
        self._opened = ExitStack()
        self._opened_as: object = None
        self._closed = self._is_same_vault = False
        self._index: Index | None = None
        self._lock: apsw.Connection | None = None

    @contextmanager
    def use(self) -> Iterator[None]:
        """All access happens in here: one thread at a time, with the system's errors put in plain words."""
        with self._threads:
            if self._closed:
                raise WellkeptError("STORE_UNAVAILABLE", _("This Memory is closed."))
            try:
                self.workspaces.refresh()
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
                "The vault {vault} is missing or empty. Nothing was deleted. Put it back, or set vaultPath. "
                "If it is lost, `wellkept missing restore --all-workspaces` writes it again."
            )
            raise WellkeptError("VAULT_MISSING", message.format(vault=self.vault.root))

    def create_vault(self) -> None:
        """Give the vault its folder and its id, unless it has them. Needs the lock."""
        if not (self.vault.root / ID_NAME).exists():
            files.make_folder(self.vault.root)
            binding.bind(self.ledger_path, self._vault_name, self.vault, create=True)

    def earlier_approval(self) -> Callable[[Entry], bool]:
        """Which files a new ledger may take as approved: all, if no ledger is known to have come before."""
        if self.approvals.exists() and self._is_same_vault:
            return self.approvals.test()
        has_history = self.ledger.entries.any_stored()
        return lambda _entry: not has_history

    def set_ledger_aside(self) -> None:
        """The next use starts a new ledger from what can be read of this one."""
        with closing(database.open_lock(self._lock_path)) as lock, database.holding(lock):
            for suffix in ("-wal", "-shm", ""):
                part, target = Path(f"{self.ledger_path}{suffix}"), Path(f"{self.damaged_path}{suffix}")
                files.replace(part, target) if part.exists() else target.unlink(missing_ok=True)

    def index(self) -> "Index":
        """The search index, brought up to date."""
        index = self._open_index()
        index.catch_up(self.ledger.entries, self.progress)
        return index

    def _open_index(self) -> "Index":
        if self._index is None:
            from wellkept.store.index.index import Index

            index = Index(self.index_path, read_only=self.read_only)
            self._index = self._opened.enter_context(closing(index))
        return self._index

    def scrub(self, seconds: float) -> bool:
        """Finish a purge: leave no erased byte in ledger, index or side files. False if that must wait."""
        with self.locked(), suppress(OSError, apsw.BusyError, apsw.FullError, apsw.IOError):
            self.journal.sweep()
            database.scrub(self.ledger.db, seconds)
            self._open_index().scrub(self.ledger.entries)
            self.approvals.rewrite(self.ledger.entries)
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
        if self._place.left_for:
            message = _(
                "The vault that was at {vault} has moved to {other}. Set vaultPath to that. "
                "To start another one here, create the folder {folder}."
            )
            places = {
                "vault": self.vault.root,
                "other": self._place.left_for,
                "folder": self.vault.root / "global",
            }
            raise WellkeptError("VAULT_MISSING", message.format(**places))
        self._is_same_vault = binding.is_same_vault(self.ledger_path, self.vault)
        identity = self._identity() if self.read_only else None
        if _has_content(self.ledger_path) and not self._lock_path.exists():
            ledger.refuse_foreign(self.ledger_path)
        try:
            self.ledger = Ledger(self._copy() if self.read_only else self._connect())
        except (OSError, apsw.Error) as error:
            # We have to try, since `os.access` knows neither Landlock nor Windows' access lists.
            if self.read_only or not (_is_denial(error) or isinstance(error, apsw.CantOpenError)):
                raise
            self.read_only = True
            self._open()
            return
        self.approvals = Approvals(self.ledger_path, read_only=self.read_only)
        self.journal = Journal(self.ledger, self.vault)
        scans = LastScans(self.ledger_path.with_name(f"{self.ledger_path.name}.scanned"))
        defers = self._defers_scans and not self.read_only  # from a sandbox, no later scan could take effect
        self.watcher = Watcher(self.vault, self.ledger.file_states, scans if defers else None)
        self._opened.callback(self.watcher.close)
        if not self.read_only:
            self._finish_interrupted()
            self._write_side_files()
        self._opened_as = identity or self._identity()

    def _finish_interrupted(self) -> None:
        # If that cannot be done now, reading goes on, and the next write says why.
        with suppress(OSError, WellkeptError):
            if self.ledger.setting(SCRUB_DUE):
                self.scrub(seconds=0.1)
            if self.journal.is_unfinished() or self._leftovers():
                with self.locked():
                    for temp in self._leftovers():
                        temp.unlink(missing_ok=True)

    def _leftovers(self) -> list[Path]:
        return files.leftovers(self.vault.root) + files.leftovers(self.ledger_path.parent)

    def _write_side_files(self) -> None:
        """The list of approvals, the vault's id and projects.txt. A read-only vault goes without them."""
        with suppress(OSError, WellkeptError):
            is_listed = self.approvals.exists() or not self.ledger.setting("adopted")
            is_bound = binding.is_bound(self.ledger_path, self._vault_name, self.vault)
            if not (is_listed and is_bound and self.workspaces.new_list() is None):
                with self.locked():
                    if not is_listed:
                        self.approvals.rewrite(self.ledger.entries)
                    binding.bind(self.ledger_path, self._vault_name, self.vault)
                    self.workspaces.write_list()

    def _connect(self) -> apsw.Connection:
        self._lock = self._opened.enter_context(closing(database.open_lock(self._lock_path)))
        if not _has_content(self.ledger_path):
            with database.holding(self._lock):
                if not _has_content(self.ledger_path):
                    with closing(self._first_state()) as first:
                        ledger.create(self.ledger_path, first)
                    self._retire_damaged()
                    if self._place.copy_of:
                        binding.branch(self.ledger_path, self._vault_name, self.vault)
        db = self._opened.enter_context(closing(database.connect(self.ledger_path)))
        if db.readonly("main"):
            raise apsw.ReadOnlyError
        ledger.check(db, self.ledger_path, None if self._place.has_moved else self._vault_name)
        database.use_wal(db)
        migrate(db)
        if self._place.has_moved:
            Ledger(db).set("vault", self._vault_name)
            self._place = binding.Place(self.ledger_path)
        return db

    def _copy(self) -> apsw.Connection:
        if not _has_content(self.ledger_path):
            return self._opened.enter_context(closing(self._first_state()))
        name = None if self._place.has_moved else self._vault_name
        return self._opened.enter_context(
            closing(ledger.copy_of(self.ledger_path, name, may_spill=self._may_spill))
        )

    def _first_state(self) -> apsw.Connection:
        """What a new ledger starts from: the original's for a copied vault, or a damaged one's remains."""
        if self._place.copy_of and _has_content(self._place.copy_of):
            db = ledger.copy_of(self._place.copy_of, None, may_spill=False)
            Ledger(db).set("vault", self._vault_name)
            return db
        db = ledger.blank(self._vault_name)
        if self.damaged_path.exists():
            from wellkept.store.ledger.salvage import salvage

            Ledger(db).set("notice:salvaged", salvage(self.damaged_path, Ledger(db)))
        return db

    def _retire_damaged(self) -> None:
        """It is kept under a dated name, so that no later ledger starts from it."""
        stamp = time.strftime("%Y%m%d-%H%M%S")
        for suffix in ("", "-wal", "-shm"):
            if (part := Path(f"{self.damaged_path}{suffix}")).exists():
                files.replace(part, Path(f"{self.damaged_path}-{stamp}{suffix}"))

    def _explain(self, error: Exception) -> WellkeptError:
        if isinstance(error, apsw.CorruptError | apsw.NotADBError | apsw.SQLError | msgspec.DecodeError):
            message = _(
                "The ledger {path} is damaged ({cause}). Your memories are safe in {vault}. "
                "Close your hosts and run `wellkept repair`, which saves what it can of history and inbox."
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


def _is_denial(error: Exception) -> bool:
    is_refusal = isinstance(error, PermissionError | apsw.ReadOnlyError)
    return is_refusal or getattr(error, "errno", 0) == errno.EROFS


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _stamp(path: Path) -> object:
    """Not the change time: SQLite sets the owner of its side files whenever root opens a database."""
    status = path.stat() if path.exists() else None
    return status and (status.st_ino, status.st_mtime_ns, status.st_size)
