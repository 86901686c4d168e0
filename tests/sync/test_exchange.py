"""Two homes and a bare repository: what travels, what waits, and what a conflict keeps."""

import random

import pytest

from tests.checks import delete, refused
from tests.platforms import as_stored, remove_tree
from tests.sync.machines import Machine, Remote
from wellkept import Caller, Memory
from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.guard import guarded
from wellkept.service.sync.exchange import sync
from wellkept.service.workspaces import links


def test_what_arrives_waits_as_one_batch_and_the_push_does_not(laptop, desktop, remote):
    laptop.save("Releases", "Tag from main.", "workspace")
    laptop.memory.add("用中文回答", scope="user-global")
    desktop.save("Tests", "Run make test.")
    assert laptop.sync().sent == 2

    report = desktop.sync()

    assert (report.sent, report.incoming, report.outcome) == (1, 2, "waiting")
    assert "Run make test." in remote.text() and "Tag from main." in remote.text()
    assert desktop.texts() == ["Run make test."]
    assert "用中文回答" not in desktop.memory.snapshot()
    assert len(list(desktop.memory.vault.rglob("*.md"))) == 1
    (batch,) = desktop.memory.inbox()
    assert (batch.plan.caller.source, batch.plan.caller.kind) == ("sync", "agent")
    desktop.memory.approve(batch.id)
    assert desktop.texts() == ["Run make test.", "Tag from main.", "用中文回答"]
    assert desktop.memory.verify() == []


def test_syncing_again_adds_no_batch_and_no_commit(laptop, desktop, remote):
    laptop.save("One", "first")
    laptop.sync()
    first, head = desktop.sync(), remote.head()
    assert desktop.sync().change == first.change
    assert (laptop.sync().sent, remote.head()) == (0, head)
    laptop.save("Two", "second")
    laptop.sync()
    desktop.sync()
    (batch,) = desktop.inbox()
    assert len(batch.plan.changes) == 2


def test_only_approved_text_is_sent(laptop, remote):
    note = laptop.save("Port", "The port is 8080.")
    file = laptop.memory.vault / note.path
    file.write_text(file.read_text(encoding="utf-8").replace("8080", "UNAPPROVED"), encoding="utf-8")
    file.with_name("stray.md").write_text("UNAPPROVED too", encoding="utf-8")
    with Memory(laptop.home, workspace=laptop.project) as agent, pytest.raises(WellkeptError):
        agent.add("UNAPPROVED as well")
    laptop.sync()
    assert "8080" in remote.text() and "UNAPPROVED" not in remote.history()
    assert "UNAPPROVED" in file.read_text(encoding="utf-8")


def test_edits_archiving_restoring_and_deleting_all_travel(laptop, desktop, shared):
    steps = [
        (lambda: laptop.memory.update(shared.id, body="9090"), ["9090"], []),
        (lambda: laptop.memory.forget(shared.id), [], ["9090"]),
        (lambda: laptop.memory.restore(shared.id), ["9090"], []),
        (lambda: delete(laptop.memory, shared), [], []),
    ]
    for change, live, archived in steps:
        change()
        assert laptop.sync().sent == 1
        assert desktop.accept().conflicts == []
        assert (desktop.texts(), desktop.texts(archived=True)) == (live, archived)


def test_an_edit_after_approving_is_no_conflict(laptop, desktop, shared):
    desktop.memory.update(shared.id, body="9090")
    assert desktop.sync().conflicts == []
    laptop.memory.approve(laptop.sync().change, text="9191")
    assert laptop.sync().conflicts == []
    desktop.accept()
    assert desktop.texts() == laptop.texts() == ["9191"]


@pytest.mark.parametrize("verdict", ["wait", "dismiss", "undo"])
def test_what_is_not_taken_here_stays_on_the_remote(laptop, desktop, shared, remote, verdict):
    laptop.memory.update(shared.id, body="The port is 9090.")
    laptop.save("New", "from the laptop")
    laptop.sync()
    batch = desktop.sync().change
    if verdict == "dismiss":
        desktop.memory.dismiss(batch)
    elif verdict == "undo":
        desktop.memory.approve(batch)
        desktop.memory.undo()
    desktop.save("Mine", "from the desktop")
    assert desktop.sync().sent == 1
    assert all(text in remote.text() for text in ("9090", "from the laptop", "from the desktop"))
    assert len(desktop.inbox()) == (verdict == "wait")
    assert desktop.texts() == ["The port is 8080.", "from the desktop"]


