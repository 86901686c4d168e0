"""The main job on the real `dsh web`: consent, the next session's prompt, and who sees what."""

import re

import pytest

from tests.dsh.plugin.driving import owner, until
from tests.platforms import needs_links
from wellkept.hosts.dsh.demo.scripted import call


def add(text, **more):
    return call("memory", action="add", text=text, **more)


def stored(host, workspace):
    with owner(host.home, workspace) as memory:
        return sorted(entry.text for entry in memory.list(scope="workspace").entries)


def test_an_approved_fact_is_in_the_next_session_and_its_log(host, workspace):
    first = host.session(workspace)
    host.use(first, add("部署前先跑测试 🚀"))

    [asked] = host.events(first, "approval/asked")
    assert asked["toolName"] == "memory" and "部署前先跑测试 🚀" in asked["reason"]
    second = host.session(workspace)
    prompt = host.say(second).system
    with owner(host.home, workspace) as memory:
        snapshot = memory.snapshot_given(second)
    assert "部署前先跑测试 🚀" in snapshot and snapshot in prompt
    [logged] = host.events(second, "system/message")
    assert snapshot in logged["message"]["content"][0]["text"]


def test_a_rejected_fact_is_nowhere(host, workspace):
    host.person.answer = "rejected"
    assert "WRITE_DENIED" in host.use(host.session(workspace), add("Deploys on Fridays"))
    assert "Fridays" not in host.prompt(workspace)
    with owner(host.home, workspace) as memory:
        assert memory.waiting() == 0 and memory.list().total == 0


def test_all_seven_tools_are_offered_and_work(host, workspace):
    session = host.session(workspace)
    assert len([tool for tool in host.say(session).tools if tool.startswith("memory")]) == 7
    host.use(session, call("memory_save", title="Releases", body="Tag from main only."))
    with owner(host.home, workspace) as memory:
        [note] = memory.list().entries
    assert "Tag from main" in host.use(session, call("memory_search", query="releases"))
    assert "Tag from main only." in host.use(session, call("memory_get", id=note.id))
    assert "Releases" in host.use(session, call("memory_list"))
    assert "Tag from main" in host.use(session, call("memory_recall", query="main"))
    host.use(session, call("memory_forget", id=note.id))
    assert stored(host, workspace) == []


def test_bad_arguments_reach_the_model_as_an_error(host, workspace):
    request = host.say(host.session(workspace), "Go", [call("memory_get", id=7), add("half \ud83d pair")])
    [(text, is_error), _saved] = request.tool_results
    assert is_error and "INVALID_INPUT" in text
    assert stored(host, workspace) == ["half \ufffd pair"]


@pytest.mark.parametrize("elsewhere", ["workspace", "preset"])
def test_others_see_nothing_by_prompt_search_id_or_history(host, workspace, other_workspace, elsewhere):
    writer = host.session(workspace, "cordis")
    note = call("memory_save", title="Quokka notes", body="Quokka rollout is staged.")
    host.say(writer, "The quokka is our mascot", [add("Quokka is the code name"), note])
    with owner(host.home, workspace) as memory:
        entries = memory.list().entries
    assert [entry.preset for entry in entries] == ["cordis", "cordis"]

    other = host.session(other_workspace, "cordis") if elsewhere == "workspace" else host.session(workspace)
    reads = [
        call("memory_search", query="quokka"),
        call("memory_recall", query="quokka"),
        call("memory", action="query"),
        call("memory_list"),
        *(call("memory_get", id=entry.id) for entry in entries),
    ]
    request = host.say(other, "Go", reads)
    seen = request.system + "".join(text for text, _is_error in request.tool_results)
    assert len(request.tool_results) == 6 and not re.search("code name|rollout|mascot|Quokka notes", seen)
    assert "code name" in host.prompt(workspace, "cordis")


def test_the_default_preset_writes_for_every_preset(host, workspace):
    host.use(host.session(workspace), add("Uses tabs"))
    assert "Uses tabs" in host.prompt(workspace, "cordis")


def test_one_workspace_neither_touches_nor_quotes_another(host, workspace, other_workspace):
    host.use(host.session(other_workspace), add("The blog uses pnpm"))
    session = host.session(workspace)
    host.use(session, add("The shop uses pnpm"))
    said = [
        host.use(session, call("memory", action="query", text="pnpm")),
        host.use(session, call("memory", action="consolidate", matches=["pnpm", "shop"], text="pnpm 9")),
        host.use(session, call("memory", action="remove", match="pnpm")),
        host.use(session, call("memory", action="remove", match="pnpm")),
    ]
    assert "ENTRY_NOT_FOUND" in said[-1] and "blog" not in "".join(said)
    assert (stored(host, workspace), stored(host, other_workspace)) == ([], ["The blog uses pnpm"])


