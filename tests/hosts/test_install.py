"""Installing in Claude Code and Codex."""

import json
import re
import subprocess
import sys
import tomllib

import pytest
import tomlkit

from tests.dsh.homes import files_in
from tests.platforms import needs_powershell
from wellkept.config import Config
from wellkept.errors import WellkeptError
from wellkept.formats import claude_memory, folders
from wellkept.hosts.caller import Invoker, install_record
from wellkept.hosts.hooks.events import EVENTS
from wellkept.hosts.known import HOSTS
from wellkept.rules.commands import own_command, shell_line
from wellkept.service.host_files import rewrite

claude_code, codex = HOSTS["claude-code"], HOSTS["codex"]

HOOKS = """{
\t"model":   "größer",
\t"hooks": {
\t\t"SessionStart": [
\t\t\t{"matcher": "startup", "hooks": [{"type": "command", "command": "echo wellkept }]"}]}
\t\t]
\t},
\t"cost": 1.10
}
"""
SERVERS = '{\n  "mcpServers": {\n    "other": {"command": "x"}\n  },\n  "name": "\\u4e2d"\n}\n'
TOML = '''# mine
note = """
[mcp_servers.wellkept]
"""

[mcp_servers.other]  # keep
args = [
  ["nested"],
]

# about the next table
[tui]
theme = 'dark'
'''
FILES = {
    claude_code: {".claude.json": SERVERS, ".claude/settings.json": HOOKS},
    codex: {".codex/config.toml": TOML, ".codex/hooks.json": HOOKS},
}
SAVED_AS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
}
both_hosts = pytest.mark.parametrize("host", FILES, ids=["claude-code", "codex"])
running_hooks = pytest.mark.parametrize(
    "host", [claude_code, pytest.param(codex, marks=needs_powershell)], ids=["claude-code", "codex"]
)


def write(home, files):
    for name, text in files.items():
        (home.parent / name).parent.mkdir(exist_ok=True)
        (home.parent / name).write_bytes(text.encode())


def read(home, host):
    return {name: (home.parent / name).read_bytes().decode() for name in FILES[host]}


def installed(home, host):
    """Our server's entry and the last hook's."""
    servers, hooks = (text.lstrip("\ufeff") for text in read(home, host).values())
    table = tomllib.loads(servers)["mcp_servers"] if host is codex else json.loads(servers)["mcpServers"]
    return table["wellkept"], json.loads(hooks)["hooks"]["SessionStart"][-1]["hooks"][0]


def values(files):
    return {
        name: (tomllib if ".toml" in name else json).loads(text.lstrip("\ufeff"))
        for name, text in files.items()
    }


@both_hosts
@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_only_our_entries_come_and_go(home, host, saved_as):
    before = {name: SAVED_AS[saved_as](text) for name, text in FILES[host].items()}
    write(home, before)
    host.install(home)
    after = read(home, host)
    assert installed(home, host)[0]["args"][-3:] == ["mcp", "--home", str(home)]
    host.install(home)
    assert read(home, host) == after
    host.uninstall(home)
    assert values(read(home, host)) == values(before)


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        (codex, ".codex/config.toml", TOML),
        (codex, ".codex/config.toml", TOML.replace("\n", "\r\n")),
        (codex, ".codex/config.toml", "mcp_servers.a.command = 'x'\nmodel = 'y'\n\n[tui]\n# last\n"),
        (codex, ".codex/config.toml", "[mcp_servers.a]\nx = 1\n[tui]\ny = 1\n[mcp_servers.b]\nz = 1\n"),
        (claude_code, ".claude.json", '\ufeff{\r\n\t"a": [\r\n\t\t1\r\n\t]\r\n}'),
        (claude_code, ".claude.json", '{\n  "last": "中 \\ud83d",\n  "id": 12345678901234567890\n}\n'),
    ],
)
def test_toml_and_a_hosts_own_json_come_back_to_the_byte(home, host, name, text):
    write(home, {name: text})
    host.install(home.parent / "elsewhere")
    host.install(home)
    assert installed(home, host)[0]["args"][-1] == str(home)
    host.uninstall(home.parent / "elsewhere")
    assert (home.parent / name).read_bytes().decode() == text


def findings(home, host, level):
    return " ".join(finding.message for finding in host.check(home, Config()) if finding.level == level)


