"""`wellkept share`, and what teams then do to the file."""

import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from wellkept import Caller, Memory
from wellkept.errors import WellkeptError
from wellkept.model import Entry, Share
from wellkept.rules.shared_section import BEGIN, END, SharedFile, item_text
from wellkept.rules.stating import Statements
from wellkept.rules.text import tidy

OWN = "# Shop\n\nRun `make`.\n"


class File:
    def __init__(self, path):
        self.path = path

    @property
    def text(self):
        return self.path.read_bytes().decode()

    def write(self, text):
        self.path.write_bytes(text.encode())

    def edit(self, old, new):
        assert re.search(old, self.text)
        self.write(re.sub(old, new, self.text))


@pytest.fixture
def file(workspace):
    (workspace / ".git").mkdir()
    file = File(workspace / "AGENTS.md")
    file.write(OWN)
    return file


@pytest.fixture
def share(wellkept):
    """Returns the state of each item."""

    def run(*words, status=0):
        words = [getattr(word, "short_id", word) for word in words]
        return [
            item["state"] for item in wellkept("share", "-y", "--json", *words, status=status).json["items"]
        ]

    return run


@pytest.fixture
def pnpm(owner, file, share):
    entry = owner.add("Use pnpm")
    share(entry)
    return entry


def test_the_section_reads_as_a_list_and_waits_for_a_yes(owner, wellkept, file):
    fact = owner.add("Use pnpm")
    note = owner.save("Migrations", "Take the lock.\n\n```sh\nmake lock\n```", paths=["db/**", "*.sql"])
    ids = fact.short_id, note.short_id
    assert "+ - Use pnpm" in wellkept("share", *ids, typed="n\n").out
    assert "--yes" in wellkept("share", *ids, status=1).err
    wellkept("share", *ids, "--dry-run", "--yes")
    assert file.text == OWN
    assert "2 added" in wellkept("share", *ids, typed="y\n").out
    assert re.sub(r"wellkept \w+ \w+", "…", file.text) == (
        f"{OWN}\n{BEGIN}\n\n## Project memory\n\n- Use pnpm <!-- … -->\n"
        "- **Migrations** (paths: `db/**`, `*.sql`):\n  Take the lock.\n\n  ```sh\n  make lock\n  ```\n"
        f"  <!-- … -->\n\n{END}\n"
    )
    assert "was not changed" in wellkept("share", *ids).out


@pytest.mark.parametrize(
    "own", ["\ufeff# Shop\r\n\r\n规则\r\n", "No line end", "a\r\nb\nc\n\n\n", "\ufeff", ""]
)
def test_the_rest_stays_byte_for_byte(owner, file, share, own):
    file.write(own)
    entry = owner.add("One\nTwo")
    share(entry)
    file.write(file.text + "After \t\r\nit")
    owner.update(entry.id, body="One\nThree")
    assert share(owner.add("Four")) == ["updated", "added"]
    section = file.text.removeprefix(own).removesuffix("After \t\r\nit")
    assert section.strip().startswith(BEGIN) and section.strip().endswith(END) and "Three" in section
    assert section.count("\r\n") == (section.count("\n") if "规则" in own else 0)


def test_teammates_edits_additions_and_order_stay(owner, file, share, pnpm):
    tabs, tea = owner.add("Use tabs"), owner.add("Drink tea")
    share(tabs, tea)
    file.edit(r"(- Use pnpm.*\n)(- Use tabs.*\n)", r"\2- Ours\n\nA remark.\n\n\1")
    file.edit("Use pnpm", "Use pnpm 9")
    file.edit(r"- Drink tea.*\n", "")
    theirs = file.text
    owner.update(tabs.id, body="Use wide tabs")
    assert share() == ["updated", "edited"]
    assert re.sub("- Use wide tabs.*", "", file.text) == re.sub("- Use tabs.*", "", theirs)
    assert share(tea, status=1)[-1] == "deleted" and "tea" not in file.text
    assert share(tea, "--overwrite") == ["unchanged", "edited", "added"]


@pytest.mark.parametrize("label", ["### Never", "Avoid these.", "**On Windows**"])
def test_a_new_item_does_not_come_under_a_teammates_label(owner, file, share, pnpm, label):
    file.edit(END, f"{label}\n- Use npm\n{END}")
    share(owner.add("Use tabs"))
    assert re.search(r"- Use pnpm.*\n- Use tabs.*\n\n", file.text)


def test_adding_an_item_while_updating_one_under_a_label_keeps_the_teams_lines(owner, file, share, pnpm):
    file.edit("- Use pnpm", "**On Windows**\n\n- Use scoop\n- Use pnpm")
    owner.update(pnpm.id, body="Use pnpm 10")
    assert share(owner.add("Use tabs")) == ["updated", "added"]
    section = re.sub(" <!-- wellkept .*", "", file.text.partition("## Project memory")[2])
    assert section == f"\n\n- Use tabs\n\n**On Windows**\n\n- Use scoop\n- Use pnpm 10\n\n{END}\n"


