"""What the person sees in Claude Code and Codex, whatever the model says."""

import json

import pytest

from tests.hosts.mcp_client import add, chose, connect
from wellkept.model import Caller, Draft
from wellkept.rules.operations import Add, Forget, Replace

NOTE = "\n".join(f"Step {number} waits for the smoke tests." for number in range(40))


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_form_that_the_host_would_cut_cannot_save(workspace, owner, host):
    note, forms = owner.save("Release", NOTE), []

    def person(form):
        forms.append(form)
        return chose("save")

    async def scenario(client):
        edited = NOTE.replace("30 waits", "30 runs")
        await client.call_tool("memory_save", {"id": note.id, "title": "Release", "body": edited})
        await client.call_tool("memory_save", {"title": "Other", "body": "Another line\n" * 14})
        await add(client, "很长的一句话" * 20)

    connect(workspace, scenario, "2025-11-25", person, name=host)
    choices = [form.requested_schema["properties"]["decision"]["enum"] for form in forms]
    assert ["save" in each for each in choices] == [True, False, host == "codex"]
    assert forms[0].message.splitlines()[2] == "+ Step 30 runs for the smoke tests."
    assert len(forms[1].message.splitlines()) == {"claude-code": 3, "codex": 14}[host]
    assert "很长" in forms[2].message and "wellkept ui" in forms[1].message.splitlines()[-1]
    assert "30 runs" in owner.get(note.id).text and owner.waiting() == 1 + (host != "codex")


def fact(text, **fields):
    return Add(Draft(text=text, pinned=True, **fields))


@pytest.mark.parametrize(
    ("operation", "told"),
    [
        (fact("Likes cake"), "Waiting for your approval: 1."),
        (fact("x" * 2001), "there is no room for more facts"),
        (fact("postgres://app:" + "s3cr3tPw@db/x"), "it looked like it held a secret"),
        (fact("Likes rain"), "you had said no to it before"),
        (fact("Likes snow", scope="user-global"), "your settings forbid it"),
        (Replace("Port 10", "Port 20", track="agent"), "the entry had changed meanwhile"),
        (Forget("00000000"), "the entry was not found"),
    ],
)
@pytest.mark.parametrize("is_looking_back", [False, True])
def test_each_refusal_and_wait_is_told_once_at_the_turns_end(
    wellkept, configure, open_memory, workspace, operation, told, is_looking_back
):
    def stop():
        event = {"session_id": "s1", "cwd": str(workspace), "stop_hook_active": is_looking_back}
        return json.loads(wellkept("hook", "stop", "--host", "codex", stdin=json.dumps(event)).out or "{}")

    configure(writePolicies={"user/user-global": "off", "agent/workspace": "auto"})
    owner = open_memory(kind="person")
    agent = owner.acting_as(Caller(workspace=str(workspace), session="s1", source="mcp", host="codex"))
    port = owner.add("Port 9", track="agent")
    agent.get(port.id)
    owner.update(port.id, body="Port 10")
    owner.dismiss(agent.submit(fact("Likes rain")).proposal.id)
    assert stop() == {}
    agent.submit(operation)
    elsewhere = "".join(owner.notices())  # as an open page takes them
    assert "Waiting" in told or (told in elsewhere and elsewhere.startswith("(Codex)"))
    [(key, message)] = stop().items()
    assert key == "systemMessage" and told in message and "s3cr3t" not in message
    assert stop() == {}