@running_hooks
def test_the_doctor_runs_what_the_host_would_and_changes_nothing(home, host):
    assert list(host.check(home, None)) == []
    host.install(home)
    files = {path: path.read_bytes() for path in home.parent.rglob("*") if path.is_file()}
    assert "they run" in findings(home, host, "ok")
    assert {path: path.read_bytes() for path in home.parent.rglob("*") if path.is_file()} == files
    for name, text in read(home, host).items():
        write(home, {name: text.replace("python", "gone")})
        assert "which fails" in findings(home, host, "action")
        write(home, {name: text})
    write(home, {name: text.replace("-P", "-S")})  # that Python is there, and no longer has wellkept
    assert "No module named" in findings(home, host, "action")
    write(home, {name: "{}"})
    assert "lack" in findings(home, host, "action")


def test_the_doctor_knows_of_hooks_that_are_off_or_untrusted(home):
    write(
        home,
        {
            ".claude/settings.json": '{"disableAllHooks": true}',
            ".codex/config.toml": "features.hooks = false",
        },
    )
    for host in FILES:
        host.install(home)
        assert "switches hooks off" in next(host.advice(*host.files())).message
    assert "trust" in list(codex.advice(*codex.files()))[-1].message
    keys = (f"{home.parent / '.codex' / 'hooks.json'}:{event.replace('-', '_')}:0:0" for event in EVENTS)
    write(
        home, {".codex/config.toml": "".join(f"[hooks.state.'{key}']\ntrusted_hash = 'x'\n" for key in keys)}
    )
    assert list(codex.advice(*codex.files())) == []


@needs_powershell
@both_hosts
def test_the_first_releases_installation_is_upgraded_and_removed(home, host):
    program, *arguments = own_command("mcp", "--home", str(home))
    command = shell_line(*own_command("hook", "session-start", "--home", str(home)))
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command, "timeout": 60}]}]}}
    table = {host.servers_key: {"wellkept": {"command": program, "args": arguments}}}
    servers_name, hooks_name = FILES[host]
    text = tomlkit.dumps(table) if host is codex else json.dumps(table)
    write(home, {servers_name: text, hooks_name: json.dumps(hooks)})
    made = [
        *(str(home.parent / name) for name in FILES[host]),
        host.servers_key,
        "hooks",
        "hooks.SessionStart",
    ]
    rewrite(install_record(home, host.name), json.dumps(made).encode())
    assert "another version" in findings(home, host, "action")
    host.install(home)
    assert findings(home, host, "action") == ""
    assert installed(home, host)[0].items() >= host.server.items()
    host.uninstall(home)
    assert [path for path in home.parent.rglob("*") if path.is_file()] == []


@pytest.fixture
def auto_memory(home, workspace, other_workspace):
    """Claude Code has a memory for this project, for one that it has a transcript of, and for a lost one."""
    for project in (workspace, other_workspace, workspace / "gone"):
        folder = claude_memory.usual_folder(str(project))
        folder.mkdir(parents=True)
        (folder / "MEMORY.md").write_text(f"- The {project.name} deploys on Fridays\n", encoding="utf-8")
        (folder.parent / "s.jsonl").write_text(json.dumps({"cwd": str(project / "src")}), encoding="utf-8")
    return home.parent / ".claude" / "settings.json"


@pytest.mark.parametrize(
    "before",
    [{"model": "x"}, {"autoMemoryEnabled": True, "permissions": {"allow": ["Read"], "deny": []}}],
    ids=["unset", "set"],
)
def test_claude_codes_options_are_taken_by_flag_and_put_back(
    wellkept, home, auto_memory, other_workspace, before
):
    auto_memory.write_text(text := json.dumps(before, indent=4), encoding="utf-8")
    offered = wellkept("install", "claude-code").out
    assert "--allow-tools" in offered and "--replace-auto-memory" in offered
    assert json.loads(auto_memory.read_bytes()).keys() == {*before, "hooks"}
    assert "auto memory runs" in next(claude_code.advice(*claude_code.files())).message

    assert (
        "project was not found"
        in wellkept("install", "claude-code", "--allow-tools", "--replace-auto-memory").out
    )
    wellkept("install", "claude-code", "--yes")
    settings = json.loads(auto_memory.read_bytes())
    assert (settings["autoMemoryEnabled"], settings["permissions"]["allow"].count("mcp__wellkept")) == (
        False,
        1,
    )
    assert list(claude_code.advice(*claude_code.files())) == []
    here, there = (wellkept("list", *flags).out for flags in ((), ("--workspace", other_workspace)))
    assert ("The shop" in here, "The blog" in here, "The blog" in there) == (True, False, True)
    wellkept("uninstall", "claude-code")
    assert auto_memory.read_text(encoding="utf-8") == text


