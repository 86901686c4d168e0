"""The state of learning: counters for running sessions, and how much of each transcript has been read."""

from collections.abc import Collection
from typing import Literal

import msgspec
from msgspec import Struct

from wellkept.rules.times import DAY, now
from wellkept.store.table import Table, marks

_RUN_LIFE = 7 * DAY


class Handed(Struct, frozen=True):
    """How much of one transcript a run gave to the model."""

    host: str
    session: str
    messages: int = 0  # counted from the transcript's start
    through: int = 0  # the time of its last activity, if the run reached its end


class Run(Struct, frozen=True):
    """One text that a model was handed."""

    kind: Literal["learn", "look-back", "tidy"]
    workspace: str
    preset: str
    seq: int  # the ledger's last row when it was handed over
    handed: tuple[Handed, ...] = ()


class Learning(Table):
    def count_message(self, session: str, workspace: str, request: str | None, seq: int) -> None:
        """`request` is the message if it asks to remember something, and `seq` the ledger's last row."""
        sql = "INSERT INTO turns VALUES (?, ?, 1, 0, ?3, ?4)"
        sql += " ON CONFLICT DO UPDATE SET messages = messages + 1, request = ?3, request_seq = ?4"
        self.rows(sql, session, workspace, request, seq)

    def take_request(self, session: str) -> tuple[str, int] | None:
        sql = "SELECT request, request_seq FROM turns WHERE session = ? AND request IS NOT NULL"
        found: tuple[str, int] | None = self.row(sql, session)
        if found:
            self.rows("UPDATE turns SET request = NULL WHERE session = ?", session)
        return found

    def forget_requests(self) -> None:
        """For a purge. A turn that was cancelled leaves its request stored, and that may hold the text."""
        self.rows("UPDATE turns SET request = NULL WHERE request IS NOT NULL")

    def take_review_step(self, session: str, messages: int) -> bool:
        """True, once, when the person has sent that many messages since the last step."""
        step = "UPDATE turns SET messages = 0, review_steps = review_steps + 1"
        return bool(self.rows(f"{step} WHERE session = ? AND messages >= ? RETURNING 1", session, messages))

    def review_steps(self, workspaces: Collection[str]) -> int:
        sql = f"SELECT total(review_steps) FROM turns WHERE workspace IN ({marks(len(workspaces))})"
        return int(self.value(sql, *workspaces))

    def read_so_far(self, session: str) -> tuple[int, int]:
        """The `messages` and `through` that `mark_read` has stored for a session."""
        return self.row("SELECT messages, through FROM transcripts_read WHERE session = ?", session) or (0, 0)

    def mark_read(self, handed: Handed) -> None:
        sql = "INSERT INTO transcripts_read VALUES (?, ?2, ?3)"
        sql += " ON CONFLICT DO UPDATE SET messages = max(messages, ?2), through = max(through, ?3)"
        self.rows(sql, handed.session, handed.messages, handed.through)

    def start(self, run_id: str, run: Run) -> None:
        self.rows("DELETE FROM runs WHERE at < ?", now() - _RUN_LIFE)
        self.rows("INSERT INTO runs VALUES (?, ?, ?)", run_id, now(), msgspec.json.encode(run).decode())

    def end(self, run_id: str) -> None:
        self.rows("DELETE FROM runs WHERE id = ?", run_id)

    def run(self, run_id: str) -> Run | None:
        found = self.value("SELECT run FROM runs WHERE id = ?", run_id)
        return msgspec.json.decode(found, type=Run) if found else None
