"""Comparing a source with the entries that earlier imports made of it.

An imported entry's origin holds a digest of its record and the names of its files. Records are referred to
by their indexes in `Reading.candidates`.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import chain

from msgspec.structs import replace

from wellkept.formats import source
from wellkept.formats.reading import Reading
from wellkept.locales import _
from wellkept.model import SHARED, Entry, Scope
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.origin import Origin, entry_digest, origin_of
from wellkept.service.access import Access, grant
from wellkept.service.transfer import origins
from wellkept.service.transfer.origins import TRACKED_FORMATS
from wellkept.service.transfer.paragraph_imports import ParagraphImports

_MIN_SHARED_WORDS = 0.6  # the share of an entry's words that a record must have to be its next version
_MAX_FILES = 4  # that one origin names
_COMMON_WORD = 50  # a word that is in more records than this does not help to find one
_MAX_COMPARED = 5  # records for each entry; comparing all of them would take quadratic time


class Reimport:
    def __init__(self, access: Access, reading: Reading, format: str) -> None:
        self.unchanged: dict[int, Entry] = {}  # the records that are stored already
        self.outdated: dict[str, Entry] = {}  # by id, the entries to update or archive
        self.moved: list[tuple[Entry, Origin]] = []  # entries whose text is now in other files
        self._reading = reading
        self._is_tracked = reading.inline is None and format in TRACKED_FORMATS
        self._name_of = cache(partial(origins.file_name, reading))
        self._lines_of = cache(self._read_lines)
        self._files: list[str] = []  # of each record
        self._digests: list[str] = []  # of each record
        self._files_by_digest: dict[str, list[str]] = defaultdict(list)
        for record in reading.candidates if self._is_tracked else ():
            file = self._name_of(record.place.file or reading.path, record.draft.scope)
            digest = origins.record_digest(reading, record, file)
            self._files.append(file)
            self._digests.append(digest)
            if file not in (files := self._files_by_digest[digest]) and len(files) < _MAX_FILES:
                files.append(file)
        if self._is_tracked:
            self._compare(access)

    def source_for(self, index: int, entry: Entry, kind: str) -> str:
        """The `source` for an entry that is made of this record, by which the next import will know it."""
        if not self._is_tracked:
            return entry.source
        digest = self._digests[index]
        files = tuple(self._files_by_digest[digest])
        return str(Origin(entry.source, kind, digest, entry_digest(entry), files))

    def predecessors(self, indexes: Collection[int]) -> dict[int, Entry]:
        """For each of these records that is the next version of an entry, that entry."""
        wholes = [entry for entry in self.outdated.values() if ":excerpt:" not in entry.source]
        pairs: dict[int, Entry] = {}
        taken: set[str] = set()
        for _score, index, entry in sorted(self._similar(wholes), key=lambda each: (-each[0], each[1])):
            if index in indexes and index not in pairs and entry.id not in taken:
                pairs[index] = entry
                taken.add(entry.id)
        return pairs

    def excerpt_of(self, whole: Entry | None) -> Entry | None:
        """The outdated fact that was cut from the same record as this note."""
        if not (whole and (origin := origin_of(whole))):
            return None
        facts = (entry for entry in self.outdated.values() if entry.pinned)
        return next((fact for fact in facts if f":excerpt:{origin.record}:" in fact.source), None)

    def _compare(self, access: Access) -> None:
        reading, preset = self._reading, access.caller.preset
        view = replace(grant(access.store, access.caller).view, presets=frozenset({SHARED, preset}), day="")
        stored = access.ledger.entries.from_sources(TRACKED_FORMATS, view)
        tracked = {entry: origin for entry in stored if (origin := origin_of(entry))}
        by_digest = {origin.record: entry for entry, origin in tracked.items() if origin.kind != "excerpt"}
        untracked = [entry for entry in stored if entry.source in TRACKED_FORMATS]
        pieces = ParagraphImports(access, reading, untracked)
        for index, record in enumerate(reading.candidates):
            if entry := by_digest.get(self._digests[index]) or pieces.holding(record):
                self.unchanged[index] = entry

        own = {entry: origin for entry, origin in tracked.items() if entry.preset == preset}
        gone = self._gone(own, by_digest)
        reworded = {entry.id for _score, _index, entry in self._similar([*gone, *pieces.changed()])}
        # A piece does not name its file, but one of another format or scope must be from another file.
        sources = {(each.draft.source, each.draft.scope) for each in reading.candidates}
        outdated = pieces.outdated(reworded, (reading.candidates[index] for index in self._new))
        gone += (entry for entry in outdated if (entry.source, entry.scope) in sources)
        if reading.files_damaged & reading.files_read:  # what seems gone may be in the damaged record
            gone = [entry for entry in gone if entry.id in reworded]
        for entry in gone:
            if entry.archived or entry.missing or entry.preset != preset:
                continue
            if tracked[entry].entry != entry_digest(entry) if entry in tracked else entry.id in pieces.edited:
                reason = _("{id} stays as it is: its source has changed or gone, but it was edited here.")
                reading.remark(reason.format(id=entry.short_id))
            else:
                self.outdated[entry.id] = entry

    def _gone(self, tracked: Mapping[Entry, Origin], by_digest: Mapping[str, Entry]) -> list[Entry]:
        """The entries whose text is no longer in any of their files. Those that have moved are noted."""
        gone, unrelated = [], {}
        for entry, origin in tracked.items():
            here = self._files_by_digest.get(origin.record, [])
            unread = [file for file in origin.files if not self._is_part_of_source(file, entry.scope)]
            if not here and len(unread) == len(origin.files):
                unrelated[entry] = origin
                continue
            whole = by_digest.get(origin.record, entry)
            elsewhere = (file for file in unread if self._lines_of(file) and (here or self._has(file, whole)))
            files = tuple(dict.fromkeys([*here, *elsewhere]))[:_MAX_FILES]
            is_uncertain = not here and self._reading.files_damaged
            if not files:
                gone.append(entry)
            elif set(files) != set(origin.files) and not (entry.archived or entry.missing or is_uncertain):
                self.moved.append((entry, replace(origin, files=files)))
        renamed = self._renamed(unrelated, {file for origin in tracked.values() for file in origin.files})
        return gone + [entry for entry, origin in unrelated.items() if origin.record in renamed]

    def _renamed(self, unrelated: Mapping[Entry, Origin], known_files: Collection[str]) -> set[str]:
        """The digests of records whose file has gone, if a new file beside it has their text or title."""
        path_of = cache(partial(origins.path_of, self._reading))
        exists = cache(lambda file: os.path.lexists(path_of(file)))
        orphans = [entry for entry, origin in unrelated.items() if not any(map(exists, origin.files))]
        found = set()
        for _score, index, entry in self._similar(orphans):
            file, draft, origin = self._files[index], self._reading.candidates[index].draft, unrelated[entry]
            is_beside = file not in known_files and path_of(file).parent == path_of(origin.files[0]).parent
            if is_beside and (draft.text == entry.text or draft.title == entry.title.rstrip(":：")):
                found.add(origin.record)
        return found

    def _is_part_of_source(self, file: str, scope: Scope) -> bool:
        """Whether a file was read now, or has been deleted from the folder that was."""
        if file in self._files_read.get(scope, ()):
            return True
        reading = self._reading
        if not (reading.is_folder and scope in self._files_read):
            return False
        folder = f"{self._name_of(reading.path, scope)}/".removeprefix("./")
        return file.startswith(folder) and not os.path.lexists(reading.path / file.removeprefix(folder))

    @cached_property
    def _files_read(self) -> dict[Scope, set[str]]:
        reading = self._reading
        scopes = {each.draft.scope for each in reading.candidates} or {reading.scope("workspace")}
        return {scope: {self._name_of(file, scope) for file in reading.files_read} for scope in scopes}

    def _has(self, file: str, entry: Entry) -> bool:
        """Whether a file has an entry's lines. The first of several is a heading path that we have added."""
        return _lines(entry.text.split("\n", 1)[-1]) <= self._lines_of(file)

    def _read_lines(self, file: str) -> set[str]:
        try:
            return _lines(source.read_text(origins.path_of(self._reading, file), source.MAX_MARKDOWN_BYTES))
        except (Unreadable, OSError, ValueError):
            return set()

    def _similar(self, entries: Sequence[Entry]) -> Iterator[tuple[float, int, Entry]]:
        """For each entry, the new records with most of its words or with its file and title, and a score."""
        for entry in entries:
            words, origin = _words(entry.text), origin_of(entry)
            sections = [_section(file, entry.title) for file in (origin.files if origin else ())]
            found = (self._new_by_term.get(term, ()) for term in (*words, *sections))
            counts = Counter(chain.from_iterable(each for each in found if len(each) <= _COMMON_WORD))
            for index, _count in counts.most_common(_MAX_COMPARED):
                draft, new_words = self._reading.candidates[index].draft, self._new_words[index]
                shared = len(words & new_words)
                is_same_section = _section(self._files[index], draft.title) in sections
                is_similar = is_same_section or shared >= _MIN_SHARED_WORDS * len(words)
                if is_similar and draft.scope == entry.scope:
                    overlap = shared / max(len(words) + len(new_words) - shared, 1)
                    yield is_same_section + overlap, index, entry

    @property
    def _new(self) -> Iterator[int]:
        return (index for index in range(len(self._digests)) if index not in self.unchanged)

    @cached_property
    def _new_words(self) -> dict[int, set[str]]:
        return {index: _words(self._reading.candidates[index].draft.text) for index in self._new}

    @cached_property
    def _new_by_term(self) -> dict[str, list[int]]:
        """The new records, by each of their words and by their section."""
        found = defaultdict(list)
        for index, words in self._new_words.items():
            for term in (*words, _section(self._files[index], self._reading.candidates[index].draft.title)):
                found[term].append(index)
        return found


def _section(file: str, title: str) -> str:
    return f"{file}#{title.rstrip(':：')}"


def _lines(text: str) -> set[str]:
    return {line.strip(" \t-*+") for line in text.split("\n")} - {""}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+|\w", text.lower()))
