"""What the page's buttons do, without a browser."""

import json
import re
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wellkept.model import Caller, Draft
from wellkept.rules.operations import Add, Consolidate, Forget, Replace, Seed, Update
from wellkept.rules.text import visible
from wellkept.service.memory import Memory
from wellkept.views.page import markdown


def fact(text, **fields):
    return Add(Draft(text=text, pinned=True, **fields))


def text_of(holder):
    return "\n".join(
        "".join(piece["text"] for piece in line["pieces"])
        for line in holder["lines"] + holder.get("similar", [])
    )


def picks(rows):
    return [row["pick"] for row in rows]


def test_ticked_rows_and_parts_are_settled_at_once_and_undone_at_once(page):
    for text in ("Likes tea", "Builds with make"):
        page.propose(fact(text))
    page.propose(Seed(tuple(Draft(text=text, pinned=True) for text in ("Alpha", "Beta", "Gamma"))))
    tea, make, alpha, beta, gamma = page.rows()
    done = page.post(do="decide", yes=picks([tea, alpha, gamma]), no=picks([make, beta]))
    assert (done["said"], done["warnings"]) == ("Approved: 3. Dismissed: 2.", [])
    assert (page.stored(), page.rows()) == (["Alpha", "Gamma", "Likes tea"], [])
    assert {row.event.decided_by for row in page.memory.log() if row.event.outcome == "applied"} == {"person"}

    assert page.press(done, "Undo")["said"] == "Undone."
    assert (page.stored(), page.rows(show="dismissed")) == ([], [])
    assert sorted(map(text_of, page.rows())) == sorted(map(text_of, (tea, make, alpha, beta, gamma)))
    assert page.post(do="decide", yes=picks(page.rows()))["said"] == "Approved: 5."
    assert "no longer be undone" in page.press(done, "Undo")["error"]["message"]
    assert page.memory.verify() == []


def test_the_inbox_tab_counts_what_the_rows_count(page):
    page.propose(fact("Likes tea"))
    page.propose(Seed(tuple(Draft(text=text, pinned=True) for text in ("Alpha", "Beta", "Gamma"))))
    before = page.ask("status")
    assert (before["sections"][0]["label"], len(page.rows())) == ("Inbox (4)", 4)
    assert before["waiting"].endswith(": 4.")
    page.post(do="decide", no=picks(page.rows()[-1:]))
    assert page.ask("status", since=before["revision"])["sections"][0]["label"] == "Inbox (3)"


@given(st.lists(st.sampled_from(["yes", "no", "later"]), min_size=5, max_size=5))
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_each_row_gets_its_own_answer(open_page, home, answers):
    shutil.rmtree(home, ignore_errors=True)
    page, texts = open_page(), ["Likes tea", "Builds with make", "Alpha", "Beta", "Gamma"]
    page.propose(fact(texts[0]))
    page.propose(fact(texts[1]))
    page.propose(Seed(tuple(Draft(text=text, pinned=True) for text in texts[2:])))
    rows = list(zip(page.rows(), texts, answers, strict=True))
    page.post(
        do="decide",
        **{key: [row["pick"] for row, _text, said in rows if said == key] for key in ("yes", "no")},
    )
    assert page.stored() == sorted(text for _row, text, said in rows if said == "yes")
    assert len(page.rows()) == answers.count("later")
    page.memory.close()


def test_a_refusal_is_named_and_holds_up_nothing(open_page):
    page = open_page({"budgets": {"user": {"workspace": 30}}})
    for text in ("Deploys go out on Tuesdays", "Logs are kept for a month", "Tea"):
        page.propose(fact(text))
    done = page.post(do="decide", yes=picks(page.rows()))
    assert done["said"] == "Approved: 2."
    assert re.match("«Logs are kept for a month» — There is no room", *done["warnings"])
    assert page.press(page.rows()[0], "Edit…", kind="note")["said"].startswith("Approved: 1. «")


