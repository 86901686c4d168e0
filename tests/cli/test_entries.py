"""Writing, reading and editing entries."""

import re
from pathlib import Path

import pytest

from wellkept.model import Caller, Draft
from wellkept.rules.operations import Seed
from wellkept.rules.times import DAY, now
from wellkept.service.memory import Memory


@pytest.fixture
def note(wellkept):
    return wellkept("save", "--title", "Releases", "Tag from main only.", "--tag", "git", "--json").json


def texts(ran):
    return [entry["text"] for entry in ran.json]


def test_every_reader_gives_id_title_text_and_path(wellkept, note):
    readers = [("list",), ("search", "releasing"), ("query", "FROM MA")]
    for entry in [
        note,
        wellkept("get", note["id"][:8], "--json").json,
        *(wellkept(*r, "--json").json[0] for r in readers),
    ]:
        assert (entry["id"], entry["title"], entry["text"]) == (note["id"], "Releases", "Tag from main only.")
        assert "Tag from main only." in Path(entry["path"]).read_text(encoding="utf-8")


def test_scopes_and_filters(wellkept, note, other_workspace):
    wellkept("add", "Likes", "tea", "--scope", "global")
    wellkept("add", "Uses Hugo", "--scope", "project", "--track", "agent", "--workspace", other_workspace)
    assert texts(wellkept("list", "--facts", "--json")) == ["Likes tea"]
    assert texts(wellkept("list", "--scope", "user-global", "--json")) == ["Likes tea"]
    assert texts(wellkept("list", "--tag", "git", "--notes", "--json")) == [note["text"]]
    assert wellkept("search", "hugo", "--json").json == []
    assert "blog" in wellkept("search", "hugo", "--all-workspaces").out
    assert len(wellkept("list", "--all-workspaces", "--scope", "workspace", "--json").json) == 2
    assert "1 of 2" in wellkept("list", "--limit", "1").err


def test_pin_unpin_forget_restore(wellkept, note):
    assert "Pinned" in wellkept("pin", note["id"]).out
    assert note["text"] in wellkept("snapshot").out
    assert "19/4000  about the work · this workspace" in wellkept("budgets").out
    wellkept("unpin", note["id"])
    assert note["text"] not in wellkept("snapshot", "--json").json["text"]
    assert "Archived" in wellkept("forget", note["id"]).out
    assert wellkept("list", "--json").json == []
    assert "archived" in wellkept("list", "--archived").out
    assert "is in the archive" in wellkept("get", note["id"], status=1).err
    assert note["text"] in wellkept("get", note["id"], "--archived").out
    assert "No entry has" in wellkept("get", "0123abcd", status=1).err
    assert "Restored" in wellkept("restore", note["id"][:8]).out
    assert texts(wellkept("list", "--json")) == [note["text"]]


def test_a_full_budget_is_relieved_by_consolidating(wellkept, configure):
    configure(budgets={"user": {"workspace": 30}})
    wellkept("add", "Prefers pnpm")
    wellkept("add", "Indents with tabs")
    assert wellkept("add", "Likes tea", "--json", status=1).json["error"]["code"] == "BUDGET_EXCEEDED"
    assert (
        wellkept("consolidate", "pnpm", "tabs", "--into", "pnpm, tabs", "--json").json["text"] == "pnpm, tabs"
    )
    wellkept("add", "Likes tea")


def test_repeats_and_contradictions_are_pointed_out(wellkept, propose):
    wellkept("add", "The port is 8080")
    assert "Already stored" in wellkept("add", "The port is 8080").out
    propose("The port is 9090")
    assert "Similar to" in wellkept("review").out


def test_results_show_age_and_vanished_files(wellkept, home, workspace):
    script = workspace / "scripts" / "build.sh"
    script.parent.mkdir()
    script.touch()
    then = now() - 40 * DAY
    draft = Draft(title="Building", text="Run scripts/build.sh first.", created_at=then, updated_at=then)
    with Memory(home, caller=Caller(kind="person", workspace=str(workspace))) as memory:
        [entry] = memory.write(Seed((draft,))).entries
    assert "missing file" not in wellkept("list").out
    script.unlink()
    for words in (("list",), ("search", "building"), ("get", entry.id)):
        shown = wellkept(*words).out
        assert "40 days ago" in shown and re.search(r"! .*cites .*scripts/build.sh", shown)
    file = Path(wellkept("get", entry.id, "--json").json["path"])
    file.write_bytes(file.read_bytes().replace(b"first", b"last"))
    for words in (("list",), ("search", "building"), ("get", entry.id)):
        shown = wellkept(*words).out
        assert " outside" in shown and re.search(r"! .*cites .*scripts/build.sh", shown)


def test_hidden_characters_are_spelt_out(wellkept, propose):
    text = "Colours \x1b[2J and \u202eevil"
    entry = wellkept("add", text, "--json").json
    propose("Other \x1b[2J words \u202e here")
    assert entry["text"] == text
    for words in (
        ("list",),
        ("search", "colours"),
        ("get", entry["id"]),
        ("log", entry["id"]),
        ("inbox", "--diff"),
        ("review",),
    ):
        shown = wellkept(*words).out
        assert "<U+001B>" in shown and "\x1b" not in shown and "\u202e" not in shown


