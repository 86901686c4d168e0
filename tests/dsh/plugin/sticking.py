"""The real bridge with short limits, in which some messages get stuck while hints are looked for."""

import re
import threading
import time

from wellkept import Memory
from wellkept.cli import main
from wellkept.hosts.dsh.bridge import watchdog

watchdog.SPIN_SECONDS, watchdog.STALL_SECONDS = 3, 6
real_hints = Memory.offer_for_message


def hints(memory, message):
    with memory._store.use():
        while message == "loop":
            continue
        if message == "regex":
            re.fullmatch("(a+)+b", "a" * 99)
        if message == "deadlock":
            threading.Event().wait()
        while message == "progress" and time.process_time() < 2 * watchdog.SPIN_SECONDS:
            memory._store.progress("Indexing", 1, 2)
    return real_hints(memory, message)


Memory.offer_for_message = hints
main(["bridge"])
