"""How cost grows with the inbox, with sessions and with notes: python -m benchmarks.growth"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.corpus import Corpus
from benchmarks.timing import timed
from wellkept import Caller, Draft, Memory
from wellkept.rules.operations import Add

SAMPLES = 10


def owner(folder: Path) -> Memory:
    (folder / "shop").mkdir(parents=True, exist_ok=True)
    return Memory(folder / "home", caller=Caller(kind="person", workspace=str(folder / "shop"), roams=True))


def agent_of(memory: Memory, session: str) -> Memory:
    return memory.acting_as(Caller(workspace=memory.caller.workspace, session=session))


def command(folder: Path, *words: str) -> tuple[float, float]:
    """Seconds and peak megabytes of a whole process."""
    # A child's peak starts at its parent's, so a small process stands between the two.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    done = subprocess.run(
        [sys.executable, "-c", launcher, sys.executable, "-m", "wellkept", *words],
        cwd=folder / "shop",
        env=os.environ | {"DSH_HOME": str(folder / "home"), "HOME": str(folder)},
        stdout=subprocess.PIPE,
        check=True,
    )
    seconds, megabytes = map(float, done.stdout.split())
    return seconds, megabytes


def repeated(folder: Path, *words: str) -> str:
    seconds, megabytes = zip(*(command(folder, *words) for _round in range(5)), strict=True)
    return f"{median(seconds):.2f} s, {max(megabytes):.0f} MB"


def queueing(folder: Path, corpus: Corpus, count: int, notes_each: int) -> None:
    with owner(folder) as memory:
        agent, costs = agent_of(memory, "queueing"), []
        for _number in range(count):
            text = "\n\n".join(corpus.note().text for _note in range(notes_each))
            draft = Draft(title=corpus.phrase(4)[:80], text=text.encode()[:60_000].decode(errors="ignore"))
            costs.append(timed(lambda draft=draft: agent.submit(Add(draft))))
        assert memory.waiting() == count
    early, late = (median(costs[end - SAMPLES : end]) for end in (count // 10, count))
    size = len(draft.text.encode())
    print(f"Queueing {size:,} bytes: proposal {count // 10} {early:.1f} ms, proposal {count} {late:.1f} ms")


def sessions(folder: Path, corpus: Corpus, count: int) -> None:
    with owner(folder) as memory:
        layers = [(track, scope) for track in ("user", "agent") for scope in ("workspace", "user-global")]
        facts = memory.seed(
            Draft(text=f"{number} {corpus.phrase(8)[:60]}", pinned=True, track=track, scope=scope)
            for number, (track, scope) in enumerate((layers * 23)[:90])
        )
        costs = [timed(agent_of(memory, f"session-{number:032}").snapshot) for number in range(count)]
    first, last = median(costs[:50]), median(costs[-50:])
    size = sum(file.stat().st_size for file in (folder / "home").rglob("ledger.db*")) / 1e6
    print(f"Snapshot of 90 facts: at first {first:.1f} ms, after {count:,} sessions {last:.1f} ms")
    print(f"The ledger then: {size:.1f} MB; doctor {repeated(folder, 'doctor')}")
    print("purge {:.2f} s, {:.0f} MB".format(*command(folder, "purge", facts[0].id, "--yes")))


def notes(folder: Path, corpus: Corpus, count: int) -> None:
    here, there, remote = folder / "here", folder / "there", str(folder / "remote.git")
    with owner(here) as memory:
        memory.seed(corpus.note() for _note in range(count))
        memory.search("first")
    subprocess.run(["git", "init", "-q", "--bare", remote], check=True)
    command(here, "sync", remote)
    time.sleep(0.1)
    print(f"At {count:,} notes: doctor {repeated(here, 'doctor')}; idle sync {repeated(here, 'sync')}")
    owner(there).close()
    taken = command(there, "sync", remote)[0] + command(there, "approve", "--all", "--all-workspaces")[0]
    print(f"Receiving and approving them all: {taken:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="sessions, and notes")
    parser.add_argument("--languages", nargs="+", default=["en", "zh"])
    options = parser.parse_args()
    for language in options.languages:
        print(f"\n{language}")
        with tempfile.TemporaryDirectory() as name:
            folder, corpus = Path(name), Corpus(language)
            queueing(folder / "small", corpus, 500, 1)
            queueing(folder / "large", corpus, 200, 150)
            sessions(folder / "sessions", corpus, options.size)
            notes(folder / "notes", corpus, options.size)


if __name__ == "__main__":
    main()
