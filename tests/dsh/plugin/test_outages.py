"""Whatever goes wrong with wellkept, DSH starts, its turns go on, and the person is told."""

import json
import re
import subprocess
import sys
from pathlib import Path
from threading import Timer

import pytest
from deepseek_harness_runtime import resolve_bundled_launch_args

from tests.dsh.plugin.driving import owner, sdk, until, web
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.hosts.dsh.setup.install import install


def runtime_file(harness):
    return harness.home / "profiles/node_modules/wellkept/runtime.json"


def start_bridge_with(harness, *command):
    runtime_file(harness).write_text(json.dumps({"command": command}), encoding="utf-8")


def memory_tools(host):
    assert host.dsh.run("Hello").finish_reason == "completed"
    return [tool for tool in host.model.turns[-1].tools if tool.startswith("memory")]


@pytest.mark.parametrize("failure", ["kill", "suspend"])
def test_a_bridge_that_fails_mid_turn_costs_one_call(host, workspace, failure):
    session = host.session(workspace)
    host.command(session, "/memory add Survives outages")
    before = host.say(session).system
    [bridge] = host.bridges()

    def fail_while_asking(_approval):
        bridge.suspend()
        if failure == "kill":
            Timer(1, bridge.kill).start()  # once it has been sent the answer
        return "rejected"

    host.person.answer = fail_while_asking
    replies = call("memory", action="add", text="Interrupted"), call("memory", action="query")
    request = host.say(session, "Go", *replies)

    assert "Memory stopped answering" in host.model.turns[-2].tool_results[0][0]
    assert "Survives outages" in request.tool_results[0][0] and request.system == before
    until(lambda: "Memory stopped answering" in host.told() and not bridge.is_running())
    assert "Memory stopped answering" in host.panel(view="status", session=session)["incidents"][-1]


def test_a_garbled_message_in_either_direction_costs_one_call(harness, workspace):
    start_bridge_with(harness, sys.executable, str(Path(__file__).with_name("garbling.py")))
    with owner(harness.home, workspace) as memory:
        memory.add("Survives garbage")
        garbled = memory.save(title="A note", body="GARBLE-OUT")
    with sdk(harness, workspace) as host:
        for doomed in (call("memory_search", query="GARBLE-IN"), call("memory_get", id=garbled.id)):
            host.model.queue(doomed, call("memory", action="query", text="garbage"))
            assert host.dsh.run("Go").finish_reason == "completed"
            assert "Memory stopped answering" in host.model.turns[-2].tool_results[0][0]
            assert "Survives garbage" in host.model.turns[-1].tool_results[0][0]
        until(lambda: host.told().count("Memory stopped answering") == 2)


def test_a_session_that_starts_on_a_hung_bridge_still_gets_its_snapshot(host, workspace):
    host.command(host.session(workspace), "/memory add Worth the wait")
    [bridge] = host.bridges()
    bridge.suspend()
    assert "Worth the wait" in host.prompt(workspace)


STICKING = [sys.executable, str(Path(__file__).with_name("sticking.py")), "bridge"]


@pytest.mark.parametrize("stuck_in", ["loop", "regex", "deadlock"])
def test_a_stuck_bridge_is_replaced_though_nobody_waits_for_it(harness, workspace, stuck_in):
    start_bridge_with(harness, *STICKING)
    with owner(harness.home, workspace) as memory:
        memory.add("Survives a hang")
    with sdk(harness, workspace) as host:
        [bridge] = until(host.bridges)
        assert host.dsh.run(stuck_in).finish_reason == "completed"
        until(lambda: not bridge.is_running() and "Memory stopped answering" in host.told())
        host.dsh.run('CALL memory {"action": "query"}')
        assert "Survives a hang" in host.model.turns[-1].tool_results[0][0]


def test_an_answer_counts_though_the_bridge_died_while_the_card_was_open(host, workspace):
    [bridge] = until(host.bridges)

    def think(_approval):
        bridge.kill()
        until(lambda: not bridge.is_running())
        with owner(host.home, workspace) as memory:
            assert memory.waiting() == 1
        return "allowed-once"

    host.person.answer = think
    assert "Added" in host.use(host.session(workspace), call("memory", action="add", text="Interrupted"))
    with owner(host.home, workspace) as memory:
        assert (memory.list().total, memory.waiting()) == (1, 0)


