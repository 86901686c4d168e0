"""The filters of a list, a query or a search."""

from typing import TypedDict

from msgspec import Struct

from wellkept.model import Entry, Scope, Track
from wellkept.rules.visibility import View


class Filters(TypedDict, total=False):
    """The keyword arguments that a caller gives. One that is None or left out matches every entry."""

    scope: Scope | None
    track: Track | None
    pinned: bool | None
    tag: str | None
    archived: bool


class Filter(Struct, frozen=True):
    """The filters together with the caller's view. The scope has been applied to the view."""

    view: View
    pinned: bool | None = None
    track: Track | None = None
    tag: str | None = None
    archived: bool = False
    substring: str = ""  # only the ledger looks for it

    def admits(self, entry: Entry) -> bool:
        """Whether an entry passes. The ledger has the same test in SQL."""
        return (
            self.view.shows(entry)
            and self.track in (None, entry.track)
            and self.pinned in (None, entry.pinned)
            and self.tag in (None, *entry.tags)
            and self.archived == entry.archived
        )
