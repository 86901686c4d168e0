"""What to look for in a corpus to answer a query, and how much each thing weighs."""

from math import log
from typing import Literal

from msgspec import Struct

from wellkept.search.lexical.corpus import NOWHERE, Corpus, Tally
from wellkept.search.text import spelling
from wellkept.search.text.query import Query
from wellkept.search.text.stopwords import WEAK_CHARACTERS, WEAK_WORDS

Kind = Literal["word", "sibling", "longer", "guess", "character", "pair", "date"]

WEIGHTS: dict[Kind, float] = {
    "word": 1,
    "sibling": 0.6,  # the word or another that starts as it does: `config`, `configure`, `confirm`
    "longer": 0.02,  # starts with the whole word, which makes a hit; its score comes as a sibling's
    "guess": 0.8,  # a stored word that an unknown one may have been meant for
    "character": 0.5,
    "pair": 0.5,
    "date": 0.7,
}
WEAK = 0.5  # the factor for a word that says little
LENGTH_POWER = 0.3  # long words say more, and a small corpus is too small to show that by their rarity
SHARED_PREFIX = 4
MAX_SIBLINGS = 16


class Term(Struct, frozen=True):
    kind: Kind
    lane: bytearray  # how often each slot has it
    weight: float
    suffices: bool  # whether an entry with nothing else is a hit


class QueryTerms:
    def __init__(self, query: Query, corpus: Corpus) -> None:
        self.present: list[Term] = []
        self.missing = 0.0  # the weight of the terms that no entry has
        self._query = query
        self._corpus = corpus
        siblings = {stem: [] for stem in query.words} if query.exact else self._siblings()
        for stem, others in siblings.items():
            if stem in query.words and corpus.words(stem).holders:
                self._add_word(stem, others)
            else:
                self._add_guess(stem, others)
        for stem in query.joined:
            if corpus.words(stem).holders:
                self._add("guess", corpus.words(stem))
        unspaced = corpus.unspaced((*query.characters, *query.pairs))
        for character in query.characters:
            self._add("character", unspaced[character], suffices=character in query.lone)
        for pair in query.pairs:
            self._add("pair", unspaced[pair], 1 if WEAK_CHARACTERS.isdisjoint(pair) else WEAK)
        for position, days in enumerate(query.dates):
            self._add("date", corpus.words(*days), suffices=query.only_dates and position == 0)

    def _add_word(self, stem: str, siblings: list[str]) -> None:
        typed = self._query.words[stem]
        factor = WEAK if stem in WEAK_WORDS else (min(len(typed), 10) / 6) ** LENGTH_POWER
        suffices = stem not in WEAK_WORDS or self._query.only_weak
        if not siblings:
            self._add("word", self._corpus.words(stem), factor * (1 + WEIGHTS["sibling"]), suffices=suffices)
            return
        self._add("word", self._corpus.words(stem), factor, suffices=suffices)
        self._add("sibling", self._corpus.words(stem, *siblings), factor, suffices=False)
        longer = [term for term in siblings if term.startswith(typed)]
        if longer and (len(typed) > SHARED_PREFIX or typed == self._query.unfinished):
            self._add("longer", self._corpus.words(*longer), suffices=suffices)

    def _add_guess(self, stem: str, siblings: list[str]) -> None:
        typed = self._query.words.get(stem, stem)
        guesses = {term for term in siblings if term.startswith((stem, typed))}
        if typed == self._query.unfinished:
            guesses.update(term for term in spelling.completions(typed) if self._corpus.words(term).holders)
        if not guesses and self._query.typos and len(typed) >= spelling.MIN_LETTERS and typed.isalpha():
            guesses.update(spelling.guesses(stem, typed, self._corpus.vocabulary()))
        if guesses:
            self._add("guess", self._corpus.words(*guesses))
        else:
            self._add("word", NOWHERE, WEAK if stem in WEAK_WORDS else 1 + WEIGHTS["sibling"])
            if siblings:
                self._add("sibling", self._corpus.words(*siblings), suffices=False)

    def _add(self, kind: Kind, counted: Tally, factor: float = 1, *, suffices: bool = True) -> None:
        # BM25's measure, scaled so that the rarest term has 1 in a corpus of any size.
        rarity = log((self._corpus.size + 1) / (max(counted.holders, 1) + 0.5), (self._corpus.size + 1) / 1.5)
        if counted.holders:
            self.present.append(Term(kind, counted.lane, WEIGHTS[kind] * factor * rarity, suffices))
        elif kind != "pair":  # most pairs that no entry has lie across two words
            self.missing += WEIGHTS[kind] * factor * rarity

    def _siblings(self) -> dict[str, list[str]]:
        """For each of the query's stems, the corpus's other terms that start as it does, closest first."""
        words, unfinished = self._query.words, self._query.unfinished
        words = words or ({unfinished: unfinished} if unfinished else {})
        prefixes = {
            stem: stem[:SHARED_PREFIX]
            for stem, typed in words.items()
            if (len(stem) >= SHARED_PREFIX and stem.isalpha()) or typed == unfinished
        }
        terms = sorted(self._corpus.starting_with(set(prefixes.values()))) if prefixes else []
        siblings: dict[str, list[str]] = {stem: [] for stem in words}
        for stem, prefix in prefixes.items():
            if stem in terms and (len(stem) < SHARED_PREFIX or not stem.isalpha()):
                continue  # a short word or a number that exists is finished
            others = [term for term in terms if term.startswith(prefix) and term != stem]
            others.sort(key=lambda term: (not term.startswith(stem), len(term)))
            siblings[stem] = others[:MAX_SIBLINGS]
        return siblings
