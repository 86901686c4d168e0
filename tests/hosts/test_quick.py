"""Hooks and searches do only the work that their answer needs, and answer as a full look would."""

import json
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.checks import ledger_path
from wellkept.hosts import catch_up
from wellkept.hosts.hooks.stdin import PROBE
from wellkept.model import Draft
from wellkept.rules import file_patterns
from wellkept.store.vault import watcher

PROGRAM = "import sys; from wellkept.cli import main; main(); print(*sys.modules, file=sys.stderr)"


@pytest.fixture
def process(workspace):
    """Run a command in a process of its own. Returns what it printed and the modules that it loaded."""

    def run(*words, data=None, **event):
        data = data or json.dumps({"session_id": "s1", "cwd": str(workspace)} | event).encode()
        command = [sys.executable, "-c", PROGRAM, *words]
        done = subprocess.run(command, input=data, capture_output=True, cwd=workspace, check=True)
        return done.stdout.decode(), done.stderr.decode().split()

    return run


@pytest.fixture
def read(process):
    return lambda path: process(
        "hook", "post-tool-use", tool_name="Read", tool_input={"file_path": str(path)}
    )


@pytest.fixture
def note(owner):
    text = "Take the advisory lock before an Alembic migration."
    return owner.seed([Draft(title="Alembic migration deadlock", text=text, paths=("db/*.py",))])[0]


@pytest.fixture
def scans(owner, note, monkeypatch):
    """The homes for which a scan was started. The workspace counts as large."""
    owner.seed(Draft(text=f"Filler number {number}") for number in range(30))
    monkeypatch.setattr(watcher, "DEFER_ABOVE", 20)
    monkeypatch.setattr("wellkept.hosts.hooks.deadline.TURN_SECONDS", 120)
    monkeypatch.setattr("wellkept.hosts.hooks.deadline.START_SECONDS", 120)
    monkeypatch.setattr(catch_up, "start", (started := []).append)
    return started


def test_a_file_that_brings_no_note_does_not_open_the_store(read, note, workspace):
    said, modules = read(workspace / "README.md")
    assert (said, "wellkept.model" in modules) == ("", False)
    assert "advisory lock" in read(workspace / "DB" / "env.py")[0]


