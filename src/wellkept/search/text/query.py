"""What a query asks for. A query has no operators: all of it is text."""

from itertools import pairwise

from msgspec import Struct

from wellkept.search.text import dates
from wellkept.search.text.stopwords import UNSPACED_STOP_WORDS, WEAK_CHARACTERS, WEAK_WORDS
from wellkept.search.text.terms import forms, normal, pattern, runs, stem, word_pattern

MAX_QUERY = 2000  # characters that are read
MAX_TERMS = 100  # of each kind


class Query(Struct, frozen=True):
    words: dict[str, str]  # stem to the word as typed, in lower case
    characters: tuple[str, ...]
    joined: tuple[str, ...] = ()  # neighbouring words as one: `file name`, `log-in`
    pairs: tuple[str, ...] = ()  # neighbouring characters, which stand in for words
    lone: frozenset[str] = frozenset()  # characters that are a word by themselves
    dates: tuple[tuple[str, ...], ...] = ()
    only_dates: bool = False
    only_weak: bool = False  # it has no word that says much
    exact: bool = False  # no siblings and no guesses
    typos: bool = False  # whether an unknown word is taken for a typo, which means reading the vocabulary
    unfinished: str = ""  # the last word, which may be the start of a longer one


def parse(text: str, *, message: bool = False) -> Query:
    """A `message` was not written as a query: its last word is whole, and unknown words are normal in it."""
    text = normal(text[:MAX_QUERY])
    typed = word_pattern(text).findall(text)
    words = {stem(form): form for word in typed for form in forms(word)}
    joined = [
        stem((first + second).lower())
        for first, second in pairwise(typed[:MAX_TERMS])
        if (first + second).isalpha() and len(second) > 1 and forms(first)
    ]
    pieces = _pieces(text)
    characters = [each for each in "".join(pieces) if each not in WEAK_CHARACTERS]
    if pieces and not (characters or words):  # weak characters are better than nothing
        characters = list(pieces[0])
    pairs = [first + second for piece in pieces for first, second in pairwise(piece)]
    asked, rest = dates.asked_in(text)
    return Query(
        words=dict(list(words.items())[:MAX_TERMS]),
        characters=tuple(dict.fromkeys(characters))[:MAX_TERMS],
        joined=tuple(term for term in dict.fromkeys(joined) if term not in words),
        pairs=tuple(dict.fromkeys(pairs))[:MAX_TERMS],
        lone=frozenset(bare for piece in pieces if len(bare := piece.strip(_WEAK) or piece) == 1),
        dates=tuple(map(tuple, asked[:8])),
        only_dates=bool(asked) and not _has_subject(rest),
        only_weak=not characters and WEAK_WORDS.issuperset(words),
        typos=not message,
        unfinished="" if message else _unfinished(text, typed),
    )


def _unfinished(text: str, typed: list[str]) -> str:
    """The word that the text ends in. A stop word counts only if it is all there is."""
    if not typed or not text.endswith(typed[-1]):
        return ""
    if spelt := forms(typed[-1]):
        return spelt[0]
    return typed[-1].casefold() if len(typed) == 1 else ""


def gist(text: str, size: int) -> Query:
    """A quick query for texts like this one: its first `size` words and characters, as they are."""
    text = normal(text[: 16 * size])
    words = {stem(form): form for word in word_pattern(text).findall(text) for form in forms(word)[:1]}
    unspaced = dict.fromkeys("".join(_pieces(text)))
    characters = [each for each in unspaced if each not in WEAK_CHARACTERS][:size]
    return Query(
        words=dict(list(words.items())[: max(size - len(characters), size // 3)]),
        characters=tuple(characters),
        lone=frozenset(characters),
        only_weak=True,
        exact=True,
    )


_WEAK = "".join(WEAK_CHARACTERS)


def _pieces(text: str) -> list[str]:
    """The unspaced stretches between stop words."""
    whole = runs(text)
    if not whole:
        return []
    # 目的 and 了解 are words, though 的 and 了 alone are grammar.
    stop = pattern("(?!(?<=目)的|了解)(?:" + "|".join(UNSPACED_STOP_WORDS) + ")")
    return stop.sub(" ", " ".join(whole)).split()


def _has_subject(text: str) -> bool:
    return bool(_pieces(text)) or any(map(forms, word_pattern(text).findall(text)))
