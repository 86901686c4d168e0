"""The panel's answers, without a browser."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.platforms import as_stored
from wellkept.errors import WellkeptError
from wellkept.model import Caller, Draft
from wellkept.rules.operations import Add
from wellkept.rules.text import visible
from wellkept.rules.times import DAY, now
from wellkept.service.learning.past import Dsh
from wellkept.service.memory import Memory
from wellkept.views.page.api import respond
from wellkept.views.page.request import Viewer
from wellkept.views.search import highlighted

PERSON = Caller(kind="person", source="panel", session="one", roams=True)
VIEWS = ("status", "overview", "entries", "snapshot", "inbox", "audit")


@pytest.fixture
def memory(home, workspace):
    limits = {"panelEntriesLimit": 3, "panelAuditLimit": 2}
    with Memory(home, workspace=workspace, caller=PERSON, config=limits) as memory:
        yield memory


def ask(memory, view, **params):
    answer = respond(
        Viewer(memory, dsh=Dsh()), {"view": view, **{name: str(value) for name, value in params.items()}}
    )
    return json.loads(json.dumps(answer))


def text_of(pieces):
    return "".join(piece["text"] for piece in pieces)


def titles(memory, **params):
    """Every page's titles, following the pager."""
    found, offset = [], 0
    while offset is not None:
        page = ask(memory, "entries", offset=offset, **params)
        assert len(page["rows"]) <= memory.config.panel_entries_limit
        found += [text_of(row["title"]) for row in page["rows"]]
        offset = page["paging"]["next"]
    return found


def agent_of(memory, approver=None, **caller):
    return memory.acting_as(Caller(**{"workspace": memory.caller.workspace, **caller}), approver)


def queue(write, *arguments):
    with pytest.raises(WellkeptError) as refused:
        write(*arguments)
    assert "proposal" in refused.value.details


def test_filters_hold_in_lists_and_in_searches(memory):
    memory.add("Deploy on Fridays never", scope="user-global")
    memory.add("Deploy with make", track="agent", tags=["ops"])
    for number in range(7):
        memory.save(f"Deploy {number}", f"deploy deploy step {number}")
    for query in ("", "deploy"):
        assert [len(ask(memory, "entries", q=query, limit=limit)["rows"]) for limit in (2, 50)] == [2, 3]
        assert len(set(titles(memory, q=query))) == len(titles(memory, q=query)) == 9
        assert len(titles(memory, q=query, kind="note")) == 7
        assert titles(memory, q=query, kind="fact", track="agent") == ["Deploy with make"]
        assert titles(memory, q=query, tag="ops") == ["Deploy with make"]
        assert titles(memory, q=query, scope="user-global") == ["Deploy on Fridays never"]


@pytest.mark.parametrize(("query", "hit"), [("kuber", "kuber"), ("::", "::"), ("clusters", "cluster")])
def test_half_a_word_punctuation_and_stems_are_found_and_marked(memory, query, hit):
    memory.save("Hosting", "The kubernetes cluster listens on ::1")
    [row] = ask(memory, "entries", q=query)["rows"]
    [marked] = [piece["text"] for piece in row["snippet"] if piece["style"] == "match"]
    assert marked.startswith(hit)


@given(st.text("ab İß🎉测试\u202e\n.*(", max_size=40), st.text("ab İß🎉测试.*(", max_size=4))
def test_marking_keeps_the_text_whole(text, query):
    assert "".join(piece.text for piece in highlighted(text, query)) == visible(text)


def test_browsing_changes_nothing(memory):
    note = memory.save("Releases", "Tag from main only.")
    before = memory.revision()
    for view in (*VIEWS, "entry"):
        assert "error" not in ask(memory, view, id=note.id, q="release")
    assert memory.revision() == before
    assert memory.get(note.id).recall_count == 0
    assert memory.snapshot_given("one") is None


def test_another_workspace_shows_nowhere_and_every_preset_does(memory, other_workspace):
    foreign = agent_of(memory, lambda request: True, workspace=str(other_workspace)).save(
        "Walrus", "walrus", tags=["walrus"]
    )
    queue(agent_of(memory, workspace=str(other_workspace)).add, "A second walrus")
    agent_of(memory, lambda request: True, preset="coder").add("Tabs, not spaces")
    for view in VIEWS:
        assert "walrus" not in json.dumps([ask(memory, view), ask(memory, view, q="walrus")]).lower()
    assert ask(memory, "entry", id=foreign.id)["error"]["code"] == "ENTRY_NOT_FOUND"
    [row] = ask(memory, "entries")["rows"]
    assert "preset coder only" in text_of(row["about"])


