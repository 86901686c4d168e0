"""What a rule file puts into the prompt, and what importing it again changes."""

import random
import re

import pytest

from tests.formats.accounting import lost_lines
from tests.formats.sources import write
from tests.rules.credentials import made_up_key
from wellkept import Draft, WellkeptError, export_memory, import_memory
from wellkept.service.client import enter
from wellkept.service.writes import gate
from wellkept.service.writes.planning import Planner, new_plan
from wellkept.views.transfer import import_text

STYLE = "## Style\n- Use 2-space indents\n- Sort imports\n"
GIT = "## Git\n- Squash before merging\n"
PROSE = "".join(f"## Module {n}\n" + f"Module {n} renders a page of the shop. " * 8 + "\n" for n in range(30))


def live(memory):
    return {entry.text: entry.pinned for entry in memory.list().entries}


def counts(report):
    return report.new, len(report.updated), len(report.removed)


@pytest.fixture
def imports(owner, workspace):
    return lambda text, name="AGENTS.md", **more: import_memory(owner, write(workspace / name, text), **more)


@pytest.mark.parametrize(
    "rule", ["- Never touch table {}", "{}. NEVER touch it", "- 严禁修改表 {}", "- **Never do {}**"]
)
def test_rules_come_first_when_the_budget_fills(owner, imports, rule):
    rules = [rule.format(n) for n in range(18)]
    filler = "".join(f"- Page {n} is rendered on the server\n" for n in range(200))
    imports(f"{PROSE}## Details\n{filler}" + "\n".join(rules))
    prompt = owner.snapshot()
    assert [rule for rule in rules if rule not in prompt] == []
    assert prompt.count("Details") <= 2  # the excerpt, and the title of the whole
    assert max(layer.used for layer in owner.budgets()) < 3200


def test_auto_memorys_summaries_stay_in_the_prompt(owner, tmp_path):
    write(tmp_path / "m/MEMORY.md", "- [Commits](feedback_x.md) — never add co-author trailers")
    write(
        tmp_path / "m/feedback_x.md", "---\nname: feedback_x\ntype: feedback\n---\nThey were refused twice."
    )
    import_memory(owner, tmp_path / "m")
    prompt = owner.snapshot()
    assert "- Commits — never add co-author trailers" in prompt and "feedback_x" not in prompt


def test_a_condition_brings_the_rule_with_its_files_only(agent, imports, workspace):
    imports("---\ndescription: SQL\nglobs: **/*.sql\n---\nName every index.", "sql.mdc")
    assert "Name every index" not in agent.snapshot() + agent.offer_for_files([str(workspace / "a.py")]).text
    assert "Name every index" in agent.offer_for_files([str(workspace / "db/a.sql")]).text
    [change] = imports("---\ndescription: SQL\nglobs: db/**\n---\nName every index.", "sql.mdc").updated
    assert agent.get(change.entry.id).paths == ("db/**",)


def test_a_changed_file_gives_an_update_an_addition_and_a_removal(owner, imports):
    style = imports(STYLE + GIT).entries[0]
    before = live(owner)
    report = imports(STYLE.replace("2-", "4-") + "## CI\n- Retry once")
    assert counts(report) == (1, 1, 1)
    assert live(owner) == {"Style:\n- Use 4-space indents\n- Sort imports": True, "CI:\n- Retry once": True}
    assert "4-space" in owner.get(style.id).text
    owner.undo(report.change_id)
    assert (live(owner), counts(imports(STYLE + GIT)), owner.verify()) == (before, (0, 0, 0), [])


def test_a_full_budget_keeps_a_changed_fact_and_takes_a_new_ban(owner, imports):
    imports(STYLE + PROSE)
    owner.add("x" * 400, track="agent")
    assert counts(imports(STYLE.replace("2-space", "four-space") + PROSE + "## Git\nNever rebase.")) == (
        1,
        1,
        0,
    )
    assert "four-space" in owner.snapshot() and "Never rebase" in owner.snapshot()


