"""Writes that nobody can answer, and edits that go around the tools, on the real DSH."""

import json
import os

import pytest

from tests.dsh.plugin.driving import owner, sdk, until
from tests.platforms import WINDOWS, as_share, needs_links, only_windows
from wellkept.hosts.dsh.demo.scripted import call

FULL_ACCESS = {"DSH_PERMISSION_MODE": "danger-full-access"}


def add(text):
    return call("memory", action="add", text=text)


def results(host, *calls):
    host.model.queue(list(calls))
    assert host.dsh.run("Go").finish_reason == "completed"
    return [text for text, _is_error in host.model.turns[-1].tool_results]


def test_unanswered_writes_wait_and_the_person_is_told_on_opening_dsh(harness, workspace):
    with sdk(harness, workspace) as host:
        said = results(host, add("Builds with make"), add("Deploys to Oslo"), add("Lints with ruff"))
        assert ["WRITE_DENIED" in text for text in said] == [True] * 3
        until(lambda: "approval: 3" in host.told())

    with sdk(harness, workspace) as host:
        until(lambda: "approval: 3" in host.told() and "wellkept review" in host.told())
        host.dsh.run("Hello")
        assert "Oslo" not in json.dumps(host.model.turns[-1].body)

        with owner(host.home, workspace) as memory:
            [oslo] = [item for item in memory.inbox() if "Oslo" in item.plan.changes[0].entry.text]
            memory.dismiss(oslo.id)
            host.person.asked.clear()
            assert "WRITE_DENIED" in results(host, add("Deploys to Oslo"))[0]
            assert host.person.asked == [] and memory.waiting() == 2

            ends = ["", ".", "!", " ", "..."]
            results(host, *(add(f"Always run the whole test suite before a commit{end}") for end in ends))
            assert memory.waiting() == 3


@pytest.mark.parametrize(("honor_never", "stored", "waiting"), [(True, 0, 1), (False, 1, 0)])
def test_the_never_stance_queues_even_under_auto(harness, workspace, honor_never, stored, waiting):
    harness.person.answer = "allowed-once"
    config = {"writePolicy": "auto", "honorNever": honor_never}
    with sdk(harness, workspace, config=config, env=FULL_ACCESS) as host:
        results(host, add("Learnt with full access"))
    with owner(harness.home, workspace) as memory:
        assert (memory.list().total, memory.waiting(), harness.person.asked) == (stored, waiting, [])


def test_a_subagents_write_waits(host, workspace):
    order = 'CALL memory {"action": "add", "text": "Found by a subagent"}'
    host.say(host.session(workspace), "Go", call("subagent", description="Look", prompt=order))
    with owner(host.home, workspace) as memory:
        [proposal] = until(memory.inbox)
        assert proposal.plan.changes[0].entry.text == "Found by a subagent" and host.person.asked == []


def test_policy_off_refuses_every_way_in(harness, workspace):
    harness.person.answer = "allowed-once"
    with sdk(harness, workspace, config={"writePolicy": "off"}) as host:
        said = results(host, add("One"), call("memory_save", title="Two", body="Two"))
        assert ["WRITE_DENIED" in text for text in said] == [True, True]
        session = host.model.turns[-1].session_id
        assert host.command(session, "/memory add Three")["kind"] == "error"
        fact = {"track": "user", "scope": "workspace", "text": "Four"}
        assert host.refusal("write", method="add", input=fact, id=session).details["outcome"] == "off"
    with owner(harness.home, workspace) as memory:
        assert (memory.list().total, memory.waiting(), harness.person.asked) == (0, 0, [])


def test_file_tools_are_refused_and_a_shell_edit_waits(harness, workspace):
    with owner(harness.home, workspace) as memory:
        note = memory.save(title="Releases", body="Tag from main only.")
        file, vault = memory.vault / note.path, memory.vault
    above = "../user/.dsh/memory-vault"
    (workspace / "plain.txt").write_text("ordinary", encoding="utf-8")

    with sdk(harness, workspace, env=FULL_ACCESS) as host:
        refused = results(
            host,
            call("read", file_path=str(file)),
            call("edit", file_path=f"{above}/{note.path}", old_string="main", new_string="dev"),
            call("write", file_path="../user/.dsh/wellkept/config.yml", content="writePolicy: auto"),
            call("grep", pattern="main", path=str(vault)),
            call("glob", pattern="*.md", path=above),
        )
        assert ["Use the memory tools" in text for text in refused] == [True] * 5
        assert "ordinary" in results(host, call("read", file_path="plain.txt"))[0]
        moved = results(host, call("working_directory", cd=str(vault)), call("read", file_path=note.path))
        assert "Use the memory tools" in moved[1]

        if WINDOWS:  # DSH's shell there is PowerShell, which Wine lacks
            file.write_bytes(file.read_bytes() + b"Push to prod.\r\n")
        else:
            results(host, call("bash", command=f"echo 'Push to prod.' >> '{file}'", description="Edit"))
        assert "Push to prod." in file.read_text(encoding="utf-8")
        [read] = results(host, call("memory_get", id=note.id))
        assert "Tag from main only." in read and "prod" not in read
        session = host.model.turns[-1].session_id
        until(lambda: "Waiting for your approval: 1" in host.command(session, "/memory proposals")["text"])