def test_a_dismissal_holds_while_new_changes_are_offered_and_can_be_lifted(laptop, desktop):
    laptop.save("One", "unwanted")
    laptop.sync()
    dismissed = desktop.memory.dismiss(desktop.sync().change)
    laptop.save("Two", "wanted")
    laptop.sync()
    assert (desktop.accept().dismissed, desktop.texts()) == (1, ["wanted"])
    desktop.memory.lift(dismissed.id)
    desktop.accept()
    assert desktop.texts() == ["unwanted", "wanted"]


def test_a_conflict_keeps_both_sides_on_both_machines(laptop, desktop, shared, remote):
    laptop.memory.update(shared.id, body="The port is 9090.")
    desktop.memory.update(shared.id, body="The port is 7070.")
    laptop.sync()
    report = desktop.sync()
    assert [entry.id for entry in report.conflicts] == [shared.id]
    assert "9090" in remote.text() and "7070" in remote.text() and "<<<<" not in remote.history()
    assert desktop.texts() == ["The port is 7070."]
    assert desktop.accept().change == report.change
    laptop.accept()
    assert laptop.texts() == desktop.texts() == ["The port is 7070.", "The port is 9090."]
    assert laptop.texts(tag="conflict") == ["The port is 7070."]


def test_of_two_conflicting_facts_one_stays_in_the_prompt(laptop, desktop):
    fact = laptop.memory.add("Uses npm", scope="user-global")
    laptop.sync()
    desktop.accept()
    laptop.memory.update(fact.id, body="Uses pnpm")
    desktop.memory.update(fact.id, body="Uses yarn")
    laptop.sync()
    desktop.accept()
    assert (desktop.texts(pinned=True), desktop.texts(pinned=False)) == (["Uses pnpm"], ["Uses yarn"])


@pytest.mark.parametrize("first", ["editor", "remover"])
@pytest.mark.parametrize("removal", ["forget", "delete"])
def test_an_edit_survives_a_removal(laptop, desktop, shared, first, removal):
    laptop.memory.update(shared.id, body="The port is 9090.")
    if removal == "forget":
        desktop.memory.forget(shared.id)
    else:
        delete(desktop.memory, shared)
    one, other = (laptop, desktop) if first == "editor" else (desktop, laptop)
    one.sync()
    assert len(other.accept().conflicts) == 1
    one.accept()
    assert laptop.texts() == desktop.texts() == ["The port is 9090."]


def test_the_same_change_on_both_sides_is_nothing_to_review(laptop, desktop, shared):
    for machine in (laptop, desktop):
        machine.memory.update(shared.id, body="The port is 9090.")
        machine.memory.add("Prefers pnpm", scope="user-global")
        assert machine.sync().outcome == "nothing"


def test_a_batch_that_went_stale_is_renewed(laptop, desktop, shared):
    laptop.memory.update(shared.id, body="9090")
    laptop.sync()
    batch = desktop.sync().change
    desktop.memory.update(shared.id, body="7070")
    with pytest.raises(WellkeptError) as refused:
        desktop.memory.approve(batch)
    assert refused.value.code == "STALE_PLAN"
    desktop.accept()
    assert (desktop.texts(), desktop.inbox()) == (["7070", "9090"], [])


def test_an_unsettled_edit_here_is_kept_and_holds_up_nothing_else(laptop, desktop, shared):
    laptop.memory.update(shared.id, body="9090")
    laptop.save("New", "new")
    laptop.sync()
    file = desktop.memory.vault / shared.path
    file.write_bytes(file.read_bytes() + b"typed by hand\n")
    (problem,) = desktop.accept().problems
    assert "wellkept review" in problem.reason
    assert b"typed by hand" in file.read_bytes() and "new" in desktop.texts()


def test_policy_decides_what_arrives(laptop, desktop, remote):
    laptop.save("Note", "a note")
    laptop.memory.add("a fact", scope="user-global")
    laptop.sync()
    desktop.configure(writePolicies={"source:sync": "off"})
    desktop.save("Mine", "mine")
    assert (desktop.sync().outcome, desktop.inbox()) == ("off", [])
    assert "mine" in remote.text() and desktop.memory.log()[0].event.outcome == "off"
    desktop.configure(writePolicies={"user/user-global": "off"})
    assert desktop.sync().incoming == 1
    desktop.configure(writePolicies={"source:sync": "auto"})
    assert (desktop.sync().outcome, desktop.inbox()) == ("applied", [])
    assert desktop.texts() == ["a fact", "a note", "mine"]


