"""What each session was given."""

from collections.abc import Iterable
from enum import IntEnum

from wellkept.model import Entry
from wellkept.rules.snapshot import indented
from wellkept.store.ledger.chain import SHOWS
from wellkept.store.table import Table


class Way(IntEnum):
    """How a session was shown an entry. If it was shown in several ways, the highest is stored."""

    COMPACTED = -1  # the session's history was summarised since, so it may no longer have it
    LISTED = 0  # among many titles
    POINTED_TO = 1  # by a hint or a search
    BY_PATH = 2  # a file that the agent used has brought its text


class Sessions(Table):
    """A session is the empty string for a caller that has none."""

    def snapshot_seq(self, session: str) -> int | None:
        """The event of the session's snapshot. A purge keeps it, as it holds the session's workspace."""
        seq: int | None = self.value("SELECT seq FROM sessions WHERE session = ?", session)
        return seq

    def first_like(self, digest: str) -> int | None:
        """The event that holds the text of an identical snapshot."""
        seq: int | None = self.value("SELECT seq FROM snapshots WHERE digest = ?", digest)
        return seq

    def note_snapshot(self, digest: str, seq: int) -> None:
        sql = "INSERT INTO snapshots VALUES (?1, ?2, ?1) ON CONFLICT (digest) DO UPDATE SET last_given = ?1"
        self.rows(sql, seq, digest)

    def note_given(self, session: str, seq: int, first: int) -> None:
        """`seq` logs the session's snapshot, and `first` holds its text."""
        self.rows("REPLACE INTO sessions VALUES (?, ?)", session, seq)
        self.rows("REPLACE INTO given VALUES (?, ?)", session, first)

    def note_shown(
        self, ids: Iterable[str], session: str, way: Way = Way.POINTED_TO, read_at: int | None = None
    ) -> None:
        """With `read_at`, that event gave the session their whole texts."""
        sql = "INSERT INTO shown VALUES (?, ?, ?3, ?4)"
        sql += " ON CONFLICT DO UPDATE SET read_at = coalesce(?3, read_at), way = max(way, ?4)"
        self.db.executemany(sql, [(entry_id, session, read_at, int(way)) for entry_id in ids])

    def brought_by_path(self, session: str) -> list[str]:
        return self.column(f"SELECT entry_id FROM shown WHERE session = ? AND way = {Way.BY_PATH:d}", session)

    def count_recalls(self, ids: Iterable[str], at: int) -> None:
        sql = "INSERT INTO recalls VALUES (?, 1, ?2) ON CONFLICT DO UPDATE SET count = count + 1, last = ?2"
        self.db.executemany(sql, [(entry_id, at) for entry_id in ids])

    def carry_recalls(self, entry: Entry) -> None:
        """Keep the counts that an imported entry arrives with."""
        if entry.recall_count or entry.last_recalled:
            sql = "INSERT OR IGNORE INTO recalls VALUES (?, ?, ?)"
            self.rows(sql, entry.id, entry.recall_count, entry.last_recalled)

    def shown_to(self, entry_id: str) -> list[str]:
        showing = f"SELECT seq FROM events WHERE seq IN (SELECT snapshot FROM given) AND {SHOWS}"
        asked = "SELECT session FROM shown WHERE entry_id = ? AND session != ''"
        sql = f"SELECT session FROM given WHERE snapshot IN ({showing}) UNION {asked}"
        return self.column(sql, entry_id, entry_id)

    def way(self, entry_id: str, session: str) -> Way | None:
        way = self.value("SELECT way FROM shown WHERE entry_id = ? AND session = ?", entry_id, session)
        return None if way is None else Way(way)

    def note_compaction(self, session: str) -> None:
        self.rows(f"UPDATE shown SET way = {Way.COMPACTED:d} WHERE session = ?", session)

    def last_read(self, entry: Entry, session: str) -> int:
        """The event at which a session last got an entry's whole text, or 0. A snapshot has all of a fact."""
        asked = self.value("SELECT read_at FROM shown WHERE entry_id = ? AND session = ?", entry.id, session)
        return max(asked or 0, self._last_snapshot_with(entry, session) if entry.pinned else 0)

    def _last_snapshot_with(self, fact: Entry, session: str) -> int:
        """A forked session inherits its snapshot, which may hold an older version of the fact."""
        given = "given JOIN events ON events.seq = snapshot LEFT JOIN bodies ON bodies.seq = snapshot"
        sql = f"SELECT snapshot, body ->> '$.snapshot' FROM {given} WHERE session = ? AND {SHOWS}"
        first, text = self.row(f"{sql} ORDER BY snapshot DESC", session, fact.id) or (0, None)
        is_current = text and indented(fact.text) in text
        return int((self.snapshot_seq(session) or first) if is_current else first)

    def forget_entry(self, entry_id: str) -> None:
        """After a purge: drop the entry's counts, and the digests of the snapshots that were erased."""
        self.rows("DELETE FROM shown WHERE entry_id = ?", entry_id)
        self.rows("DELETE FROM recalls WHERE entry_id = ?", entry_id)
        self.rows("DELETE FROM snapshots WHERE seq NOT IN (SELECT seq FROM bodies)")

    def is_summarised(self, session: str) -> bool:
        return bool(self.value("SELECT 1 FROM summarised WHERE session = ?", session))

    def mark_summarised(self, session: str) -> None:
        self.rows("REPLACE INTO summarised VALUES (?)", session)