def test_an_excerpt_follows_its_section(owner, imports):
    long = "## Notes\n- " + "It is a shop. " * 300 + "\n\n"
    imports("## Notes\nNever use npm.")
    for text, facts in (
        (long + "Never use npm.", ["Notes:\nNever use npm."]),
        (long + "Never use yarn.", ["Notes:\nNever use yarn."]),
        ("## Notes\nNever use yarn.", ["Notes:\nNever use yarn."]),
        (GIT, ["Git:\n- Squash before merging"]),
    ):
        imports(text)
        assert [text for text, pinned in live(owner).items() if pinned] == facts
        assert (len(live(owner)), imports(text).changes) == (1 + text.startswith(long), 0)


def test_what_the_person_did_to_an_entry_stands(owner, imports):
    style, git, tests = imports(STYLE + GIT + "## Tests\n- Use pytest").entries
    owner.update(style.id, body="Tabs, whatever the file says")
    owner.unpin(git.id)
    owner.forget(tests.id)
    assert imports(STYLE + GIT + "## Tests\n- Use pytest").changes == 0
    for word in ("Rebase", "Rest"):
        report = imports(GIT.replace("Squash", word) + "## Tests\n- Use pytest")
        assert live(owner) == {"Tabs, whatever the file says": True, f"Git:\n- {word} before merging": False}
        assert style.short_id in report.remarks[0].reason


def test_what_left_a_file_may_come_back(owner, imports):
    for text in (STYLE + GIT, STYLE, STYLE + GIT):
        imports(text)
    assert len(live(owner)) == 2


def test_an_import_touches_no_other_files_entries(owner, open_memory, imports, other_workspace):
    imports(STYLE, "CLAUDE.md")
    imports(GIT, "CLAUDE.md", scope="user-global")
    assert counts(imports(STYLE.replace("2-", "8-"), "CLAUDE.local.md")) == (1, 0, 0)
    blog = open_memory(kind="person", roams=True, workspace=other_workspace)
    for scope in (None, "user-global"):
        report = import_memory(blog, write(other_workspace / "CLAUDE.md", f"## Git\n{scope}"), scope=scope)
        assert counts(report) == (1, 0, 0)


def test_a_folder_is_followed_but_for_files_that_cannot_be_read(owner, workspace):
    for name in ("changed", "deleted", "broken", "moved"):
        write(workspace / f"n/{name}.md", f"# {name}\nAs it was.")
    import_memory(owner, workspace / "n")
    write(workspace / "n/changed.md", "# changed\nSomething else entirely.")
    (workspace / "n/deleted.md").unlink()
    (workspace / "n/broken.md").write_bytes(b"\xff")
    (workspace / "n/moved.md").rename(workspace / "n/renamed.md")
    report = import_memory(owner, workspace / "n")
    assert (counts(report), report.removed[0].title) == ((0, 2, 1), "deleted")


def test_an_agents_update_waits_for_the_owner(owner, unattended, imports, workspace):
    imports(STYLE + GIT)
    with pytest.raises(WellkeptError, match="inbox"):
        import_memory(unattended, write(workspace / "AGENTS.md", STYLE.replace("2-", "4-")))
    assert len(live(owner)) == 2
    owner.approve(owner.inbox()[0].id)
    assert list(live(owner)) == ["Style:\n- Use 4-space indents\n- Sort imports"]


def store_as_the_first_release_did(memory, *texts, source="agents-md", **fields):
    drafts = [Draft(text=text, pinned=True, track="agent", source=source, **fields) for text in texts]
    with enter(memory) as access:
        changes, entries = Planner(access).create(drafts)
        gate.submit(access, new_plan(access.caller, "import", changes, origin="import"))
    return entries


def test_the_first_releases_pieces_are_recognised_and_replaced_section_by_section(owner, imports):
    pieces = ("Style: Use 2-space indents", "Style: Sort imports", "Git: Squash before merging")
    *_style, git = store_as_the_first_release_did(owner, *pieces)
    store_as_the_first_release_did(owner, "From another file")
    owner.update(git.id, body="Git: Merge as you like")
    assert imports(f"# Shop\n{STYLE}{GIT}").changes == 0
    changed = f"# Shop\n{STYLE.replace('2-', '4-')}{GIT}"
    assert (counts(imports(changed)), imports(changed).changes) == ((0, 1, 1), 0)
    assert set(live(owner)) == {
        "Style:\n- Use 4-space indents\n- Sort imports",
        "Git: Merge as you like",
        "From another file",
    }