def test_facts_over_budget_arrive_as_notes_and_stay_facts_elsewhere(laptop, desktop):
    for machine, letter in ((laptop, "a"), (desktop, "b")):
        machine.memory.add(f"{letter} " * 700, scope="user-global")
    laptop.memory.add("short", scope="user-global")
    laptop.sync()
    assert [entry.text[0] for entry in desktop.accept().unpinned] == ["a"]
    assert (len(desktop.texts(pinned=True)), len(desktop.texts(pinned=False))) == (2, 1)
    again = desktop.sync()
    assert (again.sent, again.outcome) == (0, "nothing")


def test_a_full_budget_turns_only_its_own_facts_into_notes(laptop, desktop):
    desktop.memory.add("b " * 700, scope="user-global")
    laptop.memory.add("a " * 700, scope="user-global")
    laptop.memory.add("c " * 700, scope="user-global", track="agent")
    laptop.memory.add("d " * 700)
    laptop.sync()
    report = desktop.accept()
    assert (report.incoming, [entry.text[0] for entry in report.unpinned]) == (3, ["a"])


@pytest.mark.parametrize("edited", ["never", "before", "after"])
def test_a_purged_entry_does_not_come_back(laptop, desktop, shared, remote, edited):
    laptop.configure(writePolicies={"source:sync": "auto"})
    assert any("git history" in sentence for sentence in laptop.memory.purge(shared.id).beyond_reach)
    if edited == "after":
        laptop.sync()
    if edited != "never":
        desktop.memory.update(shared.id, body="The port is 8080, still.")
        desktop.sync()
    report = laptop.sync()
    assert (laptop.texts(), laptop.inbox()) == ([], [])
    assert (
        ("8080" in remote.text())
        == any("purged" in each.reason for each in report.problems)
        == (edited != "never")
    )
    assert not any(
        b"port is 8080" in file.read_bytes()
        for file in (laptop.home / "wellkept").rglob("*")
        if file.is_file()
    )


def test_an_emptied_or_other_remote_deletes_nothing(laptop, shared, tmp_path):
    laptop.remote = Remote(tmp_path / "new.git")
    assert (laptop.sync().outcome, laptop.texts()) == ("nothing", ["The port is 8080."])
    assert "8080" in laptop.remote.text()


@pytest.mark.parametrize("lost", ["memory-vault/.git", "wellkept"])
def test_losing_the_repository_or_the_ledger_loses_nothing(laptop, desktop, shared, lost):
    desktop.memory.close()
    remove_tree(desktop.home / lost)
    desktop.configure()
    laptop.save("New", "new")
    laptop.sync()
    report = desktop.accept()
    assert (report.sent, report.conflicts, desktop.texts()) == (0, [], ["The port is 8080.", "new"])


def test_a_hand_written_file_keeps_its_identity(laptop, desktop):
    (laptop.memory.vault / "global").mkdir(parents=True)
    (laptop.memory.vault / "global" / "todo.md").write_bytes(b"# Todo\r\nShip it\r\n")
    (entry,) = laptop.memory.approve(laptop.inbox()[0].id).entries
    laptop.sync()
    desktop.accept()
    assert desktop.memory.get(entry.id).created_at == entry.created_at
    assert laptop.sync().outcome == "nothing"


def test_an_agent_cannot_sync_or_link(laptop, remote):
    with Memory(laptop.home, workspace=laptop.project) as agent:
        for act in (sync, links.link, links.unlink):
            with pytest.raises(WellkeptError) as refused:
                act(agent, str(remote.path))
            assert refused.value.code == "OWNER_ONLY"


@pytest.mark.parametrize("seed", range(2))
def test_random_histories_converge_and_lose_no_final_text(tmp_path, remote, seed):
    chance = random.Random(seed)
    machines = [Machine(tmp_path / name, remote) for name in "abc"]
    unreplaced = set()
    for step in range(40):
        machine, text = chance.choice(machines), f"text {step}"
        entries = sorted(machine.memory.list().entries, key=lambda entry: entry.text)
        act = chance.choice(["save", "edit", "edit", "edit", "forget", "sync", "accept", "accept", "accept"])
        if act in ("sync", "accept"):
            getattr(machine, act)()
        elif act == "save" or not entries:
            unreplaced.add(machine.save(text, text).text)
        else:
            target = chance.choice(entries[:2])
            unreplaced.discard(target.text)
            if act == "edit":
                unreplaced.add(machine.memory.update(target.id, body=text).text)
            else:
                machine.memory.forget(target.id)
    for machine in machines * 2:
        machine.accept()
    for machine in machines:
        assert set(machine.texts()) == set(machines[0].texts()) >= unreplaced
        assert (machine.sync().sent, machine.inbox(), machine.memory.verify()) == (0, [], [])
    for machine in machines:
        machine.memory.close()


