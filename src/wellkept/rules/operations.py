"""What a caller may ask `Memory.write` for."""

from msgspec import Struct

from wellkept.model import Confidence, Draft, Scope, Track


class Add(Struct, frozen=True):
    """Store one fact or note."""

    draft: Draft


class Seed(Struct, frozen=True):
    """Store many entries under one approval, or none of them."""

    drafts: tuple[Draft, ...]


class InLayer(Struct, frozen=True, kw_only=True):
    """Finds its targets by a substring that exactly one entry of a layer holds."""

    track: Track | None = None  # with None, `user` is tried first and then the other
    scope: Scope | None = None  # likewise `workspace`


class Rewording(InLayer, frozen=True, kw_only=True):
    """A field that is None keeps its value."""

    cues: tuple[str, ...] | None = None
    paths: tuple[str, ...] | None = None
    expires: str | None = None


class Replace(Rewording, frozen=True):
    match: str
    text: str
    tags: tuple[str, ...] | None = None


class Remove(InLayer, frozen=True):
    match: str


class Consolidate(Rewording, frozen=True):
    matches: tuple[str, ...]
    text: str
    tags: tuple[str, ...] | None = None


class Update(Struct, frozen=True):
    """Change the given fields of an entry."""

    id: str
    title: str | None = None
    text: str | None = None
    tags: tuple[str, ...] | None = None
    confidence: Confidence | None = None
    pinned: bool | None = None
    cues: tuple[str, ...] | None = None
    paths: tuple[str, ...] | None = None
    expires: str | None = None  # empty for never
    scope: Scope | None = None
    shown: str | None = None  # the entry's digest as the person saw it


class Rewrite(Struct, frozen=True):
    """Replace an entry's whole file, as after editing it. `opened` is the file as it was first read."""

    id: str
    content: str
    opened: str
    not_secret: bool = False


class Forget(Struct, frozen=True):
    id: str


class ForgetExpired(Struct, frozen=True):
    """Archive all that are in view and have expired."""


class Restore(Struct, frozen=True):
    id: str


class Several(Struct, frozen=True):
    """Do the same to several entries, as one change."""

    each: tuple[Update, ...] | tuple[Forget, ...] | tuple[Restore, ...]


class Recover(Struct, frozen=True):
    """Write missing files again from the ledger; with no ids, all that are in view."""

    ids: tuple[str, ...] | None = None


class Delete(Struct, frozen=True):
    """Confirm that missing files were meant to go; with no ids, all that are in view."""

    ids: tuple[str, ...] | None = None


class Undo(Struct, frozen=True):
    """Revert a change; with no id, the latest action that is neither an undo nor undone."""

    change_id: str | None = None


Write = (
    Add
    | Seed
    | Replace
    | Remove
    | Consolidate
    | Update
    | Rewrite
    | Forget
    | ForgetExpired
    | Restore
    | Several
    | Recover
    | Delete
)
Operation = Write | Undo
