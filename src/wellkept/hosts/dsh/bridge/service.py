"""`ctx.memory`: other plugins' calls, in dsh-memento's shapes. plugin/types.d.ts declares them."""

import os
import re
from collections.abc import Callable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from wellkept.config import SOURCE_NAME
from wellkept.errors import WellkeptError
from wellkept.formats.memento import record
from wellkept.hosts.dsh.bridge.sessions import Asked, Session, answer_in, question
from wellkept.locales import _
from wellkept.model import Caller, Draft, LogRow, Scope, Stored, Track, Waiting
from wellkept.rules.operations import Operation, Seed
from wellkept.rules.validation import MAX_RESULTS, converted, invalid
from wellkept.service.memory import Memory
from wellkept.tools import facts
from wellkept.tools.records import Facts

_SOURCE = "plugin"
# A plugin may not use these sources, or it would get the write policies that the owner set for them.
_RESERVED_SOURCES = ("editor", "import", "sync")
_WRITES = ("add", "replace", "remove", "consolidate", "seed")
_Limit = Annotated[int, Meta(ge=1)] | None
Open = Callable[[Caller], Memory]


class ServiceCall(Struct, frozen=True, rename="camel"):
    action: Literal[
        "add", "replace", "remove", "consolidate", "seed", "query", "budgets", "listEntries", "auditList"
    ]
    input: Any = None
    session: Session | None = None
    session_id: str | None = None
    agent_key: str | None = None
    attended: bool = False
    asked: Asked | None = None
    answer: Any = None


class _Input(Struct, frozen=True, rename="camel"):
    track: Track
    scope: Scope
    text: str = ""
    match: str = ""
    matches: tuple[str, ...] = ()
    tags: tuple[str, ...] | None = None
    source: str = _SOURCE
    workspace_key: str = ""
    agent_key: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(SOURCE_NAME, self.source):
            raise ValueError(_("`source` takes lower-case letters, digits and hyphens"))
        if self.source in _RESERVED_SOURCES:
            raise ValueError(_("The source `{source}` is wellkept's own").format(source=self.source))

    def check_place(self, session: Session) -> None:
        """dsh-memento lets these keys aim a write anywhere. Here the session alone decides."""
        aimed = self.scope == "workspace" and self.workspace_key
        is_elsewhere = aimed and _canonical(self.workspace_key) != _canonical(session.cwd)
        if is_elsewhere or self.agent_key not in ("", session.preset):
            raise invalid(_("`workspaceKey` and `agentKey` must be the session's own. Nothing was changed."))

    def draft(self) -> Draft:
        return Draft(text=self.text, pinned=True, track=self.track, scope=self.scope, tags=self.tags or ())


class _Filter(Struct, frozen=True):
    text: str = ""
    track: Track | None = None
    scope: Scope | None = None
    limit: _Limit = None


def answer(call: ServiceCall, open_as: Open) -> object:
    if call.action not in _WRITES:
        return _read(call, _reader(call, open_as))
    if call.session is None:
        message = _("A write needs the agent on whose behalf it is made. Nothing was changed.")
        raise WellkeptError("WRITE_REQUIRES_AGENT", message)
    inputs = converted(call.input, list[_Input]) if call.action == "seed" else [converted(call.input, _Input)]
    for given in inputs:
        given.check_place(call.session)
    sources = {given.source for given in inputs} or {_SOURCE}
    if len(sources) > 1:  # policy is chosen by the source of a plan
        raise invalid(_("The entries of one batch must have the same `source`."))
    memory = open_as(replace(call.session.agent(sources.pop()), has_model=False))
    if call.asked:
        outcome = memory.conclude(*call.asked, answer_in(call.answer))
    else:
        outcome = memory.submit(_operation(call.action, inputs), attended=call.attended)
    if isinstance(outcome, Waiting) and outcome.is_asked:
        return question(memory, outcome)
    return _result(call.action, memory, memory.require_stored(outcome))


def _operation(action: str, inputs: list[_Input]) -> Operation:
    if action == "seed":
        return Seed(tuple(given.draft() for given in inputs))
    [given] = inputs
    # The other writes take the same fields as the `memory` tool, which also follows dsh-memento.
    fields = {name: getattr(given, name) for name in ("track", "scope", "text", "match", "matches", "tags")}
    return facts.operation(converted({"action": action, **fields}, Facts))


def _result(action: str, memory: Memory, stored: Stored) -> dict[str, object]:
    if action == "seed":
        return {"added": len(stored.changes), "entries": [record(entry) for entry in stored.entries]}
    entry = stored.entries[0]
    before = [change.before for change in stored.changes if change.before]
    result: dict[str, object] = {"entry": record(entry), "usage": memory.usage(entry.track, entry.scope)}
    if action == "replace":
        result["previous"] = record(before[0] if before else entry)
    if action == "consolidate":
        result["removed"] = [record(old) for old in before]
    return result


def _reader(call: ServiceCall, open_as: Open) -> Memory:
    if call.session:
        return open_as(replace(call.session.agent(_SOURCE), has_model=False))
    preset = call.agent_key or ""
    caller = Caller(session=call.session_id, source=_SOURCE, preset=preset, roams=True, has_model=False)
    return open_as(caller).everywhere()


def _read(call: ServiceCall, memory: Memory) -> object:
    if call.action == "budgets":
        return memory.budgets()
    if call.action == "listEntries":
        return [record(entry) for entry in reversed(memory.list().entries)]
    if call.action == "auditList":
        limit = converted({"limit": call.input}, _Filter).limit or memory.config.command_audit_limit
        return [_audit_row(row) for row in memory.log(limit=min(limit, MAX_RESULTS))]
    wanted = converted(call.input, _Filter)
    page = memory.query(wanted.text, track=wanted.track, scope=wanted.scope, limit=wanted.limit)
    entries = [record(entry) for entry in page.entries]
    return {"entries": entries, "total": page.total, "truncated": page.total > len(entries)}


def _audit_row(row: LogRow) -> dict[str, object]:
    event, entry = row.event, row.change.entry if row.change else None
    return {
        "seq": row.seq,
        "ts": event.at,
        "action": event.action,
        "outcome": event.outcome,
        "source": event.source,
        "track": event.track,
        "scope": entry.scope if entry else None,
        "entryId": event.entry_id,
        "text": entry.text if entry else None,
        "sessionId": event.session,
    }


def _canonical(folder: str | None) -> str | None:
    return folder and os.path.normcase(os.path.realpath(folder))
