import json
import zipfile
from contextlib import closing

import pytest

from tests.formats import sources
from tests.formats.sources import MARCH, places, read, texts, write, write_json
from tests.platforms import needs_links
from tests.rules.credentials import made_up_key
from wellkept.errors import WellkeptError
from wellkept.formats import catalogue
from wellkept.formats.database_copy import open_copy
from wellkept.formats.reading import Options


def drafts(reading):
    return [found.draft for found in reading.candidates]


@pytest.mark.parametrize(("make", "name", "count"), sources.EVERY_FORMAT)
def test_each_format_is_recognised(tmp_path, make, name, count):
    format, reading = catalogue.read(make(tmp_path), None, Options())
    assert (format.name, len(reading.candidates), reading.problems) == (name, count, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("make", [row[0] for row in sources.EVERY_FORMAT[1:]])
def test_files_saved_on_windows_read_the_same(tmp_path, make, encoding):
    source = make(tmp_path)
    clean = [(found.draft.title, found.draft.text, found.place) for found in read(source).candidates]
    for path in filter(lambda path: path.is_file(), [source, *source.rglob("*")]):
        path.write_text(path.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert [(found.draft.title, found.draft.text, found.place) for found in read(source).candidates] == clean


@pytest.mark.parametrize("schema", [1, 2, 3, 4])
def test_every_memento_schema_keeps_scope_and_dates(tmp_path, schema):
    reading = read(sources.memento_database(tmp_path / "old", schema))
    found = [(draft.scope, draft.project_path, draft.created_at, draft.pinned) for draft in drafts(reading)]
    assert found == [("workspace", "/srv/shop", MARCH, True), ("user-global", None, MARCH, True)]
    assert len(reading.remarks) == (schema >= 2)


def test_rows_in_a_running_mementos_log_are_seen_and_its_folder_is_untouched(tmp_path):
    folder = tmp_path / "dsh-memento"

    def state():
        return folder.stat().st_mtime_ns, {path.name: path.read_bytes() for path in folder.iterdir()}

    with closing(sources.open_memento_database(folder / "memory.db")) as db:
        sources.insert_row(db, 1, "Only in the log", tags='["a"]', agent_key="reviewer", recall_count=3)
        sources.insert_row(db, 2, "Bad tags", tags="[oops")
        before = state()
        assert b"Only in the log" not in before[1]["memory.db"]
        reading = read(folder)
        assert state() == before
    [draft] = drafts(reading)
    assert (draft.text, draft.tags, draft.preset, draft.recall_count) == (
        "Only in the log",
        ("a",),
        "reviewer",
        3,
    )
    assert places(reading.problems) == [("memory.db", 2)]


def test_no_copy_of_a_database_is_on_disk_while_it_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    path = tmp_path / "dsh-memento" / "memory.db"
    with closing(sources.open_memento_database(path)) as running:
        sources.insert_row(running, 1, "Only in the log")
        before = set(tmp_path.rglob("*"))
        with open_copy(path) as copy:
            assert copy.execute("SELECT text FROM entries").get == "Only in the log"
            assert set(tmp_path.rglob("*")) == before


def test_a_newer_or_damaged_database_is_refused(tmp_path):
    with pytest.raises(WellkeptError, match="schema version is 5"):
        read(sources.memento_database(tmp_path / "fork", 5))
    path = sources.memento_database(tmp_path / "cut")
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(WellkeptError, match="damaged"):
        read(path)


def test_a_bad_json_record_is_named_by_line_and_never_quoted(tmp_path):
    good, bad = sources.memento_entry(1, "Fine"), sources.memento_entry(2, "Bad", track=made_up_key())
    path = sources.memento_export(tmp_path, good, bad, good)
    reading = read(path)
    line = path.read_text(encoding="utf-8").split("\n").index(f'      "id": "{sources.IDS[2]}",')
    assert texts(reading) == ["Fine", "Fine"]
    assert [str(problem) for problem in reading.problems] == [
        f"export.json:{line}: Its `track` has a value that is not allowed there."
    ]


def test_broken_json_is_refused_with_its_line(tmp_path):
    with pytest.raises(WellkeptError, match=r"a\.json:3: It is not valid JSON"):
        read(write(tmp_path / "a.json", '{"results": [\n{"memory": "a"},\n{oops}\n]}'))


def test_a_vault_keeps_ids_projects_and_its_archive(tmp_path):
    tone, deploys, old = drafts(read(sources.lite_vault(tmp_path)))
    assert (tone.id, tone.scope, tone.tags, tone.confidence) == (
        "20260301-1700-aa01",
        "user-global",
        ("no",),
        "high",
    )
    assert (deploys.project_path, deploys.created_at, deploys.archived_at) == ("/srv/shop", MARCH, None)
    assert old.project_path == "/srv/shop" and old.archived_at


def test_a_vault_files_folder_decides_its_scope(tmp_path):
    vault = sources.lite_vault(tmp_path)
    [project] = (vault / "projects").iterdir()
    write(project / "x.md", sources.lite_file("x", "Says global", "But is not."))
    write(vault / "projects/0123456789ab/y.md", "Of no known project")
    reading = read(vault)
    assert [draft.project_path for draft in drafts(reading) if draft.id == "x"] == ["/srv/shop"]
    assert places(reading.problems) == [("projects/0123456789ab/y.md", None)]


def test_instructions_keep_the_words_that_give_them_meaning(tmp_path):
    assert texts(read(sources.claude_md(tmp_path))) == [
        "Shop:\nThe storefront and its API.",
        "Shop / Never:\n- Push to main\n- Edit generated files\n  - such as `schema.ts`",
        "Shop / 测试：\n部署前先跑测试：\n\n```sh\n# every package\nmake test\n```\n\n"
        "Avoid these:\n\n- moment\n- lodash",
    ]


def test_only_the_personal_instruction_file_is_global(tmp_path, home):
    text = "## user/user-global\n\n- Be brief"
    personal, project = (
        write(home.parent / ".claude/CLAUDE.md", text),
        write(tmp_path / ".claude/CLAUDE.md", text),
    )
    assert [drafts(read(path))[0].scope for path in (personal, project)] == ["user-global", "workspace"]


@needs_links
def test_includes_are_followed_once_and_only_within_the_project(tmp_path, workspace):
    write(tmp_path / "private.md", "Outside")
    write(workspace / "AGENTS.md", "Inside\n\n@CLAUDE.md")
    (workspace / "link.md").symlink_to(tmp_path / "private.md")
    text = "@AGENTS.md\n\n@../private.md\n\n@link.md\n\n@missing.md\n\nType `@AGENTS.md` there"
    reading = read(write(workspace / "CLAUDE.md", text))
    assert texts(reading) == [text, "Inside\n\n@CLAUDE.md"]
    assert places(reading.remarks) == [("CLAUDE.md", 3), ("CLAUDE.md", 5)]
    assert places(reading.dead_links) == [("CLAUDE.md", 7)]


def test_auto_memory_gives_notes_and_keeps_its_index_in_the_prompt(tmp_path):
    folder = sources.claude_memory(tmp_path)
    reading = read(folder, workspace="/srv/shop")
    index, note = drafts(reading)
    assert index.pinned
    assert (
        index.text == "Memory index / Work:\n- Tests — real ones\n- [Gone](gone.md) — CI is slow\n- Uses pnpm"
    )
    assert (note.title, note.track, note.scope, note.updated_at) == (
        "Tests",
        "user",
        "workspace",
        MARCH,
    )
    assert note.text.startswith("Never mock it\n\n**Why:**")
    assert (places(reading.dead_links), reading.remarks) == ([("MEMORY.md", 6), ("tests.md", 9)], [])
    assert drafts(read(folder / "MEMORY.md")) == drafts(reading)
    assert "another project" in read(folder, workspace="/srv/blog").remarks[0].reason


def test_an_index_of_one_item_is_stored_without_its_bullet(tmp_path):
    sources.write(tmp_path / "tests.md", "Never mock it")
    index = sources.write(tmp_path / "MEMORY.md", "- [Tests](tests.md) — real ones\n")
    assert [draft.text for draft in drafts(read(index))] == ["Tests — real ones", "Never mock it"]


def test_hermes_splits_at_delimiter_lines_only(tmp_path):
    assert [(draft.track, draft.scope, draft.text) for draft in drafts(read(sources.hermes(tmp_path)))] == [
        ("agent", "user-global", "Runs Debian"),
        ("agent", "user-global", "See § 4 of the licence,\nthen ask"),
        ("user", "user-global", "喜欢简短的回答"),
    ]


def test_mem0_keeps_categories_dates_and_projects(tmp_path):
    reading = read(sources.mem0(tmp_path))
    person, project = drafts(reading)
    assert (person.scope, person.tags, person.created_at) == ("user-global", ("food",), MARCH)
    assert (project.scope, len(reading.remarks)) == ("workspace", 1)


def test_mem0_pages_arrays_and_backups(tmp_path):
    page = read(write_json(tmp_path / "page.json", {"next": "page-2", "results": [{"memory": "A"}]}))
    assert "one page" in page.remarks[0].reason
    assert texts(read('[{"memory": "A"}]')) == texts(read('{"facts": [{"memory": "A"}]}', "mem0")) == ["A"]
    rows = [
        {"content": "Kept", "state": "active", "app_id": "editor"},
        {"content": "Not", "state": "deleted"},
    ]
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as backup:
        backup.writestr("memories.json", json.dumps({"memories": rows}))
    assert [(draft.text, draft.scope) for draft in drafts(read(tmp_path / "backup.zip"))] == [
        ("Kept", "user-global")
    ]


@pytest.mark.parametrize("adapter", ["hermes-memory-md", "claude-code-memory-md"])
def test_mementos_markdown_adapters_take_inline_json(adapter):
    assert texts(read(json.dumps({"text": "- One\n- Two"}), adapter)) == ["One", "Two"]


def test_a_graph_loses_only_its_bad_lines_and_secret_observations(tmp_path):
    path = sources.knowledge_graph(tmp_path)
    more = [
        '{"type":"entity","name":"Raced"}trailing',
        json.dumps({"type": "entity", "name": "Shop", "observations": [made_up_key(), "Has CI"]}),
        json.dumps({"type": "relation", "from": "Postgres", "to": "Nobody", "relationType": "is run by"}),
    ]
    reading = read(write(path, "\n".join([path.read_text(encoding="utf-8"), *more])))
    assert texts(reading)[0] == "- Uses pnpm\n- 周五不发布\n- Has CI\n- Shop stores orders in Postgres"
    lines = [problem.line for problem in reading.problems + reading.secrets + reading.dead_links]
    assert lines == [4, 5, 6]


def test_notes_keep_titles_tags_and_dates_and_dead_links_are_found(tmp_path):
    reading = read(sources.notes(tmp_path))
    releases, backups = drafts(reading)
    assert (releases.title, releases.tags, releases.created_at) == ("Releases", ("ops", "git"), MARCH)
    assert (backups.title, backups.scope) == ("Backups", "workspace")
    assert [str(link) for link in reading.dead_links] == ["ops/releases.md:6: There is no plan.md."]


def test_what_does_not_fit_is_kept_and_remarked_on(tmp_path):
    title = "A long title " * 10
    write(tmp_path / "n/a.md", f"---\ntitle: {title}\ntags: [{'t' * 40}]\ndate: 01/02/2026\n---\nBody")
    write(tmp_path / "n/b.md", "---\ndescription: [not yaml\n---\nStill wanted")
    reading = read(tmp_path / "n")
    assert texts(reading)[0] == f"{title.strip()}\n\nBody\n\ndate: 01/02/2026"
    assert "Still wanted" in texts(reading)[1]
    assert places(reading.remarks) == [("a.md", 4), ("a.md", None), ("b.md", 3)]


def test_a_secret_is_named_by_its_own_line(tmp_path):
    write(tmp_path / "n/a.md", f"---\ntitle: A\n---\n\nOne\nTwo {made_up_key()}\n")
    write(tmp_path / "n/b.md", f"---\ntags: [{made_up_key()}]\n---\nIn a tag that would be cut")
    write(tmp_path / f"n/{made_up_key()}.md", "In the name")
    reading = read(tmp_path / "n")
    assert (reading.candidates, len(reading.secrets), reading.secrets[0].line) == ([], 3, 6)
    assert made_up_key()[4:12] not in str(reading.secrets + reading.remarks)


def test_an_auto_memory_folder_with_a_user_file_is_not_taken_for_hermes(tmp_path):
    write(tmp_path / "memory/MEMORY.md", "- [Role](USER.md) — who they are")
    write(tmp_path / "memory/USER.md", "Maintains the shop")
    assert [draft.scope for draft in drafts(read(tmp_path / "memory"))] == ["workspace"] * 2


def test_keywords_in_any_case_and_nulls_are_understood(tmp_path):
    record = sources.memento_entry(1, "A", track=" Agent", scope="WORKSPACE", recallCount=None)
    [draft] = drafts(read(sources.memento_export(tmp_path, record)))
    assert (draft.track, draft.scope, draft.recall_count) == ("agent", "workspace", 0)


def test_a_graph_may_be_an_array_or_a_tools_answer(tmp_path):
    path = sources.knowledge_graph(tmp_path)
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n")]
    bare = [{key: value for key, value in row.items() if key != "type"} for row in rows]
    for other in (rows, {"entities": bare[:2], "relations": bare[2:]}):
        assert drafts(read(write_json(tmp_path / "other.json", other))) == drafts(read(path))


def test_a_wide_space_after_a_mark_still_makes_a_list(tmp_path):
    path = write(tmp_path / "AGENTS.md", "##\u3000禁止\n-\u3000直接推送\n-\xa0跳过测试")
    [found] = read(path).candidates
    assert (found.section.headings, len(found.section.statements)) == (("禁止",), 2)


def test_a_statement_written_as_a_heading_or_a_link_definition_is_not_lost(tmp_path):
    path = write(tmp_path / "AGENTS.md", "[guide]: docs/guide.md\n\n## Notes\n\n## Always run the linter")
    assert texts(read(path)) == ["[guide]: docs/guide.md", "Notes", "Always run the linter"]
