"""`tidy`: one batch, approved in part and undone whole."""

import pytest

from tests.checks import texts, vault_files
from tests.learning.test_learn import answer
from wellkept import Draft
from wellkept.service.learning import runs


@pytest.fixture
def store(owner, workspace):
    (script := workspace / "build.sh").touch()
    entries = {
        "one": owner.add("Run the whole test suite before deploying"),
        "two": owner.add("Always run the test suite before deploying", tags=["ci"]),
        "rare": owner.add("The 2019 importer needs Java 8"),
        "stale": owner.save("Building", "Run `./build.sh`."),
        "expired": owner.add("Code freeze", expires="2020-01-31"),
    }
    script.unlink()
    return {name: entry.short_id for name, entry in entries.items()}


@pytest.fixture
def batch(store, tools, owner):
    call = tools(config={"writePolicy": "auto"})
    text = call("memory", action="tidy").text
    assert f"like {store['one']}" in text and "files gone: build.sh" in text and "Code freeze" not in text
    items = [
        {
            "do": "merge",
            "ids": [store["one"], store["two"]],
            "text": "Test before deploying",
            "why": "Repeats",
        },
        {"do": "update", "ids": [store["rare"]], "kind": "note", "title": "Importer", "cues": ["jdk"]},
        {"do": "forget", "ids": [store["stale"]], "why": "The script is gone"},
    ]
    assert answer(call, text, *items).value["outcomes"][-1] == "waiting"
    [proposal] = owner.inbox()
    return proposal


def test_it_is_approved_and_undone_whole(batch, owner, wellkept, store):
    before = texts(owner), len(vault_files(owner))
    assert "Reason given: The script is gone" in wellkept("inbox", "--diff").out
    wellkept("approve", batch.id)
    assert texts(owner) == ["Test before deploying", "The 2019 importer needs Java 8"]
    assert (owner.get(store["one"]).tags, owner.get(store["rare"]).pinned) == (("ci",), False)
    wellkept("undo")
    assert ((texts(owner), len(vault_files(owner))), owner.verify()) == (before, [])


def test_a_merge_stays_whole(batch, owner, wellkept, store):
    source = owner.get(store["two"]).id
    assert owner.decide(batch.id, True, batch.digest, only=[source]).error.code == "INVALID_INPUT"
    wellkept("approve", batch.id, "--only", store["two"])
    assert [text for text in texts(owner) if "deploying" in text] == ["Test before deploying"]
    assert len(owner.inbox()[0].plan.parts) == 3


def test_review_goes_part_by_part_around_one_that_is_out_of_date(batch, owner, wellkept, store):
    owner.update(store["rare"], body="The importer needs Java 11")
    before = texts(owner)
    wellkept("review", typed="p\na\na\ns\nd\na\n")
    assert texts(owner) == ["Run `./build.sh`.", "Test before deploying", "The importer needs Java 11"]
    assert [len(owner.inbox(dismissed=no)[0].plan.changes) for no in (False, True)] == [1, 1]
    wellkept("undo")
    assert texts(owner) == before


def test_purging_a_source_takes_its_merge_out_of_the_batch(batch, owner, store):
    owner.purge(store["one"])
    assert len(owner.inbox()[0].plan.changes) == 3


def test_a_bad_item_is_named_and_a_refused_one_costs_no_other(store, tools, owner):
    call = tools()
    text = call("memory", action="tidy").text
    good = {"do": "forget", "ids": store["stale"]}
    for bad in ({"do": "merge", "ids": [store["one"]]}, {"do": "forget", "ids": ["nonsense"]}, good):
        assert (answer(call, text, good, bad).value["ok"], owner.inbox()) == (False, [])
    secret = {"do": "update", "ids": [store["rare"]], "text": "password: " + "Zq81#mzLk0x"}
    assert answer(call, text, good, secret).value["outcomes"][1:] == ["refused", "waiting"]


def test_a_large_store_is_handed_over_within_the_limit(owner, tools):
    owner.seed(Draft(title=f"笔记 {number}", text=f"{number} " + "长" * 900) for number in range(100))
    text = tools()("memory", action="tidy").text
    assert len(text.encode()) <= runs.MAX_BYTES and "More, not shown" in text


def test_an_answer_does_not_overwrite_what_changed_after_the_text_was_given(store, tools, owner):
    call = tools()
    text = call("memory", action="tidy").text
    owner.update(store["rare"], body="The importer needs Java 11")
    item = {"do": "update", "ids": store["rare"], "text": "Importer: Java 8"}
    assert answer(call, text, item).value["outcomes"][0] == "refused"
    call("memory_get", id=store["rare"])
    assert answer(call, text, item | {"text": "Importer: Java 11"}).value["outcomes"][0] == "accepted"


def test_a_budget_judges_the_batch_as_a_whole(store, tools, owner):
    call, long = tools(), owner.add("x" * 1000)
    text = call("memory", action="tidy").text
    items = [{"do": "update", "ids": store[name], "text": name * 200} for name in ("one", "two")]
    assert answer(call, text, *items).value["outcomes"] == ["accepted", "accepted", "mend"]
    assert answer(call, text, *items, {"do": "forget", "ids": long.id}).value["outcomes"][-1] == "waiting"
