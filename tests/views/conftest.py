import json
from contextlib import suppress

import pytest

from wellkept.errors import WellkeptError
from wellkept.model import Caller
from wellkept.service.learning.past import Dsh
from wellkept.service.memory import Memory
from wellkept.views.page.api import respond
from wellkept.views.page.request import Viewer


class Page:
    """Does what the page's scripts do with Python's answers."""

    def __init__(self, memory, **viewer):
        self.memory, self._viewer = memory, Viewer(memory, **{"dsh": Dsh(), **viewer})
        self.agent = memory.acting_as(Caller(workspace=memory.caller.workspace, session="one", source="mcp"))

    def ask(self, view, **params):
        answer = respond(self._viewer, {"view": view, **{name: str(value) for name, value in params.items()}})
        return json.loads(json.dumps(answer))

    def post(self, **order):
        return json.loads(json.dumps(respond(self._viewer, {}, json.dumps(order))))

    def press(self, holder, label, **values):
        """If the button opens a form, change these values in it and submit it."""
        lines = holder.get("lines", []) + holder.get("similar", [])
        buttons = [*holder["buttons"], *(button for line in lines for button in line.get("buttons", []))]
        [button] = [each for each in buttons if each["label"] == label]
        if "form" not in button:
            return self.post(**button["request"])
        form = self.ask("form", **button["form"])
        filled = {
            field["name"]: False if field["kind"] == "check" else field["value"] for field in form["fields"]
        }
        assert values.keys() <= filled.keys()
        return self.post(**filled | values | form["submit"]["request"])

    def rows(self, **params):
        return [row for group in self.ask("inbox", **params)["groups"] for row in group["rows"]]

    def propose(self, operation):
        with suppress(WellkeptError):
            return self.agent.submit(operation)

    def stored(self):
        return sorted(entry.text for entry in self.memory.list().entries)


@pytest.fixture
def open_page(home, workspace):
    opened = []

    def open_with(config=None, **viewer):
        person = Caller(kind="person", source="panel", session="one", roams=True)
        opened.append(Memory(home, workspace=workspace, caller=person, config=config))
        return Page(opened[-1], **viewer)

    yield open_with
    for memory in opened:
        memory.close()


@pytest.fixture
def page(open_page):
    return open_page()