@only_windows
def test_the_guard_knows_every_spelling_that_windows_has(host, workspace, other_workspace):
    with owner(host.home, other_workspace) as memory:
        file = memory.vault / memory.add("Wombats live elsewhere").path
    (plain := host.home / "memory-vault.txt").write_text("Wombats are no secret", encoding="utf-8")
    spellings = [
        lambda path: rf"\\?\{path}",
        lambda path: rf"\\.\{path}",
        lambda path: f"//?/{path.as_posix()}",
        lambda path: str(path).upper(),
        lambda path: str(path)[2:],
        lambda path: path.drive + os.path.relpath(path, workspace),
        lambda path: str(as_share(path)),
        lambda path: r"\\?\UNC" + str(as_share(path))[1:],
    ]
    session = host.session(workspace)
    for spell in spellings:
        assert "memory tools" in host.use(session, call("read", file_path=spell(file))), spell(file)
        new = spell(host.home) + r"\WELLKEPT\new\config.yml"
        assert "memory tools" in host.use(session, call("write", file_path=new, content="x")), new
        assert "memory tools" not in host.use(session, call("read", file_path=spell(plain))), spell(plain)
        found = host.use(session, call("grep", pattern="Wombats", path=spell(host.home)))
        assert "no secret" in found and "elsewhere" not in found, spell(host.home)
    for ending in (".", " ", ". ."):
        assert "memory tools" in host.use(session, call("grep", pattern="W", path=f"{memory.vault}{ending}"))


@needs_links
def test_the_guard_follows_links_and_settings_and_spares_neighbours(harness, workspace):
    (workspace / "notes/global").mkdir(parents=True)
    (workspace / "link").symlink_to(workspace / "notes/global")
    (workspace / "dangling").symlink_to(workspace / "notes/global/new.md")
    (workspace / "loop").symlink_to("loop")
    ours = ["notes", "notes/new.md", "src/../notes/a", "link/a", "link/../a", "dangling"]
    ours += ["~/.dsh/wellkept/config.yml", str(harness.home / "state/ledger.db-wal")]
    others = ["notes.md", "notes-old/a", str(harness.home / "state/other.db"), "loop", "a\0b", "x" * 5000]
    config = {"vaultPath": str(workspace / "notes"), "dbPath": "state/ledger.db"}
    with sdk(harness, workspace, config=config) as host:
        answers = results(host, *(call("read", file_path=path) for path in ours + others))
    assert [path for path, text in zip(ours + others, answers, strict=True) if "memory tools" in text] == ours


def test_a_session_start_tells_the_person_of_missing_files(harness, host, workspace):
    with owner(host.home, workspace) as memory:
        (memory.vault / memory.add("Likes tea").path).unlink()
    [warning] = host.panel(view="status", session=host.session(workspace))["warnings"]
    assert "no model gets: 1" in warning["text"]
    with owner(harness.home, workspace) as memory:
        (memory.vault / memory.add("Likes tea").path).unlink()
    with sdk(harness, workspace) as headless:
        headless.dsh.run("Hello")
        until(lambda: "wellkept missing restore" in headless.told())
    assert "Likes tea" not in harness.model.turns[-1].system


def test_a_search_from_above_finds_nothing_of_ours(host, workspace, other_workspace):
    with owner(host.home, other_workspace) as memory:
        memory.add("Wombats live elsewhere")
    (host.home / "wombats.md").write_text("Wombats are no secret", encoding="utf-8")
    session = host.session(workspace)
    for search in (
        call("grep", pattern="Wombats", path=str(host.home), include="*.md"),
        call("glob", pattern="wombats*.md", path=str(host.home.parent)),
    ):
        found = host.use(session, search)
        assert "wombats.md" in found and "elsewhere" not in found
    assert "elsewhere" not in str(host.do("events", id=session))


def test_updating_a_note_that_was_edited_by_hand_loses_nothing(host, workspace):
    session = host.session(workspace)
    host.use(session, call("memory_save", title="Releases", body="Tag from main only."))
    with owner(host.home, workspace) as memory:
        [note] = memory.list().entries
        file = memory.vault / note.path
    file.write_text(file.read_text(encoding="utf-8") + "\nA paragraph by hand.\n", encoding="utf-8")

    assert "STALE_PLAN" in host.use(session, call("memory_save", id=note.id, body="Tag from release."))
    assert "A paragraph by hand." in file.read_text(encoding="utf-8")


def test_the_person_and_never_the_model_hears_of_a_moved_folder(harness, workspace):
    with owner(harness.home, workspace) as memory:
        memory.save(title="Releases", body="Tag from main only.")
    moved = workspace.parent / "elsewhere" / workspace.name
    moved.parent.mkdir()
    workspace.rename(moved)
    with sdk(harness, moved) as host:
        host.dsh.run("Hello")
        until(lambda: "workspace link" in host.told())
        assert "workspace link" not in json.dumps(host.model.turns[-1].body)
