"""Erasing an entry from everything that wellkept keeps.

All of its versions are erased, and so are exact copies under other ids. An entry or a waiting proposal that
only quotes it is kept, and the person is told about it.
"""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.formats import rule_files
from wellkept.locales import _
from wellkept.model import Change, Entry, Proposal, Purged
from wellkept.rules.text import folded
from wellkept.rules.visibility import EVERYTHING
from wellkept.service import audit, sharing
from wellkept.service.access import Access
from wellkept.service.history import log
from wellkept.service.history.copies import QUOTABLE, Copies
from wellkept.service.recall import stale_paths
from wellkept.service.writes import gate
from wellkept.service.writes.planning import new_plan
from wellkept.store.journal import Step
from wellkept.store.ledger.chain import APPLIED
from wellkept.store.store import SCRUB_DUE

SCRUB_SECONDS = 10


def purge(access: Access, prefix: str) -> Purged:
    access.require_person()
    store = access.store
    store.require_writable()
    with store.locked():
        traces = _Traces(access, log.known_id(access, prefix))
        if refusal := gate.forbidden(access, new_plan(access.caller, "purge", [Change(traces.latest, None)])):
            raise refusal.error
        sessions = tuple(sorted({each for key in traces.ids for each in store.ledger.sessions.shown_to(key)}))
        shared = dict(sharing.copies(access, traces.latest))
        with store.journal.commit([Step(path, None, store.vault.digest(path)) for path in traces.files()]):
            count = traces.erase()
            store.ledger.set(SCRUB_DUE, 1)
        copies = Copies(store, traces.ids, traces.texts)
        copies.erase_ours()
        if not store.scrub(SCRUB_SECONDS):
            message = _(
                "The entry is purged, but traces may remain on disk: another program is reading the ledger, "
                "or the disk is full. Fix that and run any wellkept command, which erases them."
            )
            raise WellkeptError("STORE_UNAVAILABLE", message, recorded=True)
    remaining = copies.beyond_reach(sessions, traces.quotations(), shared, _rule_files(access, traces.latest))
    return Purged(traces.latest.id, count, sessions, tuple(remaining))


def _rule_files(access: Access, entry: Entry) -> list[Path]:
    """An entry may have come from one of these, or have been shared from another machine."""
    folder = entry.project_path or access.caller.workspace or ""
    hosts = rule_files.HOSTS if folder else ()
    return [file.path for host in hosts for file in rule_files.loaded(host, Path(folder), access.store.home)]