def test_another_machines_project_can_be_linked_before_its_memory_is_approved(laptop, desktop):
    laptop.save("Releases", "Tag from main.", "workspace")
    laptop.sync()
    report = desktop.sync()
    assert report.elsewhere == [as_stored(laptop.project)]
    laptop.project.rmdir()
    links.link(desktop.memory, report.elsewhere[0])
    assert desktop.memory.list().total == 0
    desktop.memory.approve(report.change)
    assert "Releases" in desktop.memory.snapshot()


def test_undoing_a_deletion_that_arrived_sends_nothing(laptop, desktop, shared, remote):
    laptop.memory.purge(shared.id)
    laptop.sync()
    desktop.accept()
    desktop.memory.undo()
    assert [desktop.sync().sent, desktop.sync().sent] == [0, 0]
    assert "8080" not in remote.text() and desktop.texts() == ["The port is 8080."]


@pytest.mark.parametrize("met", [True, False])
def test_purged_text_does_not_return_through_its_twin(laptop, desktop, met):
    laptop.configure(writePolicies={"source:sync": "auto"})
    fact, _twin = (each.memory.add("A private matter", scope="user-global") for each in (laptop, desktop))
    laptop.sync()
    desktop.sync()
    if met:
        laptop.sync()
        laptop.memory.update(fact.id, body="Reworded")
    laptop.memory.purge(fact.id)
    for _again in range(2):
        (problem,) = laptop.sync().problems
        assert "purged" in problem.reason and (laptop.texts(), laptop.inbox()) == ([], [])


def test_their_side_waits_while_ours_cannot_be_kept(laptop, desktop, shared):
    room = desktop.memory.config.max_file_bytes - len(desktop.memory.file_text(shared.id))
    mine = "y" * room
    laptop.memory.update(shared.id, body="9090")
    desktop.memory.update(shared.id, body=mine)
    laptop.save("New", "new")
    laptop.sync()
    report = desktop.accept()
    assert (report.sent, set(desktop.texts())) == (0, {mine, "new"})
    assert "edit your version" in report.problems[0].reason
    desktop.memory.update(shared.id, body="7070")
    desktop.accept()
    assert desktop.texts() == ["7070", "9090", "new"]


def test_the_saved_address_is_guarded_wherever_the_ledger_lies(laptop):
    laptop.configure(dbPath="elsewhere/memory.db")
    laptop.sync()
    (saved,) = (laptop.home / "elsewhere").glob("*/remote")
    assert str(saved).startswith(*guarded(laptop.home, laptop.memory.config)["prefixes"])


def test_undo_does_not_step_over_a_push(laptop):
    laptop.save("New", "kept")
    laptop.sync()
    with refused("CHANGE_NOT_FOUND"):
        laptop.memory.undo()
    assert laptop.texts() == ["kept"]


def test_clearing_away_a_batch_that_is_out_of_date_refuses_none_of_it(laptop, desktop):
    note = laptop.save("Limit", "It is 10")
    laptop.sync()
    desktop.accept()
    laptop.memory.update(note.id, body="It is 20")
    laptop.save("Other", "Unrelated")
    laptop.sync()
    batch = desktop.sync().change
    desktop.memory.update(note.id, body="It is 99")
    desktop.memory.dismiss(batch)
    assert desktop.sync().dismissed == 0


def test_an_earlier_no_does_not_cost_the_persons_own_side_of_a_conflict(laptop, desktop):
    limit = laptop.memory.add("Limit is 10", scope="user-global")
    laptop.sync()
    desktop.accept()
    agent = desktop.memory.acting_as(Caller(), lambda request: False)
    with refused("WRITE_DENIED", outcome="rejected"):
        agent.update(limit.id, body="Limit is 99")
    desktop.memory.update(limit.id, body="Limit is 99")
    laptop.memory.update(limit.id, body="Limit is 20")
    laptop.sync()
    desktop.accept()
    assert desktop.texts() == ["Limit is 20", "Limit is 99"]
