"""Whether a rule file states a text.

The text must be whole statements of the file, in the same words. Whatever they stand under there, such as
the heading "Windows", must be part of the text too, or plainly neutral. What is stated is left out of a
prompt, so every doubt is settled as "not stated": that costs a repetition.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import chain, islice

from wellkept.rules.markdown import outline
from wellkept.rules.qualifiers import is_neutral, qualifies, title_of
from wellkept.rules.sameness import words

_LOOKS_BACK = r"\b(?:above|do (?:that|this|so)[.!])|以上|上述|上面|[这這][样樣么]做[。！]"
_BETWEEN_NAMES = " :：.。"
_AFTER_NAME = r"[:：。]|\. | [/>›»] "
_MAX_NAMES = 12
_MAX_TRIES = 20  # for one statement, so that a file of like lines costs no more than its length


class Statements:
    """Those of one text. A file's `name` counts as its outermost heading."""

    def __init__(self, text: str, name: str = "") -> None:
        self._blocks = outline.blocks(text, name)
        self._texts = ["" if each.kind == "comment" else _unstressed(each.text) for each in self._blocks]
        self._ending_in = cache(self._index)

    def line_of(self, text: str, title: str = "", *, is_copy: bool = False) -> int | None:
        """Where the text starts, if it is stated here. A note's `title` may qualify its text.

        A text that `is_copy` was imported from here, so it never meant more than it does in its place.
        """
        other = Statements(text)
        own = [place for place, said in enumerate(other._texts) if said]
        said = [other._texts[place] for place in own]
        for start in islice(self._starts(said, len(text.partition("\n")[0])), _MAX_TRIES) if own else ():
            if (named := self._named(said[0], start)) is None:
                continue
            pairs = self._paired(other, own, start)
            is_same = pairs and self._means_the_same(other, pairs, named, is_copy)
            if is_same and (is_copy or self._covers(title, text, start)):
                return self._blocks[start].line
        return None

    def is_limited(self, line: int) -> bool:
        """Whether what begins in this line stands under anything that is not neutral."""
        place = bisect_right(self._blocks, line, key=lambda block: block.line) - 1
        return any(self._limits(each, is_copy=False) for each in self._governors[place])

    def _starts(self, said: list[str], first_break: int) -> Iterator[int]:
        """Where a text may start. Its rarest heading and its rarest statement tell like sections apart."""
        opening, *others = said
        if not self._ending_in(_last_word(opening)):
            return
        ends = (found.end() for found in islice(re.finditer(_AFTER_NAME, opening), _MAX_NAMES))
        cuts = sorted({0, min(first_break, len(opening)), *ends})
        names = ((cut, name) for cut in cuts for name in _names(opening[:cut]) if name or not cut)
        found = (self._like(opening[cut:], under=name) for cut, name in names)
        rarest = min(map(self._like, others), key=len, default=[])[:_MAX_TRIES]
        for places in sorted(filter(None, found), key=len):
            nearest = (places[max(bisect_left(places, each) - 1, 0)] for each in rarest)
            yield from chain(dict.fromkeys(nearest), places) if len(places) > 1 else places

    def _like(self, text: str, under: str = "") -> list[int]:
        """The places of a statement, or those of them that are under a governor with this name."""
        places = self._ending_in(_last_word(text))
        return places.get((_key(text), under), []) if places else []

    def _index(self, last_word: str) -> dict[tuple[str, str], list[int]]:
        """Made for one last word at a time, because most of a file is never asked about."""
        places = defaultdict(list)
        for place in self._by_last_word.get(last_word, ()):
            for name in {"", *(_names(self._texts[each][:200])[0] for each in self._governors[place])}:
                places[_key(self._texts[place]), name].append(place)
        return places

    def _named(self, opening: str, place: int) -> set[int] | None:
        """The governors that a text names before this statement, as in "Git > Commits: Sign them"."""
        readings = [(set[int](), opening)]
        for each in self._governors[place]:
            named, text = readings[-1]
            name, text = _bare(self._texts[each]).rstrip(_BETWEEN_NAMES), _bare(text)
            rest = text[len(name) :]
            if name and text.lower().startswith(name.lower()) and rest[:1] in _BETWEEN_NAMES:
                readings.append((named | {each}, rest))
        return next((named for named, rest in readings[::-1] if _key(rest) == _key(self._texts[place])), None)

    def _paired(self, other: "Statements", theirs: list[int], start: int) -> dict[int, int] | None:
        """Our place for each of the other's statements. It may skip some, or quote an introduction."""
        pairs, last = {theirs[0]: start}, start
        for their in theirs[1:]:
            like, is_prose = self._like(other._texts[their]), other._blocks[their].kind == "prose"
            after, before = bisect_right(like, last), bisect_left(like, start)
            places = like[after : after + 1]
            is_elsewhere = not places or not {start, *self._section(start)} >= set(self._section(places[0]))
            if is_prose and last == start and before and is_elsewhere:
                places = [like[before - 1]]
            if not places:
                return None
            place = places[0]
            pairs[their], last = place, max(last, place)
        return pairs

    def _means_the_same(
        self, other: "Statements", pairs: dict[int, int], named: set[int], is_copy: bool
    ) -> bool:
        """Each side must have all that qualifies a statement on the other, and under the same headings."""
        ours, start = set(pairs.values()), next(iter(pairs.values()))
        headings, introductions = {*ours, *self._section(start)}, {each for each in ours if each < start}
        for their, our in (pair for pair in pairs.items() if pair[1] >= start):
            here = set(self._governors[our]) - named - introductions
            there = {pairs[each] for each in other._governors[their] if each in pairs} - named - introductions
            there |= (
                here & {start} if self._blocks[start].level else set()
            )  # a heading holds for all the text
            # Under "Staging:", a statement is not the one that we have under another label.
            is_moved = any(self._blocks[each].is_label for each in there - here)
            is_qualified = any(self._limits(each, is_copy) for each in here ^ there)
            if is_moved or is_qualified or not headings.issuperset(self._section(our)):
                return False
        is_whole = is_copy or all(ours.issuperset(self._companions.get(place, ())) for place in ours)
        return is_whole and not any(self._is_taken_back(place, ours) for place in ours - introductions)

    def _limits(self, governor: int, is_copy: bool) -> bool:
        text = self._texts[governor]
        if governor == self._title or not self._blocks[governor].line:
            return not is_copy and qualifies(text)
        return qualifies(text) if is_copy else not is_neutral(text)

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
    def _companions(self) -> dict[int, list[int]]:
        """What a statement is not whole without: what is nested in it, and the rest of its paragraph."""
        found = defaultdict(list)
        for place, block in enumerate(self._blocks):
            before = self._blocks[place - 1]
            if block.parents and self._texts[place]:
                found[block.parents[-1]].append(place)
            if before.kind == block.kind == "prose" and before.line + len(before.lines) == block.line:
                found[place - 1].append(place)
                found[place] += [] if before.is_label else [place - 1]
        return found

    @cached_property
    def _title(self) -> int | None:
        return title_of(self._blocks)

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


@lru_cache(maxsize=256)
def _key(text: str) -> str:
    """The same for two statements that say the same."""
    return words(_bare(text).rstrip(":："))


@lru_cache(maxsize=256)
def _names(text: str) -> list[str]:
    return [name.strip(_BETWEEN_NAMES) for name in re.split(_AFTER_NAME, _bare(text).lower() + " ")]


def _bare(text: str) -> str:
    """Without what joins it to a heading before it, and without its bullet or number."""
    return re.sub(r"^(?:[.。]?[:：]|[.。]? [/>›»] |\s)*(?:(?:[-*+]|\d+[.)]) )?", "", text)


def _unstressed(text: str) -> str:
    return re.sub(r"(?<![\w/*])\*\*(?=[\w`])([^*]{1,300})\*\*", r"\1", text) if "**" in text else text


def _last_word(text: str) -> str:
    found = re.findall(r"[a-z]+|[^\W_]", text[-40:].lower())
    return found[-1] if found else ""
