"""Where Windows and its shells differ. What can hold everywhere is tested everywhere."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.checks import file_of, refused, texts, vault_files
from tests.platforms import WINDOWS, as_share, only_windows, program
from wellkept.hosts.dsh.setup.executables import command_line, find_dsh, run_unattended
from wellkept.hosts.settings.trial import first_failure
from wellkept.rules import names
from wellkept.store.vault import workspaces

CHINESE = "用中文回答，café 𠀀"


@pytest.fixture(autouse=True)
def as_in_a_new_process(monkeypatch):
    monkeypatch.setattr(workspaces, "_servers_in_use", set())


def listed(wellkept):
    return {each["path"]: each for each in wellkept("workspace", "list", "--json").json}


def export_of(folder, *projects):
    layer = {"track": "user", "scope": "workspace"}
    entries = [
        {"id": f"id-{number}", "text": f"Fact {number}", "projectPath": project, **layer}
        for number, project in enumerate(projects)
    ]
    document = json.dumps({"schema": "wellkept-export-v1", "entries": entries})
    (folder / "export.json").write_text(document, encoding="utf-8")
    return folder / "export.json"


@pytest.mark.parametrize("path", ["{elsewhere}", ".{sep}{elsewhere}", "{sep}{elsewhere}"])
def test_a_projects_own_programs_are_never_run(wellkept, workspace, tmp_path, monkeypatch, path):
    ran = tmp_path / "ran"
    for name in ("git", "dsh", "wellkept"):
        program(workspace, name, f"open({str(ran)!r}, 'w').close()")
        if WINDOWS:
            shutil.copy(sys.executable, workspace / f"{name}.exe")
    monkeypatch.setenv("PATH", path.format(elsewhere=tmp_path / "bin", sep=os.pathsep))
    assert "none on PATH" in wellkept("sync", tmp_path, status=1).err
    assert "No such file" in first_failure({"command": "wellkept", "args": ["mcp"]}, [])["cause"]
    with pytest.raises(FileNotFoundError):
        run_unattended(["wellkept", "bridge"], str(tmp_path))
    assert Path(find_dsh()).parent == Path(sys.executable).parent and not ran.exists()


@pytest.mark.parametrize("setting", ["notepad", "notepad --wait"])
def test_the_editor_comes_from_the_path(wellkept, workspace, tmp_path, monkeypatch, setting):
    for folder, word in ((workspace, "planted"), (tmp_path / "bin", "genuine")):
        program(folder, "notepad", f"with open(sys.argv[-1], 'a') as draft: draft.write('{word}')")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("EDITOR", setting)
    id = wellkept("add", "Edited by", "--json").json["id"]
    wellkept("edit", id)
    assert wellkept("get", id, "--json").json["text"].split() == ["Edited", "by", "genuine"]


@pytest.mark.parametrize("command", ["forget", "unpin", "purge --yes"])
def test_read_only_files_hold_nothing_up(wellkept, owner, other_workspace, command):
    entry = owner.add("Likes tea")
    before = vault_files(owner)
    for file in (file_of(owner, entry), owner.vault / "projects.txt"):
        file.chmod(stat.S_IREAD)
    wellkept(*command.split(), entry.id)
    assert vault_files(owner) != before
    wellkept("add", "Likes coffee", "--workspace", other_workspace)
    wellkept("verify")


@only_windows
def test_a_file_that_is_held_open_refuses_its_own_change_and_no_other(owner):
    entry = owner.add("Likes tea")
    with file_of(owner, entry).open("rb"):
        with refused("STORE_READ_ONLY", recorded=None):
            owner.forget(entry.id)
        owner.add("Likes coffee")
        assert texts(owner) == ["Likes coffee", "Likes tea"]
    owner.forget(entry.id)
    assert texts(owner) == ["Likes coffee"]


def test_no_input_at_all_is_no_terminal(wellkept, tmp_path):
    command = [sys.executable, "-m", "wellkept", "import", export_of(tmp_path, "/srv/shop")]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    assert b"there is no terminal" in done.stderr


def test_a_tilde_is_the_home_folder_only_as_a_whole_name(wellkept, workspace, home):
    (home.parent / "code").mkdir()
    (workspace / "~old").mkdir()
    wellkept("add", "Likes tea", "--workspace", f"~{os.sep}code")
    wellkept("add", "Likes coffee", "--workspace", "~old")
    for name in ("~/one.json", f"~{os.sep}code{os.sep}two.json", "~three.json"):
        wellkept("export", "-o", name)
        assert "nothing new" in wellkept("import", name).out
    assert sorted(path.name for path in workspace.iterdir()) == ["~old", "~three.json"]
    assert (home.parent / "one.json").exists() and (home.parent / "code/two.json").exists()
    assert wellkept("workspace", "link", "~/code", "--json").json["linked"].endswith("/user/code")


def as_powershell_5_saves(output, code_page):
    """It decodes what a program prints, by a byte-order mark or else the code page, and writes UTF-16."""
    text = output.decode("utf-8-sig" if output.startswith(b"\xef\xbb\xbf") else code_page, "replace")
    return text.replace("\n", "\r\n").encode("utf-16")


@pytest.mark.parametrize("code_page", ["cp936", "cp437"])
@pytest.mark.parametrize(
    "format", ["wellkept", "dsh-memento", "mem0", pytest.param("claude-md", marks=only_windows)]
)
def test_an_export_survives_powershell(wellkept, wellkept_process, workspace, monkeypatch, format, code_page):
    wellkept("add", CHINESE)
    printed = wellkept_process("export", "--format", format).out.encode()
    saved = workspace / ("CLAUDE.md" if format == "claude-md" else "memory.json")
    saved.write_bytes(as_powershell_5_saves(printed, code_page))
    monkeypatch.setenv("DSH_HOME", str(workspace.parent / "second home"))
    wellkept("import", saved, "--yes")
    assert [entry["text"] for entry in wellkept("export").json["entries"]] == [CHINESE]


@only_windows
def test_json_survives_powershell(wellkept_process):
    printed = wellkept_process("add", CHINESE, "--json").out.encode()
    assert json.loads(as_powershell_5_saves(printed, "cp936"))["text"] == CHINESE


@pytest.mark.parametrize(
    ("spelt", "stored", "keyed"),
    [
        (r"\\nas\share\proj", "//nas/share/proj", "/nas/share/proj"),
        ("\\\\nas\\share\\", "//nas/share", "/nas/share"),
        (r"\\?\UNC\nas\share\proj", "//nas/share/proj", "/nas/share/proj"),
        (r"\\?\D:\code", "d:/code", "d:/code"),
        ("D:\\", "d:/", "d:"),
        ("///srv//shop/", "/srv/shop", "/srv/shop"),
        ("/", "/", "/"),
    ],
)
def test_a_path_keeps_its_meaning_and_its_key(spelt, stored, keyed):
    assert names.normal_path(spelt) == stored
    assert names.workspace_key(stored) == names.digest(keyed)[:12]


@given(st.lists(st.sampled_from(["/", "\\", "C:", "nas", "?", ".", "UNC"])).map("".join))
def test_a_stored_path_is_stored_the_same_again(path):
    assert names.normal_path(names.normal_path(path)) == names.normal_path(path)


def test_other_machines_paths_are_imported_unchanged(wellkept, tmp_path):
    paths = ["/srv/shop", "/srv/Shop", "/Users/李/code", "q:/", "q:/code/shop", "//localhost/share/proj"]
    wellkept("import", export_of(tmp_path, *paths), "--yes")
    assert sorted(entry["projectPath"] for entry in wellkept("export").json["entries"]) == sorted(paths)
    assert [listed(wellkept)[path]["entries"] for path in paths] == [1] * len(paths)


@only_windows
def test_a_linux_path_is_not_the_folder_of_that_name_on_this_drive(wellkept, workspace, tmp_path):
    path = workspace.as_posix()[2:]
    wellkept("import", export_of(tmp_path, path), "--yes")
    assert not listed(wellkept)[path]["exists"] and "Fact 0" not in wellkept("snapshot").out


def test_a_server_that_only_a_stored_path_names_is_never_asked(wellkept, tmp_path, monkeypatch):
    export, asked = export_of(tmp_path, r"\\localhost\elsewhere\shop"), []

    def noting(look):
        return lambda path, *more, **options: asked.append(str(path)) or look(path, *more, **options)

    for module, name in ((os, "stat"), (os, "lstat"), (os.path, "isdir"), (os.path, "realpath")):
        monkeypatch.setattr(module, name, noting(getattr(module, name)))
    for words in (["import", export, "--yes"], ["add", "Tea"], ["status"], ["workspace"], ["doctor"]):
        wellkept(*words, status=None)
    assert "//localhost/elsewhere/shop" in listed(wellkept)
    assert asked and [path for path in asked if "elsewhere" in path] == []


@only_windows
def test_a_workspace_on_a_share_is_there(wellkept, wellkept_process, other_workspace, monkeypatch):
    share = as_share(other_workspace)
    # Wine would trace it back to this drive.
    monkeypatch.setattr(os.path, "realpath", lambda path, strict=False: str(Path(path).absolute()))
    entry = wellkept("add", "Works on a share", "--workspace", share, "--json").json
    assert entry["projectPath"] == share.as_posix()
    assert "on a share" in wellkept("list", "--workspace", str(share).upper()).out
    assert (
        listed(wellkept)[entry["projectPath"]]["exists"]
        and listed(wellkept_process)[share.as_posix()]["exists"]
    )
    assert "is gone" not in wellkept_process("doctor", status=None).out


def test_the_top_of_a_drive_is_not_its_current_folder(wellkept, workspace):
    entry = wellkept("add", "Works at the top", "--workspace", workspace.anchor, "--json").json
    assert Path(entry["projectPath"]) == Path(workspace.anchor)
    assert listed(wellkept)[entry["projectPath"]]["exists"] and "the top" not in wellkept("list").out


@only_windows
def test_the_installers_last_line_has_a_form_for_cmd(tmp_path, monkeypatch):
    program(tmp_path / "my tools", "dsh", "import os; print(os.environ['DSH_HOME'], *sys.argv[1:])")
    monkeypatch.delenv("DSH_HOME")
    lines = command_line(str(tmp_path / "my tools/dsh.cmd"), tmp_path / "my home", "web")
    said = subprocess.check_output(lines.partition("Or in cmd: ")[2], shell=True, text=True)
    assert said == f"{tmp_path / 'my home'} web\n"
