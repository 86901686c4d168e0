"""Things that the person must be told once, kept until somebody is there to be told."""

from wellkept.locales import N_, _
from wellkept.rules import wording
from wellkept.service.access import Access
from wellkept.store.ledger.ledger import Ledger

_PREFIX = "notice:"
_SENTENCES = {
    "adopted": N_("A new ledger took in the files that it found in the vault, as they are. Files: {count}."),
    "salvaged": N_(
        "The ledger was damaged. Rows of its history that could be saved: {count}. "
        "Files that are not known to be approved wait in the inbox."
    ),
    "archived": N_("Files moved to the archive outside wellkept: {count}. `wellkept log` names them."),
    "unread-dsh": N_("Sessions that memory has not learnt from: {count}. Type /memory learn in DSH."),
    "unread-claude-code": N_(
        "Sessions that memory has not learnt from: {count}. Type /mcp__wellkept__learn in Claude Code."
    ),
    "unread-codex": N_("Sessions that memory has not learnt from: {count}. Type $wellkept-learn in Codex."),
    "inbox-full": N_(
        "The inbox was full, and writes were turned away: {count}. `wellkept log` has their text."
    ),
    "summaries-full": N_(
        "Compaction summaries not proposed, because proposals.maxPending was reached: {count}."
    ),
}
_UNASKED = ("learn", "tidy")  # sources of suggestions, which nobody is counting on
_ADVICE = {
    "BUDGET_EXCEEDED": N_("Merge or forget some facts, or turn them into notes."),
    "STALE_PLAN": N_("If the change is still wanted, ask the agent to try again."),
    "dismissed": N_("To take that back, offer it again from the dismissed proposals."),
}


def count(ledger: Ledger, kind: str, amount: int = 1, workspace: str = "") -> None:
    put(ledger, kind, (ledger.setting(f"{_PREFIX}{kind}{workspace}") or 0) + amount, workspace)


def put(ledger: Ledger, kind: str, amount: int | None, workspace: str = "") -> None:
    """A notice with a workspace is told only there. None withdraws it."""
    ledger.set(f"{_PREFIX}{kind}{workspace}", amount)


def refused(access: Access, outcome: str) -> None:
    """A model may keep quiet about a write that was refused, or say that it has saved it."""
    caller = access.caller
    if (
        caller.kind == "agent"
        and caller.reader
        and caller.source not in _UNASKED
        and outcome in wording.REFUSALS
    ):
        with access.ledger.transaction():
            count(access.ledger, outcome, workspace=access.workspace_key)


def take(access: Access) -> list[str]:
    """Those of the caller's workspace, and those that hold everywhere."""
    ledger, sentences = access.ledger, []
    stored = ledger.settings(_PREFIX)
    for kind in dict.fromkeys([*_SENTENCES, *wording.REFUSALS]) if stored else ():
        places = [key for key in access.view.workspaces or [""] if f"{_PREFIX}{kind}{key}" in stored]
        if places:
            sentences.append(_sentence(kind, sum(stored[f"{_PREFIX}{kind}{key}"] for key in places)))
        for key in places:
            put(ledger, kind, None, key)
    return sentences


def _sentence(kind: str, amount: int) -> str:
    if kind in _SENTENCES:
        return _(_SENTENCES[kind]).format(count=amount)
    sentence = _("The agent's change to memory was not stored: {reason}.")
    if amount > 1:
        sentence = _("{count} of the agent's changes to memory were not stored: {reason}.")
    told = sentence.format(count=amount, reason=wording.refusal(kind))
    return f"{told} {_(_ADVICE[kind])}" if kind in _ADVICE else told


def has_new_proposals(access: Access) -> bool:
    """Whether something has come to wait here since this was last asked."""
    key, newest = f"told-of:{access.workspace_key}", access.ledger.proposals.newest(access.view)
    if is_new := newest > (access.ledger.setting(key) or 0):
        access.ledger.set(key, newest)
    return is_new
