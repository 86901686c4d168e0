"""What the real DSH loads by itself comes once, and so does all that it does not."""

import json

import pytest

from tests.dsh.plugin.driving import owner, sdk
from tests.rule_files import lay_out, not_once, rule
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.model import Draft

FILLER = "Some words.\n\n"
NAMES = [
    "AGENTS.md",
    "CLAUDE.md",
    "AGENTS.local.md",
    "CLAUDE.local.md",
    "AGENTS.override.md",
    ".claude/CLAUDE.md",
]
LAYOUTS = {
    "every kind": {f"{folder}{name}": "" for folder in ("", "repo/", "repo/web/") for name in NAMES}
    | {"repo/web/CLAUDE.md": "@more.md", "repo/web/more.md": "", "repo/web/src/AGENTS.md": ""},
    "one file too many": {"repo/AGENTS.md": FILLER * 3000, "repo/web/AGENTS.md": FILLER * 3000},
    "one file too long": {"repo/web/AGENTS.md": FILLER * 6000},
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_each_rule_comes_once_also_in_a_fork(host, tmp_path, files):
    workspace = tmp_path / "repo/web"
    workspace.mkdir(parents=True)
    (tmp_path / "repo/.git").mkdir()
    with owner(host.home, workspace) as memory:
        lay_out(tmp_path, memory, files)
    session = host.session(workspace)
    assert not_once(files, json.dumps(host.say(session).body["messages"]) + host.model.turns[-1].system) == {}
    fork = host.say(host.do("fork", id=session))
    assert not_once(files, json.dumps(fork.body["messages"]) + fork.system) == {}


def test_a_proposal_is_answered_with_the_line_that_states_it(host, workspace):
    (workspace / "CLAUDE.md").write_text("# 约定\n\n- 提交前运行测试。\n", encoding="utf-8")
    answer = host.use(host.session(workspace), call("memory", action="add", text="提交前运行测试"))
    assert "CLAUDE.md says this at line 3" in answer and host.person.asked == []


def test_a_subfolders_rule_comes_once_with_a_file_of_that_folder(host, workspace):
    (workspace / "db").mkdir()
    (workspace / "db/AGENTS.md").write_text(rule("db"), encoding="utf-8")
    (workspace / "db/env.py").write_text("pass\n", encoding="utf-8")
    with owner(host.home, workspace) as memory:
        memory.seed([Draft(title="Database", text=rule("db"), paths=("db/**",))])
    request = host.say(host.session(workspace), "Go", call("read", file_path="db/env.py"))
    assert not_once(["db"], json.dumps(request.body["messages"])) == {}


@pytest.mark.parametrize("change", [{}, {"disabled": True}, {"config": {"maxBytes": 100}}], ids=str)
def test_the_users_own_files_count_unless_dsh_is_set_to_load_less(harness, workspace, tmp_path, change):
    files = dict.fromkeys(["user/.dsh/AGENTS.md", "user/.agents/AGENTS.md", "shop/AGENTS.md"], "")
    with owner(harness.home, workspace) as memory:
        lay_out(tmp_path, memory, files)
    with sdk(harness, workspace, rows=[{"id": "agent-instructions", **change}]) as host:
        host.dsh.run("Hello")
    request = harness.model.turns[-1]
    assert not_once(files, json.dumps(request.body["messages"]) + request.system) == {}
