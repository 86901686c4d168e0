"""The records that all modules share. Times are milliseconds since the epoch."""

import hashlib
from collections.abc import Callable, Collection
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from wellkept.errors import WellkeptError

Track = Literal["user", "agent"]
Scope = Literal["user-global", "workspace"]
Confidence = Literal["low", "medium", "high"]
Policy = Literal["ask", "auto", "off"]
Answer = Literal["allowed-once", "rejected", "cancelled", "unavailable"]
# Where a plan comes from. The last three are read off the vault: a file was edited or added, a file went
# missing, came back or changed between archive and use, or a new ledger found it there.
Origin = Literal["call", "summary", "learning", "import", "sync", "outside-edit", "outside-move", "adoption"]

TRACKS: tuple[Track, ...] = ("user", "agent")
SCOPES: tuple[Scope, ...] = ("user-global", "workspace")
CONFIDENCES: tuple[Confidence, ...] = ("low", "medium", "high")

GLOBAL = ""  # the workspace key of global entries
SHARED = ""  # the preset of entries that every preset sees

Progress = Callable[[str, int, int], None]  # what is being done, items done, items in all


class Caller(Struct, frozen=True, kw_only=True):
    """Who acts. A front end supplies it; tool arguments never do."""

    kind: Literal["person", "agent"] = "agent"
    workspace: str | None = None  # the directory that the session started in
    preset: str = SHARED
    session: str | None = None
    source: str = "api"
    host: str = ""  # whose model it is, and so whose transcripts it may read
    never: bool = False  # the host session refuses every approval unasked
    has_model: bool = True  # false for a program that reads within a session, such as another plugin
    has_rule_files: bool = True  # false if the host keeps CLAUDE.md and its like from this session
    roams: bool = False  # may ask to see other workspaces, as the owner at a terminal may

    @property
    def reader(self) -> str:
        """The session whose model gets what this caller reads. Empty if no model is known to."""
        return self.session if self.session and self.has_model else ""


class Entry(Struct, frozen=True, kw_only=True):
    """One memory: a fact if pinned, else a note."""

    id: str
    title: str
    text: str
    path: str = ""  # below the vault, with forward slashes
    pinned: bool = False
    track: Track = "agent"
    workspace: str = GLOBAL  # its key
    project_path: str = ""
    preset: str = SHARED
    tags: tuple[str, ...] = ()
    confidence: Confidence = "medium"
    source: str = ""
    created_at: int = 0
    updated_at: int = 0
    archived_at: int | None = None
    cues: tuple[str, ...] = ()  # words that should find it and that its text lacks
    paths: tuple[str, ...] = ()  # patterns of the files that bring it to a session
    expires: str = ""  # the last day on which models get it, as 2027-03-31
    not_secret: bool = False  # the person has overruled the secret screen for this title and text
    # The rest is known to the ledger and is not in the file.
    digest: str = ""  # SHA-256 of the file as it was approved
    missing: bool = False  # its file has gone, so it is withheld until the person says what they want
    version: int = 1
    session: str | None = None
    recall_count: int = 0
    last_recalled: int | None = None

    @property
    def scope(self) -> Scope:
        return "user-global" if self.workspace == GLOBAL else "workspace"

    @property
    def archived(self) -> bool:
        return self.archived_at is not None

    @property
    def triggers(self) -> dict[str, str]:
        """Those of `cues`, `paths` and `expires` that are set, each as one line."""
        lines = {"cues": ", ".join(self.cues), "paths": ", ".join(self.paths), "expires": self.expires}
        return {key: line for key, line in lines.items() if line}

    def has_expired(self, day: str) -> bool:
        return "" < self.expires < day

    @property
    def short_id(self) -> str:
        """Eight characters of a UUID; other ids may start alike, so they stay whole."""
        return self.id[:8] if len(self.id) == 36 and self.id.count("-") == 4 else self.id


class Draft(Struct, frozen=True, kw_only=True):
    """An entry to be, not yet validated."""

    text: str
    title: str = ""
    pinned: bool = False
    track: Track | None = None  # `user` for a fact, `agent` for a note
    scope: Scope = "workspace"
    tags: tuple[str, ...] = ()
    confidence: Confidence = "medium"
    cues: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    expires: str = ""
    not_secret: bool = False  # counts only from a person
    # Only an import sets the rest; None means the caller's own, or new.
    id: str | None = None
    project_path: str | None = None
    preset: str | None = None
    source: str | None = None
    created_at: int | None = None
    updated_at: int | None = None
    archived_at: int | None = None
    version: int = 1
    session: str | None = None
    recall_count: int = 0
    last_recalled: int | None = None


