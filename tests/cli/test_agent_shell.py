"""In an agent's shell the caller is that agent."""

import pytest

from wellkept.hosts.known import HOSTS
from wellkept.model import Caller
from wellkept.service.memory import Memory


def refusal(wellkept, *words):
    return wellkept(*words, "--json", agent="s1", status=1).json["error"]["code"]


@pytest.mark.parametrize("policy", ["ask", "auto"])
def test_writes_are_proposed(wellkept, configure, policy):
    configure(writePolicy=policy)
    assert refusal(wellkept, "add", "Prefers pnpm") == "WRITE_DENIED"
    assert wellkept("list", "--json").json == []
    [proposal] = wellkept("inbox", "--json").json
    assert (proposal["text"], proposal["session"]) == ("Prefers pnpm", "s1")


def test_the_owners_commands_are_refused(wellkept, propose, other_workspace):
    entry = wellkept("add", "Likes tea", "--json").json["id"]
    proposal = propose("Prefers pnpm")
    for words in [
        ("approve", proposal),
        ("approve", "--all"),
        ("dismiss", proposal),
        ("inbox",),
        ("review",),
        ("log",),
        ("verify",),
        ("edit", entry),
        ("purge", entry, "--yes"),
        ("list", "--all-workspaces"),
        ("list", "--workspace", other_workspace),
    ]:
        assert refusal(wellkept, *words) == "OWNER_ONLY", words
    ran = wellkept("list", agent="s1")
    assert "Likes tea" in ran.out and "pnpm" not in ran.out + ran.err


@pytest.mark.parametrize(
    ("shared", "agents_own"), [("DSH_SESSION_ID", "DSH_SHELL"), ("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION")]
)
def test_a_persons_terminal_inside_a_host_is_theirs(wellkept, propose, home, monkeypatch, shared, agents_own):
    HOSTS["claude-code"].install(home)
    propose("Prefers pnpm")
    monkeypatch.setenv(shared, "1")
    wellkept("review", stdin="a\n", status=1)
    with monkeypatch.context() as patch:
        patch.setenv(agents_own, "1")
        refused = wellkept("review", typed="a\n", status=1).err
    assert "`!`" in refused and "terminal of their own" in refused
    wellkept("review", typed="a\n")
    assert "Prefers pnpm" in wellkept("list", typed="").out


def test_the_policy_is_not_shown(wellkept):
    assert "writePolic" not in wellkept("config", agent="s1").out


def test_a_known_session_keeps_its_workspace_and_preset(
    wellkept, home, workspace, other_workspace, monkeypatch
):
    caller = Caller(workspace=str(workspace), preset="coder", session="s1")
    with Memory(home, caller=caller, approver=lambda _request: True) as memory:
        memory.add("Private to the coder")
        memory.snapshot()
    assert "Private" not in wellkept("list", agent="s2").out
    (workspace / "src").mkdir()
    monkeypatch.chdir(workspace / "src")
    assert "Private" in wellkept("list", agent="s1").out
    monkeypatch.chdir(other_workspace)
    assert refusal(wellkept, "list") == "OWNER_ONLY"


def test_a_session_with_no_snapshot_stays_where_it_first_ran(
    wellkept, workspace, other_workspace, monkeypatch
):
    wellkept("add", "Uses pnpm")
    wellkept("list", agent="s")
    (workspace / "sub").mkdir()
    monkeypatch.chdir(workspace / "sub")
    assert "Uses pnpm" in wellkept("list", agent="s").out
    monkeypatch.chdir(other_workspace)
    assert "closed to it" in wellkept("list", agent="s", status=1).err
