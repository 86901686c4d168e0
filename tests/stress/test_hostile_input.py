"""Each runs in a process whose processor time and memory are capped, so a blow-up fails it."""

import os

import pytest

from tests.checks import files_holding, refused, texts
from tests.platforms import WINDOWS, needs_links, not_on_windows
from tests.stress.processes import as_owner, exit_code_of
from wellkept import Draft

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))


def capped(check, *arguments):
    if not WINDOWS:  # there only the outcome is checked
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
        resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2)
    check(*arguments)


def huge(file):
    with file.open("wb") as opened:
        opened.truncate(2**26 if WINDOWS else 8 * 2**30)  # Windows writes every zero


FILES = {
    "huge": huge,
    "alias bomb": lambda file: file.write_bytes(f"---\n{BOMB}title: *a29\n---\nBody".encode()),
    "deep lists": lambda file: file.write_bytes(b"---\na: " + b"[" * 60_000 + b"\n---\nBody"),
    "deep blocks": lambda file: file.write_bytes(b"---\na:\n  " + b"- " * 30_000 + b"\n---\nBody"),
    "pipe": lambda file: os.mkfifo(file),
    "link": lambda file: file.symlink_to(file.parents[3] / "outside.md"),
    "link loop": lambda file: file.symlink_to(file),
    "utf-16": lambda file: file.write_text("Body", encoding="utf-16"),
    "long id": lambda file: file.write_bytes(b"---\nid: " + b"x" * 999 + b"\n---\nBody"),
    "blank": lambda file: file.write_bytes(b" " * 65_000),
}


def is_named_and_skipped(home, workspace):
    with as_owner(home, workspace) as owner:
        assert [problem.path for problem in owner.problems()] == [str(owner.vault / "global" / "bad.md")]
        assert (owner.add("fine", scope="user-global").text, texts(owner)) == ("fine", ["fine"])


NEEDS = {
    "pipe": not_on_windows("it has no pipes among its files"),
    "link": needs_links,
    "link loop": needs_links,
}


@pytest.mark.parametrize("kind", [pytest.param(kind, marks=NEEDS.get(kind, ())) for kind in FILES])
def test_a_hostile_file_is_named_and_skipped(home, workspace, kind):
    (home / "memory-vault" / "global").mkdir(parents=True)
    (home.parent / "outside.md").write_bytes(b"private diary")
    FILES[kind](home / "memory-vault" / "global" / "bad.md")
    assert exit_code_of(capped, is_named_and_skipped, home, workspace) == 0
    assert files_holding(home / "wellkept", "diary") == []
    if kind == "huge":
        (home / "memory-vault" / "global" / "bad.md").unlink()


@pytest.mark.parametrize("folder", ["global", "projects", ".archive"])
@needs_links
def test_a_linked_folder_is_neither_read_nor_written(home, tmp_path, open_memory, folder):
    (outside := tmp_path / "outside").mkdir()
    (outside / "diary.md").write_bytes(b"private diary")
    (home / "memory-vault").mkdir(parents=True)
    (home / "memory-vault" / folder).symlink_to(outside)
    memory = open_memory()
    with refused("STORE_UNAVAILABLE"):
        memory.forget(memory.add("new", scope="user-global" if folder == "global" else "workspace").id)
    assert ([path.name for path in outside.rglob("*")], files_holding(home / "wellkept", "diary")) == (
        ["diary.md"],
        [],
    )


@not_on_windows("its names are not bytes")
def test_a_file_whose_name_is_not_utf8_works(agent, owner):
    folder = (agent.vault / agent.add("fine").path).parent
    (folder / os.fsdecode("笔记.md".encode("gbk"))).write_bytes(b"Body")
    agent.update(owner.approve(owner.inbox()[0].id).entries[0].id, body="Changed")
    assert (texts(agent), len(list(folder.glob("*.md"))), owner.verify()) == (["Changed", "fine"], 2, [])


@pytest.mark.parametrize(
    "name", ["../../escape", "..\\..\\escape", "/etc/x", "CON", "nul.txt", "a:b*?", ". ", "😀" * 80]
)
def test_no_title_or_id_leads_out_of_its_folder(owner, name):
    [entry] = owner.seed([Draft(text="Body", title=name, id=name.strip(), scope="user-global")])
    [file] = [path for path in owner.vault.rglob("*") if path.is_file() and path.name != ".vault-id"]
    assert file.parent == owner.vault / "global"
    assert file.stem.replace("-", "").isalnum()
    assert file.name.split(".")[0].upper() not in ("CON", "NUL")
    assert owner.forget(entry.id).title == name.strip()


def refuses_huge_arguments(home, workspace):
    big = "word " * 2_000_000
    with as_owner(home, workspace) as owner:
        for attempt in (
            owner.search,
            owner.query,
            owner.add,
            owner.remove,
            lambda text: owner.save(text, "x"),
        ):
            with refused("INVALID_INPUT"):
                attempt(big)
        with refused("ENTRY_NOT_FOUND"):
            owner.get(big)
        assert owner.hints(big) == []


def test_ten_megabytes_are_refused_quickly(home, workspace):
    assert exit_code_of(capped, refuses_huge_arguments, home, workspace) == 0


def handles_the_largest_allowed(home, workspace, unit):
    with as_owner(home, workspace) as owner:
        text = "x" + unit * (60_000 // len(unit.encode()))
        owner.save("Large", text)
        owner.search(text[:10_000])
        owner.acting_as(type(owner.caller)(workspace=str(workspace)), lambda request: True).save(
            "Again", text + "!"
        )
        assert owner.query(text[:10_000]).total == 2


@pytest.mark.parametrize("unit", ["a", "a ", "a/", "a.", "部", "<", "\n-", "key=", "aB", "1-"])
def test_the_largest_allowed_input_stays_cheap(home, workspace, unit):
    assert exit_code_of(capped, handles_the_largest_allowed, home, workspace, unit) == 0
