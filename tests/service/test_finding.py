import subprocess
import sys

import pytest
from msgspec.structs import replace

from wellkept import Memory
from wellkept.model import Caller, Draft
from wellkept.rules.operations import Add
from wellkept.rules.times import parse_time
from wellkept.service.doctor.advice import advice

TOPICS = {
    "Staging deploys": "Deploy to staging with the blue pipeline, then warm the cache.",
    "Database migrations": "Run alembic migrations before restarting the workers.",
    "发布流程": "发布前先更新变更日志，再打标签。",
}


@pytest.fixture
def memory(home, workspace):
    with Memory(home, workspace=workspace, config={"writePolicy": "auto"}) as opened:
        yield opened


def titles(found):
    return [each.title for each in found]


def test_only_the_new_text_of_a_replaced_fact_is_found(memory):
    memory.add("Installs with yarn")
    assert titles(memory.search("yarn")) == ["Installs with yarn"]
    memory.replace("yarn", "Installs with pnpm")
    assert memory.search("yarn") == []
    assert titles(memory.search("installs")) == ["Installs with pnpm"]


def test_a_named_date_prefers_what_was_written_then(memory):
    owner = memory.acting_as(replace(memory.caller, kind="person"))
    days = {"May": parse_time("2024-05-07"), "June": parse_time("2024-06-20")}
    owner.seed(Draft(text=f"Outage {n}", created_at=at, updated_at=at) for n, at in enumerate(days.values()))
    assert titles(memory.search("outage on 7 May 2024")) == ["Outage 0", "Outage 1"]
    assert titles(memory.search("2024年6月")) == ["Outage 1"]
    assert memory.search("weather on 2024-05-07") == []


def test_reading_leaves_an_entry_as_old_as_it_was(memory):
    note = memory.save("Releases", "Tag from main.")
    memory.get(note.id)
    assert memory.search("releases")[0].entry.updated_at == note.updated_at


def test_search_loads_no_model_library(home, workspace):
    program = "import sys, wellkept; wellkept.Memory().search('测试 x'); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=workspace).returncode == 0


def test_an_approval_shows_the_entry_that_is_similar(memory, home, workspace, other_workspace):
    old = memory.add("port is 8080")
    memory.acting_as(Caller(workspace=str(other_workspace))).add("port is 7070")
    asked = []
    with Memory(home, workspace=workspace, approver=lambda request: asked.append(request) or True) as asking:
        asking.add("port is 9090")
    assert [(each.entry.id, each.relation) for each in asked[0].related] == [(old.id, "similar")]
    assert "8080" in asked[0].text
    assert "7070" not in asked[0].text


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("端口是 8080", "端口是 9090", "similar"),
        ("Use yarn", "Use pnpm", "similar"),
        ("Run the tests before deploying", "Always run tests before deploying", "repeats"),
    ],
)
def test_a_write_names_the_entry_to_update(memory, indexed, old, new, relation):
    memory.save("Other", "Nothing to do with it.")
    memory.search("other")
    stored = memory.add(old)
    if indexed:
        memory.search("other")
    written = memory.write(Add(Draft(text=new, pinned=True)))
    assert [(each.entry.id, each.relation) for each in memory.related(written)] == [(stored.id, relation)]


@pytest.fixture
def session(memory):
    """A session whose snapshot had no room for the notes on TOPICS."""
    for title, body in TOPICS.items():
        memory.save(title, body)
    for number in range(10):
        memory.save(f"Filler {number}", f"Nothing much, number {number}.")
    memory.add("Prefers concise commit messages")
    agent = memory.acting_as(replace(memory.caller, session="one"))
    assert "Staging" not in agent.snapshot()
    return agent


@pytest.mark.parametrize(
    ("message", "title"),
    [
        ("How do I deploy this to staging?", "Staging deploys"),
        ("发布前要更新变更日志吗？", "发布流程"),
        (
            "I rewrote the parser this morning and it is quicker. " * 9 + "Now run the migrations.",
            "Database migrations",
        ),
    ],
)
def test_a_matching_note_is_hinted_once_a_session_and_logged(session, message, title):
    before = session.snapshot()
    [note] = session.hints(message)
    assert note.title == title
    assert session.hints(message) == []
    assert titles(session.acting_as(replace(session.caller, session="two")).hints(message)) == [title]
    assert [row.event.shown for row in session.log() if row.event.action == "hinted"] == [(note.id,)] * 2
    assert session.get(note.id, recall=False).recall_count == 0
    assert session.snapshot() == before


@pytest.mark.parametrize(
    "message", ["thanks!", "", "继续", "Is the cache key long?", "concise commit messages"]
)
def test_weak_matches_and_facts_are_not_hinted(session, message):
    assert session.hints(message) == []


def test_hints_respect_the_setting_the_workspace_and_what_was_read(session, home, workspace, other_workspace):
    message = "deploy to staging"
    with Memory(home, workspace=workspace, config={"hints": False}) as quiet:
        assert quiet.hints(message) == []
    assert session.acting_as(Caller(workspace=str(other_workspace))).hints(message) == []
    assert session.search(message)
    assert session.hints(message) == []


@pytest.fixture
def script(workspace):
    (workspace / "scripts").mkdir()
    (workspace / "scripts" / "build.sh").touch()
    return workspace / "scripts" / "build.sh"


def test_a_cited_file_is_flagged_while_it_is_gone(memory, script):
    note = memory.save(
        "Builds", "Run `scripts/build.sh`, not path/to/example.sh or https://x.org/scripts/b.sh."
    )
    script.unlink()
    script.parent.rmdir()
    assert memory.vanished(note) == ["scripts/build.sh"]
    [sentence] = advice(memory)
    assert note.short_id in sentence
    assert "scripts/build.sh" in sentence
    script.parent.mkdir()
    script.touch()
    assert memory.vanished(note) == []


def test_files_outside_the_workspace_are_never_flagged(memory, script, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.touch()
    notes = [
        memory.save("Out", f"See {outside}"),
        memory.save("All", "Run scripts/build.sh", scope="user-global"),
    ]
    outside.unlink()
    script.unlink()
    assert [memory.vanished(note) for note in notes] == [[], []]


def test_advice_names_duplicates_and_what_has_expired_and_changes_nothing(
    memory, home, workspace, other_workspace
):
    first = memory.save("Tests", "Run the whole test suite before deploying to production")
    second = memory.save("Testing", "Always run the test suite before deploying to production")
    elsewhere = memory.acting_as(Caller(workspace=str(other_workspace)))
    elsewhere.save("Tests", first.text)
    assert len(advice(memory)) == 1
    old = memory.acting_as(Caller(kind="person")).add("Freeze", scope="user-global", expires="2020-01-31")
    revision = memory.revision()
    with Memory(home, caller=Caller(kind="person", roams=True), read_only=True) as doctor:
        duplicate, expired = advice(doctor.everywhere())
    assert first.short_id in duplicate
    assert second.short_id in duplicate
    assert f"wellkept forget {old.short_id}" in expired
    assert memory.revision() == revision
