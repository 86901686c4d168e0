import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellkept.model import Entry
from wellkept.rules.markdown import outline
from wellkept.rules.stating import Statements

FILE = """\
---
description: Use yarn
---
# Shop

## Git

### Commits

- Write the subject in the
  imperative.
- **Sign** every commit
  - with the team's key

**Never do these**

- Force-push to main

## Tooling

Use pnpm.
Run `make test` often.

<!--
- Use bower
-->

Start it like this:

```sh
make run
  --fast
```

## 数据库

- 迁移前先备份。
"""


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Write the subject in the imperative.", None),
        ("git / commits: write the subject in the imperative", 10),
        ("Git / Commits: Write the subject in the\nimperative.", 10),
        ("Git > Commits: Write the subject in the\n  imperative.", 10),
        ("Shop > Git > Commits\n- Write the subject in the\n  imperative.", 8),
        ("Git / Commits: **Sign** every commit\n- with the team's key", 12),
        ("Git > Commits > Never do these: Force-push to main", 17),
        ("Git > Commits:\n**Never do these**\n\n- Force-push to main", 8),
        ("Please use pnpm.\nRun make test often", 21),
        ("Run make test often", None),
        ("Shop > Tooling\nUse pnpm.\nRun `make test` often.", 21),
        ("Tooling: Start it like this:\n\n```sh\nmake run\n  --fast\n```", 28),
        ("数据库：迁移前先备份。", 37),
        ("迁移前先备份", None),
        ("Shop / Tooling:\nRun `make test` often.", None),
        ("Git / Commits:\n**Never do these**\n- Write the subject in the imperative.", None),
        ("Git / Commits:\n- Force-push to main", None),
        ("Git:\nUse pnpm.", None),
        ("Force-push to main", None),
        ("Git / Commits: Force-push to main", None),
        ("Never: Use pnpm.", None),
        ("Never\n- Use pnpm.", None),
        ("Do not use pnpm.", None),
        ("Git: Use pnpm.", None),
        ("Use pnpm. Not npm.", None),
        ("pnpm", None),
        ("Sign every commit", None),
        ("Use yarn", None),
        ("Use bower", None),
        ("make run", None),
        ("Start it like this:\n```sh\nmake run\n--fast\n```", None),
        ("", None),
    ],
)
@pytest.mark.parametrize(
    "saved", [FILE, "\ufeff" + FILE.replace("\n", "\r\n"), FILE.replace("\n", "\r")], ids=["lf", "crlf", "cr"]
)
def test_a_text_is_stated_as_whole_statements_with_what_qualifies_them(saved, text, line):
    statements, fact = Statements(saved, "AGENTS"), Entry(id="a", title="", text=text, pinned=True)
    assert statements.line_of(text) == statements.line_of_entry(fact, "") == line


@pytest.mark.parametrize(
    "file",
    [
        "# Things you must never do\n\n## Database\n\n- {}",
        "Don't\n-----\n\n{}",
        "## ❌\n\n1. {}",
        "## 禁止事项\n\n* {}",
        "## Нельзя\n\n- {}",
        "## Anti-patterns\n\n### Data\n\n{}",
        "Avoid all of these.\n\n- Use tabs\n\n- {}",
        "Avoid these. They have hurt us.\nEach has cost a day.\n- {}",
        "Never:\n\nUse tabs.\n\n{}",
        "Never:\n{}",
        "**Forbidden**\n\nThese have hurt us.\n\n- {}",
        "<never>\n- {}\n</never>",
        "- Never\n  - Use tabs\n  - {}",
        "- Never\n\t- {}",
        "- {}\n  - unless it is live",
        "- {}\n\nNever do any of the above.",
        "{}. Never do that.",
        "{}.\nNever do that.",
        "Do not\n{}",
        "- ~~{}~~",
        "- ❌ {}",
        "## Things that break the build\n- {}",
        "# Things that break the build\n- {}",
        "## Windows\n- {}",
        "## 前端\n- {}",
        "## Rules for Windows\n- {}",
        "## 💀 Rules\n- {}",
        "## 2019\n- {}",
        "# Backend\n\n# Frontend\n- {}",
        "## Rules\n\n# Frontend\n- {}",
        "**Staging**\n- {}",
        "This is how we lost a week.\n\n- {}",
        "- Staging\n  - {}",
        "{}.\nNot any more: that was 2019.",
        "- {}.\n  That was 2019.",
        "Here is what we did in 2019.\n{}.",
        "## Only in a drill\n- {}",
        "```\n{}\n```",
    ],
)
def test_a_ban_is_not_its_opposite(file):
    statements = Statements(file.format("Drop the table"))
    assert [statements.line_of(text) for text in ("Drop the table", "Database: Drop the table")] == [None] * 2


