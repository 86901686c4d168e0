def test_substring_and_ranked_matches_are_joined_and_counted_once(call):
    ranked = call("memory_save", title="Releases", body="We deployed from main.").value["id"]
    both = call("memory_save", title="Staging", body="Keep deploying small.").value["id"]
    literal = call("memory", action="add", text="Avoid undeploying").value["entry"]["id"]
    result = call("memory_recall", query="deploying")
    assert [entry["id"] for entry in result.value["memory"]["entries"]] == [both, literal, ranked]
    assert result.value["history"] == {"available": False, "sessions": []}
    assert {entry.recall_count for entry in call.memory.list().entries} == {1}
    assert call("memory_recall", query="deploying", memoryLimit=1).value["memory"]["truncated"]
