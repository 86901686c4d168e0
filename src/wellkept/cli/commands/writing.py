"""Commands that change entries. What a person types needs no further approval."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from wellkept.cli.options import ENTRIES, SCOPE_FILTER, TRACK_FILTER, given_text, one_or_all, scope, track
from wellkept.cli.parsing import Args, UsageError, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _, sentences
from wellkept.model import CONFIDENCES, Draft, Stored
from wellkept.rules import operations
from wellkept.rules.wording import SCOPE_NAMES
from wellkept.views.changes import outcome, similar

NOT_SECRET = argument(
    "--not-secret", action="store_true", help=N_("store the text even though it seems to contain a secret")
)
_repeated = partial(argument, action="append", default=[])
NEW_ENTRY = (
    scope(N_("workspace (the default) or global; project and user-global mean the same"), "workspace"),
    _repeated("--tag", help=N_("a tag; repeat it for more")),
    _repeated("--cue", help=N_("more words that a search should find it by; repeat it for more")),
    _repeated(
        "--path", metavar="GLOB", help=N_("give it to an agent that opens such a file; repeat it for more")
    ),
    argument(
        "--expires",
        default="",
        metavar="DATE",
        help=N_("the last day on which it is given to models, as YYYY-MM-DD"),
    ),
    argument(
        "--confidence", choices=CONFIDENCES, default="medium", metavar="C", help=N_("low, medium or high")
    ),
    NOT_SECRET,
)


@contextmanager
def suggesting_not_secret(terminal: Terminal) -> Iterator[None]:
    """Mention --not-secret when a text is refused as a secret. An agent may not use it, and is not told."""
    try:
        yield
    except WellkeptError as error:
        if error.code != "SECRET_DETECTED" or terminal.shell_of:
            raise
        advice = _("If it is not a secret, run the command again with --not-secret.")
        raise WellkeptError(error.code, sentences(error.message, advice), **error.details) from None


def print_written(terminal: Terminal, written: Stored) -> None:
    """Print the stored entry. The JSON also has the change's id, for `undo`."""
    record = terminal.memory.record(written.entries[0])
    terminal.result({**record, "change": written.change_id}, outcome(written))


@command(
    argument("text", nargs="+", metavar="TEXT", help=N_("the fact, or - to read standard input")),
    track(N_("user (about you; the default) or agent (conventions, lessons)"), "user"),
    *NEW_ENTRY,
    examples=[
        'wellkept add "Answer in British English" --scope global',
        'wellkept add "Tests run with make test" --track agent --tag testing',
    ],
)
def add_command(terminal: Terminal, args: Args) -> None:
    _store(terminal, args, pinned=True)


@command(
    argument("--title", required=True, help=N_("what the note is about")),
    argument("text", nargs="+", metavar="BODY", help=N_("the note, or - to read standard input")),
    track(N_("agent (conventions, lessons; the default) or user (about you)"), "agent"),
    *NEW_ENTRY,
    examples=['wellkept save --title Backups "The database is copied every night."'],
)
def save_command(terminal: Terminal, args: Args) -> None:
    _store(terminal, args, pinned=False, title=args.title)


def _store(terminal: Terminal, args: Args, *, pinned: bool, title: str = "") -> None:
    if args.not_secret:
        terminal.require_person()
    draft = Draft(
        text=given_text(terminal, args.text),
        title=title,
        pinned=pinned,
        track=args.track,
        scope=args.scope,
        tags=tuple(args.tag),
        cues=tuple(args.cue),
        paths=tuple(args.path),
        expires=args.expires,
        confidence=args.confidence,
        not_secret=args.not_secret,
    )
    with suggesting_not_secret(terminal):
        written = terminal.memory.write(operations.Add(draft))
    print_written(terminal, written)
    if not terminal.json:
        terminal.say(similar(terminal.memory, written))


@command(
    argument(
        "matches", nargs="+", metavar="MATCH", help=N_("a fact's id, or text that no other fact contains")
    ),
    argument("--into", required=True, metavar="TEXT", help=N_("the fact that replaces them")),
    TRACK_FILTER,
    SCOPE_FILTER,
    examples=['wellkept consolidate pnpm tabs --into "Prefers pnpm and tabs"'],
)
def consolidate_command(terminal: Terminal, args: Args) -> None:
    text = given_text(terminal, [args.into])
    merge = operations.Consolidate(tuple(args.matches), text, track=args.track, scope=args.scope)
    print_written(terminal, terminal.memory.write(merge))


@command(ENTRIES, examples=["wellkept pin 3f2a9c1e"])
def pin_command(terminal: Terminal, args: Args) -> None:
    _apply_to_each(terminal, args, partial(operations.Update, pinned=True))


@command(ENTRIES, examples=["wellkept unpin 7be04d55 3f2a9c1e"])
def unpin_command(terminal: Terminal, args: Args) -> None:
    _apply_to_each(terminal, args, partial(operations.Update, pinned=False))


@command(
    ENTRIES,
    scope(N_("global, or workspace for the current folder"), None, "--to"),
    examples=["wellkept move 3f2a9c1e --to global"],
)
def move_command(terminal: Terminal, args: Args) -> None:
    target = args.scope or SCOPE_NAMES.get(args.ids.pop())  # without --to, the last word is the scope
    if not (target and args.ids):
        raise UsageError(_("Say where to: `--to global` or `--to workspace`."))
    _apply_to_each(terminal, args, partial(operations.Update, scope=target))


@command(
    argument("ids", metavar="ID", nargs="*", help=N_("an entry's id, or any unique start of it")),
    argument(
        "--expired", action="store_true", help=N_("archive every expired entry, global or in this workspace")
    ),
    examples=["wellkept forget 3f2a9c1e 7be04d55", "wellkept forget --expired"],
)
def forget_command(terminal: Terminal, args: Args) -> None:
    if args.expired == bool(args.ids):
        raise UsageError(_("Give an id, or --expired."))
    if not args.expired:
        _apply_to_each(terminal, args, operations.Forget)
        return
    written = terminal.memory.write(operations.ForgetExpired())
    records = [terminal.memory.record(entry) for entry in written.entries]
    terminal.result(
        {"entries": records, "change": written.change_id}, outcome(written) or _("Nothing has expired.")
    )


@command(ENTRIES, examples=["wellkept restore a1c07b92"])
def restore_command(terminal: Terminal, args: Args) -> None:
    _apply_to_each(terminal, args, operations.Restore)


def _apply_to_each(terminal: Terminal, args: Args, operation: Callable[[str], Any]) -> None:
    """Make one change of it, so that a wrong id changes nothing and one undo reverts it all."""
    written = terminal.memory.write(operations.Several(tuple(map(operation, args.ids))))
    records = [{**terminal.memory.record(entry), "change": written.change_id} for entry in written.entries]
    terminal.result(one_or_all(records, args.ids), outcome(written))
