"""The CPU time of the commands that look after memory, by its size: python -m benchmarks.features"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus import Corpus
from benchmarks.growth import owner
from tests.learning import transcripts

TURNS = 20  # in each past session


def fill(folder: Path, corpus: Corpus, count: int) -> str:
    """A home with that many notes, and a past session for each fifty. Returns the id of a note."""
    with owner(folder) as memory:
        notes = memory.seed(corpus.note() for _note in range(count))
        memory.search("first")
    for _session in range(count // 50):
        turns = [(corpus.phrase(25), corpus.note().text, corpus.note().text * 10) for _turn in range(TURNS)]
        transcripts.write("claude-code", folder / "home", folder / "shop", turns, user=folder)
    (folder / "other").mkdir()
    subprocess.run(["git", "init", "-q", "--bare", str(folder / "remote.git")], check=True)
    return notes[0].id


def commands(folder: Path, note_id: str) -> Iterator[tuple[str, list[str]]]:
    yield "status", ["status"]
    yield "log", ["log"]
    yield "log of one entry", ["log", note_id]
    yield "forget", ["forget", note_id]
    yield "undo", ["undo"]
    yield "learn", ["learn", "--host", "claude-code"]
    yield "tidy", ["tidy"]
    yield "doctor", ["doctor"]
    yield "verify", ["verify"]
    yield "link", ["workspace", "link", str(folder / "other")]
    yield "first sync", ["sync", str(folder / "remote.git")]
    yield "idle sync", ["sync"]
    yield "purge", ["purge", note_id, "--yes"]
    yield "sync after that", ["sync"]


def cpu_seconds(folder: Path, words: list[str]) -> float:
    """Of a whole process and its children. Unlike the clock, it leaves out what else the machine does."""
    homes = {"HOME": folder, "DSH_HOME": folder / "home", "CLAUDE_CONFIG_DIR": folder / ".claude"}
    homes["CODEX_HOME"] = folder / ".codex"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-m", "wellkept", *words],
        cwd=folder / "shop",
        env=os.environ | {name: str(path) for name, path in homes.items()},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000])
    parser.add_argument("--languages", nargs="+", default=["en", "zh"])
    options = parser.parse_args()
    for language in options.languages:
        for size in options.sizes:
            print(f"\n{size:,} notes, {language}")
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                for label, words in commands(folder, fill(folder, Corpus(language), size)):
                    print(f"{label:<18}{cpu_seconds(folder, words):6.2f} s")


if __name__ == "__main__":
    main()
