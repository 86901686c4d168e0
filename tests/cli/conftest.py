"""Run the command line as a person would: `wellkept("list", "--json").json`."""

import io
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass

import pytest

from wellkept.cli import main
from wellkept.errors import WellkeptError
from wellkept.model import Caller, Draft
from wellkept.rules.operations import Add


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Keyboard(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.fixture
def wellkept(workspace, monkeypatch, capsys):
    """Run a command in this process, from `workspace`, and check its exit status (None: any).

    `stdin` is piped in, `typed` comes from a terminal, and `agent` names the DSH session whose shell this is.
    """
    monkeypatch.chdir(workspace)

    def run(*words, status=0, stdin="", typed=None, agent=None):
        given = stdin if typed is None else typed
        data = io.BytesIO(given if isinstance(given, bytes) else given.encode())
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", (io.TextIOWrapper if typed is None else Keyboard)(data, "utf-8"))
            if agent:
                patch.setenv("DSH_SESSION_ID", agent)
                patch.setenv("DSH_SHELL", "1")
            capsys.readouterr()
            ran = Ran(main([str(word) for word in words]), *capsys.readouterr())
        assert status in (None, ran.status), ran
        return ran

    return run


@pytest.fixture
def wellkept_process(workspace):
    """The same in a process of its own, with `env` added to its environment."""

    def run(*words, status=0, stdin="", env=None, cwd=workspace):
        done = subprocess.run(
            [sys.executable, "-m", "wellkept", *map(str, words)],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            timeout=120,
        )
        ran = Ran(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert status in (None, ran.status), ran
        return ran

    return run


@pytest.fixture
def configure(home):
    """Write the settings file."""

    def write(**settings):
        (home / "wellkept").mkdir(parents=True, exist_ok=True)
        (home / "wellkept" / "config.yml").write_text(json.dumps(settings), encoding="utf-8")

    return write


@pytest.fixture
def propose(home, workspace):
    """Let an agent ask for a write that nobody answers, and return the proposal's id."""
    from wellkept.service.memory import Memory

    def run(write, folder=workspace):
        operation = Add(Draft(text=write, pinned=True)) if isinstance(write, str) else write
        caller = Caller(workspace=str(folder), session="session-1", source="memory-tool")
        with Memory(home, caller=caller) as memory, pytest.raises(WellkeptError) as refused:
            memory.write(operation)
        return refused.value.details["proposal"]

    return run


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Set $EDITOR to a program that makes one replacement each time it is opened."""

    def install(*replacements, status=0):
        (tmp_path / "edits.json").write_text(json.dumps(replacements), encoding="utf-8")
        script = tmp_path / "my editor.py"
        script.write_text(EDITOR.format(edits=str(tmp_path / "edits.json"), status=status), encoding="utf-8")
        monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{script}"')
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    return install


EDITOR = """
import json, pathlib, sys
edits, file = pathlib.Path({edits!r}), pathlib.Path(sys.argv[1])
(old, new), *rest = json.loads(edits.read_bytes())
edits.write_bytes(json.dumps(rest).encode())
file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))
sys.exit({status})
"""
