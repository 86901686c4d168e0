"""When two texts are the same, and when two changes ask for the same thing.

What counts as the same is dropped unasked, so every doubt is settled as "different": that costs a question.
The ledger keeps digests of these results, so a change here needs a migration step.
"""

import re
import unicodedata
from functools import lru_cache

from wellkept.model import SHARED, Change, Entry, Plan
from wellkept.rules import names

_CODE = r"(?s)(```.*?```|`[^`\n]+`)"
_WORD = r"\n[ \t]*|\S+"  # a line break counts, with the indentation after it
_UNSPACED = "[\u3040-\u30ff\u3400-\u9fff]+"  # each character is a word
_SIGNS = {"，": ", ", "、": ", ", "：": ": ", "。": ". ", "；": "; ", "！": "! ", "’": "'", "的": ""}
# A sentence's end counts, because moving it can turn a rule around. So does the comma in "No, use uv".
# The dot of `git add .` ends nothing.
_SENTENCE_END = (
    r"(?i)[.!;](?<![\s.!;].)[.!;]*[\"'”」]?(?!\S)|,(?:(?<=\bno,)|(?<=\bnot,)|(?<=n't,)|(?<=[不别],))"
)
_STOP = "。"
_KEEPS_CASE = r"^-|[/\\_$=]|\w\.\w|^[a-z]+[A-Z]|^(?:A|IT)$"  # flags, paths, identifiers, and "plan A"
_ARTICLES = ("a", "an", "the")
# How a model introduces a fact. Only before these verbs is "user" the speaker: "user settings" is not.
_OPENING = (
    r"(?:- )?(?:(?:please|(?:remember|note) that|remember|请|记 住) )*"
    r"(?:(?:(?:user|i) )?(?P<adverb>(?:always|never|usually|strongly) )?"
    r"(?P<verb>prefer|like|dislike|love|hate|want|use|work|live|write|speak|need|avoid)s? "
    r"|user (?=(?:is|has|does|doesn't) )"
    r"|(?:用 户|我) (?=(?:[更不] )?(?:喜 欢|偏 好|习 惯|希 望|倾 向|讨 厌|使 用)))?"
)


@lru_cache(maxsize=64)  # one write asks several times
def words(text: str) -> str:
    """A text out of its dress: letter case, spacing, commas, quotes, articles and "The user ..."."""
    found: list[str] = []
    for place, part in enumerate(re.split(_CODE, text)):
        if place % 2:
            found.append(part.strip("`"))
        else:
            found += filter(None, map(_plain, _words_in(part)))
    if found[:1] == ["A"]:
        del found[0]
    line = " ".join(found).removesuffix(f" {_STOP}").removesuffix(" it")
    opening = re.match(_OPENING, line)
    assert opening
    verb = f"{opening['adverb'] or ''}{opening['verb']} " if opening["verb"] else ""
    return verb + line[opening.end() :] or text


def _words_in(prose: str) -> list[str]:
    if prose.isascii():
        return re.findall(_WORD, re.sub(_SENTENCE_END, f" {_STOP} ", prose))
    for sign, plain in _SIGNS.items():
        prose = prose.replace(sign, plain)
    prose = re.sub(_SENTENCE_END, f" {_STOP} ", unicodedata.normalize("NFKC", prose))
    return re.findall(_WORD, re.sub(_UNSPACED, r" \g<0> ", prose))


def _plain(word: str) -> str:
    if not word.isascii() and re.match(_UNSPACED, word):
        return " ".join(word)
    if word.isalpha() and word == word.casefold():  # most are, and need no closer look
        return "" if word in _ARTICLES else word
    bare = word.strip("\"'“”‘「」").rstrip("\"'”」,:")
    if re.search(_KEEPS_CASE, bare):
        return bare
    return "" if bare.casefold() in _ARTICLES else bare.casefold()


def repeats(new: Entry, stored: Entry, *, exactly: bool = False) -> bool:
    """Whether a stored entry of the same place already says this, to everyone who would see the new one.

    Entries that come from another store are compared `exactly`, so that a backup comes back whole.
    """
    if stored.preset not in (SHARED, new.preset) or stored.archived != new.archived:
        return False
    if stored.pinned and not new.pinned:  # what is in every prompt needs no note
        return stored.text == new.text if exactly else words(stored.text) == words(new.text)
    return _content(stored, exactly=exactly) == _content(new, exactly=exactly)


def entry_key(entry: Entry, *, exactly: bool = False) -> object:
    """The same for two new entries of which one would do."""
    return entry.workspace, entry.preset, entry.archived, _content(entry, exactly=exactly)


def _content(entry: Entry, *, exactly: bool = False) -> tuple[str, ...]:
    """The same for two facts, or two notes, that say the same. A short note may say the most in its title."""
    said = (entry.text,) if entry.pinned else (entry.title, entry.text)
    return (entry.track, *said) if exactly else tuple(map(words, said))


def item_key(plan: Plan) -> str:
    """The same for plans that are one item in the inbox, so that approving either does for both."""

    def effect(change: Change) -> tuple[object, ...]:
        entry = change.entry
        target = (change.before.digest, entry.tags, entry.confidence) if change.before else ()
        return entry_key(entry), target, change.removes

    return names.digest(repr(sorted(map(repr, map(effect, plan.changes)))))


def marks(plan: Plan) -> list[tuple[str, Entry]]:
    """What a no to this plan refuses, with the entry concerned. A no to a merge leaves its sources open."""
    new_texts = [change for change in plan.changes if not change.removes]
    refused = (new_texts if plan.action == "consolidate" else None) or plan.changes
    return [(names.digest(repr(_refused(change))), change.entry) for change in refused]


def _refused(change: Change) -> object:
    """New words, however they are filed. Failing those, this very change to this version of the entry."""
    before, entry = change.before, change.entry
    if change.removes:
        return entry.id, before and before.digest
    if before is None or before.archived or words(before.text) != words(entry.text):
        return words(entry.text or entry.title)
    return before.digest, entry.title, entry.text, entry.tags, entry.pinned, entry.confidence, entry.workspace