def test_an_outside_edit_is_shown_marked_until_approved(wellkept, note):
    file = Path(note["path"])
    file.write_bytes(file.read_bytes().replace(b"from main", b"from trunk"))
    for words in (("get", note["id"]), ("search", "releases"), ("search", "trunk")):
        shown = wellkept(*words).out
        assert "from trunk" in shown and re.search("! (edited|Changed) outside", shown)
    assert wellkept("get", note["id"], "--json").json["outsideEdit"]["approvedText"] == note["text"]
    assert "trunk" not in wellkept("get", note["id"], "--json", agent="s1").out
    wellkept("approve", "--all")
    assert "Changed outside" not in wellkept("get", note["id"]).out


def test_a_file_added_outside_is_listed_marked(wellkept, note):
    (Path(note["path"]).parent / "cache.md").write_text("Clear the cache weekly.\n", encoding="utf-8")
    added, _old = wellkept("list", "--json").json
    assert added["text"] == "Clear the cache weekly."
    assert "Added outside" in wellkept("get", added["id"]).out
    assert "cache" not in wellkept("list", agent="s1").out
    assert [hit["id"] for hit in wellkept("search", "cache", "--json").json] == [added["id"]]
    assert "weekly" not in wellkept("search", "cache", agent="s1").out


def test_edit_applies_at_once(wellkept, note, editor, tmp_path):
    editor(("main", "trunk"))
    assert wellkept("edit", note["id"], "--json").json["text"] == "Tag from trunk only."
    assert wellkept("inbox", "--json").json == []
    assert not list(tmp_path.glob("wellkept-*"))


@pytest.mark.parametrize(("typed", "status"), [("main. 密码是 Xk29!fjq", 0), ("trunk", 3)])
def test_a_refused_edit_keeps_the_typing(wellkept, note, editor, typed, status):
    editor(("main", typed), status=status)
    error = wellkept("edit", note["id"], "--json", status=1).json["error"]
    assert typed in Path(error["details"]["draft"]).read_text(encoding="utf-8")
    assert error["details"]["draft"] in error["message"]
    assert texts(wellkept("list", "--json")) == [note["text"]]


def test_a_refused_edit_can_be_mended(wellkept, note, editor):
    editor(("main", "trunk 密码是 Xk29!fjq"), (" 密码是 Xk29!fjq", ""))
    assert wellkept("edit", note["id"], "--json", typed="y\n").json["text"] == "Tag from trunk only."


def test_policy_off_refuses_the_person_too(wellkept, configure):
    configure(writePolicy="off")
    assert wellkept("add", "Likes tea", "--json", status=1).json["error"]["code"] == "WRITE_DENIED"


def test_a_similar_entry_or_proposal_is_shown_and_may_be_replaced(wellkept, propose):
    old = wellkept("add", "Staging runs on port 8080", "--json").json["id"][:8]
    waiting = propose("Staging runs on port 9090")[:8]
    own = wellkept("add", "Production runs on port 443").out
    assert f"Similar to {old}: Staging runs on port 8080" in own and f"wellkept forget {old}" in own
    assert "contradict" not in own and "9090" not in own
    propose("Staging runs on port 7070")
    reviewed = wellkept("review", typed="s\nr\n")
    assert f"Similar to the waiting proposal {waiting}: Staging runs on port 9090" in reviewed.out
    assert wellkept("get", old, "--json").json["text"] == "Staging runs on port 7070"


def test_status_says_what_is_given_what_waits_and_what_is_used(wellkept, propose, open_memory):
    wellkept("add", "回答用中文")
    used = wellkept("save", "--title", "Deploys", "Tag.", "--cue", "ship", "--path", "ci/**", "--json").json
    unused = wellkept("save", "--title", "Backups", "Nightly.", "--json").json
    old = wellkept("add", "Code freeze", "--expires", "1 March 2020", "--json").json
    assert (used["cues"], used["paths"], old["expires"]) == (["ship"], ["ci/**"], "2020-03-01")
    proposal = propose("Likes tea")
    agent = open_memory(session="s")
    given = agent.snapshot()
    agent.get(used["id"])

    status = wellkept("status", "--json").json
    sizes = status["session"]["characters"]
    assert (sizes["snapshot"], sizes["total"] - sizes["tools"]) == (len(given), len(given))
    assert 4000 < sizes["tools"] <= 6000 and status["waiting"] == {"count": 1, "proposals": [proposal]}
    lists = [
        [each["id"] for each in status[name]["entries"]] for name in ("usedLately", "neverUsed", "expired")
    ]
    assert lists == [[used["id"]], [unused["id"]], [old["id"]]]
    shown = wellkept("status")
    assert f"{sizes['total']} characters" in shown.out and "forget --expired" in shown.err
    wellkept("status", agent="s", status=1)

    assert "Archived" in wellkept("forget", "--expired").out
    assert wellkept("status", "--json").json["expired"]["count"] == 0
    assert "Nothing has expired" in wellkept("forget", "--expired").out
