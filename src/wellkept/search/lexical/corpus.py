"""The entries that one search ranges over. All statistics come from these alone."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable

from msgspec import Struct

from wellkept.search.lexical.postings import Postings, add_into, count_into, count_pairs_into

PostingsByTerm = dict[str, list[tuple[int, Postings]]]  # each block's first slot, and its postings there

_KEPT = 256  # tallies; enough for a message, whose passages share their terms


class Tally(Struct, frozen=True):
    lane: bytearray  # how often each slot has the term
    holders: int  # how many slots have it


NOWHERE = Tally(bytearray(), 0)


class Corpus(ABC):
    """A few hundred terms make up most queries, so the latest tallies are kept."""

    def __init__(self, lengths: bytes, total_length: int, text_bytes: int) -> None:
        self.lengths = lengths  # each slot's length class
        self.size = len(lengths) - lengths.count(0)
        self.mean_length = total_length / (self.size or 1)
        self.mean_bytes = text_bytes / (self.size or 1)
        self._kept: dict[str, Tally] = {}  # least recently used first

    def words(self, *terms: str) -> Tally:
        """The tally of all these spaced terms together."""
        key = " ".join(terms)
        return self._keep(key, self._kept.pop(key) if key in self._kept else self._count_words(terms))

    def unspaced(self, terms: Collection[str]) -> dict[str, Tally]:
        """The tally of each character and pair. A pair is counted from its first character's postings."""
        kept = {term: self._kept.pop(term) for term in terms if term in self._kept}
        new = [term for term in terms if term not in kept]
        found = self.postings({*new, *(term[0] for term in new)}) if new else {}
        return {term: self._keep(term, kept.get(term) or self._count_unspaced(term, found)) for term in terms}

    def _keep(self, key: str, tally: Tally) -> Tally:
        self._kept[key] = tally
        if len(self._kept) > _KEPT:
            del self._kept[next(iter(self._kept))]
        return tally

    def _count_words(self, terms: Collection[str]) -> Tally:
        blocks = [block for found in self.postings(terms).values() for block in found]
        if not blocks:
            return NOWHERE
        lane, filled = bytearray(len(self.lengths)), set()
        # Only a block's first term can use its stored lane, so the most frequent goes first.
        for start, postings in sorted(blocks, key=lambda block: -len(block[1].slots)):
            (add_into if start in filled else count_into)(lane, start, postings)
            filled.add(start)
        return Tally(lane, len(lane) - lane.count(0))

    def _count_unspaced(self, term: str, found: PostingsByTerm) -> Tally:
        lane = bytearray(len(self.lengths))
        ready = {start: postings.counts for start, postings in found.get(term, ())}
        for start, postings in found.get(term[0], ()):
            if len(term) == 1:
                count_into(lane, start, postings)
            else:
                count_pairs_into(lane, start, postings, term[1], ready.get(start, b""))
        return Tally(lane, len(lane) - lane.count(0))

    @abstractmethod
    def postings(self, terms: Collection[str]) -> PostingsByTerm: ...

    @abstractmethod
    def starting_with(self, prefixes: Collection[str]) -> Iterable[str]: ...

    @abstractmethod
    def vocabulary(self) -> str:
        """Every spaced term, with a line break before and after it."""