def test_a_conflict_is_shown_and_the_rest_is_written(owner, wellkept, file, share, pnpm):
    file.edit("Use pnpm", "Use pnpm 9")
    owner.update(pnpm.id, body="Use pnpm 10")
    shown = wellkept("share", "-y", owner.add("Use tabs").id, status=1).out
    assert "- - Use pnpm 9" in shown and "+ - Use pnpm 10" in shown
    assert "pnpm 9" in file.text and "tabs" in file.text
    assert share(pnpm, "--overwrite") == ["updated", "unchanged"] and "pnpm 10" in file.text


def test_taking_over_an_edit_ends_the_conflict(owner, file, share, pnpm):
    file.edit("Use pnpm", "Use pnpm 9")
    for text in ("Use pnpm 9", "Use pnpm 10"):
        owner.update(pnpm.id, body=text)
        assert share() == ["updated"] and text in file.text


@pytest.mark.parametrize("new", [r"Use pnpm <!-- why? -->\1", r"Use pnpm\1\n  - in web/", r"Use PNPM\1"])
def test_a_small_edit_is_an_edit(owner, file, share, pnpm, new):
    file.edit("Use pnpm(.*)", new)
    owner.update(pnpm.id, body="Use bun")
    assert share(status=1) == ["conflict"]


def test_formatting_and_a_copied_mark_are_no_edit(owner, file, share, pnpm):
    file.edit(r"- Use pnpm(.*\n)", r"* Use yarn\1* Use\n  pnpm\1")
    owner.update(pnpm.id, body="Use bun")
    assert share() == ["updated"] and "yarn" in file.text and "pnpm" not in file.text


def test_another_person_keeps_what_they_do_not_know(tmp_path, workspace, file, share, pnpm):
    with Memory(tmp_path / "theirs", caller=Caller(kind="person", workspace=str(workspace))) as other:
        ids = tuple(other.add(text).id for text in ("use pnpm.", "Run `make`", "Use tabs"))
        done = other.share(Share(ids), None)
    assert [item.state for item in done.items] == ["foreign", "stated", "stated", "added"]
    assert share() == ["unchanged", "foreign"] and file.text.count("pnpm") == 1


def test_a_machine_that_is_behind_does_not_take_a_change_back(
    owner, wellkept, tmp_path, workspace, file, share, pnpm
):
    wellkept("export", "-o", tmp_path / "all.json")
    owner.update(pnpm.id, body="Use bun")
    share()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DSH_HOME", str(tmp_path / "laptop"))
        wellkept("import", tmp_path / "all.json", "--yes")
        assert share(status=1) == ["conflict"] and "bun" in file.text


def test_a_forgotten_entry_stays_until_it_is_removed(owner, wellkept, file, share, pnpm):
    owner.forget(pnpm.id)
    assert f"share {pnpm.short_id} --remove" in wellkept("share").out and "pnpm" in file.text
    assert share("--remove", pnpm.id) == ["removed"] and "pnpm" not in file.text
    owner.restore(pnpm.id)
    assert share(pnpm) == ["added"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (END, "", "needs one line"),
        (BEGIN, "", "needs one line"),
        (END, "<!-- wellkept:end", "never closed"),
        (BEGIN, "<!- wellkept:begin ->", "needs one line"),
        (END, f"{END}\n{BEGIN}\n{END}", "needs one line"),
        ("Run `make`.", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main", "AGENTS.md:3: it has a merge conflict"),
        ("Run `make`.", "```", "AGENTS.md:3: this code block"),
        ("Run", "\0", "not UTF-8"),
    ],
)
def test_a_file_in_doubt_is_left_alone(owner, wellkept, file, pnpm, old, new, cause):
    file.edit(old, new)
    before = file.text
    assert cause in wellkept("share", "-y", owner.add("Use tabs").id, status=1).err
    assert file.text == before


def test_markers_in_an_example_and_a_title_that_bans_do_not_catch_the_section(owner, file, share):
    file.write(f"# Never do this\n\n```\n{BEGIN}\n```\n")
    share(owner.add("Use pnpm"))
    assert Statements(file.text).line_of("Use pnpm") == 11


