"""Which folders are one workspace, and how the person hears of those that might be."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.platforms import as_stored, needs_links, remove_tree
from tests.sync.machines import git, owner, repository
from wellkept import Memory
from wellkept.config import config_path, load_config
from wellkept.errors import WellkeptError
from wellkept.model import Caller, Draft
from wellkept.service.doctor.checks import check_store
from wellkept.service.workspaces import links


@pytest.fixture
def remember(home):
    def save(folder, text="Uses pnpm", **config):
        with owner(home, folder, **config) as memory:
            return memory.add(text)

    return save


@pytest.fixture
def told(home):
    def suggestions(folder, **config):
        with owner(home, folder, **config) as memory:
            return "\n".join(links.suggestions(memory))

    return suggestions


@pytest.fixture
def seen(home):
    """What an agent that starts in a folder is given."""

    def texts(folder, **config):
        with Memory(home, workspace=folder, config=config) as agent:
            return sorted(entry.text for entry in agent.list().entries)

    return texts


def folder(path):
    path.mkdir(parents=True)
    return path


def test_a_renamed_folder_is_told_of_linked_and_parted(home, workspace, remember, told, seen):
    remember(workspace)
    renamed = workspace.rename(folder(workspace.parent / "moved") / "new name")
    remember(renamed, "Uses ruff")
    assert as_stored(workspace) in told(renamed) and "workspace link" in told(renamed)
    assert seen(renamed) == ["Uses ruff"]
    with owner(home, renamed) as memory:
        links.link(memory, str(workspace))
        assert (seen(renamed), told(renamed)) == (["Uses pnpm", "Uses ruff"], "")
        assert links.unlink(memory) == [as_stored(workspace)]
        assert (seen(renamed), seen(workspace), told(renamed)) == (["Uses ruff"], ["Uses pnpm"], "")
        assert [row.event.action for row in memory.log(limit=2)] == ["unlink", "link"]
        assert memory.verify() == []


def test_a_renamed_folder_of_a_vault_that_kept_only_its_path(home, workspace, remember, told):
    label = (home / "memory-vault" / remember(workspace).path).with_name("project.json")
    label.write_text(json.dumps({"path": as_stored(workspace), "name": "shop"}), encoding="utf-8")
    assert as_stored(workspace) in told(workspace.rename(workspace.with_name("store")))


def test_the_model_is_not_told(home, workspace, remember):
    remember(workspace)
    with Memory(home, workspace=folder(workspace / "api")) as agent:
        assert links.suggestions(agent) == []
        assert "link" not in agent.snapshot()


def test_work_trees_clones_and_subfolders_are_recognised(workspace, tmp_path, remember, told, seen):
    remember(repository(workspace))
    git(workspace, "worktree", "add", "-q", tmp_path / "feature")
    git(tmp_path, "clone", "-q", workspace, "copy")
    places = {"feature": "work tree", "copy": "clone", "shop/api": "lies inside", "feature/api": "work tree"}
    for name, relation in places.items():
        (tmp_path / name).mkdir(exist_ok=True)
        assert relation in told(tmp_path / name) and as_stored(workspace) in told(tmp_path / name)
        assert seen(tmp_path / name) == []


@pytest.mark.parametrize(
    "spelling",
    [
        "git@example.invalid:Me/shop.git",
        "ssh://git@example.invalid:2222/me/shop",
        "https://example.invalid/me/shop/",
    ],
)
def test_clones_are_known_by_their_remote_and_no_credential_is_kept(home, tmp_path, remember, told, spelling):
    remember(repository(tmp_path / "one", "https://me:hunter2pass@example.invalid/me/shop.git"))
    assert "clone" in told(repository(tmp_path / "two", spelling))
    assert told(repository(tmp_path / "three", "https://example.invalid/me/blog.git")) == ""
    (label,) = home.rglob("project.json")
    assert b"hunter2" not in label.read_bytes() and b"example" not in label.read_bytes()


def test_unrelated_folders_hear_nothing(workspace, other_workspace, remember, told):
    remember(Path.home())
    remember(folder(repository(workspace) / "api"))
    for unrelated in (other_workspace, folder(Path.home() / "project"), folder(workspace / "api-docs")):
        assert told(unrelated) == ""


def test_suggestions_can_start_no_process():
    code = "import sys, wellkept.service.workspaces.links; sys.exit('subprocess' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_by_repository_joins_work_trees_and_subfolders_but_not_clones(workspace, tmp_path, remember, seen):
    by_repository = {"workspaceIdentity": "repository"}
    git(repository(workspace), "worktree", "add", "-q", tmp_path / "feature")
    git(tmp_path, "clone", "-q", workspace, "copy")
    remember(folder(workspace / "api"), "from before the setting")
    remember(tmp_path / "feature", "from the work tree", **by_repository)
    for place in (workspace, workspace / "api", folder(tmp_path / "feature" / "web")):
        assert seen(place, **by_repository) == ["from before the setting", "from the work tree"]
    for place in (tmp_path / "copy", repository(workspace / "vendored"), folder(tmp_path / "plain")):
        assert seen(place, **by_repository) == []


@pytest.mark.parametrize("first", ["real", "link"])
@needs_links
def test_a_link_to_a_folder_is_the_same_workspace(home, workspace, tmp_path, remember, seen, first):
    (tmp_path / "link").symlink_to(workspace, target_is_directory=True)
    places = [workspace, tmp_path / "link"][:: 1 if first == "real" else -1]
    assert remember(places[0], "one").workspace == remember(places[1], "two").workspace
    assert seen(places[0]) == seen(places[1]) == ["one", "two"]


@pytest.mark.parametrize("identity", ["directory", "repository"])
def test_windows_paths_that_differ_in_case_or_slashes_are_one(home, workspace, monkeypatch, identity):
    monkeypatch.chdir(repository(workspace))
    with owner(home, workspace, workspaceIdentity=identity) as memory:
        spellings = ["C:\\Code\\Shop", "c:/code/shop/", "C:\\\\CODE/Shop", "D:\\Code\\Shop"]
        keys = [memory.seed([Draft(text=path, project_path=path)])[0].workspace for path in spellings]
        assert keys[0] == keys[1] == keys[2] != keys[3]
        assert memory.list().total == 0


def test_links_chain_and_only_a_direct_one_can_be_parted(home, tmp_path, remember, seen):
    a, b, c = (folder(tmp_path / name) for name in "abc")
    remember(a)
    for new, old in ((b, a), (c, b)):
        with owner(home, new) as memory:
            links.link(memory, str(old))
    assert seen(c) == ["Uses pnpm"]
    with owner(home, c) as memory:
        for act, path in (
            (links.unlink, a),
            (links.link, c),
            (links.link, tmp_path / "typo"),
            (links.link, ""),
        ):
            with pytest.raises(WellkeptError) as refused:
                act(memory, str(path))
            assert refused.value.code == "INVALID_INPUT"
        links.unlink(memory, str(b))
    assert (seen(c), seen(b)) == ([], ["Uses pnpm"])


def test_a_link_to_a_folder_without_memory_is_listed_and_outlives_it(home, workspace, tmp_path):
    empty = folder(tmp_path / "empty")
    with owner(home, workspace) as memory:
        links.link(memory, str(empty))
        empty.rmdir()
        assert [each.path for each in links.workspaces(memory) if each.linked] == [as_stored(empty)]
        assert links.unlink(memory, str(empty)) == [as_stored(empty)]
        assert not any(each.linked for each in links.workspaces(memory))


def test_a_file_cannot_be_linked(home, workspace, tmp_path):
    (tmp_path / "notes.txt").touch()
    with owner(home, workspace) as memory, pytest.raises(WellkeptError, match="no folder"):
        links.link(memory, str(tmp_path / "notes.txt"))


def test_an_inode_alone_is_only_a_hint(workspace, tmp_path, remember, told):
    """A folder that has inherited a deleted one's inode looks just like a renamed one."""
    remember(workspace)
    moved = workspace.rename(folder(tmp_path / "moved") / workspace.name)
    assert "seems to have moved here" in told(moved)
    assert "may be this project" in told(moved.rename(tmp_path / "unrelated"))


