"""The CPU time of the commands that look after memory, by its size: python -m benchmarks.features"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus import Corpus
from benchmarks.growth import owner
from tests.learning import transcripts
from wellkept import Caller, Memory
from wellkept.tools import calls

TURNS = 20  # in each past session


def fill(folder: Path, corpus: Corpus, count: int) -> str:
    """A home with that many notes, and a past session for each fifty. Returns the id of a note."""
    with owner(folder) as memory:
        notes = memory.seed(corpus.notes(count))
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


def commands_elsewhere(remote: Path) -> Iterator[tuple[str, list[str]]]:
    """For a second, empty home."""
    yield "receive them all", ["sync", str(remote)]
    yield "dismiss them", ["dismiss", "--all", "--all-workspaces"]
    yield "undo that", ["undo", "--all-workspaces"]
    yield "approve them", ["approve", "--all", "--all-workspaces"]


def recall_seconds(folder: Path, query: str) -> float:
    """No command searches past sessions, so this is the tool's first call, without the start of a process."""
    os.environ["CLAUDE_CONFIG_DIR"] = str(folder / ".claude")
    caller = Caller(workspace=str(folder / "shop"), host="claude-code")
    with Memory(folder / "home", caller=caller) as agent:
        start = time.process_time()
        calls.call(agent, "memory_recall", {"query": query})
        return time.process_time() - start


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


def measure(folder: Path, corpus: Corpus, size: int) -> Iterator[tuple[str, float]]:
    here, there = folder / "here", folder / "there"
    note_id = fill(here, corpus, size)
    yield "past sessions", recall_seconds(here, corpus.query())
    for label, words in commands(here, note_id):
        yield label, cpu_seconds(here, words)
    owner(there).close()
    for label, words in commands_elsewhere(here / "remote.git"):
        yield label, cpu_seconds(there, words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000])
    parser.add_argument("--languages", nargs="+", default=["en", "zh"])
    options = parser.parse_args()
    for language in options.languages:
        for size in options.sizes:
            print(f"\n{size:,} notes, {language}")
            with tempfile.TemporaryDirectory() as name:
                for label, seconds in measure(Path(name), Corpus(language), size):
                    print(f"{label:<18}{seconds:6.2f} s")


if __name__ == "__main__":
    main()
