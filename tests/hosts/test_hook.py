import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest

from tests.checks import ledger_path
from tests.dsh.conftest import dsh, harness, native_cache  # noqa: F401
from tests.hosts.mcp_client import add, chose, connect
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.hosts.hooks import deadline, events, stdin
from wellkept.hosts.touched import files_of
from wellkept.model import Draft
from wellkept.rules.snapshot import CLOSING, OPENING
from wellkept.rules.text import units


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A busy machine must not decide a test. Hooks in a process of their own keep their deadlines."""
    monkeypatch.setattr(deadline, "START_SECONDS", 120)
    monkeypatch.setattr(deadline, "TURN_SECONDS", 120)


@pytest.fixture
def fire(wellkept, workspace):
    def run(name, *flags, **event):
        ran = wellkept(
            "hook", name, *flags, stdin=json.dumps({"session_id": "s1", "cwd": str(workspace)} | event)
        )
        assert ran.err == ""
        return json.loads(ran.out or "{}")

    return run


@pytest.fixture
def note(owner):
    text = "Take the advisory lock before an Alembic migration."
    return owner.seed([Draft(title="Alembic migration deadlock", text=text, paths=("db/**",))])[0]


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


def parts(fire, name="session-start", **event):
    return [context(fire(name, "--host", "claude-code", "--part", part, **event)) for part in (1, 2, 3)]


def test_full_budgets_arrive_in_each_host(fire, full_budgets):
    given = parts(fire)
    assert all(units(part) <= 10_000 for part in given)
    assert all(
        part.startswith(OPENING) and part.endswith(CLOSING) and "\n\n## " in part for part in given[:2]
    )
    assert parts(fire, "subagent-start", agent_id="a1") == given
    for text in ("\n".join(given), context(fire("session-start", "--host", "codex", session_id="s2"))):
        assert sorted(re.findall(r"(?m)^- (.*)", text)) == sorted(full_budgets)


def test_a_fact_longer_than_a_part_arrives_and_stays_indented(fire, configure, request):
    configure(budgets={"agent": {"workspace": 20_000}})
    request.getfixturevalue("owner").add("Steps\n" + "## 😀\n" * 1200 + "End", track="agent")
    given = parts(fire)
    assert all(units(part) <= 10_000 for part in given)
    assert "".join(given).count("😀") == 1200
    assert not re.search("(?m)^#* ?😀", "\n".join(given))


def test_what_one_hook_cannot_carry_is_counted_for_model_and_person(hook, owner):
    owner.add("Never force-push", scope="user-global")
    facts = [f"{number:02} " + "长" * 90 + "。" for number in range(40)]
    owner.seed([Draft(text=text, pinned=True, track="agent") for text in facts])
    output = hook()
    given = context(output)
    left_out = sum(fact not in given for fact in facts)
    assert 9700 < len(given.encode()) <= 10_000
    assert "Never force-push" in given and given.count("长") == 90 * (40 - left_out)
    assert f"lack of room: {left_out}." in given
    assert f"prompt: {left_out}." in output["systemMessage"]


def test_codex_is_given_the_snapshot_only_where_its_conversation_lacks_it(fire, owner, tmp_path):
    def start(source, session="s1", **about):
        transcript = tmp_path / "rollout-1.jsonl"
        transcript.write_text(json.dumps({"payload": about}), encoding="utf-8")
        return context(
            fire("session-start", source=source, session_id=session, transcript_path=str(transcript))
        )

    owner.add("Uses pnpm")
    first = start("startup")
    owner.add("Likes tabs")
    assert (start("resume"), start("compact")) == ("", first)
    assert (start("fork", "s2", forked_from_id="s1"), start("compact", "s2")) == ("", first)
    assert "Likes tabs" in start("fork", "s3", forked_from_id="s1", forked_from_ordinal_exclusive=1)
    assert "Likes tabs" in start("resume", "begun-before-installing")


def test_a_note_comes_once_to_a_session_and_once_to_its_subagent(fire, note, owner, workspace):
    def read(**event):
        arguments = {"file_path": str(workspace / "db" / "env.py")}
        return context(fire("post-tool-use", tool_name="Read", tool_input=arguments, **event))

    assert note.text in read(agent_id="a1")
    assert owner.shown_to(note.id) == ["s1/a1"]
    assert read(agent_id="a1") == ""
    assert note.text in read(tool_response="x" * 5_000_000)
    assert read() == ""


def test_tools_that_run_side_by_side_bring_a_note_once(note, workspace):
    patient = "import wellkept.hosts.hooks.deadline as d, wellkept.cli as c; d.TURN_SECONDS = 120; c.main()"
    event = json.dumps({"session_id": "s1", "tool_input": {"file_path": "db/env.py"}}).encode()

    def read(_number):
        command = [sys.executable, "-c", patient, "hook", "post-tool-use"]
        return subprocess.run(command, input=event, cwd=workspace, capture_output=True, check=True).stdout

    with ThreadPoolExecutor(6) as pool:
        assert b"".join(pool.map(read, range(6))).count(note.text.encode()) == 1


def test_a_message_brings_its_hint_once(fire, note):
    prompt = "why does the alembic migration deadlock? \ud83d"
    assert fire("user-prompt-submit", prompt="hello there") == {}
    assert note.text in context(fire("user-prompt-submit", prompt=prompt))
    assert fire("user-prompt-submit", prompt=prompt) == {}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sed -n '1,9p' db/a.py | head; ls db; cat gone.py", ["db/a.py"]),
        ("cd db && cat a.py 'b c.py'", ["db/a.py", "db/b c.py"]),
        (r"wc db/b\ c.py", ["db/b c.py"]),
        ("bash -lc 'grep x <db/a.py'", ["db/a.py"]),
        ("pytest db/a.py::test_x && echo it's done", ["db/a.py"]),
        ("cat db/a*", ["db/a.py"]),
        ("*** Begin Patch\r\n*** Update File: x y.py\r\n*** Move to: z.py\r\n", ["x y.py", "z.py"]),
        ("cat ~no\0body " + "'" * 9 + "n" * 9999, []),
    ],
    ids=range(8),
)
def test_the_files_in_a_command(workspace, command, expected):
    (workspace / "db").mkdir()
    for name in ("a.py", "b c.py"):
        (workspace / "db" / name).touch()
    assert files_of("Bash", {"command": command}, str(workspace)) == [
        str(workspace / name) for name in expected
    ]


def test_looking_back_is_due_after_ten_messages_and_never_loops(fire, configure):
    configure(autoSavePolicy="review")
    for _message in range(9):
        fire("user-prompt-submit", prompt="go on")
    fire("user-prompt-submit", prompt="from the parent", agent_id="a1")
    fire("user-prompt-submit", prompt="<task-notification>done</task-notification>")
    assert fire("stop") == {}
    fire("user-prompt-submit", prompt="go on")
    assert fire("stop", agent_id="a1") == fire("stop", stop_hook_active=True) == {}
    assert fire("stop")["decision"] == "block"
    assert fire("stop") == {}


@pytest.mark.parametrize("name", list(events.EVENTS)[1:])
def test_a_fault_during_a_session_is_silent(wellkept, fire, configure, monkeypatch, name):
    odd = {"prompt": "\0", "tool_input": {"command": ["cat"], "file_path": "\0", "path": 1}}
    assert fire(name, **odd) == fire(name, tool_input="text", prompt=7) == fire(name, cwd="gone", **odd) == {}
    monkeypatch.setattr(stdin, "MAX_BYTES", 100)
    assert fire(name, prompt="long " * 100) == {}
    configure(writePolicy="sometimes")
    assert wellkept("hook", name, stdin="{}").out == ""


def test_a_held_ledger_holds_up_no_hook_and_nothing_unprinted_is_recorded(
    wellkept_process, note, owner, home
):
    event = json.dumps({"session_id": "s1", "tool_input": {"file_path": "db/env.py"}})
    with closing(apsw.Connection(str(ledger_path(home)))) as db:
        db.execute("BEGIN IMMEDIATE")
        began = time.monotonic()
        start = wellkept_process("hook", "session-start", stdin=event)
        assert wellkept_process("hook", "post-tool-use", stdin=event).err == start.err == ""
        assert time.monotonic() - began < 40  # each would wait a minute for the ledger
    assert list(start.json) == ["systemMessage"] and "busy" in start.out
    assert (owner.snapshot_given("s1"), owner.shown_to(note.id), owner.verify()) == (None, [], [])


def test_a_late_hook_leaves_the_index_to_another_process(note, home, workspace):
    late = "import wellkept.hosts.hooks.deadline as d, time, wellkept.cli as c; d.TURN_SECONDS = 0; "
    late += "d._work = lambda *_: time.sleep(60); c.main()"
    index = ledger_path(home).with_name("ledger.db.index")
    index.unlink(missing_ok=True)
    subprocess.run(
        [sys.executable, "-c", late, "hook", "user-prompt-submit"], input=b"", cwd=workspace, check=True
    )
    while not index.exists():
        time.sleep(0.05)
    assert index.is_file()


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


def test_a_hook_with_nothing_to_do_leaves_the_store_closed(wellkept_process):
    event = json.dumps({"session_id": "s1", "tool_input": {"command": "git status"}})
    loaded = wellkept_process("hook", "post-tool-use", stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "hooks.handlers" in loaded and "wellkept.store.store" not in loaded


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
