"""Rule files keep their meaning and their conditions."""

import pytest

from tests.formats.sources import places, read, texts, write
from tests.rules.credentials import made_up_key
from wellkept.formats.passages import passages


def only_draft(path, **options):
    [found] = read(path, **options).candidates
    return found.draft


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Git\n\n**Never do these**\n\n- Force-push", ["Git:\n**Never do these**\n\n- Force-push"]),
        ("# Never do\n## Database\n- Drop tables", ["Never do / Database:\n- Drop tables"]),
        ("禁止\n====\n\n数据库\n------\n- 删表", ["禁止 / 数据库：\n- 删表"]),
        (
            "## Git\nDo none of the following.\n### Main\n- Rebase\n### Tags\n- Move\n## CI\n- Retry",
            [
                "Git / Main:\nDo none of the following.\n- Rebase",
                "Git / Tags:\nDo none of the following.\n- Move",
                "CI:\n- Retry",
            ],
        ),
        (
            "以下规则仅用于 legacy 目录。\n\n它很旧。\n# 风格\n- 用 tab",
            ["风格：\n以下规则仅用于 legacy 目录。\n它很旧。\n- 用 tab"],
        ),
        ("- Never do these:\n- Force-push", ["- Never do these:\n- Force-push"]),
        ("- Use pnpm\n- Otherwise use npm", ["- Use pnpm\n- Otherwise use npm"]),
        ("- Use pnpm\n- Be brief", ["Use pnpm", "Be brief"]),
        ("# No emoji", ["No emoji"]),
        ("Never use npm\n---\nUse pnpm\n\n---\n# CI\nGreen", ["Never use npm\n---\nUse pnpm", "CI:\nGreen"]),
        ("---\nIMPORTANT: be brief\n---\n", ["IMPORTANT: be brief"]),
        ("<!-- never closed\n\nBe brief", ["<!-- never closed\n\nBe brief"]),
    ],
)
def test_a_section_is_stored_with_all_that_it_stands_under(tmp_path, text, expected):
    assert texts(read(write(tmp_path / "AGENTS.md", text))) == expected


def test_lines_that_are_no_memory_are_named(tmp_path):
    write(tmp_path / "git.md", "- Force-push")
    text = "# CLAUDE.md\n\n<!-- one\ntwo --> Be brief\n\n## Never\n\n@git.md"
    reading = read(write(tmp_path / "CLAUDE.md", text))
    assert texts(reading) == ["Be brief", "Never:\n- Force-push"]
    assert [str(each).split(": ")[0] for each in reading.left_out] == [
        "CLAUDE.md:1",
        "CLAUDE.md:3-4",
        "CLAUDE.md:6-8",
    ]


def test_a_secret_takes_along_what_would_mean_something_else_without_it(tmp_path):
    text = f"## CI\n- Retry once\n- Use {made_up_key()}\n\nWith {made_up_key()}, never:\n- Deploy"
    reading = read(write(tmp_path / "AGENTS.md", text))
    assert texts(reading) == ["CI:\n- Retry once"]
    assert [line for _path, line in places(reading.secrets)] == [3, 5, 6]


def test_a_section_that_no_file_holds_is_cut_under_its_labels(tmp_path):
    items = [f"- Touch module {number}" for number in range(200)]
    parts = texts(
        read(write(tmp_path / "AGENTS.md", "\n".join(["## Git", "Never:", *items])), max_text_bytes=1024)
    )
    assert all(part.startswith("Git:\nNever:\n- Touch") for part in parts)
    assert [line for part in parts for line in part.split("\n")[2:]] == items


