"""Putting plans in the inbox."""

import re

from wellkept.model import GLOBAL, SHARED, Change, Entry, Plan, Proposal
from wellkept.rules import names
from wellkept.rules.text import first_line, folded
from wellkept.rules.times import now
from wellkept.rules.visibility import View
from wellkept.service import audit
from wellkept.store.ledger.ledger import Ledger
from wellkept.store.ledger.proposals import SEVERAL_WORKSPACES

CAPACITY = 500  # a workspace


def enqueue(ledger: Ledger, plan: Plan, view: View) -> Proposal | None:
    """Keep a plan for a person, inside the caller's transaction. None if the inbox is full."""
    subject = subject_of(plan)
    from_editor = plan.is_outside_edit
    for earlier in () if from_editor else ledger.proposals.about(subject, dismissed=False):
        if _particulars(earlier.plan) == _particulars(plan):
            return earlier
    workspace, preset = place_of(plan, view)
    # An outside edit is on disk whether or not there is room, and must be seen.
    if not from_editor and ledger.proposals.count(workspace) >= CAPACITY:
        return None
    item = (
        plan.id if from_editor else _item_for(ledger, plan, View(frozenset({workspace}), frozenset({preset})))
    )
    proposal = Proposal(plan, now())
    ledger.proposals.add(proposal, item=item, workspace=workspace, preset=preset, subject=subject)
    audit.record_plan(ledger, plan, "queued")
    return proposal


def is_dismissed(ledger: Ledger, plan: Plan) -> bool:
    return bool(ledger.proposals.about(subject_of(plan), dismissed=True))


def settle(ledger: Ledger, plan: Plan) -> None:
    """Drop the proposals that an applied plan has made pointless."""
    same = ledger.proposals.about(subject_of(plan), dismissed=False)
    done = [
        other
        for other in same
        if not other.plan.is_outside_edit and _particulars(other.plan) == _particulars(plan)
    ]
    edits = [ledger.proposals.edit_of(change.entry.id) for change in plan.changes if change.found]
    ledger.proposals.remove([plan.id, *(proposal.id for proposal in [*done, *edits] if proposal)])


def place_of(plan: Plan, view: View) -> tuple[str, str]:
    """The workspace and preset in whose inbox a plan shows."""
    sides = [side for change in plan.changes for side in change.sides]
    keys = {side.workspace for side in sides} - {GLOBAL}
    preset = max(side.preset for side in sides) or SHARED
    # What sync brings may belong to another machine's folder, whose inbox nobody here would open.
    if (len(keys) > 1 or plan.caller.source == "sync") and not keys <= (view.workspaces or set()):
        return SEVERAL_WORKSPACES, preset
    return max(keys, default=GLOBAL), preset


def subject_of(plan: Plan) -> str:
    """The same for plans that put the same text to a person, whatever its title, case or spacing."""
    return names.digest(repr(sorted(map(_subject, plan.changes))))


def _subject(change: Change) -> tuple[object, ...]:
    entry = change.entry
    words = re.sub(r"\s+", " ", folded(entry.text)).rstrip(".!。 ")
    target = (change.before.digest, entry.title, entry.tags, entry.pinned) if change.before else ()
    return entry.workspace, entry.preset, target, change.after is None or entry.archived, words


def _particulars(plan: Plan) -> list[tuple[object, ...]]:
    return [
        (
            change.before and change.before.digest,
            new.title,
            new.text,
            new.tags,
            new.pinned,
            new.track,
            new.confidence,
        )
        for change in plan.changes
        for new in [change.entry]
    ]


def _item_for(ledger: Ledger, plan: Plan, place: View) -> str:
    """Near repeats of one plain write share an item."""
    from wellkept.search.text.query import gist
    from wellkept.search.text.similarity import closest, near_repeat

    def kind(other: Plan) -> object:
        first = other.changes[0]
        plain = len(other.changes) == 1 and not other.is_outside_edit
        return (first.before and first.before.id, first.entry.archived) if plain else other.id

    def is_comparable(old: Entry) -> bool:
        """Much more text is more than a repeat, and a short note may say the most in its title."""
        shorter, longer = sorted((len(old.text), len(new.text)))
        by_title = shorter < 40 and (old.title, new.title) != (first_line(old.text), first_line(new.text))
        return shorter >= 0.6 * longer and (not by_title or near_repeat(old.title, new.title))

    new = plan.changes[0].entry
    firsts = {item: variants[0].plan for item, variants in ledger.proposals.items(place).items()}
    rivals = [
        (item, first.changes[0].entry.text)
        for item, first in firsts.items()
        if kind(first) == kind(plan) and is_comparable(first.changes[0].entry)
    ]
    same = [item for item, text in rivals if near_repeat(text, new.text)]
    alike = (
        closest(new.text, [text for _item, text in rivals], gist(new.text, 8)) if rivals and not same else []
    )
    return next(iter(same or [rivals[at][0] for at, how in alike if how == "repeats"]), plan.id)
