"""Installing in Claude Code and Codex."""

import json
import subprocess
import sys
import tomllib

import pytest

from wellkept.errors import WellkeptError
from wellkept.hosts.caller import Invoker
from wellkept.hosts.known import HOSTS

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


@both_hosts
def test_the_doctor_misses_an_entry_or_an_interpreter_that_is_gone(home, host):
    def levels():
        return [finding.level for finding in host.check(home, None)]

    assert levels() == []
    host.install(home)
    assert levels() == ["ok"]
    servers, hooks = read(home, host)
    write(home, {servers: read(home, host)[servers].replace("python", "gone")})
    assert levels() == ["action"]
    host.install(home)
    assert levels() == ["ok"]
    write(home, {hooks: "{}"})
    assert levels() == ["action"]


@both_hosts
def test_what_install_created_goes_again(home, host):
    assert host.uninstall(home) == ["wellkept was not installed there."]
    host.install(home)
    host.install(home)
    host.uninstall(home)
    assert [path for path in home.parent.rglob("*") if path.is_file()] == []


@both_hosts
def test_the_installed_hook_runs_from_an_awkward_home(home, host, workspace, wellkept, monkeypatch):
    awkward = home.parent / "我的 it's $HOME"
    monkeypatch.setenv("DSH_HOME", str(awkward))
    wellkept("add", "用 pnpm")
    host.install(home)
    host.install(awkward)
    monkeypatch.delenv("DSH_HOME")
    server, handler = installed(home, host)
    assert server["args"][-1] == str(awkward)
    assert str(read(home, host)).count("session-start") == 1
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
    assert names == {".claude.json", "settings.json", "config.toml", "hooks.json"}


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
