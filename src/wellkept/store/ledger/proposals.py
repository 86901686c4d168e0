"""The inbox's rows."""

from collections.abc import Iterable
from typing import Any

import msgspec

from wellkept.model import Plan, Proposal
from wellkept.rules import sameness
from wellkept.rules.visibility import View
from wellkept.store.table import Table, starts_with, visible_in

SEVERAL_WORKSPACES = "*"


class Mark(msgspec.Struct, frozen=True):
    """A fingerprint of one change in a proposal. Once that is dismissed, the same change is refused."""

    mark: str
    title: str
    proposal: str
    entry_id: str
    workspace: str


class Proposals(Table):
    def add(self, proposal: Proposal, workspace: str, preset: str) -> None:
        plan = proposal.plan
        self.rows(
            "INSERT INTO proposals VALUES (?, '', 0, ?, ?, ?, '', NULL, NULL, ?, '')",
            *(plan.id, workspace, preset, plan.caller.source, proposal.created_at),
        )
        self.rewrite(plan)

    def rewrite(self, plan: Plan) -> None:
        """Put a plan in the place of the proposal that has its id."""
        entry = plan.changes[0].entry
        # An outside edit is an item of its own, even if another proposal has the same text.
        is_file = plan.is_outside_edit
        filed = (plan.id, entry.path, entry.id) if is_file else (sameness.item_key(plan), None, None)
        sql = "UPDATE proposals SET (item, edited_path, edited_id, plan) = (?, ?, ?, ?) WHERE id = ?"
        self.rows(sql, *filed, msgspec.json.encode(plan).decode(), plan.id)
        self.unmark(plan.id)
        rows = [(mark, title, plan.id, each.id, each.workspace) for mark, title, each in sameness.marks(plan)]
        self.db.executemany("INSERT INTO marks VALUES (?, ?, ?, ?, ?)", rows)

    def unmark(self, proposal_id: str, entry_id: str | None = None) -> None:
        sql = "DELETE FROM marks WHERE proposal = ? AND entry_id = coalesce(?, entry_id)"
        self.rows(sql, proposal_id, entry_id)

    def marks_of(self, proposal_id: str) -> list[Mark]:
        return self._marks("proposal = ?", proposal_id)

    def marks_like(self, plan: Plan, *, dismissed: bool) -> list[Mark]:
        """Other proposals' marks that this plan has too."""
        if not self._any_besides(plan, dismissed):
            return []
        wanted = msgspec.json.encode([mark for mark, _title, _entry in sameness.marks(plan)]).decode()
        state = "(SELECT dismissed FROM proposals WHERE id = proposal) = ?"
        where = f"mark IN (SELECT value FROM json_each(?)) AND proposal != ? AND {state}"
        return self._marks(where, wanted, plan.id, dismissed)

    def entry_ids(self, prefix: str, view: View) -> list[str]:
        (match, bounds), (where, values) = starts_with("entry_id", prefix), visible_in(view)
        proposals = f"SELECT id FROM proposals WHERE {where}"
        sql = f"SELECT DISTINCT entry_id FROM marks WHERE {match} AND proposal IN ({proposals})"
        return self.column(sql, *bounds, *values)

    def owning(self, marks: Iterable[Mark]) -> list[Proposal]:
        ids = msgspec.json.encode({mark.proposal for mark in marks}).decode()
        return self._load("id IN (SELECT value FROM json_each(?))", ids)

    def _marks(self, where: str, *values: Any) -> list[Mark]:
        return [Mark(*row) for row in self.rows(f"SELECT * FROM marks WHERE {where}", *values)]

    def get(self, proposal_id: str, *, dismissed: bool = False) -> Proposal | None:
        return next(iter(self._load("id = ? AND +dismissed = ?", proposal_id, dismissed)), None)

    def items(self, view: View, *, dismissed: bool = False) -> dict[str, list[Proposal]]:
        """The proposals, oldest first, grouped into items that ask for the same thing."""
        where, values = visible_in(view)
        items: dict[str, list[Proposal]] = {}
        sql = f"SELECT item, plan, created_at FROM proposals WHERE dismissed = ? AND {where} ORDER BY rowid"
        for item, plan, created_at in self.rows(sql, dismissed, *values):
            items.setdefault(item, []).append(_proposal(plan, created_at))
        return items

    def latest_short(self, view: View, limit: int) -> list[Proposal]:
        """The newest waiting proposals, without batches and long notes."""
        where, values = visible_in(view)
        newest = f"SELECT rowid FROM proposals WHERE dismissed = 0 AND {where} ORDER BY rowid DESC LIMIT ?"
        return self._load(f"rowid IN ({newest}) AND octet_length(plan) < 20000", *values, limit)

    def find(self, prefix: str, view: View, *, dismissed: bool = False) -> list[Proposal]:
        (match, bounds), (where, values) = starts_with("id", prefix), visible_in(view)
        return self._load(f"{match} AND +dismissed = ? AND {where}", *bounds, dismissed, *values)

    def in_item(self, plan: Plan, *, dismissed: bool = False) -> list[Proposal]:
        """The other proposals that ask for what a plan does."""
        if plan.is_outside_edit or not self._any_besides(plan, dismissed):
            return []
        where = "item = ? AND +dismissed = ? AND id != ?"
        return self._load(where, sameness.item_key(plan), dismissed, plan.id)

    def edit_at(self, path: str) -> Proposal | None:
        return next(iter(self._load("edited_path = ?", path)), None)

    def edit_of(self, entry_id: str) -> Proposal | None:
        return next(iter(self._load("edited_id = ?", entry_id)), None)

    def edits(self, view: View) -> list[Proposal]:
        where, values = visible_in(view)
        return self._load(f"edited_id IS NOT NULL AND {where}", *values)

    def everything(self) -> list[Proposal]:
        return self._load("true")

    def count_items(self, view: View) -> int:
        where, values = visible_in(view)
        sql = f"SELECT count(DISTINCT item) FROM proposals WHERE dismissed = 0 AND {where}"
        return int(self.value(sql, *values))

    def newest(self, view: View) -> int:
        """The time at which the newest waiting proposal was made, or 0."""
        where, values = visible_in(view)
        sql = f"SELECT max(created_at) FROM proposals WHERE dismissed = 0 AND {where}"
        return int(self.value(sql, *values) or 0)

    def folders(self) -> dict[str, str]:
        """The directory of each workspace in which something waits. It may have no entry yet."""
        path = "plan ->> '$.changes[0].after.project_path'"
        sql = f"SELECT workspace, max({path}) FROM proposals WHERE dismissed = 0 AND workspace NOT IN ('', ?)"
        return {key: path for key, path in self.rows(f"{sql} GROUP BY workspace", SEVERAL_WORKSPACES) if path}

    def count(self, workspace: str, source: str | None = None) -> int:
        """How many proposals wait in a workspace, not counting outside edits."""
        where = "dismissed = 0 AND edited_id IS NULL AND workspace = ? AND source = coalesce(?, source)"
        return int(self.value(f"SELECT count(*) FROM proposals WHERE {where}", workspace, source))

    def set_dismissed(self, proposal_id: str, dismissed: bool) -> None:
        self.rows("UPDATE proposals SET dismissed = ? WHERE id = ?", dismissed, proposal_id)

    def remove(self, ids: Iterable[str]) -> None:
        sql = "DELETE FROM proposals WHERE id = ?; DELETE FROM marks WHERE proposal = ?"
        self.db.executemany(sql, [(key, key) for key in ids])

    def _any_besides(self, plan: Plan, dismissed: bool) -> bool:
        """Usually there is no other proposal, and then a batch's thousands of texts need not be compared."""
        sql = "SELECT 1 FROM proposals WHERE dismissed = ? AND id != ? LIMIT 1"
        return bool(self.value(sql, dismissed, plan.id))

    def _load(self, where: str, *values: Any) -> list[Proposal]:
        rows = self.rows(f"SELECT plan, created_at FROM proposals WHERE {where} ORDER BY rowid", *values)
        return [_proposal(plan, created_at) for plan, created_at in rows]


def _proposal(plan: str, created_at: int) -> Proposal:
    return Proposal(msgspec.json.decode(plan, type=Plan), created_at)