class Change(Struct, frozen=True):
    """One entry before and after. The target must still be `before` at commit, which settles the paths."""

    before: Entry | None
    after: Entry | None
    content: str = ""  # the whole file of `after`
    found: str | None = None  # digest of the unapproved file at `after.path` that this change settles

    @property
    def entry(self) -> Entry:
        entry = self.after or self.before
        assert entry is not None
        return entry

    @property
    def sides(self) -> tuple[Entry, ...]:
        return tuple(side for side in (self.before, self.after) if side)

    @property
    def removes(self) -> bool:
        return self.after is None or self.after.archived or self.after.missing


class Evidence(Struct, frozen=True):
    """Words that the person typed, as they were found in a session."""

    quotation: str
    session: str
    at: int


class Part(Struct, frozen=True):
    """Changes of a batch that are decided together, such as a merge."""

    ids: tuple[str, ...]
    reason: str = ""


class Plan(Struct, frozen=True, kw_only=True):
    """Changes that are decided together and happen wholly or not at all."""

    id: str
    action: str
    changes: tuple[Change, ...]
    caller: Caller
    origin: Origin = "call"
    undoes: str | None = None
    result: tuple[str, ...] = ()  # the ids to answer with, if not just those that change
    edited: bool = False  # by the person, while approving it
    evidence: Evidence | None = None
    parts: tuple[Part, ...] = ()

    def whole_parts(self, ids: Collection[str]) -> set[str]:
        """The ids, with all that cannot be decided apart from them."""
        if not self.is_batch and ids:
            return {change.entry.id for change in self.changes}
        return {*ids, *(key for part in self.parts if set(part.ids) & set(ids) for key in part.ids)}

    @property
    def units(self) -> list[Part]:
        """Its changes, in the smallest groups that can be decided by themselves."""
        ids = tuple(change.entry.id for change in self.changes)
        if not self.is_batch:
            return [Part(ids)]
        joined = {key for part in self.parts for key in part.ids}
        return [*self.parts, *(Part((key,)) for key in ids if key not in joined)]

    def with_only(self, ids: Collection[str]) -> "Plan":
        changes = tuple(change for change in self.changes if change.entry.id in ids)
        return replace(self, changes=changes, parts=tuple(part for part in self.parts if part.ids[0] in ids))

    @property
    def is_outside_edit(self) -> bool:
        """Whether it stands for a file that is in the vault now."""
        return self.origin == "outside-edit" and self.changes[0].found is not None

    @property
    def is_batch(self) -> bool:
        """Whether each of its changes makes sense without the others."""
        return self.action not in ("consolidate", "undo")

    @property
    def is_lone_add(self) -> bool:
        return len(self.changes) == 1 and not (self.changes[0].before or self.changes[0].found)

    @property
    def new_text(self) -> Change | None:
        """The change that a person may edit before approving: the only one that brings a text."""
        bringing = [change for change in self.changes if not change.removes]
        return bringing[0] if len(bringing) == 1 else None


class Edit(Struct, frozen=True, kw_only=True):
    """What a person changes in a proposal while approving it."""

    text: str | None = None
    title: str | None = None
    scope: Scope | None = None
    pinned: bool | None = None
    replaces: str | None = None  # the entry that takes the new text, so that none is added
    replaced: str | None = None  # that entry's digest, as the person saw it


class Related(Struct, frozen=True):
    """An entry that a new text nearly repeats, or is so similar to that it may be meant in its place."""

    entry: Entry
    relation: Literal["repeats", "similar"]
    proposal: str = ""  # the entry only waits, under this id; its text is here only for a person who decides


class Request(Struct, frozen=True):
    """What an approver is asked."""

    plan: Plan
    text: str  # the whole change; it still reads well with its newlines collapsed
    related: tuple[Related, ...]

    def __str__(self) -> str:
        return self.text


# True and "allowed-once" consent; False and "rejected" refuse; anything else is no answer.
Approver = Callable[[Request], Answer | bool | None]


class Usage(Struct, frozen=True):
    """The budget of one track and scope, in UTF-16 units."""

    track: Track
    scope: Scope
    used: int
    limit: int


class Hit(Struct, frozen=True):
    """One search result."""

    entry: Entry
    snippet: str
    score: float = 0.0

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def title(self) -> str:
        return self.entry.title

    @property
    def text(self) -> str:
        return self.entry.text


class Offer(Struct, frozen=True):
    """Notes that a session is given unasked. The text is empty if there are none."""

    action: Literal["hinted", "path-matched"]
    text: str = ""
    ids: tuple[str, ...] = ()
    quoted: tuple[str, ...] = ()  # those that come with their text, or with its opening
    whole: tuple[str, ...] = ()  # those that come with all of it


class Page(Struct, frozen=True):
    """Some entries, and how many there are in all."""

    entries: tuple[Entry, ...]
    total: int


