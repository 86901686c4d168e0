"""What one caller may see in the store, and the ids that it may name."""

from collections.abc import Sequence
from typing import Any, Unpack

from msgspec import Struct
from msgspec.structs import replace

from wellkept.config import Config
from wellkept.errors import Code, WellkeptError
from wellkept.locales import _, listed
from wellkept.model import GLOBAL, SCOPES, Caller, Entry
from wellkept.rules import names
from wellkept.rules.filters import Filter, Filters
from wellkept.rules.text import one_line
from wellkept.rules.times import today
from wellkept.rules.validation import check_query, invalid
from wellkept.rules.visibility import View, view_of
from wellkept.store.ledger.ledger import Ledger
from wellkept.store.ledger.proposals import SEVERAL_WORKSPACES
from wellkept.store.store import Store
from wellkept.store.vault.workspaces import Workspace, joined

SHORT_ID = 8


class Access(Struct, frozen=True):
    """Valid inside `client.enter`."""

    store: Store
    caller: Caller
    workspace: Workspace | None
    view: View

    @property
    def config(self) -> Config:
        return self.store.config

    @property
    def ledger(self) -> Ledger:
        return self.store.ledger

    @property
    def workspace_key(self) -> str:
        return self.workspace.key if self.workspace else GLOBAL

    @property
    def inbox_view(self) -> View:
        """A batch for several workspaces shows only to those who may see them all."""
        if self.view.workspaces is None or not self.caller.roams:
            return self.view
        return View(self.view.workspaces | {SEVERAL_WORKSPACES}, self.view.presets)

    def narrowed(self, substring: str = "", **filters: Unpack[Filters]) -> Filter:
        """What a caller's filters leave of its view."""
        scope, view = filters.get("scope"), self.view
        if scope not in (None, *SCOPES):
            raise invalid(_("The scope must be user-global or workspace."))
        check_query(filters.get("tag") or "", track=filters.get("track"))
        if scope and view.workspaces is None:
            view = replace(view, workspaces=frozenset(self.store.workspaces.paths()))
        rest: dict[str, Any] = {key: value for key, value in filters.items() if key != "scope"}
        return Filter(view.within(scope), substring=substring, **rest)

    def find(self, prefix: str, *states: str) -> dict[str, Entry]:
        """By id, the entries in view that a prefix may stand for."""
        found = self.ledger.entries.find(prefix, self.view, *states) if names.is_id(prefix) else []
        return {entry.id: entry for entry in found if self.may_name(prefix, entry.id)}

    def may_name(self, prefix: str, whole: str) -> bool:
        """A person may give any start of an id. A model must give eight characters, lest a slip match."""
        return self.caller.kind == "person" or prefix == whole or len(prefix) >= SHORT_ID

    def entry(self, prefix: str, *, archived: bool | None = False) -> Entry:
        """A live entry, an archived one, or with None either. One out of view counts as not found."""
        states = {False: ["live"], True: ["archived"], None: ["live", "archived"]}[archived]
        by_id = self.find(prefix, *states)
        missing = _("No archived entry has the id {id}.") if archived else _("No entry has the id {id}.")
        if not by_id and self.caller.kind == "person" and self.find(prefix, "missing"):
            missing = _("The file of {id} is missing. `wellkept restore {id}` writes it again.")
        return by_id[only(prefix, list(by_id), "ENTRY_NOT_FOUND", missing)]

    def missing(self, prefixes: Sequence[str] | None = None) -> list[Entry]:
        """The named entries whose files are missing, or all of them."""
        self.require_person()
        if prefixes is None:
            return self.ledger.entries.missing(self.view)
        named = {}
        for prefix in prefixes:
            by_id = self.find(prefix, "missing")
            entry_id = only(prefix, list(by_id), "ENTRY_NOT_FOUND", _("No missing entry has the id {id}."))
            named[entry_id] = by_id[entry_id]
        return list(named.values())

    def expired(self) -> list[Entry]:
        self.require_person()
        return self.ledger.entries.load_expired(self.view, today())

    def require_person(self) -> None:
        if self.caller.kind != "person":
            message = _("Only the owner can do this, from their own terminal or /memory.")
            raise WellkeptError("OWNER_ONLY", message)


def grant(store: Store, caller: Caller, *, everywhere: bool = False) -> Access:
    workspace = None if caller.workspace is None else store.workspaces.enter(caller.workspace)
    keys = joined(workspace.aliases, store.ledger.links()) if workspace else ()
    return Access(store, caller, workspace, view_of(caller, None if everywhere else keys))


def shown_together(store: Store, key: str, path: str = "") -> View:
    """Every preset's entries in a workspace and in those that are linked to it. `path` is for a new one."""
    path = "" if key == GLOBAL else store.workspaces.paths().get(key, path)
    aliases = store.workspaces.resolve(path).aliases if path else frozenset()
    return View(joined({key, *aliases}, store.ledger.links()))


def facts_beside(store: Store, key: str) -> list[Entry]:
    """The facts that share their budgets with a workspace's."""
    return store.ledger.entries.budgeted(shown_together(store, key))


def only(prefix: str, ids: Sequence[str], code: Code, missing: str) -> str:
    """The one id that a prefix names."""
    if prefix in ids:
        return prefix
    if len(ids) == 1:
        return ids[0]
    shown = one_line(prefix[:128])
    if not ids:
        raise WellkeptError(code, missing.format(id=shown), id=shown)
    sentence = _("Several ids start with {id}: {ids}. Give more of it.")
    message = sentence.format(id=shown, ids=listed(one_line(each[:13]) for each in ids[:5]))
    raise WellkeptError("AMBIGUOUS_MATCH", message, id=shown, candidates=len(ids), sample=list(ids[:5]))
