"""With nobody looking, an agent cannot drop text that it has not seen or did not mean."""

import pytest

from tests.checks import file_of, refused, texts
from tests.service.test_outside_edits import edit
from wellkept import Draft
from wellkept.rules.operations import Add
from wellkept.rules.replacing import is_partial

RULES = "Never force-push. Staging is on port 8080. Ask before deleting data."


@pytest.fixture
def auto(open_memory):
    return lambda session: open_memory({"writePolicy": "auto"}, approver=None, session=session)


@pytest.mark.parametrize("session", ["s", None])
def test_a_paragraph_added_by_hand_must_be_read_first(auto, session):
    agent = auto(session)
    note = agent.save("Deploys", "Tag from main.")
    edit(file_of(agent, note), "main.", "main.\n\nMy paragraph.")
    agent.update(note.id, tags=["ops"])
    for writer in (agent, auto("another")):
        with refused("STALE_PLAN", reason="unread"):
            writer.update(note.id, body="Tag from release.")
    agent.update(note.id, body=agent.get(note.id).text.replace("main", "release"))
    agent.update(note.id, body="Its own text needs no second reading.")


def test_a_snippet_is_no_reading(auto, owner):
    agent = auto("s")
    note = agent.save("Deploys", "Tag from main. " * 40)
    agent.get(note.id)
    owner.update(note.id, body=note.text + " Mine.")
    assert agent.search("deploys")
    with refused("STALE_PLAN", reason="unread"):
        agent.update(note.id, body="Shorter.")


def test_a_snapshot_is_a_reading_of_its_own_time(auto, owner):
    owner.add("The port is 8080")
    (early := auto("early")).snapshot()
    owner.replace("port", "The port is 8080, behind a proxy")
    (late := auto("late")).snapshot()
    with refused("STALE_PLAN", reason="unread"):
        early.replace("port", "The port is 9090, behind a wall")
    late.replace("port", "The port is 9090, behind a proxy")


def test_an_edit_of_the_match_is_refused_with_the_whole_text(auto):
    agent = auto("s")
    agent.add(RULES)
    with refused("INVALID_INPUT", text=RULES) as caught:
        agent.replace("port 8080", "port 9090")
    assert RULES in caught.value.message and "whole new text" in caught.value.message
    agent.replace(RULES, "port 9090")
    assert texts(agent) == ["port 9090"]


@pytest.mark.parametrize(
    ("whole", "match", "new", "expected"),
    [
        (RULES, "8080", "9090", True),
        (RULES, "port 8080", "Staging is on port 9090.", True),
        (RULES, "Staging is on port 8080.", "Staging moved to port 9090.", True),
        (RULES, "force-push", "rebase shared branches", True),
        ("Uses npm for every install", "npm", "pnpm", True),
        ("禁止强推。测试环境端口是 8080。删除数据前先问。", "端口是 8080", "端口是 9090", True),
        ("提交前跑测试，缩进用两个空格，回答用中文", "两个空格", "缩进用四个空格", True),
        (RULES, "port 8080", RULES.replace("8080", "9090"), False),
        (RULES, "8080", "9090 behind the nginx proxy (since March)", True),
        (RULES, "Ask before deleting data.", "Always get confirmation prior to dropping tables.", True),
        ("The database host for staging is db1", "db1", "10.20.30.40", True),
        ("禁止强制推送。负责人是张三。删除数据前先询问。", "张三", "基础架构组的李四", True),
        (RULES, "Staging", "Never force-push. Ask before deleting data.", False),
        ("Uses npm as the package manager", "npm", "Uses pnpm", False),
        ("Prefers tabs, not spaces", "tabs", "Indent Python with four columns", False),
        ("备注：爱喝绿茶", "爱喝绿茶", "爱喝红茶", False),
        ("Prefers tabs", "tabs", "Prefers spaces", False),
        ("The port is 8080", "8080", "The port is 9090", False),
        ("用户喜欢用 npm", "npm", "用户喜欢用 pnpm", False),
    ],
)
def test_what_looks_like_an_edit_of_the_match(whole, match, new, expected):
    assert is_partial(whole, match, new) == expected


def test_a_merge_does_not_drop_a_line_added_by_hand(auto):
    agent = auto("s")
    oolong, _scones = agent.add("Likes oolong"), agent.add("Likes scones")
    edit(file_of(agent, oolong), "Likes oolong", "Likes oolong\nAllergic to nuts")
    with refused("STALE_PLAN", reason="unread"):
        agent.consolidate(["oolong", "scones"], "Likes oolong and scones")


def test_a_fork_has_read_only_what_its_parent_was_given(auto, owner):
    owner.add("Deploy day is Monday")
    auto("parent").snapshot()
    owner.replace("Deploy day", "Deploy day is Monday only")
    (fork := auto("fork")).snapshot(inherit="parent")
    with refused("STALE_PLAN", reason="unread"):
        fork.replace("Deploy day", "Deploy day is Tuesday")


def test_words_added_in_review_must_be_read_first(auto, unattended, owner):
    waiting = unattended.submit(Add(Draft(title="Deploys", text="Tag from main."))).proposal
    [note] = owner.approve(waiting.id, text="Tag from main.\n\nMy paragraph.").entries
    with refused("STALE_PLAN", reason="unread"):
        auto("another").update(note.id, body="Tag from release.")
