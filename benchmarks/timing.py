"""Clocks, and programs that answer JSON-RPC on their standard streams."""

import compileall
import json
import os
import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median, quantiles

import wellkept

Action = Callable[[], object]
SECONDS_EACH = 4  # a slow subject gets fewer rounds, down to three


def timed(action: Action) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def interleaved(actions: Mapping[str, Action], rounds: int) -> dict[str, list[float]]:
    """Milliseconds for each call. Subjects take turns, so that a noisy moment hits them all."""
    samples = defaultdict(list)
    for _turn in range(0, rounds, 10):
        for name, action in actions.items():
            for _call in range(min(10, rounds)):
                if len(samples[name]) < 3 or sum(samples[name]) < SECONDS_EACH * 1000:
                    samples[name].append(timed(action))
    return samples


def summary(samples: list[float]) -> str:
    """The median, and the 95th percentile if there are samples enough for one."""
    figures = [median(samples), *quantiles(samples, n=20)[-1:]] if len(samples) >= 40 else [median(samples)]
    return " / ".join(f"{figure:,.1f}" if figure < 100 else f"{figure:,.0f}" for figure in figures)


def table(title: str, columns: Mapping[str, Mapping[str, str]], first: Sequence[str] = ()) -> None:
    """Print a Markdown table. `first` gives the order of the rows that it names."""
    rows = dict.fromkeys(row for order in (first, *columns.values()) for row in order)
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in rows:
        if any(row in cells for cells in columns.values()):
            print(f"| {row} | {' | '.join(cells.get(row, '') for cells in columns.values())} |", flush=True)


def compile_package() -> None:
    """As installing does."""
    compileall.compile_dir(Path(wellkept.__file__).parent, quiet=1)


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text(encoding="utf-8")
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


class Server:
    """One bare client for every subject, so that none pays for a heavier one."""

    def __init__(self, command: list[str], folder: Path, environment: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._number = 0

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *error: object) -> None:
        self.process.terminate()
        self.process.__exit__(*error)

    def ask(self, method: str, params: object) -> dict:
        self._number += 1
        self._send({"id": self._number, "method": method, "params": params})
        reply = next(line for line in map(json.loads, self.process.stdout) if line.get("id") == self._number)
        if "error" in reply or reply["result"].get("isError"):
            raise RuntimeError(reply)
        return reply["result"]

    def greet(self) -> "Server":
        """MCP's handshake."""
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})
        return self

    def tool(self, tool: str, /, **arguments: object) -> dict:
        return self.ask("tools/call", {"name": tool, "arguments": arguments})

    def _send(self, message: dict) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