class Proposal(Struct, frozen=True):
    """A plan that waits for a person."""

    plan: Plan
    created_at: int
    variants: tuple["Proposal", ...] = ()  # earlier ones with the same words, spelt or marked up otherwise
    changed_since: dict[str, Entry | None] = {}  # by id, its targets as they are today; None if one is gone

    @property
    def id(self) -> str:
        return self.plan.id

    @property
    def is_outdated(self) -> bool:
        return bool(self.changed_since)

    @property
    def digest(self) -> str:
        """Stands for what a person was shown, so that their answer applies to nothing else."""
        files = [
            [side and (side.path, side.digest) for side in (c.before, c.after)] for c in self.plan.changes
        ]
        return hashlib.sha256(repr(files).encode()).hexdigest()


class Stored(Struct, frozen=True):
    """A write has happened, or had nothing to do."""

    entries: tuple[Entry, ...]  # as they now stand, in the order asked for
    changes: tuple[Change, ...] = ()  # none if all of it was stored already
    change_id: str | None = None  # what `undo` takes
    remark: str = ""  # what an undo did, if it changed no entry


class Waiting(Struct, frozen=True):
    """A write is in the inbox."""

    proposal: Proposal
    is_asked: bool = False  # somebody is there, and the front end now puts the question


class Refused(Struct, frozen=True):
    """A write has not happened."""

    error: WellkeptError
    said_no: bool = False  # this is the person's no, which has now been recorded
    put_back: bool = False  # with it, a file that was edited outside has been put back
    change_id: str | None = None  # what `undo` takes to lift that no


Outcome = Stored | Waiting | Refused


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One row of the ledger. It holds no memory text, so a purge can leave it in the chain."""

    at: int
    action: str
    outcome: str
    actor: Literal["person", "agent"]
    source: str
    host: str = ""  # an agent's
    session: str | None = None
    workspace: str = GLOBAL
    preset: str = SHARED
    entry_id: str | None = None
    track: Track | None = None
    change_id: str | None = None
    decided_by: str | None = None  # `person`, or the setting that decided
    decided_in: str | None = None  # the workspace that the person was in, if it is not `workspace`
    edited: bool = False  # the text is the person's, who changed the proposal
    undoes: str | None = None
    shown: tuple[str, ...] = ()  # entry ids
    detail: dict[str, str] = {}


class LogRow(Struct, frozen=True):
    """An event with the change that it was about, unless that was purged."""

    seq: int
    event: Event
    change: Change | None = None

    @property
    def may_be_undone(self) -> bool:
        """Whether it is of a kind that `undo` takes back. Only `undo` can tell if that is still possible."""
        event = self.event
        if event.outcome in ("dismissed", "rejected") or event.action in ("link", "unlink"):
            return bool(event.decided_by)
        return event.outcome == "applied" and self.change is not None and event.action != "adopt"


class Purged(Struct, frozen=True, rename="camel"):
    """What a purge erased, and where copies may remain."""

    id: str
    rows: int  # ledger rows and proposals that held its text
    sessions: tuple[str, ...]  # were shown it, so their hosts' own logs may hold it
    beyond_reach: tuple[str, ...]  # sentences for the person


class Share(Struct, frozen=True):
    """A request to write entries into a team's file. Those that it has already are brought up to date."""

    ids: tuple[str, ...] = ()
    to: str = ""  # from the workspace; by default the repository's AGENTS.md
    remove: bool = False  # take the entries out instead
    overwrite: bool = False  # of these entries, replace what others have made of them


ShareState = Literal[
    "added",
    "updated",
    "removed",
    "unchanged",
    "stated",  # another line of the file says it
    "foreign",  # somebody else's, or another workspace's
    "withdrawn",  # it has been forgotten here, or could not be shared today
    "edited",  # in the file only
    "conflict",  # it has changed on both sides
    "deleted",  # from the file, since it was shared
]


class SharedItem(Struct, frozen=True):
    """What becomes of one entry in a team's file."""

    id: str  # as the comment beside the item in the file gives it
    state: ShareState
    entry: Entry | None
    line: int | None  # before the change
    theirs: str  # the item in the file
    ours: str

    @property
    def is_conflict(self) -> bool:
        return self.state in ("conflict", "deleted")


class SharePreview(Struct, frozen=True):
    """A team's file before and after sharing."""

    request: Share
    path: str
    before: str
    after: str
    items: tuple[SharedItem, ...]
    unread_by: tuple[str, ...]  # hosts that would not load the section
    digest: str  # stands for the file and its change


class Problem(Struct, frozen=True):
    """A file or record that cannot be used. The reason never quotes its text."""

    path: str
    reason: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.reason}" if self.line else f"{self.path}: {self.reason}"
