"""Whether one text repeats or may contradict another, judged by its words alone.

This is only advice for a reader. `rules.sameness` decides which texts are the same and stored only once.
"""

import re
import string
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Literal

from msgspec import Struct

from wellkept.search.text.query import Query
from wellkept.search.text.stopwords import set_of
from wellkept.search.text.terms import normal, pattern, runs, stem, stems_of_word, word_pattern

Relation = Literal["repeats", "contradicts"]

_SENTENCE = r"(?:[^.!?;。！？；\n]+|[.!?;](?=\S))+[.!?;。！？；]?"
_NO_STATEMENT = re.compile(r"[?？{]|[(\[](?<=\w.)|>>>")
_ONLY_CODE = re.compile(r"\s*`[^`]*`\s*")
_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
# Words, numbers and signs. A leading dash is part of its word: `-d` is not `-D`, nor `-1` `1`.
_TOKEN = r"(?:(?<![\w-])--?)?(?:[A-Za-z]+|\d+(?:[.:]\d+)*)|!=|[^\s.,;:!?'’\"“”`()。、-]"
_NEGATING = set_of("""
not no never cannot without avoid avoids stop stopped disable disabled dislike dislikes hate hates off false
forbidden не нет
""")
_UNSPACED_NEGATING = (
    "不(?![同过断仅])|别(?<![分区级类特识性告].)|没|勿|禁止|禁用|避免|无需|关闭|ない|ません|않"
)
_NEGATION = rf"(?i)\b(?:{'|'.join(_NEGATING)})\b|n['’]t\b|{_UNSPACED_NEGATING}"
# Words that can be added or left out without changing a statement.
_FILLER = set_of("""
a an the is are am be was were do does that this it its please always also just really very note remember
user should must of s
""")
_UNSPACED_FILLER = "用户|总是|一直|记住|的|了|是|请|要|都|也|很|吧|呢|啊"
# Words that introduce a value, as in "use pnpm", and say nothing about the subject.
_HOLDING = set_of("use prefer like want now run set instead longer anymor")  # stems
_CONTRAST = set_of("over not than instead befor after 不")
_UNSPACED_HOLDING = "使用|改用|改为|改成|喜欢|偏好|现在|用|在|为"
_NO_CONTENT = f"{_UNSPACED_FILLER}|{_UNSPACED_HOLDING}|{_UNSPACED_NEGATING}"
_LIKING = r"(?i)\b(?:(?:dis)?likes?|loves?|enjoys?|hates?)\b|喜欢|喜爱|讨厌"
# Shares of their content words that two texts have in common.
_RELATED, _REPEATING, _LONG_REPEATING = 1 / 3, 0.65, 0.7
_ROUGHLY = 0.25  # the share of their pieces below which two texts are not even read
_RAREST = 6  # pieces by which a text is looked up
_SAMPLE, _COMMON = 500, 0.05  # a piece is common if this share of so many texts has it
_NO_SIGNS = str.maketrans(string.punctuation, " " * len(string.punctuation))
_BRIEF = 100  # characters
_SHORT = 600  # characters; longer texts are compared as wholes, not as statements
_MAX_SENTENCES = 60  # of a text, that count as statements


class _Content(Struct, frozen=True):
    """What a text is about. This is quick to find, and rules out most pairs of texts."""

    subject: frozenset[str]  # the content words
    statements: dict[str, frozenset[str]]  # the subject of each sentence that is no question and no code


class _Shape(Struct, frozen=True):
    """How a text is worded."""

    sequence: tuple[str, ...]  # every word but fillers
    subject: frozenset[str]
    numbers: tuple[str, ...]
    negated: bool
    liking: bool


def relation(new: str, old: str) -> Relation | None:
    """Whether a new text seems to repeat or contradict a stored one."""
    ours, theirs = _content(new), _content(old)
    overlap, whole = _overlap(ours.subject, theirs.subject), None
    if overlap >= _RELATED or max(len(ours.subject), len(theirs.subject)) <= 1:
        if _shape(new).sequence == _shape(old).sequence != ():
            return "repeats"
        whole = _compare(_shape(new), _shape(old))
    if whole and max(len(new), len(old)) > _SHORT:
        whole = "repeats" if overlap >= _LONG_REPEATING else None
    if whole == "contradicts":
        return whole
    pairs = [(_shape(a), _shape(b)) for a, b in _alike_statements(ours, theirs)]
    # A statement that both texts make is no disagreement, whatever else resembles it.
    shared = {a for a, b in pairs if a == b}
    if any(
        _same_topic(*pair) and _compare(*pair) == "contradicts" for pair in pairs if shared.isdisjoint(pair)
    ):
        return "contradicts"
    return "repeats" if whole or (shared and shared.issuperset(map(_shape, ours.statements))) else None


def _alike_statements(new: _Content, old: _Content) -> Iterator[tuple[str, str]]:
    """The pairs of sentences that have at least half of their content words in common."""
    for theirs, subject in old.statements.items():
        shared = subject & new.subject
        if 2 * len(shared) >= len(subject):
            for ours, own in new.statements.items():
                if 3 * len(shared & own) >= len(subject) + len(own):
                    yield ours, theirs


