"""The doctor's advice about entries that repeat others, have expired, or cite files that are gone."""

from collections.abc import Iterator, Sequence
from itertools import islice

from wellkept.locales import _, listed
from wellkept.model import GLOBAL, SHARED, Entry
from wellkept.rules.commands import shell_line
from wellkept.rules.filters import Filter
from wellkept.rules.text import one_line
from wellkept.rules.times import today
from wellkept.rules.visibility import View
from wellkept.search.text.similarity import duplicates
from wellkept.service.access import Access
from wellkept.service.client import enter
from wellkept.service.memory import Memory
from wellkept.service.recall import stale_paths

MAX_OF_A_KIND = 10


def advice(memory: Memory) -> list[str]:
    """Sentences about the entries that this caller sees."""
    with enter(memory, look=False) as access:
        entries = access.ledger.entries.newest(Filter(access.view))
        kinds = (_near_duplicates(entries), _expired(entries), _vanished_files(access, entries))
        return [one_line(sentence) for kind in kinds for sentence in _capped(kind)]


def _capped(sentences: Iterator[str]) -> list[str]:
    first = list(islice(sentences, MAX_OF_A_KIND))
    more = sum(1 for _sentence in sentences)
    return [*first, _("More of this kind: {count}").format(count=more)] if more else first


def _near_duplicates(entries: Sequence[Entry]) -> Iterator[str]:
    def are_shown_together(a: int, b: int) -> bool:
        one, other = entries[a], entries[b]
        return _seen_with(one).admits(other) or _seen_with(other).admits(one)

    for newer, older in duplicates([entry.text for entry in entries], are_shown_together):
        sentence = _("{newer} nearly repeats {older}. Merge them, or forget one.")
        yield sentence.format(newer=_named(entries[newer]), older=_named(entries[older]))


def _seen_with(entry: Entry) -> View:
    return View(frozenset({GLOBAL, entry.workspace}), frozenset({SHARED, entry.preset}))


def _expired(entries: Sequence[Entry]) -> Iterator[str]:
    day = today()
    for entry in entries:
        if entry.has_expired(day):
            place = ("--workspace", entry.project_path) if entry.project_path else ()
            command = shell_line("wellkept", "forget", entry.short_id, *place)
            sentence = _("{entry} expired on {day}. To archive it: {command}")
            yield sentence.format(entry=_named(entry), day=entry.expires, command=command)


def _vanished_files(access: Access, entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        if gone := stale_paths.vanished(access, entry):
            sentence = _("{entry} cites what is no longer in its workspace: {paths}")
            yield sentence.format(entry=_named(entry), paths=listed(gone))


def _named(entry: Entry) -> str:
    return f'{entry.short_id} "{entry.title}"'
