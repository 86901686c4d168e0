"""When two texts are the same, and when two changes ask for the same thing.

What counts as the same is dropped unasked, so every doubt is settled as "different": that costs a question.
The ledger keeps digests of these results, so a change here needs a migration step.
"""

import re
import unicodedata
from functools import lru_cache

from wellkept.model import SHARED, Change, Entry, Plan
from wellkept.rules import names
from wellkept.rules.text import first_line

CONFLICT_TAG = "conflict"  # of the note in which sync keeps a person's own side of a conflict
_SHORT = 200  # characters; a longer note is known by its text, whatever it is called
# Compared exactly: code, and a sign that is quoted or stands alone, which is then what the text is about.
_LITERAL = r"""(?s)(```.*?```|`[^`\n]+`|['"“‘「]\W{1,3}?['"”’」]|（）| [^\w\s`]+(?!\S))"""
_WORD = r"\n[ \t]*|\S+"  # a line break counts, with the indentation after it
_UNSPACED = "([\u3040-\u30ff\u3400-\u9fff]+)"  # each character is a word
_SIGNS = {"，": ", ", "：": ": ", "。": ". ", "；": "; ", "！": "! ", "（": " (", "）": ") ", "’": "'"}
_WIDE = "[Ａ-ｚ０-９]+"
# Commas and sentence ends count, because moving one can turn a rule around: "No, use uv".
_SENTENCE_END = r"[.!;](?<![.!;].)[.!;]*[\"'”」]?(?!\S)"
_STOP = "。"
# Flags, paths, identifiers, formats and units. A name such as TypeScript may be written in any case.
_KEEPS_CASE = r"^-|[/\\_$=%]|\w[.:]\w|^[a-z]+[A-Z]|[a-z]I[dD]s?$|^\d*[KMGTkm]i?[Bb](?:ps)?$|YY|^(?:IT|US)$"
_NAME = "[A-Z][a-z]+[A-Za-z]*"
# A title such as "Indents" is only a label. A longer one, or one that warns, adds to the text's meaning.
_NO_MERE_LABEL = r"[a-z]\S* \S+ \S|(\S+ ){4}|\b(no|not|never|avoid|wrong|old)\b|n't|[不别勿禁错旧废]"
_ATTITUDE = "prefer|like|dislike|love|hate"
_ADVERB = "(?:(?:always|never|usually|strongly) )?"
# How a model introduces a fact. Only before these verbs is "user" the speaker: "user settings" is not.
# A verb keeps its ending, which tells "Never writes tests" from the order "Never write tests".
_OPENING = (
    r"^(?:- )?(?:(?:please|(?:remember|note) that|remember|请|记 住) )*(?:user "
    rf"(?={_ADVERB}(?:(?:{_ATTITUDE}|want|use|work|live|write|speak|need|avoid|run)s|is|has|does|doesn't) )"
    r"|(?:(?:该 )?用 户|我) (?=(?:[更不] )?(?:喜 欢|偏 好|习 惯|希 望|倾 向|讨 厌|要 求)))?"
)


@lru_cache(maxsize=64)  # one write asks several times
def words(text: str) -> str:
    """A text without what leaves its meaning alone: case, spacing, quotes, "the", a last stop, "User ...".

    The ledger stores hashes of this, so a change to its result needs a migration.
    """
    found: list[str] = []
    for place, part in enumerate(re.split(_LITERAL, text)):
        found += [part.strip("` ")] if place % 2 else _words_in(part)
    spellings = set(re.findall(_NAME, text))
    # A text that spells one word in two ways, as in "GitHub, not Github", is about the spelling.
    if len({each.casefold() for each in spellings}) < len(spellings):
        found += re.findall(_NAME, text)
    line = re.sub(_OPENING, "", " ".join(found).removesuffix(f" {_STOP}").removesuffix(" it"), count=1)
    return re.sub(rf"^(?:i )?({_ADVERB}(?:{_ATTITUDE}))s? ", r"\1 ", line) or text


def _words_in(prose: str) -> list[str]:
    if not prose.isascii():
        for sign, plain in _SIGNS.items():
            prose = prose.replace(sign, plain)
        prose = re.sub(_WIDE, lambda run: unicodedata.normalize("NFKC", run[0]), prose)
        prose = " ".join(re.split(_UNSPACED, unicodedata.normalize("NFC", prose)))
    spelt = re.findall(_WORD, re.sub(r",(?!\d)", " , ", re.sub(_SENTENCE_END, f" {_STOP} ", prose)))
    return [word for word in map(_plain, spelt) if word not in ("", "the")]


