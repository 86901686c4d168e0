"""Changing the ledger and the files together, so that a crash leaves all of a change or none."""

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import apsw
from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Progress
from wellkept.rules import names
from wellkept.store import files
from wellkept.store.ledger.file_states import UNSURE
from wellkept.store.ledger.ledger import Ledger
from wellkept.store.vault.vault import Vault


class Step(Struct, frozen=True):
    """Make `path` hold `content`, or remove it, provided that its digest is still `expected`."""

    path: str
    content: str | None
    expected: str | None

    @property
    def result(self) -> str | None:
        return None if self.content is None else names.digest(self.content)


class Journal:
    """A change happens when the ledger commits it, together with a list of the files to write.

    The files are written right after that. If the process dies, the next one to take the lock writes them.
    """

    def __init__(self, ledger: Ledger, vault: Vault) -> None:
        self._ledger = ledger
        self._vault = vault

    @contextmanager
    def commit(self, steps: Sequence[Step], progress: Progress | None = None) -> Iterator[None]:
        """Commit the rows that the `with` block adds, then write the files. Both are synced to disk."""
        staged: dict[str, Path] = {}
        is_small = len(steps) < 50
        try:
            # All that can fail for lack of space or permission is done before the commit.
            for folder in {step.path.rpartition("/")[0] for step in steps}:
                self._prepare(folder)
            for done, step in enumerate(steps, 1):
                if step.expected is not None:
                    files.check_removable(self._vault.locate(step.path))
                if step.content is not None:
                    staged[step.path] = files.stage(self._vault.root, step.content.encode(), durable=is_small)
                if progress:
                    progress(_("Writing"), done, len(steps))
            if not is_small:
                files.sync_all(list(staged.values()))
            with self._ledger.transaction(durable=True):
                yield
                rows = [(step.path, step.content, step.expected) for step in steps]
                self._ledger.db.executemany("INSERT INTO journal VALUES (NULL, ?, ?, ?)", rows)
            try:
                self._finish(steps, staged)
            except (OSError, apsw.Error) as error:
                message = _(
                    "A change is safely recorded, but its files could not all be written ({cause}). "
                    "wellkept finishes it as soon as that is fixed; do not repeat it."
                )
                message = message.format(cause=error)
                raise WellkeptError("STORE_UNAVAILABLE", message, recorded=True) from error
        finally:
            for temp in staged.values():
                temp.unlink(missing_ok=True)

    def is_unfinished(self) -> bool:
        return bool(self._ledger.value("SELECT 1 FROM journal"))

    def recover(self) -> None:
        """Finish the steps of a process that died. Needs the lock."""
        if rows := self._ledger.rows("SELECT path, content, expected FROM journal ORDER BY step"):
            self.sweep()
            try:
                self._finish([Step(*row) for row in rows], {})
            except OSError as error:
                message = _(
                    "Nothing was stored, because an earlier change still cannot be written to its files "
                    "({cause}). Fix that, then try again."
                )
                raise WellkeptError("STORE_UNAVAILABLE", message.format(cause=error), blocked=True) from error

    def sweep(self) -> None:
        """Remove the temporary files that a crash left. They are all in the vault's root. Needs the lock."""
        for temp in files.leftovers(self._vault.root):
            temp.unlink(missing_ok=True)

    def _prepare(self, folder: str) -> None:
        self._vault.check_folder(folder)
        place = self._vault.locate(folder)
        files.make_folder(place)
        if not os.access(place, os.W_OK | os.X_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(place))

    def _finish(self, steps: Sequence[Step], staged: dict[str, Path]) -> None:
        signatures = {step.path: self._take(step, staged) for step in steps}
        for folder in {step.path.rpartition("/")[0] for step in steps}:
            if self._vault.locate(folder).is_dir():
                files.sync_folder(self._vault.locate(folder))
        with self._ledger.transaction():
            for path, signature in signatures.items():
                if signature is None:
                    self._ledger.file_states.forget(path)
                else:
                    self._ledger.file_states.note(path, signature)
            self._ledger.rows("DELETE FROM journal")

    def _take(self, step: Step, staged: dict[str, Path]) -> int | None:
        """Do one step, which may have been done before. Returns the file's signature."""
        file = self._vault.locate(step.path)
        found = self._vault.read(step.path)
        digest = found.digest if found else None
        if digest == step.result:
            return found.signature if found else None
        if digest != step.expected:
            return UNSURE  # somebody has edited it meanwhile, so it is left for the next scan to find
        if step.content is None:
            files.remove(file)
            return None
        if step.path not in staged:
            self._prepare(step.path.rpartition("/")[0])
            staged[step.path] = files.stage(self._vault.root, step.content.encode())
        files.replace(staged[step.path], file)
        del staged[step.path]
        return self._vault.signature(step.path) or UNSURE
