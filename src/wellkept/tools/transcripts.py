"""A past session, in the one shape that every host gives it."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from wellkept.model import SHARED


class Message(Struct, frozen=True):
    """What the person typed or the model answered. Tool calls and results hold refused and purged memory."""

    text: str
    typed: bool


class PastSession(Struct, frozen=True):
    id: str
    messages: Sequence[Message]
    preset: str = SHARED


# Given a time and a count, a host returns that many of this workspace's sessions begun since, newest first.
History = Callable[[int, int], Sequence[PastSession]]
