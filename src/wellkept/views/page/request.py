"""A request from the page: who is looking, and what they ask for."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from wellkept.model import SHARED, Scope, Track
from wellkept.rules.policy import is_switched_off
from wellkept.service.learning.past import Dsh
from wellkept.service.memory import Memory
from wellkept.views.page.widgets import Json

SOURCE = "panel"

Kind = Literal["fact", "note"]
Way = Literal["remove", "overwrite"]


class Viewer(Struct, frozen=True):
    """The person at the page. In DSH they look at one session. Elsewhere they choose the workspace."""

    memory: Memory
    preset: str = SHARED
    dsh: Dsh | None = None

    @property
    def is_read_only(self) -> bool:
        return is_switched_off(SOURCE, self.memory.config)

    def buttons(self, *buttons: Json | None) -> list[Json]:
        """The buttons to show. None is skipped, and a read-only page keeps only links to its sections."""
        return [each for each in buttons if each and ("go" in each or not self.is_read_only)]


class Params(Struct, frozen=True):
    """A request's query string."""

    view: Literal["wording", "status", "overview", "entries", "entry", "snapshot", "inbox", "audit", "form"]
    since: str = ""  # the revision that the page already shows
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=1)] = 2**31  # entries; `panelEntriesLimit` caps it
    id: str = ""
    q: str = ""  # the text in the search field
    kind: Kind | None = None
    track: Track | None = None
    scope: Scope | None = None
    tag: str | None = None
    show: Literal["archived", "unused", "expired", "missing", "dismissed", "everything"] | None = None
    form: Literal["add", "edit", "proposal", "replace", "link", "share", "preview"] = "add"
    compared: int = 2**31  # how many of the inbox's rows get their similar entries, which are slow to find
    part: str = ""  # a part of a batch, named by the id of its first entry
    other: str = ""  # the entry that is to be replaced
    ids: str = ""  # the entries to share, one id per line
    to: str = ""  # the file to share them in
    way: Way | None = None