@lru_cache(maxsize=4096)
def _plain(word: str) -> str:
    if not word.isascii() and re.match(_UNSPACED, word):
        return " ".join(word)
    if word.isalpha() and word == word.casefold():  # most are, and need no closer look
        return word
    bare = word.strip("\"'“”‘「」").rstrip("\"'”」:")
    return bare if re.search(_KEEPS_CASE, bare) else bare.casefold()


def repeats(new: Entry, stored: Entry, *, exactly: bool = False) -> bool:
    """Whether a stored entry of the same place already says this, to everyone who would see the new one.

    Entries that come from another store are compared `exactly`, so that a backup comes back whole.
    """
    if stored.preset not in (SHARED, new.preset) or stored.archived != new.archived:
        return False
    if stored.pinned and not new.pinned:  # what is in every prompt needs no note
        is_same = stored.text == new.text if exactly else words(stored.text) == words(new.text)
        return is_same and not re.search(_NO_MERE_LABEL, own_title(new)[:_SHORT])
    return _content(stored, exactly=exactly) == _content(new, exactly=exactly)


def own_title(entry: Entry) -> str:
    """A note's title, if it says what the text does not: "Never do this", or which database is meant."""
    title = "" if entry.pinned or entry.title == first_line(entry.text) else words(entry.title)
    return title if title and not set(title.split()) <= set(words(entry.text).split()) else ""


def entry_key(entry: Entry, *, exactly: bool = False) -> object:
    """Equal for two new entries of which only one needs to be stored."""
    return entry.workspace, entry.preset, entry.archived, _content(entry, exactly=exactly)


def _content(entry: Entry, *, exactly: bool = False) -> tuple[str, ...]:
    """The same for two facts, or two notes, that say the same. A short note may say the most in its title."""
    said = (entry.text,) if entry.pinned else (entry.title, entry.text)
    return (entry.track, *said, *sorted(limits(entry))) if exactly else tuple(map(words, said))


def limits(entry: Entry) -> frozenset[str]:
    """The patterns that confine a note. A fact is in every prompt, whatever its patterns."""
    return frozenset(() if entry.pinned else entry.paths)


def meaning(entry: Entry | None) -> object:
    """The same for two versions of an entry that differ only in their dates and their file."""
    if entry is None:
        return None
    where = entry.workspace, entry.preset, entry.track, entry.pinned, entry.archived
    return where, entry.title, entry.text, entry.tags, entry.confidence, entry.triggers


def item_key(plan: Plan) -> str:
    """The same for plans that are one item in the inbox, so that approving either does for both."""

    def effect(change: Change) -> tuple[object, ...]:
        entry = change.entry
        target = (
            (change.before.digest, entry.tags, entry.confidence, *entry.triggers.items())
            if change.before
            else ()
        )
        return entry_key(entry), target, change.removes

    return names.digest(repr(sorted(map(repr, map(effect, plan.changes)))))


def marks(plan: Plan) -> list[tuple[str, str, Entry]]:
    """What a no to this plan refuses: for each entry, the digests of its words and its title.

    An empty title stands for any. A no to a merge refuses only its result, not the removal of its sources.
    """
    new_texts = [change for change in plan.changes if not change.removes]
    found = []
    for change in (new_texts if plan.action == "consolidate" else None) or plan.changes:
        entry = change.entry
        title = own_title(entry) if len(entry.text) < _SHORT else ""
        found.append((names.digest(repr(_refused(change, plan))), title and names.digest(title), entry))
    return found


def _refused(change: Change, plan: Plan) -> object:
    """A change's new words, under any title or scope. If it has none, this exact change to this version."""
    before, entry = change.before, change.entry
    if change.removes or (plan.origin == "sync" and not before and CONFLICT_TAG in entry.tags):
        return entry.id, before and before.digest
    if before is None or before.archived or words(before.text) != words(entry.text):
        return words(entry.text or entry.title)
    filed = entry.tags, entry.pinned, entry.confidence, entry.workspace, *entry.triggers.items()
    return before.digest, entry.title, entry.text, *filed
