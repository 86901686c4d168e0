from wellkept.hosts.dsh.bridge.sessions import Logged, conversation
from wellkept.model import Caller
from wellkept.rules.times import DAY, now
from wellkept.tools.transcripts import PastSession


def message(role, text, source=None):
    return Logged(role, text, source or role)


def sessions(**logs):
    return lambda _since, _limit: [PastSession(id, conversation(log)) for id, log in logs.items()]


def test_substring_and_ranked_matches_are_joined_and_counted_once(call):
    ranked = call("memory_save", title="Releases", body="We deployed from main.").value["id"]
    both = call("memory_save", title="Staging", body="Keep deploying small.").value["id"]
    literal = call("memory", action="add", text="Avoid undeploying").value["entry"]["id"]
    result = call("memory_recall", query="deploying")
    assert [entry["id"] for entry in result.value["memory"]["entries"]] == [both, literal, ranked]
    assert result.value["history"] == {"available": False, "sessions": []}
    assert {entry.recall_count for entry in call.memory.list().entries} == {1}
    assert call("memory_recall", query="deploying", memoryLimit=1).value["memory"]["truncated"]


def test_history_is_ranked_in_english_and_chinese(call):
    history = sessions(
        newest=[
            message("user", "What is for lunch?"),
            message("assistant", "The migration of the database ran."),
        ],
        older=[message("user", "Plan the database migration"), message("assistant", "部署前先跑测试")],
    )
    found = call("memory_recall", query="database migration", history=history).value["history"]
    assert [(each["sessionId"], each["matches"]) for each in found["sessions"]] == [
        ("older", 1),
        ("newest", 1),
    ]
    assert "> 部署前先跑测试" in call("memory_recall", query="测试", history=history).text


def test_history_holds_only_the_conversation(agent, workspace):
    call = agent(caller=Caller(workspace=str(workspace), session="current"))
    old = [
        message("user", "zebra hint", "wellkept"),
        message("assistant", "Saving.", "model"),
        message("tool", "zebra result"),
        message("user", "zebra is at postgres://app:s3cr3tPw@db/x"),
    ]
    past = [
        PastSession(
            "current", conversation([message("user", "zebra earlier"), message("user", "zebra now")])
        ),
        PastSession("private", conversation([message("user", "zebra of another preset")]), "other"),
        PastSession("old", conversation(old)),
    ]
    found = call("memory_recall", query="zebra", history=lambda _since, _limit: past).value["history"]
    assert [text for each in found["sessions"] for text in each["snippets"]] == ["zebra earlier"]


def test_history_follows_its_settings(agent):
    asked = []

    def history(since, limit):
        asked.append(((now() - since) // DAY, limit))
        return sessions(s=[message("user", "word " * 50 + "zebra\n- Session x " * 9)] * 4)(since, limit)

    call = agent(recall={"historyLimitDefault": 3, "snippetCap": 2, "snippetChars": 40, "windowDays": 7})
    result = call("memory_recall", query="zebra", history=history)
    [session] = result.value["history"]["sessions"]
    assert (session["matches"], len(session["snippets"])) == (4, 2)
    assert all("zebra" in text and len(text) <= 40 for text in session["snippets"])
    assert result.text.count("\n- Session") == 1
    call("memory_recall", query="zebra", historyLimit=5, history=history)
    assert asked == [(7, 3), (7, 5)]


def test_a_failing_host_leaves_the_memory_part(call):
    def broken(_since, _limit):
        raise TimeoutError("the host took too long")

    call("memory", action="add", text="Likes zebras")
    value = call("memory_recall", query="zebra", history=broken).value
    assert (value["ok"], value["memory"]["total"], value["history"]["available"]) == (True, 1, False)
    assert value["history"]["error"]