def closest(new: str, olds: Sequence[str], gist: Query | None = None) -> list[tuple[int, Relation]]:
    """The positions of the texts that are related to a new one, closest first.

    With the new text's gist, only the few that hold most of it are read, which is much quicker.
    """
    positions = _likeliest(new, olds, gist) if gist else range(len(olds))
    found = [(at, how) for at in positions if (how := relation(new, olds[at]))]
    return sorted(found, key=lambda each: -_overlap(_content(new).subject, _content(olds[each[0]]).subject))


def _likeliest(new: str, olds: Sequence[str], gist: Query) -> list[int]:
    terms = [*(word[:5] for word in gist.words.values() if not word.isdecimal()), *gist.characters]
    held = [sum(map(old.casefold().__contains__, terms)) for old in olds]

    def is_close(at: int) -> bool:
        if min(len(new), len(olds[at])) <= _BRIEF:
            return held[at] > 0 and (len(olds[at]) <= _BRIEF or 2 * held[at] >= len(terms))
        return 2 * held[at] >= len(terms) and _overlap(_pieces(new), _pieces(olds[at])) >= 0.5

    return sorted(filter(is_close, range(len(olds))), key=lambda at: (-held[at], len(olds[at])))[:4]


@lru_cache(maxsize=64)
def _pieces(text: str) -> frozenset[str]:
    """The roughest measure of a text's content: its words as they stand, or its characters."""
    is_spaced = text.isascii() or 10 * text.count(" ") > len(text)
    return frozenset(text.lower().translate(_NO_SIGNS).split() if is_spaced else text)


def duplicates(texts: Sequence[str], may_pair: Callable[[int, int], bool]) -> Iterator[tuple[int, int]]:
    """The positions of texts that nearly repeat, the earlier first. No text is the later one of two pairs."""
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
    """A text's pieces without the common ones, which halves the work. They are interned to save memory."""
    rare = pieces - common
    return tuple(map(sys.intern, rare if len(rare) >= 3 * _RAREST else pieces))


def _repeats(new: str, old: str) -> bool:
    return (
        _overlap(_pieces(new), _pieces(old)) >= _ROUGHLY
        and _overlap(_content(new).subject, _content(old).subject) >= _REPEATING
        and relation(new, old) == "repeats"
    )


def _compare(new: _Shape, old: _Shape) -> Relation | None:
    shared = new.subject & old.subject
    exclusive = not (new.liking and old.liking)  # a person who likes cake may like tea too
    if not shared:  # `use pnpm`, `use yarn`
        alike = set(new.sequence) & set(old.sequence) & _HOLDING
        return "contradicts" if exclusive and alike and len(new.subject) == len(old.subject) == 1 else None
    overlap = _overlap(new.subject, old.subject)
    added, dropped = new.subject - shared, old.subject - shared
    contained = not (added and dropped) and overlap >= _RELATED
    numbers, old_numbers = set(new.numbers), set(old.numbers)
    other_numbers = numbers - old_numbers and old_numbers - numbers
    if (contained or overlap >= 0.6) and (other_numbers or new.negated != old.negated):
        return "contradicts"
    if added and dropped:
        if _one_value_changed(new, old) and overlap >= _RELATED:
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
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared or 1)


@lru_cache(maxsize=128)  # the newest entries and proposals are compared with every new text
def _content(text: str) -> _Content:
    sentences = pattern(_SENTENCE).findall(text)
    # Each pattern is run once over all the sentences, which is quicker than once for each.
    plain = _NUMBER.sub(" ", normal("\n".join(sentences)))
    if not plain.isascii():
        plain = pattern(_NO_CONTENT).sub(" ", plain)
    subjects = dict(zip(sentences, map(_subject, plain.split("\n")), strict=False))
    first = islice(subjects.items(), _MAX_SENTENCES)
    statements = {sentence: subject for sentence, subject in first if subject and _is_statement(sentence)}
    return _Content(frozenset().union(*subjects.values()), statements)


def _subject(sentence: str) -> frozenset[str]:
    words = filter(None, map(_content_word, word_pattern(sentence).findall(sentence)))
    return frozenset(words).union(*runs(sentence))


@lru_cache(maxsize=16384)
def _content_word(word: str) -> str:
    """The word's stem, or nothing if it is no part of a subject."""
    stems = () if word.casefold() in _FILLER or word.casefold() in _NEGATING else stems_of_word(word)
    return stems[0] if stems and stems[0] not in _HOLDING else ""


def _is_statement(sentence: str) -> bool:
    return len(sentence) <= _SHORT and not (_NO_STATEMENT.search(sentence) or _ONLY_CODE.fullmatch(sentence))


@lru_cache(maxsize=64)
def _shape(text: str) -> _Shape:
    subject, text = _content(text).subject, normal(text)
    plain = text if text.isascii() else pattern(_UNSPACED_FILLER).sub("", text)
    sequence = tuple(
        token if token[0] in "-A" and len(token) <= 2 else stem(token.casefold())
        for position, token in enumerate(pattern(_TOKEN).findall(plain))
        if token.casefold() not in _FILLER or (token == "A" and position)
    )
    negated, liking = (bool(pattern(source).search(text)) for source in (_NEGATION, _LIKING))
    return _Shape(sequence, subject, tuple(_NUMBER.findall(text)), negated, liking)
