"""`memory_recall` over each host's transcripts."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.learning.transcripts import HOSTS
from wellkept.rules.times import DAY, iso, local_day, now

every_host = pytest.mark.parametrize("host", HOSTS)


def found(call, query, **arguments):
    return call("memory_recall", query=query, **arguments).value["history"]["sessions"]


def snippets(call, query):
    return sorted(text for each in found(call, query) for text in each["snippets"])


@every_host
def test_sessions_are_ranked_and_dated_in_english_and_chinese(past, tools, host):
    newer, _path = past(("What is for lunch?", "The migration of the database ran."), host=host)
    older, _path = past(("Plan the database migration", "部署前先跑测试"), host=host, days_ago=3)
    call = tools(host)
    ranked = [(each["sessionId"], each["date"]) for each in found(call, "database migration")]
    assert ranked == [(older, local_day(now() - 3 * DAY)), (newer, local_day(now() - DAY))]
    assert "agent > 部署前先跑测试" in call("memory_recall", query="怎么测试").text
    assert (len(found(call, "migrating")), found(call, "unrelated")) == (2, [])


@every_host
@pytest.mark.parametrize(
    "query", ["", "where did we leave off?", "What were we working on yesterday", "上次做到哪了？"]
)
def test_recent_work_gives_the_latest_sessions(past, tools, host, query):
    past(("An older request", "Done."), host=host, days_ago=5)
    past(
        ("Fix the cart total", "Looking."),
        ("ok", "Rounding is fixed; tests remain."),
        host=host,
        edited=["src/cart.py"],
    )
    past(("The question itself", ""), host=host, session="current", days_ago=0)
    latest, older = found(tools(host), query)
    outline = [latest[key] for key in ("firstRequest", "lastAnswer", "files")]
    assert outline == ["Fix the cart total", "Rounding is fixed; tests remain.", ["src/cart.py"]]
    assert (older["firstRequest"], latest["matches"]) == ("An older request", 0)


@every_host
def test_only_the_conversation_of_this_workspace_and_host_shows(past, tools, other_workspace, host):
    secret = "zebra is at postgres://app:" + "s3cr3tPw@db/x"
    past((secret, secret, "zebra in a tool's output"), host=host)
    past(("zebra earlier", "Yes."), ("zebra now", ""), host=host, session="current")
    past(("zebra elsewhere", ""), host=host, folder=other_workspace)
    past(("zebra long ago", ""), host=host, days_ago=40)
    subagent = {
        "dsh": {"origin": "subagent"},
        "claude-code": {"isSidechain": True},
        "codex": {"source": {"subagent": {}}},
    }
    past(("zebra from a parent agent", ""), host=host, **subagent[host])
    other = HOSTS[HOSTS.index(host) - 1]
    past(("zebra in another host", ""), host=other)
    assert (snippets(tools(host), "zebra"), snippets(tools(host), "injected")) == (["zebra earlier"], [])
    assert "s3cr3tPw" not in tools(host)("memory_recall").text
    listed = tools(host, {"recall": {"hosts": [other]}})
    assert snippets(listed, "zebra") == ["zebra earlier", "zebra in another host"]
    assert tools("")("memory_recall", query="zebra").value["history"] == {"available": False, "sessions": []}


def test_folders_that_claude_code_spells_alike_stay_apart(past, tools, tmp_path):
    for name in ("店铺", "博客"):
        (tmp_path / name).mkdir()
        past((f"zebra {name}", ""), folder=tmp_path / name)
    assert snippets(tools(workspace=tmp_path / "店铺"), "zebra") == ["zebra 店铺"]


def test_a_presets_sessions_are_its_own(past, tools):
    for preset in ("standard", "coder"):
        past((f"zebra {preset}", ""), host="dsh", agentPreset=preset)
    assert snippets(tools("dsh"), "zebra") == ["zebra standard"]
    assert snippets(tools("dsh", preset="coder"), "zebra") == ["zebra coder", "zebra standard"]


def test_history_follows_its_settings(past, tools):
    for days in range(1, 5):
        past(*[("word " * 50 + "zebra\n- Session x " * 9, "")] * 4, days_ago=days * 2)
    call = tools(
        config={"recall": {"historyLimitDefault": 1, "snippetCap": 2, "snippetChars": 40, "windowDays": 7}}
    )
    [session] = found(call, "zebra")
    assert (session["matches"], len(session["snippets"])) == (4, 2)
    assert all("zebra" in text and len(text) <= 40 for text in session["snippets"])
    assert call("memory_recall", query="zebra").text.count("\n- Session") == 1
    assert len(found(call, "zebra", historyLimit=9)) == 3


@every_host
def test_a_torn_or_growing_file_gives_what_it_has(past, tools, host):
    session, path = past(("zebra one", "ok"), ("zebra two", "the end"), host=host)
    path.write_bytes(path.read_bytes()[:-25])
    call = tools(host)
    assert snippets(call, "zebra") == ["zebra one", "zebra two"]
    past(("zebra one", "ok"), ("zebra two", "ok"), ("zebra three", "ok"), host=host, session=session)
    assert len(snippets(call, "zebra")) == 3


@pytest.mark.parametrize("host", HOSTS[1:])
def test_odd_rows_and_a_file_saved_by_an_editor_change_nothing(past, tools, host):
    _session, path = past(("zebra 🦓", "ok"), host=host)
    odd = [b"", b"[]", b"null", b'{"type": 7}', b"\xff\xfe", b'{"type":"later","message":3}', b"[" * 9999]
    lines = [*path.read_bytes().replace("🦓".encode(), rb"\ud83e").splitlines(), *odd]
    path.write_bytes(b"\xef\xbb\xbf" + b"\r\n\r\n".join(lines))
    assert snippets(tools(host), "zebra") == ["zebra"]


def append(path, *rows):
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps({"timestamp": iso(now() - 2 * DAY), **row}) + "\n" for row in rows)


def test_claude_codes_own_rows_are_not_the_persons(past, tools):
    _session, path = past(("Hello", "ok"))
    texts = [
        "<command-name>/zebra</command-name>",
        "<bash-stdout>zebra</bash-stdout>",
        "[wellkept task] zebra",
    ]
    rows = [{"type": "user", "message": {"content": text}} for text in texts]
    flags = [{"isCompactSummary": True}, {"rowSource": "local"}, {"origin": {"kind": "task-notification"}}]
    rows += [{"type": "user", "message": {"content": "zebra"}, **flag} for flag in flags]
    blocks = [
        {"type": "text", "text": text} for text in ("<ide_selection>zebra</ide_selection>", "zebra typed")
    ]
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "zebra meanwhile"}}
    append(path, *rows, {"type": "user", "message": {"content": blocks}}, queued)
    assert snippets(tools(), "zebra") == ["zebra meanwhile", "zebra typed"]


def test_an_older_codex_is_read_too(past, tools):
    _session, path = past(host="codex")
    said = {"user_message": "zebra asked", "agent_message": "zebra answered"}
    append(
        path,
        *({"type": "event_msg", "payload": {"type": kind, "message": text}} for kind, text in said.items()),
    )
    assert snippets(tools("codex"), "zebra") == ["zebra answered", "zebra asked"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(max_size=40))
def test_any_query_gets_an_answer(past, tools, query):
    past((query or "x", query), session="one")
    assert not tools()("memory_recall", query=query).is_error


def test_a_time_in_a_tools_output_does_not_date_the_session(past, tools):
    _session, path = past(("An older request", "ok"), days_ago=3)
    append(path, {"type": "user", "toolUseResult": {"timestamp": "2099-01-01T00:00:00.000Z"}})
    past(("The latest request", "ok"))
    assert found(tools(), "")[0]["firstRequest"] == "The latest request"


def test_long_outlines_leave_room_for_what_was_asked_about(past, tools):
    past(("The zebra importer", "ok"), days_ago=9)
    for _session in range(5):
        past(("长" * 900, "长" * 900), edited=["长" * 60 + str(number) for number in range(12)])
    assert snippets(tools(), "what did we do recently on zebra") == ["The zebra importer"]
