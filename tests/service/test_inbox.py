import pytest

from tests.checks import files_holding, refused, texts
from tests.rules.credentials import made_up_key
from wellkept.service.writes import inbox

VARIANTS = [
    "Always run the tests before deploying",
    "Always run the tests before deploying.",
    "always run tests before deploying",
    "Always run the tests before deploying!",
    "Always run the  tests before deploying it",
]


def propose(memory, text, outcome="unavailable", **options):
    with refused("WRITE_DENIED", outcome=outcome) as caught:
        memory.add(text, **options)
    return caught.value.details.get("proposal")


def test_a_proposal_waits_across_restarts_and_is_applied_once(unattended, open_memory):
    proposal = propose(unattended, "later")
    unattended.close()
    owner = open_memory(kind="person")
    assert owner.approve(proposal).entries[0].text == "later"
    with refused("PROPOSAL_NOT_FOUND"):
        owner.approve(proposal)
    event = owner.log()[1].event
    assert (event.actor, event.decided_by, texts(owner)) == ("agent", "person", ["later"])


def test_near_repeats_are_one_item_that_keeps_every_variant(unattended, owner):
    ids = [propose(unattended, text) for text in [*VARIANTS, VARIANTS[0]]]
    [item] = owner.inbox()
    assert [each.plan.changes[0].after.text for each in (*item.variants, item)] == VARIANTS
    owner.approve(ids[2])
    assert (ids[0], texts(owner), owner.waiting()) == (ids[-1], [VARIANTS[2]], 0)


def test_different_values_are_different_items(unattended):
    propose(unattended, "The port is 8080")
    propose(unattended, "The port is 9090")
    assert unattended.waiting() == 2


def test_a_dismissed_text_is_not_asked_again_until_lifted(unattended, owner, open_memory):
    proposal = propose(unattended, "Likes jazz")
    owner.dismiss(proposal)
    asked = []
    propose(open_memory(approver=asked.append), "likes  jazz.", "dismissed")
    assert (asked, owner.waiting(), len(owner.inbox(dismissed=True))) == ([], 0, 1)
    owner.approve(owner.lift(proposal).id)
    assert texts(owner) == ["Likes jazz"]


def test_edit_then_approve(unattended, owner):
    proposal = propose(unattended, "Likes jaz")
    with refused("SECRET_DETECTED"):
        owner.approve(proposal, text=made_up_key())
    entry = owner.approve(proposal, text="Likes jazz").entries[0]
    assert (entry.text, entry.title, owner.verify()) == ("Likes jazz", "Likes jazz", [])


def test_approving_rechecks_the_budget_and_keeps_the_proposal(unattended, owner):
    proposal = propose(unattended, "x" * 1500)
    owner.add("y" * 1500)
    with refused("BUDGET_EXCEEDED"):
        owner.approve(proposal)
    assert owner.waiting() == 1


def test_storing_a_text_settles_its_proposal(unattended, owner):
    propose(unattended, "same")
    owner.add("same")
    assert owner.waiting() == 0


def test_a_full_inbox_is_said_and_is_one_workspaces(unattended, owner, open_memory, other_workspace):
    for number in range(inbox.CAPACITY):
        propose(unattended, f"fact {number}")
    propose(unattended, "one more", "inbox-full")
    assert "full" in owner.notices()[0]
    assert owner.notices() == []
    propose(open_memory(approver=None, workspace=other_workspace), "elsewhere")
    assert (owner.waiting(), owner.everywhere().waiting()) == (500, 501)


def test_a_session_proposes_one_summary_even_under_auto(open_memory, owner):
    session = open_memory({"writePolicy": "auto"}, session="s")
    fact = session.propose_summary("We chose pnpm.").plan.changes[0].after
    assert (fact.pinned, fact.track, session.propose_summary("Again.")) == (True, "agent", None)
    assert (texts(owner), owner.waiting()) == ([], 1)


def test_an_overlong_summary_is_proposed_whole_as_a_note(open_memory):
    note = open_memory(session="s").propose_summary("word " * 900 + "end").plan.changes[0].after
    assert (note.pinned, len(note.text)) == (False, 4503)


@pytest.mark.parametrize(("settings", "kept"), [({"maxPending": 2}, 2), ({"enabled": False}, 0)])
def test_summaries_keep_to_their_settings(open_memory, unattended, settings, kept):
    for number in range(3):
        open_memory({"proposals": settings}, session=str(number)).propose_summary(f"Summary {number}")
    propose(unattended, "an ordinary write is not capped by them")
    assert unattended.waiting() == kept + 1


def test_a_summary_with_a_secret_goes_nowhere(open_memory, home):
    secret = made_up_key()
    assert open_memory(session="s").propose_summary(f"The key is {secret}") is None
    assert files_holding(home, secret) == []


def test_short_notes_with_other_titles_are_other_items(unattended):
    for title in ("Deploy the api", "Deploy the website"):
        with refused("WRITE_DENIED"):
            unattended.save(title, "Run make deploy.")
    assert unattended.waiting() == 2


def test_dismissing_a_stale_change_does_not_ban_a_fresh_one(agent, unattended, owner):
    owner.add("port 1")
    with refused("WRITE_DENIED"):
        unattended.replace("port", "port 3")
    owner.replace("port", "port 2")
    owner.dismiss(owner.inbox()[0].id)
    assert agent.replace("port", "port 3").text == "port 3"
