"""Search ranks the note that answers a question near the top, often enough."""

from pathlib import Path
from statistics import mean

import pytest
import yaml

from wellkept.model import Draft

NOTES = yaml.safe_load(Path(__file__).with_name("labelled_notes.yml").read_text(encoding="utf-8"))

# Both measures lie between 0.74 and 0.82 in both languages, which leaves room to tune the ranking.
# Without IDF or without length normalisation, none of them reaches 0.62.
FLOOR = 0.7


@pytest.mark.parametrize("language", ["en", "zh"])
def test_questions_find_the_notes_that_answer_them(owner, language):
    rows = NOTES[language]
    entries = owner.seed(Draft(text=row["note"]) for row in rows)
    ranks = {
        question: rank_of(entry, owner.search(question, limit=10, recall=False))
        for row, entry in zip(rows, entries, strict=True)
        for question in row.get("questions", ())
    }
    missed = [question for question, rank in ranks.items() if rank is None or rank > 3]
    recall = 1 - len(missed) / len(ranks)
    mrr = mean(1 / rank if rank else 0 for rank in ranks.values())
    report = f"recall@3 {recall:.3f}, MRR@10 {mrr:.3f}, not among the first three: {missed}"
    assert recall >= FLOOR, report
    assert mrr >= FLOOR, report


def rank_of(entry, hits):
    return next((rank for rank, hit in enumerate(hits, 1) if hit.id == entry.id), None)
