import shutil
from contextlib import closing

import apsw
import pytest

from tests.checks import ledger_path, refused, texts, vault_files
from tests.platforms import not_on_windows
from wellkept import Memory


@pytest.fixture
def stored(open_memory):
    with open_memory() as memory:
        memory.add("a fact")
        memory.forget(memory.save("Old", "archived").id)
        memory.search(memory.save("Note", "a note").text)
        return memory


def test_a_corrupt_ledger_says_how_to_recover_and_that_works(stored, home, open_memory):
    ledger_path(home).write_bytes(b"not a database" * 1000)
    with refused("STORE_CORRUPT") as caught:
        open_memory()
    assert "wellkept repair" in caught.value.message
    ledger_path(home).unlink()
    memory = open_memory()
    assert (texts(memory), len(memory.search("note"))) == (["a fact", "a note"], 1)
    assert memory.restore(memory.list(archived=True).entries[0].id).text == "archived"


def test_a_newer_ledger_is_refused(stored, home, open_memory):
    with closing(apsw.Connection(str(ledger_path(home)))) as db:
        db.pragma("user_version", 99)
    with refused("STORE_UNSUPPORTED_VERSION"):
        open_memory()


@not_on_windows("it lets nobody delete an open ledger")
def test_a_running_process_survives_the_loss_of_its_state(agent, open_memory, home):
    agent.search(agent.add("apples").text)
    shutil.rmtree(home / "wellkept")
    owner = open_memory(kind="person")
    agent.add("pears")
    assert (texts(owner), len(agent.search("apples pears")), owner.verify()) == (["apples", "pears"], 2, [])


@pytest.mark.parametrize("damage", [b"", b"garbage" * 1000, None])
def test_the_index_holds_nothing_of_its_own(stored, home, open_memory, damage):
    with open_memory(kind="person") as memory:
        before = memory.search("a note fact")
    [index] = home.glob("wellkept/*/*.index")
    index.unlink() if damage is None else index.write_bytes(damage)
    assert open_memory(kind="person").search("a note fact") == before != []


@pytest.mark.parametrize("leave_mount_point", [False, True])
def test_a_missing_vault_is_an_error_not_a_deletion(agent, open_memory, tmp_path, leave_mount_point):
    agent.add("kept")
    agent.vault.rename(tmp_path / "away")
    if leave_mount_point:
        agent.vault.mkdir()
    for attempt in (open_memory, agent.list, lambda: agent.add("new")):
        with refused("VAULT_MISSING"):
            attempt()
    if leave_mount_point:
        agent.vault.rmdir()
    (tmp_path / "away").rename(agent.vault)
    assert texts(agent) == ["kept"]


def test_a_ledger_belongs_to_one_vault(open_memory):
    open_memory({"dbPath": "shared.db"}).add("first vault")
    with refused("STORE_MISMATCH"):
        open_memory({"dbPath": "shared.db", "vaultPath": "second"})
    assert texts(open_memory({"vaultPath": "second"})) == []


def test_another_programs_database_is_refused_untouched(home, tmp_path):
    (tmp_path / "theirs").mkdir()
    theirs = tmp_path / "theirs" / "memory.db"
    with closing(apsw.Connection(str(theirs))) as db:
        db.execute("PRAGMA journal_mode = WAL; CREATE TABLE entries (text)").fetchall()
    before = theirs.read_bytes()
    with refused("STORE_MISMATCH") as caught:
        Memory(home, config={"dbPath": str(theirs)})
    assert "wellkept import" in caught.value.message
    assert (theirs.read_bytes(), list(theirs.parent.iterdir())) == (before, [theirs])


def test_a_home_moves_with_its_history(stored, home, workspace, tmp_path):
    shutil.copytree(home, tmp_path / "新 家")
    with Memory(tmp_path / "新 家", workspace=workspace) as moved:
        assert "adopt" not in {row.event.action for row in moved.log()}
        assert (vault_files(moved), moved.waiting()) == (vault_files(stored), 0)


def test_read_only_sees_current_memory_and_changes_nothing(home, workspace, open_memory):
    with Memory(home, workspace=workspace, read_only=True) as reader:
        assert (texts(reader), home.exists()) == ([], False)
        open_memory().add("written meanwhile")
        assert [hit.text for hit in reader.search("meanwhile")] == ["written meanwhile"]
        with refused("STORE_READ_ONLY"):
            reader.add("no")
