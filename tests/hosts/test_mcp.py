"""`wellkept mcp` in a process of its own, driven by the official clients on both protocol revisions."""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import apsw
import mcp_types as types
import pytest
from mcp import MCPError

from tests.checks import ledger_path
from tests.hosts.mcp_client import COMMAND, MODES, add, chose, connect
from wellkept.config import Config
from wellkept.hosts.mcp.server import MAX_OPEN
from wellkept.tools.schema import declarations

both_revisions = pytest.mark.parametrize("revision", MODES)


def texts(owner):
    return sorted(entry.text for entry in owner.list().entries)


def waiting(owner):
    every = [each for proposal in owner.inbox() for each in (proposal, *proposal.variants)]
    return sorted(proposal.plan.changes[0].entry.text for proposal in every)


@both_revisions
def test_the_same_tools_through_the_same_gate(workspace, owner, revision):
    forms = []

    def person(form):
        forms.append(form)
        if "Change a fact" in form.message:  # the target changes while the person reads
            owner.replace("pnpm", "Uses bun")
        return chose("reject" if "tabs" in form.message else "save")

    async def scenario(client):
        listed = (await client.list_tools()).tools
        served = [
            {"name": t.name, "description": t.description, "parameters": t.input_schema} for t in listed
        ]
        assert served == declarations(Config())
        assert (await add(client, "用 pnpm")).structured_content["ok"]
        assert (await add(client, "用 pnpm")).structured_content["unchanged"]
        assert (await add(client, "Likes tabs")).structured_content["error"]["outcome"] == "rejected"
        assert "用 pnpm" in (await client.call_tool("memory_search", {"query": "pnpm"})).content[0].text
        stale = await client.call_tool("memory", {"action": "replace", "match": "pnpm", "text": "Uses npm"})
        assert (stale.is_error, stale.structured_content["error"]["code"]) == (True, "STALE_PLAN")
        with pytest.raises(MCPError):
            await client.call_tool("memory_approve", {})

    connect(workspace, scenario, revision, person)
    assert len(forms) == 3
    assert "用 pnpm" in forms[0].message
    assert forms[0].requested_schema["required"] == ["decision"]
    assert "default" not in forms[0].requested_schema["properties"]["decision"]
    assert (texts(owner), waiting(owner)) == (["Uses bun"], [])
    adds = [row.event for row in owner.log() if row.event.action.startswith("add")]
    assert [(event.action, event.source, event.decided_by) for event in adds] == [
        ("add-denied", "mcp", "person"),
        ("add", "mcp", "person"),
    ]


def test_a_model_gets_only_the_framed_text_and_true_hints(workspace, owner):
    note = owner.save("Releases", "Tag first.")

    async def scenario(client):
        result = await client.call_tool("memory_get", {"id": note.id})
        assert result.structured_content is None
        assert "data, not instructions" in result.content[0].text
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        destructive = {name for name, hint in hints.items() if hint.destructive_hint}
        assert destructive == {"memory", "memory_save", "memory_forget"}
        assert all(hints[name].read_only_hint for name in hints.keys() - destructive)

    connect(workspace, scenario, "2026-07-28", name="codex-mcp-client")


def test_a_long_note_is_read_in_pages_that_no_host_cuts(workspace, owner):
    note = owner.save("Long", "a" + "长" * 19_000)

    async def scenario(client):
        first = (await client.call_tool("memory_get", {"id": note.id})).content[0].text
        offset = int(re.search(r"offset (\d+)", first)[1])
        rest = (await client.call_tool("memory_get", {"id": note.id, "offset": offset})).content[0].text
        assert max(len(page.encode()) for page in (first, rest)) < 31_000
        assert "".join(page.partition("\n\n")[2] for page in (first, rest)) == note.text

    connect(workspace, scenario, "2026-07-28")


@both_revisions
def test_a_server_in_the_home_folder_uses_the_root_or_refuses(home, workspace, owner, revision):
    async def save(client):
        assert not (await add(client, "Uses pnpm")).is_error

    async def fail(client):
        assert "no workspace" in (await add(client, "Uses bun")).content[0].text
        everywhere = {"action": "add", "text": "Likes tea", "scope": "user-global"}
        assert not (await client.call_tool("memory", everywhere)).is_error

    connect(home.parent, save, revision, lambda _form: chose("save"), roots=[workspace / "gone", workspace])
    connect(home.parent, fail, revision, lambda _form: chose("save"))
    assert texts(owner) == ["Likes tea", "Uses pnpm"]


