"""The product with `language: zh` in its settings file."""

import json
import re

import pytest
from rich.cells import cell_len

from wellkept.cli import main
from wellkept.cli.commands import COMMANDS
from wellkept.config import config_path, load_config
from wellkept.errors import WellkeptError
from wellkept.hosts.dsh import command
from wellkept.locales import spaced
from wellkept.tools import calls
from wellkept.tools.schema import declarations
from wellkept.views.page import api, request

HAN = re.compile("[\u4e00-\u9fff]")


@pytest.fixture(autouse=True)
def chinese(home):
    config_path(home).parent.mkdir(parents=True)
    config_path(home).write_text("language: zh\n", encoding="utf-8")


@pytest.fixture
def wellkept(workspace, monkeypatch, capsys):
    """Run a command, and return all that it printed."""
    monkeypatch.chdir(workspace)

    def run(*words, status=0):
        assert main(words) == status
        return "".join(capsys.readouterr())

    return run


def test_a_latin_name_stands_between_spaces():
    assert spaced("通过Claude Code发起，通过终端发起") == "通过 Claude Code 发起，通过终端发起"


def test_commands_answer_and_refuse_in_chinese(wellkept):
    assert wellkept("add", "回答请用中文").startswith("已保存")
    assert "回答请用中文  (事实 · 本工作区 · 今天)" in wellkept("list")
    assert "由你通过终端发起" in wellkept("log")
    assert "账本历史完好。" in wellkept("doctor")
    assert "没有 ID 为 abcd 的条目。" in wellkept("get", "abcd", status=1)
    assert json.loads(wellkept("add", "缩进用空格", "--json"))["scope"] == "workspace"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["add"], "缺少必需的参数：TEXT"),
        (["list", "--colour"], "无法识别的参数：--colour"),
        (["list", "--limit"], "参数 --limit：需要一个值"),
        (["list", "--track", "cat"], "参数 --track：无效的取值 'cat'"),
        (["list", "--json=1"], "参数 --json：不接受值 '1'"),
    ],
)
def test_usage_errors_are_chinese(wellkept, words, said):
    assert said in wellkept(*words, status=2)


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_help_is_chinese_and_fits_80_columns(wellkept, name):
    usage, rest = wellkept(*name.split(), "--help").split("\n\n", 1)
    assert usage.startswith("用法： wellkept")
    lines = rest.partition("示例：")[0].splitlines()
    assert [line for line in lines if re.fullmatch("[a-z ]+:", line)] == []
    assert [line for line in lines if HAN.search(line) and cell_len(line) > 80] == []


def test_usage_lines_align_under_the_wide_heading(wellkept):
    first, second, *_rest = wellkept("add", "--help").splitlines()
    assert cell_len(first.partition("[")[0]) == len(second) - len(second.lstrip())


def test_sentences_and_names_are_joined_the_chinese_way(wellkept, home):
    assert "。 " not in wellkept("lsit", status=2)
    for name in (".claude/projects", ".codex/sessions"):
        (home.parent / name).mkdir(parents=True)
    assert "Claude Code、Codex。" in wellkept("install", "--dry-run")


def test_a_change_of_language_is_answered_in_the_new_one(wellkept):
    assert not HAN.search(wellkept("config", "set", "language", "en"))
    assert HAN.search(wellkept("config", "set", "language", "zh"))


def test_english_returns_with_the_setting(wellkept, home):
    assert "缺少必需的参数" in wellkept("add", status=2)
    config_path(home).unlink()
    assert "the following arguments are required" in wellkept("add", status=2)


def test_tools_are_declared_in_chinese_within_6000_characters(home):
    declared = declarations(load_config(home))
    assert len(declared) == 7
    described = [part for tool in declared for part in (tool, *tool["parameters"]["properties"].values())]
    assert [part for part in described if not HAN.search(part.get("description", "无"))] == []
    assert len(json.dumps(declared, ensure_ascii=False)) <= 6000


def test_a_fact_is_approved_stored_and_given_to_the_next_session_in_chinese(open_memory):
    asked = []
    agent = open_memory(approver=lambda request: asked.append(request.text) or True, session="first")
    added = calls.call(agent, "memory", {"action": "add", "text": "本项目使用 pnpm"})
    assert asked == ["为本工作区记住：«本项目使用 pnpm»"]
    assert "添加到 user/workspace。预算：10/2000。" in added.text
    assert "memory_get 的参数有误" in calls.call(agent, "memory_get", {}).text

    snapshot = open_memory(session="second").snapshot()
    assert "这些事实已由所有者批准" in snapshot
    assert "## 关于用户（user/workspace，10/2000 字符）\n- 本项目使用 pnpm" in snapshot


def test_a_waiting_change_is_shown_in_the_panel_and_reviewed_in_chinese(open_memory, unattended):
    with pytest.raises(WellkeptError, match="已放入用户的收件箱"):
        unattended.add("提交前先运行测试")
    person = open_memory(kind="person", source="command", session="first", roams=True)
    assert api.respond(request.Viewer(person), {"view": "status"})["waiting"] == "等待你批准的记忆修改：1。"

    def approve(questions):
        (question,) = questions
        assert question["question"] == "是否批准这项记忆变更？"
        return [{"id": question["id"], "selected": ["批准"]}]

    assert command.run(person, "review", approve)["text"].startswith("已批准 1 项")
    assert re.match("共 1 个条目\n.+提交前先运行测试", command.run(person, "list", approve)["text"])
    assert command.run(person, "lsit", approve)["text"].startswith("/memory 没有 `lsit` 子命令。")
