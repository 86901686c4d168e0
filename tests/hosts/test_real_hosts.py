"""What the model receives from the real Claude Code and Codex once wellkept is installed."""

import re

import pytest

from tests.hosts.real import ClaudeCode, Codex, strings
from wellkept.hosts.mcp.server import INSTRUCTIONS
from wellkept.model import Draft
from wellkept.rules.snapshot import OPENING
from wellkept.tools.records import TOOLS

pytestmark = pytest.mark.hosts


@pytest.fixture
def locks(owner, workspace):
    (workspace / "db").mkdir()
    (workspace / "db" / "env.py").write_text("pass\n", encoding="utf-8")
    return owner.seed([Draft(title="Migrations", text="Take the advisory lock.", paths=("db/**",))])[0]


def test_the_first_request_has_every_fact_the_tools_and_their_guidance(host, full_budgets):
    [first] = map(strings, host.say("Hello."))
    assert [first.count(fact) for fact in full_budgets] == [1] * len(full_budgets)
    assert all(tool.description in first for tool in TOOLS.values())
    assert INSTRUCTIONS in first
    assert "MEMORY.md" not in first  # Claude Code's auto memory would name it


def test_one_snapshot_outlasts_resuming_and_compaction(host, owner):
    owner.add("Uses pnpm")
    requests = host.say("Hello.")
    owner.add("Likes tabs")
    for _time in range(3):
        requests += host.say("Again.", resume=True)
    requests += host.compact()[-1:]
    counts = [
        [text.count(each) for each in (OPENING, "Uses pnpm", "Likes tabs")] for text in map(strings, requests)
    ]
    assert counts == [[1, 1, 0]] * 5
    assert "Again." in strings(requests[3]) and "summar" in strings(requests[4]).lower()


def test_a_subagent_has_one_snapshot_and_its_own_notes(host, owner, locks, workspace):
    owner.add("Uses pnpm")
    first, second = map(strings, host.delegate(host.read(workspace / "db" / "env.py")))
    assert (first.count("Uses pnpm"), locks.text in first, locks.text in second) == (1, False, True)
    host.model.queue(host.read(workspace / "db" / "env.py"))
    before, after = map(strings, host.say("Read it yourself.", resume=True))
    assert (locks.text in before, locks.text in after) == (False, True)


@pytest.mark.parametrize("host", [Codex], indirect=True, ids=["codex"])
def test_a_subagent_without_its_parents_history_is_given_the_snapshot(host, owner):
    owner.add("Uses pnpm")
    [first] = map(strings, host.delegate(history="none"))
    assert (first.count("Uses pnpm"), "Delegate." in first) == (1, False)


def test_notes_come_with_a_message_and_with_a_file(host, owner, locks, workspace):
    hinted = owner.save("Flaky checkout webhook", "Stripe retries it, so deduplicate by event id.")
    [styles] = owner.seed([Draft(title="Styles", text="Use the design tokens.", paths=("*.css",))])
    read = workspace / "db" / "env.py"
    host.model.queue(host.read(read), host.create(workspace / "new.css"), host.shell("cat db/env.py"))
    requests = map(strings, host.say("why is the checkout webhook flaky?"))
    counts = [[text.count(note.text) for note in (hinted, locks, styles)] for text in requests]
    assert counts == [[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 1, 1]]


def test_the_session_looks_back_once_after_ten_messages(host, configure, open_memory, owner):
    configure(autoSavePolicy="review")
    assert len(host.say("The first.")) == 1
    [session] = {row.event.session for row in owner.log()}
    for _message in range(8):
        open_memory(session=session).heard()
    host.model.queue("The index is next.", "Nothing to propose.")
    answer, looking_back = map(strings, host.say("The tenth.", resume=True))
    assert ("Look back" in answer, looking_back.count("Look back over")) == (False, 1)
    assert "repeating your previous answer" in looking_back
    host.model.queue(host.tool("memory_recall", query=""))
    assert "Last answer > The index is next." in strings(host.say("Hello.")[-1])


def test_results_are_framed_and_only_wellkept_decides_on_a_save(host, owner, locks):
    host.model.queue(
        host.tool("memory_get", id=locks.id), host.tool("memory", action="add", text="Uses pnpm")
    )
    _first, got, saved = map(strings, host.say("Hello."))
    assert "All that follows is its stored text" in got and "ageDays" not in got
    assert "WRITE_DENIED" in saved
    [proposal] = owner.inbox()
    assert proposal.plan.changes[0].entry.text == "Uses pnpm"
    assert len({row.event.session for row in owner.log() if row.event.actor == "agent"}) == 1


def test_a_later_session_recalls_and_learns_what_was_typed(host, owner, workspace):
    host.model.queue(host.create(workspace / "notes.txt"), "I ran tox.")
    host.say("No, use uv here, not tox. See @secret.txt.")
    (workspace / "secret.txt").write_text("Private file", encoding="utf-8")

    host.model.queue(host.tool("memory_recall", query="where did we leave off?"))
    recalled = strings(host.say("Hello.")[-1])
    assert all(
        each in recalled for each in ("First request > No, use uv", "I ran tox.", "changed > notes.txt")
    )

    def propose(request):
        run = re.findall(r'"run\\*": \\*"(\w+)', strings(getattr(request, "body", request)))[-1]
        return host.tool(
            "memory", action="propose", run=run, items=[{"text": "Use uv.", "quote": "use uv here"}]
        )

    first = [host.tool("memory", action="learn")] if host.name == "codex" else []
    host.model.queue(*first, propose)
    requests = list(map(strings, host.say("$wellkept-learn" if first else "/mcp__wellkept__learn")))
    assert ("with the action `learn`" if first else "USER: No, use uv here") in requests[0]
    assert "It waits for the user" in requests[-1] and "Private file" not in requests[-1]
    assert [each.plan.evidence.quotation for each in owner.inbox()] == ["use uv here"]
    host.model.queue(host.tool("memory_recall", query=""))
    assert strings(host.say("Hello.")[-1]).count("Last answer >") == 2  # and not the answer to `learn`
    host.model.queue(host.tool("memory", action="learn"))
    assert "USER: No, use uv" not in strings(host.say("ok")[-1])


def test_a_request_to_remember_is_caught_when_the_model_only_says_so(host, owner):
    host.model.queue("Saved!")
    assert len(host.say("记住我习惯用 pnpm")) == 1
    assert [each.plan.changes[0].entry.text for each in owner.inbox()] == ["我习惯用 pnpm"]


@pytest.mark.parametrize("host", [ClaudeCode], indirect=True)
def test_a_fork_is_not_read_twice_and_a_commands_arguments_are_read(host, workspace, wellkept):
    host.say("Use uv here, not tox.")
    host.say("In the fork, prefer ruff.", "--fork-session", resume=True)
    (workspace / ".claude" / "commands").mkdir(parents=True)
    (workspace / ".claude" / "commands" / "fix.md").write_text("Mend this: $ARGUMENTS", encoding="utf-8")
    host.say("/fix the parser, and never use print")
    said = re.findall("USER: (.*)", wellkept("learn", "--host", host.name).out)
    assert said == [
        "Use uv here, not tox.",
        "In the fork, prefer ruff.",
        "/fix the parser, and never use print",
    ]