def test_an_approval_is_bound_to_what_was_shown(page):
    note = page.memory.save("Port", "It is 8080.")
    file = page.memory.vault / note.path
    file.write_text(file.read_text(encoding="utf-8").replace("8080", "9090"), encoding="utf-8")
    [shown] = page.rows()
    file.write_text(file.read_text(encoding="utf-8").replace("9090", "666666"), encoding="utf-8")
    assert page.press(shown, "Approve")["warnings"] and page.stored() == ["It is 8080."]
    [today] = page.rows()
    assert today["key"] != shown["key"]
    assert page.post(do="decide", yes=[today["pick"] | {"shown": ""}])["warnings"]
    assert page.post(do="decide", yes=[{"id": today["pick"]["id"]}])["error"]["code"] == "INVALID_INPUT"

    done = page.press(today, "Approve")
    assert page.stored() == ["It is 666666."]
    page.press(done, "Undo")
    assert (page.stored(), "8080" in file.read_text(encoding="utf-8")) == (["It is 8080."], True)
    page.press(page.rows()[0], "Approve")
    assert "666666" in file.read_text(encoding="utf-8")


def test_a_proposal_is_edited_moved_or_put_in_a_similar_entrys_place(page):
    old = page.memory.add("Staging runs on port 8080")
    page.propose(fact("Staging runs on port 9090"))
    page.propose(Seed((Draft(title="Retry", text="Five times."), Draft(title="Cache", text="A minute."))))
    port, _retry, cache = page.rows()
    assert "Similar to" in text_of(port)

    refused = page.press(cache, "Edit…", text="postgres://app:" + "s3cr3tPw@db/x")
    assert refused["error"]["code"] == "SECRET_DETECTED"
    page.press(cache, "Edit…", text="Two minutes.", title="Cache life", scope="user-global")
    [saved] = page.memory.list(pinned=False).entries
    assert (saved.title, saved.text, saved.scope) == ("Cache life", "Two minutes.", "user-global")

    page.memory.update(old.id, body="Staging runs on port 8081")
    assert page.press(port, "Replace it with this")["error"]["code"] == "STALE_PLAN"
    page.press(page.rows()[0], "Replace it with this")
    assert page.memory.get(old.id).text == "Staging runs on port 9090"
    assert ["Five times." in text_of(row) for row in page.rows()] == [True]


def test_a_no_is_lifted_and_what_is_out_of_date_has_no_approve(page):
    entry = page.memory.add("Port 10")
    page.propose(Replace("Port 10", "Port 20"))
    page.propose(fact("Likes tea"))
    page.memory.update(entry.id, body="Port 99")
    tea, late = page.rows()
    assert ([button["label"] for button in late["buttons"]], late["open"]) == (["Dismiss"], False)
    page.press(tea, "Dismiss")
    lifted = page.press(page.rows(show="dismissed")[0], "Offer it again")
    assert len(page.rows()) == 2
    page.press(lifted, "Undo")
    assert len(page.rows()) == 1


def test_a_batch_longer_than_a_page_can_be_taken_whole(open_page):
    page = open_page({"panelEntriesLimit": 2})
    page.propose(Seed(tuple(Draft(title=word, text=f"About {word}") for word in ("ash", "elm", "oak"))))
    answer = page.ask("inbox")
    assert (answer["paging"]["summary"], len(page.rows(offset=2))) == ("1–2 of 3", 1)
    assert page.press(answer["groups"][0], "Approve all 3, on other pages too")["said"] == "Approved: 3."


