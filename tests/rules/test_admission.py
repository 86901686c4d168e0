"""One rule admits a file, whichever way it comes."""

import pytest

from tests.checks import refused, texts

CONFLICT = "<<<<<<< HEAD\nport 1\n=======\nport 2\n>>>>>>> theirs"


@pytest.mark.parametrize(("text", "reason"), [(CONFLICT, "conflict markers"), ("a\0b", "NUL")])
def test_what_sync_would_refuse_is_refused_from_callers_and_editors_too(owner, text, reason):
    with refused("INVALID_INPUT") as caught:
        owner.save("Ports", text)
    note = owner.save("Ports", "port 1")
    (owner.vault / note.path).write_bytes(text.encode())
    assert reason in caught.value.message and reason in owner.problems()[0].reason
    assert (texts(owner), owner.waiting()) == (["port 1"], 0)


def test_a_note_may_show_conflict_markers_in_a_code_fence(owner):
    assert CONFLICT in owner.save("Merging", f"It looks like this:\n```\n{CONFLICT}\n```").text