@needs_links
def test_a_symlinked_workspace_shares_memory_and_history(host, workspace, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(workspace)
    host.say(host.session(link), "We chose the wombat library", add("Reached through a link"))
    assert stored(host, workspace) == ["Reached through a link"]
    assert "wombat library" in host.use(host.session(workspace), call("memory_recall", query="wombat"))


def test_changing_directory_keeps_the_workspace(host, workspace):
    (workspace / "sub").mkdir()
    session = host.session(workspace)
    assert "sub" in host.use(session, call("working_directory", cd="sub"))
    host.use(session, add("Saved from below"))
    assert stored(host, workspace) == ["Saved from below"]


def test_a_full_budget_is_an_error_and_consolidating_makes_room(host, workspace, other_workspace):
    session = host.session(workspace)
    host.say(session, "Go", [add("alpha " * 160), add("beta " * 200)])
    asked = len(host.person.asked)
    refusal = host.use(session, add("gamma " * 50))
    assert "BUDGET_EXCEEDED" in refusal and "2000" in refusal and len(host.person.asked) == asked
    assert "Added" in host.use(host.session(other_workspace), add("gamma " * 50))

    host.use(session, call("memory", action="consolidate", matches=["alpha", "beta"], text="alpha and beta"))
    assert "Added" in host.use(session, add("gamma " * 50))
    assert len(stored(host, workspace)) == 2


def test_one_reply_makes_four_writes(host, workspace):
    texts = ["Builds with make", "Deploys to Oslo", "Lints with ruff", "Tests with pytest"]
    host.say(host.session(workspace), "Go", [add(text) for text in texts])
    assert stored(host, workspace) == texts


def test_a_target_edited_during_approval_survives(host, workspace):
    session = host.session(workspace)
    host.say(session, "Go", [add("Apples are red"), add("Bananas are green")])

    def edit_meanwhile(_approval):
        with owner(host.home, workspace) as memory:
            memory.replace("Bananas", "Bananas are yellow")
        return "allowed-once"

    host.person.answer = edit_meanwhile
    merge = call("memory", action="consolidate", matches=["Apples", "Bananas"], text="Fruit")
    assert "STALE_PLAN" in host.use(session, merge)
    assert stored(host, workspace) == ["Apples are red", "Bananas are yellow"]


def test_saving_a_given_fact_again_asks_nobody(host, workspace):
    host.use(host.session(workspace), add("Prefers short answers"))
    assert "Already stored" in host.use(host.session(workspace), add("Prefers short answers"))
    assert len(host.person.asked) == 1


def test_the_approval_shows_hidden_characters_and_the_entry_it_contradicts(host, workspace):
    session = host.session(workspace)
    host.use(session, add("The dev server port is 8080"))
    host.use(session, add("The dev server port is 9090"))
    host.use(session, add("Safe \u202etxt.exe \x1b[2J"))
    assert "8080" in host.person.asked[1].shown
    assert "<U+202E>txt.exe <U+001B>[2J" in host.person.asked[2].shown


def test_a_secret_is_refused_before_anyone_is_asked(host, workspace):
    url = "postgres://app:" + "s3cr3tPw@db/x"
    attempts = [add(url), call("memory_save", title=url, body="x"), add("Database", tags=["密码是 Xk29!fjq"])]
    results = host.say(host.session(workspace), "Go", attempts).tool_results
    assert ["SECRET_DETECTED" in text and "s3cr3t" not in text for text, _is_error in results] == [True] * 3
    assert host.person.asked == []


def test_a_cancelled_approval_stores_nothing_and_the_session_goes_on(host, workspace):
    host.person.answer = None  # the web card, which nobody is looking at
    session = host.session(workspace)
    host.model.queue(add("Never answered"))
    host.do("send", id=session, text="Go")
    until(lambda: host.person.asked)
    assert host.command(session, "/memory list")["kind"] == "success"  # a waiting card holds nothing up
    host.do("cancel", id=session)
    host.do("idle", id=session)

    assert [decided["outcome"] for decided in host.events(session, "approval/decided")] == ["cancelled"]
    host.person.answer = "allowed-once"
    host.use(session, add("Answered"))
    assert stored(host, workspace) == ["Answered"]


def test_history_holds_the_conversation_but_not_our_own_text(host, workspace):
    host.person.answer = "rejected"
    host.say(host.session(workspace), "我们决定用袋熊库", add("袋熊 was refused"), "好的，袋熊很好")
    recalled = host.use(host.session(workspace), call("memory_recall", query="袋熊"))
    assert "我们决定用袋熊库" in recalled and "袋熊很好" in recalled and "refused" not in recalled


@pytest.mark.sandbox
def test_code_mode_gets_the_value_and_the_approval(host, workspace):
    code = "const r = await tools.memory({action: 'add', text: 'From code'}); return r.usage.used"
    session = host.session(workspace, "ptc")
    assert "9" in host.use(session, call("run_code", code=code, description="Save a fact"))
    assert stored(host, workspace) == ["From code"] and len(host.person.asked) == 1
