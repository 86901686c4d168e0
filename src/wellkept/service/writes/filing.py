"""Which files a change touches. This is settled at commit, since people may move or reformat them."""

from msgspec import Struct
from msgspec.structs import replace

from wellkept.model import Change, Entry, Plan
from wellkept.rules import names
from wellkept.rules.markdown import documents
from wellkept.store.journal import Step
from wellkept.store.store import Store


class Present(Struct, frozen=True):
    """The file that a change replaces."""

    path: str
    expected: str  # the digest that it must have
    is_as_expected: bool
    reformatted: str | None = None  # its content, if that is the approved one in another layout


def present_file(store: Store, change: Change) -> Present | None:
    if change.found:
        return Present(change.entry.path, change.found, store.vault.digest(change.entry.path) == change.found)
    current = store.ledger.entries.get(change.entry.id) if change.before else None
    if current is None or current.missing:
        return None
    found = store.vault.read(current.path)
    if found and found.digest != current.digest and documents.still_holds(found.content, current):
        return Present(current.path, found.digest, True, found.content)
    return Present(current.path, current.digest, found is not None and found.digest == current.digest)


class Filing:
    """A plan with its final paths, and the steps that bring the vault in line with it. It needs the lock."""

    def __init__(self, store: Store, plan: Plan) -> None:
        self._store = store
        self._taken: set[str] = set()
        self.steps: list[Step] = []
        self.plan = replace(plan, changes=tuple(map(self._file, plan.changes)))

    def _file(self, change: Change) -> Change:
        before, after, present = change.before, change.after, present_file(self._store, change)
        target = None
        if after and not after.missing:
            target, content = self._path_for(change, present.path if present else None), change.content
            if before and present and present.reformatted:
                content = documents.in_format_of(present.reformatted, before, after) or content
            step = Step(target, content, present.expected if present and present.path == target else None)
            self.steps += [step] if step.result != step.expected else []
            change = replace(change, after=replace(after, path=target))
        if present and present.path != target:
            self.steps.append(Step(present.path, None, present.expected))
        return change

    def _path_for(self, change: Change, source: str | None) -> str:
        """A file stays where its owner has put it, for as long as it belongs in that top folder."""
        entry, home = change.entry, names.home_of(change.entry)
        name = (source or entry.path).rpartition("/")[2]
        path = next(each for each in (source, entry.path, f"{home}/{name}") if each and _is_in(home, each))
        # Links and editors know a file by its name, so it is renamed only to drop words that its title lost.
        if change.before and names.outlives_title(path.rpartition("/")[2], change.before.title, entry.title):
            path = f"{path.rpartition('/')[0]}/{names.file_name(entry.title, entry.id)}"
        if path != source:
            path = names.free_path(path, entry, lambda each: each != source and self._is_taken(each, entry))
        self._taken.add(path.casefold())
        return path

    def _is_taken(self, path: str, entry: Entry) -> bool:
        holder = self._store.ledger.entries.at(path)
        # Folded, because two names that differ in case are one file on Windows and macOS.
        is_promised = path.casefold() in self._taken or bool(holder and holder.id != entry.id)
        return is_promised or self._store.vault.signature(path) is not None


def _is_in(home: str, path: str) -> bool:
    return names.top_folder(path) == home
