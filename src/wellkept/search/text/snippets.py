"""Where a text matches a query, and the stretch of it that shows this best."""

from functools import lru_cache

from wellkept.search.text import spelling
from wellkept.search.text.query import Query, parse
from wellkept.search.text.terms import FIRST_UNSPACED, stems, stems_of_word, word_pattern

SNIPPET_CHARS = 160
_MAX_PLACES = 50  # for each term

Place = tuple[int, int, str]  # start, end, and the query's term that is there

_parsed = lru_cache(maxsize=1)(parse)  # one query serves a whole page of hits


def spans(text: str, query: str) -> list[tuple[int, int]]:
    """The matching stretches, in order and not touching, as positions of code points."""
    merged: list[tuple[int, int]] = []
    for start, end, _term in _places(text, _parsed(query)):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def snippet(text: str, query: str, width: int = SNIPPET_CHARS) -> str:
    """One line of at most `width` characters and two ellipses, around the most different matches."""
    text = " ".join(text.split())
    if len(text) <= width:
        return text
    lead = width // 5
    hit = _densest(_places(text, _parsed(query)), width - lead)
    start = max(0, min(hit - lead, len(text) - width))
    end = start + width
    # Cut between words if a space is near.
    if start:
        start = text.find(" ", start - 1, min(hit, start + lead // 2)) + 1 or start
    if end < len(text) and (space := text.rfind(" ", end - lead // 2, end + 1)) > hit:
        end = space
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _densest(places: list[Place], width: int) -> int:
    """Where the window starts that holds the most different terms."""
    best = best_start = left = 0
    inside: dict[str, int] = {}  # each term's last start
    for start, end, term in places:
        inside[term] = start
        while left < len(places) - 1 and end - places[left][0] > width and places[left][0] < start:
            if inside.get(places[left][2]) == places[left][0]:
                del inside[places[left][2]]
            left += 1
        if len(inside) > best:
            best, best_start = len(inside), places[left][0]
    return best_start


def _places(text: str, query: Query) -> list[Place]:
    places = _word_places(text, query) if query.words or query.unfinished else []
    for term in (*query.pairs, *query.lone):
        places += _occurrences(text, term)
    if not places:
        for character in query.characters:
            places += _occurrences(text, character)
    for term in query.joined:
        places += _occurrences(text, term)
    return sorted(places or _guessed_places(text, query))


def _occurrences(text: str, term: str) -> list[Place]:
    places: list[Place] = []
    at = text.find(term)
    while at >= 0 and len(places) < _MAX_PLACES:
        places.append((at, at + len(term), term))
        at = text.find(term, at + 1)
    return places


def _word_places(text: str, query: Query) -> list[Place]:
    """Words with one of the query's stems. Only those that hold a stem's first letters are looked at."""
    lower = text.lower()
    if len(lower) != len(text):
        return []
    words = word_pattern(text)
    places = []
    for stem, typed in (query.words or {query.unfinished: query.unfinished}).items():
        opening = stem[: max(3, len(stem) - 1)] if typed.startswith(stem[:-1]) else typed
        for start, _end, _opening in _occurrences(lower, opening):
            # The rest of a word, or of an identifier from one of its parts on.
            previous = lower[start - 1] if start else ""
            if previous.isalpha() and previous < FIRST_UNSPACED and not text[start].isupper():
                continue
            word = words.match(text, start)
            if word and stem in stems_of_word(word[0]):
                whole = stems_of_word(word[0])[0] == stem
                places.append((start, word.end() if whole else start + len(typed), stem))
            elif typed == query.unfinished and lower.startswith(typed, start):
                places.append((start, start + len(typed), stem))
    return places


def _guessed_places(text: str, query: Query) -> list[Place]:
    """The slower search for what is spelt otherwise: accents, full-width letters, typos and word parts."""
    if not query.words:
        return []
    vocabulary = "\n".join(["", *stems(text), ""])
    meant: dict[str, str] = {}  # the query's stem for each of the text's terms
    for stem, typed in query.words.items():
        meant |= dict.fromkeys(spelling.holding("\n" + stem, vocabulary), stem)
        if len(typed) >= spelling.MIN_LETTERS:
            meant |= dict.fromkeys(spelling.guesses(stem, typed, vocabulary), stem)
    words = word_pattern(text).finditer(text) if meant else ()
    return [(*word.span(), meant[term]) for word in words for term in stems_of_word(word[0]) if term in meant]