@pytest.mark.parametrize(
    ("text", "quotation"),
    [
        ("In legacy/ only\n- Use tabs\n- Never use async", "In legacy/ only\n- Never use async"),
        ("- Use tabs\n- Never rebase\n- Unless you are alone", "- Never rebase\n- Unless you are alone"),
        ("**Myths**\n\nGit:\n- One\n\nCI:\n- Never test", "**Myths**\n\nCI:\n- Never test"),
        ("- Never test\n- Skip CI\n\nAll of the above is wrong.", None),
    ],
)
def test_a_rule_is_quoted_with_what_qualifies_it(tmp_path, text, quotation):
    [found] = read(write(tmp_path / "AGENTS.md", text)).candidates
    rule = min(passages(found.section), key=lambda each: each.rank)
    assert found.section.only(rule.context + rule.own).text == (quotation or text)


@pytest.mark.parametrize(
    ("name", "head", "paths", "pinned"),
    [
        (".claude/rules/tests.md", "paths: tests/**", ("tests/**",), False),
        (".claude/rules/ts.md", "paths:\n  - **/*.ts\n  - 'lib/**'", ("**/*.ts", "lib/**"), False),
        (".claude/rules/all.md", "", (), True),
        ("CLAUDE.md", "paths: [**/*.py, *.pyi]", ("**/*.py", "*.pyi"), False),
        ("CLAUDE.md", "paths: ['src/**", (), False),
        ("a.mdc", "description: Rules: all\nglobs: **/*\nalwaysApply: false", ("**/*",), False),
        ("a.mdc", "globs: *.{ts,tsx},docs/**", ("*.{ts,tsx}", "docs/**"), False),
        ("a.mdc", "globs: *.py\nalwaysApply: True", (), True),
        ("a.mdc", "description: For releases\nglobs:\nalwaysApply: false", (), False),
        ("a.instructions.md", "applyTo: '**/*.cs, **/*.razor'", ("**/*.cs", "**/*.razor"), False),
        (".windsurf/rules/a.md", "trigger: always_on", (), True),
        (".windsurf/rules/a.md", "trigger: manual", (), False),
        ("packages/web/AGENTS.md", "", ("packages/web/**",), False),
        (".github/copilot-instructions.md", "", (), True),
        (".windsurfrules", "", (), True),
        (".clinerules", "", (), True),
    ],
)
def test_a_rule_applies_when_its_host_would_apply_it(workspace, name, head, paths, pinned):
    path = write(workspace / name, f"---\n{head}\n---\n" * bool(head) + "Mock nothing.")
    draft = only_draft(path, workspace=str(workspace))
    assert (draft.paths, draft.pinned, draft.scope) == (paths, pinned, "workspace")
    assert draft.text.endswith("Mock nothing.")


def test_a_rules_folder_keeps_the_names_that_tell_its_files_apart(workspace):
    write(workspace / ".clinerules/prod/deploy.md", "# Deploys\nAsk first.")
    write(workspace / ".clinerules/never.txt", "- Force-push")
    assert texts(read(workspace / ".clinerules")) == ["never:\n- Force-push", "prod / Deploys:\nAsk first."]


def test_notes_keep_their_properties_and_their_folders(tmp_path):
    write(tmp_path / "n/Dune.md", "---\nauthor:\n  - '[[Herbert]]'\ntags: [book]\nyear: 1965\n---\n")
    for folder in ("prod", "staging"):
        write(tmp_path / f"n/{folder}/deploy.md", "Run make deploy.")
    assert [
        (each.draft.title, each.draft.text, each.draft.tags) for each in read(tmp_path / "n").candidates
    ] == [
        ("Dune", "author:\n  - '[[Herbert]]'\nyear: 1965", ("book",)),
        ("prod / deploy", "Run make deploy.", ("prod",)),
        ("staging / deploy", "Run make deploy.", ("staging",)),
    ]


@pytest.mark.parametrize(
    ("name", "scope"),
    [
        (".gemini/GEMINI.md", "user-global"),
        (".claude/rules/git/commits.md", "user-global"),
        (".codeium/windsurf/memories/global_rules.md", "user-global"),
        (".hermes/memories/MEMORY.md", "user-global"),
        ("GEMINI.md", "workspace"),
        ("shop/MEMORY.md", "workspace"),
        ("memories/USER.md", "workspace"),
    ],
)
def test_only_a_persons_own_files_are_global(home, name, scope):
    path = home.parent / name
    write(path.with_name("USER.md"), "Likes tea")
    assert only_draft(write(path, "Be brief."), workspace=str(home.parent)).scope == scope


