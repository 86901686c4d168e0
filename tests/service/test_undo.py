"""`undo` takes back the last action, or says why it cannot and changes nothing."""

import pytest

from tests.checks import refused, texts
from wellkept import Draft
from wellkept.rules.operations import Add, Seed
from wellkept.service.workspaces.links import link, unlink
from wellkept.store.ledger.proposals import Proposals


def propose(memory, text):
    return memory.submit(Add(Draft(text=text, pinned=True))).proposal.id


def test_undo_steps_back_through_decisions_of_every_kind(owner, unattended, open_memory, other_workspace):
    open_memory(workspace=other_workspace).add("Theirs")
    proposal = propose(unattended, "Likes jazz")

    def state():
        return texts(owner), owner.waiting(), len(owner.inbox(dismissed=True))

    states = []
    for step in (
        lambda: owner.add("Mine"),
        lambda: owner.dismiss(proposal),
        lambda: link(owner, str(other_workspace)),
        lambda: owner.lift(proposal),
        lambda: unlink(owner),
        lambda: owner.dismiss(proposal),
    ):
        states.append(state())
        step()
    for before in reversed(states):
        last = owner.undo()
        assert state() == before
    with refused("CHANGE_NOT_FOUND"):
        owner.undo()
    owner.undo(last.change_id)
    assert (texts(owner), owner.verify()) == (["Mine"], [])


def test_undoing_an_unlink_that_only_ended_a_suggestion_links_nothing(owner, open_memory, other_workspace):
    open_memory(workspace=other_workspace).add("Theirs")
    owner.add("Mine")
    unlink(owner, str(other_workspace))
    owner.undo()
    assert texts(owner) == ["Mine"]


@pytest.mark.parametrize("where", ["here", "in another workspace"])
def test_undo_does_not_step_over_a_purge(owner, open_memory, other_workspace, where):
    doomed = (owner if where == "here" else open_memory(workspace=other_workspace)).add("Doomed")
    added = owner.write(Add(Draft(text="Kept", pinned=True))).change_id
    owner.everywhere().purge(doomed.id)
    with refused("CHANGE_NOT_FOUND") as caught:
        owner.undo()
    assert "purge" in caught.value.message and added in caught.value.message and texts(owner) == ["Kept"]
    owner.undo(added)
    assert texts(owner) == []


@pytest.mark.parametrize("verb", ["approve", "dismiss"])
def test_a_decision_made_here_about_another_workspace_is_the_last_action_here(
    owner, open_memory, other_workspace, verb
):
    proposal = propose(open_memory(approver=None, workspace=other_workspace), "Theirs")
    owner.add("Mine")
    getattr(owner.everywhere(), verb)(proposal)
    owner.undo()
    assert (texts(owner.everywhere()), owner.everywhere().inbox(dismissed=True)) == (["Mine"], [])


def test_an_agent_cannot_undo_a_no(owner, unattended, open_memory):
    owner.dismiss(propose(unattended, "Likes jazz"))
    with refused("OWNER_ONLY"):
        open_memory({"writePolicy": "auto"}).undo(owner.log()[0].event.change_id)
    assert owner.waiting() == 0


def test_undoing_a_no_to_a_batch_does_not_load_it_once_for_each_entry(owner, unattended, monkeypatch):
    drafts = tuple(Draft(title=f"Port {number}", text=f"Service {number} has a port") for number in range(40))
    owner.dismiss(unattended.submit(Seed(drafts)).proposal.id)
    loads, get = [], Proposals.get
    monkeypatch.setattr(Proposals, "get", lambda *words, **named: loads.append(1) or get(*words, **named))
    owner.undo()
    assert len(loads) < 10
    assert [len(each.plan.changes) for each in owner.inbox()] == [40]
