"""Entries' vectors for search by meaning: a cache beside the index. A row with no vector waits for one."""

from contextlib import closing
from pathlib import Path

import apsw

from wellkept.rules.visibility import View
from wellkept.store import database
from wellkept.store.index.cache import DAMAGE, Source, discard, resume_at
from wellkept.store.table import Table, visible_in

_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (seq INTEGER, token TEXT, model TEXT);
CREATE TABLE IF NOT EXISTS vectors (
    id TEXT PRIMARY KEY, workspace TEXT, preset TEXT, digest TEXT, vector BLOB
);
CREATE INDEX IF NOT EXISTS vectors_by_place ON vectors (workspace, preset);
CREATE INDEX IF NOT EXISTS vectors_waiting ON vectors (workspace, preset) WHERE vector IS NULL;
"""
_WAITING = "vectors INDEXED BY vectors_waiting WHERE vector IS NULL"


def path_beside(index: Path) -> Path:
    return index.with_suffix(".vectors")


class Vectors(Table):
    """Its own connection. A damaged file is replaced by an empty one, unless it is read-only."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        if read_only:
            super().__init__(database.connect(path, read_only=True))
            return
        try:
            self._open(path)
        except DAMAGE:
            discard(path)
            self._open(path)

    def _open(self, path: Path) -> None:
        self.db = database.connect(path)
        try:
            database.use_wal(self.db)
            self.db.execute(_SCHEMA)
        except apsw.Error:
            self.close()
            raise

    def model(self) -> str:
        """What made the vectors."""
        return self.value("SELECT model FROM state") or ""

    def follow(self, source: Source, model: str) -> None:
        """Drop the vectors of entries that changed or went, and queue those that need one."""
        if self.rows("SELECT seq, token, model FROM state") == [(*source.head(), model)]:
            return
        with database.transaction(self.db):
            head = source.head()
            saved = self.db.execute("SELECT seq, token FROM state WHERE model = ?", (model,)).get
            since = resume_at(source, saved)
            if not since:
                self.rows("DELETE FROM vectors")
            for entry_id, entry in source.changed_since(since):
                self.rows("DELETE FROM vectors WHERE id = ?", entry_id)
                if entry:
                    row = (entry_id, entry.workspace, entry.preset, entry.digest)
                    self.rows("INSERT INTO vectors VALUES (?, ?, ?, ?, NULL)", *row)
            self.rows("DELETE FROM state; INSERT INTO state VALUES (?, ?, ?)", *head, model)

    def next_waiting(self, view: View) -> str | None:
        where, values = visible_in(view)
        entry_id: str | None = self.value(f"SELECT id FROM {_WAITING} AND {where} LIMIT 1", *values)
        return entry_id

    def put(self, entry_id: str, digest: str, model: str, vector: bytes) -> None:
        """Does nothing if the entry was changed or purged, or the model replaced, in the meantime."""
        sql = "UPDATE vectors SET vector = ? WHERE id = ? AND digest = ? AND ? = (SELECT model FROM state)"
        self.rows(sql, vector, entry_id, digest, model)

    def ready(self, view: View) -> list[tuple[str, bytes]]:
        where, values = visible_in(view)
        sql = f"SELECT id, vector FROM vectors WHERE vector IS NOT NULL AND {where} ORDER BY id"
        return self.rows(sql, *values)

    def count_waiting(self, view: View) -> int:
        where, values = visible_in(view)
        return int(self.value(f"SELECT count(*) FROM {_WAITING} AND {where}", *values))

    def close(self) -> None:
        self.db.close()


def scrub(path: Path, source: Source) -> None:
    """Leave no byte of a purged entry's vector. The others stay, because they are slow to make."""
    if not path.exists():
        discard(path)  # its side files may have outlived it
        return
    try:
        with closing(Vectors(path)) as vectors:
            vectors.follow(source, vectors.model())
            database.scrub(vectors.db)
    except DAMAGE:
        discard(path)
