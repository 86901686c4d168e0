"""`wellkept workspace` and `wellkept sync`, as a person types them."""

import re
import shlex
from contextlib import contextmanager

import pytest

from tests.platforms import as_stored
from tests.sync.machines import repository


def test_one_repository_at_two_paths_on_two_machines(wellkept, remote, tmp_path, monkeypatch):
    folders = {"laptop": "shop", "desktop": "web store"}
    for machine, name in folders.items():
        repository(tmp_path / machine / name, "git@example.invalid:me/shop.git")
        (tmp_path / machine).rename(tmp_path / f"{machine} off")

    @contextmanager
    def on(machine):
        """Neither machine can see the other's disk."""
        (tmp_path / f"{machine} off").rename(tmp_path / machine)
        monkeypatch.setenv("DSH_HOME", str(tmp_path / machine / "home"))
        monkeypatch.chdir(tmp_path / machine / folders[machine])
        yield
        monkeypatch.chdir(tmp_path)
        (tmp_path / machine).rename(tmp_path / f"{machine} off")

    def take_in_and_link():
        assert "a clone of this repository. To use it" in wellkept("sync", remote.path).out
        advice = wellkept("approve", "--all").err
        assert "clone of the same repository" in advice
        wellkept(*shlex.split(re.search(r"`wellkept (workspace link .*?)`", advice)[1]))

    def texts():
        return sorted(entry["text"] for entry in wellkept("list", "--json").json)

    with on("laptop"):
        wellkept("add", "port is 8080")
        wellkept("sync", remote.path)
    with on("desktop"):
        assert "Use it in this folder too?" in wellkept("sync", remote.path, typed="y\n").err
        assert "clone" not in wellkept("approve", "--all").err and texts() == ["port is 8080"]
        wellkept("save", "--title", "Desktop", "from the desktop")
        edit(tmp_path / "desktop", "7070", wellkept)
        wellkept("sync")
    with on("laptop"):
        wellkept("save", "--title", "Laptop", "from the laptop")
        edit(tmp_path / "laptop", "9090", wellkept)
        take_in_and_link()
        assert texts() == ["from the desktop", "from the laptop", "port is 7070", "port is 9090"]
    with on("desktop"):
        assert wellkept("sync", "--json").json["outcome"] == "waiting"
        assert "9090" not in wellkept("snapshot").out
        wellkept("approve", "--all")
        assert texts() == ["from the desktop", "from the laptop", "port is 7070", "port is 9090"]


def edit(machine, port, wellkept):
    (file,) = machine.rglob("port-is-8080*.md")
    file.write_bytes(file.read_bytes().replace(b"8080", port.encode()))
    wellkept("approve", "--all")


def test_list_link_and_unlink(wellkept, workspace, other_workspace):
    wellkept("add", "x " * 900, "--workspace", other_workspace)
    wellkept("add", "y " * 900)
    assert "exceed a budget" in wellkept("workspace", "link", "--workspace", workspace, "../blog").err
    listed = wellkept("workspace", "list", "--json").json
    assert [(each["path"], each["entries"], each["current"], each["linked"]) for each in listed] == [
        (as_stored(workspace), 1, True, False),
        (as_stored(other_workspace), 1, False, True),
    ]
    assert "link" in wellkept("log").out
    assert "separate memory" in wellkept("workspace", "unlink").out
    assert "linked" not in wellkept("workspace").out
    wellkept("workspace", "link", status=2)


@pytest.mark.parametrize(
    "words", ["sync elsewhere", "workspace list", "workspace link ..", "workspace unlink"]
)
def test_an_agents_shell_is_refused(wellkept, words):
    assert (
        wellkept(*words.split(), "--json", agent="session-1", status=1).json["error"]["code"] == "OWNER_ONLY"
    )


def test_chinese_names_make_the_round_trip_in_the_c_locale(wellkept_process, remote, tmp_path):
    def run(machine, *words, **options):
        legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        return wellkept_process(*words, env={"DSH_HOME": str(tmp_path / machine)} | legacy, **options)

    run("家 one", "add", "-", stdin="部署前先跑测试")
    run("家 one", "sync", remote.path)
    run("家 two", "sync", remote.path)
    run("家 two", "approve", "--all")
    assert run("家 two", "list", "--json").json[0]["text"] == "部署前先跑测试"
