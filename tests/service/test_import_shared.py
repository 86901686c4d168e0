"""Importing a file that entries were shared in."""

import pytest
from msgspec.structs import replace

from wellkept.model import Share
from wellkept.rules.shared_section import SharedFile, item_text
from wellkept.service.transfer.importing import import_memory

TEXTS = [
    "Use pnpm",
    "In Perl, write `\\@list`",
    "**Note**: see @docs/a.md and <!-- this -->",
    "- One\n  - Two\n- Three",
    "Run:\n\n```sh\nmake\n  --fast\n```",
]


@pytest.fixture
def file(workspace):
    (workspace / ".git").mkdir()
    return workspace / "AGENTS.md"


@pytest.fixture
def shared(owner, file):
    file.write_text("# Shop\n\n## Never\n\n- Force-push\n", encoding="utf-8")
    entries = [owner.add(text) for text in TEXTS]
    entries.append(owner.add("The freeze is on", expires="2999-01-01"))
    entries.append(
        owner.save("Migrations", "Take the lock.", paths=["db/**", "*.{sql,py}"], expires="2999-01-02")
    )
    owner.share(Share(tuple(entry.id for entry in entries)), None)
    return entries


@pytest.fixture
def taken_in(owner, shared):
    """As if a teammate had shared them."""
    for entry in shared:
        owner.purge(entry.id)
    return import_memory(owner, "AGENTS.md")


def edit(file, old, new):
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def said(entry):
    return entry.text, entry.pinned or entry.title, entry.paths, entry.expires


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["AGENTS.md", "db/AGENTS.md", "team.md"])
def test_an_item_of_ones_own_is_a_duplicate(owner, file, shared, name, newline):
    copy = file.parent / name
    copy.parent.mkdir(exist_ok=True)
    copy.write_bytes(file.read_bytes().replace(b"pnpm", b"bun").replace(b"\n", newline.encode()))
    report = import_memory(owner, name)
    assert [entry.text.rpartition("Never")[2] for entry in report.entries] == [":\n- Force-push"]
    assert all(entry.short_id in each.reason for entry, each in zip(shared, report.duplicates, strict=True))
    assert "differs" in report.duplicates[0].reason
    assert sum("only a marker" in each.reason for each in report.left_out) == 3


def test_a_teammates_item_becomes_the_entry_that_it_was(owner, open_memory, shared, taken_in):
    assert list(map(said, taken_in.entries[:-1])) == list(map(said, shared))
    assert import_memory(owner, "AGENTS.md").changes == 0
    assert "not repeated here: 8." in open_memory(host="codex").snapshot()


def test_a_teammates_change_updates_that_entry(owner, file, taken_in):
    edit(file, "2999-01-01", "2999-05-05")
    report = import_memory(owner, "AGENTS.md")
    assert report.changes == 1 and report.updated[0].entry.expires == "2999-05-05"


def test_what_the_team_wrote_in_the_section_is_kept_with_its_label(owner, file, shared):
    edit(file, "- **Migrations**", "- Our own line\n\nOn Windows:\n\n- **Migrations**")
    text = import_memory(owner, "AGENTS.md").entries[-1].text
    assert "- Our own line\n\nOn Windows:\n\n- **Migrations**" in text
    assert "wellkept" not in text and "pnpm" not in text


def test_an_item_of_a_subfolder_holds_for_that_folder(owner, file):
    file.write_text("- (in: `web/`):\n  Use pnpm\n  <!-- wellkept 3f2a9c1e 5d01c7 -->\n", encoding="utf-8")
    [note] = import_memory(owner, file).entries
    assert (note.text, note.pinned, note.paths) == ("Use pnpm", False, ("web/**",))


@pytest.mark.parametrize("title", ["", "**Tooling** "])
def test_one_rule_of_two_subfolders_holds_for_both(owner, file, title):
    item = "- {}(in: `{}/`):\n  Use pnpm\n  <!-- wellkept 3f2a9c1{} 5d01c7 -->\n"
    file.write_text(item.format(title, "web", 1) + item.format(title, "api", 2), encoding="utf-8")
    import_memory(owner, file)
    name = title.strip("* ") or "Use pnpm"
    assert {(each.title, *each.paths) for each in owner.list().entries} == {
        (name, "web/**"),
        (name, "api/**"),
    }
    assert import_memory(owner, file).changes == 0


@pytest.mark.parametrize("order", [1, -1])
def test_a_new_rule_in_a_copied_line_is_imported(owner, file, shared, order):
    [line] = (each for each in file.read_text(encoding="utf-8").split("\n") if "pnpm" in each)
    edit(file, line, "\n".join([line, line.replace("Use pnpm", "Sign commits")][::order]))
    assert [entry.text for entry in import_memory(owner, file).entries][:-1] == ["Sign commits"]


def test_an_imported_item_with_an_escaped_include_does_not_come_twice(owner, open_memory, file):
    item = "- **Locks** (in: `web/`):\n  See \\@docs/a.md\n  <!-- wellkept 3f2a9c1e 5d01c7 -->\n"
    file.write_text(item, encoding="utf-8")
    import_memory(owner, file)
    assert "Locks" not in open_memory(host="codex").snapshot()


def share_all(memory):
    return memory.share(Share(tuple(entry.id for entry in memory.list().entries)), None)


@pytest.mark.parametrize("heading", ["Project memory", "项目记忆"])
@pytest.mark.parametrize("text", [*TEXTS, "提交前先跑测试。"])
@pytest.mark.parametrize(
    ("folder", "fields"),
    [
        ("web", {}),
        ("a/b", {"pinned": False, "title": "Tooling", "paths": ("*.ts", "src/**"), "expires": "2999-01-01"}),
    ],
)
def test_an_item_imported_from_a_subfolder_is_not_shared_twice(owner, file, folder, fields, text, heading):
    entry = owner.add(text)
    owner.purge(entry.id)
    section = SharedFile("").changed({"3f2a9c1e": item_text(replace(entry, **fields), folder)})
    file.write_text(section.replace("Project memory", heading), encoding="utf-8")
    import_memory(owner, file)
    done = share_all(owner)
    assert [item.state for item in done.items] == ["foreign", "stated"] and done.after == done.before


@pytest.mark.parametrize(
    ("old", "new"),
    [("web/", "api/"), ("pnpm", "bun"), ("`)", "`; expires: `2999-01-01`)"), ("- (", "On Windows:\n\n- (")],
)
def test_an_item_that_says_something_else_does_not_stand_for_an_entry(owner, file, old, new):
    item = "- (in: `web/`):\n  Use pnpm\n  <!-- wellkept 3f2a9c1e 5d01c7 -->\n"
    file.write_text(f"<!-- wellkept:begin -->\n\n{item}\n<!-- wellkept:end -->\n", encoding="utf-8")
    import_memory(owner, file)
    edit(file, old, new)
    assert [item.state for item in share_all(owner).items] == ["foreign", "added"]
