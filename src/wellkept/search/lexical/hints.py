"""When a message matches notes well enough to mention them unasked."""

from collections.abc import Callable, Sequence

from wellkept.search.lexical.ranking import Match
from wellkept.search.text.query import Query, parse
from wellkept.search.text.terms import pattern, runs

MAX_HINTS = 3
MIN_WORDS = 1.5
MIN_SHARE = 0.3
MIN_STRENGTH = 0.27
UNSPACED_FACTOR = 1.8  # such a word scores for its characters and for their pair
RUNNER_UP = 0.6  # of the best score
_WHOLE = 160  # characters; a longer message is judged by its sentences


def best(message: str, find: Callable[[Query, int], Sequence[tuple[str, Match]]]) -> list[str]:
    """The ids of the entries that are worth offering, best first."""
    scores: dict[str, float] = {}
    for question in questions(message):
        for key, match in worth_offering(question, find(parse(question, finished=True), MAX_HINTS)):
            scores[key] = max(match.score, scores.get(key, 0))
    return sorted(scores, key=lambda key: -scores[key])[:MAX_HINTS]


def questions(message: str) -> list[str]:
    """What to search for. A long message says what it wants at its start or its end."""
    message = message.strip()
    if len(message) <= _WHOLE:
        return [message]
    ends = message if len(message) <= 2000 else f"{message[:1000]}\n{message[-1000:]}"
    sentences = [each for each in pattern(r"[.!?]\s|[\n。！？]").split(ends) if each.strip()]
    return list(dict.fromkeys(each[: 2 * _WHOLE] for each in (*sentences[:2], *sentences[-2:])))


def worth_offering(question: str, matches: Sequence[tuple[str, Match]]) -> list[tuple[str, Match]]:
    """Nothing, unless an entry holds several telling words and much of the question; then the next too."""
    needed = MIN_STRENGTH * (UNSPACED_FACTOR if runs(question) else 1)
    best = matches[:MAX_HINTS]
    if not any(
        match.words >= MIN_WORDS and match.share >= MIN_SHARE and match.score * match.share >= needed
        for _id, match in best
    ):
        return []
    return [(entry_id, match) for entry_id, match in best if match.score >= RUNNER_UP * best[0][1].score]
