"""The approved state of each entry: what every read is answered from."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import apsw
import msgspec
from msgspec.structs import replace

from wellkept.model import Change, Entry, Page
from wellkept.rules import budgets
from wellkept.rules.filters import Filter
from wellkept.rules.sameness import words
from wellkept.rules.text import folded
from wellkept.rules.visibility import View
from wellkept.store.ledger.chain import read_body
from wellkept.store.ledger.substrings import Substrings
from wellkept.store.table import Clause, Table, marks, starts_with, visible_in

_COLUMNS = (
    "seq, id, state, workspace, preset, pinned, track, updated_at, digest, tags, folded, paths, expires_at"
)
_AMONG = "seq IN (SELECT value FROM json_each(?))"
_RECALLS = "LEFT JOIN recalls ON entry_id = id"
_ENTRIES = f"SELECT seq, body, path, count, last FROM entries JOIN bodies USING (seq) {_RECALLS}"


def row_of(seq: int, change: Change) -> tuple[Any, ...]:
    """The row that a change leaves, without its path and text hash. `verify` replays the chain with it."""
    entry = change.entry
    place = (entry.workspace, entry.preset, int(entry.pinned), entry.track, entry.updated_at)
    if change.after is None:
        return (seq, entry.id, "deleted", *place, *[None] * 5)
    state = "missing" if entry.missing else "archived" if entry.archived else "live"
    is_untitled = entry.text.startswith(entry.title.removesuffix("…"))
    searched = entry.text if is_untitled else f"{entry.title}\n{entry.text}"
    tags = msgspec.json.encode(entry.tags).decode()
    paths = msgspec.json.encode(entry.paths).decode() if entry.paths else None
    return (seq, entry.id, state, *place, entry.digest, tags, folded(searched), paths, _digits(entry.expires))


class Entries(Table):
    def __init__(self, db: apsw.Connection) -> None:
        super().__init__(db)
        self._substrings = Substrings(db)

    def put(self, seq: int, change: Change) -> None:
        rest = (change.after.path, text_hash(change.after.text)) if change.after else (None, None)
        sql = f"REPLACE INTO entries ({_COLUMNS}, path, text_hash) VALUES ({marks(15)})"
        self.rows(sql, *row_of(seq, change), *rest)

    def relocate(self, entry_id: str, path: str) -> None:
        """Its file has been moved or renamed within its scope, which is no change to the entry."""
        self.rows("UPDATE entries SET path = ? WHERE id = ?", path, entry_id)

    def mark_purged(self, seq: int, entry_id: str) -> None:
        """The row stays, empty, so that the index learns of the purge."""
        empty = "'purged', '', '', 0, '', 0, NULL, NULL, NULL, NULL, NULL"
        self.rows(f"REPLACE INTO entries ({_COLUMNS}) VALUES (?, ?, {empty})", seq, entry_id)

    def get(self, entry_id: str) -> Entry | None:
        """A live, archived or missing entry."""
        return next(iter(self._load("id = ? AND path IS NOT NULL", entry_id)), None)

    def at(self, path: str) -> Entry | None:
        return next(iter(self._load("path = ? ORDER BY state = 'missing'", path)), None)

    def missing(self, view: View) -> list[Entry]:
        where, values = visible_in(view)
        return self._load(f"state = 'missing' AND {where} ORDER BY seq", *values)

    def count_missing(self, view: View) -> int:
        where, values = visible_in(view)
        return int(self.value(f"SELECT count(*) FROM entries WHERE state = 'missing' AND {where}", *values))

    def deleted(self, entry_id: str) -> Entry | None:
        """The last version of an entry that was deleted."""
        return next(iter(self._load("id = ? AND state = 'deleted'", entry_id)), None)

    def content(self, entry_id: str) -> str:
        """The approved file."""
        body = self.value("SELECT body FROM entries JOIN bodies USING (seq) WHERE id = ?", entry_id)
        change = read_body(body).change
        return change.content if change else ""

    def find(self, prefix: str, view: View, *states: str) -> list[Entry]:
        """The first few in any of these states whose ids start so."""
        (match, bounds), (where, values) = starts_with("id", prefix), _shown_in(view)
        clauses = f"{match} AND +state IN ({marks(len(states))}) AND {where} ORDER BY id LIMIT 10"
        return self._load(clauses, *bounds, *states, *values)

    def live(self, ids: Sequence[str], view: View) -> list[Entry]:
        """Those of the ids that are live and in view, in the order given."""
        loaded = self._load(f"id IN ({marks(len(ids))}) AND +state = 'live'", *ids)
        found = {entry.id: entry for entry in loaded}
        return [found[key] for key in ids if key in found and view.shows(found[key])]

    def with_words(self, text: str, view: View) -> list[Entry]:
        """The entries that may say the same as a text. `rules.sameness` tells which do."""
        return list(filter(view.admits, self._load("text_hash = ? AND state != 'missing'", text_hash(text))))

    def from_sources(self, names: Sequence[str], view: View) -> list[Entry]:
        """The entries whose source is one of these names, or one of them and more after a colon."""
        where, values = visible_in(view)
        source = "(body ->> '$.change.after.source') || ':'"
        named = f"substr({source}, 1, instr({source}, ':') - 1) IN ({marks(len(names))})"
        return self._load(f"path IS NOT NULL AND {where} AND {named} ORDER BY seq", *values, *names)

    def facts(self, view: View) -> list[Entry]:
        """Oldest first."""
        by_update = self.newest(Filter(view, pinned=True))[::-1]  # breaks ties within a millisecond
        return sorted(by_update, key=lambda fact: fact.created_at)

    def budgeted(self, view: View) -> list[Entry]:
        """The facts that count towards budgets. A missing one does, so that it can always be restored."""
        where, values = visible_in(view)
        stored = self._load(f"state IN ('live', 'missing') AND pinned = 1 AND {where}", *values)
        return list(filter(budgets.counts, stored))

    def newest(self, wanted: Filter, limit: int | None = None, offset: int = 0) -> list[Entry]:
        where, values = self._clause(wanted)
        sql = f"SELECT seq FROM entries WHERE {where} ORDER BY updated_at DESC, seq DESC LIMIT ? OFFSET ?"
        return self.in_rows(self.column(sql, *values, -1 if limit is None else limit, offset))

    def most_recalled(self, wanted: Filter, limit: int) -> Page:
        return self._page(wanted, "true", "coalesce(count, 0) DESC, updated_at DESC, id", limit)

    def used_since(self, wanted: Filter, time: int, limit: int) -> Page:
        return self._page(wanted, f"last >= {time:d}", "last DESC, id", limit)

    def never_used(self, wanted: Filter, limit: int) -> Page:
        return self._page(wanted, "coalesce(count, 0) = 0", "updated_at, seq", limit)

    def _page(self, wanted: Filter, condition: str, order: str, limit: int) -> Page:
        where, values = self._clause(wanted)
        sql = f"SELECT seq FROM entries {_RECALLS} WHERE {where} AND {condition} ORDER BY {order}"
        seqs = self.column(sql, *values)
        return Page(tuple(self.in_rows(seqs[:limit])), len(seqs))

    def most_useful(self, wanted: Filter, limit: int) -> list[Entry]:
        """The most recently changed or used first. Frequent use counts as more recent use."""
        where, values = self._clause(wanted)
        sql = f"SELECT seq, updated_at FROM entries WHERE {where} ORDER BY updated_at DESC, seq DESC LIMIT ?"
        worths = dict(self.rows(sql, *values, limit))
        # If every entry fits, use decides only their order, and other workspaces' recalls need not be read.
        joined = "entries CROSS JOIN recalls" if len(worths) < limit else "recalls CROSS JOIN entries"
        used = f"SELECT seq, worth FROM {joined} ON entry_id = id WHERE {where} AND worth"
        for seq, earned in self.rows(f"{used} ORDER BY worth DESC LIMIT ?", *values, limit):
            worths[seq] = max(earned, worths.get(seq, 0))
        return self.in_rows(sorted(worths, key=lambda seq: (worths[seq], seq), reverse=True)[:limit])

    def with_paths(self, view: View) -> list[tuple[int, list[str]]]:
        """The row and the patterns of each live entry that has some, newest first."""
        where, values = _shown_in(view)
        source = "entries INDEXED BY entries_with_paths WHERE paths IS NOT NULL AND state = 'live'"
        rows = self.rows(f"SELECT seq, paths FROM {source} AND {where} ORDER BY seq DESC", *values)
        return [(seq, msgspec.json.decode(paths)) for seq, paths in rows]

    def expired(self, view: View, day: str) -> list[str]:
        """The ids of the live entries whose last day came before this one."""
        where, values = visible_in(view)
        source = "entries INDEXED BY entries_that_expire WHERE expires_at < ? AND state = 'live'"
        return self.column(f"SELECT id FROM {source} AND {where} ORDER BY expires_at", _digits(day), *values)

    def load_expired(self, view: View, day: str) -> list[Entry]:
        """The expired entries, even if the view would hide them."""
        return self.live(self.expired(view, day), replace(view, day=""))

    def count(self, wanted: Filter) -> int:
        where, values = self._clause(wanted)
        return int(self.value(f"SELECT count(*) FROM entries WHERE {where}", *values))

    def count_in(self, workspace: str) -> int:
        return self.count(Filter(View(frozenset({workspace}))))

    def tags(self, view: View) -> dict[str, int]:
        where, values = self._clause(Filter(view))
        counts: Counter[str] = Counter()
        sql = f"SELECT tags, count(*) FROM entries WHERE {where} GROUP BY tags"
        for tags, count in self.rows(sql, *values):
            counts.update(dict.fromkeys(msgspec.json.decode(tags), count))
        return dict(counts.most_common())

    def any_stored(self) -> bool:
        return bool(self.value("SELECT 1 FROM entries WHERE path IS NOT NULL LIMIT 1"))

    def files(self) -> list[tuple[str, str, str, str]]:
        """The id, state, path and digest of every entry that has a file, or should have."""
        return self.rows("SELECT id, state, path, digest FROM entries WHERE path IS NOT NULL")

    def workspaces(self) -> set[str]:
        return set(self.column("SELECT DISTINCT workspace FROM entries WHERE state IN ('live', 'archived')"))

    def each(self) -> Iterator[Entry]:
        """Every entry that has a file or should have, one in memory at a time."""
        rows: Any = self.db.execute("SELECT body FROM entries JOIN bodies USING (seq) WHERE path IS NOT NULL")
        return (_entry(body) for (body,) in rows)

    def all_rows(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.db.execute(f"SELECT {_COLUMNS}, path FROM entries WHERE state != 'purged'"))

    # The index follows the ledger through these four.

    def head(self) -> tuple[int, str]:
        seq = self.value("SELECT max(seq) FROM entries") or 0
        return seq, self.token_at(seq) or ""

    def token_at(self, seq: int) -> str | None:
        """Tells this ledger's row from another's. None once the row was pruned."""
        if seq == 0:
            return ""
        token: str | None = self.value("SELECT hex(hash) FROM events WHERE seq = ?", seq)
        return token

    def count_since(self, seq: int) -> int:
        return int(self.value("SELECT count(*) FROM entries WHERE seq > ?", seq))

    def changed_since(self, seq: int) -> Iterator[tuple[str, Entry | None]]:
        """Read a page at a time, because a reader that stays open while indexing would hold up a purge."""
        last = self.head()[0]
        sql = "SELECT seq, id, iif(state = 'live', body, NULL) FROM entries LEFT JOIN bodies USING (seq)"
        while page := self.rows(f"{sql} WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT 100", seq, last):
            yield from ((entry_id, _entry(body) if body else None) for _seq, entry_id, body in page)
            seq = page[-1][0]

    def _clause(self, wanted: Filter) -> Clause:
        where, values = _shown_in(wanted.view)
        state = "archived" if wanted.archived else "live"
        # `pinned` is always named, because it comes before the workspace in the index.
        kinds = (False, True) if wanted.pinned is None else (wanted.pinned,)
        # With a substring the rows are known, and the unary plus keeps SQLite from walking that index.
        where = f"{'+' if wanted.substring else ''}state = ? AND pinned IN ({marks(len(kinds))}) AND {where}"
        values = [state, *kinds, *values]
        for condition, value in (
            ("track = ?", wanted.track),
            ("? IN (SELECT value FROM json_each(tags))", wanted.tag),
            (_AMONG, wanted.substring and msgspec.json.encode(self._holding(wanted, state, kinds)).decode()),
        ):
            if value:
                where += f" AND {condition}"
                values.append(value)
        return where, values

    def _holding(self, wanted: Filter, state: str, kinds: Sequence[bool]) -> list[int]:
        needle, keys = folded(wanted.substring), wanted.view.workspaces
        return [
            seq
            for key in (self.column("SELECT DISTINCT workspace FROM entries") if keys is None else keys)
            for pinned in kinds
            for seq in self._substrings.holding(needle, state, pinned, key)
        ]

    def in_rows(self, seqs: list[int]) -> list[Entry]:
        found = self._by_seq(_AMONG, msgspec.json.encode(seqs).decode())
        return [found[seq] for seq in seqs if seq in found]

    def _load(self, where: str, *values: Any) -> list[Entry]:
        return list(self._by_seq(where, *values).values())

    def _by_seq(self, where: str, *values: Any) -> dict[int, Entry]:
        rows: Any = self.db.execute(f"{_ENTRIES} WHERE {where}", values)  # one body in memory at a time
        return {
            seq: replace(_entry(body), path=path or "", recall_count=count or 0, last_recalled=last)
            for seq, body, path, count, last in rows
        }


def _shown_in(view: View) -> Clause:
    """`View.shows` in SQL."""
    where, values = visible_in(view)
    return f"{where} AND coalesce(expires_at >= ?, true)", [*values, _digits(view.day)]


def _digits(day: str) -> int | None:
    return int(day.replace("-", "")) if day else None


def _entry(body: str) -> Entry:
    change = read_body(body).change
    if change is None:
        raise msgspec.DecodeError("an entry's row holds no change")
    return change.entry


def text_hash(text: str) -> int:
    return zlib.crc32(words(text).encode())
