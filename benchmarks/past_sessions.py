"""`memory_recall` and `learn` over real Claude Code transcripts, through the MCP server and the library."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from wellkept import Caller, Memory
from wellkept.tools import calls

QUERIES = [
    "migration autodetector rename field",
    "where did we leave off?",
    "",
    "why does the admin changelist raise a TypeError when ordering by an expression",
    "test",
    "数据库迁移的顺序问题",
    "QuerySet.union",
]


def place(data: Path, root: Path, workspace: Path) -> int:
    """Copies the transcripts as sessions of the workspace, and returns their size."""
    (folder := root / "projects" / "project").mkdir(parents=True)
    cwd = b'"cwd":' + json.dumps(str(workspace)).encode()
    moved = (
        (file.name, re.sub(rb'"cwd": ?"[^"]*"', lambda _old: cwd, file.read_bytes()))
        for file in data.glob("*.jsonl")
    )
    return sum((folder / name).write_bytes(content) for name, content in moved)


def recall(home: Path, workspace: Path) -> None:
    command = [sys.executable, "-m", "wellkept", "mcp", "--home", str(home), "--workspace", str(workspace)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def ask(method: str, **params: object) -> float:
            started = time.perf_counter()
            server.stdin.write(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
            )
            server.stdin.flush()
            assert not json.loads(server.stdout.readline())["result"].get("isError")
            return 1000 * (time.perf_counter() - started)

        ask(
            "initialize",
            protocolVersion="2025-11-25",
            capabilities={},
            clientInfo={"name": "claude-code", "version": "1"},
        )
        ask("tools/call", name="memory_list")
        before = psutil.Process(server.pid).memory_info().rss
        first, *later = (
            ask("tools/call", name="memory_recall", arguments={"query": query}) for query in QUERIES * 4
        )
        after = psutil.Process(server.pid).memory_info().rss
        server.stdin.close()
    print(f"first call {first:.0f} ms; later {median(later):.0f} ms, at most {max(later):.0f}")
    print(f"the MCP server's memory: {before / 1e6:.0f} MB before, {after / 1e6:.0f} MB after")


def learn(home: Path, workspace: Path, size: int) -> None:
    texts = []
    with Memory(home, caller=Caller(workspace=str(workspace), host="claude-code")) as agent:
        while run := re.search(
            r'"run": "(\w+)"', text := calls.call(agent, "memory", {"action": "learn"}).text
        ):
            calls.call(agent, "memory", {"action": "propose", "run": run[1]})
            texts.append(len(text.encode()))
    print(f"learn: {len(texts)} runs, {sum(texts)} bytes, {sum(texts) / size:.2%} of {size} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of Claude Code's .jsonl files")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        home, workspace = Path(folder), Path(folder, "project")
        (home / "wellkept").mkdir(), workspace.mkdir()
        (home / "wellkept" / "config.yml").write_bytes(
            b"recall: {historyLimitDefault: 1000, windowDays: 9999}"
        )
        os.environ["CLAUDE_CONFIG_DIR"] = str(home / "claude")
        size = place(data, home / "claude", workspace)
        recall(home, workspace)
        learn(home, workspace, size)


if __name__ == "__main__":
    main()
