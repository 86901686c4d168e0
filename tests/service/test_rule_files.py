"""What a host loads by itself is not given again. tests/hosts and tests/dsh check this on the real ones."""

import os

import pytest

from wellkept.errors import WellkeptError
from wellkept.model import Draft
from wellkept.rules import wording
from wellkept.service.transfer.importing import import_memory

RULES = "# Shop\n\n## Tooling\n\n- Use pnpm.\n\n## Git\n\nNever:\n\n- Force-push to main\n"


@pytest.fixture
def rules(workspace):
    (workspace / "CLAUDE.md").write_text(RULES, encoding="utf-8")
    return workspace / "CLAUDE.md"


def test_an_imported_file_reaches_only_the_hosts_that_do_not_load_it(owner, open_memory, rules):
    import_memory(owner, rules)
    own = owner.add("Likes tea")
    for host, count in (("claude-code", 0), ("dsh", 0), ("codex", 1), ("", 1)):
        text = open_memory(host=host, session=f"in-{host}").snapshot()
        assert [text.count(each) for each in ("pnpm", "Force-push", "Likes tea")] == [count, count, 1]
    row = next(row for row in owner.log() if row.event.session == "in-dsh")
    assert (row.event.shown, "in-rule-files" in row.event.detail) == ((own.id,), True)
    assert "pnpm" in owner.snapshot()


