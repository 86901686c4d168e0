"""Whatever lies on the remote, the good files arrive and the others are named."""

import json

import pytest

from tests.platforms import as_stored
from wellkept.errors import WellkeptError
from wellkept.model import Draft
from wellkept.rules import names

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3

UNUSABLE = {
    "global/secret.md": (f"The token is {TOKEN}", "secret"),
    "global/huge.md": ("x" * 100_000, "maxFileBytes"),
    "global/latin.md": (b"caf\xe9", "UTF-8"),
    "global/nul.md": ("a\0b", "NUL"),
    "global/empty.md": ("", "no text"),
    "global/yaml.md": ("---\ntitle: [\n---\ntext", "YAML"),
    "global/merged.md": ("a\r\n<<<<<<< HEAD\r\nb\r\n=======\r\nc\r\n>>>>>>> other\r\n", "conflict markers"),
    "global/twin.md": ("---\nid: good\n---\nan impostor", "same id"),
    "projects/loose.md": ("text", "folder"),
    "projects/con/note.md": ("text", "folder"),
    "projects/a\\..\\b/note.md": ("text", "folder"),
}


def test_unusable_files_are_named_and_the_rest_arrives(laptop, remote):
    remote.put({"global/good.md": "---\nid: good\n---\nfine", "README.md": "Mine", ".wellkept": ""})
    remote.put({path: content for path, (content, _reason) in UNUSABLE.items()})
    remote.put({"global/link.md": "../../elsewhere"}, mode="120000")
    laptop.save("Mine", "mine")

    report = laptop.accept()

    reasons = {problem.path: problem.reason for problem in report.problems}
    assert "link" in reasons.pop("global/link.md")
    assert reasons.keys() == UNUSABLE.keys()
    assert all(UNUSABLE[path][1] in reason for path, reason in reasons.items())
    assert laptop.texts() == ["fine", "mine"]
    assert {"README.md", *UNUSABLE} < set(remote.paths())
    kept = b"".join(file.read_bytes() for file in (laptop.home / "wellkept").rglob("*") if file.is_file())
    assert TOKEN.encode() not in kept and TOKEN not in repr(report)


def test_names_that_some_system_cannot_hold_are_replaced(laptop, remote):
    odd = [
        "CON.md",
        "a:b.md",
        "..\\up.md",
        "new\nline.md",
        'q"uote.md',
        "长" * 90 + ".md",
        "Same.md",
        "same.md",
    ]
    remote.put({f"global/{name}": f"note {number}" for number, name in enumerate(odd) if name[0] != "."})
    remote.put({"global/x\\..\\up.md": "note 2", ".wellkept": ""})
    laptop.accept()
    stored = {file.name.casefold() for file in (laptop.memory.vault / "global").iterdir()}
    assert len(stored) == len(odd)
    assert all(name.startswith("note-") or name == "same.md" for name in stored)
    for entry in laptop.memory.list().entries:
        laptop.memory.forget(entry.id)
    assert laptop.sync().sent == len(odd)
    assert all(path.startswith(".archive/") for path in set(remote.paths()) - {".wellkept"})


def test_a_broken_file_is_neither_a_deletion_nor_overwritten(laptop, shared, remote):
    remote.put({shared.path: "---\nbroken"})
    laptop.memory.update(shared.id, body="9090")
    report = laptop.sync()
    assert (report.sent, report.outcome, len(report.problems)) == (0, "nothing", 1)
    assert shared.short_id in report.problems[0].reason


def test_a_label_cannot_claim_a_folder_of_ours(laptop, remote):
    key = names.workspace_key("/somewhere/else")
    label = json.dumps({"path": as_stored(laptop.project)})
    remote.put({f"projects/{key}/project.json": label, f"projects/{key}/note.md": "planted", ".wellkept": ""})
    laptop.accept()
    assert (laptop.texts(), laptop.memory.list().total) == (["planted"], 0)


def test_global_entries_stay_out_where_they_are_switched_off(laptop, desktop):
    laptop.save("Global", "global")
    laptop.save("Local", "local", "workspace")
    laptop.sync()
    desktop.configure(allowGlobalScope=False)
    assert "switched off" in desktop.accept().problems[0].reason
    assert desktop.texts() == ["local"]


@pytest.mark.parametrize(
    "lookalike", ["projects/web/README.md", "global/README.md", "projects/web/project.json"]
)
def test_memory_is_not_pushed_into_a_repository_of_code(laptop, remote, lookalike):
    remote.put({"README.md": "A shop", "src/main.py": "print()", lookalike: '{"path": "/web"}'})
    laptop.save("Private", "private")
    with pytest.raises(WellkeptError, match="other files"):
        laptop.sync()
    assert "private" not in remote.history()


def test_a_valid_label_shows_that_a_repository_is_memory(laptop, remote):
    key = names.workspace_key("/code/shop")
    remote.put(
        {f"projects/{key}/project.json": '{"path": "/code/shop"}', f"projects/{key}/note.md": "theirs"}
    )
    assert laptop.sync().incoming == 1


@pytest.mark.parametrize("broken", ["global/notes-2021.md", "global/notes-1.md"])
def test_a_broken_file_holds_up_no_entry_whose_id_is_in_its_name(laptop, remote, broken):
    remote.put({broken: b"\xff\xfe", ".wellkept": ""})
    laptop.memory.seed([Draft(text="hello", id="1", scope="user-global")])
    assert (laptop.sync().sent, len(remote.paths())) == (1, 3)
