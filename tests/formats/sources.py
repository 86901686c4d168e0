"""A small source in each format, written as its own tool would write it."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from wellkept.formats import catalogue
from wellkept.formats.reading import Options
from wellkept.rules.names import workspace_key

MARCH = 1_772_355_600_000  # 2026-03-01T09:00:00Z
IDS = [f"0000000{number}-1111-4222-8333-444444444444" for number in range(10)]

CLAUDE_MD = """\
# Shop

The storefront and its API.

<!-- a note for maintainers only -->

## Never

- Push to main
- Edit generated files
  - such as `schema.ts`

## 测试

部署前先跑测试：

```sh
# every package
make test
```

Avoid these:

- moment
- lodash
"""


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    return path


def write_json(path: Path, value: object) -> Path:
    return write(path, json.dumps(value, indent=2, ensure_ascii=False))


def read(source, format=None, **options):
    return catalogue.read(source, format, Options(check_links=True, **options))[1]


def texts(reading):
    return [found.draft.text for found in reading.candidates]


def places(problems):
    return [(problem.path, problem.line) for problem in problems]


def memento_entry(number, text, **fields):
    return {
        "id": IDS[number],
        "track": "user",
        "scope": "user-global",
        "workspaceKey": "/srv/shop",
        "agentKey": "",
        "text": text,
        "source": "memory-tool",
        "tags": [],
        "version": 1,
        "createdAt": MARCH,
        "updatedAt": MARCH + 1000,
        "lastRecalled": None,
        "recallCount": 0,
    } | fields


def memento_export(folder, *entries):
    entries = entries or (
        memento_entry(1, "Answers in 中文", tags=["style"]),
        memento_entry(2, "Uses pnpm", scope="workspace", track="agent", agentKey="reviewer"),
    )
    head = {"plugin": "dsh-memento", "schema": "memory-export-v1", "exportedAt": "2026-03-02T00:00:00.000Z"}
    return write_json(folder / "export.json", {**head, "budgets": [], "entries": entries})


def open_memento_database(path, schema=4):
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, isolation_level=None)
    columns = (
        "id TEXT PRIMARY KEY, track, scope, workspace_key, text, source, created_at, updated_at, session_id"
    )
    columns += ", agent_key DEFAULT '', last_recalled, recall_count DEFAULT 0" if schema >= 3 else ""
    columns += ", tags DEFAULT '[]', version DEFAULT 1" if schema >= 4 else ""
    db.executescript(
        f"PRAGMA journal_mode = WAL; CREATE TABLE meta (key, value); CREATE TABLE entries ({columns});"
        f"INSERT INTO meta VALUES ('schema_version', '{schema}')"
    )
    if schema >= 2:
        db.executescript(
            "CREATE TABLE proposals (text, status); INSERT INTO proposals VALUES ('x', 'pending')"
        )
    return db


def insert_row(db, number, text, scope="workspace", **more):
    row = {"id": IDS[number], "track": "agent", "scope": scope, "workspace_key": "/srv/shop", "text": text}
    row |= {"source": "command", "created_at": MARCH, "updated_at": MARCH, **more}
    db.execute(
        f"INSERT INTO entries ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
    )


def memento_database(folder, schema=4):
    with closing(open_memento_database(folder / "memory.db", schema)) as db:
        insert_row(db, 1, "Uses pnpm")
        insert_row(db, 2, "Answers in 中文", "user-global")
    return folder / "memory.db"


def lite_file(id, title, body, project=None):
    place = f"scope: project\nprojectPath: {project}" if project else "scope: global"
    times = "createdAt: 2026-03-01T09:00:00.000Z\nupdatedAt: 2026-03-02T09:00:00.000Z"
    return (
        f"---\nid: {id}\ntitle: {title}\n{place}\ntags:\n  - no\nconfidence: high\n{times}\n---\n\n{body}\n"
    )


def lite_vault(folder, project="/srv/shop"):
    vault = folder / "old-vault"
    own = vault / "projects" / workspace_key(project)
    write(vault / "global/tone-20260301-1700-aa01.md", lite_file("20260301-1700-aa01", "Tone", "Be brief."))
    write(
        own / "deploys-20260301-1700-aa02.md",
        lite_file("20260301-1700-aa02", "Deploys", "周五不发布", project),
    )
    write(own / "deploys-20260301-1700-aa02.md.tmp-12-abcdef", "half a file")
    write_json(own / "project.json", {"path": project, "name": "shop"})
    old = lite_file("20260301-1700-aa03", "Old port", "Port 8080.", project)
    write(vault / ".archive/old-port-20260301-1700-aa03.md", old)
    return vault


def claude_md(folder):
    return write(folder / "CLAUDE.md", CLAUDE_MD)


def claude_memory(folder):
    memory = folder / "projects" / "-srv-shop" / "memory"
    index = "# Memory index\n\n## Work\n\n- [Tests](tests.md) — real ones\n"
    index += "- [Gone](gone.md) — CI is slow\n- Uses pnpm\n"
    write(memory / "MEMORY.md", index)
    head = "name: Real databases\ndescription: Never mock it\n"
    head += "metadata:\n  type: feedback\n  modified: 2026-03-01T09:00:00Z"
    write(memory / "tests.md", f"---\n{head}\n---\n\n**Why:** a mock hid a bug. See [[release]].\n")
    return memory


def hermes(folder):
    write(folder / "memories/MEMORY.md", "Runs Debian\n§\nSee § 4 of the licence,\nthen ask")
    write(folder / "memories/USER.md", "喜欢简短的回答")
    write(folder / "memories/USER.md.bak.1", "An older text")
    return folder / "memories"


def mem0(folder):
    rows = [
        {
            "memory": "Is vegetarian",
            "categories": ["food"],
            "metadata": None,
            "created_at": "2026-03-01T01:00:00-08:00",
        },
        {"memory": "The shop uses pnpm", "app_id": "shop", "updated_at": None},
        {"memory": "Lives in Oslo", "replaced_by": "another"},
    ]
    return write_json(folder / "mem0.json", {"results": rows})


def knowledge_graph(folder):
    rows = [
        {
            "type": "entity",
            "name": "Shop",
            "entityType": "project",
            "observations": ["Uses pnpm", "周五不发布"],
        },
        {"type": "entity", "name": "Postgres", "entityType": "service", "observations": []},
        {"type": "relation", "from": "Shop", "to": "Postgres", "relationType": "stores orders in"},
    ]
    return write(folder / "memory.json", "\n".join(json.dumps(row, ensure_ascii=False) for row in rows))


def notes(folder):
    head = "title: Releases\ntags: '#ops, git'\ndate: 2026-03-01 09:00"
    write(
        folder / "notes/ops/releases.md",
        f"---\n{head}\n---\nTag from main. See [[Backups]], [plan](plan.md).\n",
    )
    write(folder / "notes/备份.md", "# Backups\n\nNightly; see [[releases|how]] and `[[code]]`.\n")
    write(folder / "notes/.obsidian/hidden.md", "Not a note")
    return folder / "notes"


# Each maker, the format that it must be taken for, and how many entries it holds.
EVERY_FORMAT = [
    (memento_database, "dsh-memento", 2),
    (memento_export, "dsh-memento", 2),
    (lite_vault, "dsh-memory-lite", 3),
    (claude_md, "claude-md", 3),
    (claude_memory, "claude-memory", 2),
    (hermes, "hermes", 3),
    (mem0, "mem0", 2),
    (knowledge_graph, "mcp-memory", 2),
    (notes, "markdown", 2),
]
