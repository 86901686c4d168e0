"""The index's tables. Each block holds entries of one workspace and one preset.

A search reads only the blocks that its caller may see, so nothing else affects its ranking or its speed.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from operator import add

import apsw
import msgspec
from msgspec.structs import astuple

from wellkept.model import Entry
from wellkept.rules.visibility import View
from wellkept.search.lexical.corpus import Corpus, PostingsByTerm
from wellkept.search.lexical.postings import (
    LENGTHS,
    SLOT_BYTES,
    Postings,
    count_into,
    count_pairs_into,
    document_of,
    followers_of,
    invert,
    without,
)
from wellkept.store.table import Table

BLOCK_SLOTS = 2048
RECOUNT_EVERY = 128  # slots; in between, a search counts the newest occurrences itself

SCHEMA = """
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY, workspace TEXT, preset TEXT, lengths BLOB, total_length INTEGER, size INTEGER
);
CREATE INDEX blocks_by_place ON blocks (workspace, preset);
CREATE TABLE entries (id TEXT UNIQUE, block INTEGER, slot INTEGER, size INTEGER, words TEXT, characters TEXT);
CREATE UNIQUE INDEX entries_by_slot ON entries (block, slot);
CREATE TABLE postings (block INTEGER, term TEXT, counts BLOB, slots BLOB, followers BLOB);
CREATE UNIQUE INDEX postings_by_term ON postings (block, term);
-- Each spaced term once for a workspace and preset, so that guessing at a word need not read every block.
CREATE TABLE words (
    workspace TEXT, preset TEXT, term TEXT, PRIMARY KEY (workspace, preset, term)
) WITHOUT ROWID;
"""
_EACH = "(SELECT value FROM json_each(?))"
_PLACES = f"(SELECT DISTINCT workspace, preset FROM blocks WHERE id IN {_EACH})"
_DROP_UNUSED_WORD = """
DELETE FROM words WHERE (workspace, preset) = (SELECT workspace, preset FROM blocks WHERE id = ?) AND term = ?
AND NOT EXISTS (
    SELECT 1 FROM blocks CROSS JOIN postings ON block = id
    WHERE (workspace, preset, postings.term) = (words.workspace, words.preset, words.term)
)
"""


def apply(db: apsw.Connection, changes: Sequence[tuple[str, Entry | None]]) -> None:
    """Index entries as they now stand. None means that the entry is gone."""
    _remove(db, [entry_id for entry_id, _entry in changes])
    places: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in dict(changes).values():
        if entry:
            places[entry.workspace, entry.preset].append(entry)
    for place, entries in places.items():
        while entries:
            block, lengths = _block_with_room(db, place)
            room = BLOCK_SLOTS - len(lengths)
            _append(db, block, lengths, entries[:room])
            entries = entries[room:]


def _block_with_room(db: apsw.Connection, place: tuple[str, str]) -> tuple[int, bytes]:
    newest = "SELECT id, lengths FROM blocks WHERE workspace = ? AND preset = ? ORDER BY id DESC LIMIT 1"
    for block, lengths in Table(db).rows(newest, *place):
        if len(lengths) < BLOCK_SLOTS:
            return block, lengths
    db.execute("INSERT INTO blocks VALUES (NULL, ?, ?, x'', 0, 0)", place)
    return db.last_insert_rowid(), b""


def _append(db: apsw.Connection, block: int, lengths: bytes, entries: list[Entry]) -> None:
    first, documents = len(lengths), list(map(document_of, entries))
    rows = (
        (entry.id, block, slot, document.text_bytes, " ".join(document.words), document.characters)
        for slot, (entry, document) in enumerate(zip(entries, documents, strict=True), first)
    )
    db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", rows)
    inverted = invert(documents, first)
    # SQLite's `||` joins only text, so the blobs pass through hex.
    db.executemany(
        "INSERT INTO postings VALUES (?, ?, x'', ?, ?) ON CONFLICT DO UPDATE"
        " SET slots = unhex(hex(slots) || hex(excluded.slots)),"
        " followers = unhex(hex(followers) || hex(excluded.followers))",
        ((block, term, new.slots, new.followers) for term, new in inverted.items()),
    )
    db.execute(
        "INSERT OR IGNORE INTO words SELECT workspace, preset, value"
        " FROM blocks, json_each(?) WHERE blocks.id = ?",
        (_json(term for term, new in inverted.items() if not new.followers), block),
    )
    lengths += bytes(document.length_class for document in documents)
    _resize(db, block, lengths, sum(document.text_bytes for document in documents))
    if first // RECOUNT_EVERY != len(lengths) // RECOUNT_EVERY:
        _recount(db, block, len(lengths))


def _resize(db: apsw.Connection, block: int, lengths: bytes, more_bytes: int) -> None:
    sql = "UPDATE blocks SET lengths = ?, total_length = ?, size = size + ? WHERE id = ?"
    db.execute(sql, (lengths, sum(map(LENGTHS.__getitem__, lengths)), more_bytes, block))


def _recount(db: apsw.Connection, block: int, size: int) -> None:
    """Store the lanes of the block's frequent terms. A frequent pair gets a row that holds only its lane."""
    often = max(32, size // 16)
    frequent = "SELECT term FROM postings WHERE block = ? AND length(slots) > ?"
    for term in Table(db).column(frequent, block, SLOT_BYTES * often):
        postings = _read(db, block, term)
        lanes = {term: bytearray(size)}
        count_into(lanes[term], 0, postings)
        for follower, count in Counter(followers_of(postings)).items():
            if count > often and follower not in " \uffff":
                lane = lanes[term + follower] = bytearray(size)
                count_pairs_into(lane, 0, postings, follower, _read(db, block, term + follower).counts)
        db.executemany(
            "INSERT INTO postings VALUES (?, ?, ?, x'', x'')"
            " ON CONFLICT DO UPDATE SET counts = excluded.counts",
            [(block, each, lane) for each, lane in lanes.items()],
        )


def _read(db: apsw.Connection, block: int, term: str) -> Postings:
    sql = "SELECT slots, followers, counts FROM postings WHERE block = ? AND term = ?"
    return Postings(*db.execute(sql, (block, term)).get or (b"",))


def _remove(db: apsw.Connection, ids: list[str]) -> None:
    slots: defaultdict[int, set[int]] = defaultdict(set)
    terms: defaultdict[int, set[str]] = defaultdict(set)
    freed: Counter[int] = Counter()
    removal = f"DELETE FROM entries WHERE id IN {_EACH} RETURNING block, slot, size, words, characters"
    for block, slot, size, words, characters in db.execute(removal, (_json(ids),)):
        slots[block].add(slot)
        freed[block] += size
        terms[block].update(words.split(), characters, map(add, characters, characters[1:]))
    for block, gone in slots.items():
        rows = (
            f"SELECT rowid, term, slots, followers, counts FROM postings WHERE block = ? AND term IN {_EACH}"
        )
        for row, term, *postings in Table(db).rows(rows, block, _json(terms[block])):
            left = without(Postings(*postings), gone)
            if left.slots or any(left.counts):
                sql = "UPDATE postings SET (slots, followers, counts) = (?, ?, ?) WHERE rowid = ?"
                db.execute(sql, (*astuple(left), row))
            else:
                db.execute("DELETE FROM postings WHERE rowid = ?", (row,))
                db.execute(_DROP_UNUSED_WORD, (block, term))
        before = db.execute("SELECT lengths FROM blocks WHERE id = ?", (block,)).get
        lengths = bytes(0 if slot in gone else length for slot, length in enumerate(before))
        if any(lengths):
            _resize(db, block, lengths, -freed[block])
        else:
            db.execute("DELETE FROM blocks WHERE id = ?", (block,))


class _Block(msgspec.Struct, frozen=True):
    id: int
    workspace: str
    preset: str
    lengths: bytes
    total_length: int
    text_bytes: int


class Blocks(Corpus):
    """The blocks within a view, as one run of slots. It is valid until the index changes."""

    def __init__(self, db: apsw.Connection, view: View) -> None:
        narrowed = "" if view.workspaces is None else f"WHERE workspace IN {_EACH}"
        rows = db.execute(
            f"SELECT * FROM blocks {narrowed} ORDER BY workspace, preset, id",
            () if view.workspaces is None else (_json(view.workspaces),),
        )
        blocks = [block for row in rows if view.admits(block := _Block(*row))]
        lengths = b"".join(block.lengths for block in blocks)
        super().__init__(
            lengths, sum(block.total_length for block in blocks), sum(block.text_bytes for block in blocks)
        )
        self._db = db
        self._ids = [block.id for block in blocks]
        self._listed = _json(self._ids)
        self._starts = list(accumulate((len(block.lengths) for block in blocks), initial=0))
        self._start_of = dict(zip(self._ids, self._starts, strict=False))
        self._vocabulary = ""

    def postings(self, terms: Collection[str]) -> PostingsByTerm:
        found: PostingsByTerm = {}
        where = f"block IN {_EACH} AND term IN {_EACH}"
        rows = f"SELECT term, block, slots, followers, counts FROM postings WHERE {where}"
        for term, block, slots, followers, counts in self._db.execute(rows, (self._listed, _json(terms))):
            found.setdefault(term, []).append((self._start_of[block], Postings(slots, followers, counts)))
        return found

    def starting_with(self, prefixes: Collection[str]) -> Iterable[str]:
        return Table(self._db).column(
            f"SELECT DISTINCT term FROM {_PLACES} CROSS JOIN json_each(?) CROSS JOIN words"
            " USING (workspace, preset) WHERE term >= value AND term < value || char(0x10ffff)",
            self._listed,
            _json(prefixes),
        )

    def vocabulary(self) -> str:
        if not self._vocabulary:
            words = f"{_PLACES} CROSS JOIN words USING (workspace, preset)"
            sql = f"SELECT group_concat(term, char(10)) FROM {words} WHERE term >= 'a' AND length(term) > 3"
            self._vocabulary = f"\n{self._db.execute(sql, (self._listed,)).get or ''}\n"
        return self._vocabulary

    def entry_id(self, slot: int) -> str:
        position = bisect_right(self._starts, slot) - 1
        place = (self._ids[position], slot - self._starts[position])
        [(entry_id,)] = self._db.execute("SELECT id FROM entries WHERE block = ? AND slot = ?", place)
        return str(entry_id)


def _json(values: Iterable[str | int]) -> str:
    return msgspec.json.encode(list(values)).decode("utf-8")
