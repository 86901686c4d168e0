"""Whether one text repeats or may contradict another, judged by its words alone.

This is advice for a reader. What is dropped unasked as the same is for `rules.sameness` to say.
"""

import re
import string
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Literal, NamedTuple

from wellkept.search.text.query import Query
from wellkept.search.text.stopwords import set_of
from wellkept.search.text.terms import normal, pattern, runs, stem, stems_of_word, word_pattern

Relation = Literal["repeats", "contradicts"]

_NO_STATEMENT = re.compile(r"[?？{]|\w[(\[]|>>>|^\s*`[^`]*`\s*$")
_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
# Words, numbers and signs. A leading dash is part of its word: `-d` is not `-D`, nor `-1` `1`.
_TOKEN = r"(?:(?<![\w-])--?)?(?:[A-Za-z]+|\d+(?:[.:]\d+)*)|!=|[^\s.,;:!?'’\"“”`()。、-]"
_NEGATION = (
    r"(?i)\b(?:not|no|never|cannot|without|avoids?|stop(?:ped)?|disabled?|dislikes?|hates?|off|false"
    r"|forbidden|не|нет)\b|n['’]t\b|不(?![同过断仅])|没|(?<![分区级类特识性告])别|勿|禁止|禁用|避免|无需|关闭|ない|ません|않"
)
# Words whose coming or going leaves a statement as it was.
_FILLER = set_of("""
a an the is are am be was were do does that this it its please always also just really very note remember
user should must of s
""")
_UNSPACED_FILLER = "用户|总是|一直|记住|[的了是请要都也很吧呢啊]"
# Words that say how a value is held, not what it is the value of.
_HOLDING = set_of("use prefer like want now run set instead longer anymor")  # stems
_CONTRAST = set_of("over not than instead befor after 不")
_UNSPACED_HOLDING = "使用|改用|改为|改成|喜欢|偏好|现在|[用在为]"
_LIKING = r"(?i)\b(?:(?:dis)?likes?|loves?|enjoys?|hates?)\b|喜欢|喜爱|讨厌"
_REPEATING = 0.65  # the share of their content words that two texts have in common
_ROUGHLY = 0.25  # the share of their pieces below which two texts are not even read
_RAREST = 6  # pieces by which a text is looked up
_SAMPLE, _COMMON = 500, 0.05  # a piece is common if this share of so many texts has it
_NO_SIGNS = str.maketrans(string.punctuation, " " * len(string.punctuation))
_BRIEF = 100  # characters
_SHORT = 600  # characters; longer texts are compared as wholes, not as statements


class _Shape(NamedTuple):
    sequence: tuple[str, ...]  # every word but fillers
    subject: frozenset[str]  # the content words
    numbers: tuple[str, ...]
    negated: bool
    liking: bool


def relation(new: str, old: str) -> Relation | None:
    """How a new text bears on a stored one. It is a reason to look, not a verdict."""
    if _shape(new).sequence == _shape(old).sequence != ():
        return "repeats"
    whole = _compare(_shape(new), _shape(old))
    if max(len(new), len(old)) > _SHORT and whole:
        whole = "repeats" if _overlap(_shape(new).subject, _shape(old).subject) >= 0.7 else None
    if whole == "contradicts":
        return whole
    news, olds = _statements(new), _statements(old)
    # A statement that both texts make is no disagreement, whatever else resembles it.
    unmatched = news - olds, olds - news
    if any(_compare(a, b) == "contradicts" for a in unmatched[0] for b in unmatched[1] if _same_topic(a, b)):
        return "contradicts"
    return "repeats" if whole or (news and news <= olds) else None


def closest(new: str, olds: Sequence[str], gist: Query | None = None) -> list[tuple[int, Relation]]:
    """The positions of the texts that bear on a new one, closest first.

    With the new text's gist, only the few that hold most of it are read, which is much quicker.
    """
    positions: Sequence[int] = range(len(olds))
    if gist:
        terms = [*(word[:5] for word in gist.words.values() if not word.isdecimal()), *gist.characters]
        held = [sum(map(old.casefold().__contains__, terms)) for old in olds]
        pieces = _pieces(new)

        def is_close(at: int) -> bool:
            if min(len(new), len(olds[at])) <= _BRIEF:
                return held[at] > 0 and (len(olds[at]) <= _BRIEF or 2 * held[at] >= len(terms))
            return 2 * held[at] >= len(terms) and _overlap(pieces, _pieces(olds[at])) >= 0.5

        positions = list(filter(is_close, positions))
        positions = sorted(positions, key=lambda at: (-held[at], len(olds[at])))[:4]
    found = [(at, how) for at in positions if (how := relation(new, olds[at]))]
    return sorted(found, key=lambda each: -_overlap(_shape(new).subject, _shape(olds[each[0]]).subject))


def _pieces(text: str) -> frozenset[str]:
    """The roughest measure of a text's content: its words as they stand, or its characters."""
    is_spaced = text.isascii() or 10 * text.count(" ") > len(text)
    return frozenset(text.lower().translate(_NO_SIGNS).split() if is_spaced else text)


