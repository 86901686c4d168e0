import pytest

from tests.checks import refused, texts
from tests.platforms import needs_links
from wellkept import Draft, Memory


@pytest.fixture(params=["workspace", "preset"])
def pair(request, open_memory, other_workspace):
    """A writer, and a stranger who must not see what it writes."""
    if request.param == "workspace":
        return open_memory(session="one"), open_memory(workspace=other_workspace, session="two")
    return open_memory(preset="writer", session="one"), open_memory(preset="reviewer", session="two")


def test_no_read_shows_a_strangers_entries(pair):
    writer, stranger = pair
    fact, note = writer.add("zebra fact"), writer.save("Zebra note", "zebra body", tags=["zebra"])
    writer.forget(writer.add("zebra archived").id)
    writer.snapshot()
    seen = [
        stranger.search("zebra"),
        stranger.query("zebra"),
        stranger.list(),
        stranger.list(archived=True),
        stranger.tags(),
        stranger.log(),
        stranger.hints("zebra note zebra body"),
        stranger.snapshot_given("one"),
        stranger.snapshot(inherit="one"),
    ]
    assert "zebra" not in repr(seen).lower()
    assert {usage.used for usage in stranger.budgets()} == {0}
    for method in (stranger.get, stranger.forget, stranger.pin, stranger.log, stranger.shown_to):
        for entry in (fact, note):
            with refused("ENTRY_NOT_FOUND"):
                method(entry.id)
    with refused("CHANGE_NOT_FOUND"):
        stranger.undo(writer.log(fact.id)[0].event.change_id)


def test_a_match_neither_touches_nor_quotes_a_strangers_entries(pair):
    writer, stranger = pair
    writer.add("theirs: pnpm")
    stranger.add("mine: pnpm 8")
    stranger.add("mine: pnpm 9")
    with refused("AMBIGUOUS_MATCH", candidates=2) as caught:
        stranger.remove("pnpm")
    assert "theirs" not in str(caught.value.as_json())
    stranger.remove("pnpm 8")
    stranger.consolidate(["pnpm"], "mine")
    assert (texts(writer), texts(stranger)) == (["theirs: pnpm"], ["mine"])


def test_a_full_budget_leaves_a_strangers_empty(pair):
    writer, stranger = pair
    writer.add("x" * 2000)
    stranger.add("y" * 2000)
    assert stranger.usage("user", "workspace").used == 2000


def test_global_and_shared_entries_reach_everyone(agent, open_memory, other_workspace):
    agent.add("everywhere", scope="user-global")
    assert texts(open_memory(workspace=other_workspace, preset="any")) == ["everywhere"]


def test_people_see_every_preset(open_memory, owner):
    open_memory(preset="writer").add("private")
    assert texts(owner) == ["private"]
    assert "private" not in owner.snapshot()


def test_an_agent_cannot_reach_further_by_asking(agent, other_workspace):
    for attempt in (
        agent.everywhere,
        agent.inbox,
        lambda: agent.seed([Draft(text="x", project_path=str(other_workspace))]),
        lambda: agent.seed([Draft(text="x", preset="other")]),
        lambda: agent.purge("any"),
        lambda: agent.approve("any"),
    ):
        with refused("OWNER_ONLY"):
            attempt()


@needs_links
def test_a_symlink_is_the_same_workspace(home, agent, workspace, tmp_path):
    (tmp_path / "alias").symlink_to(workspace)
    with Memory(home, workspace=tmp_path / "alias", approver=lambda request: True) as through_link:
        through_link.add("through the link")
        agent.add("direct")
        assert texts(through_link) == texts(agent) == ["direct", "through the link"]
    assert len(list((agent.vault / "projects").iterdir())) == 1
