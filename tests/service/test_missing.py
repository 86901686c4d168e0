"""A file that goes missing is withheld, never deleted."""

import shutil

import pytest

from tests.checks import file_of, files_holding, refused, texts, vault_files
from wellkept import Draft
from wellkept.rules.operations import Update


@pytest.fixture
def fact(owner):
    owner.add("Likes tea")
    return owner.add("Never force-push")


def remove(file):
    file.unlink()


def evict(file):
    file.rename(file.with_name(f".{file.name}.icloud"))


def trash(file):
    (folder := file.parents[2] / ".trash").mkdir()
    file.rename(folder / file.name)


@pytest.mark.parametrize("accident", [remove, evict, trash])
def test_it_is_withheld_and_nobody_is_said_to_have_decided(open_memory, owner, fact, accident):
    content = (file := file_of(owner, fact)).read_bytes()
    accident(file)
    agent = open_memory(session="s")
    assert (texts(agent), agent.search("force"), agent.query("force").total) == (["Likes tea"], [], 0)
    assert "force" not in agent.snapshot()
    with refused("ENTRY_NOT_FOUND"):
        agent.get(fact.id)
    event = owner.log(fact.id)[0].event
    assert (event.action, event.decided_by, event.actor) == ("missing", None, "agent")
    assert ([each.id for each in owner.missing()], owner.waiting(), owner.verify()) == ([fact.id], 0, [])
    owner.recover()
    assert (file.read_bytes(), len(texts(agent)), owner.missing()) == (content, 2, [])


@pytest.mark.parametrize("gone", ["projects", "projects/*", "*"])
def test_any_number_come_back_in_one_step(owner, fact, gone):
    owner.seed(Draft(text=f"note {number}") for number in range(60))
    before = vault_files(owner)
    for path in (each for each in owner.vault.glob(gone) if each.is_dir()):
        shutil.rmtree(path)
    assert (texts(owner), len(owner.missing())) == ([], 62)
    assert len(owner.recover().changes) == 62
    assert (vault_files(owner), owner.verify()) == (before, [])
    assert list(owner.vault.glob("projects/*/project.json"))


@pytest.mark.parametrize("way", ["restore", "undo"])
def test_the_usual_commands_bring_it_back_too(owner, fact, way):
    file_of(owner, fact).unlink()
    owner.restore(fact.short_id) if way == "restore" else owner.undo()
    assert texts(owner) == ["Likes tea", "Never force-push"]


def test_confirming_deletes_and_can_be_undone(owner, fact):
    file_of(owner, fact).unlink()
    owner.confirm_deleted()
    assert (owner.missing(), owner.log(fact.id)[0].event.decided_by) == ([], "person")
    owner.undo()
    assert (len(texts(owner)), owner.verify()) == (2, [])


def test_only_the_person_settles_it(agent, owner, fact):
    file_of(owner, fact).unlink()
    for attempt in (agent.recover, agent.confirm_deleted, agent.missing):
        with refused("OWNER_ONLY"):
            attempt()


def test_a_file_that_returns_has_changed_nothing(unattended, owner, fact):
    waiting = unattended.submit(Update(fact.id, text="Never force-push to main")).proposal
    content = (file := file_of(owner, fact)).read_bytes()
    file.unlink()
    with refused("STALE_PLAN", reason="missing"):
        owner.approve(waiting.id)
    file.write_bytes(content)
    assert (owner.get(fact.id).version, owner.missing()) == (1, [])
    owner.approve(waiting.id)
    owner.undo()
    assert owner.undo().changes[0].before.id == fact.id


@pytest.mark.parametrize("folder", ["", "later"])
def test_dismissing_a_file_that_came_back_edited_puts_the_approved_text_back(agent, owner, fact, folder):
    content = (file := file_of(owner, fact)).read_bytes()
    file.unlink()
    assert texts(agent) == ["Likes tea"]
    (file := file.parent / folder / file.name).parent.mkdir(exist_ok=True)
    file.write_bytes(content.replace(b"Never", b"Always"))
    assert texts(agent) == ["Likes tea", "Never force-push"]
    owner.dismiss(owner.inbox()[0].id)
    assert (file.read_bytes(), owner.verify()) == (content, [])


def test_a_missing_fact_keeps_its_room(open_memory):
    owner = open_memory({"budgets": {"user": {"workspace": 20}}}, kind="person")
    file_of(owner, owner.add("Never force-push")).unlink()
    with refused("BUDGET_EXCEEDED", used=16):
        owner.add("Likes tea")
    assert owner.usage("user", "workspace").used == 16
    assert owner.recover().changes


def test_a_backup_takes_back_no_decision(owner, fact, tmp_path):
    shutil.copytree(owner.vault, tmp_path / "backup")
    owner.forget(fact.id)
    shutil.rmtree(owner.vault)
    shutil.copytree(tmp_path / "backup", owner.vault)
    assert (texts(owner), owner.everywhere().waiting()) == (["Likes tea"], 1)


def test_a_confirmed_deletion_is_not_taken_back_by_a_copy(agent, owner, fact):
    content = (file := file_of(owner, fact)).read_bytes()
    file.unlink()
    owner.confirm_deleted()
    file.write_bytes(content)
    assert (texts(agent), owner.waiting()) == (["Likes tea"], 1)


def test_purging_it_spares_the_file_that_took_its_name(owner, home, fact):
    file, other = file_of(owner, fact), owner.save("Other", "Something else")
    file_of(owner, other).replace(file)
    assert [each.id for each in owner.missing()] == [fact.id]
    owner.purge(fact.id)
    assert (texts(owner), owner.verify()) == (["Likes tea", "Something else"], [])
    assert files_holding(home, "Never force") == []
