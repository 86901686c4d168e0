"""Detects a `replace` that would lose text by mistake.

`replace` swaps the whole entry. Models often expect it to swap only the match, as a text editor does.
"""

import re
from collections.abc import Iterable

from wellkept.rules.text import folded

_WORD = r"[^\W_\u2e80-\u9fff]+|[^\W_]"  # Chinese has no spaces, so each of its characters stands alone
_SENTENCE_END = r"(?<=[.!?;])\s+|(?<=[。！？；])|\n"
_CLAUSE_END = rf"{_SENTENCE_END}|, |，"
_ALIKE = 0.4  # the share of words that two versions of one phrase have in common
_VALUE_WORDS = 3  # a new value may have nothing in common with the old, but it is as short
_LONGEST = 2000  # characters; comparing is quadratic, and nobody means a longer text as a phrase


def is_partial(whole: str, match: str, new: str) -> bool:
    """Whether `new` lacks what `whole` says on other subjects, or looks like an edit of the match alone."""
    whole, match, words = folded(whole), folded(match).strip(), _words(folded(new))
    sentences, clauses = _unmatched(whole, match, _SENTENCE_END), _unmatched(whole, match, _CLAUSE_END)
    # One other clause may just qualify the old statement, as in "tabs, not spaces".
    if _drops(" ".join(clauses if len(clauses) > 1 else sentences), words):
        return True
    # A text that starts as the entry does, with a word from outside the match, is meant as all of it.
    opening = _words(whole)[: 1 if _words(whole.partition(match)[0]) else len(_words(match)) + 1]
    if len(new) > _LONGEST or words[: len(opening)] == opening:
        return False
    is_value = len(new.split()) == 1 and new.isascii()
    is_value |= _count(words) <= min(_count(_words(match)) + 1, _VALUE_WORDS)
    clause = next((piece for piece in re.split(_CLAUSE_END, whole) if match in piece), match)
    return any(
        _drops(whole.replace(part, " ", 1), words) and ((is_value and part == match) or _is_like(part, words))
        for part in {match, clause}
    )


def _unmatched(whole: str, match: str, separator: str) -> list[str]:
    pieces = re.split(separator, whole)
    return [piece for piece in pieces if piece.strip() and match not in piece and piece not in match]


def _is_like(part: str, words: list[str]) -> bool:
    from difflib import SequenceMatcher  # slow to import, and few writes get this far

    return len(part) <= _LONGEST and SequenceMatcher(None, _words(part), words).ratio() >= _ALIKE


def _drops(rest: str, words: list[str]) -> bool:
    """Whether most of the rest would go. One word may well be the value that is being changed."""
    others = set(_words(rest))
    dropped = _count(others - set(words))
    return dropped >= 2 and dropped * 2 > _count(others)


def _count(words: Iterable[str]) -> float:
    """A Chinese character counts as half a word, since most Chinese words have two."""
    return sum(0.5 if "\u2e80" <= word[0] <= "\u9fff" else 1 for word in words)


def _words(text: str) -> list[str]:
    return re.findall(_WORD, text)
