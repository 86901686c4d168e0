"""Learning in the real DSH."""

import json
import re

from tests.dsh.plugin.driving import owner, sdk, until
from wellkept.hosts.dsh.demo.scripted import call


def proposing(*items):
    def reply(request):
        run = re.search(r'"run": "(\w+)"', "".join(block.get("text", "") for block in request.newest))[1]
        return call("memory", action="propose", run=run, items=list(items))

    return reply


def test_a_later_session_recalls_learns_and_tidies_with_no_card(host, workspace):
    host.say(
        host.session(workspace),
        "No, use uv here, not {{tox}}",
        call("write", file_path="a.py", content="x"),
        "Done.",
    )
    session = host.session(workspace)
    recalled = host.use(session, call("memory_recall", query=""))
    assert "First request > No, use uv here" in recalled and "Files changed > a.py" in recalled

    with owner(host.home, workspace) as memory:
        host.model.queue(proposing({"text": "Use uv, not tox.", "quote": "use uv here"}))
        assert "The agent has been asked" in host.command(session, "/memory learn")["text"]
        [proposal] = until(memory.inbox)
        [fact] = memory.approve(proposal.id).entries
        host.do("idle", id=session)
        assert "no unread session" in host.command(session, "/memory learn")["text"]

        host.model.queue(proposing({"do": "forget", "ids": [fact.id]}))
        host.command(session, "/memory tidy")
        assert until(memory.inbox)[0].plan.action == "tidy"
    host.do("idle", id=session)
    host.say(asked := host.session(workspace), "One more request", "Its answer.")
    host.model.queue("Nothing to propose.")
    host.command(asked, "/memory learn")
    host.do("idle", id=asked)
    assert "Last answer > Its answer." in host.use(session, call("memory_recall", query=""))
    assert (proposal.plan.evidence.quotation, host.person.asked) == ("use uv here", [])


def test_a_request_to_remember_is_caught_unless_the_person_has_said_no(host, workspace):
    session = host.session(workspace)
    host.person.answer = "rejected"
    host.say(session, "Remember that I like tabs", call("memory", action="add", text="Likes tabs"))
    host.say(session, "Remember that I prefer pnpm", "Saved!")
    with owner(host.home, workspace) as memory:
        assert [each.plan.changes[0].entry.text for each in memory.inbox()] == ["I prefer pnpm"]


def test_looking_back_adds_one_step_to_the_tenth_turn(harness, workspace):
    with sdk(harness, workspace, config={"autoSavePolicy": "review", "hints": False}) as host:
        session = host.dsh.start_session()
        for number in range(1, 13):
            if number == 10:
                host.model.queue("ok", proposing({"text": "The tenth counts.", "quote": "Message number 10"}))
            session.run(f"Message number {number}")
    asked = ["routine check" in json.dumps(turn.newest) for turn in harness.model.turns]
    assert asked == [False] * 10 + [True] + [False] * 3
    with owner(harness.home, workspace) as memory:
        assert [each.plan.evidence.quotation for each in memory.inbox()] == ["Message number 10"]
