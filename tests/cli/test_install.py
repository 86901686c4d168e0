"""`install` and `uninstall` with no host named."""

import sys

import pytest

from tests.dsh.homes import files_in, make_profile
from tests.platforms import program
from wellkept.hosts.dsh.setup import executables
from wellkept.hosts.known import connected_hosts


@pytest.fixture(autouse=True)
def no_host(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(executables, "find_dsh", lambda: None)  # the tests' own lies beside their Python


@pytest.fixture
def every_host(home, tmp_path):
    """DSH is known by a profile, Claude Code by its folder, and Codex by its command."""
    make_profile(home, "web")
    (home.parent / ".claude").mkdir()
    (home.parent / ".claude" / "settings.json").write_bytes(b'{\n  "model": "x"\n}\n')
    program(tmp_path / "bin", "codex", "")


def test_with_no_host_it_says_what_to_do(wellkept, home):
    wellkept("add", "The home exists, and that is no sign of DSH")
    before = files_in(home.parent)
    said = wellkept("install", "--recommended", status=1).err
    assert "were not found" in said and "wellkept mcp" in said and "[dsh" in said.splitlines()[-1]
    assert "No host is connected" in wellkept("uninstall").out
    assert files_in(home.parent) == before


def test_a_host_that_is_not_here_is_skipped(wellkept, home, tmp_path):
    program(tmp_path / "bin", "codex", "")
    assert wellkept("install").out.startswith("Found: Codex.\nNot found, so skipped: DSH, Claude Code.\n")
    assert connected_hosts(home) == ["codex"] and not (home.parent / ".claude").exists()


def test_all_are_connected_with_one_question_on_settings_and_disconnected(wellkept, home, every_host):
    before = files_in(home.parent)
    assert wellkept("install", typed="n\nn\ny\n").err.count("Use them?") == 1
    assert connected_hosts(home) == ["dsh", "claude-code", "codex"]
    once = files_in(home.parent)
    again = wellkept("install", typed="")
    assert again.out.count("Already installed") == 3 and "Use them?" not in again.err
    assert files_in(home.parent) == once
    assert set(wellkept("uninstall", "--json").json["hosts"].values()) == {"done"}
    left = files_in(home.parent)
    assert {path: data for path, data in left.items() if path.parent != home / "wellkept"} == before


@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_one_failure_stops_no_other_host(wellkept, home, every_host, verb):
    if verb == "uninstall":
        wellkept("install")
    (home.parent / ".claude" / "settings.json").write_bytes(b"{broken")
    result = wellkept(verb, "--json", status=1).json
    assert result["hosts"] == {"dsh": "done", "claude-code": "failed", "codex": "done"}
    assert "settings.json" in "".join(result["messages"]) and "Claude Code" in result["messages"][-1]
    assert connected_hosts(home) == (["dsh", "codex"] if verb == "install" else ["claude-code"])
    assert wellkept(verb, "claude-code", "--json", status=1).json["error"]["code"] == "INSTALL_FAILED"


@pytest.mark.parametrize("words", [["install", "--yes", "--recommended"], ["uninstall"]])
def test_a_dry_run_names_the_files_and_changes_none(wellkept, home, every_host, words):
    if words == ["uninstall"]:
        wellkept("install")
    before = files_in(home.parent)
    said = wellkept(*words, "--dry-run").out
    assert all(name in said for name in ("package.json", ".claude.json", "hooks.json", "nothing changed"))
    assert files_in(home.parent) == before


def test_a_profile_needs_its_host_named(wellkept):
    assert "dsh --profile" in wellkept("install", "--profile", "web", status=2).err


def test_a_wellkept_in_a_cache_warns_that_it_will_not_last(wellkept, tmp_path, monkeypatch):
    (tmp_path / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))  # uv tags each lasting environment too
    assert "cache" not in wellkept("install", "codex").out.splitlines()[-1]
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "archive" / "environment"))
    assert "runs from a cache" in wellkept("install", "codex").out
