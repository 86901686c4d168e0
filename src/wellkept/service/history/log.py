"""Reading the past, reverting it, and letting old rows go."""

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Caller, Change, Entry, LogRow
from wellkept.rules import names
from wellkept.rules.markdown import documents
from wellkept.rules.times import DAY, now
from wellkept.rules.validation import invalid
from wellkept.rules.visibility import EVERYTHING
from wellkept.service import audit
from wellkept.service.access import Access, only
from wellkept.service.writes.planning import Planned
from wellkept.store.ledger.chain import APPLIED
from wellkept.store.ledger.ledger import Ledger
from wellkept.store.store import Store

PRUNED_THROUGH = "pruned-through"


def log(access: Access, prefix: str | None, limit: int | None, offset: int) -> list[LogRow]:
    """An agent gets approved text only, and nobody gets text from out of view."""
    entry_id = None if prefix is None else known_id(access, prefix)

    def readable(row: LogRow) -> bool:
        approved = row.event.outcome == APPLIED or access.caller.kind == "person"
        return approved and all(map(access.view.admits, row.change.sides if row.change else ()))

    rows = access.ledger.chain.latest(access.view, entry_id, limit, offset)
    return [row if readable(row) else replace(row, change=None) for row in rows]


def known_id(access: Access, prefix: str) -> str:
    """The id of an entry that is or was in view, or was only ever proposed."""
    ids = access.ledger.chain.entry_ids(prefix, access.view) if names.is_id(prefix) else []
    return only(prefix, ids, "ENTRY_NOT_FOUND", _("No entry has the id {id}."))


def plan_undo(access: Access, prefix: str | None) -> Planned:
    chain = access.ledger.chain
    if prefix is not None:
        ids = chain.change_ids(prefix, access.view) if names.is_id(prefix) else []
        change_id = only(
            prefix, ids, "CHANGE_NOT_FOUND", _("No change has the id {id}. `wellkept log` lists them.")
        )
    elif not (change_id := chain.last_undoable(access.view) or ""):
        raise WellkeptError("CHANGE_NOT_FOUND", _("There is nothing to undo."))
    rows = [row for row in chain.applied(change_id) if row.change]
    if not rows or rows[0].seq <= (access.ledger.setting(PRUNED_THROUGH) or 0):
        message = _("The change {id} cannot be undone: it was never applied, or was purged or pruned since.")
        raise WellkeptError("CHANGE_NOT_FOUND", message.format(id=change_id))
    if rows[0].event.action == "adopt":
        raise invalid(_("Taking in existing files changed none of them, so there is nothing to undo."))
    done = [row.change for row in reversed(rows) if row.change]
    if not access.caller.roams and not all(
        access.view.admits(side) for change in done for side in change.sides
    ):
        raise WellkeptError(
            "OWNER_ONLY", _("That change reaches other workspaces. Undo it with `wellkept undo`.")
        )
    changes = tuple(_inverse(access.ledger, change) for change in done)
    return Planned(changes, tuple(change.entry for change in changes), change_id)


def _inverse(ledger: Ledger, change: Change) -> Change:
    current = ledger.entries.get(change.entry.id)
    if not documents.is_same_file(current, change.after):
        message = _(
            "The entry {id} has changed again since. Undo the later change first; nothing was changed."
        )
        raise WellkeptError(
            "STALE_PLAN", message.format(id=change.entry.short_id), id=change.entry.id, reason="changed"
        )
    if change.before is None:
        return Change(current, None)
    content = _content_of(ledger, change.before)
    version = (current or change.before).version + 1
    return Change(current, replace(change.before, version=version, digest=names.digest(content)), content)


def _content_of(ledger: Ledger, version: Entry) -> str:
    """A version's file, byte for byte unless its row was pruned."""
    for row in ledger.chain.latest(EVERYTHING, version.id):
        if row.change and row.change.after and row.change.after.digest == version.digest:
            return row.change.content
    return documents.render(version)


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
            ledger.chain.append(audit.event(Caller(source="retention"), "prune", "done", detail=proof))
            ledger.set(PRUNED_THROUGH, through)