def test_where_no_note_has_paths_the_event_is_not_even_parsed(read, owner, workspace):
    owner.add("Uses pnpm")
    said, modules = read(workspace / "db" / "env.py")
    assert (said, "json" in modules) == ("", False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_notes_of_a_ledger_elsewhere_still_come(read, owner, wellkept, home, workspace, tmp_path, encoding):
    settings = json.dumps({"dbPath": str(tmp_path / "own.db"), "vaultPath": str(tmp_path / "vault")})
    (home / "wellkept" / "config.yml").write_text(settings, encoding=encoding)
    wellkept("save", "--title", "Locks", "--path", "db/**", "Take the advisory lock.")
    assert "advisory lock" in read(workspace / "db" / "env.py")[0]


def test_notes_of_a_vault_that_was_never_opened_come(read, note, owner, configure, workspace, tmp_path):
    (file := tmp_path / "vault" / "global" / "api.md").parent.mkdir(parents=True)
    file.write_bytes(b"---\npaths: [api/**]\n---\nVersion every route.")
    configure(vaultPath=str(tmp_path / "vault"))
    assert "Version every route" in read(workspace / "api" / "a.py")[0]


def test_the_file_hook_still_answers_the_doctor(process, note):
    assert "post-tool-use" in process("hook", "post-tool-use", data=PROBE)[0]


PARTS = st.lists(st.sampled_from(["db", "SRC", "a.py", "[id].ts"]), min_size=1, max_size=4)
PIECES = st.sampled_from(["db", "src", "a.py", "*.py", "**", "{db,src}", "[id].ts", ".", "", "!db"])


@given(st.lists(st.lists(PIECES, min_size=1, max_size=4).map("/".join), max_size=3), PARTS, PARTS)
def test_the_early_check_passes_every_file_that_matches(patterns, folder, file):
    is_match = file_patterns.closeness(patterns, [file_patterns.parts_of("/".join(file))])
    assert file_patterns.may_match(patterns, ["/" + "/".join(folder + file)]) or not is_match


@pytest.mark.parametrize("words", [("search", "alembic"), ("hook", "session-start"), ("hook", "stop")])
def test_reading_loads_neither_the_write_path_nor_yaml(process, configure, note, words):
    configure(autoSavePolicy="review")
    process(*words)
    assert not {"wellkept.service.writes.gate", "yaml", "subprocess"} & set(process(*words)[1])


@pytest.mark.parametrize(
    ("words", "event"),
    [
        (("search", "alembic"), {}),
        (("query", "advisory"), {}),
        (("snapshot",), {}),
        (("hook", "session-start"), {}),
        (("hook", "user-prompt-submit"), {"prompt": "the alembic migration hangs in a deadlock"}),
        (("hook", "post-tool-use"), {"tool_name": "Read", "tool_input": {"file_path": "db/env.py"}}),
    ],
)
def test_in_a_large_folder_an_entry_whose_file_has_gone_is_withheld(
    wellkept, owner, note, scans, workspace, words, event
):
    note = owner.update(note.id, tags=["newest"])

    def said(session):
        return wellkept(*words, stdin=json.dumps({"session_id": session, "cwd": str(workspace)} | event)).out

    assert "Alembic" in said("before")
    (owner.vault / note.path).unlink()
    assert "Alembic" not in said("after")
    assert owner.count_missing() == 1


def test_an_edit_in_place_is_left_to_one_scan_a_minute(wellkept, owner, note, scans, home, monkeypatch):
    wellkept("search", "alembic")
    with (owner.vault / owner.search("Filler")[0].entry.path).open("ab") as file:
        file.write(b"Typed by hand")
    wellkept("search", "alembic")
    assert scans == []
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    for _again in range(2):
        assert "Alembic" in wellkept("search", "alembic").out
    assert (scans, owner.waiting(look=False)) == ([home], 0)
    assert "edited outside" in wellkept("list").out


def test_files_that_come_to_a_large_folder_or_leave_it_are_noticed_at_once(wellkept, owner, scans, tmp_path):
    file = owner.vault / owner.add("Uses pnpm").path
    assert "pnpm" in wellkept("snapshot").out
    file.rename(tmp_path / "away")
    assert "pnpm" not in wellkept("snapshot").out + wellkept("snapshot").out
    (tmp_path / "away").rename(file)
    assert "pnpm" in wellkept("snapshot").out
    time.sleep(0.1)  # until the file's time can be trusted
    assert "Typed" not in wellkept("search", "typed").out + wellkept("search", "typed").out
    file.with_name("mine.md").write_bytes(b"Typed by hand")
    assert "Typed by hand" in wellkept("search", "typed").out


def test_a_served_file_that_was_edited_in_place_is_noticed_at_once(wellkept, configure, owner, note, scans):
    configure(writePolicy="auto")
    wellkept("search", "alembic")
    file = owner.vault / note.path
    file.write_bytes(file.read_bytes().replace(b"advisory", b"table"))
    assert "table lock" in wellkept("search", "alembic").out


def test_the_background_scan_makes_no_new_home(tmp_path):
    subprocess.run([sys.executable, "-m", catch_up.__name__, tmp_path / "gone", "index"], check=True)
    assert not (tmp_path / "gone").exists()


def test_a_purge_need_not_wait_for_a_process_that_is_indexing(owner, open_memory, note):
    owner.seed(Draft(text=f"Filler number {number}") for number in range(3))
    indexing = open_memory()._store.ledger.entries.changed_since(0)
    next(indexing)
    assert owner.purge(note.id).id == note.id


def test_a_small_folder_is_scanned_at_once(wellkept, owner, note, home):
    (owner.vault / note.path).with_name("mine.md").write_bytes(b"Typed by hand")
    assert "Typed by hand" in wellkept("search", "typed").out
    assert not ledger_path(home).with_name("ledger.db.scanned").exists()


def test_the_scan_in_the_background_finds_an_outside_edit(process, owner, home):
    notes = owner.seed(Draft(text=f"Filler number {number}") for number in range(watcher.DEFER_ABOVE + 1))
    process("hook", "user-prompt-submit", prompt="Good evening")
    stamp = ledger_path(home).with_name("ledger.db.scanned")
    stamp.write_text(
        json.dumps({key: [own, 0] for key, (own, _time) in json.loads(stamp.read_bytes()).items()}), "utf-8"
    )
    with (owner.vault / notes[0].path).open("ab") as file:
        file.write(b"Typed by hand")
    process("hook", "user-prompt-submit", prompt="Good morning")
    deadline = time.monotonic() + 120
    while not owner.waiting(look=False):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert "Typed by hand" in owner.inbox()[0].plan.changes[0].entry.text