PIECES = [
    BEGIN,
    END,
    "<!-- wellkept e1 abcdef -->",
    "<!--",
    "-->",
    "```",
    "~~~",
    "# Never",
    "---",
    "<<<<<<< a",
]
PIECES += [
    "- a",
    "  - b",
    "1. c",
    "Words.",
    "@a.md",
    "`",
    "    code",
    "\n",
    "\n",
    "\n\n",
    " ",
    "\t",
    "\u2028",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map("".join).map(tidy).filter(bool)


@given(st.lists(TEXTS, min_size=1, max_size=3), st.booleans())
def test_any_text_stays_inside_its_item(texts, is_fact):
    entries = [
        Entry(id=f"e{at}", title="A title", text=text, pinned=is_fact) for at, text in enumerate(texts)
    ]
    items = {entry.id: item_text(entry) for entry in entries}
    text = SharedFile(OWN).changed(items)
    file = SharedFile(text)
    assert {key: (item.text, item.is_edited) for key, item in file.items.items()} == {
        key: (item, False) for key, item in items.items()
    }
    assert file.changed(items) == text
    outermost = [token.type for token in MarkdownIt().parse(text) if token.level == 0 and token.nesting >= 0]
    assert outermost[2:] == ["html_block", "heading_open", "bullet_list_open", "html_block"]


def test_only_the_owner_shares_and_only_the_projects_entries(
    owner, open_memory, wellkept, file, other_workspace
):
    fine = owner.add("Use pnpm")
    refused = {
        "is global": owner.add("Likes tea", scope="user-global"),
        "private to a preset": open_memory(preset="review").add("Be strict"),
        "expired on": owner.add("Freeze", expires="2020-01-01"),
        "No entry": open_memory(workspace=other_workspace).add("Use npm"),
    }
    for cause, entry in refused.items():
        assert cause in wellkept("share", "-y", fine.id, entry.id, status=1).err
    assert "Only the owner" in wellkept("share", "-y", fine.id, agent="s1", status=1).err
    for call in (open_memory().preview_share, lambda request: open_memory().share(request, None)):
        with pytest.raises(WellkeptError, match="Only the owner"):
            call(Share((fine.id,)))
    assert file.text == OWN


def test_a_yes_holds_only_for_what_was_shown(owner, file):
    entry = owner.add("Use pnpm")
    request = Share((entry.id,))
    for change in (lambda: file.write("Theirs\n"), lambda: owner.update(entry.id, body="Use bun")):
        shown = owner.preview_share(request).digest
        change()
        with pytest.raises(WellkeptError, match="since the preview"):
            owner.share(request, shown)
    assert file.text == "Theirs\n"


def test_a_subfolders_entry_goes_to_the_top_and_names_its_folder(open_memory, workspace, file):
    (workspace / "web").mkdir()
    file.path.unlink()
    person = open_memory(kind="person", workspace=workspace / "web")
    person.share(Share((person.add("Use pnpm").id,)), None)
    assert "- (in: `web/`):\n  Use pnpm\n" in file.text
    (workspace / "usual").touch()
    assert file.path.stat().st_mode == (workspace / "usual").stat().st_mode
    assert "pnpm" not in open_memory(host="codex", workspace=workspace / "web").snapshot()


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_a_link_is_followed_only_inside_the_repository(owner, wellkept, workspace, tmp_path, file, share):
    entry, link = owner.add("Use pnpm"), workspace / "CLAUDE.md"
    link.symlink_to("AGENTS.md")
    assert "Claude Code" not in wellkept("share", "-y", entry.id, "--to", "CLAUDE.md").out
    assert link.is_symlink() and "pnpm" in file.text
    file.path.unlink()
    file.path.symlink_to(tmp_path / "elsewhere.md")
    assert "not a file of this project" in wellkept("share", "-y", entry.id, status=1).err


def test_a_file_that_a_host_would_not_read_is_pointed_out(owner, wellkept, workspace, file):
    entry, other = owner.add("Use pnpm"), File(workspace / "CLAUDE.md")
    other.write("Be brief.\n")
    assert "@AGENTS.md" in wellkept("share", "--dry-run", entry.id).out
    other.write("@AGENTS.md\n")
    file.write("Some words.\n" * 3000)
    shown = wellkept("share", "--dry-run", entry.id).out
    assert "@AGENTS.md" not in shown and "32 KB" in shown
    file.write("CLAUDE.md")
    assert "stands for a link" in wellkept("share", "-y", entry.id, status=1).err


def test_sharing_is_logged_and_purge_names_the_copy(owner, wellkept, file, share, pnpm):
    event = owner.log(pnpm.id)[0].event
    assert (event.action, event.actor, event.detail) == (
        "share",
        "person",
        {"file": str(file.path.resolve())},
    )
    assert "share --remove" in wellkept("undo", status=1).err
    assert any(f"shared in {file.path.resolve()}" in each for each in owner.purge(pnpm.id).beyond_reach)
    assert share("--remove", pnpm) == ["removed"] and owner.verify() == []