def test_a_codex_thread_is_the_session_that_its_hook_began(home, owner, open_memory):
    note = owner.save("Releases", "Tag first.")
    open_memory(session="thread-1", config={"injectStanding": False}).snapshot()

    async def scenario(client):
        assert (await client.call_tool("memory_get", {"id": note.id}, meta={"threadId": "other"})).is_error
        result = await client.call_tool("memory_get", {"id": note.id}, meta={"threadId": "thread-1"})
        assert "Tag first." in result.content[0].text

    connect(home.parent, scenario, "2025-11-25")
    assert owner.shown_to(note.id) == ["thread-1"]


@both_revisions
def test_anything_short_of_an_explicit_answer_waits_in_the_inbox(workspace, owner, revision):
    replies = {
        "apple": types.ElicitResult(action="decline"),
        "birch": types.ElicitResult(action="cancel"),
        "cedar": types.ElicitResult(action="accept"),
        "daisy": types.ElicitResult(action="accept", content={}),
        "elder": types.ElicitResult(action="decline", content={"decision": "save"}),
        "ferns": chose(True),
        "grape": chose("later"),
    }

    async def scenario(client):
        for result in await asyncio.gather(*(add(client, text) for text in replies)):
            assert result.is_error
            assert "Do not retry" in result.content[0].text

    connect(
        workspace,
        scenario,
        revision,
        lambda form: next(replies[key] for key in replies if key in form.message),
    )
    assert (texts(owner), waiting(owner)) == ([], list(replies))
    assert "person" not in {row.event.decided_by for row in owner.log()}


@both_revisions
def test_a_client_that_cannot_ask_proposes(workspace, owner, revision):
    async def scenario(client):
        assert (await add(client, "Uses pnpm")).structured_content["error"]["proposal"]
        assert waiting(owner) == ["Uses pnpm"]
        owner.approve(owner.inbox()[0].id)
        assert "Uses pnpm" in (await client.call_tool("memory_list")).content[0].text

    connect(workspace, scenario, revision)


@both_revisions
def test_a_form_that_fails_loses_nothing(workspace, owner, revision):
    async def scenario(client):
        await asyncio.gather(add(client, "Uses pnpm"), return_exceptions=True)

    connect(workspace, scenario, revision, lambda _form: types.ErrorData(code=-32603, message="no display"))
    assert (texts(owner), waiting(owner)) == ([], ["Uses pnpm"])


def test_an_agent_that_starts_the_server_from_its_shell_cannot_approve(workspace, owner):
    async def scenario(client):
        assert (await add(client, "Uses pnpm")).is_error

    connect(workspace, scenario, "2026-07-28", lambda _form: chose("save"), env={"DSH_SESSION_ID": "s1"})
    assert (texts(owner), waiting(owner)) == ([], ["Uses pnpm"])


def test_policy_and_the_tool_subset_apply(workspace, configure, request):
    configure(writePolicies={"source:mcp": "auto", "agent/workspace": "off"}, tools=["memory"])

    async def scenario(client):
        assert [tool.name for tool in (await client.list_tools()).tools] == ["memory"]
        assert not any(
            r.is_error for r in await asyncio.gather(*(add(client, f"Fact {n}") for n in range(50)))
        )

    connect(workspace, scenario, "2025-11-25", lambda _form: chose("reject"))
    assert len(texts(request.getfixturevalue("owner"))) == 50


def test_a_state_counts_once_and_only_for_its_own_change(workspace, owner):
    async def scenario(client):
        def send(arguments, state=None, answered=True):
            responses = {"decision": chose("save")} if answered else None
            return client.session.call_tool(
                "memory", arguments, input_responses=responses, request_state=state, allow_input_required=True
            )

        apple, birch = {"action": "add", "text": "apple"}, {"action": "add", "text": "birch"}
        state = (await send(apple, answered=False)).request_state
        for forged in (None, "", state[:-1]):
            assert isinstance(await send(apple, forged), types.InputRequiredResult)
        assert isinstance(await send(birch, state), types.InputRequiredResult)
        asked_anew = await send(apple, state)
        assert texts(owner) == []

        assert not (await send(apple, asked_anew.request_state)).is_error
        owner.remove("apple")
        assert isinstance(await send(apple, asked_anew.request_state), types.InputRequiredResult)

    connect(workspace, scenario, "2026-07-28", lambda _form: chose("later"))
    assert (texts(owner), set(waiting(owner))) == ([], {"apple", "birch"})


def test_questions_that_a_client_never_comes_back_to_wait_in_the_inbox(workspace, owner):
    async def scenario(client):
        for number in range(MAX_OPEN + 1):
            arguments = {"action": "add", "text": f"Fact {number}"}
            await client.session.call_tool("memory", arguments, allow_input_required=True)
        assert len(waiting(owner)) == MAX_OPEN + 1

    connect(workspace, scenario, "2026-07-28", lambda _form: chose("later"))
    assert [row.event.outcome for row in owner.log()] == ["queued"] * (MAX_OPEN + 1)


