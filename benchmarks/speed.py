"""Times every feature through every interface, beside the peers: python -m benchmarks.speed --help

It prints Markdown tables of milliseconds: the median, and the 95th percentile where there are samples enough.
Peak memory is read from /proc, so it runs on Linux.
"""

import argparse
import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import panel, peers, subjects
from benchmarks.corpus import Corpus
from benchmarks.subjects import new_place
from benchmarks.timing import compile_package, interleaved, summary, table, timed
from wellkept import Caller
from wellkept.hosts.dsh.setup.install import install

PARTS = ("interfaces", "bulk", "dsh", "panel", "scaling", "fsyncs")
FEATURES = (
    "start",
    "search",
    "query",
    "list",
    "snapshot",
    "hint",
    "note for a file",
    "write",
    "write, with its question",
    "propose and approve",
    "write and undo",
    "consolidate",
    "log",
    "verify",
)
GROWING = ("write", "write, with its question", "propose and approve")


def interfaces(folder: Path, notes, language: str, options) -> None:
    place = new_place(folder, notes)
    openers = {
        "Python": lambda corpus: subjects.library(place, corpus),
        "CLI": lambda corpus: subjects.command_line(place, corpus),
        "MCP": lambda corpus: subjects.mcp(place, corpus),
        "server-memory": lambda corpus: peers.server_memory(folder, notes, corpus, options.node),
    }
    if options.memento:
        openers["dsh-memento"] = lambda corpus: peers.memento(
            folder, notes, corpus, options.node, options.memento
        )
    if options.basic_memory:
        openers["basic-memory"] = lambda corpus: peers.basic_memory(
            folder, notes, corpus, options.basic_memory
        )
    columns = {name: {} for name in openers}
    with ExitStack() as stack:
        running = {
            name: stack.enter_context(opener(later(language, name))) for name, opener in openers.items()
        }
        for feature in FEATURES:
            actions = {
                name: each.features[feature] for name, each in running.items() if feature in each.features
            }
            interleaved(actions, 2)
            # A small store must stay small while its writes are timed.
            rounds = min(options.rounds, len(notes) // 5) if feature in GROWING else options.rounds
            for name, samples in interleaved(
                actions, 20 if feature in ("start", "verify") else rounds
            ).items():
                columns[name][feature] = summary(samples)
        for name, each in running.items():
            if peak := each.peak():
                columns[name]["peak MB"] = f"{peak:.0f}"
    install(place.home, ["sdk"])
    samples, peak = subjects.dsh_tool_calls(place, later(language, "DSH"), 40)
    columns["DSH tool"] = {
        **{feature: summary(each) for feature, each in samples.items()},
        "peak MB": f"{peak:.0f}",
    }
    table(f"{len(notes):,} notes, {language}", columns, FEATURES)


def later(language: str, name: str) -> Corpus:
    """The same vocabulary as the stored notes', and other notes and queries for each subject."""
    corpus = Corpus(language)
    corpus.chance.seed(name)
    return corpus


def bulk(folder: Path, notes, language: str, options) -> None:
    (folder / "source").mkdir()
    for number, note in enumerate(notes):
        text = f"---\ntitle: {json.dumps(note.title, ensure_ascii=False)}\n---\n\n{note.text}\n"
        (folder / "source" / f"{number}.md").write_text(text, encoding="utf-8")
    place, columns = new_place(folder), {"ms": {}, "peak MB": {}}

    def measure(row: str, *words: str) -> None:
        peaks = []
        columns["ms"][row] = summary([timed(lambda: peaks.append(place.peak_of(*words)))])
        columns["peak MB"][row] = f"{peaks[0]:.0f}"

    measure("import", "import", str(folder / "source"), "--yes")
    with place.open() as memory:
        if memory.list(limit=1).total != len(notes):
            columns["ms"]["import"] += f" ({memory.list(limit=1).total:,} stored)"
    for state in (place.home / "wellkept").glob("*/"):
        shutil.rmtree(state)
    measure("first index of existing files", "search", "anything")
    table(f"{len(notes):,} notes, {language}, CLI", columns)


def dsh(folder: Path, notes, language: str, options) -> None:
    place = new_place(folder, notes)
    install(place.home, ["sdk"])
    samples = subjects.dsh_overhead(place, 10)
    columns = {
        f"plugin {state}": {kind: summary([median(samples[kind][state])]) for kind in samples}
        for state in ("off", "on")
    }
    table(f"DSH with {len(notes):,} notes, {language}", columns)


def scaling(folder: Path, options) -> None:
    corpus = Corpus("en")
    notes = [corpus.note() for _ in range(1000)]
    alone, crowded, long = (new_place(folder / name, notes) for name in ("alone", "crowded", "long"))
    with crowded.open() as memory:
        for number in range(99):
            other = memory.acting_as(Caller(kind="person", workspace=str(folder / f"other{number}")))
            other.seed(corpus.note() for _ in range(1000))
        memory.search("index")
    with long.open(session="busy") as memory:
        entries = memory.list().entries
        for number in range(99_000):
            memory.recalled([entries[number % 1000]])
    with alone.open() as memory:
        ids = {"alone": memory.list(limit=1).entries[0].id, "long": entries[0].id}
    logs = {
        name: lambda p=place, n=name: p.run("log", ids[n])
        for name, place in (("alone", alone), ("long", long))
    }
    starts = {name: lambda p=place: p.run("budgets") for name, place in (("alone", alone), ("long", long))}
    measured = {"start-up": interleaved(starts, 30), "log ID": interleaved(logs, 30)}
    names = {"alone": "1,000 ledger rows", "long": "100,000 ledger rows"}
    table("CLI", {names[name]: {row: summary(measured[row][name]) for row in measured} for name in names})
    with (
        subjects.library(alone, later("en", "a")) as one,
        subjects.library(crowded, later("en", "a")) as many,
    ):
        both = {"1,000 alone": one, "among 100 workspaces of 1,000": many}
        columns = {name: {} for name in both}
        for feature in ("search", "snapshot", "write"):
            actions = {name: each.features[feature] for name, each in both.items()}
            for name, samples in interleaved(actions, options.rounds).items():
                columns[name][feature] = summary(samples)
    table("Python", columns)


def fsyncs(folder: Path, options) -> None:
    """Counted by strace, as the difference that 200 more writes make."""
    place = new_place(folder, [Corpus("en").note()])

    def count(writes: int) -> int:
        script = f"""from wellkept import Memory
with Memory({str(place.home)!r}, workspace={str(place.workspace)!r}, approver=lambda request: True) as memory:
    for number in range({writes}):
        memory.save("Note", f"{writes} {{number}}")"""
        command = ["strace", "-f", "-e", "trace=fsync,fdatasync", sys.executable, "-c", script]
        return subprocess.run(command, capture_output=True, check=True).stderr.count(b"sync(")

    one, two, many = count(1), count(2), count(201)
    table(
        "fsyncs",
        {
            "count": {
                "one write": str(two - one),
                "mean of 200, checkpoints included": f"{(many - one) / 200:.2f}",
            }
        },
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0].partition(":")[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--languages", nargs="+", choices=["en", "zh"], default=["en", "zh"])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--node", default="node", help="dsh-memento needs Node 22.19 or later")
    parser.add_argument("--memento", type=Path, help="a dsh-memento checkout")
    parser.add_argument(
        "--basic-memory", type=Path, help="the basic-memory program; it takes minutes to index"
    )
    options = parser.parse_args()
    compile_package()
    for language in options.languages:
        for size in options.sizes:
            corpus = Corpus(language)
            notes = corpus.notes(size)
            for part in (part for part in (interfaces, bulk, dsh) if part.__name__ in options.parts):
                with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                    part(Path(folder), notes, language, options)
    if "panel" in options.parts:
        runs = product(options.sizes, options.languages)
        measured = {f"{size:,}, {language}": panel.measure(size, language) for size, language in runs}
        table(
            "Panel",
            {
                name: {row: f"{ms:,}" for row, ms in each.items() if row != "notes"}
                for name, each in measured.items()
            },
        )
    for part in (part for part in (scaling, fsyncs) if part.__name__ in options.parts):
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            part(Path(folder), options)


if __name__ == "__main__":
    main()
