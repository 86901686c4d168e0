"""Whether a rule file states a text.

The text must be whole statements of the file, in the same words. Whatever turns them around or
limits them there, such as the heading "Never do these", must be part of the text too. What is stated is
left out of a prompt, so every doubt is settled as "not stated": that costs a repetition.
"""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache

from wellkept.rules.markdown import outline
from wellkept.rules.sameness import words

# Plain lists, because a pattern of this size would take each hook several milliseconds to compile.
_WORDS = frozenset(
    """no not non none never nor cannot dont donts without avoid stop bad wrong incorrect worst poor ban bans
    banned anti refrain deny denied denylist blocked blocklist unsafe unsupported unacceptable harmful risky
    smell smells myth myths trap traps restricted disabled illegal invalid taboo taboos instead ignore skip
    remove removed deprecated obsolete outdated legacy old planned proposed todo ask approval permission
    if when whenever unless only except before after until nie niemals nicht kein keine verboten vermeiden
    jamais pas nunca não evite mai vietato nooit niet""".split()  # noqa: SIM905
)
_PARTS = (
    *"""n't n’t antipattern forbid prohibi proibid disallow discourag reject refuse blacklist danger mistake
    pitfall violation former previous example interdit éviter evitar
    避免 反例 反面 反模 红线 紅線 黑名 危险 危險 示例 如果 除非""".split(),  # noqa: SIM905
    *("red flag", "red line", "off limits", "off-limits", "out of scope"),
    *"不别別勿禁莫忌错錯误誤旧舊废廢弃若仅僅❌🚫⛔✗✘✖❎👎🛑",
)
_ENDINGS = tuple("时時前后後")
_UNKNOWN_SCRIPTS = (("\u0370", "\u1fff"), ("\u3040", "\u30ff"), ("\uac00", "\ud7af"))
_LOOKS_BACK = r"\b(?:above|do (?:that|this|so)[.!])|以上|上述|上面|[这這][样樣么]做[。！]"
_BETWEEN_NAMES = " :：.。"
_MAX_TRIES = 200  # for one statement, so that a file of like lines costs no more than its length


@lru_cache(maxsize=1024)
def qualifies(text: str) -> bool:
    """Whether a heading or an opening line may forbid what follows it, or set a condition for it."""
    text = text.lower()
    if not _WORDS.isdisjoint(re.findall("[a-zã]+", text)) or any(part in text for part in _PARTS):
        return True
    signs = () if text.isascii() else set(text)
    is_unknown = any(first <= sign <= last for sign in signs for first, last in _UNKNOWN_SCRIPTS)
    return is_unknown or text.rstrip(" :：，").endswith(_ENDINGS)


