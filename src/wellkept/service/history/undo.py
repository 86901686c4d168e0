"""Undoing the last action or a named one: a change to entries, a dismissal, or a link between workspaces."""

from contextlib import closing

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _, sentences
from wellkept.model import Change, Entry, Event, LogRow, Plan, Proposal, Stored
from wellkept.rules import names
from wellkept.rules.markdown import documents
from wellkept.rules.operations import Undo
from wellkept.rules.validation import invalid, typed
from wellkept.rules.visibility import EVERYTHING
from wellkept.service.access import Access, only
from wellkept.service.history.log import PRUNED_THROUGH
from wellkept.service.workspaces import links
from wellkept.service.writes import commit, dismissals, inbox
from wellkept.service.writes.planning import new_plan
from wellkept.service.writes.survey import RETURNED, WENT
from wellkept.store.ledger.chain import APPLIED
from wellkept.store.ledger.ledger import Ledger

_DISMISSALS = ("dismissed", "rejected")


def prepare(access: Access, operation: Undo) -> Plan | list[LogRow]:
    """The plan that reverts a change, or else the rows of a decision, for `take_back`."""
    typed(operation)
    change_id = _last(access) if operation.change_id is None else _named(access, operation.change_id)
    rows = access.ledger.chain.of_change(change_id)
    sides = (side for row in rows if row.change for side in row.change.sides)
    if not (access.caller.roams or all(map(access.view.admits, sides))):
        message = _("That change reaches other workspaces. Undo it with `wellkept undo`.")
        raise WellkeptError("OWNER_ONLY", message)
    applied = [row for row in rows if row.event.outcome == APPLIED and row.change]
    if applied and not (applied := [row for row in applied if not _is_resolved(access, row.event)]):
        raise invalid(_("Those files are not missing now, so there is nothing to undo."))
    # Dismissing a batch logs a row for each entry. One is enough, and each would load the whole proposal.
    decisions = {(row.event.outcome, *row.event.detail.items()): row for row in rows}
    if not applied and (standing := [row for row in decisions.values() if _is_in_force(access, row.event)]):
        access.require_person()
        return standing
    if not applied or applied[0].seq <= (access.ledger.setting(PRUNED_THROUGH) or 0):
        message = _("The change {id} cannot be undone: it was never applied, or was purged or pruned since.")
        raise WellkeptError("CHANGE_NOT_FOUND", message.format(id=change_id))
    if applied[0].event.action == "adopt":
        raise invalid(_("That change only registered existing files, so there is nothing to undo."))
    changes = (_inverse(access.ledger, row.change) for row in reversed(applied) if row.change)
    return new_plan(access.caller, "undo", changes, undoes=change_id)


def take_back(access: Access, rows: list[LogRow]) -> Stored:
    """Undo a dismissal, a lifted dismissal, a link or an unlink. None of them changes an entry."""
    event = rows[0].event
    if event.action in ("link", "unlink"):
        return links.revert(access, [row.event for row in rows])
    found = filter(None, (_proposal_of(access, row.event) for row in rows))
    proposals = list({proposal.id: proposal for proposal in found}.values())
    if event.outcome in _DISMISSALS:
        decision = dismissals.lift(access, [proposal.plan for proposal in proposals], event.change_id)
        sentence = _("{id} waits in the inbox again.")
    else:
        item = inbox.in_full(access, proposals[0], proposals[1:])
        decision = dismissals.dismiss(access, item, "dismissed", event.change_id)
        sentence = _("Dismissed {id}.")
    return Stored((), (), decision, sentence.format(id=proposals[0].id[:8]))


def _named(access: Access, prefix: str) -> str:
    ids = access.ledger.chain.change_ids(prefix, access.view) if names.is_id(prefix) else []
    ids = [each for each in ids if access.may_name(prefix, each)]
    return only(prefix, ids, "CHANGE_NOT_FOUND", _("No change has the id {id}. `wellkept log` lists them."))


def _last(access: Access) -> str:
    """The id of the latest action that is not an undo and has not been undone.

    If that action cannot be undone, this raises. Skipping it would undo one that the person did not mean.
    """
    undone, obstacle = set[str | None](), None
    with closing(access.ledger.chain.actions(access.view)) as events:
        for event in events:
            is_change = event.outcome == APPLIED
            counts = is_change or event.action == "purge" or access.caller.kind == "person"
            if not counts or event.change_id in undone or _is_resolved(access, event):
                continue
            if event.undoes:
                undone.add(event.undoes)
            elif is_change or _is_in_force(access, event):
                if obstacle:
                    advice = _("To undo what came before it, name that: `wellkept undo {id}`.")
                    raise _cannot(obstacle, advice.format(id=event.change_id))
                return str(event.change_id)
            elif event.outcome == "done":
                obstacle = obstacle or event
    if obstacle:
        raise _cannot(obstacle, "")
    raise WellkeptError("CHANGE_NOT_FOUND", _("There is nothing to undo."))


def _is_resolved(access: Access, event: Event) -> bool:
    """Whether the event is about a file that went missing and is no longer, which leaves nothing to undo."""
    entry = access.ledger.entries.get(event.entry_id or "") if event.action == WENT else None
    return event.action in (WENT, RETURNED) and not (entry and entry.missing)


def _cannot(event: Event, advice: str) -> WellkeptError:
    reasons = {
        "purge": _("The last action was a purge, which cannot be undone. Nothing was changed."),
        "push": _("The last action was a sync, and what it sent cannot be taken back. Nothing was changed."),
        "share": _(
            "The last action was a share, which `wellkept share --remove` takes back. Nothing was changed."
        ),
    }
    other = _("The last action changed no entry, or cannot be undone. Nothing was changed.")
    return WellkeptError("CHANGE_NOT_FOUND", sentences(reasons.get(event.action, other), advice))


def _is_in_force(access: Access, event: Event) -> bool:
    """Whether this is a decision that is still in force, and that we know how to take back."""
    if event.action in ("link", "unlink"):
        return "links" in event.detail
    return event.outcome in (*_DISMISSALS, "lifted") and _proposal_of(access, event) is not None


def _proposal_of(access: Access, event: Event) -> Proposal | None:
    """In format 1, a decision was logged under its proposal's id."""
    proposal_id = event.detail.get("proposal", event.change_id or "")
    return access.ledger.proposals.get(proposal_id, dismissed=event.outcome in _DISMISSALS)


def _inverse(ledger: Ledger, change: Change) -> Change:
    current = ledger.entries.get(change.entry.id)
    if not documents.is_same_version(current, change.after):
        message = _(
            "The entry {id} has changed again since. Undo the later change first; nothing was changed."
        )
        raise commit.stale(message, change.entry, "changed")
    if change.before is None:
        return Change(current, None)
    content = _content_of(ledger, change.before)
    version = (current or change.before).version + 1
    missing = change.before.missing and change.after is not None  # undoing a deletion brings the file back
    earlier = replace(change.before, version=version, digest=names.digest(content), missing=missing)
    return Change(current, earlier, content)


def _content_of(ledger: Ledger, version: Entry) -> str:
    """The exact file of a version. If its row was pruned, the file is written anew from its fields."""
    for row in ledger.chain.latest(EVERYTHING, version.id):
        if row.change and row.change.after and row.change.after.digest == version.digest:
            return row.change.content
    return documents.render(version)
