from functools import partial

import pytest

from tests.cli.conftest import configure, wellkept  # noqa: F401
from tests.learning import transcripts
from wellkept.tools import calls


@pytest.fixture
def past(home, workspace):
    """Writes a session of this workspace, and returns its id and file."""

    def write(*turns, host="claude-code", folder=workspace, **options):
        return transcripts.write(host, home, folder, turns, **options)

    return write


@pytest.fixture
def tools(open_memory):
    """A model's tool calls in a session where a person could be asked, and must not be."""

    def connect(host="claude-code", config=None, session="current", **caller):
        memory = open_memory(config, approver=None, host=host, session=session, **caller)

        def call(memory, name, /, **arguments):
            return calls.call(memory, name, arguments, attended=True)

        return partial(call, memory)

    return connect
