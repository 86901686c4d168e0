"""Stored words that a query's word may have meant: a typo of it, a part of it, or one it is part of."""

from collections.abc import Iterator

from wellkept.search.text.terms import stem as stem_of

MIN_LETTERS = 4  # shorter words are not guessed at
MAX_GUESSES = 12


def guesses(stem: str, typed: str, vocabulary: str) -> list[str]:
    """The likeliest terms in a vocabulary, which has a line break before and after each."""
    pieces = {stem} if len(stem) >= MIN_LETTERS else set()
    for word in {stem, typed}:
        if len(word) > 2:  # a shorter stem, such as `go` for `went`, has no two ends
            # One slip leaves one end of a word whole.
            half = len(word) // 2
            pieces |= {"\n" + word[:half], word[half + 1 :] + "\n"}
    candidates = {term for piece in pieces for term in holding(piece, vocabulary)}
    likely = [term for term in candidates if _may_mean(stem, typed, term)]
    return sorted(likely, key=lambda term: (abs(len(term) - len(stem)), term))[:MAX_GUESSES]


def completions(typed: str) -> set[str]:
    """The stems of inflected words that start so but whose stems do not: `runn`, `testi`."""
    endings = ("ing", "ed", "ies")
    return {
        stem_of(typed + ending[done:])
        for ending in endings
        for done in range(len(ending))
        if len(typed) >= MIN_LETTERS and typed.endswith(ending[:done])
    }


def _may_mean(stem: str, typed: str, term: str) -> bool:
    if len(term) > len(stem) + 1:
        return _is_part(stem, term)
    if len(term) >= 5 and (typed.startswith(term) or (typed.endswith(term) and len(typed) > len(term) + 2)):
        return True
    if stem[:1] not in term[:2] and typed[:1] not in term[:2]:  # no slip moves the first letter further
        return False
    return _one_slip(stem, term, len(typed)) or (typed != stem and _one_slip(typed, term, len(typed)))


def _is_part(part: str, word: str) -> bool:
    # Short words turn up inside unrelated ones: `rain` in `constraint`.
    return part in word if len(part) >= 5 else len(part) == 4 and len(word) >= 7 and word.endswith(part)


def _one_slip(word: str, term: str, typed_length: int) -> bool:
    """Short words differ from other real words by one letter, so fewer kinds of slip count for them."""
    if abs(len(word) - len(term)) > 1 or word == term or len(term) < 4:
        return False
    at = next((i for i, (a, b) in enumerate(zip(word, term, strict=False)) if a != b), None)
    if at is None:
        return typed_length >= 5
    if len(word) != len(term):
        shorter, longer = sorted((word, term), key=len)
        return at > 0 and typed_length >= 5 and shorter[at:] == longer[at + 1 :]
    swapped = word[at : at + 2] == term[at : at + 2][::-1] and word[at + 2 :] == term[at + 2 :]
    return swapped or (at > 0 and len(word) >= 6 and word[at + 1 :] == term[at + 1 :])


def holding(piece: str, vocabulary: str) -> Iterator[str]:
    """The terms that hold a piece. A line break in it stands for a term's start or end."""
    at = -1
    while (at := vocabulary.find(piece, at + 1)) >= 0:
        yield vocabulary[vocabulary.rfind("\n", 0, at + 1) + 1 : vocabulary.find("\n", at + 1)]
