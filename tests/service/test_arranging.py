"""People file, rename and reformat what is in the vault. None of that is a change."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.checks import file_of, refused, texts, vault_files
from tests.service.test_outside_edits import edit
from wellkept import Entry
from wellkept.rules.lines import plain_text
from wellkept.rules.markdown.formatting import says_the_same
from wellkept.rules.operations import Forget, Rewrite, Update
from wellkept.views.inbox import in_full

BODY = "Steps:\n* run *all* tests\n* keep __init__ empty\n\n|a|b|\n|-|-|\n|1|2|"
PRETTY = "Steps:\n\n- run _all_ tests\n- keep **init** empty\n\n| a   | b   |\n| --- | --- |\n| 1   | 2   |"


@pytest.fixture
def note(owner):
    return owner.save("Deploys", BODY, tags=["ops", "ci"])


def move(file, *parts):
    (target := file.parent.joinpath(*parts)).parent.mkdir(parents=True, exist_ok=True)
    return file.rename(target)


def rewrite(file, change):
    file.write_bytes(change(file.read_bytes().decode()).encode())


def reorder(content):
    _start, head, body = content.split("---\n", 2)
    lines = head.replace("tags:\n  - ops\n  - ci", "tags: [ci, 'ops']").splitlines(keepends=True)
    return f"---\n{''.join(sorted(lines))}---\n{body}"


ARRANGEMENTS = {
    "subfolder": lambda file: move(file, "运维", "2027", file.name),
    "renamed": lambda file: move(file, "How we ship.md"),
    "letter case": lambda file: move(file, file.name.capitalize()),
    "crlf and bom": lambda file: rewrite(file, lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    "keys reordered": lambda file: rewrite(file, reorder),
    "keys added": lambda file: rewrite(file, lambda text: text.replace("\n", "\n# mine\naliases: []\n", 1)),
    "dates respelt": lambda file: rewrite(file, lambda text: text.replace("Z\n", "+00:00\n")),
    "prettier": lambda file: rewrite(file, lambda text: text.replace(BODY, PRETTY)),
    "project renamed": lambda file: file.parent.rename(file.parent.with_name("Shop")),
    "projects gathered": lambda file: move(file.parent, "工作", file.parent.name),
    "renamed and gathered": lambda file: move(file.parent, "work", "2027", "Shop"),
}
arranged = pytest.mark.parametrize("arrange", ARRANGEMENTS.values(), ids=ARRANGEMENTS)


@arranged
def test_there_is_nothing_to_review_or_to_log(agent, owner, note, arrange):
    logged = owner.revision()
    arrange(file_of(owner, note))
    assert (owner.inbox(), owner.missing(), owner.problems(), owner.verify()) == ([], [], [], [])
    assert (owner.revision(), file_of(owner, note).is_file()) == (logged, True)
    assert [(hit.id, hit.text, hit.entry.version) for hit in agent.search("tests")] == [(note.id, BODY, 1)]


@arranged
def test_proposals_nos_and_undo_still_hold(unattended, owner, note, arrange):
    owner.dismiss(unattended.submit(Forget(note.id)).proposal.id)
    waiting = unattended.submit(Update(note.id, confidence="high")).proposal
    arrange(file_of(owner, note))
    files = vault_files(owner).keys()
    with refused("WRITE_DENIED", outcome="dismissed"):
        unattended.forget(note.id)
    assert owner.approve(waiting.id).entries[0].confidence == "high"
    assert (vault_files(owner).keys(), owner.verify()) == (files, [])
    owner.undo()
    owner.restore(owner.forget(note.id).id)
    assert (owner.get(note.id).confidence, owner.inbox(), owner.verify()) == ("medium", [], [])


def test_a_later_write_keeps_the_persons_layout_and_keys(owner, note):
    for name in ("keys added", "crlf and bom"):
        ARRANGEMENTS[name](file_of(owner, note))
    owner.update(note.id, body="Two\nlines")
    content = file_of(owner, note).read_bytes()
    assert b"# mine\r\naliases: []\r\n" in content and content.endswith(b"Two\r\nlines\r\n")


def test_files_may_swap_their_names(owner, note):
    other = owner.save("Other", "Something else")
    one, two = file_of(owner, note), file_of(owner, other)
    spare = move(one, "spare")
    two.rename(one)
    spare.rename(two)
    assert (file_of(owner, note), file_of(owner, other), owner.inbox(), owner.verify()) == (two, one, [], [])


def test_a_file_with_no_id_is_known_by_what_it_says(owner, note):
    (file := file_of(owner, note).with_name("mine.md")).write_bytes(b"* Typed by hand\n")
    [entry] = owner.approve(owner.inbox()[0].id).entries
    move(file, "ideas", "typed.md").write_bytes(b"- Typed by hand\r\n")
    assert (file_of(owner, entry).name, owner.inbox(), owner.missing()) == ("typed.md", [], [])


def test_a_move_that_copies_first_and_deletes_later_is_a_move(owner, note):
    file = file_of(owner, note)
    shutil.copy(file, file.with_name("moved.md"))
    assert len(owner.problems()) == 1
    file.unlink()
    assert (file_of(owner, note).name, owner.problems(), owner.missing()) == ("moved.md", [], [])


def test_a_conflicted_copy_or_an_old_version_is_no_second_entry(owner, tmp_path):
    changed, forgotten, kept = map(owner.add, ("Use npm for installs", "Likes jazz", "Likes tea"))
    backup = shutil.copytree(owner.vault, tmp_path / "backup")
    owner.update(changed.id, body="Use yarn for installs")
    owner.forget(forgotten.id)
    shutil.copytree(backup, owner.vault, dirs_exist_ok=True)
    copy = shutil.copy(file := file_of(owner, kept), file.with_name("tea (conflicted copy).md"))
    assert (owner.inbox(), texts(owner)) == ([], ["Likes tea", "Use yarn for installs"])
    assert ["is a copy" in problem.reason for problem in owner.problems()] == [True] * 3
    edit(copy, "Likes tea", "Likes scones")  # a copy may serve as a template
    assert [each.plan.changes[0].before for each in owner.inbox()] == [None]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("One.  Two.", "One. Two."),
        ("- [X] ship", "- [x] ship"),
        ("Under <200ms, see [[wiki]]", "Under \\<200ms, see \\[[wiki]\\]"),
        ("Run:\n\n    make test", "Run:\n\n```\nmake test\n```"),
        ("1. a\n2. b", "1. a\n1. b"),
    ],
)
def test_what_formatters_do_is_no_edit(old, new):
    assert says_the_same(Entry(id="a", title="T", text=old), Entry(id="a", title="T", text=new))


def test_new_entries_follow_a_renamed_project_folder(owner, note):
    ARRANGEMENTS["project renamed"](file_of(owner, note))
    fact = owner.add("Likes tea")
    assert (file_of(owner, fact).parent.name, fact.workspace) == ("Shop", note.workspace)


def test_the_vault_says_which_project_each_folder_is(owner, note, workspace, open_memory, other_workspace):
    listed = owner.vault / "projects.txt"
    assert f"{note.workspace}  shop  {note.project_path}" in listed.read_text(encoding="utf-8")
    listed.write_bytes(b"My own list")
    open_memory(workspace=other_workspace).add("Elsewhere")
    assert listed.read_bytes() == b"My own list"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("cd build rm -rf x", "cd build\nrm -rf x"),
        ("a:\nb: 1", "a:\n  b: 1"),
        ("Match v1.2", "Match v1\\.2"),
        ("Use `a_b`", "Use `a*b`"),
        ("Timeout 10", "Timeout 100"),
        ("|a|b|\n|-|-|\n|logs|`cat x | tail -100`|", "|a|b|\n|-|-|\n|logs|`cat x | tail -500`|"),
        ("- a\n- b", "- a\n  - b"),
        ("[docs]: /a", "[docs]: /1/a"),
        ("Never", "~~Never~~"),
        ("- [ ] ship", "- [x] ship"),
        ("```\na\nb\n```", "```\na\n\nb\n```"),
    ],
)
def test_a_small_edit_is_not_taken_for_formatting(old, new):
    assert not says_the_same(Entry(id="a", title="T", text=old), Entry(id="a", title="T", text=new))


@given(st.text("ab1 \n*_-#`|>"), st.integers(0, 99), st.sampled_from("ab"))
def test_no_added_letter_passes_for_formatting(text, at, letter):
    edited = text[:at] + letter + text[at:]
    assert not says_the_same(Entry(id="a", title="T", text=text), Entry(id="a", title="T", text=edited))


@pytest.mark.parametrize("way", ["update", "edit", "by hand"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ask Zanzibar first", "Ask first"),
        ("先问张三再部署", "先问再部署"),
        ("问张伟或张总或伟强", "问某人或张总或伟强"),
    ],
)
def test_a_name_does_not_outlive_the_text(owner, way, old, new):
    fact = owner.add(old)
    if way == "update":
        owner.update(fact.id, body=new)
    elif way == "edit":
        owner.write(Rewrite(fact.id, owner.file_text(fact.id).replace(old, new), owner.file_text(fact.id)))
    else:
        edit(file_of(owner, fact), old, new)
        owner.approve(owner.inbox()[0].id)
    [name] = (path.name for path in vault_files(owner))
    assert (name.startswith(new.lower().replace(" ", "-")), owner.verify()) == (True, [])


def test_editing_the_scope_moves_the_entry(owner, note, open_memory, other_workspace):
    stranger = open_memory(workspace=other_workspace)
    for old, new, seen in (("project", "Global", [BODY]), ("global", "workspace", [])):
        opened = owner.file_text(note.id)
        owner.write(Rewrite(note.id, opened.replace(f"scope: {old}", f"scope: {new}"), opened))
        assert (texts(stranger), texts(owner), len(vault_files(owner)), owner.verify()) == (
            seen,
            [BODY],
            1,
            [],
        )
    with refused("INVALID_INPUT") as caught:
        owner.write(
            Rewrite(note.id, opened.replace("scope: global", "scope: gloabl"), owner.file_text(note.id))
        )
    assert "`scope` must be" in caught.value.message


def test_editing_the_scope_by_hand_proposes_the_move(owner, note):
    edit(file_of(owner, note), "scope: project", "scope: global")
    [proposal] = owner.inbox()
    assert "+ Applies to: every workspace" in plain_text(in_full(owner, proposal))
    owner.approve(proposal.id)
    assert (file_of(owner, note).parent.name, len(vault_files(owner)), owner.verify()) == ("global", 1, [])
