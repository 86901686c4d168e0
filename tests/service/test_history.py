import time
from contextlib import closing

import apsw
import pytest

from tests.checks import files_holding, ledger_path, refused, texts, vault_files
from wellkept import Draft

MARK = "quokka marmalade protocol"


def test_the_log_says_who_proposed_who_decided_and_who_was_shown(open_memory, owner):
    note = open_memory(session="first").save("Title", "one")
    open_memory({"writePolicy": "auto"}, session="second").update(note.id, body="two")
    open_memory(session="third").search("two")
    rows = [(row.event.session, row.event.decided_by, row.change.after.text) for row in owner.log(note.id)]
    assert rows == [("second", "writePolicy", "two"), ("first", "person", "one")]
    assert owner.shown_to(note.id) == ["third"]


def test_undo_steps_back_through_every_kind_of_change(owner):
    states = [vault_files(owner)]
    for step in (
        lambda: owner.seed([Draft(text="a", pinned=True), Draft(text="b", pinned=True)]),
        lambda: owner.replace("a", "aa"),
        lambda: owner.consolidate(["aa", "b"], "c"),
        lambda: owner.unpin(owner.list().entries[0].id),
        lambda: owner.remove("c"),
    ):
        step()
        states.append(vault_files(owner))
    for state in states[-2::-1]:
        last = owner.undo()
        assert (vault_files(owner), owner.verify()) == (state, [])
    with refused("CHANGE_NOT_FOUND"):
        owner.undo()
    owner.undo(last.change_id)
    assert texts(owner) == ["a", "b"]


def test_undo_does_not_destroy_a_later_change(owner):
    owner.add("one")
    added = owner.log()[0].event.change_id
    owner.replace("one", "two")
    with refused("STALE_PLAN"):
        owner.undo(added)


@pytest.mark.parametrize("archived", [False, True])
def test_purge_leaves_no_copy(open_memory, owner, unattended, home, archived):
    with refused("WRITE_DENIED"):
        open_memory(approver=lambda request: False).add(f"Refused once: {MARK}")
    with refused("WRITE_DENIED"):
        unattended.seed([Draft(text=MARK, title="Again"), Draft(text="innocent")])
    fact, kept = owner.add(MARK, tags=["quokka"]), owner.add("unrelated")
    session = open_memory(session="s")
    assert MARK in session.snapshot()
    assert session.search("quokka")
    owner.replace(MARK, f"{MARK}, revised")
    with refused("WRITE_DENIED"):
        unattended.replace(MARK, "proposed")
    if archived:
        owner.forget(fact.id)
    else:
        (owner.vault / fact.path).write_bytes(f"{MARK}, edited by hand".encode())
    assert owner.purge(fact.id[:8]).sessions == ("s",)
    assert (files_holding(home, "quokka"), files_holding(home, "marmalad"), owner.verify()) == ([], [], [])
    assert "unrelated" in session.snapshot()
    assert MARK not in session.snapshot()
    owner.approve(owner.inbox()[0].id)
    assert texts(owner) == ["innocent", kept.text]


def test_purge_names_other_entries_that_hold_the_text(owner):
    fact, other = owner.add(MARK), owner.save("Quoted", f"They said: {MARK}")
    assert other.short_id in owner.purge(fact.id).beyond_reach[-1]
    assert texts(owner) == [other.text]


@pytest.mark.parametrize(
    "doctoring",
    [
        "UPDATE events SET event = replace(event, 'person', 'agent') WHERE seq = 2",
        "UPDATE bodies SET body = replace(body, 'one', 'uno') WHERE seq = 1",
        "DELETE FROM bodies WHERE seq = 1",
        "DELETE FROM events WHERE seq = 2",
        "DELETE FROM events WHERE seq = 4",
        "UPDATE entries SET preset = 'other'",
        "DELETE FROM entries",
    ],
)
def test_verify_fails_on_a_doctored_ledger(owner, agent, home, doctoring):
    owner.add("one")
    owner.replace("one", "two")
    owner.replace("two", "three")
    agent.query("three")
    assert owner.verify() == []
    with closing(apsw.Connection(str(ledger_path(home)))) as db:
        db.execute(doctoring)
    assert owner.verify()


def test_pruning_drops_old_rows_and_verify_still_holds(open_memory, owner, home, monkeypatch):
    owner.add("first draft")
    fact = owner.replace("first draft", "kept")
    owner.purge(owner.add("purged").id)
    owner.add("undone")
    assert owner.search("undone")
    owner.undo()
    frozen = open_memory(session="s").snapshot()
    for days in (40, 80):
        later = time.time_ns() + days * 86_400 * 10**9
        monkeypatch.setattr(time, "time_ns", lambda later=later: later)
        pruned = open_memory({"auditRetentionDays": 30}, kind="person")
        assert (pruned.verify(), len(pruned.log(fact.id)), pruned.search("undone")) == ([], 1, [])
    assert (texts(pruned), open_memory(session="s").snapshot()) == (["kept"], frozen)
    with closing(apsw.Connection(str(ledger_path(home)))) as db:
        db.execute("DELETE FROM events WHERE action = 'snapshot'")
    assert pruned.verify()


def test_purge_keeps_and_names_a_waiting_proposal_that_only_quotes_it(owner, unattended):
    fact = owner.add(MARK)
    with refused("WRITE_DENIED") as queued:
        unattended.save("Runbook", f"Step one: {MARK}. Step two: the rest.")
    assert queued.value.details["proposal"] in owner.purge(fact.id).beyond_reach[-1]
    assert (owner.waiting(), owner.verify()) == (1, [])


def test_purge_erases_the_same_text_under_an_id_that_was_undone(owner, home):
    owner.add(MARK)
    owner.undo()
    owner.purge(owner.add(MARK).id)
    assert (files_holding(home, "quokka"), owner.verify()) == ([], [])


@pytest.mark.parametrize("answer", [True, False, None])
def test_an_open_approval_does_not_bring_purged_text_back(owner, open_memory, home, answer):
    fact = owner.add(MARK)
    with refused("STALE_PLAN"):
        open_memory(approver=lambda request: owner.purge(fact.id) and answer).remove(MARK)
    assert files_holding(home, "quokka") == []


def test_a_change_that_was_redone_can_be_undone_again(owner):
    owner.add("one")
    owner.replace("one", "two")
    owner.undo(owner.undo().change_id)
    owner.undo()
    assert texts(owner) == ["one"]


def test_a_purge_that_a_reader_holds_up_says_so_and_is_finished_later(owner, open_memory, home, monkeypatch):
    monkeypatch.setattr("wellkept.service.history.purge.SCRUB_SECONDS", 0.1)
    fact = owner.add(MARK)
    with closing(apsw.Connection(str(ledger_path(home)))) as reader:
        reader.execute("BEGIN; SELECT count(*) FROM events").fetchall()
        with refused("STORE_UNAVAILABLE", recorded=True):
            owner.purge(fact.id)
        assert texts(open_memory()) == []
    open_memory()
    assert files_holding(home, "quokka") == []
