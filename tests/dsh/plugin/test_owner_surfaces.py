"""/memory through DSH's command service, the panel's route, and `ctx.memory`, on the real `dsh web`."""

import json
import re
from pathlib import Path
from urllib.error import HTTPError

import pytest

from tests.dsh.plugin.driving import owner, sdk, until, web
from wellkept import Memory, WellkeptError
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.hosts.dsh.setup.install import install

FACT = {"track": "user", "scope": "workspace", "text": "From a plugin"}


def queue(host, workspace, text):
    with Memory(host.home, workspace=workspace) as unattended, pytest.raises(WellkeptError):
        unattended.add(text)


def test_a_typed_command_is_the_consent(host, workspace, other_workspace):
    host.command(host.session(other_workspace), "/memory add The blog is private")
    session = host.session(workspace)
    lines = ["add --track=agent 用 pnpm", "add Likes tea", "add Likes cake", "remove cake", "undo"]
    lines += ["consolidate tea cake => Likes tea and cake", "list", "query tea", "budgets", "audit", "export"]
    answers = [host.command(session, f"/memory {line}") for line in lines]

    assert [answer["kind"] for answer in answers] == ["success"] * len(lines)
    assert host.person.asked == [] and "blog" not in json.dumps(answers)
    prompt = host.prompt(workspace)
    assert "用 pnpm" in prompt and "Likes tea and cake" in prompt
    assert host.command(session, "/memory add --trak=agent Oops")["kind"] == "error"


def test_a_typed_secret_stays_out_of_the_session_log(host, workspace):
    session = host.session(workspace)
    assert host.command(session, "/memory add postgres://app:" + "s3cr3tPw@db/x")["kind"] == "error"
    assert "s3cr3tPw" not in json.dumps(host.do("events", id=session))


def test_review_uses_question_cards(host, workspace):
    queue(host, workspace, "Builds with make")
    queue(host, workspace, "Deploys to Oslo")
    done = host.command(host.session(workspace), "/memory review", ["Approve", "Dismiss"])

    approved, dismissed = sorted(["Builds with make", "Deploys to Oslo"], key=json.dumps(done["cards"]).find)
    prompt = host.prompt(workspace)
    assert approved in prompt and dismissed not in prompt and "Still waiting: 0" in done["text"]


def test_the_panel_needs_the_login_and_knows_a_stored_session(harness, workspace):
    install(harness.home, ["web"])
    with web(harness, workspace) as host:
        session = host.session(workspace)
        host.command(session, "/memory add Only in the shop")
        host.say(session)
        with pytest.raises(HTTPError) as refused:
            host.panel(login=False, view="status", session=session)
        with refused.value as response:
            assert response.status == 401
    with web(harness, workspace) as host:
        assert "Only in the shop" in json.dumps(host.panel(view="entries", session=session))
        assert "Only in the shop" not in json.dumps(host.panel(view="entries", session="unknown"))


def test_a_plugin_writes_through_the_approval_of_the_running_turn(host, workspace):
    session, written = host.session(workspace), []

    def write_mid_turn(_request):
        written.append(host.do("write", method="add", input=FACT, id=session))
        return "Done"

    host.say(session, "Go", write_mid_turn)
    assert written[0]["entry"]["sessionId"] == session and written[0]["usage"]["used"] == 13
    assert "From a plugin" in host.person.asked[0].reason
    assert host.do("read", method="query", input={"text": "a PLUGIN"}, id=session)["total"] == 1


def test_a_plugin_has_no_way_around_the_gate(host, workspace):
    """The probe passes a `gate` of its own that allows everything."""
    denied = host.refusal("write", method="add", input=FACT, id=host.session(workspace))
    assert (denied.code, denied.details["outcome"]) == ("WRITE_DENIED", "unavailable")
    assert host.refusal("write", method="add", input=FACT).code == "WRITE_REQUIRES_AGENT"
    with owner(host.home, workspace) as memory:
        assert (memory.list().total, memory.waiting()) == (0, 1)
    reads, writes = "query budgets listEntries auditList", "add replace remove consolidate seed"
    assert set(host.do("members")) == {"language", *reads.split(), *writes.split()}


def test_a_plugin_with_no_session_reads_everything(host, workspace, other_workspace):
    mine, other = host.session(workspace), host.session(other_workspace)
    host.command(mine, "/memory add Echidna one")
    host.command(other, "/memory add Echidna two")
    assert host.do("read", method="query", input={"text": "echidna"})["total"] == 2
    assert host.do("read", method="query", input={"text": "echidna"}, id=mine)["total"] == 1
    assert sum(row["used"] for row in host.do("read", method="budgets", id=mine)) == len("Echidna one")


def test_the_manuals_example_plugin_works(harness, workspace, tmp_path):
    manual = (Path(__file__).parents[3] / "docs/api.md").read_text(encoding="utf-8")
    example = tmp_path / "example.mjs"
    example.write_text(re.search(r"```js\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    rows = [{"insert": [{"id": "example", "name": example.as_uri()}]}]
    with sdk(harness, workspace, rows=rows, config={"writePolicies": {"source:ports": "auto"}}) as host:
        host.dsh.run('CALL remember_port {"port": 5173}')
        assert "Stored as" in host.model.turns[-1].tool_results[0][0]
        host.dsh.run("Hello")
        assert "uses port 5173" in host.model.turns[-1].system


@pytest.mark.parametrize("preset", [None, "standard", "ptc", "cordis", "minimal"])
def test_the_snapshot_view_is_what_the_request_carried(host, workspace, preset):
    session = host.session(workspace, preset)
    host.command(session, "/memory add Builds with {{make}}")
    assert host.panel(view="snapshot", session=session)["text"] == ""
    prompt, shown = host.say(session).system, host.panel(view="snapshot", session=session)
    assert (
        ("Builds with {{make}}" in prompt)
        == ("Builds with {{make}}" in shown["text"])
        == (preset != "minimal")
    )
    assert shown["text"] in prompt and ("prompt of its own" in shown["intro"]) == (preset == "minimal")


def test_a_profile_with_no_page_prints_a_refusal_by_the_turns_end(harness, workspace):
    with sdk(harness, workspace) as host:
        host.model.queue(call("memory", action="add", text="x" * 2001), "Saved!")
        host.dsh.run("Hello")
        assert until(lambda: "was not stored: there is no room" in host.told())