class Statements:
    """Those of one text. A file's `name` counts as its outermost heading."""

    def __init__(self, text: str, name: str = "") -> None:
        self._blocks = outline.blocks(text, name)
        self._texts = ["" if each.kind == "comment" else _unstressed(each.text) for each in self._blocks]

    def line_of(self, text: str, title: str = "") -> int | None:
        """Where the text starts, if it is stated here. A note's `title` may qualify its text."""
        other = Statements(text)
        own = [place for place, said in enumerate(other._texts) if said]
        opening = other._texts[own[0]] if own else ""
        for start in self._like(opening):
            if (named := self._named(opening, start)) is None:
                continue
            pairs = self._paired(other, own, start)
            if pairs and self._means_the_same(other, pairs, named) and self._covers(title, text, start):
                return self._blocks[start].line
        return None

    def _like(self, text: str, start: int = 0) -> list[int]:
        places = self._by_last_word.get(_last_word(text), [])
        first = bisect_left(places, start)
        return places[first : first + _MAX_TRIES]

    def _named(self, opening: str, place: int) -> set[int] | None:
        """The governors that a text names before this statement, as in "Git > Commits: Sign them"."""
        readings = [(set[int](), opening)]
        for each in self._governors[place]:
            named, text = readings[-1]
            name, text = _bare(self._texts[each]).rstrip(_BETWEEN_NAMES), _bare(text)
            rest = text[len(name) :]
            if name and text.lower().startswith(name.lower()) and rest[:1] in _BETWEEN_NAMES:
                readings.append((named | {each}, rest))
        return next((named for named, rest in readings[::-1] if _is_same(rest, self._texts[place])), None)

    def _paired(self, other: "Statements", theirs: list[int], start: int) -> dict[int, int] | None:
        """Our place for each of the other's statements. It may skip some, or quote an introduction."""
        pairs, last = {theirs[0]: start}, start
        for their in theirs[1:]:
            text, is_prose = other._texts[their], other._blocks[their].kind == "prose"
            earlier = (
                [each for each in self._like(text) if each < start] if is_prose and last == start else []
            )
            places = (
                each for each in self._like(text, last + 1) + earlier if _is_same(text, self._texts[each])
            )
            if (place := next(places, None)) is None:
                return None
            pairs[their], last = place, max(last, place)
        return pairs

    def _means_the_same(self, other: "Statements", pairs: dict[int, int], named: set[int]) -> bool:
        """Each side must have all that qualifies a statement on the other, and under the same headings."""
        ours, start = set(pairs.values()), next(iter(pairs.values()))
        headings, introductions = {*ours, *self._section(start)}, {each for each in ours if each < start}
        for their, our in (pair for pair in pairs.items() if pair[1] >= start):
            here = set(self._governors[our]) - named - introductions
            there = {pairs[each] for each in other._governors[their] if each in pairs} - named - introductions
            # Under "Staging:", a statement is not the one that we have under another label.
            is_moved = any(self._blocks[each].is_label for each in there - here)
            is_qualified = any(qualifies(self._texts[each]) for each in here ^ there)
            if is_moved or is_qualified or not headings.issuperset(self._section(our)):
                return False
        return not any(self._is_taken_back(place, ours) for place in ours - introductions)

    def _covers(self, title: str, text: str, start: int) -> bool:
        if not qualifies(title):
            return True
        said = words(" ".join([text, *(self._texts[each] for each in self._governors[start])])).split()
        return all(word in said or "…" in word for word in title.split())

    def _is_taken_back(self, place: int, quoted: set[int]) -> bool:
        """By what is nested in it, or by a later "Never do any of the above", unless that is quoted too."""
        following = next((each for each in range(place + 1, len(self._texts)) if self._texts[each]), place)
        if following not in quoted and place in self._blocks[following].parents:
            return True
        later = self._retractions.get(self._section(place), place)
        return later > place and later not in quoted

    def _section(self, place: int) -> tuple[int, ...]:
        return tuple(each for each in self._governors[place] if self._blocks[each].kind == "heading")

    @cached_property
    def _retractions(self) -> dict[tuple[int, ...], int]:
        """The last of each section."""
        found = (
            at
            for at, text in enumerate(self._texts)
            if re.search(_LOOKS_BACK, text.lower()) and qualifies(text)
        )
        return {self._section(place): place for place in found}

    @cached_property
    def _governors(self) -> list[tuple[int, ...]]:
        return list(outline.governors(self._blocks))

    @cached_property
    def _by_last_word(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, text in enumerate(self._texts):
            if text and self._blocks[place].line:
                places.setdefault(_last_word(text), []).append(place)
        return places


def _is_same(one: str, other: str) -> bool:
    if one == other:
        return True
    one, other = (_bare(text).rstrip(":：") for text in (one, other))
    return one == other or bool(one and other and words(one) == words(other))


def _bare(text: str) -> str:
    """Without what joins it to a heading before it, and without its bullet or number."""
    return re.sub(r"^(?:[.。]?[:：]|[.。]? [/>›»] |\s)*(?:(?:[-*+]|\d+[.)]) )?", "", text)


def _unstressed(text: str) -> str:
    return re.sub(r"(?<![\w/*])\*\*(?=[\w`])([^*]{1,300})\*\*", r"\1", text) if "**" in text else text


def _last_word(text: str) -> str:
    found = re.findall(r"[a-z]+|[^\W_]", text[-40:].lower())
    return found[-1] if found else ""
