"""Runs a hook so that it neither fails nor holds up its host."""

import threading
from contextlib import suppress

from wellkept.hosts.caller import Invoker
from wellkept.hosts.hooks.events import STARTS, Hook, parse
from wellkept.hosts.hooks.handlers import Handler
from wellkept.hosts.hooks.reply import Reply
from wellkept.hosts.hooks.stdin import PROBE
from wellkept.locales import _, speaking

# The start gets more time: a late snapshot is lost for the whole session, while a hint can come again.
START_SECONDS = 5.0
TURN_SECONDS = 2.0


def answer(hook: Hook, invoker: Invoker, data: bytes) -> None:
    """Print the reply. Work that is late ends with the process, which the store survives like any crash."""
    reply = Reply(hook.event)
    with speaking(invoker.language):
        if data == PROBE:
            reply.tell_person([hook.event])
        else:
            work = threading.Thread(target=_work, args=(hook, invoker, data, reply), daemon=True)
            work.start()
            work.join(START_SECONDS if hook.event in STARTS else TURN_SECONDS)
            if work.is_alive():
                _give_up(hook, invoker, reply)
    reply.send()


def _work(hook: Hook, invoker: Invoker, data: bytes, reply: Reply) -> None:
    with suppress(Exception), invoker, speaking(invoker.language):
        try:
            event = parse(data)
            invoker.named_workspace = invoker.named_workspace or event.cwd
            if invoker.config.enabled:
                Handler(hook, event, invoker, reply).run()
        except Exception as error:
            _explain(hook, reply, str(error))


def _give_up(hook: Hook, invoker: Invoker, reply: Reply) -> None:
    _explain(hook, reply, _("The store was busy for too long."))
    reply.send()
    if hook.event in ("session-start", "user-prompt-submit") and hook.part in (None, 1):
        from wellkept.hosts import catch_up

        catch_up.start(invoker.home, index=True)


def _explain(hook: Hook, reply: Reply, cause: str) -> None:
    """The person hears of a fault once, and not at every turn or from every part."""
    if hook.event == "session-start" and hook.part in (None, 1) and not reply.output:
        message = _("This session has no memory: {cause} `wellkept doctor` may say more.")
        reply.tell_person([message.format(cause=cause.rstrip(".。") + ".")])
