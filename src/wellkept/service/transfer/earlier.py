"""What earlier imports made of a source, and how that differs from what it says today."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain

from msgspec.structs import replace

from wellkept.formats import source
from wellkept.formats.reading import Candidate, Reading
from wellkept.locales import _
from wellkept.model import SHARED, Entry
from wellkept.rules.markdown.front_matter import Unreadable
from wellkept.service.access import Access, grant
from wellkept.service.transfer import origins
from wellkept.service.transfer.origins import Origin, origin_of
from wellkept.service.transfer.pieces import Pieces

_ALIKE = 0.6  # the share of an entry's words that a record must have, to be its next version
_MAX_FILES = 4  # that an entry names as its source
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
        digests = {
            place: origins.record_digest(reading, each) for place, each in records.items() if self.is_followed
        }
        self._files: dict[str, dict[str, None]] = defaultdict(
            dict
        )  # of this reading, by the records they hold
        for place, key in digests.items():
            self._files[key][self._file_of(records[place])] = None
        found = (
            (place, by_record.get(key) or pieces.holding(records[place])) for place, key in digests.items()
        )
        self.unchanged = {place: entry for place, entry in found if entry}
        self._fresh = {place: each for place, each in records.items() if place not in self.unchanged}

        self._lines_of = cache(self._read)
        self.moved: list[tuple[Entry, Origin]] = []  # they stay as they are, but other files now say them
        gone = self._follow(
            [(entry, origin) for entry, origin in marked if entry.preset == preset], by_record
        )
        alike = {entry.id for _score, _place, entry in self._likenesses([*gone, *pieces.broken()])}
        # Nothing says which file a piece is from, but one of another scope is from another file.
        sources = {(each.draft.source, each.draft.scope) for each in reading.candidates}
        outgoing = pieces.outgoing(alike, self._fresh.values())
        gone += (entry for entry in outgoing if (entry.source, entry.scope) in sources)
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

    def _follow(self, marked: Sequence[tuple[Entry, Origin]], by_record: Mapping[str, Entry]) -> list[Entry]:
        """The entries whose text has left the last of their files."""
        is_own, gone, others = self._owner(), [], []
        for entry, origin in marked:
            here = self.files_of(origin.record)
            unread = [file for file in origin.files if not is_own(entry, file)]
            if not here and len(unread) == len(origin.files):
                others.append((entry, origin))
                continue
            whole = by_record.get(origin.record, entry)
            still = (
                file for file in unread if self._lines_of(file) and (here or self._still_says(file, whole))
            )
            files = tuple(dict.fromkeys([*here, *still]))[:_MAX_FILES]
            if not files:
                gone.append(entry)
            elif set(files) != set(origin.files) and not (entry.archived or entry.missing):
                is_damaged = not here and self._reading.files_damaged
                self.moved += [] if is_damaged else [(entry, replace(origin, files=files))]
        known = {file for _entry, origin in marked for file in origin.files}
        renamed = self._renamed(others, known)
        return gone + [entry for entry, origin in others if origin.record in renamed]

    def _renamed(self, others: Sequence[tuple[Entry, Origin]], known: Collection[str]) -> set[str]:
        """The records of a file that has gone, which a new file beside it has under the same title."""
        paths = {file: origins.path_of(self._reading, file) for file in known}
        lost = {file for file, path in paths.items() if not os.path.lexists(path)}
        orphans = {entry: origin for entry, origin in others if lost.issuperset(origin.files)}
        return {
            orphans[entry].record
            for _score, place, entry in self._likenesses(list(orphans))
            if (file := self._file_of(self._fresh[place])) not in known
            if origins.path_of(self._reading, file).parent == paths[orphans[entry].files[0]].parent
            if (draft := self._fresh[place].draft).text == entry.text
            or draft.title == entry.title.rstrip(":：")
        }

    def _still_says(self, file: str, entry: Entry) -> bool:
        """The first of several lines is the heading path, which no file spells that way."""
        return _lines(entry.text.split("\n", 1)[-1]) <= self._lines_of(file)

    def _read(self, file: str) -> set[str]:
        try:
            return _lines(source.read_text(origins.path_of(self._reading, file), source.MAX_MARKDOWN_BYTES))
        except (Unreadable, source.TooMuch, OSError, ValueError):
            return set()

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
            own_labels = [f"{file}#{entry.title.rstrip(':：')}" for file in (origin.files if origin else ())]
            telling = (having[key] for key in (*own, *own_labels) if len(having[key]) <= _COMMON)
            for place, _count in Counter(chain.from_iterable(telling)).most_common(_COMPARED):
                shared, is_same_section = len(own & words[place]), labels[place] in own_labels
                is_alike = is_same_section or shared >= _ALIKE * len(own)
                if is_alike and self._fresh[place].draft.scope == entry.scope:
                    yield is_same_section + shared / max(len(own | words[place]), 1), place, entry

    def _label(self, candidate: Candidate) -> str:
        return f"{self._file_of(candidate)}#{candidate.draft.title.rstrip(':：')}"

    def files_of(self, record: str) -> tuple[str, ...]:
        return tuple(self._files.get(record, ()))[:_MAX_FILES]

    def _file_of(self, candidate: Candidate) -> str:
        file = candidate.place.file or self._reading.path
        return origins.file_name(self._reading, file, candidate.draft.scope)


def _lines(text: str) -> set[str]:
    return {line.strip(" \t-*+") for line in text.split("\n")} - {""}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+|\w", text.lower()))
