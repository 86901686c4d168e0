"""Things that the person must be told once, kept until somebody is there to be told."""

from itertools import product

from wellkept.locales import N_, _
from wellkept.store.ledger.ledger import Ledger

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


def count(ledger: Ledger, kind: str, amount: int = 1) -> None:
    put(ledger, kind, (ledger.setting(f"notice:{kind}") or 0) + amount)


def put(ledger: Ledger, kind: str, amount: int | None, workspace: str = "") -> None:
    """A notice with a workspace is told only there. None withdraws it."""
    ledger.set(f"notice:{kind}{workspace}", amount)


def take(ledger: Ledger, workspace: str) -> list[str]:
    sentences = []
    for (kind, sentence), place in product(_SENTENCES.items(), ("", workspace)):
        if (amount := ledger.setting(f"notice:{kind}{place}")) is not None:
            sentences.append(_(sentence).format(count=amount))
            put(ledger, kind, None, place)
    return sentences