def test_an_entry_is_added_edited_pinned_moved_archived_and_restored(page):
    page.press(page.ask("overview"), "Add…", text="Tag from main.", title="Release", kind="note", tags="a，b")
    [entry] = page.memory.list().entries
    assert (entry.title, entry.tags, entry.pinned, entry.source) == ("Release", ("a", "b"), False, "panel")

    def press(label, **values):
        done = page.press(page.ask("entry", id=entry.id), label, **values)
        assert "error" not in done
        return done, page.memory.get(entry.id, archived=True)

    assert press("Edit…", text="Tag from trunk.", paths="{a,b}/**", expires="2099-01-01")[1].paths == (
        "{a,b}/**",
    )
    assert press("Edit…")[0]["said"] == "Nothing needed to change."
    assert press("Edit…", title="")[1].title == "Tag from trunk."
    assert press("Pin as a fact")[1].pinned
    assert press("Move to every workspace")[1].path.startswith("global/")
    assert press("Move to this workspace")[1].project_path == entry.project_path
    assert press("Archive")[1].archived
    assert [row["id"] for row in page.ask("entries", show="archived", q="trunk")["rows"]] == [entry.id]
    assert page.ask("entries", show="archived", q="main")["rows"] == []
    done, restored = press("Restore")
    assert (restored.archived, restored.text) == (False, "Tag from trunk.")
    page.press(done, "Undo")
    assert page.stored() == [] and page.memory.verify() == []


def test_an_edit_never_overwrites_a_change_that_was_not_shown(page):
    entry = page.memory.add("Port 10")
    form = page.ask("form", form="edit", id=entry.id)
    page.memory.update(entry.id, body="Port 20")
    request = {"text": "Port 11", **form["submit"]["request"]}
    refusal = page.post(**request)["error"]
    assert "- Port 10\n+ Port 20" in refusal["message"] and page.stored() == ["Port 20"]
    page.post(**request | refusal["again"])
    assert page.stored() == ["Port 11"]


def test_a_replacement_that_the_row_does_not_show_is_previewed(page):
    page.memory.add("Use pnpm for installing packages.", scope="user-global")
    page.propose(fact("Use yarn for installing packages."))
    [button] = page.rows()[0]["similar"][0]["buttons"]
    assert text_of(page.ask("form", **button["form"])).startswith("Change a fact in every workspace")
    page.press(page.rows()[0], button["label"])
    assert page.stored() == ["Use yarn for installing packages."]


def test_warnings_have_the_buttons_that_settle_them(page, workspace):
    gone, kept = page.memory.add("Goes"), page.memory.add("Comes back")
    page.memory.save("Freeze", "Over.", expires="2020-01-01")
    page.memory.save("Idle", "Nobody reads this.")
    for entry in (gone, kept):
        (page.memory.vault / entry.path).unlink()
    missing, expired = page.ask("status")["warnings"]
    shown = {key: len(page.ask("entries", show=key)["rows"]) for key in ("missing", "expired", "unused")}
    assert shown == {"missing": 2, "expired": 1, "unused": 2}
    page.press(page.ask("entry", id=gone.id), "I meant to delete it")
    assert page.press(missing, "Restore all")["error"]["code"] == "ENTRY_NOT_FOUND"
    page.press(page.ask("status")["warnings"][0], "Restore all")
    page.press(expired, "Archive all")
    assert (page.stored(), page.ask("status")["warnings"]) == (["Comes back", "Nobody reads this."], [])


def test_a_link_that_overfills_a_budget_says_so(open_page, other_workspace):
    page = open_page({"budgets": {"user": {"workspace": 30}}})
    page.memory.add("Deploys go out on Tuesdays")
    page.memory.acting_as(Caller(kind="person", workspace=str(other_workspace))).add("Logs are kept a month")
    [warning] = page.post(do="link", path=str(other_workspace))["warnings"]
    assert "exceed a budget" in warning


def test_workspaces_are_linked_and_parted(page, home, other_workspace):
    with Memory(home, caller=Caller(kind="person", workspace=str(other_workspace))) as other:
        other.add("From the blog")
    done = page.press(page.ask("overview"), "Link a workspace…", path=str(other_workspace))
    assert page.stored() == ["From the blog"]
    page.press(done, "Undo")
    assert page.stored() == []


def test_the_switcher_has_a_workspace_that_has_only_proposals(open_page, other_workspace):
    page = open_page(dsh=None)
    page.memory.acting_as(Caller(workspace=str(other_workspace))).submit(fact("Likes tea"))
    labels = [each["label"].partition(" · ")[0] for each in page.ask("status")["workspaces"]]
    assert labels == ["shop", "blog (1 waiting)"]


