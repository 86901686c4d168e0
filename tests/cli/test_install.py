"""`install` and `uninstall` with no host named."""

import sys
import sysconfig
from pathlib import Path

import pytest

from tests.dsh.homes import files_in, make_profile
from tests.platforms import program
from wellkept.hosts.dsh.setup import executables
from wellkept.hosts.dsh.setup.executables import find_dsh
from wellkept.hosts.known import connected_hosts
from wellkept.service.host_files import rewrite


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
    assert "wellkept uninstall dsh --profile web" in wellkept("uninstall", "--profile", "web", status=2).err


@pytest.mark.parametrize(
    ("flags", "typed"), [([], None), (["--yes"], None), (["--yes"], "y\n"), ([], "n\nn\n")]
)
def test_a_later_run_adds_no_host_without_a_yes_to_that(wellkept, home, every_host, flags, typed):
    wellkept("install", "codex", "--recommended")
    ran = wellkept("install", *flags, typed=typed)
    assert connected_hosts(home) == ["codex"] and "Already installed" in ran.out
    assert ("run: wellkept install claude-code\n" in ran.out) != ("Connect it?" in ran.err)
    wellkept("install", typed="y\nn\n")
    assert connected_hosts(home) == ["dsh", "codex"]


def test_a_later_run_adds_no_profile(wellkept, home):
    left_out = make_profile(home, "web")
    wellkept("install", "dsh", "--profile", "sdk")
    assert "Already installed in profile sdk" in wellkept("install").out
    assert "wellkept" not in left_out.bundles()


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"permissions": {"allow": "Bash"}}'),
        ("claude-code", ".claude/settings.json", '{"hooks": []}'),
        ("claude-code", ".claude.json", '{"projects": []}'),
        ("codex", ".codex/config.toml", "mcp_servers = {a = {}}"),
        ("dsh", ".dsh/profiles/web/package.json", "{"),
    ],
)
def test_a_broken_file_stops_a_run_and_a_dry_run_before_any_change(wellkept, home, host, name, text, flags):
    rewrite(home.parent / name, text.encode())
    assert name.rpartition("/")[2] in wellkept("install", host, *flags, status=1).err
    assert files_in(home.parent) == {home.parent / name: text.encode()}


def test_stray_files_and_a_namesake_are_no_hosts(wellkept, home, tmp_path, monkeypatch):
    for folder in (".claude", ".codex"):
        rewrite(home.parent / folder / ".DS_Store", b"")
    program(tmp_path / "bin", "dsh", "print('Distributed Shell version 0.25.10')\nsys.exit(1)")
    monkeypatch.setattr(executables, "find_dsh", find_dsh)
    assert Path(find_dsh()).parent == Path(sysconfig.get_path("scripts"))
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path))
    assert "were not found" in wellkept("install", status=1).err


def test_the_doctor_speaks_only_of_hosts_that_are_here(wellkept, tmp_path):
    assert "install" not in wellkept("doctor").out
    program(tmp_path / "bin", "codex", "")
    said = wellkept("doctor").out
    assert "Codex is here, but not connected.\n  → wellkept install codex\n" in said and "DSH" not in said


def test_a_wellkept_in_a_cache_warns_that_it_will_not_last(wellkept, tmp_path, monkeypatch):
    (tmp_path / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))  # uv tags each lasting environment too
    assert "cache" not in wellkept("install", "codex").out.splitlines()[-1]
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "archive" / "environment"))
    assert "runs from a cache" in wellkept("install", "codex").out
