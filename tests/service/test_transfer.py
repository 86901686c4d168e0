import json
import re
from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from tests.formats import sources
from tests.formats.sources import MARCH, memento_entry, write
from tests.platforms import WINDOWS
from tests.rules.credentials import made_up_key
from wellkept.errors import WellkeptError
from wellkept.model import Caller, Draft
from wellkept.service.memory import Memory
from wellkept.service.transfer.exporting import export_memory, export_to_file
from wellkept.service.transfer.importing import import_memory, importable
from wellkept.views.transfer import import_text


@pytest.fixture
def open_memory(home, workspace):
    """By default as the owner at a terminal."""
    with ExitStack() as opened:

        def open_memory(home=home, kind="person", roams=True, preset="", **options):
            caller = Caller(kind=kind, workspace=str(workspace), roams=roams, preset=preset)
            return opened.enter_context(Memory(home, caller=caller, **options))

        yield open_memory


def everything(memory):
    reach = memory.everywhere()
    entries = reach.list().entries + reach.list(archived=True).entries
    return sorted((replace(entry, path="", digest="") for entry in entries), key=lambda entry: entry.id)


@pytest.mark.parametrize(("make", "name", "count"), sources.EVERY_FORMAT)
def test_an_import_is_one_change_adds_nothing_twice_and_is_undone_whole(
    open_memory, tmp_path, make, name, count
):
    memory, source = open_memory(), make(tmp_path / "source")
    first = import_memory(memory, source)
    assert (first.format, first.new, len(everything(memory))) == (name, count, count)
    again = import_memory(memory, source)
    assert (again.new, len(again.duplicates), again.change_id) == (0, count, None)
    memory.undo(first.change_id)
    assert everything(memory) == []
    assert import_memory(memory, source).new == count
    assert memory.verify() == []


def test_scope_preset_tags_and_dates_survive(open_memory, tmp_path):
    memory = open_memory()
    import_memory(memory, sources.memento_export(tmp_path))
    assert [
        (entry.id, entry.project_path, entry.preset, entry.tags, entry.created_at, entry.updated_at)
        for entry in everything(memory)
    ] == [
        (sources.IDS[1], "", "", ("style",), MARCH, MARCH + 1000),
        (sources.IDS[2], "/srv/shop", "reviewer", (), MARCH, MARCH + 1000),
    ]
    assert memory.list().total == 1


def test_the_scope_option_never_moves_memory_that_names_its_project(open_memory, tmp_path):
    memory = open_memory()
    for make in (sources.memento_export, sources.lite_vault, sources.mem0):
        report = import_memory(memory, make(tmp_path), scope="user-global")
        assert any(entry.scope == "workspace" for entry in report.entries)


def test_what_was_edited_or_forgotten_since_is_not_imported_again(open_memory, tmp_path):
    memory, source = open_memory(), sources.memento_export(tmp_path)
    import_memory(memory, source)
    memory.update(sources.IDS[1], body="Answers in English")
    memory.everywhere().forget(sources.IDS[2])
    report = import_memory(memory, source)
    assert report.new == 0
    assert ["differs" in report.duplicates[0].reason, "forgotten" in report.duplicates[1].reason] == [
        True,
        True,
    ]


@pytest.mark.parametrize(("heading", "limit"), [("## agent/workspace", 24), ("", 31)])
def test_facts_beyond_the_budget_become_notes(open_memory, workspace, heading, limit):
    memory = open_memory(config={"budgets": {"agent": {"workspace": limit}}})
    memory.add("12345678", track="agent")
    source = write(workspace / "AGENTS.md", f"{heading}\n- Use pnpm\n- Use pytest\n- Use 😀😀\n- Use pnpm")
    report = import_memory(memory, source)
    assert [(entry.text, entry.pinned) for entry in report.entries] == [
        ("Use pnpm", True),
        ("Use pytest", False),
        ("Use 😀😀", True),
    ]
    assert sources.places(report.over_budget + report.duplicates) == [("AGENTS.md", 3), ("AGENTS.md", 5)]
    assert (import_memory(memory, source).new, memory.verify()) == (0, [])


