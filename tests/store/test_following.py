"""A vault keeps its ledger when it moves, and what a damaged ledger knows is saved."""

import random
import shutil

import pytest

from tests.checks import file_of, files_holding, ledger_path, refused, texts
from tests.cli.conftest import wellkept  # noqa: F401 (a fixture)
from tests.service.test_outside_edits import edit
from tests.store.test_released_formats import FIXTURES, OWNER, STORED
from wellkept import Draft, Memory
from wellkept.rules.operations import Add


@pytest.fixture
def person(open_memory):
    return lambda **config: open_memory(config, kind="person", roams=True)


@pytest.fixture
def vault(person, open_memory):
    """One with history, a waiting proposal, a no, and a hand edit that is not approved."""
    with person() as owner, open_memory(approver=None, session="s") as agent:
        owner.replace("8080", owner.add("The port is 8080").text.replace("8080", "9090"))
        agent.snapshot()
        agent.submit(Add(Draft(text="Likes tea", pinned=True)))
        owner.dismiss(agent.submit(Add(Draft(text="Likes jazz", pinned=True))).proposal.id)
        edit(file_of(owner, owner.save("Deploys", "Approved text")), "Approved", "Tampered")
        return owner.vault


def state(owner):
    waiting = [sorted(each.plan.changes[0].entry.text for each in owner.inbox(dismissed=no)) for no in (0, 1)]
    versions = [row.change.after.text for row in owner.log(owner.query("port").entries[0].id)]
    return texts(owner), waiting, versions, owner.missing(), owner.verify()


WHOLE = (
    ["Approved text", "The port is 9090"],
    [["Likes tea", "Tampered text"], ["Likes jazz"]],
    ["The port is 9090", "The port is 8080"],
    [],
    [],
)


def move_visible(source, target):
    target.mkdir()
    for path in [each for each in source.iterdir() if each.name[0] != "."]:
        shutil.move(path, target)


def copy_visible(source, target):
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(".*"))


@pytest.mark.parametrize("looked_first", [False, True])
@pytest.mark.parametrize("move", [shutil.move, shutil.copytree, move_visible, copy_visible])
def test_the_ledger_follows(vault, person, tmp_path, move, looked_first):
    target = tmp_path / "云盘 vault"
    if looked_first:
        with person(vaultPath=str(target)) as early:
            assert texts(early) == []
    move(vault, target)
    for _start in range(2):
        with person(vaultPath=str(target)) as owner:
            assert (state(owner), owner.notices()) == (WHOLE, [])


def test_the_old_place_says_where_it_went_and_it_may_come_back(vault, person, tmp_path):
    shutil.move(vault, tmp_path / "new")
    person(vaultPath=str(tmp_path / "new")).close()
    with refused("VAULT_MISSING") as caught:
        person()
    assert str(tmp_path / "new") in caught.value.message
    shutil.move(tmp_path / "new", vault)
    assert state(person()) == WHOLE


def test_a_copy_goes_its_own_way_and_purge_names_its_ledger(vault, person, tmp_path):
    copy = person(vaultPath=str(shutil.copytree(vault, tmp_path / "trial")))
    purged = copy.purge(copy.query("port").entries[0].id)
    assert state(person()) == WHOLE
    assert any(sentence.endswith("ledger.db") for sentence in purged.beyond_reach)


@pytest.mark.parametrize("then", ["moved on", "moved back", "restored from before the copy"])
def test_a_copy_whose_original_is_gone_keeps_its_own_ledger(vault, person, tmp_path, then):
    place, backup = (shutil.copytree(vault, tmp_path / name) for name in ("copy", "backup"))
    with person(vaultPath=str(place)) as owner:
        shutil.rmtree(vault)
        owner.add("Since the copy")
    if then == "restored from before the copy":
        shutil.rmtree(place)
        shutil.move(backup, place)
    else:
        place = shutil.move(place, vault if then == "moved back" else tmp_path / "third")
    for _start in range(2):
        with person(vaultPath=str(place)) as owner:
            known = [*texts(owner), *(entry.text for entry in owner.missing())]
            assert ("Since the copy" in known, owner.waiting()) == (True, 2)


