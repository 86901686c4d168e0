"""Finding the files that differ from how the ledger last saw them."""

import atexit
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wellkept.rules.entry_files import is_entry_name
from wellkept.rules.names import top_folder
from wellkept.store.ledger.file_states import UNSURE, FileStates, checksum_of
from wellkept.store.vault.scans import LastScans
from wellkept.store.vault.vault import Vault

WATCH_ABOVE = 200  # files; below this, a scan at every call is cheaper than a watcher
DEFER_ABOVE = 1000  # files; scanning this many takes about 4 ms


class Watcher:
    """Scans folders, and has two ways to avoid scanning a large one.

    A process that keeps coming back to the folder has it watched. A process with `last_scans` answers once
    and ends, so it defers the scan to another, unless files have come or gone. Both check what they serve.
    """

    def __init__(self, vault: Vault, file_states: FileStates, last_scans: LastScans | None = None) -> None:
        self._vault = vault
        self._file_states = file_states
        self._last_scans = last_scans
        self._deferred: set[str] = set()  # the folders that still need a scan
        self._large: set[str] = set()
        self._watched: set[str] = set()  # scanned since the watcher began
        self._events: _Events | None = None
        self.unreadable: dict[str, str] = {}  # folder: why

    def changed(self, folders: Iterable[str], *, thorough: bool = False) -> set[str]:
        changed = self.differing(self._reported())
        for folder in folders:
            if not thorough and self._may_defer(folder):
                self._deferred.add(folder)
            elif thorough or folder not in self._watched:
                changed |= self._scan(folder, routine=not thorough)
        return changed

    def changed_among(self, served: Iterable[str]) -> set[str]:
        """Check the served files of folders that were not scanned. If one differs, so may its neighbours."""
        unscanned = self._watched | self._deferred
        with suppress(OSError):  # the scan names a folder that cannot be read
            if not self.differing(path for path in served if top_folder(path) in unscanned):
                return set()
        return self.changed(unscanned, thorough=True)

    def differing(self, paths: Iterable[str]) -> set[str]:
        return {
            path
            for path in paths
            if top_folder(path) not in self.unreadable
            and self._vault.signature(path) != self._file_states.signature(path)
        }

    def watches(self, path: str) -> bool:
        return top_folder(path) in self._watched

    def distrust(self) -> None:
        """Scan again next time, because what was found could not be dealt with."""
        self._watched.clear()

    def claim_deferred_scan(self) -> bool:
        """Whether this process should have its deferred folders scanned. One process a minute does."""
        return bool(self._last_scans and self._deferred and self._last_scans.claim(self._deferred))

    def close(self) -> None:
        if self._events:
            self._events.close()

    def _may_defer(self, folder: str) -> bool:
        if self._last_scans and self._file_states.has_more_than(DEFER_ABOVE, folder):
            with suppress(OSError):
                return self._last_scans.has_same_files(folder, self._vault.signature(folder))
        return False

    def _scan(self, folder: str, *, routine: bool) -> set[str]:
        self._deferred.discard(folder)
        if routine and folder in self._large and self._events is None:
            self._events = _Events(self._vault.root)
        watching = self._events is not None and self._events.ready
        try:
            own, on_disk = self._vault.signature(folder), self._vault.signatures(folder)
        except OSError as error:
            self.unreadable[folder] = error.strerror or type(error).__name__  # which is not the same as empty
            return set()
        self.unreadable.pop(folder, None)
        if routine and len(on_disk) > WATCH_ABOVE:
            self._large.add(folder)
            if watching:
                self._watched.add(folder)
        if checksum_of(on_disk) == self._file_states.checksum(folder):
            if self._last_scans and len(on_disk) > DEFER_ABOVE:
                self._last_scans.note(folder, own)
            return set()
        seen = self._file_states.signatures(folder)
        return {f"{folder}/{name}" for name in on_disk | seen if on_disk.get(name) != seen.get(name, UNSURE)}

    def _reported(self) -> set[str]:
        paths = set()
        if self._events and not self._events.ready:
            self.distrust()
        while self._events and self._events.reports:
            report = self._events.reports.popleft()
            path = self._vault.path_of(report or "")
            if report is None or any(f"{folder}/".startswith(f"{path}/") for folder in self._watched):
                self.distrust()  # the folder itself moved, or events were dropped
            elif self.watches(path) and "/." not in path:
                if is_entry_name(path.rpartition("/")[2]) and not self._vault.locate(path).is_dir():
                    paths.add(path)
                else:
                    self.distrust()  # it may be a subfolder, whose files are not reported when it moves
        return paths


class _Events:
    MAX_REPORTS = 5000  # past this a scan is cheaper, and the kernel's queue may have overflowed

    def __init__(self, root: Path) -> None:
        self.ready = False
        self.reports: deque[str | None] = deque()
        self._stop = threading.Event()
        self._thread = threading.Thread(
            target=self._run, args=(root.resolve(),), name="wellkept-watch", daemon=True
        )
        self._thread.start()
        atexit.register(self.close)  # a thread left inside native code would abort the interpreter's exit

    def close(self) -> None:
        atexit.unregister(self.close)
        self._stop.set()
        self._thread.join()

    def _run(self, root: Path) -> None:
        try:
            import watchfiles

            for events in watchfiles.watch(
                root,
                watch_filter=None,
                stop_event=self._stop,
                debounce=50,
                step=25,
                rust_timeout=100,
                yield_on_timeout=True,
            ):
                self.ready = True
                paths = [Path(path).relative_to(root).as_posix() for _kind, path in events]
                if "." in paths:
                    return  # the vault itself went; whatever takes its place is not watched
                if len(self.reports) + len(paths) > self.MAX_REPORTS:
                    self.reports.clear()
                    self.reports.append(None)
                else:
                    self.reports.extend(paths)
        except (OSError, RuntimeError, ValueError):
            return  # out of watches, say: scanning goes on, and gives the same answers
        finally:
            self.ready = False
