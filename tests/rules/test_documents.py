from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from wellkept import Entry
from wellkept.rules import names
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.markdown import documents, front_matter
from wellkept.rules.text import tidy
from wellkept.rules.times import parse_time

TRICKY = st.sampled_from(
    ["no", "1.10", "0123", "~", "null", "a: b", "- x", "#x", "---", "a\n---\nb", "'", "\x85", "😀"]
)
WORDS = (st.text(st.characters(codec="utf-8"), max_size=20) | TRICKY).map(tidy).filter(bool)
TAGS = st.lists(WORDS, max_size=3, unique=True).map(tuple)
ENTRIES = st.builds(
    Entry,
    id=st.uuids().map(str),
    title=WORDS,
    text=WORDS,
    tags=TAGS,
    pinned=st.booleans(),
    preset=WORDS,
    source=WORDS,
)
CLEAN = "---\nid: a1\ntitle: Title\ntags: [x, y]\npinned: true\ncreatedAt: 2026-10-20\n---\n\nOne\ntwo\n"


def parse(content):
    return replace(documents.parse(content, "global/a.md", 0), digest="", path="")


@given(ENTRIES)
def test_an_entry_survives_its_file(entry):
    content = documents.render(entry)
    assert parse(content) == entry
    assert yaml.safe_load(front_matter.split(content).head)["tags"] == list(entry.tags)


@given(ENTRIES, WORDS, TAGS, WORDS)
def test_a_revision_changes_only_what_it_names(entry, title, tags, text):
    revised = documents.revise(entry, documents.render(entry), {"title": title, "tags": tags}, text)
    assert parse(revised) == replace(entry, title=title, tags=tags, text=text)


@given(
    st.lists(
        st.sampled_from([*CLEAN.splitlines(True), *"[]{}&*!|>:-'\"\t\n\r\0 ", "? ", "&a ", "*a", "...\n"])
    )
)
def test_any_file_is_read_or_refused_with_a_reason(pieces):
    content = "---\n" + "".join(pieces) + "\n---\nBody"
    with suppress(Unreadable):
        entry = parse(content)
        assert parse(documents.revise(entry, content, {"title": "New"})).title == "New"


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        "\n\n" + CLEAN + "\n\n",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("---", "--- "),
        CLEAN.replace("title", "Title").replace("true", "YES").replace("createdAt", "createdat"),
        CLEAN.replace("[x, y]", "x, y"),
        CLEAN.replace("2026-10-20", "2026/10/20"),
        CLEAN.replace("2026-10-20", "20 Oct 2026"),
        CLEAN.replace("2026-10-20", "2026年10月20日"),
        CLEAN.replace("2026-10-20", "2026-10-20 08:00:00 +08:00"),
    ],
)
def test_a_file_as_people_save_it(content):
    assert parse(content) == parse(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("2026-10-20", "01/02/2026", 6),
        ("2026-10-20", "soon", 6),
        ("true", "maybe", 5),
        ("Title", "a: b", 3),
        ("title: Title", "id: again", 3),
        ("---\n\n", "\n", 1),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line(old, new, line):
    with pytest.raises(Unreadable) as caught:
        parse(CLEAN.replace(old, new))
    assert caught.value.line == line


def test_a_preset_that_cannot_be_read_does_not_make_an_entry_shared():
    with pytest.raises(Unreadable):
        parse(CLEAN.replace("pinned: true", "agent: {name: x}"))


def test_keys_and_slugs_are_dsh_memory_lites():
    assert names.workspace_key("C:\\work\\\\demo\\") == "38830859fba1"
    slugs = [names.slug(title) for title in ("使用 pnpm（不要 npm）", "C++ / C#", "!!!", "a_b", "𠀀" * 30)]
    assert slugs == ["使用-pnpm-不要-npm", "c-c", "memory", "a-b", "𠀀" * 20]


def test_times_are_exact_to_the_millisecond():
    assert parse_time("2026-10-20T09:30:00.123Z") == 1792488600123
