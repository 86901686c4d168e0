"""DSH's sessions as the plugin describes them: who is calling, and who approves."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from wellkept.formats.rule_files import is_usual_dsh
from wellkept.model import SHARED, Caller, Waiting

if TYPE_CHECKING:
    from wellkept.service.learning.past import Dsh
    from wellkept.service.memory import Memory


class Session(Struct, frozen=True, rename="camel"):
    id: str | None = None
    cwd: str | None = None
    preset: str | None = None
    # Profiles without presets can still meet a session that began in one with them.
    default_preset: str = "standard"
    stance: str = "ask"  # DSH's approval policy for the session
    logs: str = ""  # the folder in which its profile keeps sessions
    forked_from: str | None = None
    is_subagent: bool = False
    rule_loaders: list[dict[str, object]] | None = None  # DSH's rule file loaders; None before a turn

    @property
    def private_preset(self) -> str:
        """The preset that owns this session's entries. Those of DSH's default preset are shared by all."""
        preset = (self.preset or "").strip()
        return SHARED if preset in ("", self.default_preset) else preset

    def agent(self, source: str = "memory-tool") -> Caller:
        return Caller(
            workspace=self.cwd,
            preset=self.private_preset,
            session=self.id,
            source=source,
            host="dsh",
            never=self.stance == "never",
            has_rule_files=self.rule_loaders is None or any(map(is_usual_dsh, self.rule_loaders)),
        )

    def profile(self) -> "Dsh":
        from wellkept.service.learning.past import Dsh

        return Dsh(self.logs, self.default_preset)

    def person(self) -> Caller:
        """The person at this session. DSH logs what they see, so other workspaces are closed to them."""
        return Caller(kind="person", workspace=self.cwd, session=self.id, source="command", host="dsh")


class Logged(Struct, frozen=True):
    """A message of DSH's log, without its images, reasoning and tool calls."""

    role: str
    text: str
    source: str | None = None


def typed(logged: Iterable[Logged]) -> str:
    """What the person typed. Hints, runtime context and summaries also have the user's role in the log."""
    return "\n".join(each.text for each in logged if (each.role, each.source) == ("user", "user"))


class Asked(NamedTuple):
    """An open question. The plugin hands this back with the answer, so the bridge need keep nothing."""

    proposal: str
    shown: str


def question(memory: "Memory", waiting: Waiting) -> dict[str, object]:
    """The contents of DSH's approval card, with the same fields as dsh-memento's."""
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
    """DSH's answers are strings. Any other value, even `true`, counts as no answer."""
    return reply if isinstance(reply, str) else None
