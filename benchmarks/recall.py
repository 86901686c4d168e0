"""How well `Memory.search` and hints find labelled entries. docs/architecture.md describes the data."""

import argparse
import gzip
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from statistics import mean
from typing import Any

from wellkept import Memory
from wellkept.model import Caller, Draft
from wellkept.rules.times import parse_time
from wellkept.service import models

K = 10
QUERIES = ".queries.jsonl.gz"
SMALL_TALK = Path(__file__).with_name("small_talk.txt").read_text(encoding="utf-8").splitlines()

Row = dict[str, Any]


class Corpus:
    """One corpus as the notes of a workspace of its own."""

    def __init__(self, owner: Memory, folder: Path, rows: list[Row]) -> None:
        folder.mkdir(parents=True)
        self.memory = owner.acting_as(Caller(kind="person", workspace=str(folder)))
        # Equal texts are stored once, so one entry may stand for several of the data's ids.
        self.labels: defaultdict[str, set[str]] = defaultdict(set)
        for row, entry in zip(rows, self.memory.seed(map(draft_of, rows)), strict=True):
            self.labels[entry.id].add(row["id"])

    def score(self, query: Row) -> tuple[float, float]:
        """Recall and reciprocal rank among the first ten hits."""
        relevant = set(query["relevant"])
        hits = [self.labels[hit.id] & relevant for hit in self.memory.search(query["query"], limit=K)]
        first = next((rank for rank, labels in enumerate(hits, 1) if labels), 0)
        return len(set().union(*hits)) / len(relevant), 1 / first if first else 0

    def hinted(self, message: str) -> set[str]:
        return {label for entry in self.memory.hints(message) for label in self.labels[entry.id]}


def draft_of(row: Row) -> Draft:
    written = parse_time(row["date"]) if "date" in row else None
    return Draft(
        text=row["text"],
        title=row.get("title", ""),
        cues=tuple(row.get("cues", ())),
        paths=tuple(row.get("paths", ())),
        created_at=written,
        updated_at=written,
    )


def read(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def variants(data: Path, name: str) -> Iterator[tuple[str, list[Row]]]:
    """A set's notes as they are and, if they have cues, with neither cues nor paths."""
    notes = read(data / f"{name}.corpus.jsonl.gz")
    yield name, notes
    if any(row.get("cues") for row in notes):
        yield f"{name} no cues", [row | {"cues": (), "paths": ()} for row in notes]


def load(owner: Memory, name: str, notes: list[Row]) -> dict[str, Corpus]:
    rows: defaultdict[str, list[Row]] = defaultdict(list)
    for row in notes:
        rows[row["corpus"]].append(row)
    return {key: Corpus(owner, owner.home / name / str(at), rows[key]) for at, key in enumerate(rows)}


@contextmanager
def throw_away_memory(model: str | None) -> Iterator[Memory]:
    config = {"redactSecrets": False, "semantic": {"model": model} if model else {"enabled": False}}
    with tempfile.TemporaryDirectory() as home:
        if model:
            models.download(Path(home), model, lambda *_progress: None)
        with Memory(home, config=config, caller=Caller(kind="person", roams=True)) as owner:
            yield owner


def spread(messages: Iterable[str], corpora: Iterable[str]) -> list[Row]:
    return [{"query": message, "corpus": key} for message, key in zip(messages, cycle(corpora))]


def unrelated(data: Path, name: str, queries: dict[str, list[Row]], corpora: Iterable[str]) -> list[Row]:
    """The set's own messages that need no note, or else other sets' queries."""
    if (own := data / f"{name}.unrelated.jsonl.gz").exists():
        return read(own)
    # Sets named alike, such as faq-en and faq-zh, are about the same things.
    others = [other for other in queries if other.split("-")[0] != name.split("-")[0]]
    return spread(dict.fromkeys(row["query"] for other in others for row in queries[other]), corpora)


def measure_hints(corpora: dict[str, Corpus], queries: list[Row], others: list[Row]) -> list[list[bool]]:
    """For each message: was the right note offered; was anything, for unrelated ones and small talk."""
    return [
        [bool(corpora[row["corpus"]].hinted(row["query"]) & set(row["relevant"])) for row in queries],
        [bool(corpora[row["corpus"]].hinted(row["query"])) for row in others],
        [bool(corpora[row["corpus"]].hinted(row["query"])) for row in spread(SMALL_TALK, corpora)],
    ]


def line(name: str, *cells: object) -> None:
    print(f"{name:<16}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def percent(values: Any) -> str:
    return f"{100 * mean(values):.1f}" if values else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of SET.corpus.jsonl.gz and SET.queries.jsonl.gz")
    parser.add_argument("--set", action="append", dest="sets", help="only this set; may be repeated")
    parser.add_argument("--model", help="add search by meaning, with this hub name or absolute folder")
    args = parser.parse_args()
    queries = {
        path.name.removesuffix(QUERIES): [row for row in read(path) if row["category"] != "adversarial"]
        for path in sorted(args.data.glob("*" + QUERIES)) or sorted(args.data.glob("*/*" + QUERIES))
    }
    if not queries or not set(args.sets or ()) <= set(queries):
        parser.error(f"sets in {args.data}: {', '.join(queries) or 'none'}")
    data = next(args.data.rglob("*" + QUERIES)).parent
    line("set", "queries", "recall@10", "MRR@10", "right hint", "unrelated", "small talk")
    with throw_away_memory(args.model) as owner:
        for name in args.sets or queries:
            asked = queries[name]
            for label, notes in variants(data, name):
                corpora = load(owner, label, notes)
                if args.model:
                    models.embed_all(owner.everywhere(), lambda *_progress: None)
                recalls, ranks = zip(*(corpora[row["corpus"]].score(row) for row in asked), strict=True)
                hints = measure_hints(corpora, asked, unrelated(data, name, queries, corpora))
                line(label, len(asked), *map(percent, (recalls, ranks, *hints)))


if __name__ == "__main__":
    main()
