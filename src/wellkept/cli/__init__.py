"""The `wellkept` command."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. Without `argv`, the command is this whole process."""
    if argv is None:
        _prepare_process()
        if sys.argv[1:3] == ["hook", "post-tool-use"]:
            from wellkept.hosts.hooks import prefilter

            if prefilter.finish_early(sys.argv[3:]):
                return 0
    from wellkept.cli.app import run

    return run(list(sys.argv[1:] if argv is None else argv))


def _prepare_process() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Under a bare C locale no argument or path outside ASCII would survive.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(50_000)  # a start makes many lasting objects and next to no garbage
    atexit.register(gc.freeze)  # nor is any worth collecting on the way out
