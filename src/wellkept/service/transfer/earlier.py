"""What earlier imports made of a source, and how that differs from what it says today."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from wellkept.formats.reading import Candidate, Reading
from wellkept.locales import _
from wellkept.model import SHARED, Entry
from wellkept.service.access import Access, grant
from wellkept.service.transfer import origins
from wellkept.service.transfer.origins import origin_of
from wellkept.service.transfer.pieces import Pieces

_ALIKE = 0.6  # the share of an entry's words that a record must have, to be its next version
_COMMON = 50  # a word that more records have tells none of them apart
_COMPARED = 5  # records for each entry, so that the cost grows with the file and not with its square


class Earlier:
    """Records are known by their places among the reading's candidates."""

    def __init__(self, access: Access, reading: Reading, format: str) -> None:
        self._reading = reading
        records = dict(enumerate(reading.candidates))
        self.is_followed = reading.inline is None and format in origins.FOLLOWED
        preset = access.caller.preset
        view = replace(grant(access.store, access.caller).view, presets=frozenset({SHARED, preset}), day="")
        stored = access.ledger.entries.from_sources(origins.FOLLOWED, view) if self.is_followed else []
        marked = [(entry, origin) for entry in stored if (origin := origin_of(entry))]
        by_record = {origin.record: entry for entry, origin in marked if origin.kind != "excerpt"}
        pieces = Pieces(access, reading, [entry for entry in stored if entry.source in origins.FOLLOWED])
        digests = {place: origins.record_digest(reading, each) for place, each in records.items() if stored}
        found = (
            (place, by_record.get(key) or pieces.holding(records[place])) for place, key in digests.items()
        )
        self.unchanged = {place: entry for place, entry in found if entry}
        self._fresh = {place: each for place, each in records.items() if place not in self.unchanged}

        present, is_own = set(digests.values()), self._owner()
        gone = [each for each, origin in marked if origin.record not in present and is_own(each, origin.file)]
        alike = {entry.id for _score, _place, entry in self._likenesses([*gone, *pieces.broken()])}
        sources = {each.draft.source for each in reading.candidates}
        gone += (entry for entry in pieces.outgoing(alike, self._fresh.values()) if entry.source in sources)
        if reading.files_damaged & reading.files_read:  # what seems gone may be in the damaged record
            gone = [entry for entry in gone if entry.id in alike]
        # These are replaced or archived. What someone has edited here is theirs, and stays.
        self.outgoing: dict[str, Entry] = {}
        for entry in gone:
            origin = origin_of(entry)
            if entry.archived or entry.missing or entry.preset != preset:
                continue
            if origin.entry != origins.entry_digest(entry) if origin else entry.id in pieces.edited:
                reason = _("What {id} came from has changed or gone. It was edited here, so it stays.")
                reading.remarks.append(reading.place().problem(reason.format(id=entry.short_id)))
            else:
                self.outgoing[entry.id] = entry

    def _owner(self) -> Callable[[Entry, str], bool]:
        """Tells the entries of the files that were read, and of those that have gone from a folder."""
        reading = self._reading
        scopes = {each.draft.scope for each in reading.candidates} or {reading.scope("workspace")}
        read = {
            (scope, origins.file_name(reading, file, scope))
            for scope in scopes
            for file in reading.files_read
        }
        folders = {
            scope: f"{origins.file_name(reading, reading.path, scope)}/".removeprefix("./")
            for scope in scopes
        }

        def is_own(entry: Entry, file: str) -> bool:
            folder = folders.get(entry.scope)
            is_below = reading.is_folder and folder is not None and file.startswith(folder)
            is_gone = is_below and not os.path.lexists(reading.path / file.removeprefix(folder or ""))
            return (entry.scope, file) in read or is_gone

        return is_own

    def predecessors(self, places: Collection[int]) -> dict[int, Entry]:
        """For each of these records, the entry that it is the next version of, if there is one."""
        wholes = [entry for entry in self.outgoing.values() if ":excerpt:" not in entry.source]
        pairs: dict[int, Entry] = {}
        taken: set[str] = set()
        for _score, place, entry in sorted(self._likenesses(wholes), key=lambda each: (-each[0], each[1])):
            if place in places and place not in pairs and entry.id not in taken:
                pairs[place] = entry
                taken.add(entry.id)
        return pairs

    def excerpt_of(self, whole: Entry | None) -> Entry | None:
        origin = origin_of(whole) if whole else None
        facts = (entry for entry in self.outgoing.values() if entry.pinned)
        return next((fact for fact in facts if origin and f":excerpt:{origin.record}:" in fact.source), None)

    def _likenesses(self, entries: Sequence[Entry]) -> Iterator[tuple[float, int, Entry]]:
        having: dict[str, list[int]] = defaultdict(list)
        words = {place: _words(each.draft.text) for place, each in self._fresh.items() if entries}
        labels = {place: self._label(self._fresh[place]) for place in words}
        for place in words:
            for key in (*words[place], labels[place]):
                having[key].append(place)
        for entry in entries:
            own, origin = _words(entry.text), origin_of(entry)
            label = origin and f"{origin.file}#{entry.title.rstrip(':：')}"
            telling = (having[key] for key in (*own, label or "") if len(having[key]) <= _COMMON)
            for place, _count in Counter(chain.from_iterable(telling)).most_common(_COMPARED):
                shared, is_same_section = len(own & words[place]), labels[place] == label
                is_alike = is_same_section or shared >= _ALIKE * len(own)
                if is_alike and self._fresh[place].draft.scope == entry.scope:
                    yield is_same_section + shared / max(len(own | words[place]), 1), place, entry

    def _label(self, candidate: Candidate) -> str:
        return f"{self.file_of(candidate)}#{candidate.draft.title.rstrip(':：')}"

    def file_of(self, candidate: Candidate) -> str:
        file = candidate.place.file or self._reading.path
        return origins.file_name(self._reading, file, candidate.draft.scope)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+|\w", text.lower()))