def test_switched_off_it_only_reads(open_page):
    acting = open_page()
    entry = acting.memory.add("Port 10")
    acting.propose(fact("Likes tea"))
    [row], opened = acting.rows(), acting.ask("entry", id=entry.id)
    page = open_page({"writePolicies": {"source:panel": "off"}})
    views = [page.ask(view, id=entry.id) for view in ("status", "overview", "entry", "inbox", "audit")]
    assert "Likes tea" in json.dumps(views) and not re.search('"request"|"form"', json.dumps(views))
    for holder, label in ((row, "Approve"), (row, "Dismiss"), (opened, "Archive")):
        assert page.press(holder, label)["error"]["code"] == "WRITE_DENIED"
    assert (page.stored(), len(page.rows())) == (["Port 10"], 1)


def test_marks_are_true(page, workspace, other_workspace, home):
    (workspace / "run.sh").touch()
    broken, citing, moved = (
        page.memory.add("One"),
        page.memory.add("Start with ./run.sh"),
        page.memory.add("Three"),
    )

    def marks():
        return {
            row["id"]: [each["text"] for each in row["badges"][1:]] for row in page.ask("entries")["rows"]
        }

    (workspace / "run.sh").unlink()
    (page.memory.vault / broken.path).write_text("---\ntitle: [\n---\nOne\n", encoding="utf-8")
    (page.memory.vault / "global").mkdir(exist_ok=True)
    (page.memory.vault / moved.path).rename(page.memory.vault / "global" / "three.md")
    assert marks() == {
        broken.id: ["broken file"],
        citing.id: ["cites a missing file"],
        moved.id: ["moved outside"],
    }
    (workspace / "run.sh").touch()
    assert marks()[citing.id] == []


def test_a_file_moved_to_another_workspace_does_not_look_healthy(page, other_workspace):
    theirs = page.memory.acting_as(Caller(kind="person", workspace=str(other_workspace))).add("Theirs")
    entry, vault = page.memory.add("Mine"), page.memory.vault
    (vault / entry.path).rename((vault / theirs.path).with_name("mine.md"))
    [row] = page.ask("entries")["rows"]
    assert [badge["text"] for badge in row["badges"]] == ["fact", "moved outside"]


def test_a_notice_is_told_in_its_own_workspace(page, other_workspace):
    there = page.memory.acting_as(Caller(kind="person", workspace=str(other_workspace)))
    entry, vault = there.add("Theirs"), there.vault
    (vault / ".archive").mkdir(exist_ok=True)
    (vault / entry.path).rename(vault / ".archive" / "theirs.md")
    there.list()
    assert page.ask("status")["notices"] == []
    assert "moved to the archive" in "".join(there.notices())


def test_budgets_are_those_of_the_sessions_preset(open_page):
    page = open_page()
    page.memory.seed(
        [Draft(text="Only for the reviewer", pinned=True, preset="reviewer"), Draft(text="All", pinned=True)]
    )
    used = [
        sum(each["used"] for each in one.ask("overview")["budgets"])
        for one in (page, open_page(preset="reviewer"))
    ]
    assert used == [3, 24]


def test_a_tag_that_filters_stays_in_sight_when_its_entries_have_gone(page):
    page.memory.forget(page.memory.add("One", tags=["ops"]).id)
    [tags] = [each for each in page.ask("overview", tag="ops")["filters"] if each["name"] == "tag"]
    assert {"value": "ops", "label": "ops (0)"} in tags["options"]


def test_a_merge_names_its_sources(page):
    for text in ("Likes tea", "Likes cake", "Likes rain"):
        page.memory.add(text)
    merged = page.memory.write(Consolidate(("tea", "cake"), "Likes tea and cake")).entries[0]
    [card] = page.ask("entry", id=merged.id)["cards"]
    assert sorted(re.findall(r"Merged from \w+: (.*)", text_of(card))) == ["Likes cake", "Likes tea"]