def duplicates(texts: Sequence[str], may_pair: Callable[[int, int], bool]) -> Iterator[tuple[int, int]]:
    """Pairs of positions whose texts nearly repeat, the earlier first. A text is the later of one at most."""
    # Texts that are nearly the same share their rarest pieces, so only those are looked up.
    sample = texts[:: max(1, len(texts) // _SAMPLE)] if len(texts) > _SAMPLE else ()
    sampled = Counter(chain.from_iterable(map(_pieces, sample)))
    common = {piece for piece in sampled if sampled[piece] > _COMMON * len(sample)}
    telling = [_telling(_pieces(text), common) for text in texts]
    counts = Counter(chain.from_iterable(telling))
    by_rarity = sorted((piece in common, count, piece) for piece, count in counts.items() if count > 1)
    ranks = {piece: rank for rank, (*_rarity, piece) in enumerate(by_rarity, 1)}
    holders: defaultdict[int, list[int]] = defaultdict(list)
    for later, text in enumerate(texts):
        rarest = sorted(filter(None, map(ranks.get, telling[later])))[:_RAREST]
        candidates = Counter(chain.from_iterable(holders[rank][-50:] for rank in rarest))
        least = 1 if len(text) <= _BRIEF else _RAREST // 2
        likely = (at for at, shared in candidates.most_common() if shared >= least and may_pair(at, later))
        for earlier in islice(likely, 5):
            if _repeats(text, texts[earlier]):
                yield earlier, later
                break
        for rank in rarest:
            holders[rank].append(later)


def _telling(pieces: frozenset[str], common: set[str]) -> tuple[str, ...]:
    """Leaving the common ones out halves the work. Interned, the rest take little room."""
    rare = pieces - common
    return tuple(map(sys.intern, rare if len(rare) >= 3 * _RAREST else pieces))


def _repeats(new: str, old: str) -> bool:
    return (
        _overlap(_pieces(new), _pieces(old)) >= _ROUGHLY
        and _overlap(_shape(new).subject, _shape(old).subject) >= _REPEATING
        and relation(new, old) == "repeats"
    )


def _compare(new: _Shape, old: _Shape) -> Relation | None:
    shared = new.subject & old.subject
    exclusive = not (new.liking and old.liking)  # who likes cake may like tea too
    if not shared:  # `use pnpm`, `use yarn`
        alike = set(new.sequence) & set(old.sequence) & _HOLDING
        return "contradicts" if exclusive and alike and len(new.subject) == len(old.subject) == 1 else None
    overlap = _overlap(new.subject, old.subject)
    added, dropped = new.subject - shared, old.subject - shared
    contained = not (added and dropped) and overlap >= 1 / 3
    numbers, old_numbers = set(new.numbers), set(old.numbers)
    other_numbers = numbers - old_numbers and old_numbers - numbers
    if (contained or overlap >= 0.6) and (other_numbers or new.negated != old.negated):
        return "contradicts"
    if added and dropped:
        if _one_value_changed(new, old) and overlap >= 1 / 3:
            return "contradicts" if exclusive else None
    elif overlap == 1 and _reversed(new, old):
        return "contradicts"
    return "repeats" if overlap >= _REPEATING else None


def _one_value_changed(new: _Shape, old: _Shape) -> bool:
    """`indent with tabs`, `indent with spaces`: each has one short stretch that the other lacks."""
    for shape, other in ((new, old), (old, new)):
        unshared = shape.subject - other.subject
        own = [at for at, term in enumerate(shape.sequence) if term in unshared]
        if own and own[-1] - own[0] >= (2 if shape.sequence[own[0]].isascii() else 4):
            return False
    return True


def _reversed(new: _Shape, old: _Shape) -> bool:
    """`tabs over spaces`, `spaces over tabs`; `before`, `after`."""
    opposed = ({"befor", "after"}, {"前", "后"}, {"on", "off"})
    if any(pair <= set(new.sequence) ^ set(old.sequence) for pair in opposed):
        return True
    contrasts = _CONTRAST.intersection(new.sequence, old.sequence)
    return any(_after(word, new) != _after(word, old) for word in contrasts)


def _after(word: str, shape: _Shape) -> frozenset[str]:
    return shape.subject.intersection(shape.sequence[shape.sequence.index(word) :])


def _same_topic(a: _Shape, b: _Shape) -> bool:
    """Sentences taken out of longer texts need more in common than whole texts do."""
    shared = a.subject & b.subject
    if a.numbers and b.numbers and shared in (a.subject, b.subject):
        return _overlap(a.subject, b.subject) >= 0.5
    words = sum(1 if len(term) > 1 else 0.5 for term in shared)
    reworded = shared not in (a.subject, b.subject)
    return words >= 2 + reworded and _overlap(a.subject, b.subject) >= 0.6


def _overlap(a: frozenset[str], b: frozenset[str]) -> float:
    return len(a & b) / (len(a | b) or 1)


@lru_cache(maxsize=2)
def _statements(text: str) -> set[_Shape]:
    """The sentences that state something: no questions and no lines of code."""
    sentences = pattern(r"(?<=[.!?;])\s|\n|(?<=[。！？；])").split(text, 60)[:60]
    plain = (each for each in sentences if len(each) <= _SHORT and not _NO_STATEMENT.search(each))
    return {shape for shape in map(_shape, plain) if shape.subject}


@lru_cache(maxsize=64)
def _shape(text: str) -> _Shape:
    text = normal(text)
    negations = pattern(_NEGATION)
    plain = text if text.isascii() else pattern(_UNSPACED_FILLER).sub("", text)
    sequence = tuple(
        token if token[0] in "-A" and len(token) <= 2 else stem(token.casefold())
        for position, token in enumerate(pattern(_TOKEN).findall(plain))
        if token.casefold() not in _FILLER or (token == "A" and position)
    )
    content = _NUMBER.sub(" ", negations.sub(" ", plain))
    spaced = word_pattern(content).findall(content)
    words = (stems_of_word(word)[:1] for word in spaced if word.casefold() not in _FILLER)
    characters = "" if content.isascii() else pattern(_UNSPACED_HOLDING).sub("", "".join(runs(content)))
    subject = frozenset((*chain.from_iterable(words), *characters)) - _HOLDING
    liking = bool(pattern(_LIKING).search(text))
    return _Shape(sequence, subject, tuple(_NUMBER.findall(text)), bool(negations.search(text)), liking)
