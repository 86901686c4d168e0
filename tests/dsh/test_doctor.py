"""`wellkept doctor`: each fault is found, its mend works, and looking changes nothing."""

import json
import shlex
import subprocess
import sys
from contextlib import closing

import apsw
import pytest

from tests.dsh.homes import BROKEN_WEB, add_rival, fake_dsh, make_profile, wellkept
from tests.platforms import WINDOWS, as_stored, needs_modes
from wellkept.config import Config, config_path
from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.setup.bundles import WEB_FIX
from wellkept.hosts.dsh.setup.doctor import check_dsh
from wellkept.hosts.dsh.setup.install import install
from wellkept.hosts.dsh.setup.profiles import Profile, shared_packages
from wellkept.model import Caller
from wellkept.service.memory import Memory


def state(folder):
    """Every path's mode and bytes, but for the -shm and empty -wal files that any SQLite reader makes."""
    found = {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}
    return {path: held for path, held in found.items() if path.name[-4:] != ("-shm" if held[1] else "-wal")}


@pytest.fixture
def doctor(home, workspace):
    def run(level="action", cwd=workspace):
        before = state(home.parent)
        done = wellkept("doctor", "--json", cwd=cwd)
        assert state(home.parent) == before
        report = json.loads(done.stdout)
        assert done.returncode == (0 if report["ok"] else 1)
        assert report["ok"] == all(finding["level"] != "action" for finding in report["findings"])
        return [finding for finding in report["findings"] if finding["level"] == level]

    return run


def owner(home, workspace):
    return Memory(home, caller=Caller(kind="person", workspace=str(workspace), source="cli", roams=True))


@pytest.fixture
def note(home, workspace):
    with owner(home, workspace) as memory:
        saved = memory.save("Releases", "Tag from main only.")
        memory.search("releases")
        return memory.vault / saved.path


