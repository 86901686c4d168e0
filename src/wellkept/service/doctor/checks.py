"""The doctor's checks of the store. They run on a copy of the ledger, so they change nothing."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import apsw
from msgspec.structs import asdict

from wellkept.config import Config, config_path
from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import GLOBAL, Caller, Progress
from wellkept.rules import budgets, wording
from wellkept.rules.commands import shell_line
from wellkept.rules.text import units
from wellkept.service.access import shown_together
from wellkept.service.client import enter
from wellkept.service.doctor.advice import advice
from wellkept.service.doctor.findings import Finding, action, fine, note
from wellkept.service.history.verify import ledger_faults
from wellkept.service.memory import Memory
from wellkept.service.workspaces.links import link_command, same_projects
from wellkept.store import database
from wellkept.store.store import Store
from wellkept.store.vault.workspaces import is_folder

NEARLY_FULL = 0.9
MAX_FAULTS = 5


def check_store(
    home: Path, config: Config, owner: Caller, progress: Progress | None = None
) -> Iterator[Finding]:
    if not config.enabled:
        yield note("settings", _("Memory is switched off in {path}.").format(path=config_path(home)))
        return
    store = Store(home, config, read_only=True)  # only for its paths, which hold even if it cannot be opened
    if sys.platform != "win32":  # on Windows, files inherit the permissions of the user's folder
        yield _modes(store)
    yield _index(store.index_path)
    try:
        with Memory(home, caller=owner, read_only=True, progress=progress) as memory:
            everywhere = memory.everywhere()
            yield from _files(everywhere)
            yield _ledger(everywhere, store)
            yield from _budgets(everywhere)
            yield _inbox(memory)
            yield from _workspaces(everywhere)
            for other in same_projects(memory):
                yield note("workspaces", other.sentence, link_command(other.path))
            yield from (note("advice", sentence) for sentence in advice(everywhere))
    except WellkeptError as error:
        yield _cannot_open(error, store)


def _cannot_open(error: WellkeptError, store: Store) -> Finding:
    if error.code == "STORE_READ_ONLY":
        message = _("You lack access to memory's files: {cause}").format(cause=error.__cause__)
        chmod = shell_line("chmod", "-R", "u+rwX", store.vault.root, store.ledger_path.parent)
        mend = _("Give yourself access to it.") if sys.platform == "win32" else chmod
        return action("modes", message, mend)
    # The other errors name their own remedy.
    mend = "wellkept repair" if error.code == "STORE_CORRUPT" else ""
    return action("vault" if error.code == "VAULT_MISSING" else "ledger", error.message, mend)


def _modes(store: Store) -> Finding:
    ledger = store.ledger_path
    databases = [path for path in ledger.parent.glob("*") if path.name.startswith(ledger.name)]
    paths = (*_tree(store.vault.root), *map(str, databases))
    exposed = [Path(path) for path in paths if _is_open_to_others(path)]
    if not exposed:
        return fine("modes", _("Only you can read memory's files."))
    places = dict.fromkeys(path if path in databases else store.vault.root for path in exposed)
    message = _("Files or folders that other users can access: {count}, such as {path}.")
    mend = shell_line("chmod", "-R", "go=", *places)
    return action("modes", message, mend, count=len(exposed), path=exposed[0])


def _tree(root: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]  # git sets its own modes
        yield folder
        yield from (f"{folder}/{name}" for name in names if not name.startswith("."))


def _is_open_to_others(path: str) -> bool:
    try:
        mode = os.lstat(path).st_mode
    except OSError:  # gone meanwhile, or out of reach, which the check of the files reports
        return False
    return not stat.S_ISLNK(mode) and bool(mode & (stat.S_IRWXG | stat.S_IRWXO))


def _index(path: Path) -> Finding:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises in a folder that cannot be read)
        return fine("index", _("There is no search index yet. The first search builds it."))
    try:
        with closing(database.connect(path, read_only=True)) as db:
            verdict = str(db.execute("PRAGMA quick_check(1)").get)
    except apsw.Error as error:
        verdict = str(error)
    if verdict == "ok":
        return fine("index", _("The search index is sound."))
    message = _(
        "The search index is damaged ({cause}). It is only a cache, and the next search builds a new one."
    )
    mend = shell_line("del" if sys.platform == "win32" else "rm", path)
    return action("index", message, mend, cause=" ".join(verdict.split()))


def _files(memory: Memory) -> Iterator[Finding]:
    problems = memory.problems()  # this scans the files, so the later checks need not
    for problem in problems:
        message = _("Cannot use {problem}").format(problem=problem)
        yield action("files", message, _("Correct it in your editor, or move it out of the vault."))
    if count := memory.count_missing():
        message = _("Entries that are withheld because their files are missing: {count}.")
        yield action("missing", message, "wellkept missing --all-workspaces", count=count)
    if not problems:
        message = _("Every file in {vault} can be read. Entries: {count}.")
        yield fine("files", message.format(vault=memory.vault, count=memory.list(limit=1).total))


def _ledger(memory: Memory, store: Store) -> Finding:
    if not store.ledger_path.exists():
        return fine("ledger", _("There is no ledger yet. The first use starts it."))
    with enter(memory, look=False) as access:
        interrupted, faults = access.store.journal.is_unfinished(), ledger_faults(access)
    if interrupted:
        message = _("A change was interrupted, and its files are not all written.")
        return action("ledger", message, "wellkept verify")
    if not faults:
        return fine("ledger", _("The ledger's history is intact."))
    lines = [_("Faults in the ledger: {count}.").format(count=len(faults)), *faults[:MAX_FAULTS]]
    return action("ledger", "\n".join(lines), "wellkept repair")


def _budgets(memory: Memory) -> Iterator[Finding]:
    with enter(memory, look=False) as access:
        folders = {GLOBAL: "", **access.store.workspaces.paths()}
        layers = {shown_together(access.store, key): folder for key, folder in folders.items()}
        facts = [(folder, access.ledger.entries.budgeted(view)) for view, folder in layers.items()]
    tight = [
        (folder, usage, shown)
        for folder, shown in facts
        for usage in budgets.report(shown, memory.config.budgets, apart=False)
        if usage.used >= budgets.TIGHT * usage.limit
    ]
    for folder, usage, shown in tight:
        message = _("The budget for facts ({name}) is nearly full: {used} of {limit}.")
        message = message.format(name=wording.layer(usage.track, usage.scope), **asdict(usage))
        # Suggest the longest and least recalled fact, which frees the most room for the least loss.
        layer = (fact for fact in shown if (fact.track, fact.scope) == (usage.track, usage.scope))
        fact = max(layer, key=lambda fact: units(fact.text) / (1 + fact.recall_count))
        here = ["--workspace", folder] if folder else []
        mend = _("Turn a fact into a note, or merge facts: {unpin}, {consolidate}").format(
            unpin=shell_line("wellkept", *here, "unpin", fact.short_id),
            consolidate=shell_line("wellkept", *here, "consolidate", "--help"),
        )
        level = action if usage.used >= NEARLY_FULL * usage.limit else note
        yield level("budgets", f"{folder}: {message}" if folder else message, mend)
    if not tight:
        yield fine("budgets", _("Every budget has room."))


def _inbox(memory: Memory) -> Finding:
    if count := memory.everywhere().waiting(look=False):
        are_all_here = count == memory.waiting(look=False)
        review = "wellkept review" if are_all_here else "wellkept review --all-workspaces"
        return action("inbox", _("Waiting for your approval: {count}."), review, count=count)
    return fine("inbox", _("Nothing waits for your approval."))


def _workspaces(memory: Memory) -> Iterator[Finding]:
    lost = []
    with enter(memory, look=False) as access:
        folders = access.store.workspaces.paths()
        # With `workspaceIdentity: repository`, a removed work tree's entries still belong to its repository.
        present = filter(is_folder, [*folders.values(), access.workspace.path if access.workspace else ""])
        parts = {key for folder in present for key in access.store.workspaces.resolve(folder).aliases}
        for key, folder in folders.items():
            linked = shown_together(access.store, key).workspaces or ()
            in_reach = not parts.isdisjoint(linked)
            if folder and not in_reach and (count := access.ledger.entries.count_in(key)):
                lost.append((folder, count))
    for folder, count in lost:
        message = _("The folder {path} is gone. Entries that belong to it: {count}.")
        mend = _("In the folder's new place, run: {command}").format(command=link_command(folder))
        yield action("workspaces", message, mend, path=folder, count=count)
    if not lost:
        yield fine("workspaces", _("Every workspace's folder is there."))
