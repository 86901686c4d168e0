"""The demo's offline DSH, with a person who answers its approvals and a model that takes orders."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import msgspec

from wellkept.hosts.dsh.demo import harness
from wellkept.hosts.dsh.demo.loopback import Loopback
from wellkept.hosts.dsh.demo.scripted import ScriptedModel, call


class Approval(msgspec.Struct, frozen=True):
    """One question from DSH's approval service: the text that it logs, and the text that it shows."""

    tool: str
    reason: str = ""
    shown: str = ""


class Person(Loopback):
    """Answers approvals. `answer` is an outcome or a function that gives one; None leaves it to DSH."""

    def __init__(self):
        super().__init__()
        self.answer: str | Callable[[Approval], str | None] | None = None
        self.asked = []

    def respond(self, headers, body):
        approval = msgspec.convert(body, Approval)
        self.asked.append(approval)
        return (self.answer(approval) if callable(self.answer) else self.answer) or ""


class ObedientModel(ScriptedModel):
    """With nothing queued, a user line `CALL name {"arg": 1}` makes that call."""

    def unscripted(self, request):
        order = re.search(r"^CALL (\S+) (\{.*\})\s*$", request.newest_text, re.MULTILINE)
        return call(order[1], **json.loads(order[2])) if order and not request.tool_results else "ok"


class Harness(harness.Harness):
    model_type = ObedientModel

    def __enter__(self):
        self.person = self._open.enter_context(Person())
        return super().__enter__()

    def patch(self, rows=()):
        answerer = Path(__file__).with_name("answerer.mjs").as_uri()
        row = {"insert": [{"id": "answerer", "name": answerer, "config": {"url": self.person.url}}]}
        return super().patch([row, *rows])