def test_at_a_terminal_each_option_and_each_import_is_asked(wellkept, auto_memory):
    assert "stays on" in wellkept("install", "claude-code", typed="n\ny\nn\nn\n").out
    assert wellkept("list", "--all-workspaces", "--json").json == []
    wellkept("install", "claude-code", typed="n\ny\ny\ny\n")
    settings = json.loads(auto_memory.read_bytes())
    assert (settings["autoMemoryEnabled"], "permissions" in settings) == (False, False)
    assert "The shop deploys on Fridays" in wellkept("list", "--all-workspaces").out


def test_a_failed_import_leaves_auto_memory_on(wellkept, configure, auto_memory):
    configure(enabled=False)
    assert "stays on" in wellkept("install", "claude-code", "--replace-auto-memory").out
    assert "autoMemoryEnabled" not in json.loads(auto_memory.read_bytes())


def test_what_the_user_had_chosen_outlives_uninstalling(wellkept, home):
    own = {
        ".claude/settings.json": json.dumps(
            {"autoMemoryEnabled": False, "permissions": {"allow": ["mcp__wellkept"]}}, indent=2
        ),
        ".codex/config.toml": "mcp_optional_startup_grace_ms = 10000\n",
    }
    write(home, own)
    for host in FILES:
        wellkept("install", host.name, "--yes")
        wellkept("uninstall", host.name)
    assert {name: (home.parent / name).read_text(encoding="utf-8") for name in own} == own


@both_hosts
def test_what_install_created_goes_again(home, host):
    assert host.uninstall(home) == ["wellkept was not installed there."]
    host.install(home)
    host.install(home)
    host.uninstall(home)
    assert [path for path in home.parent.rglob("*") if path.is_file()] == []


@running_hooks
def test_the_installed_hook_runs_from_an_awkward_home(home, host, workspace, wellkept, monkeypatch):
    awkward = home.parent / "我的 it's $HOME"
    monkeypatch.setenv("DSH_HOME", str(awkward))
    wellkept("add", "用 pnpm")
    host.install(home)
    host.install(awkward)
    monkeypatch.delenv("DSH_HOME")
    server, handler = installed(home, host)
    assert server["args"][-1] == str(awkward)
    assert len(re.findall(r"hook\W+stop", "".join(read(home, host).values()))) == 1
    shell = ["powershell", "-Command"] if sys.platform == "win32" else ["sh", "-c"]
    command = [handler["command"], *handler["args"]] if "args" in handler else [*shell, handler["command"]]
    done = subprocess.run(command, input=b"{}", cwd=workspace, capture_output=True, check=True)
    assert "用 pnpm" in done.stdout.decode()


def test_what_codex_and_its_user_add_later_is_kept(home):
    codex.install(home)
    config = home.parent / ".codex" / "config.toml"
    theirs = "\n# trusted\n[projects.'/shop']\ntrust_level = 'trusted'\n"
    config.write_bytes(config.read_bytes() + b"[mcp_servers.wellkept.env]\nA = '1'\n" + theirs.encode())
    codex.install(home.parent / "moved")
    assert installed(home, codex)[0]["env"] == {"A": "1"}
    codex.uninstall(home)
    assert config.read_text(encoding="utf-8") == theirs


def test_comments_between_our_tables_stay_where_they_are(home):
    codex.install(home)
    config = home.parent / ".codex" / "config.toml"
    first, last = "# work laptop only\n[projects.b]\nA = '1'\n\n", "\n# colours\n[tui]\nx = true\n"
    config.write_bytes(config.read_bytes() + f"{first}[mcp_servers.wellkept.env]\nA = '1'\n{last}".encode())
    codex.uninstall(home)
    assert config.read_text(encoding="utf-8") == first + last


def test_an_upgrade_leaves_a_comment_with_the_next_table(home):
    theirs = "\n# colours\n[tui]\nx = true\n"
    ours = "[mcp_servers.wellkept]\ncommand = 'python'\nargs = ['-m', 'wellkept', 'mcp', '--home', 'old']\n"
    write(home, {".codex/config.toml": ours + "default_tools_approval_mode = 'prompt'\n" + theirs})
    codex.install(home)
    assert read(home, codex)[".codex/config.toml"].endswith(theirs)
    assert (
        installed(home, codex)[0].items()
        >= (codex.server | {"default_tools_approval_mode": "prompt"}).items()
    )


