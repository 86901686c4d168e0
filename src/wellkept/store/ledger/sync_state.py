"""What the ledger remembers from one sync to the next. It holds ids and digests, never text or names."""

from collections.abc import Mapping
from typing import NamedTuple

from wellkept.model import Entry
from wellkept.rules.names import top_folder
from wellkept.store.table import Table

ACTION = "sync"
_TWIN = "sync-twin:"


class Pair(NamedTuple):
    """An entry's version here and on the remote; empty where it is absent."""

    here: str = ""
    there: str = ""


def version_at(path: str, digest: str) -> str:
    """A version is a scope and a content. A file's name and subfolder may differ between machines."""
    return f"{top_folder(path)}/{digest[:24]}"


def version_here(entry: Entry | None) -> str:
    return version_at(entry.path, entry.digest) if entry else ""


class SyncState(Table):
    """Three tables of pairs.

    `sync_agreed` has the versions that both sides had at the last sync. A row of `sync_pushed` moves there
    once its commit is seen on the remote, and a row of `sync_offered` once the person approves the change.
    """

    def agreed(self) -> dict[str, Pair]:
        return {row[0]: Pair(*row[1:]) for row in self.rows("SELECT * FROM sync_agreed")}

    def agreed_here(self, entry_id: str) -> str:
        return self.value("SELECT here FROM sync_agreed WHERE entry_id = ?", entry_id) or ""

    def agree(self, pairs: Mapping[str, Pair]) -> None:
        self._put("sync_agreed", pairs)

    def forget_all(self) -> None:
        self.rows("DELETE FROM sync_agreed; DELETE FROM sync_offered")

    def note_push(self, commit: str, pairs: Mapping[str, Pair]) -> None:
        rows = [(entry_id, *pair, commit) for entry_id, pair in pairs.items()]
        self.db.executemany("INSERT INTO sync_pushed VALUES (?, ?, ?, ?)", rows)

    def pushes(self) -> list[str]:
        return self.column("SELECT DISTINCT commit_id FROM sync_pushed")

    def settle_push(self, commit: str, *, landed: bool) -> None:
        if landed:
            sql = "REPLACE INTO sync_agreed SELECT entry_id, here, there FROM sync_pushed WHERE commit_id = ?"
            self.rows(sql, commit)
        self.rows("DELETE FROM sync_pushed WHERE commit_id = ?", commit)

    def note_offers(self, pairs: Mapping[str, Pair]) -> None:
        self._put("sync_offered", pairs)

    def settle_offer(self, entry_id: str, here: str) -> None:
        """Agree on an offer. If none has this version, the person edited the latest while approving."""
        self.rows(
            "REPLACE INTO sync_agreed SELECT * FROM sync_offered WHERE entry_id = ? "
            "ORDER BY here = ? DESC, rowid DESC LIMIT 1",
            *(entry_id, here),
        )
        self.rows("DELETE FROM sync_offered WHERE entry_id = ?", entry_id)

    def keep_here(self, entry_id: str, here: str) -> None:
        """Count a change as dealt with, so that it is not sent."""
        self.rows("UPDATE sync_agreed SET here = ? WHERE entry_id = ?", here, entry_id)

    def purged(self) -> set[str]:
        sql = "SELECT id FROM entries JOIN events USING (seq) WHERE state = 'purged' AND action = 'purge'"
        return set(self.column(sql))

    def twins(self) -> dict[str, str]:
        """Maps each remote entry that was skipped to the one here with its text, so a purge covers both."""
        rows = self.rows("SELECT key, value FROM meta WHERE key GLOB ?", f"{_TWIN}*")
        return {key.removeprefix(_TWIN): ours for key, ours in rows}

    def note_twins(self, twins: Mapping[str, str]) -> None:
        rows = [(f"{_TWIN}{theirs}", ours) for theirs, ours in twins.items()]
        self.db.executemany("REPLACE INTO meta VALUES (?, ?)", rows)

    def _put(self, table: str, pairs: Mapping[str, Pair]) -> None:
        rows = [(entry_id, *pair) for entry_id, pair in pairs.items()]
        self.db.executemany(f"REPLACE INTO {table} VALUES (?, ?, ?)", rows)
