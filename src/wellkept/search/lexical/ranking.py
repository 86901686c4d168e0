"""BM25 over a corpus: a rough pass over every slot at once, then exact scores for the best."""

from functools import lru_cache
from math import log, sqrt

from msgspec import Struct

from wellkept.search.lexical.corpus import Corpus
from wellkept.search.lexical.postings import LENGTHS
from wellkept.search.lexical.query_terms import QueryTerms, Term
from wellkept.search.text.query import Query

SATURATION = 1.5  # BM25's k1
LENGTH_BIAS = 0.75  # BM25's b
SHORTLIST = 32
MAX_TERMS = 100
ENOUGH_CHARACTERS = 4  # two words' worth, which makes a hit however long the query is

# Even the briefest query meets some entry by accident, so each counts as two or three words longer.
BASE_WEIGHT = 4
# Longer entries hold more of any query by chance. This matters from a paragraph's length up to a page's.
PARAGRAPH_BYTES = 400
PAGE_BYTES = 1600


class Match(Struct, frozen=True):
    slot: int
    score: float
    strength: float  # the score scaled by how chance scores grow, so comparable across queries and corpora
    held: float  # the weight of the query's terms that the entry holds; a rare word has about 1.6


def rank(query: Query, corpus: Corpus, limit: int) -> list[Match]:
    if not corpus.size:
        return []
    sought = QueryTerms(query, corpus)
    terms = sorted(sought.present, key=lambda term: -term.weight)[:MAX_TERMS]
    if not terms:
        return []
    chance = _chance(sought.missing + sum(term.weight for term in terms), corpus)
    matches = []
    for slot in _shortlist(terms, corpus, max(SHORTLIST, 2 * limit)):
        damping = _damping(LENGTHS[corpus.lengths[slot]] / corpus.mean_length)
        score = held = 0.0
        characters, relevant = 0, False
        for term in terms:
            if count := term.lane[slot]:
                score += term.weight * count / (count + damping)
                held += term.weight
                relevant |= term.suffices
                characters += term.kind == "character"
        # Unrelated words share a character or two by chance, but seldom most of them.
        if relevant or 2 * characters > len(query.characters) or characters >= ENOUGH_CHARACTERS:
            matches.append(Match(slot, score, score / chance, held))
    return sorted(matches, key=lambda match: (-match.score, -match.slot))[:limit]


def _chance(query_weight: float, corpus: Corpus) -> float:
    """How the best accidental score grows: with the square root of the query's and the entries' sizes.

    The number of entries is no part of it, since a term's rarity is already scaled by that.
    """
    paragraphs = min(max(corpus.mean_bytes, PARAGRAPH_BYTES), PAGE_BYTES) / PARAGRAPH_BYTES
    return sqrt((BASE_WEIGHT + query_weight) * paragraphs)


def _damping(relative_length: float) -> float:
    return SATURATION * (1 - LENGTH_BIAS + LENGTH_BIAS * relative_length)


# The rough pass multiplies each score by a factor for the entry's length, by adding their logarithms.
_LOG_STEPS = 22
_MOST_FOR_BREVITY = 63
_LOGARITHMS = bytes([0, *(_MOST_FOR_BREVITY + 1 + round(_LOG_STEPS * log(n)) for n in range(1, 256))])


def _shortlist(terms: list[Term], corpus: Corpus, size: int) -> list[int]:
    """The slots with the best rough scores. Lanes are added as huge integers: no byte's sum passes 255."""
    width = len(corpus.lengths)
    scale = (255 - len(terms)) / sum(term.weight for term in terms)
    total = sum(int.from_bytes(term.lane.translate(_points(1 + int(term.weight * scale)))) for term in terms)
    brevity = corpus.lengths.translate(_brevity(corpus.mean_length))
    rough = int.from_bytes(total.to_bytes(width).translate(_LOGARITHMS)) + int.from_bytes(brevity)
    levels = rough.to_bytes(width)
    slots: list[int] = []
    for level in range(255, _MOST_FOR_BREVITY, -1):
        slot = width
        while (slot := levels.rfind(level, 0, slot)) >= 0:
            slots.append(slot)
            if len(slots) == size:
                return slots
    return slots


@lru_cache(maxsize=256)
def _points(most: int) -> bytes:
    """What each count earns in the rough pass."""
    common = [max(1, round(most * n / (n + SATURATION))) for n in range(1, 16)]
    return bytes([0, *common]).ljust(256, bytes([most]))


@lru_cache(maxsize=8)
def _brevity(mean_length: float) -> bytes:
    """What each length class earns in the rough pass, as if the entry held each term about twice."""
    costs = (_LOG_STEPS * log(1 + _damping(length / mean_length) / 2) for length in LENGTHS)
    return bytes(max(0, _MOST_FOR_BREVITY - round(cost)) for cost in costs)