def test_a_text_that_was_rejected_on_a_card_raises_no_other(host, workspace):
    host.person.answer, session = "rejected", host.session(workspace)
    cards = len(host.person.asked)
    host.use(session, call("memory", action="add", text="Likes jazz"))
    assert "refused this before" in host.use(session, call("memory", action="add", text="User likes jazz."))
    assert len(host.person.asked) == cards + 1


def test_the_plugin_can_be_turned_off_and_on_while_dsh_runs(harness, workspace):
    install(harness.home, ["web"])
    patch = harness.home / "profiles/web/cordis.patch.yml"
    installed = patch.read_text(encoding="utf-8")
    with web(harness, workspace) as host:
        session = host.session(workspace)
        host.command(session, "/memory add Survives reloads")
        before = host.say(session).system
        assert host.do("read", method="query", input={})["total"] == 1

        off = "\n- id: wellkept\n  config: {enabled: false}\n"
        patch.write_text(re.sub(r"(?m)^\[\]", "", installed) + off, encoding="utf-8")
        until(lambda: not host.bridges())
        assert "memory" not in host.say(host.session(workspace)).tools

        patch.write_text(installed, encoding="utf-8")
        until(lambda: host.do("members"))
        request = host.say(session, "Go", call("memory", action="query"))
        assert "Survives reloads" in request.tool_results[0][0] and request.system == before


@pytest.mark.parametrize("where", ["row", "file"])
def test_disabled_leaves_nothing_behind(harness, workspace, where):
    if where == "file":
        (harness.home / "wellkept").mkdir(exist_ok=True)
        (harness.home / "wellkept/config.yml").write_text("enabled: false\n", encoding="utf-8")
    ours = set((harness.home / "wellkept").rglob("*"))
    with sdk(harness, workspace, config={"enabled": False} if where == "row" else None) as host:
        assert memory_tools(host) == [] and host.do("members") is None
        assert host.command(host.model.turns[-1].session_id, "/memory list") is None
        until(lambda: not host.bridges())
        assert "wellkept" not in host.told()
    assert set((harness.home / "wellkept").rglob("*")) == ours
    assert not (harness.home / "memory-vault").exists()


def test_a_bad_setting_in_the_row_names_itself(harness, workspace):
    with sdk(harness, workspace, config={"writePolcy": "auto"}) as host:
        assert memory_tools(host) == []
        until(lambda: "writePolcy" in host.told() and "cordis.patch.yml" in host.told())
        assert "writePolcy" in host.command(host.model.turns[-1].session_id, "/memory list")["text"]


def test_a_corrupt_ledger_is_reported_and_left_untouched(harness, workspace):
    ledger = harness.home / "ledger.db"
    ledger.write_bytes(b"not a database" * 500)
    with sdk(harness, workspace, config={"dbPath": "ledger.db"}) as host:
        until(lambda: str(ledger) in host.told())
        assert host.dsh.run('CALL memory {"action": "query"}').finish_reason == "completed"
        assert "STORE_CORRUPT" in host.model.turns[-1].tool_results[0][0]
        assert ledger.read_bytes() == b"not a database" * 500

        ledger.unlink()
        host.dsh.run('CALL memory {"action": "query"}')
        assert "No memory matches" in host.model.turns[-1].tool_results[0][0]


def test_with_python_gone_dsh_says_so_and_memory_returns_with_it(harness, workspace):
    install(harness.home, ["web"])
    recorded = runtime_file(harness).read_bytes()
    start_bridge_with(harness, str(workspace / "gone" / "python"))
    with web(harness, workspace) as host:
        session = host.session(workspace)
        assert "memory" not in host.say(session).tools
        assert "ENOENT" in host.told()
        assert "wellkept doctor" in host.command(session, "/memory list")["text"]
        assert "wellkept doctor" in host.panel(view="status", session=session)["error"]["message"]

        runtime_file(harness).write_bytes(recorded)
        until(lambda: host.command(session, "/memory list")["kind"] == "success")
        assert "memory" in host.say(session).tools
        assert "error" not in host.panel(view="status", session=session)


def test_a_plugin_of_another_version_works_and_says_what_to_run(harness, workspace):
    install(harness.home, ["web"])
    script = runtime_file(harness).with_name("tools.js")
    script.write_bytes(script.read_bytes() + b"// an earlier release\n")
    with web(harness, workspace) as host:
        session = host.session(workspace)
        assert "memory" in host.say(session).tools
        [warning] = host.panel(view="status", session=session)["incidents"]
        assert "Run `wellkept install dsh`" in warning and warning in host.told()


