"""Things that the person must be told once, kept until somebody is there to be told."""

import json
from collections import Counter
from pathlib import Path

from wellkept.locales import N_, _, sentences
from wellkept.rules import wording
from wellkept.rules.commands import shell_line
from wellkept.rules.text import one_line
from wellkept.service.access import Access
from wellkept.store.ledger.ledger import Ledger

_PREFIX, _REFUSED, _CHANGED = "notice:", "refused:", "notice:changed:"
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
    """A model may keep quiet about a write that was refused, or say that it has saved it.

    It is kept twice: for its own host, and for whichever page or terminal the person looks at first.
    """
    caller, ledger = access.caller, access.ledger
    if (
        caller.kind == "agent"
        and caller.reader
        and caller.source not in _UNASKED
        and outcome in wording.REFUSALS
    ):
        with ledger.transaction():
            for audience in {"", caller.host}:
                key = f"{_REFUSED}{access.workspace_key}:{audience}:{caller.host}:{outcome}"
                ledger.set(key, (ledger.setting(key) or 0) + 1)


def file_changed(ledger: Ledger, workspace: str, file: Path, version: str, source: Path, scope: str) -> None:
    """A file no longer says what was imported from it, with `source`. Each version is told of once."""
    key = json.dumps([workspace, str(file)])
    if ledger.setting(f"file-version:{key}") != version:
        ledger.set(_CHANGED + key, json.dumps([str(source), scope]))
        ledger.set(f"file-version:{key}", version)


def take(access: Access) -> list[str]:
    """Those of the caller's workspace, and those that hold everywhere."""
    ledger, places, sentences = access.ledger, access.view.workspaces or [""], []
    stored = ledger.settings(_PREFIX)
    for kind, sentence in _SENTENCES.items() if stored else ():
        if keys := [key for place in places if (key := f"{_PREFIX}{kind}{place}") in stored]:
            sentences.append(_(sentence).format(count=sum(stored[key] for key in keys)))
        for key in keys:
            ledger.set(key, None)
    for key in (key for key in stored if key.startswith(_CHANGED)):
        place, file = json.loads(key.removeprefix(_CHANGED))
        if place in places:
            sentences.append(_change(access, file, *json.loads(stored[key])))
            ledger.set(key, None)
    refusals = Counter[tuple[str, str]]()
    for key, amount in ledger.settings(_REFUSED).items():
        place, audience, host, outcome = key.removeprefix(_REFUSED).rsplit(":", 3)
        if place in places and audience in ("", access.caller.host):
            refusals[host, outcome] = max(refusals[host, outcome], amount)
            ledger.set(key, None)
    return sentences + [_refusal(access, *about, amount) for about, amount in refusals.items()]


def _change(access: Access, file: str, source: str, scope: str) -> str:
    here = Path(access.caller.workspace or "").resolve()
    name, path = (
        each.relative_to(here) if here in each.parents else each for each in map(Path, (file, source))
    )
    command = shell_line("wellkept", "import", path, *(["--scope", scope] if scope else []))
    sentence = _("{file} has changed since it was imported. `{command}` proposes the difference.")
    return one_line(sentence.format(file=name, command=command))


def _refusal(access: Access, host: str, outcome: str, amount: int) -> str:
    sentence = _("The agent's change to memory was not stored: {reason}.")
    if amount > 1:
        sentence = _("{count} of the agent's changes to memory were not stored: {reason}.")
    told = [sentence.format(count=amount, reason=wording.refusal(outcome))]
    told += [_(_ADVICE[outcome])] if outcome in _ADVICE else []
    return sentences(f"({wording.source('', host)})" if host not in ("", access.caller.host) else "", *told)


def has_new_proposals(access: Access) -> bool:
    """Whether something has come to wait here since this was last asked."""
    key, newest = f"told-of:{access.workspace_key}", access.ledger.proposals.newest(access.view)
    if is_new := newest > (access.ledger.setting(key) or 0):
        access.ledger.set(key, newest)
    return is_new
