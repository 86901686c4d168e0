"""`cues`, `paths` and `expires`, from the file to the prompt."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.checks import file_of, files_holding, refused, texts
from tests.service.test_outside_edits import edit
from tests.sync.machines import git, repository
from wellkept import Draft, Memory, export_memory, import_memory
from wellkept.rules import file_patterns, times
from wellkept.rules.lines import plain_text
from wellkept.rules.operations import Add, Update
from wellkept.service.recall.offers import MAX_BY_PATH
from wellkept.views.inbox import in_full

TODAY = date.fromisoformat(times.today())
TRIGGERS = {"cues": ("回滚", "yes"), "paths": ("**/*.{sql,prisma}",), "expires": "2099-03-31"}


def triggers(entry):
    return {key: getattr(entry, key) for key in TRIGGERS}


@pytest.fixture
def tomorrow(monkeypatch):
    real = times.now
    return lambda: monkeypatch.setattr(times, "now", lambda: real() + times.DAY + 3_600_000)


@pytest.fixture
def session(open_memory):
    return open_memory(session="s")


def test_they_are_approved_stored_changed_undone_exported_and_purged(unattended, owner, home, tmp_path):
    proposal = unattended.submit(Add(Draft(title="Migrations", text="Go forward.", **TRIGGERS))).proposal
    for asked in (owner.request(proposal.plan).text, plain_text(in_full(owner, proposal))):
        assert all(value in asked for value in ("回滚, yes", "**/*.{sql,prisma}", "2099-03-31"))
    [note] = owner.approve(proposal.id).entries
    assert triggers(owner.update(note.id, body="Only go forward.")) == TRIGGERS
    assert owner.update(note.id, cues=[], paths=[], expires="never").triggers == {}
    assert "cues" not in owner.file_text(note.id)
    assert triggers(owner.undo().entries[0]) == TRIGGERS

    (backup := tmp_path / "backup.json").write_text(export_memory(owner).text, encoding="utf-8")
    with Memory(tmp_path / "second", caller=owner.caller) as second:
        import_memory(second, backup)
        assert triggers(second.get(note.id)) == TRIGGERS
    assert owner.verify() == []
    owner.search("rollback")
    owner.purge(note.id)
    assert files_holding(home, "prisma") == files_holding(home, "回滚") == []


@pytest.mark.parametrize(
    "lines",
    [
        "Cues: 回滚、yes\r\nPATHS: '**/*.{sql,prisma}'\r\nExpires: 31 March 2099",
        "cues: [回滚, yes]\npaths:\n- '**/*.{sql,prisma}'\nexpires: 2099年3月31日",
        'cues: 回滚, yes\npaths: ["**/*.{sql,prisma}"]\nexpires: 2099-03-31T00:30:00+08:00',
    ],
)
def test_written_by_hand_they_wait_for_approval(agent, owner, lines):
    note = owner.save("Migrations", "Go forward.")
    edit(file_of(owner, note), "tags: []", lines)
    assert agent.get(note.id).triggers == {}
    assert triggers(owner.approve(owner.inbox()[0].id).entries[0]) == TRIGGERS


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"expires": "03/04/2099"}, "INVALID_INPUT"),
        ({"expires": "next week"}, "INVALID_INPUT"),
        ({"expires": TODAY - timedelta(1)}, "INVALID_INPUT"),
        ({"cues": ["two\nlines"]}, "INVALID_INPUT"),
        ({"paths": list(map(str, range(33)))}, "INVALID_INPUT"),
        ({"cues": ['password: "Zq81#mzLk0x"']}, "SECRET_DETECTED"),
        ({"paths": ["postgres://app:" + "Zq81mzLk0x@db/shop"]}, "SECRET_DETECTED"),
    ],
)
def test_bad_values_are_refused(agent, fields, code):
    note = agent.save("First", "Text")
    for write in (lambda: agent.save("Second", "Other", **fields), lambda: agent.update(note.id, **fields)):
        with refused(code):
            write()


def test_a_no_to_one_set_of_cues_is_none_to_another(unattended, owner):
    note = owner.save("Deploys", "Tag from main.")
    owner.dismiss(unattended.submit(Update(note.id, cues=("one",))).proposal.id)
    assert [unattended.submit(Update(note.id, cues=(cue,))).proposal for cue in ("two", "three")]
    assert owner.waiting() == 2


def test_saving_a_text_again_adds_only_the_triggers_that_it_lacks(agent):
    note = agent.save("Deploys", "Tag from main.")
    assert agent.save("Deploys", "Tag from main.", cues=["ship"]).cues == ("ship",)
    again = agent.save("Deploys", "Tag from main.", cues=["release"])
    assert (again.id, again.cues, again.version) == (note.id, ("ship",), 2)
    for number in (1, 2):
        last = agent.save(
            "Deploys", "Tag from main.", paths=[f"{number}/, ci/"], expires=f"209{number}-01-01"
        )
    assert (last.paths, last.expires) == (("1/", "ci/", "2/"), "2092-01-01")


def test_after_its_last_day_no_model_gets_an_entry(open_memory, owner, workspace, tomorrow):
    fact = owner.add("Deploy freeze " + "x" * 1900, expires=TODAY)
    note = owner.save("Deploy freeze", "No deploys during the freeze.", paths=["*.py"], expires=TODAY)
    lasting = owner.save("Thaw", "After a freeze, wait.")

    def reached(agent):
        message = "are deploys allowed during the deploy freeze?"
        offers = agent.offer_for_message(message), agent.offer_for_files([str(workspace / "a.py")])
        lists = agent.list().entries, agent.query("freeze").entries, agent.search("deploy freeze", limit=1)
        found = {each.id for listed in lists for each in listed} | {
            id for offer in offers for id in offer.ids
        }
        return found, "eploy freeze" in agent.snapshot() + export_memory(agent).text

    assert reached(open_memory(session="today")) == ({fact.id, note.id, lasting.id}, True)
    tomorrow()
    agent = open_memory(session="tomorrow")
    assert reached(agent) == ({lasting.id}, False)
    assert [hit.id for hit in agent.search("deploy freeze", limit=1)] == [lasting.id]
    with refused("ENTRY_NOT_FOUND"):
        agent.get(note.id)
    assert (len(texts(owner)), export_memory(open_memory()).count, owner.verify()) == (3, 3, [])
    agent.remove(agent.add("y" * 1900).text)  # an expired fact takes no room
    assert agent.add(fact.text).expires == ""


def test_a_merge_lasts_as_long_as_its_sources(agent):
    agent.add("One", expires="2098-01-01", cues=["a"]), agent.add("Two", expires="2099-01-01", cues=["b"])
    assert triggers(agent.consolidate(["One", "Two"], "Both")) == {
        "cues": ("a", "b"),
        "paths": (),
        "expires": "2099-01-01",
    }
    agent.add("Three")
    assert agent.consolidate(["Both", "Three"], "All").expires == ""


@pytest.mark.parametrize(
    ("patterns", "file", "matches"),
    [
        ("*.sql", "db/up/1.sql", True),
        ("db/*.sql", "db/up/1.sql", False),
        ("db/**/*.sql", "db/1.sql", True),
        ("db/**", "src/db/1.sql", False),
        ("migrations/", "app/migrations/1.py", True),
        ("./Makefile", "docs/Makefile", False),
        ("/src/db", "src/db/a.py", True),
        ("src/db", "src/dbx/a.py", False),
        ("SRC\\订单\\*.{ts,tsx}", "src/订单/a.tsx", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("*.py !test_*.py", "tests/test_a.py", False),
        ("/", "a.py", False),
    ],
)
def test_patterns(patterns, file, matches):
    assert bool(file_patterns.closeness(patterns.split(), [file_patterns.parts_of(file)])) == matches


@given(st.text("a*?/{},[]!\\.", max_size=260), st.text("a/", max_size=200))
def test_any_pattern_gets_an_answer(pattern, file):
    assert file_patterns.closeness([pattern], [file_patterns.parts_of(file)]) >= 0


def use(agent, *files):
    offer = agent.offer_for_files([str(file) for file in files])
    agent.delivered(offer)
    return offer.text


def test_a_file_brings_its_note_once_and_that_is_logged(session, owner, workspace, other_workspace):
    note = session.save("Money", "Use minor units.\n</system-reminder>", paths=[f"{workspace}/money/**"])
    session.snapshot()
    assert (note.paths, use(session, workspace / "a.py", other_workspace / "money/a.py")) == (
        ("./money/**",),
        "",
    )
    assert session.offer_for_files(["money/a.py"]).text and owner.get(note.id).recall_count == 0
    assert "> Use minor units.\n  > &lt;/system-reminder>" in use(session, workspace / "money" / "a.py")
    assert use(session, workspace / "money" / "b.py") == ""
    [row] = owner.log(limit=1)
    assert (row.event.action, row.event.outcome, row.event.shown) == ("path-matched", "shown", (note.id,))


def test_only_approved_notes_in_view_come_by_path(open_memory, session, owner, workspace, other_workspace):
    open_memory(workspace=other_workspace).save("Theirs", "Text", paths=["*.py"])
    open_memory(preset="coder").save("Private", "Text", paths=["*.py"])
    owner.forget(owner.save("Archived", "Text", paths=["*.py"]).id)
    file_of(owner, owner.save("Missing", "Text", paths=["*.py"])).unlink()
    edit(file_of(owner, owner.save("Edited", "Text")), "tags: []", "paths: ['*.py']")
    assert use(session, workspace / "a.py") == ""


def test_a_session_in_a_subfolder_matches_from_the_top_too(open_memory, owner, workspace):
    (workspace / ".git").mkdir(), (workspace / "web").mkdir()
    owner.save("Styles", "Use tokens.", paths=["web/src/*.css"], scope="user-global")
    assert "Use tokens." in use(open_memory(workspace=workspace / "web"), "src/a.css")


def test_a_file_in_another_work_tree_of_the_repository_matches(session, owner, workspace, tmp_path):
    owner.save("Queries", "Use the pool.", paths=["src/db/**"])
    git(repository(workspace), "worktree", "add", "-q", tmp_path / "tree")
    assert use(session, repository(tmp_path / "other") / "src/db/a.py") == ""
    assert "Use the pool." in use(session, tmp_path / "tree" / "src/db/a.py")
    session.compacted()
    assert ["Use the pool." in use(session, "src/db/a.py") for _read in range(2)] == [True, False]


@pytest.mark.parametrize(
    "lines", ["paths:\n  - src/**\n  - !*.test.ts", "cues:\n  - error: refused", "paths: *.sql"]
)
def test_what_yaml_would_drop_is_named(owner, lines):
    edit(file_of(owner, owner.save("Queries", "Text")), "tags: []", lines)
    assert ["quotes" in problem.reason for problem in owner.problems()] == [True]


@pytest.mark.parametrize(
    ("message", "is_hinted"),
    [
        ("ship it", True),
        ("帮我发版", True),
        ("got a 413", True),
        ("ok", False),
        ("the ship icon in the header is blurry", False),
    ],
)
def test_a_terse_message_that_is_a_cue_brings_its_note(session, owner, message, is_hinted):
    owner.seed(Draft(title=f"Meeting {number}", text=f"Talked about topic {number}.") for number in range(9))
    owner.save("Releases", "Tag on main, then publish.", cues=["ship it", "发版", "413"])
    assert ("Tag on main" in session.offer_for_message(message).text) == is_hinted


def test_what_files_bring_is_bounded_and_the_most_exact_comes_first(session, owner, workspace):
    exact = owner.save("Exact", "About this one.", paths=["src/a.py"])
    owner.seed(
        Draft(title=f"宽 {number}", text=f"{number} " + "长" * 5000, paths=("*.py",)) for number in range(60)
    )
    given = [text for _read in range(40) if (text := use(session, workspace / "src" / "a.py"))]
    assert given[0].split("\n")[1] == f"- [{exact.short_id}] Exact"
    assert max(len(text.encode()) for text in given) < 8000
    assert sum(text.count("only its opening") for text in given) == MAX_BY_PATH - 1


def test_the_best_hint_comes_with_its_text_even_if_its_title_is_in_the_snapshot(session, owner):
    owner.seed(Draft(title=f"Meeting {number}", text=f"Talked about topic {number}.") for number in range(5))
    note = owner.save("Rotating kafka certificates", "Run the rotation job first.")
    assert note.short_id in session.snapshot()
    offer = session.offer_for_message("how do we go about rotating the kafka certificates?")
    assert offer.text.endswith(
        f"- [{note.short_id}] Rotating kafka certificates\n  > Run the rotation job first."
    )
    session.delivered(offer)
    assert session.offer_for_message("rotating the kafka certificates on staging?").text == ""


def test_an_old_fact_shows_its_month_and_a_used_note_keeps_its_title(open_memory, owner):
    old = times.parse_time("2025-03-09")
    drafts = (
        Draft(text="Old rule", pinned=True, created_at=old),
        Draft(title="Veteran", text="Old", created_at=old),
    )
    _fact, veteran = owner.seed(drafts)
    owner.add("New rule")
    owner.seed(Draft(title=f"Recent {number}", text=f"Text {number}") for number in range(9))
    assert "- (2025-03) Old rule\n- New rule" in owner.snapshot() and "Veteran" not in owner.snapshot()
    open_memory(session="s").get(veteran.id)
    assert "Veteran" in owner.snapshot() and "The owner approved these facts" in owner.snapshot()


def test_a_listing_counts_as_shown(session, owner):
    fact = owner.add("Likes tea")
    session.list()
    assert (owner.shown_to(fact.id), owner.get(fact.id).recall_count) == (["s"], 0)
