"""`wellkept install dsh` and `uninstall dsh`, judged by the real DSH where it has a say."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.dsh.harness import Harness
from tests.dsh.homes import BROKEN_WEB, add_rival, fake_dsh, files_in, make_profile, real_dsh, wellkept
from tests.dsh.web import serving
from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.demo.harness import stderr_of
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.hosts.dsh.setup.bundles import WEB_FIX
from wellkept.hosts.dsh.setup.conflicts import active_in
from wellkept.hosts.dsh.setup.install import install, uninstall
from wellkept.hosts.dsh.setup.profiles import TEMPLATES, Profile, existing_profiles, shared_packages

USERS_PATCH = b"# mine\r\n- id: tool-todo  # noisy\r\n  disabled: !!js 1 < 2\r\n"


def agree(_plugin, _profiles):
    return True


def test_it_covers_every_profile_and_web_with_nothing_on_path(home, tmp_path):
    make_profile(home, "desktop", like="web")
    make_profile(home, "我的 work", like="sdk")
    done = wellkept("install", "dsh", PATH=str(tmp_path))
    assert done.returncode == 0, done.stderr
    assert [profile.name for profile in existing_profiles(home)] == ["desktop", "web", "我的 work"]
    assert all("wellkept" in profile.bundles() for profile in existing_profiles(home))
    assert WEB_FIX not in Profile(home, "desktop").bundles()
    assert done.stdout.count("model provider") == 1
    assert str(Path(sys.executable).parent / "dsh") in done.stdout
    assert not any(path.is_symlink() for path in home.rglob("*")), "Windows grants links to few users"
    assert "id: wellkept" in real_dsh("--profile", "我的 work", "--dump-config").stdout


def test_a_second_run_changes_nothing_and_uninstall_restores_every_byte(home):
    profile = make_profile(home, "sdk")
    profile.patch_paths[0].write_bytes(USERS_PATCH)
    add_rival(profile, "dsh-memento", "memento")
    before = files_in(home)
    install(home, ["sdk"], agree)
    once = files_in(home)
    assert once[profile.patch_paths[0]].startswith(USERS_PATCH)
    assert install(home, ["sdk", "sdk"], agree) == [
        "Already installed in profile sdk.",
        "Restart DSH if it is running.",
    ]
    assert files_in(home) == once
    uninstall(home)
    assert files_in(home) == before
    assert uninstall(home) == ["wellkept was not installed there, so nothing changed."]


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_new_profile_is_the_one_dsh_would_make(home, tmp_path, name):
    real_dsh("--profile", name, "--dump-default-config")
    ours = make_profile(tmp_path / "other", name).folder
    for file in ("package.json", "pnpm-workspace.yaml"):
        assert (ours / file).read_bytes() == (home / "profiles" / name / file).read_bytes()


def test_uninstalling_from_one_profile_leaves_the_others_working(home):
    install(home, ["sdk", "headless"])
    uninstall(home, ["sdk"])
    assert Profile(home, "sdk").rows() == []
    assert [row["id"] for row in Profile(home, "headless").rows()] == ["wellkept"]


def test_installing_again_replaces_an_old_copy(home):
    install(home, ["sdk"])
    fresh = files_in(home)
    (shared_packages(home) / "wellkept" / "left-over.js").touch()
    (shared_packages(home) / "wellkept" / "cordis.patch.yml").write_bytes(b"[broken")
    assert install(home, ["sdk"])[0] == "Installed in profile sdk."
    assert files_in(home) == fresh


@pytest.mark.parametrize("name", ["nope", "desktop", "../sdk", "node_modules", ""])
def test_an_unknown_profile_is_refused_before_any_change(home, name):
    with pytest.raises(WellkeptError) as refusal:
        install(home, ["sdk", name])
    assert refusal.value.code == "INVALID_INPUT"
    assert not home.exists()


@pytest.mark.parametrize(
    ("file", "data"),
    [("package.json", b"{"), ("package.json", b'{"dsh": []}'), ("cordis.patch.yml", b"[]\n- id: a\n")],
)
def test_a_broken_profile_is_named_before_any_change(home, file, data):
    make_profile(home, "headless")
    (make_profile(home, "sdk").folder / file).write_bytes(data)
    before = files_in(home)
    done = wellkept("install", "dsh")
    assert (done.returncode, file in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert files_in(home) == before


@pytest.mark.parametrize("verb", ["install", "uninstall"])
@pytest.mark.parametrize("host", ["dsh", "codex"])
def test_an_agents_shell_is_refused(home, verb, host):
    install(home, ["sdk"])
    before = files_in(home.parent)
    done = wellkept(verb, host, "--json", DSH_SESSION_ID="session-1")
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (1, "OWNER_ONLY")
    assert files_in(home.parent) == before


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_other_hosts_are_dispatched(home, host):
    assert wellkept("install", host, "--profile", "web").returncode == 2
    assert wellkept("install", host).returncode == 0
    assert any(b"session-start" in data for data in files_in(home.parent).values())
    assert wellkept("uninstall", host).returncode == 0
    assert not any(b"session-start" in data for data in files_in(home.parent).values())


def test_it_points_out_memory_to_import(home, workspace):
    (workspace / "CLAUDE.md").write_text("- Use pnpm.\n", encoding="utf-8")
    done = wellkept("install", "dsh", "--profile", "sdk", cwd=workspace)
    assert f"wellkept import {workspace / 'CLAUDE.md'}" in done.stdout


def test_the_recorded_command_ignores_a_wellkept_in_the_current_folder(home, workspace):
    install(home, ["sdk"])
    (workspace / "wellkept").mkdir()
    (workspace / "wellkept" / "__init__.py").write_text("raise SystemExit(7)", encoding="utf-8")
    command = json.loads((shared_packages(home) / "wellkept" / "runtime.json").read_bytes())["command"]
    env = {**os.environ, "PYTHONPATH": "."}
    assert subprocess.run(command, cwd=workspace, env=env, stdin=subprocess.DEVNULL).returncode == 0


def test_a_dsh_in_the_current_folder_is_not_run(home, tmp_path, monkeypatch):
    monkeypatch.chdir(fake_dsh(tmp_path / "project", f"open({str(tmp_path / 'ran')!r}, 'w').close()"))
    monkeypatch.setenv("PATH", os.curdir)
    install(home)
    assert not (tmp_path / "ran").exists()


def test_rivals_stay_on_without_consent(home):
    profile = make_profile(home, "sdk")
    add_rival(profile, "dsh-memory-lite", "memory-lite", "{vaultPath: /srv/notes}")
    done = wellkept("install", "dsh", "--profile", "sdk")
    assert "dsh-memory-lite is still on" in done.stdout
    assert "/srv/notes" in done.stdout
    assert len(active_in(profile)) == 1
    assert "Disabled dsh-memory-lite" in wellkept("install", "dsh", "--profile", "sdk", "--yes").stdout
    assert active_in(profile) == []


def test_a_rival_in_the_homes_patch_is_disabled_there_until_the_last_uninstall(home):
    profiles = [make_profile(home, name) for name in ("headless", "sdk")]
    patch = b"- insert:\n    - {id: mem, name: /opt/dsh-memento/index.mjs}\n"
    (home / "cordis.patch.yml").write_bytes(patch)
    install(home, ["headless", "sdk"], agree)
    assert (home / "cordis.patch.yml").read_bytes().count(b"disabledBy") == 1
    uninstall(home, ["sdk"])
    assert active_in(profiles[0]) == []
    uninstall(home)
    assert (home / "cordis.patch.yml").read_bytes() == patch


def test_uninstall_brings_the_rival_back_keeps_the_data_and_old_sessions_load(home, workspace, native_cache):
    add_rival(make_profile(home, "sdk"), "dsh-memento", "memento")
    install(home, ["sdk"], agree)
    with Harness(home, native_cache) as harness:
        harness.person.answer = "allowed-once"
        harness.model.queue(call("memory", action="add", text="Prefers tabs"))
        with harness.sdk(workspace) as dsh:
            session = dsh.run("Remember that I prefer tabs").session_id
        assert stderr_of(dsh) == ""
        vault = files_in(home / "memory-vault")
        assert any(b"Prefers tabs" in data for data in vault.values())

        uninstall(home)
        with harness.sdk(workspace) as dsh:
            assert dsh.resume_session(session).run("Still there?").final_response == "ok"
        assert stderr_of(dsh) == "rival is running"
        assert "Remember that I prefer tabs" in json.dumps(harness.model.turns[-1].body["messages"])
        assert "memory" not in harness.model.turns[-1].tools
    assert files_in(home / "memory-vault") == vault


def test_web_starts_whole_after_install(home, workspace, native_cache, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    install(home)
    with Harness(home, native_cache) as harness, serving(harness, workspace) as (_address, output):
        pass
    assert "workspace-controller" not in "".join(output)
    assert "wellkept" not in "".join(output)


def test_the_web_repair_goes_once_the_build_is_sound(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", fake_dsh(tmp_path / "broken", BROKEN_WEB))
    install(home)
    assert WEB_FIX in Profile(home, "web").bundles()
    monkeypatch.setenv("PATH", fake_dsh(tmp_path / "sound", "print('{}')"))
    install(home)
    assert WEB_FIX not in Profile(home, "web").manifest_path.read_text(encoding="utf-8")
