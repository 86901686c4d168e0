"""What an import would do with each record that was read: add it, update an entry with it, or leave it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.formats.reading import Candidate, Place, Reading
from wellkept.formats.sections import Section
from wellkept.locales import _
from wellkept.model import SHARED, Change, Draft, Entry, Problem, Track
from wellkept.rules import admission, budgets, sameness, validation, wording
from wellkept.rules.origin import origin_of
from wellkept.rules.text import first_line, units
from wellkept.rules.times import iso, now
from wellkept.rules.visibility import View
from wellkept.service.access import Access, shown_together
from wellkept.service.sharing import entry_of
from wellkept.service.transfer import excerpts, origins
from wellkept.service.transfer.reimport import Reimport
from wellkept.service.writes import dismissals, gate
from wellkept.service.writes.planning import Fields, Planner, new_plan, stored_twin


class ImportPlan:
    """A record that the store would refuse is added to the reading's secrets or problems, and skipped."""

    def __init__(self, access: Access, reading: Reading, format: str) -> None:
        self.changes: list[Change] = []
        self.over_budget: list[Problem] = []
        self.duplicates: list[Problem] = []
        self.out_of_reach = 0
        self.fills_budget = False
        self._access = access
        self._reading = reading
        self._planner = Planner(access)
        self._reimport = Reimport(access, reading, format)
        self._to_archive = dict(self._reimport.outdated)  # less those that get updated
        self._first_places: dict[object, Place] = {}
        self._linked = cache(partial(shown_together, access.store))
        self._tallies: dict[tuple[View, Track], budgets.Tally] = {}

    def make(self) -> None:
        records = self._reading.candidates
        entries: dict[int, Entry] = {}
        for index, record in enumerate(records):
            with self._noting_refusal(record.place):
                if entry := self._new_entry(record, self._reimport.unchanged.get(index)):
                    entries[index] = entry
            self._reading.report_progress(index + 1, len(records), _("Checking"))
        before = self._reimport.predecessors(entries)
        for index, old in before.items():
            if _was_pinned_or_unpinned(old):
                entries[index] = replace(entries[index], pinned=old.pinned and not entries[index].paths)
        chosen = self._choose_facts(entries, before)
        for index, entry in entries.items():
            with self._noting_refusal(records[index].place):
                self._take(index, entry, before.get(index), chosen.get(index))
        for entry in list(self._to_archive.values()):
            with self._noting_refusal(self._reading.place()):
                self._accept(self._planner.archive(entry, source=origins.removed_source(entry)))
        for entry, origin in self._reimport.moved:
            with self._noting_refusal(self._reading.place()):
                self._accept(self._planner.revise(entry, {"source": str(origin)}))

    @contextmanager
    def _noting_refusal(self, place: Place) -> Iterator[None]:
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
        """The entry that a record would become. A duplicate is noted instead, and gives None."""
        draft, place = record.draft, record.place
        validation.typed(draft)
        if "\0" in (draft.project_path or ""):
            raise validation.invalid(_("Its project's path holds a NUL character."))
        if self._access.caller.kind == "agent" and draft.preset == SHARED:
            draft = replace(draft, preset=None)  # what a preset writes is private to it
        entry = self._planner.drafted(draft)
        if (shared := entry_of(self._access, record.mark)) and shared.id not in self._reimport.outdated:
            stored = shared
        if stored := stored or self._stored_as(draft, entry):
            self.duplicates.append(place.problem(self._duplicate_reason(stored, entry)))
            return None
        # Only the archive may hold the same text several times.
        key = sameness.entry_key(entry, exactly=bool(draft.id))
        same = (key, sameness.limits(entry), entry.archived and entry.id)
        if first := self._first_places.get(same):
            where = f"{first.path}:{first.line}" if first.line else first.path
            self.duplicates.append(place.problem(_("It repeats {place}.").format(place=where)))
            return None
        self._first_places[same] = place
        return entry

    def _choose_facts(self, entries: dict[int, Entry], before: dict[int, Entry]) -> dict[int, Section]:
        """The part of each rule file section that becomes a fact.

        Nobody picked these facts by hand, so they leave some of the budget for what the agent learns later.
        A section that was a fact before keeps its room.
        """
        chosen: dict[int, Section] = {}
        waiting: dict[budgets.Tally, dict[int, Section]] = defaultdict(dict)
        kept: dict[budgets.Tally, int] = defaultdict(int)
        for index, entry in entries.items():
            if entry.pinned and (section := self._reading.candidates[index].section):
                tally = self._tally(entry)
                was_fact = index in before and before[index].pinned
                if was_fact and kept[tally] + tally.needed_for(entry) <= self._limit(entry):
                    chosen[index] = section
                    kept[tally] += units(entry.text)
                else:
                    waiting[tally][index] = section
        for tally, sections in waiting.items():
            entry = entries[next(iter(sections))]
            limit, others = self._limit(entry), tally.needed_for(replace(entry, text=""))
            outdated = (old for old in self._reimport.outdated.values() if budgets.counts(old))
            freed = sum(units(old.text) for old in outdated if self._tally(old) is tally)
            usual = max(math.ceil(budgets.TIGHT * limit) - 1, min(others + freed, limit))
            # On a second import, a new ban may use the rest of the budget, or older prose would block it.
            for_bans = limit if self._reimport.unchanged or freed else usual
            used = others + kept[tally]
            chosen |= excerpts.choose(sections, usual - used, for_bans - used)
        return chosen

    def _take(self, index: int, entry: Entry, old: Entry | None, chosen: Section | None) -> None:
        """Plan one record. A fact that does not fit becomes a note, and its `chosen` part an excerpt."""
        record = self._reading.candidates[index]
        if not budgets.counts(entry):
            has_room = True
        elif record.section:
            has_room = chosen == record.section
        else:
            has_room = self._tally(entry).needed_for(entry) <= self._limit(entry)
        whole = replace(entry, pinned=entry.pinned and has_room)
        kind = "fact" if whole.pinned else "note"
        if old and (origin := origin_of(old)) and _was_pinned_or_unpinned(old):
            kind = origin.kind  # so that the next import also sees the person's choice
        self._accept(self._change(index, whole, old, kind))
        if has_room:
            return
        self.over_budget.append(record.place.problem(wording.layer(entry.track, entry.scope)))
        self.fills_budget |= not record.section
        if chosen:
            draft = replace(record.draft, text=chosen.text)
            excerpt = self._planner.drafted(draft)
            if not self._stored_as(draft, excerpt):
                self._accept(self._change(index, excerpt, self._reimport.excerpt_of(old), "excerpt"))

    def _change(self, index: int, entry: Entry, old: Entry | None, kind: str) -> Change:
        record = self._reading.candidates[index]
        if record.section and entry.pinned:
            entry = replace(entry, title=first_line(entry.text))
        entry = replace(entry, source=self._reimport.source_for(index, entry, kind))
        if old is None:
            return self._planner.new_file(entry)
        self._to_archive.pop(old.id)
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

    def _stored_as(self, draft: Draft, entry: Entry) -> Entry | None:
        """The stored entry that a draft repeats, even if it has since been edited, unpinned or forgotten."""
        entries, linked = self._access.ledger.entries, self._linked(entry.workspace)
        twin = stored_twin(self._access, entry, exactly=bool(draft.id))
        if twin and twin.id not in self._reimport.outdated and _covers_paths(twin, entry):
            return twin
        known = entries.get(draft.id) if draft.id and draft.id != entry.id else None
        # Other tools' ids can collide by chance, but an id and a creation time together do not.
        if known and known.created_at == entry.created_at and linked.admits(known) and self._may_know(known):
            return known
        for other in entries.with_words(entry.text, linked):
            # It counts even if it has since become a note or been archived.
            as_it_was = replace(other, pinned=entry.pinned, archived_at=entry.archived_at)
            is_staying = other.id not in self._reimport.outdated and not origins.was_removed(other)
            is_same = sameness.repeats(entry, as_it_was, exactly=bool(draft.id))
            if is_staying and is_same and _covers_paths(other, entry):
                return other
        return None

    def _may_know(self, entry: Entry) -> bool:
        return self._access.caller.roams or self._access.view.admits(entry)

    def _duplicate_reason(self, stored: Entry, entry: Entry) -> str:
        if stored.archived and not entry.archived:
            reason = _("It was forgotten here; `wellkept restore {id}` brings it back.")
        elif stored.text != entry.text and stored.source not in origins.TRACKED_FORMATS:
            reason = _("It is stored as {id}, whose text differs and is kept.")
        else:
            reason = _("It is stored as {id}.")
        return reason.format(id=stored.short_id)

    def _limit(self, fact: Entry) -> int:
        return self._access.config.budgets.limit(fact.track, fact.scope)

    def _tally(self, fact: Entry) -> budgets.Tally:
        linked = self._linked(fact.workspace)
        if (linked, fact.track) not in self._tallies:
            stored = self._access.ledger.entries.budgeted(linked)
            on_track = (
                one for one in stored if one.track == fact.track and one.id not in self._reimport.outdated
            )
            self._tallies[linked, fact.track] = budgets.Tally(on_track)
        return self._tallies[linked, fact.track]


def _covers_paths(stored: Entry, entry: Entry) -> bool:
    """A rule for one folder does not replace the same rule for another folder or for the whole project."""
    limits = sameness.limits(stored)
    return not limits or limits.issuperset(entry.paths or ["**"])


def _was_pinned_or_unpinned(entry: Entry) -> bool:
    """Whether someone has done so since its import. An update keeps their choice."""
    origin = origin_of(entry)
    return origin is not None and entry.pinned != (origin.kind == "fact")
