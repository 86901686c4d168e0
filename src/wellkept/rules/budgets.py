"""Budgets: how much of each layer's facts one session may be shown."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import asdict

from wellkept.config import Budgets
from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import GLOBAL, SCOPES, SHARED, TRACKS, Change, Entry, Scope, Track, Usage
from wellkept.rules import wording
from wellkept.rules.text import units
from wellkept.rules.times import today

TIGHT = 0.8  # from this share on, a budget has little room for new facts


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
        """The most that a session would be shown, of those that would get this fact too."""
        return (self.fullest() if fact.preset == SHARED else self.shown(fact.preset)) + units(fact.text)


def usage(facts: Iterable[Entry], track: Track, scope: Scope, budgets: Budgets) -> Usage:
    """A layer's use, as the preset that is shown the most of these facts sees it."""
    tally = Tally(fact for fact in facts if (fact.track, fact.scope) == (track, scope))
    return Usage(track, scope, tally.fullest(), budgets.limit(track, scope))


def report(facts: Sequence[Entry], budgets: Budgets, *, apart: bool) -> list[Usage]:
    """All four layers. For facts of workspaces that lie `apart`, a layer is as full as its fullest."""
    keys = {fact.workspace for fact in facts} if apart else set()
    groups = [[fact for fact in facts if fact.workspace == key] for key in keys] or [list(facts)]
    return [
        max((usage(group, track, scope, budgets) for group in groups), key=lambda layer: layer.used)
        for track in TRACKS
        for scope in SCOPES
    ]


def overrun(
    changes: Sequence[Change], facts_beside: Callable[[str], Sequence[Entry]], budgets: Budgets
) -> WellkeptError | None:
    """The error, if changes push any session's layer over its budget. An over-full layer may still shrink.

    `facts_beside(key)` gives the stored facts that are shown together with those of a workspace key.
    """
    added = [change.after for change in changes if change.after and counts(change.after)]
    changed = {change.entry.id for change in changes}
    for workspace, track in sorted({(fact.workspace, fact.track) for fact in added}):
        stored = [fact for fact in facts_beside(workspace) if fact.track == track]
        together = {workspace, *(fact.workspace for fact in stored)}
        kept = [fact for fact in stored if fact.id not in changed]
        before = Tally(stored)
        after = Tally(kept + [fact for fact in added if fact.track == track and fact.workspace in together])
        scope: Scope = "user-global" if workspace == GLOBAL else "workspace"
        limit = budgets.limit(track, scope)
        for preset in after.presets():
            used, needed = before.shown(preset), after.shown(preset)
            if needed > max(limit, used):
                return _exceeded(Usage(track, scope, used, limit), needed)
    return None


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