def test_a_server_of_the_same_name_written_by_hand_stays(home):
    own = {".claude.json": '{"mcpServers": {"wellkept": {"command": "wellkept", "args": ["mcp"]}}}'}
    write(home, own)
    assert "It stays" in claude_code.install(home)[0]
    claude_code.uninstall(home)
    assert (home.parent / ".claude.json").read_text(encoding="utf-8") == own[".claude.json"]


@pytest.mark.parametrize(
    ("host", "name", "text", "cause"),
    [
        (claude_code, ".claude/settings.json", '{\n"a": 1,,\n}', "line 2"),
        (claude_code, ".claude/settings.json", '{"hooks": {"SessionStart": {}}}', "hooks.SessionStart"),
        (claude_code, ".claude.json", '{"big": 1e999}', "Out of range"),
        (claude_code, ".claude.json", "[]", "wrong kind"),
        (codex, ".codex/config.toml", "a = 1\nb =\n", "line 2"),
        (codex, ".codex/config.toml", "mcp_servers = {a = {}}\n", "[mcp_servers.NAME]"),
    ],
)
def test_a_file_that_cannot_be_edited_is_named_and_nothing_changes(home, host, name, text, cause):
    write(home, {name: text})
    with pytest.raises(WellkeptError) as raised:
        host.install(home)
    assert cause in raised.value.message and name.rpartition("/")[2] in raised.value.message
    assert [path.read_text("utf-8") for path in home.parent.rglob("*") if path.is_file()] == [text]


def test_the_hosts_own_variables_move_their_files(home, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "moved"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "moved"))
    claude_code.install(home)
    codex.install(home)
    names = {path.name for path in (tmp_path / "moved").iterdir()}
    assert names == {".claude.json", "settings.json", "config.toml", "hooks.json", "skills"}
    monkeypatch.delenv("CODEX_HOME")  # as for the server that Codex starts
    assert folders.as_installed(home, "codex") == tmp_path / "moved"


@running_hooks
def test_every_folder_is_checked_refreshed_and_cleaned_without_its_variable(
    wellkept, home, host, monkeypatch
):
    work = home.parent / "work"
    write(home, {"work/settings.json": '{\n  "autoMemoryEnabled": true\n}\n'})
    before = files_in(home.parent)
    wellkept("install", host.name, "--yes")
    monkeypatch.setenv(host.variable, str(work))
    wellkept("install", host.name, "--yes")
    monkeypatch.delenv(host.variable)
    (work / host.files()[0].path.name).unlink()
    findings = wellkept("doctor", "--json", status=1).json["findings"]
    [mend] = [finding["mend"] for finding in findings if finding["level"] == "action"]
    assert mend == shell_line("wellkept", "install", host.name, env={host.variable: str(work)})
    wellkept("install")
    assert wellkept("doctor").out.count("they run") == 2
    wellkept("uninstall")
    assert files_in(home.parent) == before


@pytest.mark.parametrize("is_noted", [True, False])
def test_an_older_record_is_kept_until_its_folder_is_cleaned(wellkept, home, monkeypatch, is_noted):
    work, record = home.parent / "work", install_record(home, "claude-code")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(work))
    wellkept("install", "claude-code", "--yes")
    record.write_text(json.dumps(json.loads(record.read_bytes())["folders"][str(work)]), encoding="utf-8")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    if not is_noted:
        folders.note_of(home, "claude-code").unlink()
        assert "not installed there" in wellkept("uninstall").out
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(work))
    wellkept("uninstall")
    assert files_in(home.parent) == {}


@pytest.mark.parametrize(
    ("host", "variable"), [(claude_code, "CLAUDE_CODE_SESSION_ID"), (codex, "CODEX_THREAD_ID")]
)
def test_a_shell_is_an_agents_while_wellkept_is_installed_in_its_host(home, host, variable, monkeypatch):
    monkeypatch.setenv(variable, "s")
    assert Invoker().shell_of is None
    host.install(home)
    assert (Invoker().shell_of, Invoker().is_host("mcp")) == ((host.name, "s"), host is claude_code)
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    assert not Invoker().is_host("mcp")
    host.uninstall(home)
    assert Invoker().shell_of is None
    monkeypatch.setenv("DSH_SESSION_ID", "d")
    assert (Invoker().shell_of, Invoker().is_host("hook")) == (("dsh", "d"), False)