def test_a_secret_reaches_no_byte_that_is_kept_or_shown(open_memory, home, workspace):
    memory = open_memory()
    report = import_memory(
        memory, write(workspace / "CLAUDE.md", f"- Uses pnpm\n- Log in with {made_up_key()}")
    )
    assert (report.new, sources.places(report.secrets)) == (1, [("CLAUDE.md", 2)])
    assert made_up_key() not in import_text(report)
    memory.close()
    assert not any(made_up_key().encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_record_that_the_store_would_refuse_spoils_no_other(open_memory, tmp_path):
    local = {"scope": "workspace"}
    records = [
        memento_entry(1, "Global memory is off"),
        memento_entry(2, "NUL \0", **local),
        memento_entry(3, "x" * 1000, **local),
        memento_entry(4, "Odd path", workspaceKey="/a\0", **local),
        memento_entry(5, "Fine", id="../../escape", **local),
    ]
    memory = open_memory(config={"allowGlobalScope": False, "maxFileBytes": 1024})
    report = import_memory(memory, sources.memento_export(tmp_path, *records))
    assert ([entry.text for entry in report.entries], len(report.problems)) == (["Fine"], 4)
    assert all(problem.line for problem in report.problems)
    assert ".." not in report.entries[0].path


def test_a_declined_preview_and_policy_off_store_nothing(open_memory, tmp_path):
    source, previews = sources.notes(tmp_path), []
    for config in ({}, {"writePolicy": "off"}, {"writePolicies": {"source:import": "off"}}):
        with pytest.raises(WellkeptError) as refusal:
            import_memory(open_memory(config=config), source, confirm=previews.append)
        assert refusal.value.code == "WRITE_DENIED"
    assert ([preview.notes for preview in previews], everything(open_memory())) == ([2], [])


def test_an_import_fails_whole_if_the_room_is_gone_after_the_preview(open_memory, workspace):
    memory = open_memory(config={"budgets": {"agent": {"workspace": 10}}})
    source = write(workspace / "AGENTS.md", "- short\n- too long to be a fact")
    with pytest.raises(WellkeptError, match="no room"):
        import_memory(memory, source, confirm=lambda _preview: bool(memory.add("meanwhile", track="agent")))
    assert [entry.text for entry in everything(memory)] == ["meanwhile"]


def test_an_agents_import_is_one_question_and_stays_within_its_reach(open_memory, tmp_path, workspace):
    asked = []
    agent = open_memory(kind="agent", roams=False, preset="coder", approver=lambda ask: not asked.append(ask))
    records = [
        memento_entry(1, "Here", scope="workspace", workspaceKey=str(workspace)),
        memento_entry(2, "Everywhere"),
        memento_entry(3, "Foreign workspace", scope="workspace"),
        memento_entry(4, "Foreign preset", agentKey="reviewer"),
    ]
    report = import_memory(agent, sources.memento_export(tmp_path, *records))
    assert (report.new, report.out_of_reach, len(asked)) == (2, 2, 1)
    assert "Foreign" not in f"{report} {asked[0]}"


def test_an_unattended_agents_import_waits_as_one_proposal(open_memory, tmp_path):
    owner = open_memory()
    with pytest.raises(WellkeptError, match="inbox"):
        import_memory(open_memory(kind="agent", roams=False), sources.notes(tmp_path))
    [proposal] = owner.inbox()
    assert everything(owner) == []
    assert len(owner.approve(proposal.id).entries) == 2


def test_the_slash_command_places_other_workspaces_entries_without_showing_them(open_memory, tmp_path):
    vault = sources.lite_vault(tmp_path)
    for _attempt in range(2):
        report = import_memory(open_memory(roams=False), f'"{vault}"')
        assert not re.search("(?i)deploys|周五|old.port|8080|srv/shop", f"{report} {import_text(report)}")
    assert len(everything(open_memory())) == 3


def test_the_vault_in_use_is_no_source(open_memory, home, other_workspace):
    memory = open_memory()
    memory.seed([Draft(text="Of the blog", project_path=str(other_workspace))])
    assert import_memory(memory, home, format="markdown").new == 0
    with pytest.raises(WellkeptError, match="in use"):
        import_memory(memory, memory.vault / "projects")


@pytest.fixture
def filled(open_memory, other_workspace, tmp_path):
    memory = open_memory()
    import_memory(memory, sources.lite_vault(tmp_path, "c:/Work/Demo"))
    memory.add("Prefers pnpm\n\n---\nid: no 😀", tags=["工具", "on"])
    for _time in range(2):
        memory.forget(memory.add("Forgotten twice").id)
    memory.save("A: title", "Body", scope="user-global", track="user", confidence="low")
    private = Draft(text="Of the blog", pinned=True, project_path=str(other_workspace), preset="writer")
    memory.seed([replace(private, session="s1", recall_count=2, last_recalled=MARCH)])
    memory.pin("20260301-1700-aa01")
    return memory


def test_our_export_loses_nothing(filled, open_memory, tmp_path):
    copy = open_memory(tmp_path / "second-home")
    report = import_memory(copy, export_to_file(filled).path)
    assert (report.new, report.archived) == (8, 3)
    assert everything(copy) == everything(filled)


def test_mementos_export_keeps_to_its_schema(filled, open_memory, tmp_path):
    export = export_memory(filled, "memory-export-v1")
    document = json.loads(export.text)
    assert list(document) == ["plugin", "schema", "exportedAt", "budgets", "entries"]
    assert [list(row) for row in document["budgets"]] == [["track", "scope", "used", "limit"]] * 4
    for entry in document["entries"]:
        assert set(entry) == {*memento_entry(1, ""), "sessionId"}
        assert re.fullmatch(r"\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}", entry["id"])
        assert type(entry["createdAt"]) is int
    assert (export.count, export.remarks[-1][-2:]) == (3, "2.")
    assert import_memory(open_memory(tmp_path / "second-home"), export.text).facts == 3


@pytest.mark.parametrize(
    ("format", "count"), [("mem0", 5), ("hermes-memory-md", 3), ("claude-code-memory-md", 3)]
)
def test_adapter_exports_come_back_without_widening(filled, open_memory, tmp_path, format, count):
    export = export_to_file(filled, format)
    report = import_memory(open_memory(tmp_path / "second-home"), export.path, format=format)
    assert export.count == report.new == count
    assert {entry.text for entry in report.entries if entry.scope == "user-global"} <= {"Be brief.", "Body"}


@pytest.mark.parametrize("format", ["claude-md", "hermes"])
def test_markdown_exports_keep_line_breaks(open_memory, tmp_path, format):
    texts = [
        "Clean up:\ncd build\nrm -rf *",
        "Steps\n\n# no heading\n- one\n    - two\n\n```sh\n\tmake\n```",
        "An open fence\n```\n§\n---",
        "- 先备份\n<!-- 再删除 -->\n@AGENTS.md",
    ]
    memory = open_memory()
    for text in texts:
        memory.add(text)
    export = export_to_file(memory, format)
    assert "- Clean up:\n  cd build\n  rm -rf *\n" in export.text
    report = import_memory(open_memory(tmp_path / "second-home"), export.path, format=format)
    assert [entry.text for entry in report.entries] == texts


def test_an_agent_exports_only_what_it_sees_and_a_persons_file_holds_all(filled, open_memory):
    assert "Of the blog" not in export_to_file(open_memory(kind="agent", roams=False)).text
    path = export_to_file(open_memory(roams=False)).path
    assert "Of the blog" in path.read_text(encoding="utf-8")
    assert WINDOWS or path.stat().st_mode & 0o077 == 0


def test_importable_finds_other_tools_usual_places(home, workspace):
    assert importable(home, workspace) == []
    found = [
        sources.memento_database(home / "dsh-memento"),
        sources.hermes(home.parent / ".hermes"),
        sources.claude_md(workspace),
    ]
    assert importable(home, workspace) == found