@pytest.mark.parametrize(
    "words",
    [
        "Do not do any of this.",
        "Never do anything listed here.",
        "Do NOT do any of the things in the subsections.",
        "If you are on Windows, read on.",
        "The rest applies to the legacy branch.",
        "During an incident the rules change.",
        "Nur im Notfall.",
        "仅供回滚时参考。",
        "It has a long history. " * 10 + "Do not do any of this.",
    ],
)
def test_prose_above_subsections_goes_into_each(tmp_path, words):
    text = f"## Ops\n\n{words}\n\n### Database\n\n- Migrate\n\n### Git\n\n- Rebase"
    assert texts(read(write(tmp_path / "AGENTS.md", text))) == [
        f"Ops / Database:\n{words}\n- Migrate",
        f"Ops / Git:\n{words}\n- Rebase",
    ]


@pytest.mark.parametrize(
    "words",
    [
        "This file provides guidance to Claude Code (claude.ai/code) "
        "when working with code in this repository.",
        "Shop is a web store.",
        "Never push to main.",
        "@more.md",
        f"The key is {made_up_key()}",
    ],
)
def test_prose_that_governs_nothing_and_a_secret_stay_out_of_subsections(tmp_path, words):
    assert texts(read(write(tmp_path / "AGENTS.md", f"{words}\n\n## Git\n- Rebase")))[-1] == "Git:\n- Rebase"


def test_an_include_above_subsections_is_followed(tmp_path):
    write(tmp_path / "more.md", "Be brief")
    assert "Be brief" in texts(read(write(tmp_path / "AGENTS.md", "See @more.md too.\n\n## Git\n- Rebase")))


@pytest.mark.parametrize(
    "first", ["Forbidden commands", "Never run", "Do not do any of this.", "On Windows", "禁止的命令", "Tabu"]
)
@pytest.mark.parametrize("second", ["git push --force", "Run terraform destroy"])
def test_a_plain_list_stays_whole_unless_each_item_is_a_whole_statement(tmp_path, first, second):
    text = f"- {first}\n- {second}"
    assert texts(read(write(tmp_path / "AGENTS.md", text))) == [text]


@pytest.mark.parametrize(
    ("title", "end", "is_kept"),
    [
        ("Security Standards", "", False),
        ("Shop Development Guide", "", False),
        ("项目开发规范", "", False),
        ("Security Standards", "\n# Other", True),
        ("Windows Standards", "", True),
        ("Things you must never do", "", True),
    ],
)
def test_a_mere_title_is_named_once_and_not_repeated(workspace, title, end, is_kept):
    path = write(workspace / "AGENTS.md", f"# {title}\n## Git\n- Rebase{end}")
    reading = read(path, workspace=str(workspace))
    assert texts(reading)[0] == f"{title} / " * is_kept + "Git:\n- Rebase"
    assert places(reading.left_out) == [("AGENTS.md", 1)] * (not is_kept)


@pytest.mark.parametrize("body", ["Be brief.", "Never do the following:\n## Git\n- Rebase"])
def test_a_line_that_is_left_out_is_not_also_among_those_of_an_entry(tmp_path, body):
    [found] = read(write(tmp_path / "CLAUDE.md", f"# CLAUDE.md\n\n{body}")).candidates
    assert found.place.line == 3


@pytest.mark.parametrize(
    ("name", "head", "title"),
    [
        ("t.mdc", "globs: *.py", "Mock nothing."),
        ("py.instructions.md", "applyTo: '*.py'\ndescription: Python tests", "Python tests"),
        ("never.mdc", "globs: *.py", "never"),
    ],
)
def test_a_conditional_rule_without_a_heading_has_a_readable_title(tmp_path, name, head, title):
    assert only_draft(write(tmp_path / name, f"---\n{head}\n---\n- Mock nothing.")).title == title