def test_the_snapshot_is_the_one_that_was_given(memory):
    memory.add("Uses pnpm")
    assert ask(memory, "snapshot")["text"] == ""
    given_text = agent_of(memory, session="one").snapshot()
    memory.add("Uses uv")
    assert ask(memory, "snapshot")["text"] == given_text


def test_status_is_short_until_something_changes(memory):
    revision = ask(memory, "status")["revision"]
    assert ask(memory, "status", since=revision) == {"revision": revision, "notices": []}
    queue(agent_of(memory).add, "Port is 9090")
    assert ": 1." in ask(memory, "status", since=revision)["waiting"]


def test_status_notices_a_question_that_was_left_open(memory):
    revision = ask(memory, "status")["revision"]
    agent_of(memory).submit(Add(Draft(text="Port is 9090")), attended=True)
    assert ": 1." in ask(memory, "status", since=revision)["waiting"]


def test_adopted_and_unreadable_files_are_told(home, workspace):
    folder = home / "memory-vault" / "global"
    folder.mkdir(parents=True)
    (folder / "good.md").write_text("Stored earlier.\n", encoding="utf-8")
    for number in range(5):
        (folder / f"bad{number}.md").write_text("---\ntitle: [\n---\nText\n", encoding="utf-8")
    with Memory(home, workspace=workspace, caller=PERSON) as memory:
        status = ask(memory, "status")
        assert ask(memory, "status")["notices"] == []
    assert "Files: 1." in status["notices"][0]
    assert ["bad" in warning["text"] for warning in status["warnings"]] == [True, True, True, False]
    assert ": 2." in status["warnings"][-1]["text"]


def test_a_renamed_folder_is_told_how_to_link(memory, workspace):
    memory.add("Uses pnpm")
    renamed = workspace.rename(workspace.with_name("store"))
    there = memory.acting_as(Caller(kind="person", workspace=str(renamed), roams=True))
    [warning] = ask(there, "status")["warnings"]
    assert warning["buttons"][0]["request"] == {"do": "link", "path": as_stored(workspace)}


def test_age_and_a_vanished_file_are_shown(memory, workspace):
    (workspace / "scripts").mkdir()
    (workspace / "scripts" / "build.sh").touch()
    then = now() - 5 * DAY
    [note] = memory.seed(
        [Draft(title="Build", text="Run scripts/build.sh", created_at=then, updated_at=then)]
    )
    (workspace / "scripts" / "build.sh").unlink()
    [row] = ask(memory, "entries")["rows"]
    assert "5 days ago" in text_of(row["about"])
    assert row["badges"][-1]["text"] == "cites a missing file"
    assert "scripts/build.sh" in ask(memory, "entry", id=note.id)["warnings"][0]


def test_a_file_added_outside_is_listed_found_and_marked(memory):
    notes = [memory.save(f"Note {number}", f"Text {number}") for number in range(4)]
    (memory.vault / notes[0].path).with_name("mine.md").write_text("Okapi by hand\n", encoding="utf-8")
    memory.inbox()
    assert titles(memory) == ["Okapi by hand", "Note 3", "Note 2", "Note 1", "Note 0"]
    assert titles(memory, limit=2) == titles(memory)
    [row] = ask(memory, "entries", q="okapi")["rows"]
    assert row["badges"][-1]["text"] == "added outside"
    assert ask(memory, "entry", id=row["id"])["text"] == [{"tag": "p", "children": ["Okapi by hand"]}]


def test_an_entry_pages_its_versions_and_outlives_being_archived(memory):
    note = memory.save("Port", "8080")
    memory.update(note.id, body="9090")
    memory.forget(note.id)
    entry = ask(memory, "entry", id=note.id)
    assert entry["badges"][-1]["text"] == "archived"
    older = ask(memory, "entry", id=note.id, offset=entry["paging"]["next"])
    assert [card["title"] for card in entry["cards"] + older["cards"]][1:] == ["Version 2", "Version 1"]
    assert older["paging"] == {"summary": "3–3 of 3", "previous": 0, "next": None}


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"view": "purge"},
        {"view": "entries", "offset": "-1"},
        {"view": "audit", "offset": "9" * 30},
        {"view": "entries", "track": "both"},
        {"view": "entries", "q": "x" * 1_000_000},
    ],
)
def test_a_bad_request_is_named(memory, params):
    assert respond(Viewer(memory), params)["error"]["code"] == "INVALID_INPUT"
