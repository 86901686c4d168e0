import random
import subprocess
import sys
import threading
from contextlib import closing

import apsw
import pytest
from msgspec.structs import replace

from wellkept.model import Entry
from wellkept.rules.visibility import EVERYTHING, View
from wellkept.search.text.query import parse
from wellkept.store.index import blocks
from wellkept.store.index.index import Index

SHOP = View(frozenset({"", "shop"}), frozenset({""}))


class Log:
    """A list of changes, served as the ledger serves its own."""

    def __init__(self, *texts, token="one"):
        self.changes = []
        self.token = token
        for number, text in enumerate(texts):
            self.put(str(number), text)

    def put(self, entry_id, text, **fields):
        entry = Entry(id=entry_id, title="", text=text, workspace="shop")
        self.changes.append((entry_id, replace(entry, **fields)))

    def head(self):
        return len(self.changes), self.token

    def token_at(self, seq):
        return self.token if seq <= len(self.changes) else None

    def count_since(self, seq):
        return len(self.changes) - seq

    def changed_since(self, seq):
        return reversed(dict(self._newest_first(seq)).items())

    def _newest_first(self, seq):
        latest = dict(self.changes[seq:])
        return ((entry_id, latest[entry_id]) for entry_id, _entry in reversed(self.changes[seq:]))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache" / "ledger.db.index"


@pytest.fixture
def index(path):
    with closing(Index(path)) as opened:
        yield opened


def ids(index, log, query, view=SHOP):
    index.catch_up(log)
    return [entry_id for entry_id, _score in index.search(query, view, 10)]


def test_a_title_outweighs_a_tag_and_a_tag_the_body(index):
    log = Log()
    log.put("title", "some plain words here", title="pnpm", tags=("other",))
    log.put("tag", "some plain words here", title="other", tags=("pnpm",))
    log.put("body", "some plain words pnpm", title="other", tags=("other",))
    assert ids(index, log, "pnpm") == ["title", "tag", "body"]


def test_what_a_caller_cannot_see_changes_no_score(index):
    log = Log("deploy with pnpm", "deploy on Fridays", "kubernetes")
    queries = ["deploy pnpm", "kuberentes", "depl"]
    index.catch_up(log)
    alone = [index.search(query, SHOP, 10) for query in queries]
    for number in range(20):
        log.put(f"blog{number}", "pnpm kuberentes depl", workspace="blog")
        log.put(f"private{number}", "pnpm kuberentes depl", preset="writer")
    index.catch_up(log)
    assert [index.search(query, SHOP, 10) for query in queries] == alone
    assert all(alone)
    assert len(ids(index, log, "pnpm", EVERYTHING)) == 10


