"""One ranking from a query's words and its meaning."""

from collections.abc import Sequence

import numpy as np

WORD_WEIGHT = 0.3  # what one rare word is worth, as a cosine
MIN_SIMILARITY = 0.33  # below it, meaning alone makes no hit
_STORED = np.dtype("<f2")


def packed(vectors: np.ndarray) -> bytes:
    return vectors.astype(_STORED).tobytes()


class Meanings:
    """The vectors of the entries in one view: one or more for each, by its length."""

    def __init__(self, rows: Sequence[tuple[str, bytes]], width: int) -> None:
        self._ids = [entry_id for entry_id, _vectors in rows]
        self._places = {entry_id: place for place, entry_id in enumerate(self._ids)}
        joined = np.frombuffer(b"".join(vectors for _id, vectors in rows), _STORED)
        self._vectors = joined.astype(np.float32).reshape(-1, width)
        counts = [len(vectors) // (width * _STORED.itemsize) for _id, vectors in rows]
        self._firsts = np.cumsum([0, *counts])[:-1]

    def fuse(
        self, query: np.ndarray, by_words: Sequence[tuple[str, float]], limit: int
    ) -> list[tuple[str, float]]:
        if not self._ids:
            return list(by_words[:limit])
        cosines = self._vectors @ query
        # The best stretch counts, and the first too, lest a long note win by having more tries.
        similarity = (np.maximum.reduceat(cosines, self._firsts) + cosines[self._firsts]) / 2
        closest = np.argsort(-similarity, kind="stable")[:limit]
        scores = {self._ids[at]: float(similarity[at]) for at in closest if similarity[at] >= MIN_SIMILARITY}
        for entry_id, score in by_words:
            place = self._places.get(entry_id)
            meaning = MIN_SIMILARITY if place is None else float(similarity[place])
            scores[entry_id] = meaning + WORD_WEIGHT * score
        return sorted(scores.items(), key=lambda item: -item[1])[:limit]
