"""Files that may still hold a purged text: ours are erased, and other programs' are named."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from wellkept.config import drafts_folder, exports_folder
from wellkept.formats import folders
from wellkept.locales import _
from wellkept.rules import names
from wellkept.store import binding, files
from wellkept.store.store import Store

QUOTABLE = 12  # a shorter text turns up inside others by chance, and counts only where it is the whole
_LINES = 3  # of each version that are looked for: a swap file does not keep lines in order
_PIECE = 2**20
_LONGEST = 200  # bytes of a line that are looked for
_LARGEST = 2**29  # of one file that are read


class Copies:
    def __init__(self, store: Store, ids: Collection[str], texts: Collection[str]) -> None:
        self._store = store
        self._ids = ids
        self._texts = {text.encode() for text in texts}
        longest = (sorted(text.splitlines(), key=len)[-_LINES:] for text in texts)
        lines = {line.strip() for each in longest for line in each if len(line.strip().encode()) >= QUOTABLE}
        spellings = (each for line in lines for each in (line.encode(), msgspec.json.encode(line)[1:-1]))
        self._marks = {each[:_LONGEST] for each in spellings} | {
            each.encode() for each in ids if len(each) >= 8
        }

    def erase_ours(self) -> None:
        """The drafts that `edit` kept, with the editor's own files beside them, and ledgers set aside."""
        own = tuple(map(names.draft_prefix, self._ids))
        for draft in drafts_folder(self._store.home).glob("*"):
            if draft.name.startswith(own) or any(map(self._holds, _files_in(draft))):
                shutil.rmtree(draft, ignore_errors=True)
        damaged = self._store.damaged_path
        for file in damaged.parent.iterdir():
            if file.name.startswith(damaged.name) and self._holds(file):
                with suppress(OSError):  # it is then named with the others
                    files.remove(file)

    def beyond_reach(
        self,
        sessions: Collection[str],
        quotations: Collection[str],
        shared: Mapping[Path, str],
        rule_files: Iterable[Path],
    ) -> Iterator[str]:
        """Sentences for the person. `shared` has the files that it was shared in, and how to take it out."""
        yield _(
            "Out of reach: DSH's session logs, the transcripts of Claude Code ({claude_code}) and of "
            "Codex ({codex}), the model provider, exports and backups."
        ).format(claude_code=folders.claude_code() / "projects", codex=folders.codex() / "sessions")
        if (self._store.vault.root / ".git").exists():
            yield _("The vault's git history, here and on every remote, holds a copy if it was ever synced.")
        if quotations:
            sentence = _("These other entries, their histories or proposals quote it and were kept: {ids}")
            yield sentence.format(ids=", ".join(quotations))
        for file, command in shared.items():
            sentence = _(
                "It was shared in {path}, which was not changed. The repository's history and its clones "
                "keep whatever was committed. To take it out of the file: {command}"
            )
            yield sentence.format(path=file, command=command)
        others = sorted({file.resolve() for file in rule_files} - set(shared))
        for file in filter(self._holds, [*self._foreign_files(), *others]):
            yield _("This file holds it too, and was not changed: {path}").format(path=file)
        for file in _transcripts(sessions):
            yield _("This is the transcript of a session that was shown it: {path}").format(path=file)

    def _foreign_files(self) -> Iterator[Path]:
        """Editors' and sync tools' leavings in the vault, exports, and the ledgers of the vault's copies."""
        store, ledger = self._store, self._store.ledger_path
        entries = {os.fspath(store.vault.locate(row[2])) for row in store.ledger.entries.files()}
        broken = {os.fspath(store.vault.locate(each.path)) for each in store.ledger.file_states.problems()}
        entries -= broken
        yield from (file for file in _files_in(store.vault.root) if os.fspath(file) not in entries)
        yield from _files_in(exports_folder(store.home))
        # Never the open ledger: closing a second handle on it would drop this process's locks.
        yield from (other for other in binding.ledgers_in(store.home) if other != ledger)
        yield from (file for file in ledger.parent.iterdir() if file.name.startswith(store.damaged_path.name))

    def _holds(self, file: Path) -> bool:
        if any(re.search(rf"(?<![^\W_]){re.escape(each)}\.", file.name) for each in self._ids):
            return True
        if file.is_symlink() or not file.is_file():
            return False
        with suppress(OSError), file.open("rb") as opened:
            tail = b""
            while opened.tell() < _LARGEST and (piece := opened.read(_PIECE)):
                piece, tail = tail + piece, piece[-_LONGEST:]
                if piece.strip() in self._texts or any(mark in piece for mark in self._marks):
                    return True
        return False


def _files_in(root: Path) -> Iterator[Path]:
    for folder, subfolders, found in os.walk(root):
        subfolders[:] = sorted(set(subfolders) - {".git"})
        yield from (Path(folder, name) for name in sorted(found))


def _transcripts(sessions: Iterable[str]) -> list[Path]:
    """Both hosts end a transcript's name with its session's id, which is a UUID."""
    wanted = set(sessions)
    files = (*folders.claude_code().glob("projects/*/*.jsonl"), *folders.codex().glob("*sessions/**/*.jsonl"))
    return sorted(file for file in files if file.stem[-36:] in wanted)
