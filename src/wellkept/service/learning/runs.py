"""A run is one text that a model is handed, and the one call in which it answers."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.formats.transcripts.transcript import TASK_MARK
from wellkept.locales import _
from wellkept.model import Plan, Refused, Waiting
from wellkept.rules import names
from wellkept.rules.snapshot import inert
from wellkept.rules.text import one_line
from wellkept.rules.validation import invalid
from wellkept.service.access import Access
from wellkept.service.writes import gate
from wellkept.store.ledger.learning import Handed, Run

MAX_BYTES = 30_000  # of a text; hosts cut a tool's result not far above this
MAX_ITEMS = 100


class Verdict(Struct, frozen=True):
    """What became of one item of an answer."""

    # "accepted" means that the item is part of a batch. "mend" asks the model to correct it and call again.
    outcome: Literal["waiting", "accepted", "known", "refused", "mend", "inbox-full"]
    sentence: str


def start(access: Access, kind: Literal["learn", "look-back", "tidy"], handed: Iterable[Handed] = ()) -> str:
    access.store.require_writable()
    run_id, seq = names.new_change_id()[:8], access.ledger.chain.head()[0]
    run = Run(kind, access.workspace_key, access.caller.preset, seq, tuple(handed))
    with access.ledger.transaction():
        access.ledger.learning.start(run_id, run)
    return run_id


def find(access: Access, run_id: str, items: Sequence[Any]) -> Run:
    run = access.ledger.learning.run(run_id.strip()) if names.is_id(run_id) else None
    if run is None or not access.view.admits(run):
        raise invalid(_("There is no such run here. Its id is in the text that asked you to propose."))
    if len(items) > MAX_ITEMS:
        raise invalid(_("Propose at most {limit} items at once.").format(limit=MAX_ITEMS))
    return run


def hold(access: Access, plan: Plan) -> Verdict:
    """Put a plan in the inbox without asking anybody. Not even the policy `auto` stores it."""
    match gate.submit(access, plan, hold=True):
        case Waiting(proposal):
            return Verdict("waiting", _("It waits for the user as {id}.").format(id=proposal.id[:8]))
        case Refused(error):
            return failure(error)
    return Verdict("known", _("It is stored already."))


def failure(error: WellkeptError) -> Verdict:
    if error.details.get("outcome") == "inbox-full":
        return Verdict("inbox-full", error.message)
    if error.code == "ALREADY_STATED":
        return Verdict("known", error.message)
    return Verdict("refused" if error.code in ("WRITE_DENIED", "SECRET_DETECTED") else "mend", error.message)


def how_to_answer(run_id: str, *, by_shell: bool = False) -> str:
    how = _("Answer with ONE call of the `memory` tool: {call}")
    lines = [how.format(call=f'{{"action": "propose", "run": "{run_id}", "items": [...]}}')]
    if by_shell:
        shell = _("Without that tool, give the items as a JSON list on standard input to: {command}")
        lines.append(shell.format(command=f"wellkept propose {run_id}"))
    return "\n".join(lines)


def marked(*parts: str) -> str:
    """Join a run's text behind a mark, so that a later `learn` does not take it for the person's words."""
    return f"{TASK_MARK} " + "\n\n".join(filter(None, parts))


def line(text: str, limit: int) -> str:
    """Somebody's text as one line, so that it cannot pass for another speaker or for us."""
    shown = inert(one_line(text[: limit + 1]))
    return shown if len(shown) <= limit else shown[:limit] + "…"


def section(heading: str, lines: Sequence[str], room: int, total: int | None = None) -> str:
    """As many whole lines as fit in `room` bytes, and a count of the rest."""
    kept = []
    for each in lines:
        if (room := room - size(each)) < 0:
            break
        kept.append(each)
    if rest := (len(lines) if total is None else total) - len(kept):
        kept.append(_("More, not shown: {count}").format(count=rest))
    return "\n".join([f"## {heading}", *kept]) if kept else ""


def size(text: str) -> int:
    return len(text.encode()) + 1
