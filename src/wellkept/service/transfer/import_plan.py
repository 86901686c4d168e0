"""What an import would do with each record that was read: add it, demote it to a note, or leave it."""

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.formats.reading import Candidate, Place
from wellkept.locales import _
from wellkept.model import SHARED, Change, Draft, Entry, Problem, Track
from wellkept.rules import budgets, names, validation
from wellkept.rules.markdown import documents
from wellkept.rules.visibility import View
from wellkept.service.access import Access, shown_together
from wellkept.service.writes.planning import Planner


class ImportPlan:
    """Takes records one at a time, so that one which the store would refuse spoils no other."""

    def __init__(self, access: Access) -> None:
        self.changes: list[Change] = []
        self.over_budget: list[Problem] = []
        self.duplicates: list[Problem] = []
        self.secrets: list[Problem] = []
        self.problems: list[Problem] = []
        self.out_of_reach = 0
        self.fills_budget = False
        self._access = access
        self._planner = Planner(access)
        self._first_places: dict[object, Place] = {}
        self._linked_views: dict[str, View] = {}
        self._tallies: dict[tuple[View, Track], budgets.Tally] = {}

    def take(self, candidate: Candidate) -> None:
        try:
            self._take(candidate)
        except WellkeptError as error:
            if error.code == "OWNER_ONLY":
                self.out_of_reach += 1
            elif error.code == "SECRET_DETECTED":
                self.secrets.append(candidate.place.problem(error.details["kind"]))
            elif error.code == "INVALID_INPUT":
                self.problems.append(candidate.place.problem(error.message))
            else:
                raise

    def _take(self, candidate: Candidate) -> None:
        draft, place = candidate.draft, candidate.place
        validation.typed(draft)
        if "\0" in (draft.project_path or ""):
            raise validation.invalid(_("Its project's path holds a NUL character."))
        if self._access.caller.kind == "agent" and draft.preset == SHARED:
            draft = replace(draft, preset=None)  # what a preset writes is private to it
        planned = self._planner.create([draft])
        [entry] = planned.entries
        if stored := (self._stored(draft, entry) if planned.changes else entry):
            self.duplicates.append(place.problem(self._already_there(stored, entry)))
            return
        # The archive may rightly hold one text several times.
        same = (_identity(entry), entry.archived and entry.id)
        if first := self._first_places.get(same):
            where = f"{first.path}:{first.line}" if first.line else first.path
            self.duplicates.append(place.problem(_("It repeats {place}.").format(place=where)))
            return
        [change] = planned.changes
        counts = budgets.counts(entry)
        demoted = counts and not self._has_room(entry, candidate)
        if demoted:
            change = _as_note(entry)
        validation.check_change(change, self._access.config)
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
        for other in entries.with_text(entry.text, linked):
            # It may be of the other kind by now, or shared, or in a linked workspace.
            preset = entry.preset if other.preset == SHARED else other.preset
            alike = replace(other, pinned=entry.pinned, preset=preset, workspace=entry.workspace)
            if _identity(alike) == _identity(entry):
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
            stored = self._access.ledger.entries.facts(linked)
            self._tallies[linked, fact.track] = budgets.Tally(
                one for one in stored if one.track == fact.track
            )
        return self._tallies[linked, fact.track]

    def _linked(self, entry: Entry) -> View:
        if entry.workspace not in self._linked_views:
            self._linked_views[entry.workspace] = shown_together(self._access.store, entry.workspace)
        return self._linked_views[entry.workspace]


def _identity(entry: Entry) -> object:
    """What makes two entries the same. A fact's title does not count."""
    return entry.workspace, entry.preset, entry.track, entry.text, entry.pinned or entry.title


def _as_note(fact: Entry) -> Change:
    note = replace(fact, pinned=False)
    content = documents.render(note)
    return Change(None, replace(note, digest=names.digest(content)), content)
