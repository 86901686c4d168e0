"""The entries that one search ranges over. All statistics come from these alone."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import NamedTuple

from wellkept.search.lexical.postings import LENGTHS, Postings, count_into, count_pairs_into

PostingsByTerm = dict[str, list[tuple[int, Postings]]]  # each block's first slot, and its postings there


_KEPT_BYTES = 3_000_000


class Tally(NamedTuple):
    lane: bytearray  # how often each slot has something
    holders: int  # how many slots have it


def tally(lane: bytearray) -> Tally:
    return Tally(lane, len(lane) - lane.count(0))


class Corpus(ABC):
    def __init__(self, lengths: bytes, text_bytes: int) -> None:
        self.lengths = lengths  # each slot's length class
        self.size = len(lengths) - lengths.count(0)
        self.mean_length = sum(map(LENGTHS.__getitem__, lengths)) / (self.size or 1)
        self.mean_bytes = text_bytes / (self.size or 1)
        self._kept: dict[str, Tally] = {}  # least recently used first

    def unspaced(self, terms: Collection[str]) -> dict[str, Tally]:
        """The tallies of characters and pairs. A few hundred make up most queries, so they are kept."""
        new = [term for term in terms if term not in self._kept]
        found = self.postings({*new, *(term[0] for term in new)}) if new else {}
        tallies = {term: self._count(term, found) if term in new else self._kept.pop(term) for term in terms}
        self._kept.update(tallies)
        while len(self._kept) * (len(self.lengths) + 1000) > _KEPT_BYTES:
            del self._kept[next(iter(self._kept))]
        return tallies

    def _count(self, term: str, found: PostingsByTerm) -> Tally:
        lane = bytearray(len(self.lengths))
        ready = {start: postings.counts for start, postings in found.get(term, ())}
        for start, postings in found.get(term[0], ()):
            if len(term) == 1:
                count_into(lane, start, postings)
            else:
                count_pairs_into(lane, start, postings, term[1], ready.get(start, b""))
        return tally(lane)

    @abstractmethod
    def postings(self, terms: Collection[str]) -> PostingsByTerm: ...

    @abstractmethod
    def starting_with(self, prefixes: Collection[str]) -> Iterable[str]: ...

    @abstractmethod
    def vocabulary(self) -> str:
        """Every spaced term, with a line break before and after it."""
