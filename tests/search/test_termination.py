"""No text can hang anything that reads it. A hang fails by the suite's time limit."""

from itertools import product
from pathlib import Path
from string import ascii_lowercase

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.search.texts import rank_texts
from wellkept.rules.sameness import words
from wellkept.rules.secrets import find_secret
from wellkept.search.text.citations import cited_paths
from wellkept.search.text.similarity import relation
from wellkept.search.text.snippets import snippet, spans

NOTE = "Tag the release from main once the pipeline has gone green. 发布前先跑测试。" * 3
# Words whose stems are very short, irregular or empty, and the signs that the readers treat specially.
WORDS = (
    "went gone goes eyed ties dying ayes oboes 's a I я ей ßß İ ² 了 测试 password= :// eyJ ` - . 2024-5 may"
)
PIECES = (
    st.sampled_from(WORDS.split()) | st.text(ascii_lowercase, min_size=1, max_size=7) | st.text(max_size=4)
)
PHRASES = st.builds(str.join, st.sampled_from([" ", "", "\n"]), st.lists(PIECES, min_size=1, max_size=6))
TEXTS = PHRASES | PHRASES.map(lambda phrase: (phrase * 9000)[:9000])


def read_without_a_store(text, other):
    assert all(score > 0 for _position, score in rank_texts([other], text))
    assert len(snippet(other, text, 40)) <= 42
    assert all(start < end for start, end in spans(other, text))
    assert relation(text, other) in ("repeats", "contradicts", None)
    assert words(text) or not text
    assert find_secret(text) != "" and "" not in cited_paths(text)


@given(TEXTS, TEXTS)
@settings(max_examples=300)
def test_every_reader_of_text_ends(text, other):
    read_without_a_store(text, other)


@pytest.mark.parametrize("stored", [[], ["x"], [NOTE], [NOTE, "Deploy on Fridays", "go"]], ids=len)
@given(TEXTS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_search_and_hints_end_on_a_small_store(agent, stored, text):
    ids = {agent.save("Note", body).id for body in stored}
    assert {hit.id for hit in agent.search(text)} | {entry.id for entry in agent.hints(text)} <= ids


def test_what_went_wrong(agent):
    agent.save("Releases", "Tag from main only.")
    wrong = agent.save("Outage", "The wrong certificate was deployed.")
    assert [hit.id for hit in agent.search("what went wrong")] == [wrong.id]


def test_every_short_stem_with_every_ending_ends():
    for *letters, ending in product(
        ascii_lowercase, ["", *ascii_lowercase], ["ed", "es", "ing", "ies", "ings"]
    ):
        assert rank_texts(["0"], "".join(letters) + ending) == []


@pytest.mark.dictionary
def test_every_word_of_a_dictionary_ends(agent):
    note = agent.save("Releases", NOTE)
    listed = Path("/usr/share/dict/words").read_text(encoding="utf-8").split()
    assert len(listed) > 50_000
    for start in range(0, len(listed), 40):  # a query keeps up to 100 words
        message = " ".join(listed[start : start + 40])
        assert [hit.id for hit in agent.search(message, recall=False)] in ([], [note.id])
        read_without_a_store(message, NOTE)