def test_a_salvaged_entry_whose_file_is_gone_is_not_served(vault, person, home):
    with person() as owner:
        gone = file_of(owner, owner.add("Deleted since"))
    gone.unlink()
    ledger_path(home).rename(ledger_path(home).with_name("ledger.db.damaged"))
    owner = person()
    assert (texts(owner), [entry.text for entry in owner.missing()]) == (WHOLE[0], ["Deleted since"])


def test_a_ledger_at_db_path_follows_too(person, tmp_path):
    with person(dbPath="own.db") as owner:
        owner.add("Likes tea")
    shutil.move(owner.vault, tmp_path / "new")
    moved = person(dbPath="own.db", vaultPath=str(tmp_path / "new"))
    assert [row.event.action for row in moved.log()] == ["add"]


def test_a_vault_that_was_moved_before_the_upgrade_is_known_by_its_files(home, tmp_path):
    shutil.copytree(FIXTURES / "home-1-synced", home)
    shutil.move(home / "memory-vault", tmp_path / "new")
    with Memory(home, caller=OWNER, config={"vaultPath": str(tmp_path / "new")}) as owner:
        assert (texts(owner), owner.waiting(), owner.verify()) == (STORED, 6, [])


@pytest.mark.parametrize("fate", ["deleted", "emptied", "garbage"])
def test_a_lost_ledger_launders_no_edit(vault, person, home, wellkept, fate):  # noqa: F811
    ledger = ledger_path(home)
    ledger.unlink() if fate == "deleted" else ledger.write_bytes(b"garbage" * 999 * (fate == "garbage"))
    if fate == "garbage":
        assert "wellkept repair" in wellkept("list", status=1).err
        assert "could be saved: 0" in wellkept("repair").err
    owner = person()
    assert texts(owner) == ["The port is 9090"]
    assert [each.plan.changes[0].entry.text for each in owner.inbox()] == ["Tampered text"]


def test_all_that_a_ledger_set_aside_knows_is_saved(vault, person, home):
    ledger = ledger_path(home)
    ledger.rename(ledger.with_name("ledger.db.damaged"))
    owner = person()
    assert state(owner) == WHOLE
    assert "9090" in owner.snapshot_given("s") and "damaged" in owner.notices()[0]
    owner.purge(owner.query("port").entries[0].id)
    assert files_holding(home, "port is 9090") == []


def test_a_sound_ledger_is_not_repaired(vault, person, wellkept):  # noqa: F811
    assert not wellkept("repair", "--json").json["repaired"]
    assert state(person()) == WHOLE


@pytest.mark.parametrize("seed", range(12))
def test_after_any_damage_repair_serves_approved_text_and_loses_no_file(vault, person, home, wellkept, seed):  # noqa: F811
    with person() as owner:
        owner.seed(Draft(text=f"note {number} " * 40) for number in range(80))
        approved = texts(owner)
    chance, data = random.Random(seed), bytearray((ledger := ledger_path(home)).read_bytes())
    for page in chance.sample(range(len(data) // 4096), 6):
        data[page * 4096 : (page + 1) * 4096] = chance.randbytes(4096)
    ledger.write_bytes(data[: len(data) // 2] if seed % 4 == 3 else data)
    wellkept("repair")
    owner = person()
    assert set(approved) - {"Approved text"} <= set(texts(owner)) <= set(approved)
    assert (
        "Tampered text" in [each.plan.changes[0].entry.text for each in owner.inbox()],
        owner.verify(),
    ) == (True, [])


def test_a_lost_vault_is_written_again_on_request(vault, person, wellkept):  # noqa: F811
    shutil.rmtree(vault)
    assert "missing restore" in wellkept("missing", status=1).err
    wellkept("missing", "restore", "--all-workspaces")
    assert texts(person()) == WHOLE[0]
