"""Whether a rule file states a text.

The text must be whole statements of the file, in the same words and order. Whatever turns them around or
limits them there, such as the heading "Never do these", must be part of the text too. What is stated is
left out of a prompt, so every doubt is settled as "not stated": that costs a repetition.
"""

import re
from functools import cached_property, lru_cache

from wellkept.rules.markdown import outline
from wellkept.rules.sameness import words

_QUALIFYING = (
    r"(?<![a-z])(?:no|not|non|none|never|nor|cannot|donts?|without|avoid|stop|bad|wrong|incorrect|worst|poor"
    r"|bans?|banned|anti|antipatterns?|forbid\w*|prohibit\w*|disallow\w*|discourag\w*|reject\w*|refrain|refuse\w*"
    r"|den(?:y|ied)\w*|block(?:ed|list)|blacklist\w*|unsafe|unsupported|unacceptable|danger\w*|harmful|risky"
    r"|mistakes?|pitfalls?|smells?|myths?|traps?|violations?|red (?:flags?|lines?)|off.limits|out of scope"
    r"|restricted|disabled|illegal|invalid|taboos?|instead|ignore|skip|removed?|deprecated|obsolete|outdated"
    r"|legacy|old|former\w*|previous\w*|planned|proposed|todo|examples?|ask|approval|permission"
    r"|if|when|whenever|unless|only|except|before|after|until"
    r"|nie|niemals|nicht|kein\w*|verboten|vermeiden|jamais|pas|interdit\w*|éviter|nunca|não|evit\w+|pro\w?ibid\w+"
    r"|mai|vietato|nooit|niet)(?![a-z])|n['’]t"
    r"|[不别別勿禁莫忌错錯误誤旧舊废廢弃若仅僅]|避免|反[例面模]|[红紅][线線]|黑名[单單]|危[险險]|示例|如果|除非|[时時前后後]\W*$"
    r"|[❌🚫⛔✗✘✖❎👎🛑]"
    # Of other scripts nothing is known here.
    r"|[\u0370-\u1fff\u3040-\u30ff\uac00-\ud7af]"
)
_LOOKS_BACK = r"(?i)\b(?:above|do (?:that|this|so)[.!])|以上|上述|上面|[这這][样樣么]做[。！]"
_BETWEEN_NAMES = " \t/>›»:：.。#"


@lru_cache(maxsize=1024)
def qualifies(text: str) -> bool:
    """Whether a heading or an opening line may forbid what follows it, or set a condition for it."""
    return re.search(_QUALIFYING, text.lower()) is not None


class Statements:
    """Those of one text. A file's `name` counts as its outermost heading."""

    def __init__(self, text: str, name: str = "") -> None:
        self._blocks = outline.blocks(text, name)
        self._texts = ["" if each.kind == "comment" else _unstressed(each.text) for each in self._blocks]

    def line_of(self, text: str, title: str = "") -> int | None:
        """Where the text starts, if it is stated here. A note's `title` may qualify its text."""
        other = Statements(text)
        own = [place for place, said in enumerate(other._texts) if said]
        for end in self._by_last_word.get(_last_word(other._texts[own[-1]]), ()) if own else ():
            if (start := self._start_of(other, own, end)) is not None:
                around = " ".join(self._texts[each] for each in self._governors[start])
                if not qualifies(title) or set(words(title).split()) <= set(words(around).split()):
                    return self._blocks[start].line
        return None

    def _start_of(self, other: "Statements", theirs: list[int], end: int) -> int | None:
        """Statements are paired from the end. What remains of the other text must name headings of ours."""
        rest, pairs, place = list(theirs), dict[int, int](), end
        while rest and place >= 0 and _is_same(other._texts[rest[-1]], self._texts[place]):
            pairs[rest.pop()] = place
            place = next((each for each in range(place - 1, -1, -1) if self._texts[each]), -1)
        lead, named = " ".join(other._texts[each] for each in rest), set[int]()
        if lead and place >= 0 and (named := self._named(lead, place, self._texts[place])):
            pairs[rest[-1]] = place
        elif lead and not (pairs and (named := self._named(lead, min(pairs.values()), ""))):
            return None
        for their, our in pairs.items():
            paired = {pairs[each] for each in other._governors[their] if each in pairs}
            # Each side must have all that qualifies the statement on the other.
            differing = (paired ^ set(self._governors[our])) - named
            if any(qualifies(self._texts[each]) for each in differing):
                return None
        return None if self._is_taken_back(end) else min(pairs.values())

    def _named(self, lead: str, place: int, statement: str) -> set[int]:
        """The governors of a place that `lead` names, if nothing but `statement` follows them."""
        named = set()
        for each in self._governors[place]:
            name, lead = self._texts[each].strip(_BETWEEN_NAMES), lead.lstrip(_BETWEEN_NAMES)
            rest = lead[len(name) :]
            if name and lead.lower().startswith(name.lower()) and rest[:1] in _BETWEEN_NAMES:
                named.add(each)
                lead = rest
                if _is_same(re.sub(r"^[\s:：>]*(?:(?:[-*+]|\d+[.)]) )?", "", lead), statement):
                    return named
        return set()

    def _is_taken_back(self, end: int) -> bool:
        """By what is nested in the last statement, or by a later "Never do any of the above"."""
        following = next((each for each in range(end + 1, len(self._texts)) if self._texts[each]), None)
        if following is not None and end in self._blocks[following].parents:
            return True
        section = self._section(end)
        return any(each > end and self._section(each) == section for each in self._retractions)

    def _section(self, place: int) -> list[int]:
        return [each for each in self._governors[place] if self._blocks[each].kind == "heading"]

    @cached_property
    def _retractions(self) -> list[int]:
        return [at for at, text in enumerate(self._texts) if re.search(_LOOKS_BACK, text) and qualifies(text)]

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
    return one == other or bool(one and other and words(one) == words(other))


def _unstressed(text: str) -> str:
    return re.sub(r"(?<![\w/*])\*\*(?=[\w`])([^*]{1,300})\*\*", r"\1", text) if "**" in text else text


def _last_word(text: str) -> str:
    found = re.findall(r"[a-z]+|[^\W_]", text[-40:].lower())
    return found[-1] if found else ""