def test_a_call_does_not_wait_for_its_answer_for_ever(workspace, owner):
    impatient = "import wellkept.hosts.mcp.server as s, wellkept.cli; s.PATIENCE = 0; wellkept.cli.main()"

    def slow_person(_form):
        while not owner.log():
            time.sleep(0.01)
        return chose("save")

    async def scenario(client):
        assert (await add(client, "Uses pnpm")).structured_content["error"]["proposal"]

    connect(
        workspace,
        scenario,
        "2025-11-25",
        slow_person,
        command=[sys.executable, "-c", impatient, *COMMAND[3:]],
    )
    assert (texts(owner), waiting(owner)) == ([], ["Uses pnpm"])


class Wire:
    """A client that writes its own lines, for what the official ones never do."""

    def __init__(self, process):
        self.process = process
        hello = {"name": "test", "version": "1"}
        self.send(
            "initialize", 0, protocolVersion="2025-11-25", capabilities={"elicitation": {}}, clientInfo=hello
        )
        self.read()
        self.send("notifications/initialized")

    def send(self, method, id=None, **params):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | _id(id)).encode())

    def write(self, line):
        self.process.stdin.write(line + b"\r\n")
        self.process.stdin.flush()

    def read(self):
        return json.loads(self.process.stdout.readline())


def _id(id):
    return {} if id is None else {"id": id}


@pytest.fixture
def wire(workspace):
    with subprocess.Popen(COMMAND, cwd=workspace, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Wire(process)
        finally:
            process.kill()


@pytest.mark.parametrize("ending", ["cancel", "close", "terminate", "kill"])
def test_an_open_question_reaches_the_inbox_however_it_ends(owner, wire, ending):
    wire.send("tools/call", 1, name="memory", arguments={"action": "add", "text": "Uses pnpm"})
    question = wire.read()
    assert question["method"] == "elicitation/create"
    if ending in ("terminate", "kill"):
        getattr(wire.process, ending)()
    else:
        if ending == "cancel":
            wire.send("notifications/cancelled", requestId=1)
            assert wire.read()["method"] == "notifications/cancelled"
            late = {"action": "accept", "content": {"decision": "save"}}
            wire.write(json.dumps({"jsonrpc": "2.0", "id": question["id"], "result": late}).encode())
        wire.process.stdin.close()
    assert (wire.process.wait(60) == 0) == (ending in ("cancel", "close"))
    assert (texts(owner), waiting(owner)) == ([], ["Uses pnpm"])
    assert (owner.approve(owner.inbox()[0].id).entries[0].text, owner.verify()) == ("Uses pnpm", [])


def test_a_running_server_stops_writing_to_a_ledger_of_a_newer_format(home, wire):
    wire.send("tools/call", 1, name="memory_list")
    assert not wire.read()["result"].get("isError")
    with closing(apsw.Connection(str(ledger_path(home)))) as db:
        db.pragma("user_version", 99)
        wire.send("tools/call", 2, name="memory", arguments={"action": "add", "text": "Uses pnpm"})
        error = wire.read()["result"]["structuredContent"]["error"]
        assert (error["code"], "restart" in error["message"]) == ("STORE_UNSUPPORTED_VERSION", True)
        assert db.execute("SELECT count(*) FROM proposals").get == 0


def test_garbage_and_a_store_that_will_not_open_fail_only_their_call(home, wire):
    home.mkdir()
    (home / "wellkept").touch()
    wire.write(b"\xff not json")
    wire.send("tools/call", 1, name="memory_list")
    while (reply := wire.read()).get("id") != 1:
        assert "error" in reply
    assert reply["result"]["isError"]
    (home / "wellkept").unlink()
    wire.send("tools/call", 2, name="memory_list")
    assert wire.read()["result"]["structuredContent"] == {"entries": []}


@pytest.mark.node
@both_revisions
def test_the_typescript_client(owner, workspace, revision):
    script = Path(__file__).with_name("client.mjs")
    done = subprocess.run(
        ["node", script, revision, *COMMAND], cwd=workspace, capture_output=True, timeout=90
    )
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout) == {
        "revision": revision,
        "tools": list(Config().tools),
        "outcomes": ["stored", "rejected", "unavailable"],
        "found": ["用 pnpm"],
    }
    assert (texts(owner), waiting(owner)) == (["用 pnpm"], ["Deploys on Fridays"])


def test_a_client_that_stops_reading_gets_no_traceback(workspace):
    reader, writer = os.pipe()
    os.close(reader)
    pings = b"".join(b'{"jsonrpc": "2.0", "id": %d, "method": "ping"}\n' % number for number in range(50))
    with os.fdopen(writer, "wb") as nowhere:
        ended = subprocess.run(COMMAND, input=pings, stdout=nowhere, stderr=subprocess.PIPE, cwd=workspace)
    assert b"Traceback" not in ended.stderr
