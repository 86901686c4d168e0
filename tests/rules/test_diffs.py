from hypothesis import given
from hypothesis import strategies as st

from wellkept.model import Change, Entry
from wellkept.rules.diffs import diff
from wellkept.rules.lines import plain
from wellkept.rules.text import first_line, visible

texts = st.text("ab 测\n-+`\x1b\r\u202e", min_size=1)


def fact(text, **fields):
    return Entry(**{"id": "1", "title": first_line(text), "text": text, **fields})


def shown(before, after, **options):
    return [plain(line) for line in diff(Change(before, after), **options)]


@given(texts, texts)
def test_both_texts_can_be_read_back_whole(old, new):
    lines = shown(fact(old), fact(new))
    assert "\n".join(line[2:] for line in lines if line[0] in " -") == visible(old)
    assert "\n".join(line[2:] for line in lines if line[0] in " +") == visible(new)


def test_changed_words_are_picked_out():
    lines = diff(Change(fact("port is 8080"), fact("port is 9090")))
    assert [span.text for line in lines for span in line if span.style.endswith("-word")] == ["8080", "9090"]


def test_front_matter_changes_are_shown():
    lines = shown(fact("x"), fact("x", pinned=True, tags=("a",)))
    assert {"- Kind: note", "+ Kind: fact", "+ Tags: a", "  x"} <= set(lines)


def test_archiving_reads_as_removal_and_restoring_as_addition():
    live, archived = fact("x", title="T"), fact("x", title="T", archived_at=1)
    assert shown(live, archived) == ["- Title: T", "- x"]
    assert shown(archived, live) == ["+ Title: T", "+ x"]


def test_context_shortens_only_what_is_unchanged():
    old = "\n".join("abcdefgh")
    assert shown(fact(old), fact(old + "\ni"), context=1) == ["… 7 unchanged lines", "  h", "+ i"]
