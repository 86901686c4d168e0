import json
import re
import subprocess
import sys

import pytest

from tests.dsh.conftest import dsh, harness, native_cache  # noqa: F401
from tests.hosts.mcp_client import add, chose, connect
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.hosts.hooks import MAX_CONTEXT_BYTES
from wellkept.model import Draft


@pytest.fixture
def hook(wellkept, workspace):
    def run(session="s1", cwd=workspace, source="startup", **options):
        event = {"session_id": session, "cwd": str(cwd), "hook_event_name": "SessionStart", "source": source}
        return json.loads(wellkept("hook", "session-start", stdin=json.dumps(event), **options).out or "{}")

    return run


def context(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


def test_a_session_gets_its_workspace_snapshot_and_keeps_it(hook, owner, other_workspace):
    assert hook("empty") == {}
    owner.add("用 pnpm")
    first = hook()
    assert first == {
        "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context(first)}
    }
    assert "用 pnpm" in context(first)
    assert owner.snapshot_given("s1") == context(first)
    owner.add("Likes tabs")
    assert hook(source="compact") == first
    assert "Likes tabs" in context(hook("s2"))
    assert context(hook("s3", other_workspace)) == context(hook("s1", other_workspace)) == ""


def test_the_folder_that_claude_code_started_in_wins(hook, owner, workspace, other_workspace, monkeypatch):
    owner.add("Uses pnpm")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(workspace))
    assert "Uses pnpm" in context(hook(cwd=other_workspace))


def test_a_dsh_agent_cannot_read_another_workspace_through_the_hook(hook, wellkept, other_workspace):
    wellkept("add", "Blog only", "--workspace", other_workspace)
    assert "Blog only" not in str(hook(cwd=other_workspace, agent="dsh-1"))


def test_too_much_is_cut_between_entries_and_counted(hook, owner):
    facts = [f"{number:02} " + "长" * 90 + "。" for number in range(40)]
    owner.seed([Draft(text=text, pinned=True, track="agent") for text in facts])
    given = context(hook())
    shown = [line[2:] for line in given.splitlines() if line.startswith("- ")]
    assert len(given.encode()) <= MAX_CONTEXT_BYTES
    assert set(facts) > set(shown) > set()
    assert re.search(rf"left out.*: {len(facts) - len(shown)}\b", given)


def test_the_person_is_told_what_waits_and_the_model_gets_none_of_it(hook, wellkept):
    wellkept("add", "Unapproved zebra", agent="dsh-1", status=1)
    output = hook()
    assert re.search(r"\b1\b.*wellkept review", output["systemMessage"])
    assert "zebra" not in str(output)


@pytest.mark.parametrize("given", [b"", b"\xef\xbb\xbf{}\r\n", b'{"cwd": null, "model": 1}'])
def test_without_a_folder_the_current_one_serves(wellkept, owner, given):
    owner.add("Uses pnpm")
    assert "Uses pnpm" in context(wellkept("hook", "session-start", stdin=given).json)


@pytest.mark.parametrize(
    "given", [b"{", b"\xff", b"[]", b'{"cwd": 1}', b'{"cwd": "gone"}', b"[" * 10**6], ids=len
)
def test_bad_input_is_named_and_the_host_goes_on(wellkept, given):
    [(key, message)] = wellkept("hook", "session-start", stdin=given).json.items()
    assert key == "systemMessage"
    assert re.search("not the JSON|no folder", message)


def test_bad_settings_are_named_and_disabled_memory_is_silent(hook, configure, home):
    configure(writePolicy="sometimes")
    assert "writePolicy" in hook()["systemMessage"]
    configure(enabled=False)
    assert hook() == {}
    assert [path.name for path in home.rglob("*")] == ["wellkept", "config.yml"]


def test_the_hook_loads_nothing_slow(owner, workspace):
    owner.add("Uses pnpm")
    command = [sys.executable, "-X", "importtime", "-m", "wellkept", "hook", "session-start"]
    done = subprocess.run(command, input=b"{}", cwd=workspace, capture_output=True, check=True)
    loaded = {line.rpartition(b"|")[2].strip() for line in done.stderr.splitlines()}
    assert b"Uses pnpm" in done.stdout
    assert not loaded & {b"mcp", b"asyncio", b"rich", b"wellkept.tools"}


def test_dsh_and_the_other_hosts_share_what_was_approved(harness, dsh, hook, workspace):  # noqa: F811
    harness.person.answer = "allowed-once"
    harness.model.queue(call("memory", action="add", text="Approved in DSH"), "Saved.")
    dsh.run("Remember this.")
    assert len(harness.person.asked) == 1
    assert "Approved in DSH" in context(hook())

    async def approve_over_mcp(client):
        assert not (await add(client, "Approved over MCP")).is_error

    connect(workspace, approve_over_mcp, "2025-11-25", lambda _form: chose("save"))
    dsh.run("What do you know?")
    assert "Approved over MCP" in harness.model.turns[-1].system
