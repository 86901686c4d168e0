"""What a list, a query or a search is narrowed by."""

from typing import TypedDict

from msgspec import Struct

from wellkept.model import Entry, Scope, Track
from wellkept.rules.visibility import View


class Filters(TypedDict, total=False):
    """As a caller names them. None, like leaving one out, means any."""

    scope: Scope | None
    track: Track | None
    pinned: bool | None
    tag: str | None
    archived: bool


class Filter(Struct, frozen=True):
    """The same within a caller's view, which the scope has narrowed."""

    view: View
    pinned: bool | None = None
    track: Track | None = None
    tag: str | None = None
    archived: bool = False
    substring: str = ""  # only the ledger looks for it

    def admits(self, entry: Entry) -> bool:
        """For entries that are at hand. The ledger says the same in SQL."""
        return (
            self.view.shows(entry)
            and self.track in (None, entry.track)
            and self.pinned in (None, entry.pinned)
            and self.tag in (None, *entry.tags)
            and self.archived == entry.archived
        )
