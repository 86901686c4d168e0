"""Telling the person, rarely, that many sessions have not been learnt from."""

from typing import TYPE_CHECKING

from wellkept.rules.times import DAY, now
from wellkept.service import notices
from wellkept.service.client import Client, enter

if TYPE_CHECKING:
    from wellkept.service.learning.past import Dsh

MANY = 10
_COUNT_EVERY = DAY  # counting opens each transcript
_TELL_EVERY = 14 * DAY


def consider(memory: Client, dsh: "Dsh | None" = None) -> None:
    """Called when a session starts. If many sessions are unread, it leaves a notice for the person."""
    host = memory.caller.host
    with enter(memory, look=False) as access:
        key = f"unread-due:{host}:{access.workspace_key}"
        if not host or access.store.read_only or now() < (access.ledger.setting(key) or 0):
            return
        access.ledger.set(key, now() + _COUNT_EVERY)
    from wellkept.service.learning.learner import Learner

    if (count := Learner(memory, dsh).count_unread()) >= MANY:
        with enter(memory, look=False) as access:
            access.ledger.set(key, now() + _TELL_EVERY)
            notices.put(access.ledger, f"unread-{host}", count, access.workspace_key)
