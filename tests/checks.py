"""Assertions that several test files share."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from wellkept import WellkeptError


@contextmanager
def refused(code, **details):
    with pytest.raises(WellkeptError) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message
    assert {key: caught.value.details.get(key) for key in details} == details


def texts(memory):
    return sorted(entry.text for entry in memory.list().entries)


def files_holding(folder, text):
    """Every file below a folder that has the text in its bytes or its name."""
    needle = text.lower()
    return [
        path
        for path in folder.rglob("*")
        if needle in path.name.lower() or (path.is_file() and needle.encode() in path.read_bytes().lower())
    ]


def vault_files(memory):
    return {path.relative_to(memory.vault): path.read_bytes() for path in memory.vault.rglob("*.md")}


def ledger_path(home):
    return next((home / "wellkept").glob("*/ledger.db"))


def file_of(memory, entry):
    return Path(memory.record(memory.get(entry.id, archived=True, recall=False))["path"])


def delete(owner, entry):
    """Remove an entry's file, and confirm that it was meant."""
    file_of(owner, entry).unlink()
    owner.confirm_deleted([entry.id])
