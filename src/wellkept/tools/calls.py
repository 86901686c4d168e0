"""Answering a tool call, for every host."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.model import Outcome, Stored, Waiting
from wellkept.service.memory import Memory
from wellkept.tools import facts, notes, records
from wellkept.tools.results import Result, failure
from wellkept.tools.schema import parse, require

if TYPE_CHECKING:
    from wellkept.service.learning.past import Dsh


def call(
    memory: Memory,
    name: str,
    arguments: object,
    *,
    dsh: "Dsh | None" = None,
    attended: bool = False,
    paged: bool = False,
) -> Result | Waiting:
    """Run a tool as `memory`'s caller. A refusal or a bad call is a result, not an exception.

    `attended` means that the host can ask the person. A write may then return `Waiting`, and the host asks
    and calls `resume`. `paged` splits a long note into pages, for a host that would truncate it.
    """
    with speaking(memory.config.language):
        try:
            match tool := _parsed(memory, name, arguments):
                case records.Facts(action="query"):
                    return facts.query(memory, tool)
                case records.Facts(action="learn" | "tidy" | "propose"):
                    return _learning(memory, tool, dsh)
                case records.Recall():
                    return facts.recall(memory, tool, dsh)
                case records.Search():
                    return notes.search(memory, tool)
                case records.Get():
                    return notes.get(memory, tool, paged=paged)
                case records.List():
                    return notes.list_titles(memory, tool)
            if isinstance(tool, records.Facts):
                outcome = memory.submit(facts.operation(tool), attended=attended)
            else:
                outcome = memory.submit(notes.operation(memory, tool), attended=attended)
            if isinstance(outcome, Waiting) and outcome.is_asked:
                return outcome
            return _written(memory, tool, arguments, outcome)
        except WellkeptError as error:
            return failed(name, arguments, error)


def resume(
    memory: Memory, name: str, arguments: object, proposal_id: str, shown: str, answer: object
) -> Result:
    """Finish a call that returned `Waiting`, once the person has answered or the question has lapsed."""
    with speaking(memory.config.language):
        try:
            tool = _parsed(memory, name, arguments)
            return _written(memory, tool, arguments, memory.conclude(proposal_id, shown, answer))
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


def _learning(memory: Memory, tool: records.Facts, dsh: "Dsh | None") -> Result:
    from wellkept.service.learning.learner import Learner
    from wellkept.tools import learning

    if tool.action != "propose":
        return learning.task_result(Learner(memory, dsh), tool.action)
    require(tool, "run")
    return learning.propose(Learner(memory, dsh), tool.run or "", tool.items or ())


def _parsed(memory: Memory, name: str, arguments: object) -> records.Tool:
    if name not in memory.config.tools:
        raise WellkeptError("INVALID_INPUT", _("There is no such memory tool."))
    return parse(records.TOOLS[name], arguments)


def _written(memory: Memory, tool: records.Tool, arguments: object, outcome: Outcome) -> Result:
    if not isinstance(outcome, Stored):
        return failed(tool.name, arguments, memory.error_of(outcome))
    if isinstance(tool, records.Facts):
        return facts.written(memory, tool, outcome)
    return notes.written(memory, tool, outcome)