def test_the_snapshot_says_why_there_is_none(page):
    entry = page.memory.add("Likes tea")
    assert "no memory yet" in page.ask("snapshot")["intro"]
    assert page.agent.snapshot() == page.ask("snapshot")["text"]
    page.memory.purge(entry.id)
    assert page.ask("snapshot")["intro"].startswith("A purge has erased")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_audit_and_the_inbox_use_plain_words_and_put_changes_first(open_page, language):
    page = open_page({"language": language, "budgets": {"user": {"userGlobal": 10}}})
    note = page.memory.save("部署", "先跑测试", tags=["运维"])
    page.propose(fact("这一条太长了，所以放不下", scope="user-global"))
    page.propose(Update(note.id, title="发布", confidence="high", cues=("上线",)))
    page.propose(Forget("00000000"))
    for _time in range(30):
        page.agent.get(note.id)
    changes, everything = (page.ask("audit", show=show)["cards"] for show in ("", "everything"))
    assert len(changes) == 4 and "«部署»" in everything[0]["title"]
    read = [card[key] for card in changes + everything for key in ("title", "about")]
    read += [*map(text_of, changes + page.rows()), *page.ask("status")["notices"]]
    assert not re.search(r"denied|[A-Z]+_[A-Z]+|user/|agent/|\[\w+\]|memory-tool|\bpanel\b", "\n".join(read))
    assert language == "en" or set(
        re.findall("[A-Za-z]{2,}", re.sub(r"\b[0-9a-f]{8}\b", "", "\n".join(read)))
    ) <= {"MCP"}


def words(nodes):
    return " ".join(node if isinstance(node, str) else words(node["children"]) for node in nodes)


def tags(nodes):
    return {
        tag for node in nodes if not isinstance(node, str) for tag in (node["tag"], *tags(node["children"]))
    }


PIECES = [
    "\n",
    "\n\n",
    " ",
    "# ",
    "> ",
    "- ",
    "```",
    "`",
    "**",
    "[",
    "](",
    ")",
    "]: ",
    "![",
    "<!--",
    "-->",
    "<b>",
    "|",
    "|---|---|\n",
]


@given(
    st.lists(st.sampled_from([*PIECES, "    ", ">" * 30, "WORD", "WORD", "WORD"]), max_size=30).map("".join)
)
@settings(max_examples=400)
def test_formatting_hides_no_word_and_makes_no_link_or_image(text):
    nodes = markdown.formatted(text, "")
    assert words(nodes).count("WORD") == visible(text).count("WORD")
    assert not tags(nodes) & {"a", "img", "b", "script"}


def test_formatting_keeps_a_tables_surplus_cells():
    assert "hidden" in words(markdown.formatted("| a |\n|---|\n| b | hidden |", ""))


def test_entries_are_shared_after_a_preview_and_a_conflict_can_be_overruled(page, workspace):
    entry, file = page.memory.add("Use pnpm."), workspace / "AGENTS.md"
    page.memory.add("Likes tea", scope="user-global")
    assert [each["label"] for each in page.ask("form", form="share")["fields"][0]["options"]] == ["Use pnpm."]

    def preview(**params):
        return page.ask("form", **{"form": "preview", "ids": entry.id} | params)

    def labelled(form, label):
        return next(each["form"] for each in form["buttons"] if each["label"].startswith(label))

    stale = preview()
    file.write_text("# Shop\n", encoding="utf-8")
    assert page.post(**stale["submit"]["request"])["error"]["code"] == "STALE_PLAN"
    assert (
        "+ - Use pnpm." in text_of(preview())
        and "1 added" in page.post(**preview()["submit"]["request"])["said"]
    )
    assert "Shared an entry" in page.ask("audit")["cards"][0]["title"]

    file.write_text(file.read_text(encoding="utf-8").replace("pnpm", "yarn"), encoding="utf-8")
    page.memory.update(entry.id, body="Use bun.")
    assert preview()["submit"] is None and "Conflict" in text_of(preview())
    page.post(**preview(**labelled(preview(), "Overwrite with my"))["submit"]["request"])
    assert "Use bun." in file.read_text(encoding="utf-8")
    page.post(**preview(**labelled(preview(), "Take out"))["submit"]["request"])
    assert "Use bun." not in file.read_text(encoding="utf-8")