class _Traces:
    """All that the ledger holds of one entry."""

    def __init__(self, access: Access, entry_id: str) -> None:
        self._access = access
        self._ledger = ledger = access.ledger
        changes = [row.change for row in ledger.chain.latest(EVERYTHING, entry_id) if row.change]
        if not changes:  # after a crash during a question, its proposal is in the inbox but not in the log
            plans = (proposal.plan for proposal in ledger.proposals.everything())
            changes = [change for plan in plans for change in plan.changes if change.entry.id == entry_id]
        stored = ledger.entries.get(entry_id)
        self.latest = stored or (changes[0].entry if changes else _pruned(access, entry_id))
        self.texts = {side.text for change in changes for side in change.sides if side.text}
        self._quoting = {
            row.seq: (row.event, row.change)
            for text in self.texts
            for row in ledger.chain.holding(text)
            if row.change and self._quotes(row.change)
        }
        # An add that was undone and made again left the same text under another id.
        deleted = map(ledger.entries.deleted, {change.entry.id for _event, change in self._quoting.values()})
        self.ids = {entry_id, *(entry.id for entry in deleted if entry and entry.text in self.texts)}
        dismissed = ledger.proposals.items(EVERYTHING, dismissed=True).values()
        self._dismissed = {proposal.id for variants in dismissed for proposal in variants}

    def files(self) -> set[str]:
        """The paths of the entry's file and of unapproved copies of it."""
        edits = [edit.plan.changes[0] for edit in self._ledger.proposals.edits(EVERYTHING)]
        stored = self._ledger.entries.get(self.latest.id)
        copies = {edit.entry.path for edit in edits if self._is_copy(edit)}
        return copies | {stored.path} if stored and not stored.missing else copies

    def erase(self) -> int:
        """Returns how many rows and proposals held the text."""
        ledger = self._ledger
        trimmed = sum(map(self._trim, ledger.proposals.everything()))
        plans = (proposal.plan for proposal in ledger.proposals.everything())
        waiting = {(plan.id, change.entry.id) for plan in plans for change in plan.changes}
        erased = {
            seq
            for seq, (event, _change) in self._quoting.items()
            if event.outcome != APPLIED and (event.change_id, event.entry_id) not in waiting
        }
        versions = (row for key in self.ids for row in ledger.chain.latest(EVERYTHING, key))
        erased.update(row.seq for row in versions if row.change)
        erased.update(seq for key in self.ids for seq in ledger.chain.snapshots_showing(key))
        ledger.chain.erase(erased)
        ledger.learning.forget_requests()
        self._quoting = {seq: row for seq, row in self._quoting.items() if seq not in erased}
        about: dict[str, Any] = {"workspace": self.latest.workspace, "preset": self.latest.preset}
        about["detail"] = {"erased": " ".join(map(str, sorted(erased)))}
        for key in self.ids:
            ledger.sessions.forget_entry(key)
            stale_paths.forget(ledger, key)
            seq = audit.record(self._access, "purge", "done", decided_by="person", entry_id=key, **about)
            ledger.entries.mark_purged(seq, key)
        return len(erased) + trimmed

    def quotations(self) -> list[str]:
        """The entries and proposals that still hold the text."""
        rows = self._quoting.values()
        held = {change.entry.short_id for event, change in rows if event.outcome == APPLIED}
        held |= {event.change_id or "" for event, _change in rows if event.outcome != APPLIED}
        return sorted(held)

    def _trim(self, proposal: Proposal) -> bool:
        """Take the entry and its text out of a proposal. True if that changed it."""
        plan, is_dismissed = proposal.plan, proposal.id in self._dismissed
        dropped = [c.entry.id for c in plan.changes if self._is_copy(c) or (is_dismissed and self._quotes(c))]
        # A batch keeps its other entries. A merge is dropped whole, or it would only archive its sources.
        rest = plan.with_only({change.entry.id for change in plan.changes} - plan.whole_parts(dropped))
        parts = (replace(part, reason="") if self._repeats(part.reason) else part for part in rest.parts)
        is_quoted = plan.evidence and self._repeats(plan.evidence.quotation)
        rest = replace(rest, parts=tuple(parts), evidence=None if is_quoted else plan.evidence)
        if not rest.changes:
            self._ledger.proposals.remove([proposal.id])
        elif rest != plan:
            self._ledger.proposals.rewrite(rest)
        return rest != plan

    def _repeats(self, words: str) -> bool:
        words = folded(words).strip(".。")
        texts = (folded(text).strip(".。") for text in self.texts)
        return any(text in words or (len(words) >= QUOTABLE and words in text) for text in texts)

    def _is_copy(self, change: Change) -> bool:
        return change.entry.id in self.ids or (change.before is None and change.entry.text in self.texts)

    def _quotes(self, change: Change) -> bool:
        return any(_holds(side, text) for side in change.sides for text in self.texts)


def _holds(entry: Entry, text: str) -> bool:
    return text == entry.text or (len(text) >= QUOTABLE and text in f"{entry.title}\n{entry.text}")


def _pruned(access: Access, entry_id: str) -> Entry:
    """A stand-in for an entry whose versions were all pruned. Snapshots and remotes may still hold it."""
    rows = access.ledger.chain.latest(EVERYTHING, entry_id, 1)
    if not rows or rows[0].event.action == "purge":
        raise WellkeptError("ENTRY_NOT_FOUND", _("The entry {id} is purged already.").format(id=entry_id))
    event = rows[0].event
    track = event.track or "agent"
    return Entry(id=entry_id, title="", text="", track=track, workspace=event.workspace, preset=event.preset)
