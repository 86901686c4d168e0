"""wellkept through each of its interfaces."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path

import psutil

from benchmarks.corpus import Corpus
from benchmarks.timing import Action, Server, peak_megabytes
from wellkept import Caller, Memory, Request
from wellkept.config import config_path
from wellkept.hosts.dsh.demo.harness import Harness
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.rules.operations import Add

WELLKEPT = str(Path(sys.executable).with_name("wellkept"))
_numbers = count()


@dataclass
class Subject:
    features: dict[str, Action]
    peak: Callable[[], float | None] = lambda: None


@dataclass
class Place:
    """A home with one workspace."""

    home: Path
    workspace: Path

    @property
    def environment(self) -> dict[str, str]:
        return {"DSH_HOME": str(self.home), "HOME": str(self.home.parent)}

    def open(self, **caller: object) -> Memory:
        agent = Caller(workspace=str(self.workspace), **caller)
        return Memory(self.home, caller=agent, config={"writePolicy": "auto"})

    @contextmanager
    def writing_unasked(self) -> Iterator[None]:
        """A server started in here gets `auto`, as the peers ask nobody. All else has default settings."""
        config_path(self.home).write_bytes(b"writePolicy: auto\n")
        yield
        config_path(self.home).unlink()

    def run(self, *words: str) -> None:
        """One whole `wellkept` process."""
        self.launch([WELLKEPT, *words])

    def launch(self, command: list[str], stdin: bytes = b"") -> bytes:
        options = {"cwd": self.workspace, "env": {**os.environ, **self.environment}}
        done = subprocess.run(command, input=stdin, capture_output=True, **options)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        return done.stdout

    def peak_of(self, *words: str) -> float:
        """A process reports its own peak: the one that its parent is told includes the parent's."""
        report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        command = [sys.executable, "-c", f"from wellkept.cli import main; main(); {report}", *words]
        return int(self.launch(command).split()[-1]) / 1024


def new_place(folder: Path, notes=()) -> Place:
    place = Place(folder / ".dsh", folder / "project")
    place.workspace.mkdir(parents=True)
    with place.open(kind="person") as owner:
        owner.seed(notes)
        owner.search("index")
    return place


def _merging(merge: Callable[[str, str], object], first: str) -> Action:
    """Each call merges the one fact of a chain into its next form."""
    steps = count(1)

    def action() -> None:
        step = next(steps)
        merge(f"<{first} {step - 1}>", f"<{first} {step}>")

    return action


def _fact(place: Place, name: str) -> str:
    with place.open(kind="person") as owner:
        owner.add(f"<{name} 0>")
    return name


def _says_yes(request: Request) -> bool:
    return bool(request.text)


@contextmanager
def library(place: Place, corpus: Corpus) -> Iterator[Subject]:
    def start() -> None:
        with place.open() as fresh:
            fresh.search(corpus.query())

    def save(memory: Memory) -> None:
        note = corpus.note()
        memory.save(note.title, note.text, tags=note.tags)

    def new_session() -> Memory:
        return agent.acting_as(Caller(workspace=str(place.workspace), session=f"new{next(_numbers)}"))

    def propose_and_approve() -> None:
        proposal = asking.acting_as(asked).submit(Add(corpus.note())).proposal
        owner.decide(proposal.id, True, proposal.digest)

    def write_and_undo() -> None:
        owner.undo(owner.write(Add(corpus.note())).change_id)

    asked = Caller(workspace=str(place.workspace), session="asked")
    with (
        place.open(session="python") as agent,
        Memory(place.home, caller=asked, approver=_says_yes) as asking,
    ):
        owner = agent.acting_as(Caller(kind="person", workspace=str(place.workspace)))
        owner.save("Queries", corpus.phrase(40), paths=["db/*.py"])
        yield Subject(
            {
                "start": start,
                "search": lambda: agent.search(corpus.query()),
                "query": lambda: agent.query(corpus.word(), limit=8),
                "list": lambda: agent.list(limit=50),
                "snapshot": lambda: new_session().snapshot(),
                "hint": lambda: new_session().offer_for_message(corpus.phrase(15)),
                "note for a file": lambda: new_session().offer_for_files(["db/env.py"]),
                "propose and approve": propose_and_approve,
                "write and undo": write_and_undo,
                "write": lambda: save(agent),
                "write, with its question": lambda: save(asking),
                "consolidate": _merging(
                    lambda old, new: agent.consolidate([old], new), _fact(place, "python")
                ),
                "log": lambda: owner.log(limit=20),
                "verify": owner.verify,
            }
        )


