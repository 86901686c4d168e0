"""Files that may still hold a purged text. wellkept erases its own, and tells the person of the others."""

import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from wellkept.config import drafts_folder, exports_folder
from wellkept.formats import folders
from wellkept.locales import _, listed
from wellkept.rules import names
from wellkept.store import binding, files
from wellkept.store.store import Store

QUOTABLE = 12  # a shorter text turns up inside others by chance, and counts only where it is the whole
# An editor's swap file does not keep lines in order, so each version's longest lines are searched for singly.
_LINES = 3
_LINE_BYTES = 200
_CHUNK_BYTES = 2**20
_MAX_FILE_BYTES = 2**29


class Copies:
    def __init__(self, store: Store, ids: Collection[str], texts: Collection[str]) -> None:
        self._store = store
        self._ids = ids
        self._texts = {text.encode() for text in texts}
        longest = (sorted(text.splitlines(), key=len)[-_LINES:] for text in texts)
        lines = {line.strip() for each in longest for line in each if len(line.strip().encode()) >= QUOTABLE}
        spellings = (each for line in lines for each in (line.encode(), msgspec.json.encode(line)[1:-1]))
        self._needles = {each[:_LINE_BYTES] for each in spellings}
        self._needles.update(each.encode() for each in ids if len(each) >= 8)

    def erase_ours(self) -> None:
        """Erase the drafts that `edit` kept, with the editor's own files, and copies of a damaged ledger."""
        own = tuple(map(names.draft_prefix, self._ids))
        for draft in drafts_folder(self._store.home).glob("*"):
            if draft.name.startswith(own) or any(map(self._holds, _files_in(draft))):
                shutil.rmtree(draft, ignore_errors=True)
        for file in filter(self._holds, self._damaged_ledgers()):
            with suppress(OSError):  # `beyond_reach` then reports it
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
            "wellkept cannot erase it from DSH's session logs, the transcripts of Claude Code "
            "({claude_code}) and of Codex ({codex}), the model provider, exports and backups."
        ).format(claude_code=folders.claude_code() / "projects", codex=folders.codex() / "sessions")
        if (self._store.vault.root / ".git").exists():
            yield _("The vault's git history, here and on every remote, holds a copy if it was ever synced.")
        if quotations:
            sentence = _("These other entries, their histories or proposals quote it and were kept: {ids}")
            yield sentence.format(ids=listed(quotations))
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
        """Files in the vault that are no entries, such as editors' backups; exports; and other ledgers."""
        store, ledger = self._store, self._store.ledger_path
        paths = {path for _id, _state, path, _digest in store.ledger.entries.files()}
        paths -= {problem.path for problem in store.ledger.file_states.problems()}
        yield from _files_in(store.vault.root, skip=lambda path: store.vault.path_of(path) in paths)
        yield from _files_in(exports_folder(store.home))
        # Never the open ledger: closing a second handle on it would drop this process's locks.
        yield from (other for other in binding.ledgers_in(store.home) if other != ledger)
        yield from self._damaged_ledgers()

    def _damaged_ledgers(self) -> list[Path]:
        damaged = self._store.damaged_path
        return [file for file in damaged.parent.iterdir() if file.name.startswith(damaged.name)]

    def _holds(self, file: Path) -> bool:
        if any(re.search(rf"(?<![^\W_]){re.escape(each)}\.", file.name) for each in self._ids):
            return True
        if file.is_symlink() or not file.is_file():
            return False
        with suppress(OSError), file.open("rb") as opened:
            tail = b""
            while opened.tell() < _MAX_FILE_BYTES and (chunk := opened.read(_CHUNK_BYTES)):
                chunk, tail = tail + chunk, chunk[-_LINE_BYTES:]
                if chunk.strip() in self._texts or any(needle in chunk for needle in self._needles):
                    return True
        return False


def _files_in(root: Path, skip: Callable[[str], bool] = lambda _path: False) -> Iterator[Path]:
    """`skip` gets a path below `root`, as text, because a `Path` for each of a vault's files is slow."""
    for folder, subfolders, found in os.walk(root):
        subfolders[:] = sorted(set(subfolders) - {".git"})
        below = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        yield from (Path(folder, name) for name in sorted(found) if not skip(below + name))


def _transcripts(sessions: Iterable[str]) -> list[Path]:
    """Both hosts end a transcript's name with its session's id, which is a UUID."""
    wanted = set(sessions)
    files = (*folders.claude_code().glob("projects/*/*.jsonl"), *folders.codex().glob("*sessions/**/*.jsonl"))
    return sorted(file for file in files if file.stem[-36:] in wanted)
