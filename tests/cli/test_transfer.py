import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.formats import sources
from tests.rules.credentials import made_up_key
from wellkept.cli import main


@pytest.fixture
def run(capsys, monkeypatch, workspace):
    monkeypatch.chdir(workspace)

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run


def test_without_a_terminal_only_yes_imports(run, workspace):
    sources.claude_md(workspace)
    status, out, err = run("import", "CLAUDE.md")
    assert (status, "fact: Never: ↵ - Push to main" in out, "--yes" in err) == (1, True, True)
    assert json.loads(run("export")[1])["entries"] == []
    status, out, _err = run("import", "CLAUDE.md", "--yes", "--json")
    assert (status, json.loads(out)["facts"]) == (0, 3)
    assert len(json.loads(run("export")[1])["entries"]) == 3
    assert "nothing new" in run("import", "CLAUDE.md")[1]


def test_a_dry_run_reports_and_creates_nothing(run, home, workspace):
    text = f"- Be brief\n- Be brief\n- Use {made_up_key()}\n- Follow [the guide](gone.md) \x1b[2J"
    status, out, _err = run("import", sources.write(workspace / "AGENTS.md", text), "--dry-run")
    assert (status, home.exists()) == (0, False)
    for expected in ("AGENTS.md:2: It repeats", "AGENTS.md:3: GitHub", "AGENTS.md:4: There is no gone.md"):
        assert expected in out
    assert made_up_key() not in out and "\x1b" not in out


def test_an_agents_shell_can_only_propose_an_import(run, workspace, monkeypatch):
    monkeypatch.setenv("DSH_SESSION_ID", "session-1")
    status, _out, err = run("import", sources.claude_md(workspace), "--yes")
    assert (status, "inbox" in err) == (1, True)
    assert json.loads(run("export")[1])["entries"] == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["import", "missing.json"], "no file or folder"),
        (["import", ".", "--format", "nope"], "no format `nope`"),
        (["export", "--format", "markdown"], "only be imported"),
        (["export", "-o", "."], "not an ordinary file"),
    ],
)
def test_mistakes_name_their_cause(run, words, cause):
    status, _out, err = run(*words)
    assert (status, cause in err) == (1, True)


def test_chinese_file_names_survive_the_c_locale(run, workspace):
    sources.write(workspace / "笔记/部署.md", "周五不发布")
    legacy = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-m", "wellkept", "import", "笔记", "--yes"], env=legacy, check=True)
    [entry] = json.loads(run("export")[1])["entries"]
    assert (entry["title"], entry["text"]) == ("部署", "周五不发布")


def test_an_import_that_fills_a_budget_says_how_to_make_room(wellkept, configure, workspace):
    source = workspace / "AGENTS.md"
    source.write_text("## agent/workspace\n- Build with make\n- Deploy on Mondays only\n", encoding="utf-8")
    assert "wellkept unpin" not in wellkept("import", str(source), "--dry-run").out
    configure(budgets={"agent": {"workspace": 20}})
    assert "wellkept unpin" in wellkept("import", str(source), "--dry-run").out


@pytest.mark.parametrize(
    ("heading", "least", "most", "told"),
    [("Rules", 3100, 3199, "to leave room for new facts"), ("agent/workspace", 3900, 4000, "Over budget")],
)
def test_only_former_facts_use_a_whole_budget(wellkept, workspace, heading, least, most, told):
    source = workspace / "CLAUDE.md"
    rules = "".join(f"- Module {number} is checked before each release\n" for number in range(150))
    source.write_text(f"## {heading}\n{rules}", encoding="utf-8")
    preview = wellkept("import", str(source), "--yes").out
    assert told in preview
    assert ("wellkept unpin" in preview) == (most == 4000)
    assert least <= max(layer["used"] for layer in json.loads(wellkept("budgets", "--json").out)) <= most
    assert "Module 149 is" in wellkept("export").out


def test_importing_a_changed_file_shows_and_makes_the_difference(wellkept, workspace):
    source = sources.write(workspace / "AGENTS.md", "## Style\nUse 2-space indents.\n## Old\nUse Grunt.")
    wellkept("import", str(source), "--yes")
    sources.write(source, "## Style\nUse 4-space indents.\n## New\nAsk before deploying.")
    preview = wellkept("import", str(source), "--dry-run").out
    for expected in ("- Use 2-space indents.", "+ Use 4-space indents.", "rewritten them: 1", "Use Grunt."):
        assert expected in preview
    report = json.loads(wellkept("import", str(source), "--yes", "--json").out)
    assert [[entry["title"] for entry in report[key]] for key in ("entries", "updated", "removed")] == [
        ["New:"],
        ["Style:"],
        ["Old:"],
    ]


def test_export_narrows_to_a_scope_or_a_workspace(run, other_workspace):
    run("add", "Of the shop")
    run("add", "Of the blog", "--workspace", other_workspace)
    run("add", "Of all", "--scope", "global")

    def exported(*flags):
        return {entry["text"].split()[-1] for entry in json.loads(run("export", *flags)[1])["entries"]}

    assert exported() == {"shop", "blog", "all"}
    assert exported("--scope", "global") == {"all"}
    assert exported("--scope", "project") == {"shop"}
    assert exported("--scope", "project", "--all-workspaces") == {"shop", "blog"}
    assert exported("--workspace", other_workspace) == {"blog", "all"}
    run("export", "--workspace", other_workspace, "--scope", "project", "--format", "hermes", "-o", "blog.md")
    assert Path("blog.md").read_text(encoding="utf-8") == "## user/workspace\n- Of the blog\n"
