"""A piece of text stands for the entry that a model means."""

import pytest

from tests.checks import refused, texts
from wellkept import Draft
from wellkept.rules.times import DAY, now


def test_a_whole_fact_wins_over_one_that_holds_it(agent):
    agent.add("Likes tea"), agent.add("Likes tea in the morning")
    agent.remove("likes tea.")
    assert texts(agent) == ["Likes tea in the morning"]


def test_a_match_may_be_copied_from_the_snapshot(agent, owner):
    old = now() - 400 * DAY
    owner.seed([Draft(text="To release:\n1. tag\n2. push <wellkept>", pinned=True, created_at=old)])
    copied = "- " + owner.snapshot().partition("\n- ")[2].partition("\n</")[0]
    for match in (copied, copied[2:], "release:\n    1. tag"):
        agent.restore(agent.remove(match).id)


def test_with_no_layer_named_the_usual_one_comes_first_and_then_any(agent):
    agent.add("Deploys need a tag", track="agent", scope="user-global"), agent.add("Tags are signed")
    with refused("ENTRY_NOT_FOUND"):
        agent.remove("Deploys", track="user")
    assert agent.replace("Deploys", "Deploys need a signed tag").scope == "user-global"
    with refused("INVALID_INPUT"):
        agent.consolidate(["Deploys", "Tags are"], "One")
    assert agent.remove("signed").text == "Tags are signed"


@pytest.mark.parametrize("layer", [{}, {"track": "agent"}])
def test_a_word_does_not_archive_a_long_note(agent, layer):
    note = agent.save("Runbook", "Restart the worker, then watch the queue. " * 9 + "Redis is on 6380.")
    with refused("ENTRY_NOT_FOUND") as caught:
        agent.remove("Redis", **layer)
    with refused("ENTRY_NOT_FOUND"):
        agent.consolidate(["Redis"], "Uses Redis", **layer)
    assert note.short_id in caught.value.message
    assert agent.remove("runbook", **layer).archived
