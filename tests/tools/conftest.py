from contextlib import ExitStack

import pytest

from wellkept.service.memory import Memory
from wellkept.tools import calls


@pytest.fixture
def agent(home, workspace):
    """`agent(**settings)` gives a function that calls a tool; its `.memory` is the store."""
    with ExitStack() as opened:

        def start(approver=lambda _request: True, folder=workspace, caller=None, **settings):
            place = {"caller": caller} if caller else {"workspace": folder}
            memory = opened.enter_context(Memory(home, approver=approver, config=settings, **place))

            def call(name, /, **arguments):
                return calls.call(memory, name, arguments)

            call.memory = memory
            return call

        yield start


@pytest.fixture
def call(agent):
    return agent()
