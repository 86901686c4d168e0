"""The form that asks the person behind an MCP client, and what its answers mean."""

import re

from mcp_types import ElicitRequestFormParams, ElicitResult
from msgspec import Struct

from wellkept.locales import _
from wellkept.model import Answer, Request
from wellkept.rules.approval import describe, warning

FIELD = "decision"
# Codex highlights the first, and a stray Enter must not be consent.
_ANSWERS: dict[str, Answer] = {"later": "unavailable", "save": "allowed-once", "reject": "rejected"}
# The rows of a message that each host is sure to show, in a terminal of 80 by 24. Neither scrolls it.
_ROWS = {"claude-code": 3, "codex": 14}
_COLUMNS = 76


class Form(Struct, frozen=True):
    params: ElicitRequestFormParams
    choices: tuple[str, ...]

    def answer_in(self, reply: object) -> Answer:
        """Some clients decline without showing anything, so only a chosen `reject` is a person's no."""
        if isinstance(reply, ElicitResult) and reply.action == "accept":
            choice = (reply.content or {}).get(FIELD)
            return _ANSWERS[str(choice)] if choice in self.choices else "unavailable"
        return "unavailable"


def form(request: Request, host: str) -> Form:
    """If the host would hide a part of the text, the form offers no way to save it."""
    names = {"later": _("Decide later"), "save": _("Save"), "reject": _("Reject")}
    title, message = _("Change memory?"), request.text
    advice = _("Later, you can edit it too: `wellkept ui` or `wellkept review`.")
    if request.related and not _fits(message, host):
        message, advice = describe(request.plan), warning(request.related[0])
    if not _fits(message, host):
        del names["save"]
        title, advice = (
            _("Too long to show here"),
            _("Read and approve it in `wellkept ui` or `wellkept review`."),
        )
        message = _start(message, host)
    # The choice is required and has no default, because Codex accepts an empty form unseen.
    choice = {"type": "string", "title": title, "description": advice}
    options = {"enum": list(names), "enumNames": list(names.values())}
    schema = {"type": "object", "properties": {FIELD: choice | options}, "required": [FIELD]}
    return Form(ElicitRequestFormParams(message=message, requested_schema=schema), tuple(names))


def _fits(message: str, host: str) -> bool:
    return host not in _ROWS or len(_rows(message, host)) <= _ROWS[host]


def _start(message: str, host: str) -> str:
    """The start of a message, and a last row that says where the rest is."""
    rest = _("… The rest is in `wellkept ui` and `wellkept review`.")
    new = re.sub(r"\n- .*", "", message) if "\n+ " in message else message
    return "\n".join([*_rows(new, host)[: _ROWS[host] - 1], rest])


def _rows(message: str, host: str) -> list[str]:
    """A message's rows as a terminal wraps it. Of a long one, only enough to tell that it is long."""
    from rich.console import Console
    from rich.text import Text

    # A run of Chinese is one long word, which starts beside its line's mark and not on the next row.
    start = Text(re.sub(r"(?m)^([+-]) ", r"\1_", message[: (_ROWS[host] + 1) * _COLUMNS * 4]))
    rows = [re.sub(r"^([+-])_", r"\1 ", row.plain.rstrip()) for row in start.wrap(Console(), _COLUMNS)]
    return rows if len(start) == len(message) else rows + [""] * _ROWS[host]
