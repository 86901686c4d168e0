"""What the person is told of missing files, and what a purge leaves."""

import json
import uuid

import pytest

from tests.checks import file_of, files_holding
from tests.rules.credentials import made_up_key
from wellkept.hosts.caller import install_record

MARK = "Quokkas eat marmalade"


def test_missing_files_are_mentioned_until_they_are_settled(wellkept, owner, open_memory, other_workspace):
    facts = [owner.add(text) for text in ("one", "two")]
    facts.append(open_memory(workspace=other_workspace).add("three"))
    for file in [file_of(owner.everywhere(), fact) for fact in facts]:
        file.unlink()
    told = wellkept("budgets").err
    assert "no model gets: 2" in told and "other workspaces: 1" in told
    assert "missing" not in wellkept("list", agent="s").err
    assert "no model gets: 2" in wellkept("hook", "session-start", stdin="{}").json["systemMessage"]
    assert "wellkept missing" in wellkept("doctor", status=1).out
    assert "wellkept restore" in wellkept("get", facts[0].id, status=1).err
    assert {each["text"] for each in wellkept("missing", "--json").json} == {"one", "two"}
    assert "Removed" in wellkept("missing", "confirm", facts[0].short_id).out
    settled = wellkept("missing", "restore", "--all-workspaces")
    assert (settled.out.count("Restored"), settled.err) == (2, "")
    assert "decided by you" not in wellkept("log", "--all-workspaces", facts[1].id).out


def test_purge_erases_our_drafts_and_names_other_programs_copies(wellkept, editor, open_memory, owner, home):
    fact, other, session = owner.add(MARK), owner.add("Likes tea"), str(uuid.uuid4())
    open_memory(session=session).snapshot()
    for entry, old in ((fact, MARK), (other, "Likes tea")):
        editor((old, made_up_key()))
        wellkept("edit", entry.id, status=1)
    file, user = file_of(owner, fact), home.parent
    copies = {
        file.with_name(f"{file.name}~"): file.read_bytes(),
        file.with_name(".notes.swp"): b"b0VIM\0\0" + MARK.encode() + b"\0",
        owner.vault / ".trash" / "old.md": MARK.encode(),
        owner.vault / ".stversions" / "projects" / "x~20270101.md": file.read_bytes(),
        file.with_name(f".{file.name}.icloud"): b"bplist",
        user / ".claude" / "projects" / "shop" / f"{session}.jsonl": b"{}",
        user / ".codex" / "sessions" / "2027" / "01" / "02" / f"rollout-2027-01-02-{session}.jsonl": b"{}",
    }
    innocent = owner.vault / ".trash" / "innocent.md"
    for path, content in (copies | {innocent: b"Something else"}).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    told = wellkept("purge", fact.id, "--yes").out
    assert [path for path in (*copies, innocent) if str(path) in told] == list(copies)
    assert set(files_holding(home, "quokka")) <= set(copies)
    [kept] = (home / "wellkept" / "drafts").glob("*/entry.md")
    assert other.id in kept.read_text(encoding="utf-8")


@pytest.fixture(params=["claude-code", "codex"])
def agents_shell(request, home, monkeypatch, open_memory, owner, other_workspace):
    """The shell of a session in `workspace` that has been shown a fact, which is returned."""
    open_memory(workspace=other_workspace).add("Private to the blog")
    fact = owner.add("Likes tea")
    open_memory(session="s1").snapshot()
    install_record(home, request.param).parent.mkdir()
    install_record(home, request.param).touch()
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    monkeypatch.setenv("CODEX_THREAD_ID" if request.param == "codex" else "CLAUDE_CODE_SESSION_ID", "s1")
    return fact


@pytest.mark.parametrize("purged", [False, True])
def test_no_way_leads_from_an_agents_shell_to_another_workspace(
    wellkept, agents_shell, owner, workspace, other_workspace, monkeypatch, purged
):
    if purged:
        owner.purge(agents_shell.id)

    def hook(*words, **event):
        return wellkept("hook", "session-start", *words, stdin=json.dumps(event)).out

    answers = [hook("--workspace", other_workspace), hook(cwd=str(other_workspace), session_id="s1")]
    monkeypatch.chdir(other_workspace)
    answers += [
        hook(session_id="made-up"),
        wellkept("list", status=1).err,
        wellkept("snapshot", status=1).err,
    ]
    assert all("Other workspaces are closed" in answer and "Private" not in answer for answer in answers)
    monkeypatch.chdir(workspace)
    assert ("Likes tea" in hook(session_id="s1", cwd=str(workspace))) != purged
