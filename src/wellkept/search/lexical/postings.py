"""Where each term occurs, in a form that Python can score without a loop over the entries.

Entries take numbered slots in a block. A term's postings list the slot of each occurrence. A character's
postings also list the character after it, so pairs need no postings of their own: there would be a
hundred times as many. For scoring, postings become a lane: one byte a slot, holding the term's count.
"""

import sys
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from math import log2

from msgspec import Struct

from wellkept.model import Entry
from wellkept.search.text import dates
from wellkept.search.text.terms import FIRST_UNSPACED, normal, runs, stems

TITLE_WEIGHT = 3
CUE_WEIGHT = 3  # like a title, a cue is written so that the entry is found
TAG_WEIGHT = 2
OPENING = 8  # characters that count twice: a text tends to name its subject first
SLOT_BYTES = 2
_UNITS = f"utf-16-{sys.byteorder[0]}e"
_STEPS = 16  # length classes to each doubling

# By class, in 256ths of a term, since whole numbers add up exactly. Class 0 is an empty slot.
LENGTHS = (0, *(round(256 * 2 ** (step / _STEPS)) for step in range(255)))


class Document(Struct, frozen=True):
    """A text as it is indexed."""

    words: list[str]
    characters: str  # unspaced runs, with a space after each
    text_bytes: int  # of the text alone, in UTF-8, which measures all scripts about alike

    @property
    def length_class(self) -> int:
        length = len(self.words) + len(self.characters)
        return min(255, 1 + round(_STEPS * log2(max(length, 1))))


class Postings(Struct, frozen=True):
    slots: bytes
    followers: bytes = b""  # UTF-16, one unit for each slot
    counts: bytes = b""  # for a frequent term, its lane for the block's first slots, counted in advance


def document(text: str, labels: Sequence[str] = ()) -> Document:
    whole = normal("\n".join([*labels, text]))
    characters = "".join(run + " " for run in runs(whole))
    return Document(stems(whole) + dates.written_in(whole), characters, len(text.encode("utf-8", "replace")))


def document_of(entry: Entry) -> Document:
    labels = [entry.title] * (TITLE_WEIGHT if has_own_title(entry) else 0)
    labels += [*entry.cues * CUE_WEIGHT, *entry.tags * TAG_WEIGHT, *entry.paths, _opening(entry.text)]
    found = document(entry.text, labels)
    found.words.extend(dict.fromkeys(dates.of_time(entry.created_at) + dates.of_time(entry.updated_at)))
    return found


def has_own_title(entry: Entry) -> bool:
    """A title that is just the text's first line, or a long stretch of it, adds nothing to the text."""
    line = " ".join(entry.text[:400].partition("\n")[0].split())
    title = entry.title.removesuffix("…")
    return not (title == line or (len(title) >= 30 and " ".join(entry.text[:400].split()).startswith(title)))


def _opening(text: str) -> str:
    """The text's first word or two. No word is cut in the middle."""
    end = OPENING
    while end and text[end : end + 1].isalnum() and text[end] < FIRST_UNSPACED:
        end -= 1
    return text[:end]


def invert(documents: Iterable[Document], first_slot: int = 0) -> dict[str, Postings]:
    """The postings of documents that take consecutive slots."""
    slots: defaultdict[str, array[int]] = defaultdict(lambda: array("H"))
    pairs: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))  # a slot and a follower in each
    for slot, each in enumerate(documents, first_slot):
        for word in each.words:
            slots[word].append(slot)
        # Packing the two into one number halves the work for each character.
        characters = each.characters
        units = array("H", (slot, 0)) * len(characters)
        units[1::2] = array("H", _narrow(characters[1:] + characters[-1:]).encode(_UNITS))
        for character, both in zip(characters, array("I", units.tobytes()), strict=True):
            pairs[character].append(both)
    pairs.pop(" ", None)
    found = {word: Postings(slots[word].tobytes()) for word in sorted(slots)}
    for character in sorted(pairs):
        units = array("H", pairs.pop(character).tobytes())
        found[character] = Postings(units[::2].tobytes(), units[1::2].tobytes())
    return found


def without(postings: Postings, gone: set[int]) -> Postings:
    slots = _slots(postings)
    kept = [slot not in gone for slot in slots]
    counts = bytearray(postings.counts)
    for slot in gone:
        if slot < len(counts):
            counts[slot] = 0
    remaining, followers = (
        array("H", compress(memoryview(units).cast("H"), kept)).tobytes()
        for units in (postings.slots, postings.followers)
    )
    return Postings(remaining, followers, bytes(counts))


def followers_of(postings: Postings) -> str:
    return postings.followers.decode(_UNITS)


def count_into(lane: bytearray, start: int, postings: Postings) -> None:
    """Count a term into a block's part of a lane, which must still be empty."""
    ready = len(postings.counts)
    lane[start : start + ready] = postings.counts
    slots = _slots(postings)
    _add(lane, start, slots[bisect_left(slots, ready) :] if ready else slots)


def add_into(lane: bytearray, start: int, postings: Postings) -> None:
    """Add a term's occurrences to a lane that counts other terms too."""
    _add(lane, start, _slots(postings))


def count_pairs_into(lane: bytearray, start: int, postings: Postings, follower: str, counts: bytes) -> None:
    """Count a character only where a given one comes next. `counts` is the pair's stored lane."""
    lane[start : start + len(counts)] = counts
    slots = _slots(postings)
    first = bisect_left(slots, len(counts))
    if first == len(slots):
        return
    slots, follower = slots[first:], _narrow(follower)
    find = postings.followers[first * SLOT_BYTES :].decode(_UNITS).find
    at = find(follower)
    while at >= 0:
        slot = start + slots[at]
        lane[slot] = _NEXT[lane[slot]]
        at = find(follower, at + 1)


def _narrow(text: str) -> str:
    """One UTF-16 unit for each character. The very rare ones that take two all count as the same follower."""
    if len(text.encode(_UNITS)) == 2 * len(text):
        return text
    return "".join(min(character, "\uffff") for character in text)


_NEXT = (*range(1, 256), 255)  # counting stops at the largest byte


def _add(lane: bytearray, start: int, slots: Sequence[int]) -> None:
    for slot in slots:
        slot += start
        lane[slot] = _NEXT[lane[slot]]


def _slots(postings: Postings) -> Sequence[int]:
    return memoryview(postings.slots).cast("H")
