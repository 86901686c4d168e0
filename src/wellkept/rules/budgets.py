"""Budgets: how much of each layer's facts one session may be shown."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import asdict

from wellkept.config import Budgets
from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import GLOBAL, SCOPES, SHARED, TRACKS, Change, Entry, Scope, Track, Usage
from wellkept.rules import wording
from wellkept.rules.text import units
from wellkept.rules.times import today

TIGHT = 0.8  # from this share on, a budget has little room for new facts

Layer = tuple[str, Track]  # a workspace key and a track
FactsBeside = Callable[[str], Sequence[Entry]]  # the stored facts that share a budget with a workspace's


class Tally:
    """The size of one layer's facts. A session is shown the shared ones and its own preset's."""

    def __init__(self, facts: Iterable[Entry]) -> None:
        self._sizes: Counter[str] = Counter()
        for fact in facts:
            self.add(fact)

    def add(self, fact: Entry) -> None:
        self._sizes[fact.preset] += units(fact.text)

    def presets(self) -> tuple[str, ...]:
        return (SHARED, *self._sizes)

    def shown(self, preset: str) -> int:
        return sum(self._sizes[name] for name in {SHARED, preset})

    def fullest(self) -> int:
        return max(map(self.shown, self.presets()))

    def needed_for(self, fact: Entry) -> int:
        """The size that the layer would have with this fact, in the fullest session that gets it."""
        return (self.fullest() if fact.preset == SHARED else self.shown(fact.preset)) + units(fact.text)


def usage(facts: Iterable[Entry], track: Track, scope: Scope, budgets: Budgets) -> Usage:
    """How much of a layer's budget is used, for the preset that is shown the most text."""
    tally = Tally(fact for fact in facts if (fact.track, fact.scope) == (track, scope))
    return Usage(track, scope, tally.fullest(), budgets.limit(track, scope))


def report(facts: Sequence[Entry], budgets: Budgets, *, apart: bool) -> list[Usage]:
    """The use of all four layers. With `apart`, each workspace counts alone, and the fullest is reported."""
    groups: dict[str, list[Entry]] = {GLOBAL: []}
    for fact in facts:
        groups.setdefault(fact.workspace if apart else GLOBAL, []).append(fact)
    return [
        max((usage(group, track, scope, budgets) for group in groups.values()), key=lambda layer: layer.used)
        for track in TRACKS
        for scope in SCOPES
    ]


def overrun(changes: Sequence[Change], facts_beside: FactsBeside, budgets: Budgets) -> WellkeptError | None:
    """The error to give, if the changes would push a layer over its budget."""
    return next((error for _layers, error in overruns(changes, facts_beside, budgets)), None)


def overruns(
    changes: Sequence[Change], facts_beside: FactsBeside, budgets: Budgets
) -> Iterator[tuple[set[Layer], WellkeptError]]:
    """For each budget that the changes would exceed, the layers that share it and the error to give.

    A layer that is over its budget already may still shrink.
    """
    added: dict[Layer, list[Entry]] = {}
    for change in changes:
        if change.after and counts(change.after):
            added.setdefault((change.after.workspace, change.after.track), []).append(change.after)
    changed = {change.entry.id for change in changes}
    for workspace, track in sorted(added):
        stored = [fact for fact in facts_beside(workspace) if fact.track == track]
        layers = {(workspace, track), *((fact.workspace, track) for fact in stored)}
        kept = [fact for fact in stored if fact.id not in changed]
        before = Tally(stored)
        after = Tally(kept + [fact for layer in sorted(layers) for fact in added.get(layer, ())])
        scope: Scope = "user-global" if workspace == GLOBAL else "workspace"
        limit = budgets.limit(track, scope)
        for preset in after.presets():
            used, needed = before.shown(preset), after.shown(preset)
            if needed > max(limit, used):
                yield layers, _exceeded(Usage(track, scope, used, limit), needed)


def counts(entry: Entry) -> bool:
    """Whether an entry takes room in a budget."""
    return entry.pinned and not entry.archived and not entry.has_expired(today())


def _exceeded(layer: Usage, needed: int) -> WellkeptError:
    details = {**asdict(layer), "needed": needed}
    message = _(
        "There is no room for more facts ({name}): {used} of {limit} characters are used, and this would "
        "make {needed}. Nothing was stored. Consolidate or remove facts, or save this as a note."
    )
    name = wording.layer(layer.track, layer.scope)
    return WellkeptError("BUDGET_EXCEEDED", message.format(name=name, **details), **details)
