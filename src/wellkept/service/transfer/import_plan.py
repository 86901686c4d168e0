"""What an import would do with each record that was read: add it, demote it to a note, or leave it."""

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.formats.reading import Candidate, Place, Reading
from wellkept.locales import _
from wellkept.model import SHARED, Change, Draft, Entry, Problem, Track
from wellkept.rules import admission, budgets, sameness, validation
from wellkept.rules.visibility import View
from wellkept.service.access import Access, shown_together
from wellkept.service.writes import dismissals, gate
from wellkept.service.writes.planning import Planner, as_note, new_plan


class ImportPlan:
    """Takes records one at a time, so that one which the store would refuse spoils no other."""

    def __init__(self, access: Access) -> None:
        self.changes: list[Change] = []
        self.over_budget: list[Problem] = []
        self.duplicates: list[Problem] = []
        self.out_of_reach = 0
        self.fills_budget = False
        self._access = access
        self._planner = Planner(access)
        self._first_places: dict[object, Place] = {}
        self._linked_views: dict[str, View] = {}
        self._tallies: dict[tuple[View, Track], budgets.Tally] = {}

    def take(self, reading: Reading) -> None:
        """What the store would refuse joins the reading's own secrets and problems."""
        for done, candidate in enumerate(reading.candidates, 1):
            try:
                self._take(candidate)
            except WellkeptError as error:
                if error.code == "OWNER_ONLY":
                    self.out_of_reach += 1
                elif error.code == "SECRET_DETECTED":
                    reading.secrets.append(candidate.place.problem(error.details["kind"]))
                elif error.code in ("INVALID_INPUT", "WRITE_DENIED"):
                    reading.problems.append(candidate.place.problem(error.message))
                else:
                    raise
            reading.report_progress(done, len(reading.candidates), _("Checking"))

    def _take(self, candidate: Candidate) -> None:
        draft, place, caller = candidate.draft, candidate.place, self._access.caller
        validation.typed(draft)
        if "\0" in (draft.project_path or ""):
            raise validation.invalid(_("Its project's path holds a NUL character."))
        if caller.kind == "agent" and draft.preset == SHARED:
            draft = replace(draft, preset=None)  # what a preset writes is private to it
        changes, [entry] = self._planner.create([draft])
        if stored := (self._stored(draft, entry) if changes else entry):
            self.duplicates.append(place.problem(self._already_there(stored, entry)))
            return
        # The archive may rightly hold one text several times.
        same = (sameness.entry_key(entry, exactly=bool(draft.id)), entry.archived and entry.id)
        if first := self._first_places.get(same):
            where = f"{first.path}:{first.line}" if first.line else first.path
            self.duplicates.append(place.problem(_("It repeats {place}.").format(place=where)))
            return
        if caller.kind == "agent" and dismissals.refused_in(
            self._access, new_plan(caller, "import", changes)
        ):
            raise gate.denial("dismissed")
        counts = budgets.counts(entry)
        demoted = counts and not self._has_room(entry, candidate)
        change = as_note(changes[0]) if demoted else changes[0]
        if error := admission.objection(change, self._access.config):
            raise error
        if demoted:
            self.over_budget.append(place.problem(f"{entry.track}/{entry.scope}"))
            self.fills_budget |= not candidate.is_instruction
        elif counts:
            self._tally(entry).add(entry)
        self._first_places[same] = place
        self.changes.append(change)

    def _stored(self, draft: Draft, entry: Entry) -> Entry | None:
        """What an earlier import made of this record, though it was edited, demoted or forgotten since."""
        entries, linked = self._access.ledger.entries, self._linked(entry)
        known = entries.get(draft.id) if draft.id and draft.id != entry.id else None
        # Other tools' ids can collide by chance; id and birth time together do not.
        if known and known.created_at == entry.created_at and linked.admits(known) and self._may_know(known):
            return known
        for other in entries.with_words(entry.text, linked):
            # It may have become a note, or gone to the archive.
            as_it_was = replace(other, pinned=entry.pinned, archived_at=entry.archived_at)
            if sameness.repeats(entry, as_it_was, exactly=bool(draft.id)):
                return other
        return None

    def _may_know(self, entry: Entry) -> bool:
        return self._access.caller.roams or self._access.view.admits(entry)

    def _already_there(self, stored: Entry, entry: Entry) -> str:
        if stored.archived and not entry.archived:
            reason = _("It was forgotten here; `wellkept restore {id}` brings it back.")
        elif stored.text != entry.text:
            reason = _("It is stored as {id}, whose text differs and is kept.")
        else:
            reason = _("It is stored as {id}.")
        return reason.format(id=stored.short_id)

    def _has_room(self, fact: Entry, candidate: Candidate) -> bool:
        """Nobody chose an instruction as a fact, so it leaves room for those that the agent learns."""
        needed = self._tally(fact).needed_for(fact)
        limit = self._access.config.budgets.limit(fact.track, fact.scope)
        return needed < budgets.TIGHT * limit if candidate.is_instruction else needed <= limit

    def _tally(self, fact: Entry) -> budgets.Tally:
        linked = self._linked(fact)
        if (linked, fact.track) not in self._tallies:
            stored = self._access.ledger.entries.budgeted(linked)
            on_track = (one for one in stored if one.track == fact.track)
            self._tallies[linked, fact.track] = budgets.Tally(on_track)
        return self._tallies[linked, fact.track]

    def _linked(self, entry: Entry) -> View:
        if entry.workspace not in self._linked_views:
            self._linked_views[entry.workspace] = shown_together(self._access.store, entry.workspace)
        return self._linked_views[entry.workspace]
