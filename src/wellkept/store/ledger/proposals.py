"""The inbox's rows."""

from collections.abc import Iterable
from typing import Any

import msgspec

from wellkept.model import Plan, Proposal
from wellkept.rules.visibility import View
from wellkept.store.table import Table, starts_with, visible_in

SEVERAL_WORKSPACES = "*"

_read_plan = msgspec.json.Decoder(Plan).decode


class Proposals(Table):
    def add(self, proposal: Proposal, *, item: str, workspace: str, preset: str, subject: str) -> None:
        plan = proposal.plan
        entry = plan.changes[0].entry
        edited = (entry.path, entry.id) if plan.is_outside_edit else (None, None)
        self.rows(
            "INSERT INTO proposals VALUES (?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(plan.id, item, workspace, preset, plan.caller.source, subject, *edited),
            *(proposal.created_at, msgspec.json.encode(plan).decode()),
        )

    def items(self, view: View, *, dismissed: bool = False) -> dict[str, list[Proposal]]:
        """Each item's variants, oldest first."""
        where, values = visible_in(view)
        items: dict[str, list[Proposal]] = {}
        sql = f"SELECT item, plan, created_at FROM proposals WHERE dismissed = ? AND {where} ORDER BY rowid"
        for item, plan, created_at in self.rows(sql, dismissed, *values):
            items.setdefault(item, []).append(Proposal(_read_plan(plan), created_at))
        return items

    def find(self, prefix: str, view: View, *, dismissed: bool = False) -> list[Proposal]:
        (match, bounds), (where, values) = starts_with("id", prefix), visible_in(view)
        return self._load(f"{match} AND +dismissed = ? AND {where}", *bounds, dismissed, *values)

    def variants_of(self, proposal_id: str) -> list[Proposal]:
        item = "dismissed, workspace, preset, item"
        same_item = f"({item}) = (SELECT {item} FROM proposals"
        return self._load(f"{same_item} WHERE id = ?) AND id != ?", proposal_id, proposal_id)

    def about(self, subject: str, *, dismissed: bool) -> list[Proposal]:
        return self._load("subject = ? AND +dismissed = ?", subject, dismissed)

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
        return int(
            self.value(f"SELECT count(DISTINCT item) FROM proposals WHERE dismissed = 0 AND {where}", *values)
        )

    def count(self, workspace: str, source: str | None = None) -> int:
        """Outside edits aside."""
        where = "dismissed = 0 AND edited_id IS NULL AND workspace = ? AND source = coalesce(?, source)"
        return int(self.value(f"SELECT count(*) FROM proposals WHERE {where}", workspace, source))

    def set_dismissed(self, ids: Iterable[str], dismissed: bool) -> None:
        self.db.executemany(
            "UPDATE proposals SET dismissed = ? WHERE id = ?", [(dismissed, key) for key in ids]
        )

    def remove(self, ids: Iterable[str]) -> None:
        self.db.executemany("DELETE FROM proposals WHERE id = ?", [(key,) for key in ids])

    def rewrite(self, plan: Plan) -> None:
        """Put another plan in a proposal's place. It no longer stands for a file."""
        sql = "UPDATE proposals SET plan = ?, edited_path = NULL, edited_id = NULL WHERE id = ?"
        self.rows(sql, msgspec.json.encode(plan).decode(), plan.id)

    def _load(self, where: str, *values: Any) -> list[Proposal]:
        rows = self.rows(f"SELECT plan, created_at FROM proposals WHERE {where} ORDER BY rowid", *values)
        return [Proposal(_read_plan(plan), created_at) for plan, created_at in rows]
