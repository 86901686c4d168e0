"""What holds for every command: flags, streams, exit status, reminders."""

import subprocess
import sys

import pytest

from wellkept.cli.progress import ProgressBar


def test_shared_flags_go_before_or_after_the_command(wellkept, other_workspace):
    wellkept("--workspace", other_workspace, "add", "Blog uses Hugo")
    assert wellkept("--json", "list").json == []
    after = wellkept("list", "--workspace", other_workspace, "--json").json
    assert after == wellkept("--json", f"--workspace={other_workspace}", "list").json
    assert [entry["text"] for entry in after] == ["Blog uses Hugo"]


def test_a_folder_named_like_a_command_is_a_folder(wellkept, workspace):
    (workspace / "add").mkdir()
    assert wellkept("--workspace", "add", "list", "--json").json == []


@pytest.mark.parametrize(
    "words",
    [
        ("serch",),
        ("add",),
        ("list", "--limit", "0"),
        ("add", "x", "--scope", "all"),
        ("approve",),
        ("list", "-x"),
    ],
)
def test_usage_errors_exit_with_2_and_touch_nothing(wellkept, home, words):
    assert wellkept(*words, status=2).out == ""
    assert wellkept(*words, "--json", status=2).json["error"]["code"] == "INVALID_INPUT"
    assert not home.exists()


def test_a_misspelt_command_gets_a_suggestion(wellkept):
    assert "`search`" in wellkept("serch", "x", status=2).err


def test_failures_exit_with_1_and_name_the_cause(wellkept):
    assert wellkept("get", "00000000", "--json", status=1).json["error"]["code"] == "ENTRY_NOT_FOUND"
    assert "nowhere" in wellkept("list", "--workspace", "nowhere", status=1).err


def test_bad_settings_are_named_and_help_still_works(wellkept, configure):
    configure(writePolcy="auto")
    error = wellkept("list", status=1).err
    assert "writePolcy" in error and "config.yml" in error
    assert "search" in wellkept("--help").out


@pytest.mark.parametrize(
    "env", [{"LC_ALL": "C"}, {"PYTHONIOENCODING": "cp1252"}, {"PYTHONIOENCODING": "gbk"}]
)
def test_utf8_in_and_out_under_any_locale(wellkept_process, env):
    body = "部署前先跑测试 🙂"
    saved = wellkept_process(
        "save", "--title", "部署", "-", "--json", stdin=f"\ufeff{body}\r\n", env=env
    ).json
    assert (saved["title"], saved["text"]) == ("部署", body)
    assert body in wellkept_process("search", "测试", env=env).out


@pytest.mark.parametrize(
    ("data", "cause"),
    [("测试".encode("gbk"), "UTF-8"), (b"x" * 200_000, "maxFileBytes")],
    ids=["gbk", "large"],
)
def test_unusable_input_is_refused(wellkept, data, cause):
    assert cause in wellkept("save", "--title", "T", "-", stdin=data, status=1).err


def test_the_waiting_count_follows_any_command(wellkept, propose, other_workspace):
    propose("Prefers pnpm")
    propose("Blog uses Hugo", other_workspace)
    for words in (("list", "--json"), ("budgets",), ("config",), ("get", "00000000")):
        ran = wellkept(*words, status=None)
        assert "Waiting for your approval: 1." in ran.err
        assert "Waiting in other workspaces: 1." in ran.err
        assert "Waiting" not in ran.out


def test_a_broken_file_is_named_and_the_rest_works(wellkept, home):
    wellkept("add", "Prefers pnpm", "--scope", "global")
    (home / "memory-vault" / "global" / "broken.md").write_text("---\ntitle: [\n---\nx\n", encoding="utf-8")
    ran = wellkept("list")
    assert "Prefers pnpm" in ran.out
    assert "broken.md" in ran.err


def test_config_shows_what_changed_and_creates_nothing(wellkept, configure, home):
    configure(writePolicy="auto", budgets={"user": {"workspace": 50}})
    shown = wellkept("config").out
    assert 'writePolicy: "auto"  # default: "ask"' in shown
    settings = wellkept("config", "--json").json
    assert not (home / "memory-vault").exists()
    (home / "wellkept" / "config.yml").write_text(shown, encoding="utf-8")
    assert wellkept("config", "--json").json == settings


def test_search_imports_nothing_heavy(wellkept, wellkept_process):
    wellkept("add", "Prefers pnpm")
    wellkept("search", "pnpm")
    ran = wellkept_process("search", "pnpm", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in ran.err.splitlines()}
    assert "Prefers pnpm" in ran.out and "wellkept.views.entries" in imported
    assert not imported & {"rich", "yaml", "asyncio", "numpy", "mcp", "shtab", "wellkept.rules.diffs"}


def test_a_reader_that_stops_early_causes_no_traceback(wellkept, workspace):
    wellkept("add", "Prefers pnpm")
    line = [sys.executable, "-m", "wellkept", "list"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()


def test_progress_announces_large_work_only(capsys):
    progress = ProgressBar()
    progress("Small", 1, 3)
    progress("Indexing", 0, 5000)
    assert capsys.readouterr() == ("", "Indexing 0/5000\n")
