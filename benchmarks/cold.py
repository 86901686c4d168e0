"""Whole processes on the user's path, beside server-memory's start: python -m benchmarks.cold

Every row and every size takes its turns in one run, so the columns can be compared with each other.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import peers
from benchmarks.corpus import Corpus
from benchmarks.subjects import Place, new_place
from benchmarks.timing import Action, compile_package, table, timed
from wellkept import Draft
from wellkept.rules.commands import own_command
from wellkept.service import recommended

WITH_PATHS = 50  # notes, of which one matches the file that is read
_sessions = count()


def hook(place: Place, event: str, **fields: object) -> bytes:
    """Run a hook as `wellkept install claude-code` sets it up, for a new session."""
    command = own_command("hook", event, "--home", str(place.home), "--host", "claude-code")
    data = {"session_id": f"cold{next(_sessions)}", "cwd": str(place.workspace), **fields}
    return place.launch(command, json.dumps(data).encode())


def read(place: Place, file: str, *, brings_note: bool = False) -> None:
    tool = {"tool_name": "Read", "tool_input": {"file_path": str(place.workspace / file)}}
    said = hook(place, "post-tool-use", **tool, tool_response={"content": "print()\n" * 500})
    assert bool(said) == brings_note, said


def rows(place: Place, plain: Place, corpus: Corpus) -> dict[str, Action]:
    """`plain` has no note with `paths`."""
    return {
        "`wellkept search`": lambda: place.run("search", corpus.query()),
        "Session-start hook": lambda: hook(place, "session-start", source="startup"),
        "Message hook": lambda: hook(place, "user-prompt-submit", prompt=corpus.phrase(15)),
        "Stop hook": lambda: hook(place, "stop"),
        "File hook that brings a note": lambda: read(place, "src/part7/api.py", brings_note=True),
        f"File hook, none of {WITH_PATHS} patterns matches": lambda: read(place, "src/other/api.py"),
        "File hook, no note has `paths`": lambda: read(plain, "src/other/api.py"),
        "Bare Python": lambda: subprocess.run([sys.executable, "-E", "-P", "-c", ""], check=True),
    }


def measure(folder: Path, language: str, options: argparse.Namespace) -> None:
    actions, plain = {}, new_place(folder / "plain", Corpus(language).notes(100))
    with ExitStack() as stack:
        for size in options.sizes:
            corpus, here = Corpus(language), folder / str(size)
            notes = corpus.notes(size - WITH_PATHS)
            notes += [Draft(text=corpus.phrase(40), paths=(f"src/part{n}/*.py",)) for n in range(WITH_PATHS)]
            place = new_place(here, notes)
            if not options.defaults:
                recommended.apply(place.home, list(recommended.RECOMMENDED))
            peer = stack.enter_context(peers.server_memory(here, notes, corpus, options.node))
            named = {"server-memory's start": peer.features["start"], **rows(place, plain, corpus)}
            actions |= {(f"{size:,}", row): action for row, action in named.items()}
        samples = [{key: timed(action) for key, action in actions.items()} for _ in range(options.rounds + 1)]
    columns = defaultdict(dict)
    for size, row in actions:  # the first round only warms the disk's cache
        columns[size][row] = f"{median(each[size, row] for each in samples[1:]):,.0f}"
    table(f"Notes, {language}", columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition(":")[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 10_000, 100_000])
    parser.add_argument("--languages", nargs="+", choices=["en", "zh"], default=["en", "zh"])
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--node", default="node")
    parser.add_argument("--defaults", action="store_true", help="do not apply the recommended settings")
    options = parser.parse_args()
    compile_package()
    for language in options.languages:
        # A scan may still be running in the background.
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            measure(Path(folder), language, options)


if __name__ == "__main__":
    main()
