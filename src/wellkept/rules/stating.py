"""Whether a rule file states a text.

The text must be whole statements of the file, in the same words. Whatever they stand under there, such as
the heading "Windows", must be part of the text too, or be plainly neutral. A text that is stated is left out
of the prompt, so in any doubt the answer is "not stated", which only costs a repetition.

Blocks are referred to by their indexes. A block's ancestors are the headings, labels and items above it.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import chain, islice

from wellkept.model import Entry
from wellkept.rules.markdown import outline
from wellkept.rules.qualifiers import is_neutral, qualifies, title_of
from wellkept.rules.sameness import own_title, words
from wellkept.rules.text import folded

_REFERS_BACK = r"\b(?:above|do (?:that|this|so)[.!])|以上|上述|上面|[這这][样樣么]做[。！]"
# A text may start with the names of its headings, as in "Git > Commits: Sign them".
_NAME_PADDING = " :：.。"
_NAME_SEPARATOR = r"[:：。]|\. | [/>›»] "
_FILLERS = frozenset(("the", "it", "i", "user", "please", "remember", "note", "that", *"请记住该用户我"))
_MAX_NAMES = 12
_MAX_TRIES = 20  # for one text; without a limit, a file of equal lines would take quadratic time


class Statements:
    """The statements of a text, which is parsed on first use. A file's `name` counts as its top heading."""

    def __init__(self, text: str, name: str = "") -> None:
        self._text, self._name = text, name
        self._ending_in = cache(self._index)

    def line_of_entry(self, entry: Entry, folder: str, *, is_copy: bool = False) -> int | None:
        """The line at which an entry is stated, in its own words or as `share` writes it from `folder`."""
        # Nearly every entry has a phrase that the file lacks, and this test spares a hook all that follows.
        if not all(_letters(phrase) in self._letters for phrase in re.split(r"[^\w ]", folded(entry.text))):
            return None
        if line := self.line_of(entry.text, own_title(entry), is_copy=is_copy):
            return line
        from wellkept.rules.shared_section import item_text

        return self.line_of(item_text(entry, folder), is_copy=is_copy)

    def line_of(self, text: str, title: str = "", *, is_copy: bool = False) -> int | None:
        """The line at which a text starts, if it is stated here. A note's `title` may limit its text.

        `is_copy` says that the text was imported from this file, so it is compared less strictly.
        """
        other = Statements(text)
        theirs = [index for index, statement in enumerate(other._texts) if statement]
        if not theirs:
            return None
        wanted = [other._texts[index] for index in theirs]
        for start in islice(self._possible_starts(wanted, len(text.partition("\n")[0])), _MAX_TRIES):
            if (named := self._named_ancestors(wanted[0], start)) is None:
                continue
            pairs = self._pair_up(other, theirs, start)
            is_same = pairs and self._means_the_same(other, pairs, named, is_copy)
            if is_same and (is_copy or self._includes_title(title, text, start)):
                return self._blocks[start].line
        return None

    def is_limited(self, line: int) -> bool:
        """Whether the block at this line stands under anything that is not neutral."""
        index = bisect_right(self._blocks, line, key=lambda block: block.line) - 1
        return any(self._limits(each, is_copy=False) for each in self._ancestors[index])

    def _possible_starts(self, wanted: list[str], first_line_length: int) -> Iterator[int]:
        """The blocks that equal the first wanted statement, once any heading names are cut off its front.

        Many sections may start alike. So the blocks under the rarest heading come first, and of those, the
        ones just before the rarest of the other statements.
        """
        opening, *others = wanted
        if not self._ending_in(_last_word(opening)):
            return
        ends = (found.end() for found in islice(re.finditer(_NAME_SEPARATOR, opening), _MAX_NAMES))
        cuts = sorted({0, min(first_line_length, len(opening)), *ends})
        names = ((cut, name) for cut in cuts for name in _names(opening[:cut]) if name or not cut)
        found = (self._find(opening[cut:], under=name) for cut, name in names)
        rarest = min(map(self._find, others), key=len, default=[])[:_MAX_TRIES]
        for indexes in sorted(filter(None, found), key=len):
            nearest = (indexes[max(bisect_left(indexes, each) - 1, 0)] for each in rarest)
            yield from chain(dict.fromkeys(nearest), indexes) if len(indexes) > 1 else indexes

    def _find(self, text: str, under: str = "") -> list[int]:
        """The blocks that equal a statement, or only those that have an ancestor with the name `under`."""
        index = self._ending_in(_last_word(text))
        return index.get((_key(text), under), []) if index else []

    def _index(self, last_word: str) -> dict[tuple[str, str], list[int]]:
        """The lookup table of `_find`. It is built for one last word at a time, since few are asked for."""
        table = defaultdict(list)
        for index in self._by_last_word.get(last_word, ()):
            for name in {"", *(_names(self._texts[each][:200])[0] for each in self._ancestors[index])}:
                table[_key(self._texts[index]), name].append(index)
        return table

    def _named_ancestors(self, opening: str, index: int) -> set[int] | None:
        """The ancestors that `opening` names before it repeats this block. None if it does not repeat it."""
        readings = [(set[int](), opening)]
        for each in self._ancestors[index]:
            named, text = readings[-1]
            name, text = _bare(self._texts[each]).rstrip(_NAME_PADDING), _bare(text)
            rest = text[len(name) :]
            if name and text.lower().startswith(name.lower()) and rest[:1] in _NAME_PADDING:
                readings.append((named | {each}, rest))
        return next((named for named, rest in readings[::-1] if _key(rest) == _key(self._texts[index])), None)

    def _pair_up(self, other: "Statements", theirs: list[int], start: int) -> dict[int, int] | None:
        """Our block for each of the other text's, or None if one is missing.

        The other text may skip some of ours, and may quote an introduction that we have before `start`.
        """
        pairs, last = {theirs[0]: start}, start
        for their in theirs[1:]:
            equal, is_prose = self._find(other._texts[their]), other._blocks[their].kind == "prose"
            after, before = bisect_right(equal, last), bisect_left(equal, start)
            our = equal[after] if after < len(equal) else None
            is_elsewhere = our is None or not {start, *self._headings(start)} >= set(self._headings(our))
            if is_prose and last == start and before and is_elsewhere:
                our = equal[before - 1]
            if our is None:
                return None
            pairs[their], last = our, max(last, our)
        return pairs

    def _means_the_same(
        self, other: "Statements", pairs: dict[int, int], named: set[int], is_copy: bool
    ) -> bool:
        """Whether the paired blocks have the same headings and limits on both sides, and are complete."""
        ours, start = set(pairs.values()), next(iter(pairs.values()))
        headings, introductions = {*ours, *self._headings(start)}, {each for each in ours if each < start}
        for their, our in (pair for pair in pairs.items() if pair[1] >= start):
            here = set(self._ancestors[our]) - named - introductions
            there = {pairs[each] for each in other._ancestors[their] if each in pairs} - named - introductions
            if self._blocks[start].level:  # a heading at the start applies to all of the other text
                there |= here & {start}
            # A statement under "Staging:" differs from the same words under another label.
            is_moved = any(self._blocks[each].is_label for each in there - here)
            is_qualified = any(self._limits(each, is_copy) for each in here ^ there)
            if is_moved or is_qualified or not headings.issuperset(self._headings(our)):
                return False
        is_whole = is_copy or all(ours.issuperset(self._inseparable.get(index, ())) for index in ours)
        return is_whole and not any(self._is_retracted(index, ours) for index in ours - introductions)

    def _limits(self, ancestor: int, is_copy: bool) -> bool:
        """Whether an ancestor changes what its statements mean. The file's name and title seldom do."""
        text = self._texts[ancestor]
        if ancestor == self._title or not self._blocks[ancestor].line:
            return not is_copy and qualifies(text)
        return qualifies(text) if is_copy else not is_neutral(text)

    def _includes_title(self, title: str, text: str, start: int) -> bool:
        """If a note's title is a ban or a condition, the file must have the title's words too."""
        if not qualifies(title):
            return True
        present = words(" ".join([text, *(self._texts[each] for each in self._ancestors[start])])).split()
        return all(word in present or "…" in word for word in title.split())

    def _is_retracted(self, index: int, quoted: set[int]) -> bool:
        """Whether a nested item, or a later "Never do any of the above", is missing from the quotation."""
        following = next((each for each in range(index + 1, len(self._texts)) if self._texts[each]), index)
        if following not in quoted and index in self._blocks[following].parents:
            return True
        later = self._retractions.get(self._headings(index), index)
        return later > index and later not in quoted

    def _headings(self, index: int) -> tuple[int, ...]:
        return tuple(each for each in self._ancestors[index] if self._blocks[each].kind == "heading")

    @cached_property
    def _letters(self) -> str:
        return _letters(f"{self._name}\n{self._text}")

    @cached_property
    def _blocks(self) -> list[outline.Block]:
        return outline.blocks(self._text, self._name)

    @cached_property
    def _texts(self) -> list[str]:
        return ["" if each.kind == "comment" else _without_bold(each.text) for each in self._blocks]

    @cached_property
    def _retractions(self) -> dict[tuple[int, ...], int]:
        """For each section, the last block that forbids or limits the ones before it."""
        return {
            self._headings(index): index
            for index, text in enumerate(self._texts)
            if re.search(_REFERS_BACK, text.lower()) and qualifies(text)
        }

    @cached_property
    def _inseparable(self) -> dict[int, list[int]]:
        """For each block, those that it must be quoted with: its nested items and its paragraph."""
        found = defaultdict(list)
        for index, block in enumerate(self._blocks):
            before = self._blocks[index - 1]
            if block.parents and self._texts[index]:
                found[block.parents[-1]].append(index)
            if outline.is_same_paragraph(before, block):
                found[index - 1].append(index)
                found[index] += [] if before.is_label else [index - 1]
        return found

    @cached_property
    def _title(self) -> int | None:
        return title_of(self._blocks)

    @cached_property
    def _ancestors(self) -> list[tuple[int, ...]]:
        return list(outline.ancestors(self._blocks))

    @cached_property
    def _by_last_word(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, text in enumerate(self._texts):
            if text and self._blocks[index].line:
                found[_last_word(text)].append(index)
        return found


@lru_cache(maxsize=256)
def _key(text: str) -> str:
    """Two statements that say the same have the same key."""
    return words(_bare(text).rstrip(":："))


@lru_cache(maxsize=256)
def _names(text: str) -> list[str]:
    return [name.strip(_NAME_PADDING) for name in re.split(_NAME_SEPARATOR, _bare(text).lower() + " ")]


def _bare(text: str) -> str:
    """The text without a leading separator, bullet or number."""
    return re.sub(r"^(?:[.。]?[:：]|[.。]? [/>›»] |\s)*(?:(?:[-*+]|\d+[.)]) )?", "", text)


def _without_bold(text: str) -> str:
    return re.sub(r"(?<![\w/*])\*\*(?=[\w`])([^*]{1,300})\*\*", r"\1", text) if "**" in text else text


def _letters(text: str) -> str:
    """A text reduced to its letters, without the words and endings that `sameness.words` may ignore."""
    found = re.findall(r"[a-z]+|[^\W\d_]", folded(text))
    return "".join(word.removesuffix("s") for word in found if word not in _FILLERS)


def _last_word(text: str) -> str:
    found = re.findall(r"[a-z]+|[^\W_]", text[-40:].lower())
    return found[-1] if found else ""
