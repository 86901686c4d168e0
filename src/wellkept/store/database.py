"""Opening SQLite the way the ledger, the lock and the index all need it."""

import os
import time
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import apsw

from wellkept.store.files import make_folder

BUSY_SECONDS = 60


def connect(path: Path, *, read_only: bool = False) -> apsw.Connection:
    """Open a database, creating it private to its owner. SQLite gives its side files the same mode."""
    if not read_only and not path.exists():
        make_folder(path.parent)
        # Exclusive, because closing a second handle on a database drops this process's POSIX locks on it.
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    flags = apsw.SQLITE_OPEN_READONLY if read_only else apsw.SQLITE_OPEN_READWRITE
    db = apsw.Connection(uri(path), flags=flags | apsw.SQLITE_OPEN_URI)
    db.set_busy_handler(_wait_for_turn)
    return db


def uri(path: Path) -> str:
    """Names any path, in any locale. SQLite takes no host, so a Windows share goes into the path."""
    spelt = path.absolute().as_uri()
    return spelt if spelt.startswith("file:///") else spelt.replace("file://", "file:////", 1)


def open_lock(path: Path) -> apsw.Connection:
    """An empty database, for SQLite's lock on it: that works on every platform, and dies with its process."""
    if path.exists() and path.stat().st_size:
        os.truncate(path, 0)
    db = connect(path)
    db.execute("PRAGMA journal_mode = MEMORY").fetchall()
    return db


@contextmanager
def holding(lock: apsw.Connection) -> Iterator[None]:
    lock.execute("BEGIN IMMEDIATE")
    try:
        yield
    finally:
        lock.execute("ROLLBACK")


def use_wal(db: apsw.Connection) -> None:
    """Switch to write-ahead logging, without an fsync at each commit."""
    # The first switch upgrades a read lock, and SQLite calls no busy handler for that.
    _retry_while_busy(lambda: db.execute("PRAGMA journal_mode = WAL").fetchall(), _wait_for_turn)
    db.execute("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000").fetchall()
    db.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync leaves the data in the drive's cache
    # A reader in a read-only sandbox cannot create the side files, so they stay when we close.
    keep = array("i", [1])
    db.file_control("main", apsw.SQLITE_FCNTL_PERSIST_WAL, keep.buffer_info()[0])


@contextmanager
def in_bulk(db: apsw.Connection) -> Iterator[None]:
    """Room for thousands of scattered inserts, which would otherwise write each page many times."""
    usual = db.pragma("cache_size")
    db.pragma("cache_size", -12_000)  # KiB
    try:
        yield
    finally:
        db.pragma("cache_size", usual)


@contextmanager
def transaction(db: apsw.Connection) -> Iterator[None]:
    """A write transaction that takes its lock at the start, so that it never fails half-way for it."""
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def scrub(db: apsw.Connection, seconds: float = 10) -> None:
    """Leave no deleted bytes in the database or its log. That must wait for readers, but not for long."""
    _empty_log(db, seconds)  # fails before the costly part, if at all
    db.execute("VACUUM")
    _empty_log(db, seconds)


def _empty_log(db: apsw.Connection, seconds: float) -> None:
    deadline = time.monotonic() + seconds

    def wait(attempts: int) -> bool:
        return _wait_for_turn(attempts) and time.monotonic() < deadline

    db.set_busy_handler(wait)
    try:
        # During another process's checkpoint, SQLite calls no busy handler.
        _retry_while_busy(lambda: db.wal_checkpoint("main", apsw.SQLITE_CHECKPOINT_TRUNCATE), wait)
    finally:
        db.set_busy_handler(_wait_for_turn)


def _retry_while_busy(action: Callable[[], object], wait: Callable[[int], bool]) -> None:
    """Use `wait` as SQLite uses a busy handler."""
    for attempts in count(1):
        try:
            action()
            return
        except apsw.BusyError:
            if not wait(attempts):
                raise


def _wait_for_turn(attempts: int) -> bool:
    # SQLite's own handler backs off to 100 ms, which starves a waiter while others keep writing.
    time.sleep(0.002)
    return attempts < BUSY_SECONDS * 500