LAYOUTS = {
    "no heading": {".claude/rules/style.md": "- Use pnpm.\n- Use ruff.\n"},
    "a description": {".claude/rules/style.md": '---\ndescription: "House style"\n---\n- Use pnpm.\n'},
    "before a heading": {".claude/rules/old.md": "Use pnpm.\n\n## Lint\n\nUse ruff.\n"},
    "a subfolder": {".claude/rules/backend/api.md": "\ufeff# API\r\n\r\n- Use pnpm.\r\n"},
    "included": {
        "CLAUDE.md": "# Proj\n\n## Docs\n\nFollow these:\n\n@docs/x.md\n",
        "docs/x.md": "# X\n\n- Use pnpm.\n",
    },
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_an_import_comes_back_only_when_its_file_changes_and_that_is_told(
    owner, open_memory, workspace, files
):
    def start(session):
        text = open_memory(host="claude-code", session=session).snapshot()
        return "pnpm" in text, owner.notices()

    write(workspace, files)
    source, *_rest, changed = *files, *files
    import_memory(owner, source)
    assert start("imported") == (False, [])
    for word in ("yarn", "bun"):
        write(workspace, {changed: files[changed].replace("pnpm", word)})
        is_back, [told] = start(word)
        assert is_back and told.replace("\\", "/") == (
            f"{changed} has changed since it was imported. "
            f"`wellkept import {source}` proposes the difference."
        )
        assert start(f"{word} again") == (True, [])
    import_memory(owner, source)
    assert start("imported again") == (False, [])


def test_an_import_that_was_edited_here_is_given_and_is_no_news(owner, open_memory, workspace):
    write(workspace, LAYOUTS["no heading"])
    [fact] = import_memory(owner, ".claude/rules").entries
    owner.replace(fact.text, "Use black.", track=fact.track)
    assert "black" in open_memory(host="claude-code").snapshot() and owner.notices() == []


@pytest.mark.parametrize(("heading", "is_given"), [("Windows", True), ("Rules", False)])
def test_a_file_stands_under_the_heading_that_includes_it(owner, open_memory, workspace, heading, is_given):
    write(workspace, {"CLAUDE.md": f"# Shop\n\n## {heading}\n\n@x.md\n", "x.md": "- Use pnpm.\n"})
    owner.add("Use pnpm")
    assert ("pnpm" in open_memory(host="claude-code").snapshot()) == is_given


def test_a_piece_of_the_first_release_is_known_in_a_file_of_its_own_scope(owner, open_memory, workspace):
    write(
        workspace,
        {"CLAUDE.md": "## Frontend\n\n### Packages\n\nWe have chosen.\n\n- Use pnpm.\n- Use tabs.\n"},
    )
    pieces = {"Packages: Use pnpm.": "workspace", "Use tabs.": "user-global"}
    owner.seed(
        [Draft(text=text, scope=scope, pinned=True, source="claude-md") for text, scope in pieces.items()]
    )
    text = open_memory(host="claude-code").snapshot()
    assert "pnpm" not in text and "tabs" in text


def test_the_budget_and_the_count_of_notes_stay_true(owner, open_memory, workspace):
    wanted = [owner.save(f"Lesson {number}", f"Learnt {number}") for number in range(9)]
    texts = [f"Rule number {number}" for number in range(40)]
    owner.seed([Draft(title="Rule", text=text) for text in texts[1:]])
    owner.add(texts[0]), owner.add("Likes tea")
    (workspace / "AGENTS.md").write_text("".join(f"- {text}\n" for text in texts), encoding="utf-8")
    text = open_memory(host="codex").snapshot()
    assert sum(note.title in text for note in wanted) == 8 and "Rule" not in text
    assert "22/2000" in text and "Notes not listed: 1." in text
    assert "stated in AGENTS.md, and so not repeated here: 40." in text


def test_a_session_without_the_files_does_not_inherit_a_text_that_leans_on_them(owner, open_memory, rules):
    owner.add("Use pnpm")
    assert "pnpm" not in open_memory(host="claude-code", session="parent").snapshot()
    assert "pnpm" not in open_memory(host="claude-code", session="child").snapshot(inherit="parent")
    bare = open_memory(host="claude-code", session="bare", has_rule_files=False)
    assert "pnpm" in bare.snapshot(inherit="child")


def test_a_note_is_offered_unless_the_session_started_with_a_file_that_states_it(owner, open_memory, rules):
    note = owner.save("Flaky checkout webhook", "Deduplicate Stripe's events.", paths=["db/**"])

    def offered(agent):
        offers = (
            agent.offer_for_message("why is the checkout webhook flaky?"),
            agent.offer_for_files(["db/a"]),
        )
        return [offer.ids for offer in offers]

    early = open_memory(host="dsh", session="early")
    early.snapshot()
    rules.write_text(note.text, encoding="utf-8")
    started = owner.log(limit=1)[0].event.at / 1000
    os.utime(rules, (started + 1, started + 1))
    assert offered(early) == offered(open_memory(host="codex", session="other")) == [(note.id,)] * 2
    os.utime(rules, (started - 1, started - 1))
    assert offered(early) == [(), ()]


@pytest.mark.parametrize("policy", ["ask", "auto"])
def test_a_proposal_is_answered_with_its_place_and_nobody_is_asked(owner, open_memory, rules, policy):
    asked = []
    agent = open_memory({"writePolicy": policy}, asked.append, host="claude-code")
    for write in (lambda: agent.add("use pnpm"), lambda: agent.save("Package manager", "Use pnpm.")):
        with pytest.raises(WellkeptError) as refused:
            write()
        assert refused.value.code == "ALREADY_STATED"
        assert refused.value.details == {"file": str(rules.resolve()), "line": 5}
    assert (asked, owner.waiting(), owner.list().total) == ([], 0, 0)


def test_what_the_file_does_not_settle_is_still_stored(open_memory, rules):
    agent = open_memory(host="claude-code")
    agent.add("Force-push to main")
    agent.add("Use pnpm", scope="user-global")
    for caller in ({"host": "codex"}, {"host": "dsh", "has_model": False}, {"host": "dsh", "kind": "person"}):
        memory = open_memory(**caller)
        memory.forget(memory.add("Never:\n- Force-push to main").id)
    assert agent.list().total == 2


def test_a_remembered_sentence_that_the_file_states_does_not_wait(owner, open_memory, rules):
    agent = open_memory(host="dsh", session="s1")
    agent.heard("Remember: use pnpm.")
    assert (agent.catch_request(), owner.waiting()) == (False, 0)


@pytest.mark.parametrize("version", ["", "claude-code_2-1-276_harness"])
def test_an_older_claude_code_is_not_taken_to_read_agents_md(owner, open_memory, rules, monkeypatch, version):
    monkeypatch.setenv("AI_AGENT", version)
    rules.rename(rules.with_name("AGENTS.md"))
    owner.add("Use pnpm")
    assert "pnpm" in open_memory(host="claude-code").snapshot()


@pytest.mark.parametrize(
    "data", [RULES.encode("utf-16"), RULES.encode() + b" " * 2**20, None], ids=["utf-16", "huge", "folder"]
)
def test_a_file_that_cannot_be_read_states_nothing(owner, open_memory, workspace, data):
    for name in ("AGENTS.md", "CLAUDE.md"):
        (workspace / name).write_bytes(data) if data else (workspace / name).mkdir()
    owner.add("Use pnpm")
    assert all("pnpm" in open_memory(host=host).snapshot() for host in ("dsh", "codex", "claude-code"))


def test_a_rule_for_some_files_is_no_duplicate_of_the_same_rule_for_others(owner, workspace):
    rule = "---\nglobs: {}/**\n---\nUse pnpm\n"
    files = {"web.mdc": rule.format("web"), "api.mdc": rule.format("api"), "AGENTS.md": "Use pnpm\n"}
    write(workspace, files)
    for name in files:
        import_memory(owner, name)
    assert sorted(each.paths for each in owner.list().entries) == [(), ("api/**",), ("web/**",)]


@pytest.mark.parametrize("lead", ["See the shared rules:", "The backend is old.\n\n## Rules"])
def test_an_included_agents_md_is_the_same_as_that_file_alone(owner, open_memory, workspace, lead):
    write(workspace, {"CLAUDE.md": f"# Backend\n\n{lead}\n\n@AGENTS.md\n", "AGENTS.md": RULES})
    report = import_memory(owner, "CLAUDE.md")
    assert any(lead.partition("\n")[0] in entry.text for entry in report.entries)
    for host in ("claude-code", "codex", "dsh"):
        assert "pnpm" not in open_memory(host=host, session=host).snapshot()
    assert [import_memory(owner, name).changes for name in ("AGENTS.md", "CLAUDE.md")] == [0, 0]


def test_the_files_that_state_one_rule_are_shown_as_a_list(owner, workspace):
    for name in ("CLAUDE.md", "AGENTS.md"):
        write(workspace, {name: "Use pnpm\n"})
        import_memory(owner, name)
    assert [wording.source(each.source) for each in owner.list().entries] == ["AGENTS.md, CLAUDE.md"]