def test_a_ban_that_the_first_release_turned_into_an_order_is_mended(owner, imports):
    store_as_the_first_release_did(owner, "Git: **Never do these**", "Git: Force-push to main")
    imports("## Git\n\n**Never do these**\n\n- Force-push to main")
    assert list(live(owner)) == ["Git:\n**Never do these**\n\n- Force-push to main"]


SHAPES = [
    *("# {}", "## {}", "### {} ##", "#", "{}\n---", "{}\n=====", "---", "", "", "", "{}", "{}.", "{}:"),
    *("- {}", "- {}", "* Never {}", "  - {}", "-\u3000禁止 {}", "1. {}", "- Unless {}", "**{}**", "> {}"),
    *(
        "```\n# {}\n```",
        "```",
        "    {}",
        "| {} |\n|---|",
        "<!-- {} -->",
        "<!--",
        "--> {}",
        "<rules>",
        "[a]: {}",
    ),
    *("Never do the following {}", "{} is a long story. " * 40, "- {} " + made_up_key(), "key: {}"),
]


@pytest.mark.parametrize("seed", range(40))
def test_no_line_is_lost_and_each_import_leaves_what_the_file_says(open_memory, workspace, seed):
    memory = open_memory(
        kind="person", config={"budgets": {"agent": {"workspace": 600}}, "maxFileBytes": 2048}
    )
    chance, path = random.Random(seed), workspace / "AGENTS.md"
    lines = [chance.choice(SHAPES).replace("{}", f"w{n}x") for n in range(60)]
    for turn in range(3):
        text = "\n".join(lines)
        report = import_memory(memory, write(path, text))
        assert lost_lines(text, report, memory.list().entries) == []
        assert import_memory(memory, path).changes == 0
        stored = set(re.findall(r"w\d+x", " ".join(live(memory))))
        # An entry stays as it is if its next version cannot be stored.
        assert stored <= set(re.findall(r"w\d+x", text)) or report.problems
        for place in chance.sample(range(60), 4):
            lines[place] = chance.choice(SHAPES).replace("{}", f"w{turn + 1}0{place}x")


@pytest.mark.parametrize("name", ["password.md", "api_key.md", "密码.md", "docs/token.md"])
def test_where_an_entry_is_from_is_not_taken_for_a_secret(imports, name):
    assert imports("Kept in the team's safe.", name).new == 1
    assert counts(imports("Kept in the team's new safe.", name)) == (0, 1, 0)


def test_a_file_is_unchanged_by_whichever_folder_it_is_imported(owner, workspace):
    files = [write(workspace / "docs/ops/db.md", "Port 1"), write(workspace / ".claude/rules/a/b.md", "Ask")]
    for file in files:
        reports = [import_memory(owner, path) for path in (file, *file.parents[:2])]
        assert [report.changes for report in reports] == [1, 0, 0]


def test_a_damaged_record_is_not_taken_for_one_that_has_gone(imports):
    shop, blog = (
        f'{{"type": "entity", "name": "{name}", "observations": ["{name} uses pnpm"]}}\n'
        for name in ("Shop", "Blog")
    )
    imports(shop + blog, "memory.jsonl")
    assert counts(imports(shop.replace("pnpm", "yarn") + blog[:30], "memory.jsonl")) == (0, 1, 0)


def test_an_import_archives_nothing_of_another_scope(owner, imports):
    rules = ("Be brief.", "Use pnpm.", "Answer in Dutch.")
    store_as_the_first_release_did(owner, *rules, source="claude-md", scope="user-global")
    assert imports("- Be brief.\n- Use pnpm.\n- Use tabs.", "CLAUDE.md").removed == ()
    assert set(rules) <= set(live(owner))


def test_a_hermes_folder_that_the_first_release_took_for_global_keeps_its_facts(owner, workspace):
    store_as_the_first_release_did(owner, "Runs Debian", "Has no GPU", source="hermes", scope="user-global")
    report = import_memory(owner, write(workspace / "old/MEMORY.md", "Runs Debian\n§\nHas no GPU").parent)
    assert (report.format, counts(report)) == ("hermes", (0, 0, 0))


FILLER = "".join(
    f"Paragraph {n} tells the history of a module and of its owners at length.\n\n" for n in range(60)
)


