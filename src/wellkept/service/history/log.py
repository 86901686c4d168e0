"""Reading the log, and deleting its old rows."""

from msgspec.structs import replace

from wellkept.locales import _
from wellkept.model import Caller, Entry, LogRow
from wellkept.rules import names
from wellkept.rules.times import DAY, now
from wellkept.service import audit
from wellkept.service.access import Access, grant, only
from wellkept.store.ledger.chain import APPLIED
from wellkept.store.store import Store

PRUNED_THROUGH = "pruned-through"
_MERGING = ("consolidate", "tidy")


def log(access: Access, prefix: str | None, limit: int | None, offset: int, reads: bool) -> list[LogRow]:
    entry_id = None if prefix is None else known_id(access, prefix)
    return _readable(access, access.ledger.chain.latest(access.view, entry_id, limit, offset, reads=reads))


def merged_with(access: Access, row: LogRow) -> list[Entry]:
    """The entries that were archived in favour of this row's, if it is the result of a merge."""
    event, is_result = row.event, row.change and not row.change.removes
    if not (is_result and event.change_id and event.outcome == APPLIED and event.action in _MERGING):
        return []
    part = event.detail.get(audit.PART)
    if part is None and event.action != "consolidate":  # it is a batch's row that belongs to no merge
        return []
    rows = _readable(access, access.ledger.chain.of_change(event.change_id))
    applied = (each for each in rows if each.event.outcome == APPLIED)
    merged = (each.change for each in applied if each.event.detail.get(audit.PART) == part)
    return [change.entry for change in merged if change and change.removes]


def _readable(access: Access, rows: list[LogRow]) -> list[LogRow]:
    """An agent gets approved text only, and nobody gets text from out of view."""

    def readable(row: LogRow) -> bool:
        approved = row.event.outcome == APPLIED or access.caller.kind == "person"
        return approved and all(map(access.view.admits, row.change.sides if row.change else ()))

    return [row if readable(row) else replace(row, change=None) for row in rows]


def known_id(access: Access, prefix: str) -> str:
    """The id of an entry that is or was in view, or was only ever proposed."""
    ledger, ids = access.ledger, []
    if names.is_id(prefix):
        ids = ledger.chain.entry_ids(prefix, access.view) or ledger.proposals.entry_ids(prefix, access.view)
    ids = [each for each in ids if access.may_name(prefix, each)]
    return only(prefix, ids, "ENTRY_NOT_FOUND", _("No entry has the id {id}."))


def prune(store: Store) -> None:
    """Apply auditRetentionDays. Rows that hold a current version or a frozen snapshot stay."""
    days, ledger = store.config.audit_retention_days, store.ledger
    if not days or store.read_only:
        return
    with ledger.transaction():
        done = ledger.setting(PRUNED_THROUGH) or 0
        through = ledger.chain.last_before(now() - days * DAY, after=done)
        if through > done:
            proof = ledger.chain.prune(through)
            audit.record(grant(store, Caller(source="retention")), "prune", "done", detail=proof)
            ledger.set(PRUNED_THROUGH, through)
