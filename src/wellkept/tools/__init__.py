"""The model's tools, for every host: what to declare, and how to answer a call."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from wellkept.config import Config
from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.tools import records
from wellkept.tools.records import TOOLS
from wellkept.tools.results import Result, failure
from wellkept.tools.schema import declaration, parse

if TYPE_CHECKING:
    from wellkept.service.memory import Memory
    from wellkept.tools.past_sessions import History

__all__ = ["Result", "call", "declarations", "failed"]


def declarations(config: Config) -> list[dict[str, Any]]:
    """Name, description and parameters of each tool that the settings offer."""
    with speaking(config.language):
        return [declaration(tool) for name, tool in TOOLS.items() if config.enabled and name in config.tools]


def call(memory: "Memory", name: str, arguments: object, *, history: "History | None" = None) -> Result:
    """Run a tool as `memory`'s caller. A refusal or a bad call is a result, not an exception."""
    with speaking(memory.config.language):
        try:
            if name not in memory.config.tools:
                raise WellkeptError("INVALID_INPUT", _("There is no such memory tool."))
            return _run(memory, parse(TOOLS[name], arguments), history)
        except WellkeptError as error:
            return failed(name, arguments, error)


def failed(name: str, arguments: object, error: WellkeptError) -> Result:
    """A call's result for an error, whether the tool raised it or the host did."""
    details, text = failure(error)
    value = {"ok": False, "error": details}
    if name == "memory":
        action = arguments.get("action") if isinstance(arguments, Mapping) else None
        value["action"] = action if action in records.ACTIONS else ""
    return Result(value, text, is_error=True, throws=name not in ("memory", "memory_recall"))


def _run(memory: "Memory", tool: records.Tool, history: "History | None") -> Result:
    from wellkept.tools import facts, notes  # declaring the tools, as DSH boots, needs neither

    match tool:
        case records.Facts():
            return facts.facts(memory, tool)
        case records.Recall():
            return facts.recall(memory, tool, history)
        case records.Save():
            return notes.save(memory, tool)
        case records.Search():
            return notes.search(memory, tool)
        case records.Get():
            return notes.get(memory, tool)
        case records.List():
            return notes.list_titles(memory, tool)
        case records.Forget():
            return notes.forget(memory, tool)
    raise TypeError(f"nothing runs {tool.name}")
