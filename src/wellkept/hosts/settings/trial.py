"""Runs the commands in a host's settings as the host would. Their input makes them open no store."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Timer
from typing import Any

from wellkept.hosts.hooks.stdin import PROBE
from wellkept.locales import _
from wellkept.rules.commands import located

PATIENCE = 60  # seconds for each command

_CLIENT = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "doctor", "version": "1"},
}
_GREETING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _CLIENT}).encode()


def words_of(entry: dict[str, Any]) -> list[str]:
    arguments = entry.get("args")
    return [str(word) for word in [entry.get("command"), *(arguments if isinstance(arguments, list) else [])]]


def first_failure(server: dict[str, Any] | None, handlers: list[dict[str, Any]]) -> dict[str, str] | None:
    """The `command` and the `cause`, unless all of them answer."""
    entries = [server, *handlers] if server and "command" in server else handlers
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        causes = pool.map(lambda entry: _try(entry, is_server=entry is server), entries)
    for entry, found in zip(entries, causes, strict=True):
        if found:
            return {"command": " ".join(words_of(entry)), "cause": found}
    return None


def cause(stderr: str, status: int) -> str:
    """Why a program failed: its last line of errors, which in Python names the exception."""
    last_line = stderr.strip().rpartition("\n")[2]
    return last_line or _("no answer, and exit status {status}").format(status=status)


def _try(entry: dict[str, Any], is_server: bool) -> str | None:
    words, own = words_of(entry), entry.get("env")
    if not is_server and "args" not in entry:
        words = [*_shell(), *words]
    env = os.environ | {name: str(value) for name, value in (own if isinstance(own, dict) else {}).items()}
    with TemporaryDirectory(prefix="wellkept-") as folder, TemporaryFile() as errors:
        pipe = subprocess.PIPE
        try:
            with subprocess.Popen(
                located(words), 0, stdin=pipe, stdout=pipe, stderr=errors, cwd=folder, env=env
            ) as run:
                answer = _first_line(run, is_server)
        except (OSError, ValueError) as error:
            return str(error)
        if b"wellkept" in answer and run.returncode == 0:
            return None
        errors.seek(0)
        return cause(errors.read().decode("utf-8", "replace"), run.returncode)


def _first_line(process: "subprocess.Popen[bytes]", is_server: bool) -> bytes:
    """A hook answers once its input has ended, and a server only while that is open."""
    assert process.stdin and process.stdout
    timer = Timer(PATIENCE, process.kill)
    timer.start()
    try:
        with suppress(OSError):  # it has exited already, and its standard error says why
            process.stdin.write(_GREETING + b"\n" if is_server else PROBE)
        if not is_server:
            process.stdin.close()
        line = process.stdout.readline()
        process.stdin.close()
        process.wait()
        return line
    finally:
        timer.cancel()


def _shell() -> list[str]:
    if sys.platform != "win32":
        return ["/bin/sh", "-c"]
    return [os.path.expandvars(r"%SystemRoot%\System32\WindowsPowerShell\v1.0\powershell.exe"), "-Command"]
