"""The one rule for which entries a caller may see. It may change only those."""

from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from wellkept.model import GLOBAL, SHARED, Caller, Entry
from wellkept.rules.times import today


class Placed(Protocol):
    @property
    def workspace(self) -> str: ...
    @property
    def preset(self) -> str: ...


class View(Struct, frozen=True):
    """The workspace keys and presets within reach. None means all of them."""

    workspaces: frozenset[str] | None = None
    presets: frozenset[str] | None = None
    day: str = ""  # entries that expired before it are out of reach

    def admits(self, item: Placed) -> bool:
        return (self.workspaces is None or item.workspace in self.workspaces) and (
            self.presets is None or item.preset in self.presets
        )

    def shows(self, entry: Entry) -> bool:
        return self.admits(entry) and not entry.has_expired(self.day)

    def within(self, scope: str | None) -> "View":
        """This view, cut down to one scope."""
        if scope is None:
            return self
        if scope == "user-global":
            return replace(self, workspaces=frozenset({GLOBAL}))
        assert self.workspaces is not None, "name the workspaces before narrowing to them"
        return replace(self, workspaces=self.workspaces - {GLOBAL})


EVERYTHING = View()


def view_of(caller: Caller, workspace_keys: Iterable[str] | None) -> View:
    """A caller sees the global entries and those of the given workspaces. None means every workspace.

    An agent sees only the shared entries and its own preset's, and none that has expired. A person sees all
    presets, and so does an agent without a preset when it may see every workspace.
    """
    all_presets = caller.kind == "person" or (workspace_keys is None and caller.preset == SHARED)
    return View(
        None if workspace_keys is None else frozenset({GLOBAL, *workspace_keys}),
        None if all_presets else frozenset({SHARED, caller.preset}),
        "" if caller.kind == "person" else today(),
    )
