"""What each session was given."""

from collections.abc import Iterable

from wellkept.model import Entry
from wellkept.store.table import Table


class Sessions(Table):
    def snapshot_seq(self, session: str) -> int | None:
        seq: int | None = self.value("SELECT seq FROM sessions WHERE session = ?", session)
        return seq

    def freeze(self, session: str, seq: int) -> None:
        self.rows("REPLACE INTO sessions VALUES (?, ?)", session, seq)

    def note_shown(self, ids: Iterable[str], session: str | None, recalled_at: int | None = None) -> None:
        """Count a showing. With a time, it is a recall too."""
        self.db.executemany(
            """INSERT INTO shown VALUES (?1, ?2, ?3 IS NOT NULL, ?3) ON CONFLICT DO UPDATE
            SET recalls = recalls + 1, last_recalled = ?3 WHERE ?3 IS NOT NULL""",
            [(entry_id, session or "", recalled_at) for entry_id in ids],
        )

    def carry_recalls(self, entry: Entry) -> None:
        """Keep the counts that an imported entry arrives with."""
        if entry.recall_count or entry.last_recalled:
            unknown = "NOT EXISTS (SELECT 1 FROM shown WHERE entry_id = ?1)"
            sql = f"INSERT INTO shown SELECT ?1, '', ?2, ?3 WHERE {unknown}"
            self.rows(sql, entry.id, entry.recall_count, entry.last_recalled)

    def shown_to(self, entry_id: str) -> list[str]:
        return self.column("SELECT session FROM shown WHERE entry_id = ? AND session != ''", entry_id)

    def was_shown(self, entry_id: str, session: str) -> bool:
        return bool(self.value("SELECT 1 FROM shown WHERE entry_id = ? AND session = ?", entry_id, session))

    def forget_entry(self, entry_id: str) -> None:
        """After a purge: drop the entry's counts, and thaw the sessions whose snapshot was erased."""
        self.rows("DELETE FROM shown WHERE entry_id = ?", entry_id)
        self.rows("DELETE FROM sessions WHERE seq NOT IN (SELECT seq FROM bodies)")

    def is_summarised(self, session: str) -> bool:
        return bool(self.value("SELECT 1 FROM summarised WHERE session = ?", session))

    def mark_summarised(self, session: str) -> None:
        self.rows("REPLACE INTO summarised VALUES (?)", session)
