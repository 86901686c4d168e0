"""Bringing a ledger to the newest format: for each step an SQL file, and what SQL cannot do."""

from collections.abc import Callable
from pathlib import Path

import apsw
from msgspec.structs import replace

from wellkept.model import Origin
from wellkept.rules.markdown.documents import is_same_file
from wellkept.store import database
from wellkept.store.ledger.entries import Entries, text_hash
from wellkept.store.ledger.proposals import Proposals

VERSION = 2


def migrate(db: apsw.Connection) -> None:
    """It is one transaction, so a kill leaves the old format, and a second process finds nothing to do."""
    if db.pragma("user_version") >= VERSION:
        return
    db.create_scalar_function("text_hash", _text_hash, 1)
    with database.transaction(db):
        for version in range(db.pragma("user_version") + 1, VERSION + 1):
            db.execute(Path(__file__).with_name(f"format-{version}.sql").read_text(encoding="utf-8"))
            if version in _FINISHING:
                _FINISHING[version](db)
            db.pragma("user_version", version)


def _text_hash(*texts: object) -> int | None:
    return text_hash(texts[0]) if isinstance(texts[0], str) else None


def _refile_proposals(db: apsw.Connection) -> None:
    """Format 1 told a plan's origin by its source, and folded texts that were merely alike into one item."""
    origins: dict[str, Origin] = {"summary": "summary", "import": "import", "sync": "sync"}
    proposals, entries = Proposals(db), Entries(db)
    for plan in (proposal.plan for proposal in proposals.everything()):
        origin = "outside-edit" if plan.caller.source == "editor" else origins.get(plan.action, "call")
        proposals.rewrite(replace(plan, origin=origin))
        # There, a no to a change ended with the version that it was to change.
        for change in plan.changes if proposals.get(plan.id, dismissed=True) else ():
            if change.before and not is_same_file(entries.get(change.entry.id), change.before):
                proposals.unmark(plan.id, change.entry.id)


_FINISHING: dict[int, Callable[[apsw.Connection], None]] = {2: _refile_proposals}
