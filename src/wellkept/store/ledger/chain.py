"""The ledger's events. They are only appended, and each one's hash covers the one before.

An event's text is in a separate body, and its seal is that body's hash. So a purge can erase the text and
leave the chain intact.
"""

import hashlib
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import Any

import msgspec
from msgspec import Struct

from wellkept.model import Change, Event, LogRow
from wellkept.rules.visibility import View
from wellkept.store.table import Table, marks, starts_with, visible_in

APPLIED = "applied"
READS = ("shown", "returned", "nothing-found", "left-out")  # the outcomes of reads
SAME_AS = "sameAs"  # in a snapshot's detail: the earlier row that holds its text and its entries' ids


class Body(Struct, frozen=True, omit_defaults=True):
    salt: str  # without it, the seal would confirm a guess at purged text
    change: Change | None = None
    snapshot: str | None = None


class Link(Struct, frozen=True):
    """A row exactly as stored, for verifying."""

    seq: int
    event: bytes
    seal: bytes
    previous: bytes
    hash: bytes
    body: bytes | None


read_event = msgspec.json.Decoder(Event).decode
read_body = msgspec.json.Decoder(Body).decode
SHOWS = "? IN (SELECT value FROM json_each(event, '$.shown'))"  # whether an event showed an entry
RAW_COLUMNS = "CAST(event AS BLOB), CAST(seal AS BLOB), CAST(previous AS BLOB), CAST(hash AS BLOB)"
_ROWS = "SELECT seq, event, body FROM events LEFT JOIN bodies USING (seq)"


def seal_of(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()


def hash_of(previous: bytes, seq: int, event: bytes, seal: bytes) -> bytes:
    return hashlib.sha256(b"%b|%d|%b|%b" % (previous, seq, event, seal)).digest()


def hash_of_all(hashes: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashes)).hexdigest()


