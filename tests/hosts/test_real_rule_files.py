"""What the real Claude Code and Codex load by themselves comes once, and so does all that they do not."""

import json

import pytest

from tests.hosts.real import ClaudeCode, strings
from tests.rule_files import lay_out, not_once, rule
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.model import Draft, Share

pytestmark = pytest.mark.hosts

FILLER = "Some words.\n\n"
LAYOUTS = {
    "every kind": {
        "CLAUDE.md": "",
        "AGENTS.md": "",
        "repo/AGENTS.md": "",
        "repo/CLAUDE.md": "@up.md",
        "repo/up.md": "",
        "repo/CLAUDE.local.md": "",
        "repo/.claude/CLAUDE.md": "",
        "repo/.claude/rules/db.md": "---\npaths: [db/**]\n---",
        "repo/web/.claude/rules/deep/style.md": "---\ndescription: Style\n---",
        "repo/web/AGENTS.md": "",
        "repo/web/AGENTS.override.md": "",
        "repo/web/CLAUDE.md": "Read @1.md. Not `@a.md`.\n\n<!-- @b.md -->\n\n    @c.md\n\n```\n@d.md\n```",
        **{f"repo/web/{name}.md": "" for name in "abcd"},
        **{f"repo/web/{depth}.md": f"@{depth + 1}.md" for depth in range(1, 6)},
        "repo/web/src/CLAUDE.md": "",
        "user/.claude/CLAUDE.md": "@~/mine.md",
        "user/.claude/rules/mine.md": "",
        "user/mine.md": "",
        "user/.codex/AGENTS.md": "",
    },
    "only AGENTS.md": dict.fromkeys(
        ["AGENTS.md", "repo/AGENTS.md", "repo/web/.claude/AGENTS.md", "user/.claude/AGENTS.md"], ""
    )
    | dict.fromkeys(
        ["user/.claude/CLAUDE.md", "user/.codex/AGENTS.md", "user/.codex/AGENTS.override.md"], ""
    ),
    "long files": {"repo/AGENTS.md": FILLER * 2400, "repo/web/AGENTS.md": FILLER * 200},
}


@pytest.fixture
def workspace(tmp_path):
    for folder in ("repo/.git/objects", "repo/.git/refs", "repo/web"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "repo/.git/HEAD").write_text("ref: refs/heads/main\n", encoding="utf-8")
    return tmp_path / "repo/web"


only_claude_code = pytest.mark.parametrize("host", [ClaudeCode], indirect=True, ids=["claude-code"])


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_each_rule_comes_once(host, owner, tmp_path, files):
    lay_out(tmp_path, owner, files)
    [first] = map(strings, host.say("Hello."))
    assert not_once(files, first) == {} and "not repeated here" in first


def test_a_file_that_the_settings_keep_out_is_not_counted_on(host, owner, tmp_path):
    files = {"repo/web/AGENTS.md" if host.name == "codex" else "repo/web/CLAUDE.md": ""}
    lay_out(tmp_path, owner, files)
    if host.name == "codex":
        with (tmp_path / "user/.codex/config.toml").open("a", encoding="utf-8") as settings:
            settings.write(f'\n[projects.{json.dumps(str(tmp_path / "repo"))}]\ntrust_level = "untrusted"\n')
    else:
        (host.workspace / ".claude").mkdir()
        settings = json.dumps({"claudeMdExcludes": ["**/CLAUDE.md"]})
        (host.workspace / ".claude/settings.json").write_text(settings, encoding="utf-8")
    [first] = map(strings, host.say("Hello."))
    assert not_once(files, first) == {}


def test_a_link_and_a_work_tree_inside_its_repository(host, owner, workspace, tmp_path):
    files = dict.fromkeys(["repo/CLAUDE.md", "repo/AGENTS.md", "repo/web/AGENTS.md"], "")
    lay_out(tmp_path, owner, files)
    (workspace / "CLAUDE.md").symlink_to("AGENTS.md")
    private = tmp_path / "repo/.git/worktrees/web"
    private.mkdir(parents=True)
    written = {"commondir": "../..", "gitdir": workspace / ".git", "HEAD": "ref: refs/heads/web"}
    for name, text in {**written, workspace / ".git": f"gitdir: {private}"}.items():
        (private / name).write_text(f"{text}\n", encoding="utf-8")
    assert not_once(files, strings(host.say("Hello.")[0])) == {}


def test_a_subagent_has_each_rule_once(host, owner, tmp_path):
    files = {"repo/AGENTS.md": ""}
    lay_out(tmp_path, owner, files)
    assert not_once(files, strings(host.delegate()[0])) == {}
    if host.name == "codex":
        request = host.delegate(history="none")[0]
    else:
        host.model.queue(call("Agent", description="Look", prompt="Look.", subagent_type="Explore"), "Done.")
        request = host.say("Delegate.")[1]
    assert not_once(files, strings(request)) == {}


def test_a_proposal_is_answered_with_the_line_that_states_it(host, owner, workspace):
    (workspace / "AGENTS.md").write_text("# Web\n\n- Use pnpm.\n", encoding="utf-8")
    host.model.queue(host.tool("memory", action="add", text="use pnpm"))
    assert "AGENTS.md says this at line 3" in strings(host.say("Remember that we use pnpm.")[-1])
    assert (owner.waiting(), owner.list().total) == (0, 0)


def test_shared_entries_come_once_and_load_no_other_file(host, owner, workspace, tmp_path):
    (workspace / "private.md").write_text("Not for the model.", encoding="utf-8")
    fact = owner.add("Notes are in @private.md and nowhere else")
    note = owner.save("Flaky checkout webhook", "Stripe retries it.\n\nDeduplicate by event id.")
    owner.share(Share((fact.id, note.id), to="AGENTS.md"), None)
    [first] = map(strings, host.say("why is the checkout webhook flaky?"))
    counts = [
        first.count(text) for text in ("and nowhere else", note.title, "by event id", "Not for the model")
    ]
    assert counts == [1, 1, 1, 0]


@only_claude_code
def test_a_rule_for_some_files_comes_once_with_such_a_file(host, owner, workspace):
    files = {".claude/rules/db.md": "---\npaths:\n  - db/**\n---", "db/CLAUDE.md": ""}
    lay_out(workspace, owner, files)
    for fact in owner.list().entries:
        owner.forget(fact.id)
    owner.seed([Draft(title="Database", text=rule(name), paths=("db/**",)) for name in files])
    (workspace / "db/env.py").write_text("pass\n", encoding="utf-8")
    host.model.queue(host.read(workspace / "db/env.py"))
    assert not_once(files, strings(host.say("Read it.")[-1])) == {}
    host.model.queue(host.shell("wc -l db/env.py"))
    assert not_once(files, strings(host.say("Count its lines.")[-1])) == {}
