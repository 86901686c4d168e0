"""A fault at one step of a sync. As a script: kill the process there."""

import os
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from tests.sync.machines import Machine, Remote
from wellkept.store import database, files
from wellkept.store.git import Repository

KILLED = 9
AUTO = {"writePolicies": {"source:sync": "auto"}}


@contextmanager
def fault_at(step, fault):
    """A step is either side of a git command or a file operation, or a transaction's end."""
    taken = []

    def tick(name):
        taken.append(name)
        if len(taken) == step:
            fault()

    def around(function):
        def call(*words, **options):
            tick(function.__name__)
            result = function(*words, **options)
            if function.__name__ != "stage" or fault is die:  # only death can come between it and its caller
                tick(function.__name__)
            return result

        return call

    @contextmanager
    def transaction(db, plain=database.transaction):
        with plain(db):
            yield
            tick("transaction")

    with ExitStack() as stack:
        for holder, name in ((Repository, "_call"), (files, "stage"), (files, "replace")):
            stack.enter_context(patch.object(holder, name, around(getattr(holder, name))))
        stack.enter_context(patch.object(database, "transaction", transaction))
        yield taken


def die():
    os._exit(KILLED)


if __name__ == "__main__":
    world, step, policy = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    machine = Machine(world / "desktop", Remote(world / "remote.git"), **(AUTO if policy == "auto" else {}))
    with fault_at(step, die):
        machine.sync()
