"""Real processes for the trials, and ways to make them fail."""

import ctypes
import errno
import multiprocessing
import os
from contextlib import contextmanager

from tests.platforms import WINDOWS
from wellkept import Caller, Memory
from wellkept.store import database

SIGKILL = 9  # Windows lacks the name, and ends a process with any such number as its exit code
KILLED = SIGKILL if WINDOWS else -SIGKILL

context = multiprocessing.get_context("spawn" if WINDOWS else "forkserver")
context.set_forkserver_preload(
    ["pytest", "wellkept.service.history.purge", "wellkept.store.index.index", "yaml"]
)


def as_owner(home, workspace, **config):
    return Memory(home, caller=Caller(kind="person", workspace=str(workspace), roams=True), config=config)


def run_together(target, argument_lists):
    """Each call in a process of its own, all released at once. Returns their results in order."""
    start, results = context.Barrier(len(argument_lists)), context.SimpleQueue()
    processes = [
        context.Process(target=_report, args=(results, number, target, start, *arguments))
        for number, arguments in enumerate(argument_lists)
    ]
    for process in processes:
        process.start()
    outcomes = dict(results.get() for _ in processes)
    for process in processes:
        process.join()
    results.close()
    for outcome in outcomes.values():
        if isinstance(outcome, BaseException):
            raise outcome
    return [outcomes[number] for number in range(len(processes))]


def _report(results, number, target, start, *arguments):
    try:
        results.put((number, target(start, *arguments)))
    except BaseException as error:
        start.abort()
        results.put((number, AssertionError(f"{type(error).__name__}: {error}")))


def exit_code_of(target, *arguments):
    process = context.Process(target=target, args=arguments)
    process.start()
    process.join()
    return process.exitcode


def fail_at(step, how):
    """Kill this process, or fail with a full disk, at the given step of all that change the disk.

    Returns a list that is empty until then.
    """
    steps, fired = iter(range(10**6)), []

    def tick(may_raise=True):
        if (how == "kill" or may_raise) and next(steps) == step:
            fired.append(step)
            if how == "kill":
                os.kill(os.getpid(), SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def faulty(call):
        def wrapper(*arguments, **options):
            tick()
            return call(*arguments, **options)

        return wrapper

    for name in ("fsync", "replace", "unlink", "mkdir", "utime"):
        setattr(os, name, faulty(getattr(os, name)))
    database.scrub = faulty(database.scrub)
    transaction = database.transaction

    @contextmanager
    def faulty_transaction(db):
        with transaction(db):
            yield
            tick()
        tick(may_raise=False)

    database.transaction = faulty_transaction
    return fired


def obey_file_modes():
    """Root ignores them until it gives up its capabilities."""
    if os.geteuid() == 0:
        header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, none) == 0