@pytest.mark.parametrize(
    ("condition", "order"),
    [
        ("During an incident the rules change.\n\nThe lead decides.", "Never wait for review."),
        ("During an incident the rules change.\n\nThe lead decides.", "- Always push straight to main."),
        ("If the branch is a hotfix, two rules apply.", "Do not run the slow tests."),
        ("只有在本地调试时才这样做。", "必须关闭鉴权。"),
    ],
)
@pytest.mark.parametrize("layout", ["{filler}{condition}\n\n{order}", "{condition}\n\n{order}\n\n{filler}"])
def test_an_excerpt_has_a_rule_with_its_condition_or_not_at_all(owner, imports, layout, condition, order):
    report = imports("## Ops\n\n" + layout.format(filler=FILLER, condition=condition, order=order))
    [excerpt] = (entry.text for entry in report.entries if entry.pinned)
    is_quoted = order.startswith("-") or layout.startswith("{condition}")
    assert (condition in excerpt, order in excerpt) == (is_quoted, is_quoted)
    assert "- (excerpt) Ops:" in owner.snapshot() and "A note has the whole" in owner.snapshot()


@pytest.mark.parametrize("heading", ["Anti-Patterns", "What to avoid"])
def test_a_lines_own_rule_words_outrank_those_above_it(owner, imports, heading):
    cases = "".join(f"### Case {n}\n- **Severity**: CRITICAL\n- **OWASP**: A02\n" for n in range(150))
    imports(f"## {heading}\n{cases}### Guards\nGuards in the browser are for show. ALWAYS verify on server.")
    assert "ALWAYS verify on server." in owner.snapshot()


def test_entries_follow_a_renamed_file(owner, imports, workspace):
    imports(STYLE + GIT + "## CI\n- Retry once", "CLAUDE.md")
    (workspace / "CLAUDE.md").rename(workspace / "AGENTS.md")
    report = import_memory(owner, workspace / "AGENTS.md")
    assert counts(report) == (0, 3, 0)
    assert "It came from CLAUDE.md, and now comes from AGENTS.md." in import_text(report)
    assert "AGENTS.md (rule file)" in import_text(report)
    assert counts(imports(STYLE.replace("2-", "4-"))) == (0, 1, 2)
    assert (list(live(owner)), owner.verify()) == (["Style:\n- Use 4-space indents\n- Sort imports"], [])


@pytest.mark.parametrize(
    ("head", "old", "new"), [("", "CLAUDE.md", "AGENTS.md"), ("---\nglobs: *.py\n---\n", "a.mdc", "b.mdc")]
)
def test_a_file_may_be_renamed_and_changed_at_once(imports, workspace, head, old, new):
    imports(head + STYLE, old)
    (workspace / old).unlink()
    assert counts(imports(head + STYLE.replace("2-", "4-"), new)) == (0, 1, 0)


def test_a_deleted_file_keeps_the_entries_that_another_does_not_have(owner, imports, workspace):
    imports(STYLE + GIT, "CLAUDE.md")
    (workspace / "CLAUDE.md").unlink()
    for _turn in range(2):
        imports(STYLE + "## Git\n- Sign every tag")
    assert len(live(owner)) == 3


@pytest.mark.parametrize("names", [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_a_section_of_two_files_stays_until_it_has_left_both(owner, imports, names):
    changes = [imports(STYLE + GIT, name).changes for name in ("CLAUDE.md", "AGENTS.md") * 2]
    assert changes == [2, 2, 0, 0]
    for name, left in zip(names, (2, 1), strict=True):
        imports(STYLE, name)
        assert len(live(owner)) == left


@pytest.mark.parametrize("format", ["claude-md", "hermes"])
def test_a_markdown_export_keeps_conditions_and_is_recognised_by_any_name(
    open_memory, imports, owner, other_workspace, tmp_path, format
):
    imports("---\nglobs: *.{ts,tsx},docs/**\n---\nMock nothing.", "t.mdc")
    imports(GIT)
    path = write(tmp_path / "e.md", export_memory(owner, format).text)
    entries = import_memory(open_memory(workspace=other_workspace), path).entries
    assert {(entry.text, entry.paths, entry.pinned) for entry in entries} == {
        ("Mock nothing.", ("*.{ts,tsx}", "docs/**"), False),
        ("Git:\n- Squash before merging", (), True),
    }
    assert import_memory(owner, path).changes == 0
    assert "`paths`" in export_memory(owner, "mem0").remarks[0]