def test_a_plain_folder_with_a_repositorys_inode_hears_nothing(workspace, tmp_path, remember, told):
    remember(repository(workspace))
    (workspace / ".git").rename(tmp_path / "discarded")
    assert told(workspace.rename(tmp_path / "unrelated")) == ""


@pytest.mark.parametrize("removal", ["git", "rm", "pruned but left"])
def test_a_removed_work_trees_memory_stays_with_the_project(home, tmp_path, remember, seen, removal):
    main, tree = repository(tmp_path / "main"), tmp_path / "tree"
    git(main, "worktree", "add", "-q", tree)
    remember(tree)
    remember(gone := repository(tmp_path / "other"), "Another project")
    remove_tree(gone)
    if removal == "git":
        git(main, "worktree", "remove", tree)
    else:
        remove_tree(tree if removal == "rm" else main / ".git" / "worktrees")
    assert seen(main, workspaceIdentity="repository") == ["Uses pnpm"]
    config_path(home).write_text("workspaceIdentity: repository", encoding="utf-8")
    findings = check_store(home, load_config(home), Caller(kind="person", workspace=str(main), roams=True))
    assert ["other" in each.message for each in findings if " is gone" in each.message] == [True]


def test_a_home_folder_in_git_joins_nothing(home, remember, seen, told):
    user, by_repository = repository(home.parent), {"workspaceIdentity": "repository"}
    remember(folder(user / "taxes"), **by_repository)
    for other in (user, folder(user / "novel")):
        assert (seen(other, **by_repository), told(other, **by_repository)) == ([], "")
    assert seen(user / "taxes", **by_repository) == ["Uses pnpm"]