class Chain(Table):
    def append(self, event: Event, change: Change | None = None, snapshot: str | None = None) -> int:
        """Add a row, inside the caller's transaction."""
        last, previous = self.head()
        seq, seal = last + 1, b""
        if change is not None or snapshot is not None:
            body = msgspec.json.encode(Body(os.urandom(16).hex(), change, snapshot))
            seal = seal_of(body)
            self.rows("INSERT INTO bodies VALUES (?, ?)", seq, body.decode())
        encoded = msgspec.json.encode(event)
        link = hash_of(previous, seq, encoded, seal)
        self.rows("INSERT INTO events VALUES (?, ?, ?, ?, ?)", seq, encoded.decode(), seal, previous, link)
        self.rows("UPDATE meta SET value = ? WHERE key = 'head'", seq.to_bytes(8) + link)
        return seq

    def head(self) -> tuple[int, bytes]:
        """The last row's number and hash. They are stored separately, so that `verify` notices lost rows."""
        head = self.value("SELECT value FROM meta WHERE key = 'head'") or b""
        return int.from_bytes(head[:8]), head[8:]

    def body(self, seq: int) -> Body | None:
        body = self.value("SELECT body FROM bodies WHERE seq = ?", seq)
        return read_body(body) if body else None

    def event(self, seq: int) -> Event:
        return read_event(self._event_at(seq))

    def latest(
        self,
        view: View,
        entry_id: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        *,
        reads: bool = True,
    ) -> list[LogRow]:
        where, values = visible_in(view)
        if not reads:
            # An outcome in capitals is an error's code. A person has seen their own errors already.
            own_error = "event ->> 'actor' = 'person' AND outcome = upper(outcome)"
            where += f" AND outcome NOT IN ({marks(len(READS))}) AND NOT ({own_error})"
            values += READS
        if entry_id is not None:
            where, values = f"entry_id = ? AND {where}", [entry_id, *values]
        return self._log(f"WHERE {where} ORDER BY seq DESC LIMIT ? OFFSET ?", *values, limit or -1, offset)

    def since(self, seq: int) -> list[Event]:
        return list(map(read_event, self.column("SELECT event FROM events WHERE seq > ?", seq)))

    def of_change(self, change_id: str) -> list[LogRow]:
        return self._log("WHERE change_id = ? ORDER BY seq", change_id)

    def holding(self, text: str) -> list[LogRow]:
        """The rows whose body has a text in it."""
        escaped = msgspec.json.encode(text).decode()[1:-1]
        return self._log("WHERE seq IN (SELECT seq FROM bodies WHERE instr(body, ?))", escaped)

    def snapshots_showing(self, entry_id: str) -> list[int]:
        """The rows that hold the text of a snapshot with this entry in it."""
        sql = "SELECT seq FROM events WHERE seq IN (SELECT seq FROM bodies) AND action = 'snapshot'"
        return self.column(f"{sql} AND {SHOWS}", entry_id)

    def snapshot(self, seq: int) -> tuple[str, tuple[str, ...]] | None:
        """The text and the ids of the snapshot that a row logs, unless a purge has erased it."""
        seq = int(self.event(seq).detail.get(SAME_AS, seq))
        body = self.body(seq)
        return (body.snapshot or "", self.event(seq).shown) if body else None

    def rewordings(self, entry_id: str) -> list[tuple[int, Event]]:
        """The rows that gave an entry another text, newest first."""
        differs = "body ->> '$.change.before.text' IS NOT body ->> '$.change.after.text'"
        sql = "SELECT seq, event FROM events JOIN bodies USING (seq) WHERE entry_id = ? AND outcome = ?"
        rows = self.rows(f"{sql} AND {differs} ORDER BY seq DESC", entry_id, APPLIED)
        return [(seq, read_event(event)) for seq, event in rows]

    def first_action(self, change_id: str) -> str | None:
        """An applied change's action. For an undo, it is the original change's. None once pruned."""
        sql = "SELECT action, undoes FROM events WHERE change_id = ? AND outcome = ? LIMIT 1"
        action, undoes = self.row(sql, change_id, APPLIED) or (None, None)
        return self.first_action(undoes) if undoes else action

    def entry_ids(self, prefix: str, view: View) -> list[str]:
        """Ids that the log knows, including those that were never stored."""
        return self._ids("entry_id", prefix, view)

    def change_ids(self, prefix: str, view: View) -> list[str]:
        return self._ids("change_id", prefix, view)

    def actions(self, view: View) -> Generator[Event, None, None]:
        """What a person may mean by "undo", newest first: the changes, and their own other decisions."""
        where, values = visible_in(view)
        if view.workspaces is not None:
            where = f"({where} OR event ->> 'decided_in' IN ({marks(len(view.workspaces))}))"
            values += view.workspaces
        changes = "outcome = ? AND action != 'adopt' AND seq IN (SELECT seq FROM bodies)"
        decisions = (
            "outcome IN ('dismissed', 'rejected', 'lifted', 'done') AND event ->> 'decided_by' = 'person'"
        )
        sql = f"SELECT event FROM events WHERE ({changes} OR {decisions}) AND {where} ORDER BY seq DESC"
        rows: Any = self.db.execute(sql, (APPLIED, *values))
        with closing(rows):
            yield from (read_event(event) for (event,) in rows)

    def erase(self, seqs: Iterable[int]) -> None:
        self.db.executemany("DELETE FROM bodies WHERE seq = ?", [(seq,) for seq in seqs])

    def last_before(self, time: int, after: int) -> int:
        """The number of the row before the first one after `after` that is not older than `time`."""
        sql = "SELECT seq FROM events WHERE seq > ? AND at >= ? ORDER BY seq LIMIT 1"
        newer = self.value(sql, after, time)
        return self.head()[0] if newer is None else int(newer) - 1

    def prune(self, through: int) -> dict[str, str]:
        """Drop rows up to a number, except those in use. Returns what lets `verify` check the rest."""
        anchor = self.value("SELECT hash FROM events WHERE seq = ?", through)
        given = "SELECT snapshot FROM given"
        self.rows(f"DELETE FROM snapshots WHERE last_given <= ? AND seq NOT IN ({given})", through)
        snapshots = f"SELECT seq FROM sessions UNION ALL SELECT seq FROM snapshots UNION ALL {given}"
        unused = f"seq <= ? AND seq NOT IN ({snapshots} UNION ALL SELECT seq FROM entries {{}})"
        # A deleted entry keeps an empty row, so that an index that is behind still learns of the deletion.
        self.rows("UPDATE entries SET state = 'purged' WHERE seq <= ? AND state = 'deleted'", through)
        self.rows(f"DELETE FROM bodies WHERE {unused.format('WHERE path IS NOT NULL')}", through)
        self.rows(f"DELETE FROM events WHERE {unused.format('')}", through)
        kept = hash_of_all(self.column("SELECT hash FROM events WHERE seq <= ? ORDER BY seq", through))
        return {"through": str(through), "anchor": anchor.hex(), "kept": kept}

    def links(self) -> Iterator[Link]:
        sql = f"SELECT seq, {RAW_COLUMNS}, CAST(body AS BLOB) FROM events LEFT JOIN bodies USING (seq)"
        for row in self.db.execute(f"{sql} ORDER BY seq"):
            yield Link(*row)

    def _ids(self, column: str, prefix: str, view: View) -> list[str]:
        (match, bounds), (where, values) = starts_with(column, prefix), visible_in(view)
        sql = f"SELECT DISTINCT {column} FROM events WHERE {match} AND {where}"
        return self.column(sql, *bounds, *values)

    def _log(self, clauses: str, *values: object) -> list[LogRow]:
        return [
            LogRow(seq, self._with_shown(read_event(event)), read_body(body).change if body else None)
            for seq, event, body in self.rows(f"{_ROWS} {clauses}", *values)
        ]

    def _with_shown(self, event: Event) -> Event:
        first = event.detail.get(SAME_AS) and self._event_at(int(event.detail[SAME_AS]))
        return msgspec.structs.replace(event, shown=read_event(first).shown) if first else event

    def _event_at(self, seq: int) -> Any:
        return self.value("SELECT event FROM events WHERE seq = ?", seq)
