"""Filling a new ledger with whatever can still be read of a damaged one.

The history becomes a new chain. What sync had agreed is left behind: with part of the history gone, it could
make an old version look like a change to send. The next sync compares everything afresh.
"""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import apsw
import msgspec
from msgspec.structs import replace

from wellkept.model import Plan, Proposal
from wellkept.store import database
from wellkept.store.ledger import chain
from wellkept.store.ledger.chain import APPLIED, SAME_AS
from wellkept.store.ledger.file_states import UNSURE
from wellkept.store.ledger.ledger import Ledger
from wellkept.store.table import marks

_LONGEST_GAP = 20_000  # rows that are tried, one by one, to get past damaged pages
_DAMAGE = (apsw.Error, UnicodeError, TypeError, ValueError, msgspec.DecodeError)
_KEPT_SETTINGS = "key GLOB 'apart:*' OR key GLOB 'cited:*' OR key GLOB 'label:*' OR key GLOB 'sync-twin:*'"
_COPIED = (
    ("links", "one, other", "true"),
    ("summarised", "session", "true"),
    ("transcripts_read", "session, messages, through", "true"),
    ("recalls", "entry_id, count, last", "true"),
    ("shown", "entry_id, session", "true"),
    ("meta", "key, value", _KEPT_SETTINGS),
)


def salvage(damaged: Path, ledger: Ledger) -> int:
    """Returns how many rows of the history were saved."""
    with suppress(apsw.Error), closing(database.connect(damaged, read_only=True)) as old:
        old.pragma("writable_schema", True)  # or SQLite refuses a file that has been cut short
        with ledger.transaction():
            _history(old, ledger)
            _proposals(old, ledger)
            # The next scan must check every file, because a row that recorded its deletion may be lost.
            for _id, state, path, _digest in ledger.entries.files():
                if state != "missing":
                    ledger.file_states.note(path, UNSURE)
            for table, columns, where in _COPIED:
                with suppress(*_DAMAGE):
                    for row in old.execute(f"SELECT {columns} FROM {table} WHERE {where}"):
                        ledger.rows(f"REPLACE INTO {table} ({columns}) VALUES ({marks(len(row))})", *row)
    return ledger.chain.head()[0]


def _history(old: apsw.Connection, ledger: Ledger) -> None:
    renumbered: dict[str, int] = {}
    for seq, encoded, seal, previous, stored_hash in _rows(old, "events", chain.RAW_COLUMNS):
        with suppress(*_DAMAGE):
            if stored_hash == chain.hash_of(previous, seq, encoded, seal):
                _take(ledger, seq, encoded, _body(old, seq, seal), renumbered)


def _body(old: apsw.Connection, seq: int, seal: bytes) -> chain.Body:
    with suppress(*_DAMAGE):
        body = old.execute("SELECT CAST(body AS BLOB) FROM bodies WHERE seq = ?", (seq,)).get
        if isinstance(body, bytes) and chain.seal_of(body) == seal:
            return chain.read_body(body)
    return chain.Body("")


def _take(ledger: Ledger, old_seq: int, encoded: bytes, body: chain.Body, renumbered: dict[str, int]) -> None:
    event = chain.read_event(encoded)
    first = renumbered.get(event.detail.get(SAME_AS, ""))
    # Rows get new numbers, so one that refers to lost rows is dropped. So is a change whose text is lost.
    is_incomplete = (SAME_AS in event.detail and not first) or (event.outcome == APPLIED and not body.change)
    if event.action == "prune" or is_incomplete:
        return
    if first:
        event = replace(event, detail=event.detail | {SAME_AS: str(first)})
    if event.action == "purge":
        event = replace(event, detail={"erased": ""})
    seq = ledger.chain.append(event, body.change, body.snapshot)
    if event.outcome == APPLIED and body.change:
        ledger.entries.put(seq, body.change)
    elif event.action == "purge" and event.entry_id:
        ledger.entries.mark_purged(seq, event.entry_id)
    elif event.action == "snapshot":
        renumbered[str(old_seq)] = seq
        if event.session:
            ledger.sessions.note_given(event.session, seq, first or seq)


def _proposals(old: apsw.Connection, ledger: Ledger) -> None:
    rows = _rows(old, "proposals", "plan, created_at, workspace, preset, dismissed")
    for _rowid, plan, created_at, workspace, preset, dismissed in rows:
        with suppress(*_DAMAGE):
            proposal = Proposal(msgspec.json.decode(plan, type=Plan), created_at)
            # An edited file is found again in the vault, and a batch is brought again by the next sync.
            if dismissed or not (proposal.plan.changes[0].found or proposal.plan.origin == "sync"):
                ledger.proposals.add(proposal, workspace, preset)
                ledger.proposals.set_dismissed(proposal.id, bool(dismissed))


def _rows(old: apsw.Connection, table: str, columns: str) -> Iterator[Any]:
    """Each row that can be read, with its number first."""
    done = gap = 0
    while gap < _LONGEST_GAP:
        try:
            sql = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY rowid"
            row: Any
            for row in old.execute(sql, (done + gap,)):
                if row[0] > done:
                    done, gap = row[0], 0
                    yield row
        except _DAMAGE:
            gap += 1
        else:
            return
