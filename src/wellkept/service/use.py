"""What a session here would be given, and how much of memory is used."""

from typing import Unpack

from msgspec import Struct
from msgspec.structs import replace

from wellkept.model import Page
from wellkept.rules import snapshot as rules
from wellkept.rules.filters import Filter, Filters
from wellkept.rules.times import DAY, now
from wellkept.rules.validation import check_query
from wellkept.service.client import Client, enter
from wellkept.service.recall import snapshot

LATELY_DAYS = 30


class Use(Struct, frozen=True, kw_only=True):
    """An entry is used when a model looks it up, or gets its text by a hint or a path."""

    workspace: str
    snapshot: str
    facts: int
    titles: int
    notes: int
    notes_with_paths: int
    lately: Page  # the last used first
    never: Page
    review_steps: int


def never_used(memory: Client, limit: int, substring: str = "", **filters: Unpack[Filters]) -> Page:
    """The notes that no model has used, oldest first. Facts are left out, since every prompt has them."""
    with enter(memory) as access:
        access.require_person()
        check_query(substring)
        wanted = access.narrowed(substring, **filters)
        if wanted.pinned:
            return Page((), 0)
        return access.ledger.entries.never_used(replace(wanted, pinned=False), limit)


def use(memory: Client, limit: int) -> Use:
    with enter(memory) as access:
        access.require_person()
        contents, entries = snapshot.contents_for(access), access.ledger.entries
        notes = Filter(access.view, pinned=False)
        return Use(
            workspace=access.workspace.path if access.workspace else "",
            snapshot=rules.render(contents, access.config),
            facts=len(contents.facts),
            titles=len(contents.notes),
            notes=entries.count(notes),
            notes_with_paths=len(entries.with_paths(access.view)),
            lately=entries.used_since(Filter(access.view), now() - LATELY_DAYS * DAY, limit),
            never=never_used(memory, limit),
            review_steps=access.ledger.learning.review_steps(access.view.workspaces or ()),
        )
