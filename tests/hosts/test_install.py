"""Installing in Claude Code and Codex."""

import difflib
import json
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellkept.errors import WellkeptError
from wellkept.hosts import claude_code, codex
from wellkept.hosts.caller import agent_session, run_by_agent
from wellkept.hosts.settings import json_text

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


@both_hosts
@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_only_our_lines_come_and_go(home, host, saved_as):
    before = {name: SAVED_AS[saved_as](text) for name, text in FILES[host].items()}
    write(home, before)
    host.install(home)
    after = read(home, host)
    for name in before:
        edits = difflib.SequenceMatcher(None, before[name], after[name], autojunk=False).get_opcodes()
        assert {edit[0] for edit in edits} == {"equal", "insert"}
        assert ("\n" in after[name].replace("\r\n", "")) == (saved_as != "windows")
    assert installed(home, host)[0]["args"][-3:] == ["mcp", "--home", str(home)]
    host.install(home)
    assert read(home, host) == after
    host.uninstall(home)
    assert read(home, host) == before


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
def test_a_shell_is_an_agents_while_wellkept_is_installed_in_its_host(home, host, variable):
    assert agent_session({"DSH_SESSION_ID": "d"}, home) == "d"
    assert agent_session({variable: "s"}, home) is None
    host.install(home)
    assert (agent_session({variable: "s"}, home), agent_session({}, home)) == ("s", None)
    assert run_by_agent({variable: "s"}, home) == (host is codex)
    assert run_by_agent({variable: "s", "CLAUDE_CODE_CHILD_SESSION": "1"}, home)
    host.uninstall(home)
    assert agent_session({variable: "s"}, home) is None


JSON = st.recursive(
    st.none() | st.integers() | st.text('{}[],:"\\ \n中', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab}"), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from("abc"), JSON), JSON, st.sampled_from([None, 0, 2, "\t"]))
def test_json_edits_mean_what_they_say_and_reverse_exactly(document, value, indent):
    text = json.dumps(document, indent=indent)
    added = json_text.put(text, ["new"], value)
    assert json.loads(added) == {**document, "new": value}
    assert json_text.remove(added, ["new"]) == text
    for key in document:
        assert json.loads(json_text.put(text, [key], value)) == {**document, key: value}
        assert json.loads(json_text.remove(text, [key])) == {k: v for k, v in document.items() if k != key}
