"""The search index: a cache of the ledger's entries that anyone may delete."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import apsw

from wellkept.locales import _
from wellkept.model import Entry, Progress
from wellkept.rules.visibility import View
from wellkept.search.lexical.ranking import Match, rank
from wellkept.search.text.query import Query, parse
from wellkept.store import database
from wellkept.store.index import blocks, vectors
from wellkept.store.index.cache import DAMAGE, UNREADABLE, Head, Source, discard, resume_at

FORMAT = 5  # raise it whenever the tables or the making of terms change
LAG = 24  # changes that may wait: indexing them together costs little more than indexing one
_BATCH_CHARACTERS = 1_000_000  # bounds the memory that indexing takes
_TABLES = ("state", "blocks", "entries", "postings", "words")
# SQLite keeps no checksums, so damage inside a value shows only when the value is used.
_BAD_VALUE = (IndexError, TypeError, ValueError)

T = TypeVar("T")


class Index:
    """Shared by processes. A damaged file is rebuilt; one that cannot be written is continued in memory."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._path = path
        self._read_only = read_only
        self._lock = threading.RLock()
        self._db: apsw.Connection | None = None
        self._file: int | None = None  # the open file's inode; None when working in memory
        self._source: Source | None = None
        self._progress: Progress | None = None
        self._seq = 0  # of the source, as last searched
        self._views: dict[View, blocks.Blocks] = {}
        self._views_version = -1

    def catch_up(self, source: Source, progress: Progress | None = None) -> None:
        """Take in what changed in the source. A few changes are left for the next search."""
        with self._lock:
            self._source, self._progress = source, progress
            if self._file is not None and self._file != self._inode():
                self.close()
            self._with_recovery(lambda: self._update(LAG))

    def search(self, query: str, view: View, limit: int) -> list[tuple[str, float]]:
        """Ids and scores, best first."""
        return [(entry_id, match.score) for entry_id, match in self.matches(parse(query), view, limit)]

    def matches(
        self, query: Query, view: View, limit: int, *, current: bool = True
    ) -> list[tuple[str, Match]]:
        """Like `search`, with each `Match`. Unless `current`, a few changes may be left to `lagging`."""

        def find() -> list[tuple[str, Match]]:
            while True:
                self._update(0 if current else LAG)
                db = self._open()
                with db:
                    # A purge in another process may have emptied the index just now.
                    if self._source is None or (_state(db) or (-1,))[0] >= self._seq:
                        corpus = self._corpus(db, view)
                        return [(corpus.entry_id(match.slot), match) for match in rank(query, corpus, limit)]

        with self._lock:
            return self._with_recovery(find)

    def lagging(self) -> list[tuple[str, Entry | None]]:
        """The changes that the last search left out."""
        return list(self._source.changed_since(self._seq)) if self._source else []

    def scrub(self, source: Source) -> None:
        """Erase the whole index, and purged entries' vectors. The next search indexes what is left."""
        with self._lock:
            vectors.scrub(vectors.path_beside(self._path), source)
            self.close()
            try:
                db = self._open()
                with database.transaction(db):
                    _reset(db)
                database.scrub(db)
            except DAMAGE:
                self._discard()

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = self._file = None
            self._views.clear()

    def _with_recovery(self, action: Callable[[], T]) -> T:
        """Do something; if the file fails, do it on a new file, and failing that in memory."""
        try:
            return action()
        except (*DAMAGE, *_BAD_VALUE):
            if not self._read_only:
                with suppress(*UNREADABLE):
                    self._discard()
                    return action()
        except UNREADABLE:
            pass
        self._move_to_memory(keep=False)
        return action()

    def _update(self, lag: int) -> None:
        source, progress, db = self._source, self._progress, self._open()
        if source is None:
            return
        state, head = _state(db), source.head()
        self._seq = head[0]
        if state == head:
            return
        if lag and (since := resume_at(source, state)) and source.count_since(since) <= lag:
            self._seq = since
            return
        if self._read_only and self._file is not None:
            db = self._move_to_memory(keep=True)
        self._views.clear()
        with database.transaction(db):
            # Read again: another process may have done the work while this one waited for its turn.
            state, head = _state(db), source.head()
            if state == head:
                return
            since = resume_at(source, state)
            if not since:
                _reset(db)
            done, total = 0, source.count_since(since)
            for batch in _batches(source.changed_since(since)):
                blocks.apply(db, batch)
                done += len(batch)
                if progress and total >= blocks.RECOUNT_EVERY:
                    progress(_("Indexing"), min(done, total), total)
            db.execute("DELETE FROM state; INSERT INTO state VALUES (?, ?)", head)

    def _corpus(self, db: apsw.Connection, view: View) -> blocks.Blocks:
        version = db.execute("PRAGMA data_version").get
        if version != self._views_version or len(self._views) > 3:
            self._views.clear()
            self._views_version = version
        if view not in self._views:
            self._views[view] = blocks.Blocks(db, view)
        return self._views[view]

    def _open(self) -> apsw.Connection:
        if self._db is None:
            self._db = database.connect(self._path, read_only=self._read_only)
            self._file = self._inode()
            if not self._read_only:
                database.use_wal(self._db)
        return self._db

    def _move_to_memory(self, *, keep: bool) -> apsw.Connection:
        memory = apsw.Connection(":memory:")
        if keep:
            with memory.backup("main", self._open(), "main") as copy:
                copy.step()
        self.close()
        self._db = memory
        return memory

    def _discard(self) -> None:
        self.close()
        discard(self._path)

    def _inode(self) -> int:
        try:
            return self._path.stat().st_ino
        except OSError:
            return -1


def _state(db: apsw.Connection) -> Head | None:
    """The source's head when it was last indexed."""
    if not (version := db.execute("PRAGMA user_version").get):
        return None
    if version != FORMAT:
        # The file is replaced whole, since another release may have left purged words in it.
        raise apsw.CorruptError("the index has another format")
    state: Head | None = db.execute("SELECT seq, token FROM state").get
    return state


def _reset(db: apsw.Connection) -> None:
    for table in _TABLES:
        db.execute(f"DROP TABLE IF EXISTS {table}")
    db.execute(f"CREATE TABLE state (seq INTEGER, token); {blocks.SCHEMA} PRAGMA user_version = {FORMAT}")


def _batches(changes: Iterable[tuple[str, Entry | None]]) -> Iterator[list[tuple[str, Entry | None]]]:
    batch, characters = [], 0
    for entry_id, entry in changes:
        batch.append((entry_id, entry))
        characters += len(entry.text) if entry else 0
        if len(batch) == blocks.BLOCK_SLOTS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
