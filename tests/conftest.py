"""Fixtures for every test. None of them sees the real home."""

import os
from contextlib import ExitStack

import pytest
from hypothesis import settings

from wellkept import Caller, Memory

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

HOST_VARIABLES = ("DSH_", "DEEPSEEK_", "CLAUDE", "CODEX_", "HERMES_", "XDG_", "GIT_DIR", "VISUAL", "EDITOR")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A throw-away DSH home, inside a throw-away user home."""
    user = tmp_path / "user"
    user.mkdir()
    for name in list(os.environ):
        if name.startswith(HOST_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("USERPROFILE", str(user))
    monkeypatch.setenv("DSH_HOME", str(user / ".dsh"))
    return user / ".dsh"


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def other_workspace(tmp_path):
    (tmp_path / "blog").mkdir()
    return tmp_path / "blog"


@pytest.fixture
def open_memory(home, workspace):
    """Opens memory as an agent whose owner says yes; keywords are those of Memory and of Caller."""
    with ExitStack() as opened:

        def open_as(config=None, approver=lambda request: True, workspace=workspace, **caller):
            caller = Caller(workspace=str(workspace), **caller)
            return opened.enter_context(Memory(home, caller=caller, approver=approver, config=config))

        yield open_as


@pytest.fixture
def agent(open_memory):
    return open_memory()


@pytest.fixture
def unattended(open_memory):
    """An agent with nobody to ask."""
    return open_memory(approver=None)


@pytest.fixture
def owner(open_memory):
    return open_memory(kind="person", source="cli", roams=True)


@pytest.fixture
def size(request):
    """A trial runs as a quick seeded slice, and with `--full` at the size that docs/safety.md reports."""
    return lambda quick, full: full if request.config.getoption("--full") else quick


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the stress trials at their full size")
