"""`edit`, and the person's editor."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from wellkept.cli.commands.writing import NOT_SECRET, print_written, suggesting_not_secret
from wellkept.cli.options import ENTRY, decoded
from wellkept.cli.parsing import Args, command
from wellkept.cli.terminal import Terminal
from wellkept.config import drafts_folder
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.model import Stored
from wellkept.rules.names import draft_prefix
from wellkept.rules.operations import Rewrite
from wellkept.service.host_files import make_folder
from wellkept.views.changes import is_fixable

T = TypeVar("T")


@command(
    ENTRY,
    NOT_SECRET,
    details=N_(
        "Opens a copy of the entry's file in $VISUAL or $EDITOR and applies it when the\n"
        "editor closes. If the change is refused, your text is kept and its path is shown."
    ),
    examples=["wellkept edit 3f2a9c1e"],
)
def edit_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()
    memory = terminal.memory
    entry, opened = memory.get(args.id), memory.file_text(args.id)

    def rewrite(content: str) -> Stored:
        with suggesting_not_secret(terminal):
            return memory.write(Rewrite(entry.id, content, opened, args.not_secret))

    written = edit_text(terminal, entry.id, opened, rewrite)
    # --not-secret counts even if the text is unchanged: the file may have been edited by hand and refused.
    if not written and args.not_secret:
        written = rewrite(opened)
    if written:
        print_written(terminal, written)
    else:
        terminal.result(memory.record(entry), _("You changed nothing."))


def edit_text(terminal: Terminal, entry_id: str, text: str, use: Callable[[str], T]) -> T | None:
    """Open a text in the editor and pass the result to `use`. If that fails, the edited file is kept.

    Returns None if the person changed nothing, because closing an editor is not an approval.
    """
    make_folder(drafts := drafts_folder(terminal.home))
    folder = Path(tempfile.mkdtemp(prefix=draft_prefix(entry_id), dir=drafts))
    draft, original = folder / "entry.md", text.encode("utf-8")
    draft.write_bytes(original)
    try:
        result = _edit_until_accepted(terminal, draft, original, use)
    except BaseException as error:
        if draft.is_file() and draft.read_bytes() != original:
            kept = _("Your text is kept in {path}").format(path=draft)
            if isinstance(error, WellkeptError):
                details = {**error.details, "draft": str(draft)}
                raise WellkeptError(error.code, f"{error.message}\n{kept}", **details) from None
            terminal.note(kept)
        else:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)
    return result


def _edit_until_accepted(
    terminal: Terminal, draft: Path, original: bytes, use: Callable[[str], T]
) -> T | None:
    while True:
        _run_editor(terminal, draft)
        if (edited := draft.read_bytes()) == original:
            return None
        try:
            return use(decoded(edited))
        except WellkeptError as error:
            if not (is_fixable(error) and terminal.confirm(error.message + "\n" + _("Edit it again?"))):
                raise


def _run_editor(terminal: Terminal, path: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or _default_editor(terminal)
    # By convention the setting is a shell command, such as `code --wait`.
    quoted = f'"{path}"' if sys.platform == "win32" else shlex.quote(str(path))
    sys.stdout.flush()
    screen = sys.__stderr__ if terminal.json else None
    # cmd looks for programs in the current folder first, so it must not run in the project's.
    folder = path.parents[1] if sys.platform == "win32" else None
    if status := subprocess.call(f"{editor} {quoted}", shell=True, stdout=screen, cwd=folder):
        message = _("The editor `{editor}` ended with status {status}, so nothing was changed.")
        raise WellkeptError("INVALID_INPUT", message.format(editor=editor, status=status))


def _default_editor(terminal: Terminal) -> str:
    if not terminal.interactive:
        raise WellkeptError("INVALID_INPUT", _("There is no terminal to edit in. Set $EDITOR to a command."))
    return "notepad" if sys.platform == "win32" else "nano" if shutil.which("nano") else "vi"
