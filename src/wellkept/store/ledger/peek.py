"""One question that the file hook puts to a ledger without opening the store, which is slow to load."""

from contextlib import closing

import apsw


def path_patterns(ledger: str) -> list[str] | None:
    """The `paths` of all live entries. None if the ledger cannot be read as it is."""
    sql = "SELECT DISTINCT value FROM entries INDEXED BY entries_with_paths, json_each(paths)"
    try:
        with closing(apsw.Connection(ledger, flags=apsw.SQLITE_OPEN_READONLY)) as db:
            return [str(row[0]) for row in db.execute(f"{sql} WHERE paths IS NOT NULL AND state = 'live'")]
    except (ValueError, apsw.Error):
        return None
