"""The form that asks the person behind an MCP client, and what its answers mean."""

from mcp_types import ElicitRequestFormParams, ElicitResult

from wellkept.locales import _
from wellkept.model import Answer, Request

FIELD = "decision"
# Codex highlights the first, and a stray Enter must not be consent.
_CHOICES: dict[str, Answer] = {"later": "unavailable", "save": "allowed-once", "reject": "rejected"}


def form(request: Request) -> ElicitRequestFormParams:
    """The choice is required and has no default, because Codex accepts an empty form unseen."""
    choice = {
        "type": "string",
        "title": _("Change memory?"),
        # Claude Code shows only the first lines of a message, and one line of this.
        "description": _("Unsure, or cut short? Choose later; `wellkept review` shows it all."),
        "enum": list(_CHOICES),
    }
    schema = {"type": "object", "properties": {FIELD: choice}, "required": [FIELD]}
    return ElicitRequestFormParams(message=request.text, requested_schema=schema)


def answer_in(reply: object) -> Answer:
    """Some clients decline without showing anything, so only a chosen `reject` is a person's no."""
    if isinstance(reply, ElicitResult) and reply.action == "accept":
        return _CHOICES.get(str((reply.content or {}).get(FIELD)), "unavailable")
    return "unavailable"
