"""When a message matches notes well enough to mention them unasked."""

from collections.abc import Callable, Sequence

from wellkept.search.lexical.ranking import Match
from wellkept.search.text.passages import passages
from wellkept.search.text.query import Query, parse

MAX_HINTS = 3
MIN_STRENGTH = 0.4  # about one message in five on the same project reaches it by accident
MIN_HELD = 1.8  # more than one everyday word, such as `thanks` or 继续, however rare it is in the notes
TERSE = 60  # characters; such a message has too few words to reach that strength
RUNNER_UP = 0.5  # of the best strength; a note further behind is seldom the right one


def best(message: str, find: Callable[[Query, int], Sequence[tuple[str, Match]]]) -> list[str]:
    """The ids of the entries that are worth offering, best first."""
    found = [hit for passage in passages(message) for hit in find(parse(passage, message=True), MAX_HINTS)]
    if not any(match.strength >= MIN_STRENGTH and match.held >= MIN_HELD for _key, match in found):
        return []
    found.sort(key=lambda hit: -hit[1].strength)
    least = RUNNER_UP * found[0][1].strength
    return list(dict.fromkeys(key for key, match in found if match.strength >= least))[:MAX_HINTS]


def is_cued(message: str, cues: Sequence[str]) -> bool:
    """Whether a terse message holds the whole of a cue, and that is a third or more of what it says."""
    said = _content(message)
    return any(cue and cue <= said and 3 * len(cue) >= len(said) for cue in map(_content, cues))


def _content(text: str) -> set[str]:
    query = parse(text, message=True)
    return set() if query.only_weak else {*query.words, *query.characters}