@pytest.mark.parametrize("seed", range(3))
def test_an_index_kept_through_many_changes_answers_like_a_new_one(index, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(blocks, "BLOCK_SLOTS", 64)
    monkeypatch.setattr(blocks, "RECOUNT_EVERY", 16)
    chance = random.Random(seed)
    words = ["deploy", "deployer", "test", "port", "测试", "测量", "部署", "试用"]
    log = Log()
    for _step in range(400):
        entry_id = str(chance.randrange(120))
        if chance.random() < 0.2:
            log.changes.append((entry_id, None))
        else:
            text = " ".join(chance.choices(words, k=chance.randint(1, 14)))
            log.put(entry_id, text, workspace=chance.choice(["", "shop", "shop"]))
        if chance.random() < 0.3:
            assert ids(index, log, "zebra") == []
    index.catch_up(log)
    with closing(Index(tmp_path / "new")) as new:
        new.catch_up(log)
        for query in [*words, "部署测试 deploy"]:
            assert index.search(query, SHOP, 10) == new.search(query, SHOP, 10) != []


def test_a_match_is_as_strong_as_before_once_long_entries_are_gone(index):
    log = Log("pnpm install", "yarn")

    def strength():
        index.catch_up(log)
        [(_id, match)] = index.matches(parse("pnpm"), SHOP, 10)
        return match.strength / match.score

    before = strength()
    log.put("long", "filler " * 1000)
    assert strength() < before
    log.changes.append(("long", None))
    assert strength() == before


def test_another_ledger_is_indexed_afresh(index):
    assert ids(index, Log("pnpm"), "pnpm") == ["0"]
    assert ids(index, Log("yarn", "pnpm", token="two"), "pnpm") == ["1"]


@pytest.mark.parametrize("spoil", [lambda data: b"junk" * 999, lambda data: data[:5000], lambda data: b""])
def test_a_damaged_file_is_rebuilt(index, path, spoil):
    log = Log("pnpm", "yarn")
    index.catch_up(log)
    index.close()
    damaged = spoil(path.read_bytes())
    path.write_bytes(damaged)
    path.with_name(path.name + "-wal").unlink(missing_ok=True)
    assert ids(index, log, "yarn") == ["1"]
    index.close()
    assert path.read_bytes() != damaged


def test_a_file_deleted_while_open_comes_back(index, path):
    log = Log("pnpm")
    index.catch_up(log)
    if sys.platform == "win32":  # it refuses to delete an open file
        index.close()
    path.unlink()
    log.put("new", "yarn")
    assert ids(index, log, "yarn") == ["new"]
    assert path.exists()


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_reader_that_may_not_write_still_gives_current_answers(index, path, on_disk):
    log = Log("pnpm")
    if on_disk:
        index.catch_up(log)
        index.close()
    before = path.read_bytes() if on_disk else None
    log.put("new", "pnpm again")
    with closing(Index(path, read_only=True)) as reader:
        assert sorted(ids(reader, log, "pnpm")) == ["0", "new"]
    assert (path.read_bytes() if path.exists() else None) == before


def test_one_connection_sees_what_another_indexed(index, path):
    log = Log("pnpm")
    assert ids(index, log, "pnpm") == ["0"]
    log.put("0", "yarn")
    with closing(Index(path)) as other:
        assert ids(other, log, "yarn") == ["0"]
    assert (ids(index, log, "pnpm"), ids(index, log, "yarn")) == ([], ["0"])


def test_processes_that_start_together_all_answer(path, pytestconfig):
    program = """
import sys
from pathlib import Path
from tests.store.test_index import Index, Log, ids
log, index = Log(), Index(Path(sys.argv[1]))
for number in range(60):
    log.put(str(number), f"note {number}")
    assert ids(index, log, str(number))[0] == str(number)
"""
    command = [sys.executable, "-c", program, str(path)]
    racers = [subprocess.Popen(command, cwd=pytestconfig.rootpath) for _racer in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]


def test_scrubbing_leaves_no_word_behind(index, path):
    log = Log("zanzibar", "pnpm")
    index.catch_up(log)
    log.changes.append(("0", None))
    with closing(Index(path)) as other:
        other.catch_up(log)
        index.scrub(log)
        assert not any(b"zanzibar" in file.read_bytes() for file in path.parent.iterdir())
        assert ids(other, log, "pnpm") == ["1"]


def test_a_word_is_guessed_for_as_long_as_any_entry_in_view_has_it(index, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SLOTS", 2)
    log = Log("kubernetes", "yarn", "kubernetes again", "kuberenets")
    log.put("blog", "kubernetes", workspace="blog")
    assert ids(index, log, "kuberenets") == ["3"]
    log.changes += [("3", None), ("0", None)]
    assert ids(index, log, "kuberenets") == ["2"]
    log.changes.append(("2", None))
    assert ids(index, log, "kuberenets") == []
    assert "kubernet" not in blocks.Blocks(index._open(), SHOP).vocabulary()
    assert ids(index, log, "kuberenets", EVERYTHING) == ["blog"]


def test_an_index_of_another_format_leaves_no_word_behind(index, path):
    path.parent.mkdir()
    with closing(apsw.Connection(str(path))) as db:
        db.execute(
            "CREATE TABLE other (word); INSERT INTO other VALUES ('zanzibar'); PRAGMA user_version = 1"
        )
    assert len(ids(index, Log("pnpm install"), "pnpm")) == 1
    assert not any(b"zanzibar" in file.read_bytes() for file in path.parent.glob(f"{path.name}*"))


def test_scrubbing_waits_for_another_connections_checkpoint(index, path):
    log, waiting, may_go_on = Log("zanzibar"), threading.Event(), threading.Event()
    ids(index, log, "zanzibar")
    with closing(apsw.Connection(str(path))) as writer, closing(apsw.Connection(str(path))) as other:
        # A checkpoint that waits for a writer keeps the lock that all checkpoints need.
        writer.execute("BEGIN IMMEDIATE")
        other.set_busy_handler(lambda _attempt: waiting.set() or not may_go_on.wait())
        checkpoint = threading.Thread(target=lambda: other.execute("PRAGMA wal_checkpoint(FULL)").fetchall())
        checkpoint.start()
        waiting.wait()
        writer.execute("ROLLBACK")
        threading.Timer(0.3, may_go_on.set).start()
        index.scrub(log)
        checkpoint.join()
    assert not any(b"zanzibar" in file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
