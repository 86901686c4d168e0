"""DSH's sessions as the plugin describes them: who is calling, who approves, and what was said before."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec import Struct

from wellkept.hosts.dsh.bridge.rpc import Call, HostError
from wellkept.locales import _
from wellkept.model import SHARED, Caller, Waiting
from wellkept.tools.transcripts import Message, PastSession

if TYPE_CHECKING:
    from wellkept.service.memory import Memory


class Session(Struct, frozen=True, rename="camel"):
    id: str | None = None
    cwd: str | None = None
    preset: str | None = None
    # Profiles without presets can still meet a session that began in one with them.
    default_preset: str = "standard"
    stance: str = "ask"
    created_at: int = 0
    forked_from: str | None = None
    is_subagent: bool = False

    @property
    def private_preset(self) -> str:
        """What DSH's default preset writes is shared."""
        preset = (self.preset or "").strip()
        return SHARED if preset in ("", self.default_preset) else preset

    def agent(self, source: str = "memory-tool") -> Caller:
        preset, never = self.private_preset, self.stance == "never"
        return Caller(workspace=self.cwd, preset=preset, session=self.id, source=source, never=never)

    def person(self) -> Caller:
        """The person at this session. DSH logs what it shows them, so they do not roam."""
        return Caller(kind="person", workspace=self.cwd, session=self.id, source="command")


class Logged(Struct, frozen=True):
    """A message of DSH's log, without its images, reasoning and tool calls."""

    role: str
    text: str
    source: str | None = None


def conversation(logged: Iterable[Logged]) -> list[Message]:
    """Plugins also write in the user's role: our hints, runtime context, compaction summaries."""
    spoken = (one for one in logged if one.role == "assistant" or (one.role, one.source) == ("user", "user"))
    return [Message(each.text, typed=each.role == "user") for each in spoken]


class Asked(NamedTuple):
    """An open question. The plugin hands this back with the answer, so the bridge need keep nothing."""

    proposal: str
    shown: str


def question(memory: "Memory", waiting: Waiting) -> dict[str, object]:
    """For DSH's approval card, in the shape that dsh-memento gives its gate."""
    plan = waiting.proposal.plan
    first, batch = plan.changes[0].entry, plan.action == "seed"
    card = {
        "action": plan.action,
        "track": "batch" if batch else first.track,
        "scope": "batch" if batch else first.scope,
        "text": memory.request(plan).text,
        "source": plan.caller.source,
        "count": len(plan.changes),
    }
    return {"question": card, "asked": Asked(plan.id, waiting.proposal.digest)}


def answer_in(reply: object) -> str | None:
    """DSH answers in words. Anything else, even `true`, is no answer."""
    return reply if isinstance(reply, str) else None


def past_sessions(call: Call, current: Session, since: int, limit: int) -> list[PastSession]:
    """The newest sessions of the same folder, however it was spelt, for `memory_recall`."""
    headers = call.ask("sessions")
    if headers is None:
        raise HostError(_("This DSH profile has no session query service."))
    recent = [past for past in msgspec.convert(headers, list[Session]) if past.created_at >= since]
    folders = {folder for folder in {past.cwd for past in recent} if same_folder(folder, current.cwd)}
    here = sorted((past for past in recent if past.cwd in folders), key=lambda past: -past.created_at)
    return list(_transcripts(call, here[:limit]))


def same_folder(one: str | None, other: str | None) -> bool:
    return bool(one and other and _canonical(one) == _canonical(other))


def _canonical(folder: str) -> str:
    return os.path.normcase(os.path.realpath(folder))


def _transcripts(call: Call, sessions: list[Session]) -> Iterator[PastSession]:
    for session in sessions:
        try:
            read = call.ask("transcript", session.id)
        except HostError:  # one damaged log, or one from an older DSH, must not hide the others
            continue
        preset = msgspec.convert(read["session"], Session).private_preset
        messages = conversation(msgspec.convert(read["messages"], list[Logged]))
        yield PastSession(session.id or "", messages, preset)
