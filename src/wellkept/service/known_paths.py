"""The `paths` of all notes in a home, read without opening the store.

They serve only to tell that a file brings no note. Who may see a note is decided later, by `Memory`.
"""

# ruff: noqa: PTH113, PTH118, PTH208 (see home.py)

import os

from wellkept.home import cached_settings, own_folder
from wellkept.store.ledger.peek import path_patterns


def known_paths(home: str) -> list[str] | None:
    """The patterns of every vault and workspace. None if only the opened store can tell."""
    settings, folder = cached_settings(home), own_folder(home)
    # New settings may name a vault that has no ledger yet, and `dbPath` puts the ledger elsewhere.
    if not settings or b'"dbPath":' in settings:
        return None
    try:
        usual = [os.path.join(folder, name, "ledger.db") for name in os.listdir(folder)]
    except OSError:
        return None
    found = [path_patterns(ledger) for ledger in usual if os.path.isfile(ledger)]
    return None if not found or None in found else [each for patterns in found for each in patterns or ()]
