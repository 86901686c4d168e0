"""A folder's checksum has to change whenever one of its files does."""

import random
from types import SimpleNamespace

from wellkept.store.ledger.file_states import checksum_of
from wellkept.store.vault import vault


def test_on_windows_a_swap_of_two_names_changes_the_checksum(monkeypatch):
    monkeypatch.setattr(vault, "sys", SimpleNamespace(platform="win32"))
    chance = random.Random(1)

    def checksum(paths, signatures):
        return checksum_of(dict(zip(paths, map(vault._at, paths, signatures), strict=True)))

    for number in range(500):
        paths = [f"global/deploys-{number}.md", f"global/其他-{number}.md"]
        signatures = [chance.getrandbits(63) for _path in paths]
        assert checksum(paths, signatures) != checksum(paths, signatures[::-1])
