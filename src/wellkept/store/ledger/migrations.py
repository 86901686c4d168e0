"""Bringing a ledger to the newest format, with one SQL file for each step."""

from pathlib import Path

import apsw

from wellkept.store import database
from wellkept.store.ledger.entries import text_hash

VERSION = 3


def migrate(db: apsw.Connection) -> None:
    """All steps are one transaction, so a crash leaves the old format, and no step runs twice."""
    if db.pragma("user_version") >= VERSION:
        return
    db.create_scalar_function("text_hash", _text_hash, 1)
    with database.transaction(db):
        old = db.pragma("user_version")
        for version in range(old + 1, VERSION + 1):
            db.execute(Path(__file__).with_name(f"format-{version}.sql").read_text(encoding="utf-8"))
        if old:  # a new ledger has no rows to convert
            from wellkept.store.ledger.upgrades import STEPS

            # These come after all the SQL, because they use today's code, which knows only today's tables.
            for version, step in STEPS.items():
                if version > old:
                    step(db)
        db.pragma("user_version", VERSION)


def _text_hash(*texts: object) -> int | None:
    return text_hash(texts[0]) if isinstance(texts[0], str) else None