@pytest.mark.parametrize(
    "above",
    [
        "",
        "# Shop",
        "# Shop\n## Code style",
        "## 1. Rules & conventions:",
        "## 代码规范",
        "**Commands**",
        "Rules:",
    ],
)
@pytest.mark.parametrize("bullet", ["", "- "])
def test_what_is_plainly_neutral_need_not_be_named(above, bullet):
    assert Statements(f"{above}\n{bullet}Use tabs.").line_of("Use tabs")


def test_an_item_is_whole_only_with_all_that_is_nested_in_it():
    part, whole = "- Use tabs\n  - in Go", "- Use tabs\n  - in Go\n  - until May"
    assert [Statements(whole).line_of(text) for text in (part, whole)] == [None, 1]


@pytest.mark.parametrize(
    ("section", "text"),
    [
        ("## Topic {0}\n- Use x{0}.\n- Keep it simple.\n", "Topic {0}:\n- Use x{0}.\n- Keep it simple."),
        ("## Topic {0}\n- Keep it simple.\n", "Topic {0}: Keep it simple."),
        ("## Topic {0}\n### Rules\n- Keep it simple.\n", "Topic {0} / Rules:\n- Keep it simple."),
        ("## Rules\n- Use x{0} for the job.\n", "Rules:\n- Use x{0} for the job."),
    ],
)
def test_like_sections_are_told_apart_without_trying_each(section, text, monkeypatch):
    tries, named = [], Statements._named_ancestors
    monkeypatch.setattr(Statements, "_named_ancestors", lambda *given: tries.append(1) or named(*given))
    statements = Statements("".join(map(section.format, range(1500))))
    assert all(statements.line_of(text.format(number)) for number in range(1500))
    assert len(tries) <= 3000


def test_a_files_name_and_a_notes_title_count():
    assert Statements("- Drop the table", "never").line_of("Drop the table") is None
    assert Statements("- Drop the table").line_of("Drop the table", "never do this") is None
    assert Statements("# Never do this\n- Drop the table").line_of("Never do this: Drop the table") == 2
    assert Statements("- Drop the table").line_of("Drop the table", "cleaning up") == 1


def test_nesting_decides_what_a_ban_covers():
    inside, outside = "- Never\n  - Use tabs\n  - Use pnpm", "- Never\n  - Use tabs\n- Use pnpm"
    found = [Statements(file).line_of(text) for file in (inside, outside) for text in (inside, outside)]
    assert found == [1, None, None, 1]


LINES = [
    "# Git",
    "## Never",
    "- Use tabs",
    "  - in Go",
    "Say so.",
    "Like this:",
    "",
    "```",
    "**Bold**",
    "1. Go",
]


@given(st.lists(st.sampled_from(LINES), max_size=12).map("\n".join))
def test_a_file_states_itself_and_nothing_that_it_lacks(text):
    statements = Statements(f"Start here.\n\n{text}")
    assert statements.line_of(f"Start here.\n\n{text}") == 1
    assert statements.line_of(f"Start here.\n\n{text}\n\nStop there.") is None


@pytest.mark.parametrize(
    "piece", ["- Use tabs\n", "<!-- ", "`", "**a ", "<a", " ", "- ", "Never do the above.\n"]
)
def test_no_file_is_slow(piece):
    start = time.process_time()
    Statements("x " + piece * (200_000 // len(piece))).line_of("Never: Use tabs")
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("- Use\n  tabs.  ", "use tabs"),
        ("- Use tabs <!-- agreed in May -->", "Use tabs."),
        ("- Use **tabs**\r- Use pnpm", "Use tabs"),
        ("Run this:\n```sh\nmake\n```", "Run this:\n```\nmake\n```"),
        ("- 迁移前先备份。", "请记住迁移前先备份"),
        ("- Prefer short names", "Remember that the user prefers short names."),
        ("- 喜欢用 tabs 缩进", "该用户喜欢用tabs缩进"),
        ("1. Sign the commit", "- Please sign commit"),
    ],
)
def test_an_entry_is_stated_in_any_spelling_of_the_same_words(file, text):
    assert Statements(file).line_of_entry(Entry(id="a", title="", text=text, pinned=True), "") == 1


def test_a_file_is_not_parsed_for_an_entry_with_a_phrase_that_it_lacks(monkeypatch):
    monkeypatch.delattr(outline, "blocks")
    assert Statements(FILE).line_of_entry(Entry(id="a", title="Indents", text="Use tabs."), "") is None


@pytest.mark.parametrize("text", ["Use the cafe\u0301 API", "ヒ\u3099ルト\u3099する", "हिन्दी में लिखें"])
def test_combining_marks_do_not_hide_a_stated_entry(text):
    assert Statements(f"- {text}\n").line_of_entry(Entry(id="a", title="", text=text, pinned=True), "") == 1
