"""`wellkept bridge` as a process, spoken to line by line."""

import json
import random
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from tests.dsh.plugin.driving import owner
from wellkept.hosts.dsh.bridge.rpc import MAX_LINE

COMMAND = [sys.executable, "-m", "wellkept", "bridge"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


class Plugin:
    def __init__(self, process):
        self.process = process
        self.ids = count(1)

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def read(self):
        """The next message that is not news for the person."""
        while (message := json.loads(self.process.stdout.readline())).get("method") == "tell":
            continue
        return message

    def call(self, method, params):
        request = {"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params}
        self.write(json.dumps(request).encode("ascii"))
        return self.read()


@pytest.fixture
def plugin():
    with subprocess.Popen(COMMAND, **PIPES) as process:
        yield Plugin(process)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def adding(workspace, text):
    session = {"id": "s1", "cwd": str(workspace)}
    return {
        "session": session,
        "name": "memory",
        "arguments": {"action": "add", "text": text},
        "attended": True,
    }


def test_starting_creates_nothing_and_leaves_the_store_unloaded(home):
    script = (
        "import sys; from wellkept.cli import main; main(['bridge']); print(*sys.modules, file=sys.stderr)"
    )
    hello = b'{"id": 1, "method": "hello"}\n'
    done = subprocess.run([sys.executable, "-c", script], input=hello, capture_output=True, check=True)
    assert len(json.loads(done.stdout)["result"]["tools"]) == 7
    assert not {b"apsw", b"wellkept.service.memory", b"yaml"} & set(done.stderr.split())
    assert not home.exists()


def test_an_agents_shell_cannot_start_it(monkeypatch):
    monkeypatch.setenv("DSH_SESSION_ID", "session-1")
    done = subprocess.run(COMMAND, input=b'{"id": 1, "method": "hello"}\n', capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"")


def test_a_relative_home_is_relative_to_dsh(plugin, workspace):
    plugin.call("hello", {"home": "家 home", "cwd": str(workspace), "config": {"writePolicy": "auto"}})
    assert plugin.call("tool", adding(workspace, "Kept nearby"))["result"]["value"]["ok"]
    assert len(list((workspace / "家 home/memory-vault").rglob("*.md"))) == 1


def test_a_plugin_that_cannot_put_a_question_leaves_the_write_to_the_inbox(plugin, workspace):
    plugin.call("hello", {})
    result = plugin.call("tool", {**adding(workspace, "Later"), "attended": False})["result"]
    assert result["value"]["error"]["outcome"] == "unavailable"


@pytest.mark.parametrize("answer", [True, "yes", {}, ["allowed-once"], None])
def test_only_an_explicit_yes_is_consent(plugin, home, workspace, answer):
    plugin.call("hello", {})
    call = adding(workspace, "Unclear")
    asked = plugin.call("tool", call)["result"]["asked"]
    result = plugin.call("tool", {**call, "asked": asked, "answer": answer})["result"]
    assert result["value"]["error"]["outcome"] == "unavailable"
    with owner(home, workspace) as memory:
        assert (memory.list().total, memory.waiting()) == (0, 1)


def test_a_question_that_dsh_leaves_open_as_it_exits_waits_in_the_inbox(plugin, home, workspace):
    plugin.call("hello", {})
    assert (
        "closing time"
        in plugin.call("tool", adding(workspace, "At closing time"))["result"]["question"]["text"]
    )
    plugin.process.stdin.close()
    plugin.process.wait()
    with owner(home, workspace) as memory:
        assert memory.waiting() == 1


def hinting(workspace, text):
    message = {"role": "user", "source": "user", "text": text}
    return {"session": {"id": "s1", "cwd": str(workspace)}, "messages": [message]}


@pytest.fixture
def sticking():
    with subprocess.Popen([sys.executable, Path(__file__).with_name("sticking.py")], **PIPES) as process:
        try:
            plugin = Plugin(process)
            plugin.call("hello", {})
            yield plugin
        finally:
            process.kill()


@pytest.mark.parametrize("stuck_in", ["loop", "regex", "deadlock"])
def test_a_stuck_bridge_does_not_outlive_its_host(sticking, workspace, stuck_in):
    sticking.write(json.dumps({"id": 2, "method": "hints", "params": hinting(workspace, stuck_in)}).encode())
    for pipe in (sticking.process.stdin, sticking.process.stdout, sticking.process.stderr):
        pipe.close()
    assert sticking.process.wait(60) == 1


def test_long_work_that_makes_progress_is_not_taken_for_stuck(sticking, workspace):
    assert sticking.call("hints", hinting(workspace, "progress"))["result"]["text"] == ""


def test_every_unreadable_line_gets_one_error(plugin):
    seeded = random.Random(7)
    lines = [b"[]", b"null", b'{"id": {}}', b'{"id": 1, "params": ' + b"[" * 100_000, b"x" * (MAX_LINE + 9)]
    lines += [b"?" + seeded.randbytes(seeded.randrange(200)).replace(b"\n", b"") for _line in range(200)]
    for line in lines:
        plugin.write(line)
        assert plugin.read()["error"]["code"] == -32700
    assert "result" in plugin.call("hello", {})


def test_calls_of_any_shape_get_an_answer_that_is_no_internal_error(plugin, workspace):
    seeded = random.Random(11)
    junk = [
        None,
        True,
        -1,
        2**70,
        1.5,
        "",
        "\0",
        "../x",
        "记",
        "memory",
        "add",
        "query",
        "list",
        [],
        [[]],
        {},
    ]
    junk += [{"proposal": "x", "shown": ""}]
    junk += [{"track": "user", "scope": "workspace", "text": "x"}, [{"role": 1}], {"view": "entries"}]
    fields = ["name", "arguments", "path", "directory", "messages", "summary", "input", "query", "action"]
    fields += ["asked", "answer", "offer"]
    methods = [
        "hello",
        "open",
        "snapshot",
        "hints",
        "tool",
        "delivered",
        "touched",
        "turnEnding",
        "compacted",
        "news",
        "command",
        "panel",
    ]
    methods += ["service", "nonsense"]
    plugin.call("hello", {"config": {"writePolicy": "auto"}})
    for _call in range(600):
        params = {field: seeded.choice(junk) for field in seeded.sample(fields, 2)}
        params["session"] = seeded.choice([{"id": "s1", "cwd": str(workspace)}] * 20 + junk)
        method = seeded.choice(methods)
        assert plugin.call(method, params).get("error", {}).get("code") in (None, -32000), (method, params)
