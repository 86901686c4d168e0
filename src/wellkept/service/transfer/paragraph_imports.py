"""Recognising what release 0.1.0 imported: an entry for each paragraph or list item, with no origin.

Such an entry is called a piece here. Its text is a heading, a colon and some lines, and it is matched to a
source by those lines.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from msgspec import Struct

from wellkept.formats import rule_words
from wellkept.formats.passages import passages
from wellkept.formats.reading import Candidate, Reading
from wellkept.model import Entry, Scope
from wellkept.service.access import Access

_MAX_LABEL = 60  # characters; a longer text with a ban in it is a rule of its own, and not a label


class _Piece(Struct, frozen=True):
    entry: Entry
    text: str  # as it was imported
    heading: str
    lines: frozenset[str]


class ParagraphImports:
    def __init__(self, access: Access, reading: Reading, entries: Sequence[Entry]) -> None:
        texts = [*reading.contents.values(), *(each.draft.text for each in reading.candidates)]
        present = {line for text in texts for line in _lines(text)} if entries else set()
        self._imports: dict[str | None, list[Entry]] = defaultdict(list)  # the pieces of each past import
        self._intact: dict[str, _Piece] = {}  # by id, the pieces whose lines are all in the source
        self._by_line: dict[str, list[_Piece]] = defaultdict(list)
        self._in_use: set[tuple[Scope, str, str, bool]] = set()
        self._pieces_with = cache(self._look_up)
        self.edited: set[str] = set()
        for entry in entries:
            rows = (row for row in access.ledger.chain.latest(access.view, entry.id) if row.change)
            row = next((row for row in rows if row.event.action == "import"), None)
            text = row.change.entry.text if row and row.change else entry.text
            self._imports[row.event.change_id if row else entry.id].append(entry)
            if text != entry.text:
                self.edited.add(entry.id)
            if piece := _piece(entry, text, present):
                self._intact[entry.id] = piece
                for line in piece.lines:
                    self._by_line[line].append(piece)

    def holding(self, record: Candidate) -> Entry | None:
        """If some pieces together have all of a record's lines, the first of them."""
        if not self._intact:
            return None
        section = record.section
        heading = _bare(section.headings[-1]) if section and section.statements and section.headings else ""
        wanted = [(record.draft.scope, heading, *line) for line in _lines_as_imported(record)]
        if not (wanted and all(self._pieces_with(*line) for line in wanted)):
            return None
        self._in_use.update(wanted)
        return self._pieces_with(*wanted[0])[0]

    def _look_up(self, scope: Scope, heading: str, line: str, is_banned: bool) -> list[Entry]:
        return [
            piece.entry
            for piece in self._by_line.get(line, ())
            # That release made all of Hermes' files global.
            if piece.entry.scope == scope or (piece.entry.source, scope) == ("hermes", "workspace")
            if heading in piece.heading or not piece.heading
            # A piece that lost the "Never" above it says the opposite of its source, so it is replaced.
            if not is_banned or rule_words.is_ban(piece.text)
        ]

    def changed(self) -> list[Entry]:
        """The pieces that have a line which the source lacks."""
        return [entry for batch in self._imports.values() for entry in batch if entry.id not in self._intact]

    def outdated(self, reworded: Collection[str], new: Iterable[Candidate]) -> list[Entry]:
        """The pieces that have changed, or that a new record contains and no unchanged record needs.

        A past import is taken to be of this source if half of its pieces are still there or were reworded.
        """
        lines = {line for record in new for line in _lines(record.draft.text)} if self._intact else set()
        in_use = {entry.id for line in self._in_use for entry in self._pieces_with(*line)}
        return [
            entry
            for batch in self._imports.values()
            if 2 * sum(entry.id in self._intact or entry.id in reworded for entry in batch) >= len(batch)
            for entry in batch
            if entry.id not in self._intact
            or (entry.id not in in_use and frozenset() < self._intact[entry.id].lines <= lines)
        ]


def _piece(entry: Entry, text: str, present: set[str]) -> _Piece | None:
    """None if the source lacks one of its lines. The heading may end at any colon of the first line."""
    first, _break, rest = text.partition("\n")
    for start in (0, *(colon.end() for colon in re.finditer(": |：|:$", first[:2000]))):
        lines = frozenset(_lines(f"{first[start:]}\n{rest}"))
        if lines <= present and (lines or first[start:]):
            return _Piece(entry, text, _bare(first[:start]), lines)
    return None


def _lines_as_imported(record: Candidate) -> list[tuple[str, bool]]:
    """The lines that release 0.1.0 stored of a record, and for each whether it stands under a ban."""
    section = record.section
    if not (section and section.statements):
        body = re.sub(r"(?m)^#+ .*", "", record.draft.text if record.body is None else record.body)
        return [(line, False) for line in _lines(body) or _lines(record.draft.text)]
    wanted = []
    for passage in passages(section):
        text = "\n".join(section.statements[index].text for index in passage.own)
        labels = [*section.headings, *section.introductions]
        labels += (section.statements[index].text for index in passage.context[-1:])
        is_under_ban = any(len(each) < _MAX_LABEL and rule_words.is_ban(each) for each in labels)
        is_banned = is_under_ban and section.statements[passage.own[0]].is_item
        wanted += [(line, is_banned) for line in _lines(text)]
    return wanted


def _lines(text: str) -> list[str]:
    return [_bare(line) for line in text.split("\n") if re.search(r"[^\W_]", line)]


def _bare(line: str) -> str:
    return re.sub(r"^\s*(?:[-*+]|#+)\s|[\s:：]", "", line)
