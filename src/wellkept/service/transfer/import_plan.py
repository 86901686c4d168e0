"""What an import would do with each record that was read: add it, update an entry with it, or leave it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.formats.reading import Candidate, Place, Reading
from wellkept.formats.sections import Section
from wellkept.locales import _
from wellkept.model import SHARED, Change, Draft, Entry, Problem, Track
from wellkept.rules import admission, budgets, sameness, validation, wording
from wellkept.rules.text import first_line, units
from wellkept.rules.times import iso, now
from wellkept.rules.visibility import View
from wellkept.service.access import Access, shown_together
from wellkept.service.sharing import entry_of
from wellkept.service.transfer import origins, room
from wellkept.service.transfer.earlier import Earlier
from wellkept.service.transfer.origins import Origin, origin_of
from wellkept.service.writes import dismissals, gate
from wellkept.service.writes.planning import Fields, Planner, new_plan, stored_twin


class ImportPlan:
    """A record that the store would refuse spoils no other: it joins the reading's secrets or problems."""

    def __init__(self, access: Access, reading: Reading, format: str) -> None:
        self.changes: list[Change] = []
        self.over_budget: list[Problem] = []
        self.duplicates: list[Problem] = []
        self.out_of_reach = 0
        self.fills_budget = False
        self._access = access
        self._reading = reading
        self._planner = Planner(access)
        self._earlier = Earlier(access, reading, format)
        self._leaving = dict(self._earlier.outgoing)  # those that no record has taken over
        self._first_places: dict[object, Place] = {}
        self._linked_views: dict[str, View] = {}
        self._tallies: dict[tuple[View, Track], budgets.Tally] = {}

    def make(self) -> None:
        records = self._reading.candidates
        entries: dict[int, Entry] = {}
        for key, record in enumerate(records):
            with self._refusals(record.place):
                if entry := self._new_entry(record, self._earlier.unchanged.get(key)):
                    entries[key] = entry
            self._reading.report_progress(key + 1, len(records), _("Checking"))
        before = self._earlier.predecessors(entries)
        for key, old in before.items():
            if _was_refiled(old):
                entries[key] = replace(entries[key], pinned=old.pinned and not entries[key].paths)
        placed = self._place_sections(entries, before)
        for key, entry in entries.items():
            with self._refusals(records[key].place):
                self._take(records[key], entry, before.get(key), placed.get(key))
        for entry in list(self._leaving.values()):
            with self._refusals(self._reading.place()):
                self._accept(self._planner.archive(entry, source=origins.after_leaving(entry)))
        for entry, origin in self._earlier.moved:
            with self._refusals(self._reading.place()):
                self._accept(self._planner.revise(entry, {"source": str(origin)}))

    @contextmanager
    def _refusals(self, place: Place) -> Iterator[None]:
        try:
            yield
        except WellkeptError as error:
            if error.code == "OWNER_ONLY":
                self.out_of_reach += 1
            elif error.code == "SECRET_DETECTED":
                self._reading.secrets.append(place.problem(error.details["kind"]))
            elif error.code in ("INVALID_INPUT", "WRITE_DENIED"):
                self._reading.problems.append(place.problem(error.message))
            else:
                raise

    def _new_entry(self, record: Candidate, stored: Entry | None) -> Entry | None:
        """None for a duplicate, which is noted."""
        draft, place = record.draft, record.place
        validation.typed(draft)
        if "\0" in (draft.project_path or ""):
            raise validation.invalid(_("Its project's path holds a NUL character."))
        if self._access.caller.kind == "agent" and draft.preset == SHARED:
            draft = replace(draft, preset=None)  # what a preset writes is private to it
        entry = self._planner.drafted(draft)
        if (shared := entry_of(self._access, record.mark)) and shared.id not in self._earlier.outgoing:
            stored = shared
        if stored := stored or self._stored(draft, entry):
            self.duplicates.append(place.problem(self._already_there(stored, entry)))
            return None
        # The archive may rightly hold one text several times.
        key = sameness.entry_key(entry, exactly=bool(draft.id))
        same = (key, sameness.limits(entry), entry.archived and entry.id)
        if first := self._first_places.get(same):
            where = f"{first.path}:{first.line}" if first.line else first.path
            self.duplicates.append(place.problem(_("It repeats {place}.").format(place=where)))
            return None
        self._first_places[same] = place
        return entry

    def _place_sections(self, entries: dict[int, Entry], before: dict[int, Entry]) -> dict[int, Section]:
        """What of each section becomes a fact. Nobody chose these, so they leave room for what is learned."""
        placed: dict[int, Section] = {}
        waiting: dict[budgets.Tally, dict[int, Section]] = defaultdict(dict)
        kept: dict[budgets.Tally, int] = defaultdict(int)
        for key, entry in entries.items():
            if entry.pinned and (section := self._reading.candidates[key].section):
                tally = self._tally(entry)
                was_fact = key in before and before[key].pinned
                if was_fact and kept[tally] + tally.needed_for(entry) <= self._limit(entry):
                    placed[key] = section
                    kept[tally] += units(entry.text)
                else:
                    waiting[tally][key] = section
        for tally, sections in waiting.items():
            entry = entries[next(iter(sections))]
            limit, others = self._limit(entry), tally.needed_for(replace(entry, text=""))
            outgoing = (old for old in self._earlier.outgoing.values() if budgets.counts(old))
            held = sum(units(old.text) for old in outgoing if self._tally(old) is tally)
            usual = max(math.ceil(budgets.TIGHT * limit) - 1, min(others + held, limit))
            # A ban that was added to the file should not find the room taken by the file's own prose.
            for_bans = limit if self._earlier.unchanged or held else usual
            placed |= room.choose(sections, *(most - others - kept[tally] for most in (usual, for_bans)))
        return placed

    def _take(self, record: Candidate, entry: Entry, old: Entry | None, placed: Section | None) -> None:
        section = record.section
        has_room = not budgets.counts(entry) or (
            placed == section if section else self._tally(entry).needed_for(entry) <= self._limit(entry)
        )
        whole = replace(entry, pinned=entry.pinned and has_room)
        origin = origin_of(old) if old else None
        kind = origin.kind if old and origin and _was_refiled(old) else "fact" if whole.pinned else "note"
        self._accept(self._change(record, whole, old, kind))
        if not has_room:
            self.over_budget.append(record.place.problem(wording.layer(entry.track, entry.scope)))
            self.fills_budget |= not section
        if placed and not has_room:
            draft = replace(record.draft, text=placed.text)
            excerpt = self._planner.drafted(draft)
            if not self._stored(draft, excerpt):
                self._accept(self._change(record, excerpt, self._earlier.excerpt_of(old), "excerpt"))

    def _change(self, record: Candidate, entry: Entry, old: Entry | None, kind: str) -> Change:
        if record.section and entry.pinned:
            entry = replace(entry, title=first_line(entry.text))
        if self._earlier.is_followed:
            digests = origins.record_digest(self._reading, record), origins.entry_digest(entry)
            origin = Origin(entry.source, kind, *digests, self._earlier.files_of(digests[0]))
            entry = replace(entry, source=str(origin))
        if old is None:
            return self._planner.new_file(entry)
        self._leaving.pop(old.id)
        fields: Fields = {
            "title": None if entry.pinned and entry.title == first_line(entry.text) else entry.title,
            "tags": tuple(dict.fromkeys(entry.tags + old.tags))[: validation.MAX_TAGS],
            "updatedAt": iso(max(now(), old.updated_at)),
            "source": entry.source,
            "pinned": entry.pinned or None,
            "track": entry.track,
            "paths": entry.paths or None,
            "expires": (entry if record.mark else old).expires or None,
        }
        return self._planner.revise(old, fields, entry.text)

    def _accept(self, change: Change) -> None:
        access = self._access
        is_agent = access.caller.kind == "agent"
        if is_agent and dismissals.refused_in(access, new_plan(access.caller, "import", [change])):
            raise gate.denial("dismissed")
        if error := admission.objection(change, access.config):
            raise error
        if budgets.counts(change.entry):
            self._tally(change.entry).add(change.entry)
        self.changes.append(change)

    def _stored(self, draft: Draft, entry: Entry) -> Entry | None:
        """What says this already, though it was edited, demoted or forgotten since it was imported."""
        entries, linked = self._access.ledger.entries, self._linked(entry)
        twin = stored_twin(self._access, entry, exactly=bool(draft.id))
        if twin and twin.id not in self._earlier.outgoing and _reaches_as_far(twin, entry):
            return twin
        known = entries.get(draft.id) if draft.id and draft.id != entry.id else None
        # Other tools' ids can collide by chance; id and birth time together do not.
        if known and known.created_at == entry.created_at and linked.admits(known) and self._may_know(known):
            return known
        for other in entries.with_words(entry.text, linked):
            # It may have become a note, or gone to the archive.
            as_it_was = replace(other, pinned=entry.pinned, archived_at=entry.archived_at)
            is_staying = other.id not in self._earlier.outgoing and not origins.has_left(other)
            is_same = sameness.repeats(entry, as_it_was, exactly=bool(draft.id))
            if is_staying and is_same and _reaches_as_far(other, entry):
                return other
        return None

    def _may_know(self, entry: Entry) -> bool:
        return self._access.caller.roams or self._access.view.admits(entry)

    def _already_there(self, stored: Entry, entry: Entry) -> str:
        if stored.archived and not entry.archived:
            reason = _("It was forgotten here; `wellkept restore {id}` brings it back.")
        elif stored.text != entry.text and stored.source not in origins.FOLLOWED:
            reason = _("It is stored as {id}, whose text differs and is kept.")
        else:
            reason = _("It is stored as {id}.")
        return reason.format(id=stored.short_id)

    def _limit(self, fact: Entry) -> int:
        return self._access.config.budgets.limit(fact.track, fact.scope)

    def _tally(self, fact: Entry) -> budgets.Tally:
        linked = self._linked(fact)
        if (linked, fact.track) not in self._tallies:
            stored = self._access.ledger.entries.budgeted(linked)
            on_track = (
                one for one in stored if one.track == fact.track and one.id not in self._earlier.outgoing
            )
            self._tallies[linked, fact.track] = budgets.Tally(on_track)
        return self._tallies[linked, fact.track]

    def _linked(self, entry: Entry) -> View:
        if entry.workspace not in self._linked_views:
            self._linked_views[entry.workspace] = shown_together(self._access.store, entry.workspace)
        return self._linked_views[entry.workspace]


def _reaches_as_far(stored: Entry, entry: Entry) -> bool:
    """A rule for one folder does not stand for the same rule for another, or for the whole project."""
    limits = sameness.limits(stored)
    return not limits or limits.issuperset(entry.paths or ["**"])


def _was_refiled(entry: Entry) -> bool:
    """Whether someone has pinned or unpinned it since its import. A new version does not undo that."""
    origin = origin_of(entry)
    return origin is not None and entry.pinned != (origin.kind == "fact")
