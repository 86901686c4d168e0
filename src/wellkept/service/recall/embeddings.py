"""Search by meaning, if its extra and its model are here. Without either, search goes by words alone."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from wellkept.errors import WellkeptError
from wellkept.rules import names
from wellkept.rules.visibility import View
from wellkept.service.access import Access
from wellkept.store.index import vectors as stored
from wellkept.store.index.cache import DAMAGE, discard
from wellkept.store.store import Store

if TYPE_CHECKING:
    from wellkept.search.semantic.encoder import Encoder
    from wellkept.search.semantic.fusion import Meanings

AT_ONCE = 8  # waiting entries that a search embeds itself, so that a note just saved is found

_workers: dict[tuple[Path, View], threading.Thread] = {}
_meanings: dict[object, "Meanings"] = {}  # the latest only


def model_folder(home: Path, model: str) -> Path:
    return home / "wellkept" / "models" / names.digest(model)[:12]


def is_on(store: Store) -> bool:
    return store.config.semantic.enabled and _folder(store).is_dir()


def fused(
    access: Access, query: str, view: View, by_words: Sequence[tuple[str, float]], limit: int
) -> Sequence[tuple[str, float]]:
    """Matches by words, joined with matches by meaning."""
    store = access.store
    # A missing extra or a broken model must not cost the search. `semantic status` names the cause.
    with suppress(Exception), opened(store) as vectors:
        if vectors.count_waiting(view) > AT_ONCE:
            wake(store, view)
        elif not store.read_only:
            for _done in embed(store, vectors, view):
                pass
        if any(map(str.isalnum, query)):
            [vector] = encoder(store).encode(query, windows=1)
            return _meanings_in(store, vectors, view, len(vector)).fuse(vector, by_words, limit)
    return by_words[:limit]


def wake(store: Store, view: View) -> None:
    """Have the entries in view embedded in the background."""
    worker = _workers.get((store.index_path, view))
    if is_on(store) and not store.read_only and not (worker and worker.is_alive()):
        worker = threading.Thread(target=_work, args=(store, view), name="wellkept-embedding")
        _workers[store.index_path, view] = worker
        worker.start()


def _work(store: Store, view: View) -> None:
    # It also ends this way when the store is closed. The next search takes up what is left.
    with suppress(Exception), opened(store) as vectors:
        for _done in embed(store, vectors, view):
            if not threading.main_thread().is_alive():
                return


def embed(store: Store, vectors: stored.Vectors, view: View) -> Iterator[None]:
    """Make the vectors that are waited for, one at each step. The store is free while the model runs."""
    while entry_id := vectors.next_waiting(view):
        from wellkept.search.lexical.postings import has_own_title
        from wellkept.search.semantic.fusion import packed

        if vectors.model() != (version := _version(store)):
            return  # a process with another model has taken over
        with store.use():
            vectors.follow(store.ledger.entries, version)
            entries = store.ledger.entries.live([entry_id], view)
        for entry in entries:
            text = f"{entry.title}\n{entry.text}" if has_own_title(entry) else entry.text
            vectors.put(entry.id, entry.digest, version, packed(encoder(store).encode(text)))
        yield


@contextmanager
def opened(store: Store) -> Iterator[stored.Vectors]:
    """The vectors, in step with the ledger if they may be written. A damaged file is thrown away."""
    path = stored.path_beside(store.index_path)
    try:
        with closing(stored.Vectors(path, read_only=store.read_only)) as vectors:
            if not store.read_only:
                with store.use():
                    vectors.follow(store.ledger.entries, _version(store))
            yield vectors
    except (*DAMAGE, WellkeptError) as error:
        if not store.read_only and isinstance(error.__cause__ or error, DAMAGE):
            discard(path)
        raise


def encoder(store: Store) -> "Encoder":
    return _loaded(_folder(store), _version(store))


@lru_cache(maxsize=1)
def _loaded(folder: Path, _version: str) -> "Encoder":
    from wellkept.search.semantic.encoder import Encoder

    return Encoder(folder)


def _meanings_in(store: Store, vectors: stored.Vectors, view: View, width: int) -> "Meanings":
    from wellkept.search.semantic.fusion import Meanings

    key = (store.index_path, view, _version(store), store.ledger.entries.head(), vectors.count_waiting(view))
    if (meanings := _meanings.get(key)) is None:
        meanings = Meanings(vectors.ready(view) if vectors.model() == _version(store) else [], width)
        _meanings.clear()
        _meanings[key] = meanings
    return meanings


def _folder(store: Store) -> Path:
    return model_folder(store.home, store.config.semantic.model)


def _version(store: Store) -> str:
    """Vectors of different models, or of different downloads of one, cannot be compared."""
    folder = _folder(store)
    return f"{folder.name}-{folder.stat().st_mtime_ns}"