@contextmanager
def command_line(place: Place, corpus: Corpus) -> Iterator[Subject]:
    def save() -> None:
        note = corpus.note()
        place.run("save", "--title", note.title, note.text)

    yield Subject(
        {
            "start": lambda: place.run("search", corpus.query()),
            "query": lambda: place.run("query", corpus.word()),
            "list": lambda: place.run("list", "--limit", "50"),
            "snapshot": lambda: place.run("snapshot"),
            "write": save,
            "consolidate": _merging(
                lambda old, new: place.run("consolidate", old, "--into", new), _fact(place, "cli")
            ),
            "log": lambda: place.run("log"),
            "verify": lambda: place.run("verify"),
        },
        lambda: place.peak_of("search", corpus.query()),
    )


def _tool_features(tool: Callable[..., object], corpus: Corpus, fact: str) -> dict[str, Action]:
    def save() -> object:
        note = corpus.note()
        return tool("memory_save", title=note.title, body=note.text, tags=note.tags)

    return {
        "search": lambda: tool("memory_search", query=corpus.query()),
        "query": lambda: tool("memory", action="query", text=corpus.word(), limit=8),
        "list": lambda: tool("memory_list"),
        "write": save,
        "consolidate": _merging(
            lambda old, new: tool("memory", action="consolidate", matches=[old], text=new), fact
        ),
    }


@contextmanager
def mcp(place: Place, corpus: Corpus) -> Iterator[Subject]:
    def start() -> Server:
        return Server([WELLKEPT, "mcp"], place.workspace, place.environment).greet()

    def first_answer() -> None:
        with start() as fresh:
            fresh.tool("memory_search", query=corpus.query())

    with place.writing_unasked():
        server = start()
        server.tool("memory_list")  # it reads the settings at its first call
    with server:
        features = {"start": first_answer, **_tool_features(server.tool, corpus, _fact(place, "mcp"))}
        yield Subject(features, lambda: peak_megabytes(server.process.pid))


def dsh_tool_calls(place: Place, corpus: Corpus, rounds: int) -> tuple[dict[str, list[float]], float]:
    """From DSH's own `tool/call` event to its `tool/result`, in whole milliseconds, and the bridge's peak."""
    samples = {}
    with place.writing_unasked(), Harness(place.home) as harness, harness.sdk(place.workspace) as dsh:

        def queue(name: str, /, **arguments: object) -> None:
            harness.model.queue(call(name, **arguments))

        for feature, action in _tool_features(queue, corpus, _fact(place, "dsh")).items():
            samples[feature] = []
            for _session in range(0, rounds, 5):
                for _call in range(5):
                    action()
                events = dsh.run("Go on.").events
                calls, results = (
                    [e["time"] for e in events if e["type"] == f"tool/{k}"] for k in ("call", "result")
                )
                samples[feature] += [end - start for start, end in zip(calls, results, strict=True)]
        if failed := [
            text for turn in harness.model.turns for text, is_error in turn.tool_results if is_error
        ]:
            raise RuntimeError(failed[0])
        children = psutil.Process(dsh.client._proc.pid).children(recursive=True)
        return samples, peak_megabytes(next(child.pid for child in children if "bridge" in child.cmdline()))


def dsh_overhead(place: Place, rounds: int) -> dict[str, dict[str, list[float]]]:
    """DSH's boot, and the time from one model request to the next, with the plugin off and on."""
    samples = {kind: {"off": [], "on": []} for kind in ("boot", "step")}
    with Harness(place.home) as harness:
        for number in range(2 * rounds + 2):
            state, moments = ("off", "on")[number % 2], []
            began = time.perf_counter()
            with harness.sdk(place.workspace, rows=[{"id": "wellkept", "disabled": state == "off"}]) as dsh:
                booted = time.perf_counter()

                def step(request, moments=moments):
                    moments.append(time.perf_counter())
                    return call("no_such_tool")

                harness.model.queue(*[step] * 20)
                dsh.run("Go on.")
            if number >= 2:  # the first starts unpack DSH and warm the disk's cache
                samples["boot"][state].append((booted - began) * 1000)
                samples["step"][state] += [(b - a) * 1000 for a, b in pairwise(moments[1:])]
    return samples
