"""Ranking texts that are in no index. Building one for a single search would cost a hundred times as much."""

import re
from collections.abc import Sequence
from math import log

from wellkept.search.text.query import parse
from wellkept.search.text.stopwords import WEAK_CHARACTERS, WEAK_WORDS

MAX_TERMS = 20  # each costs a pass over all the texts
WEAK = 0.3  # the factor for a term that says little, and that makes no text a hit by itself
_TELLING = 5  # letters from which a piece seldom turns up inside other words
_PAGE_BYTES = 2000  # a text of this size scores two thirds of a short one


def rank(texts: Sequence[bytes], query: str) -> list[tuple[int, float]]:
    """The positions of the texts that match, with their scores, best first. Of equals, the later wins.

    The texts are case-folded UTF-8. One that holds the very query comes before all that do not.
    """
    scores, hits, most = [0.0] * len(texts), set[int](), 1.0
    for term, is_weak in _terms(query):
        holders = _holders(texts, term)
        weight = log((len(texts) + 1) / (len(holders) + 0.5)) * (WEAK if is_weak else 1)
        for at in holders:
            scores[at] += weight
        hits.update(() if is_weak else holders)
        most += weight
    phrase = query.casefold().encode()
    literal = {at for at, text in enumerate(texts) if phrase in text}
    found = (
        (at, scores[at] / (1 + len(texts[at]) / _PAGE_BYTES / 2) + most * (at in literal))
        for at in hits | literal
    )
    return sorted(found, key=lambda hit: (-hit[1], -hit[0]))


def _terms(text: str) -> list[tuple[str, bool]]:
    query = parse(text)
    terms = {_start(stem, typed): stem in WEAK_WORDS for stem, typed in query.words.items()}
    terms |= {pair: not WEAK_CHARACTERS.isdisjoint(pair) for pair in query.pairs}
    terms |= dict.fromkeys(query.lone, bool(terms))
    return sorted(terms.items(), key=lambda term: (term[1], -len(term[0].encode())))[:MAX_TERMS]


def _start(stem: str, typed: str) -> str:
    """What a word's forms start with. `queries` has the stem `queri`, and should find `query`."""
    starts = (stem.removesuffix("i"), stem[:-1])
    return next((start for start in starts if len(start) > 2 and typed.startswith(start)), typed)


def _holders(texts: Sequence[bytes], term: str) -> list[int]:
    needle = term.encode()
    found = [at for at, text in enumerate(texts) if needle in text]
    if len(needle) >= _TELLING or not term.isascii():
        return found
    starts_word = re.compile(re.escape(needle) + rb"(?<![a-z]%b)" % re.escape(needle)).search
    return [at for at in found if starts_word(texts[at])]