def test_without_optional_services_memory_still_works(harness, workspace):
    with owner(harness.home, workspace) as memory:
        memory.add("Known without extras")
    rows = [{"id": row, "disabled": True} for row in ("session-query-sqlite", "commands", "approval")]
    with sdk(harness, workspace, rows=rows) as host:
        host.model.queue([call("memory_recall", query="extras"), call("memory", action="add", text="New")])
        host.dsh.run("Go")
        [(recalled, _), (added, _)] = host.model.turns[-1].tool_results
        assert "Known without extras" in recalled and "Recent sessions read" in recalled
        assert "WRITE_DENIED" in added
        until(lambda: "approval: 1" in host.told())


def test_with_no_dsh_home_the_default_serves_and_a_headless_run_ends(harness, workspace, tmp_path):
    install(harness.home, ["headless"])
    with owner(harness.home, workspace) as memory:
        memory.add("In the default home")
    env = {name: value for name, value in harness.env.items() if name != "DSH_HOME"}
    order = 'CALL memory {"action": "add", "text": "Nobody is here"}'
    command = [*resolve_bundled_launch_args(), "--profile", "headless", "--patch", harness.patch(), order]
    done = subprocess.run(
        command, cwd=workspace, env=env, input="", capture_output=True, encoding="utf-8", timeout=120
    )
    assert done.returncode == 0 and "In the default home" in harness.model.turns[0].system
    assert "wellkept review" in done.stderr and "wellkept" not in done.stdout


def test_the_bridge_gets_no_credentials_and_opens_no_connection(harness, workspace, tmp_path):
    """Python's audit hook sees every socket that the bridge would make."""
    calls = tmp_path / "calls"
    watched = f"""
import sys
log = open({str(calls)!r}, "a", 1)
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event, file=log))
print("A launcher's banner", flush=True)
from wellkept.cli import main
main(["bridge"])
"""
    start_bridge_with(harness, sys.executable, "-c", watched, "bridge")
    (workspace / "msgspec.py").write_text("raise SystemExit('the project was imported')", encoding="utf-8")
    harness.person.answer = "allowed-once"
    with sdk(harness, workspace, env={"DATABASE_URL": "made-up", "LC_ALL": "C"}) as host:
        host.model.queue(
            call("memory_save", title="发布", body="只从主干 🚀"), call("memory_recall", query="主干")
        )
        host.dsh.run("Go")
        assert "只从主干 🚀" in host.model.turns[-1].tool_results[0][0]
        [bridge] = host.bridges()
        assert not {"DEEPSEEK_API_KEY", "DATABASE_URL"} & set(bridge.environ())
        assert bridge.net_connections("inet") == []
    assert calls.read_text(encoding="utf-8") == ""
    until(lambda: not host.bridges())


def test_a_rival_that_holds_the_service_name_is_reported(harness, workspace, tmp_path):
    rival = tmp_path / "rival.mjs"
    rival.write_text("export const apply = (ctx) => void ctx.provide('memory', {})", encoding="utf-8")
    with sdk(harness, workspace, rows=[{"insert": [{"id": "rival", "name": rival.as_uri()}]}]) as host:
        assert memory_tools(host) == []
        until(lambda: re.search('wellkept: .*"memory"', host.told()) and not host.bridges())


@pytest.mark.parametrize("started", [False, True])
def test_file_tools_are_still_refused_while_the_bridge_is_down(harness, workspace, started):
    with owner(harness.home, workspace) as memory:
        file = memory.vault / memory.add("Wombats are private").path
    (workspace / "plain.txt").write_text("Wombats are ordinary", encoding="utf-8")
    if not started:
        start_bridge_with(harness, "no-such-python")
    with sdk(harness, workspace) as host:
        if started:
            [bridge] = until(host.bridges)
            start_bridge_with(harness, "no-such-python")
            bridge.kill()
        answers = []
        for each in (
            call("read", file_path=str(file)),
            call("read", file_path="plain.txt"),
            call("grep", pattern="Wombats", path=str(workspace.parent), include="*.{md,txt}"),
        ):
            host.model.queue(each)
            host.dsh.run("Go")
            answers.append(host.model.turns[-1].tool_results[0][0])
    assert ["Use the memory tools" in answers[0], "ordinary" in answers[1], "ordinary" in answers[2]] == [
        True
    ] * 3
    assert "private" not in "".join(answers)