def follow(mend, cwd=None):
    """Run the command in a mend as the person would."""
    line = mend.rpartition("run: ")[2]
    line = f'"{sys.executable}" -P -m {line}' if line.startswith("wellkept ") else line
    done = subprocess.run(line, shell=True, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stderr


def dsh_faults(home):
    return [finding for finding in check_dsh(home, Config()) if finding.level == "action"]


def test_an_empty_home_is_well_and_stays_empty(doctor, home):
    assert [finding["mend"] for finding in doctor("note")] == ["wellkept install dsh"]
    assert not home.exists()


def test_a_sound_set_up_passes_every_check(doctor, home, note):
    install(home)
    checks = {
        "settings",
        "plugin",
        "version",
        "modes",
        "index",
        "files",
        "ledger",
        "budgets",
        "inbox",
        "workspaces",
    }
    assert {finding["check"] for finding in doctor("ok")} == checks - ({"modes"} if WINDOWS else set())
    assert wellkept("doctor").stdout.endswith("Nothing needs action.\n")


def test_a_vault_without_a_ledger_is_read_but_not_adopted(doctor, home, note):
    for path in home.glob("wellkept/*/ledger.db*"):
        path.unlink()
    assert any("Entries: 1." in finding["message"] for finding in doctor("ok"))


def test_an_agents_shell_is_refused():
    assert "OWNER_ONLY" in wellkept("doctor", "--json", DSH_SESSION_ID="session-1").stdout


def lose_python(home):
    command = {"command": [str(home / "gone" / "python")]}
    (shared_packages(home) / "wellkept" / "runtime.json").write_text(json.dumps(command), encoding="utf-8")


def lose_package(home):
    command = {"command": [sys.executable, "-I", "-S", "-m", "wellkept"]}
    (shared_packages(home) / "wellkept" / "runtime.json").write_text(json.dumps(command), encoding="utf-8")


@pytest.mark.parametrize(
    ("harm", "check", "words"),
    [
        (lambda home: make_profile(home, "headless"), "plugin", "headless"),
        (lambda home: (shared_packages(home) / "wellkept" / "index.js").unlink(), "plugin", "damaged"),
        (lambda home: add_rival(Profile(home, "sdk"), "dsh-memento", "memento"), "collision", "dsh-memento"),
        (lose_python, "bridge", "does not start"),
        (lose_package, "bridge", "No module named wellkept"),
    ],
)
def test_a_fault_in_a_profile_is_found_and_its_command_mends_it(home, harm, check, words):
    install(home, ["sdk"])
    harm(home)
    (finding,) = dsh_faults(home)
    assert (finding.check, words in finding.message) == (check, True)
    follow(finding.mend)
    assert dsh_faults(home) == []


def test_dsh_itself_judges_the_version(home):
    install(home, ["sdk"])
    path = shared_packages(home) / "wellkept" / "package.json"
    manifest = json.loads(path.read_bytes())
    path.write_text(json.dumps(manifest | {"engines": {"dsh": "<0.1.0"}}), encoding="utf-8")
    (refusal,) = [finding for finding in dsh_faults(home) if finding.check == "version"]
    assert "DSH 0.2.1-rc.2 does not accept" in refusal.message

    exemption = json.dumps({f"wellkept@{manifest['version']}": ["0.2.1-rc.2"]})
    (home / "profiles" / "sdk" / "compatibility.json").write_text(exemption, encoding="utf-8")
    assert "version" not in {finding.check for finding in dsh_faults(home)}


def test_a_missing_web_repair_is_found(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", fake_dsh(tmp_path / "broken", BROKEN_WEB))
    install(home)
    Profile(home, "web").remove_bundle(WEB_FIX)
    assert [finding.check for finding in dsh_faults(home)] == ["web"]


@pytest.mark.parametrize(
    ("patch", "checks", "words"),
    [
        ("- {id: wellkept, config: {vaultPath: other}}", ["vault"], "other"),
        ("- {id: wellkept, config: {dbPath: other.db}}", ["vault"], "ledger"),
        ("- {id: wellkept, config: {writePolicy: maybe}}", ["settings"], "writePolicy"),
        ("- {id: wellkept, disabled: true}", ["plugin"], "disabled"),
        ("[]\n- id: late", ["plugin"], "line 2"),
        ("- {id: wellkept, config: {writePolicy: off, vaultPath: ./memory-vault}}", [], ""),
        ("- {id: wellkept, config: {standingMaxItems: !!js 2 + 2}}", [], ""),
    ],
)
def test_a_profiles_own_row_is_checked(home, patch, checks, words):
    install(home, ["sdk"])
    path = Profile(home, "sdk").patch_paths[0]
    path.write_text(patch, encoding="utf-8")
    faults = dsh_faults(home)
    assert [finding.check for finding in faults] == checks
    assert all(words in each.message and str(path) in each.message + each.mend for each in faults)


def test_broken_settings_do_not_stop_the_other_checks(doctor, home):
    install(home, ["web"])
    make_profile(home, "sdk")
    config_path(home).parent.mkdir(exist_ok=True)
    config_path(home).write_text("writePolcy: ask\n", encoding="utf-8")
    settings, plugin = doctor()
    assert "writePolcy" in settings["message"]
    assert plugin["mend"] == "wellkept install dsh --profile sdk"


def ledger_of(home):
    return next(home.glob("wellkept/*/ledger.db"))


def overwrite(database):
    database.write_bytes(b"not a database" * 400)
    database.with_name(f"{database.name}-wal").write_bytes(b"")


@pytest.mark.parametrize(
    ("harm", "check"),
    [
        pytest.param(lambda home, note: note.chmod(0o644), "modes", marks=needs_modes),
        pytest.param(lambda home, note: ledger_of(home).chmod(0o640), "modes", marks=needs_modes),
        (lambda home, note: overwrite(ledger_of(home)), "ledger"),
        (lambda home, note: overwrite(ledger_of(home).with_name("ledger.db.index")), "index"),
    ],
)
def test_a_fault_in_the_store_is_found_and_its_command_mends_it(doctor, home, workspace, note, harm, check):
    harm(home, note)
    (finding,) = doctor()
    assert finding["check"] == check
    follow(finding["mend"])
    with owner(home, workspace) as memory:
        assert [hit.title for hit in memory.search("releases")] == ["Releases"]
    assert doctor() == []


def test_a_doctored_ledger_is_found(doctor, home, note):
    with closing(apsw.Connection(str(ledger_of(home)))) as db:
        db.execute("UPDATE entries SET pinned = 1")
    (finding,) = [finding for finding in doctor() if finding["check"] == "ledger"]
    assert "does not match the ledger's history" in finding["message"]


def test_a_missing_vault_is_found(doctor, home, note):
    (home / "memory-vault").rename(home / "elsewhere")
    assert [finding["check"] for finding in doctor()] == ["vault"]


def test_an_unreadable_file_is_named_once_with_its_line(doctor, note):
    note.write_bytes(b"---\nid: x\ntitle: a: b: [\n---\nbody\n")
    (finding,) = doctor()
    assert f"{note}:3" in finding["message"]


def test_a_tight_budget_in_another_workspace_is_found(doctor, home, other_workspace):
    with owner(home, other_workspace) as memory:
        fact = memory.add("word " * 380)
    (finding,) = doctor()
    assert "1899 of 2000" in finding["message"]
    assert as_stored(other_workspace) in finding["message"]
    assert f"unpin {fact.short_id}" in finding["mend"]


def test_a_budget_gets_one_verdict(doctor, home, workspace):
    with owner(home, workspace) as memory:
        memory.add("word " * 340)
    verdicts = [
        each
        for level in ("ok", "note", "action")
        for each in doctor(level)
        if each["check"] in ("budgets", "advice")
    ]
    assert [(each["level"], "1699 of 2000" in each["message"]) for each in verdicts] == [("note", True)]


def test_waiting_proposals_and_unnoticed_edits_are_counted(doctor, home, other_workspace, note):
    with Memory(home, workspace=other_workspace) as memory, pytest.raises(WellkeptError):
        memory.add("Prefers tabs")
    note.write_bytes(note.read_bytes() + b"More.\n")
    (finding,) = doctor()
    assert (finding["message"], finding["mend"]) == (
        "Waiting for your approval: 2.",
        "wellkept review --all-workspaces",
    )


def test_a_renamed_folder_is_found_and_linking_mends_it(doctor, workspace, note):
    renamed = workspace.rename(workspace.with_name("new shop"))
    (finding,) = doctor(cwd=renamed)
    assert as_stored(workspace) in finding["message"]
    follow(finding["mend"], renamed)
    assert doctor(cwd=renamed) == []


def test_a_folder_that_may_share_memory_is_only_a_note(doctor, workspace, note):
    (workspace / "api").mkdir()
    (finding,) = [each for each in doctor("note", workspace / "api") if each["check"] == "workspaces"]
    assert shlex.split(finding["mend"]) == ["wellkept", "workspace", "link", as_stored(workspace)]
