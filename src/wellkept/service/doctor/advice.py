"""What the doctor suggests to keep memory true and small. It changes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import asdict

from wellkept.locales import _
from wellkept.model import GLOBAL, SHARED, Entry
from wellkept.rules import budgets
from wellkept.rules.commands import shell_line
from wellkept.rules.filters import Filter
from wellkept.rules.text import one_line, units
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
        kinds = (_near_duplicates(entries), _tight_budgets(access, entries), _vanished_files(access, entries))
        return [one_line(sentence) for kind in kinds for sentence in _capped(kind)]


def _capped(sentences: Iterator[str]) -> list[str]:
    first = list(islice(sentences, MAX_OF_A_KIND))
    more = sum(1 for _sentence in sentences)
    return [*first, _("More of this kind: {count}").format(count=more)] if more else first


def _near_duplicates(entries: Sequence[Entry]) -> Iterator[str]:
    def are_shown_together(a: int, b: int) -> bool:
        one, other = entries[a], entries[b]
        return any(_seen_with(x).admits(y) for x, y in ((one, other), (other, one)))

    for newer, older in duplicates([entry.text for entry in entries], are_shown_together):
        sentence = _("{newer} nearly repeats {older}. Merge them, or forget one.")
        yield sentence.format(newer=_named(entries[newer]), older=_named(entries[older]))


def _seen_with(entry: Entry) -> View:
    return View(frozenset({GLOBAL, entry.workspace}), frozenset({SHARED, entry.preset}))


def _tight_budgets(access: Access, entries: Sequence[Entry]) -> Iterator[str]:
    layers: defaultdict[object, list[Entry]] = defaultdict(list)
    for fact in entries:
        if fact.pinned:
            layers[fact.workspace, fact.track].append(fact)
    for facts in layers.values():
        usage = budgets.usage(facts, facts[0].track, facts[0].scope, access.config.budgets)
        if usage.used < budgets.TIGHT * usage.limit:
            continue
        # The longest and least recalled give the most room for the least loss.
        for fact in sorted(facts, key=lambda fact: -units(fact.text) / (1 + fact.recall_count))[:3]:
            sentence = _(
                "The {track}/{scope} budget is tight ({used} of {limit}). "
                "As a note, {fact} would free {size} characters: {command}"
            )
            place = ("--workspace", fact.project_path) if fact.project_path else ()
            command = shell_line("wellkept", "unpin", fact.short_id, *place)
            yield sentence.format(**asdict(usage), fact=_named(fact), size=units(fact.text), command=command)


def _vanished_files(access: Access, entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        if gone := stale_paths.vanished(access, entry):
            sentence = _("{entry} cites what is no longer in its workspace: {paths}")
            yield sentence.format(entry=_named(entry), paths=", ".join(gone))


def _named(entry: Entry) -> str:
    return f'{entry.short_id} "{entry.title}"'
