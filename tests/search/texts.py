"""The index's ranking, on texts that are in no store."""

from collections.abc import Collection, Iterable, Sequence

from wellkept.search.lexical.corpus import Corpus, PostingsByTerm
from wellkept.search.lexical.postings import LENGTHS, document, invert
from wellkept.search.lexical.ranking import rank
from wellkept.search.text.query import parse


class Texts(Corpus):
    """Texts that are at hand and in no index."""

    BLOCK = 2**16

    def __init__(self, texts: Sequence[str]) -> None:
        documents = [document(text) for text in texts]
        lengths = bytes(each.length_class for each in documents)
        super().__init__(
            lengths, sum(LENGTHS[each] for each in lengths), sum(each.text_bytes for each in documents)
        )
        self._found: PostingsByTerm = {}
        for start in range(0, len(documents), self.BLOCK):
            for term, postings in invert(documents[start : start + self.BLOCK]).items():
                self._found.setdefault(term, []).append((start, postings))

    def postings(self, terms: Collection[str]) -> PostingsByTerm:
        return {term: self._found[term] for term in terms if term in self._found}

    def starting_with(self, prefixes: Collection[str]) -> Iterable[str]:
        starts = tuple(prefixes)
        return [term for term in self._found if term.startswith(starts)]

    def vocabulary(self) -> str:
        return "\n".join(["", *self._found, ""])


def rank_texts(texts: Sequence[str], query: str, limit: int | None = None) -> list[tuple[int, float]]:
    """The positions of the texts that match, with their scores, best first. Of equals, the later wins."""
    matches = rank(parse(query), Texts(texts), len(texts) if limit is None else limit)
    return [(match.slot, match.score) for match in matches]
