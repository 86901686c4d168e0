"""A session's snapshot: made once, logged, and given again unchanged."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from wellkept.model import SCOPES, Caller, Entry
from wellkept.rules import names, snapshot
from wellkept.rules.filters import Filter
from wellkept.rules.snapshot_parts import Room, fit
from wellkept.rules.visibility import View, view_of
from wellkept.service import audit
from wellkept.service.access import Access
from wellkept.service.recall.stated import Loaded
from wellkept.store.ledger.chain import SAME_AS

_LEFT_OUT = "facts-left-out"
_STATED = "in-rule-files"


class _Made(Struct, frozen=True):
    """A snapshot that is ready to be logged."""

    text: str
    shown: tuple[str, ...]
    detail: dict[str, str]
    served: Sequence[Entry] = ()  # none if the text is inherited


def give(
    access: Access, inherit: str | None, room: Room | None, recheck: Callable[[Sequence[Entry]], bool]
) -> str:
    """A person gets a preview of a new session's, which is neither frozen nor logged.

    `recheck` looks at the files of the entries, and says whether any of them had changed.
    """
    ledger, is_preview = access.ledger, access.caller.kind == "person"
    session, inherit = (None, None) if is_preview else (access.caller.session, inherit)
    if session and (frozen := given(access, session)) is not None:
        return frozen
    head, made = ledger.chain.head(), _make(access, inherit, room)
    if recheck(made.served):
        head, made = ledger.chain.head(), _make(access, inherit, room)
    if is_preview:
        return made.text
    with ledger.transaction():
        # Another process may have served this session meanwhile, or purged an entry that the text holds.
        if ledger.chain.head() != head:
            if session and (frozen := given(access, session)) is not None:
                return frozen
            made = _make(access, inherit, room)
        if session or made.text:
            _record(access, made.text, made.shown, made.detail)
    return made.text


def _make(access: Access, inherit: str | None, room: Room | None) -> _Made:
    if inherit and (inherited := _inherited(access, inherit)):
        return inherited
    contents = contents_for(access, room)
    counts = {_LEFT_OUT: len(contents.facts_left_out), _STATED: len(contents.stated)}
    detail = _place(access) | {key: str(count) for key, count in counts.items() if count}
    shown = tuple(entry.id for entry in contents.shown)
    return _Made(snapshot.render(contents, access.config), shown, detail, contents.shown)


def facts_left_out(access: Access) -> int:
    seq = access.ledger.sessions.snapshot_seq(access.caller.reader)
    return 0 if seq is None else int(access.ledger.chain.event(seq).detail.get(_LEFT_OUT, 0))


def outcome_for(access: Access, session: str) -> str | None:
    """How the session's snapshot is logged, also if a purge has erased its text."""
    seq = access.ledger.sessions.snapshot_seq(session)
    return None if seq is None else access.ledger.chain.event(seq).outcome


def left_out(access: Access) -> None:
    """The host keeps the snapshot out of this session's prompt. Where the session belongs is still noted."""
    sessions, session = access.ledger.sessions, access.caller.session
    if session and sessions.snapshot_seq(session) is None:
        with access.ledger.transaction():
            seq = audit.record(access, "snapshot", "left-out", detail=_place(access))
            sessions.note_given(session, seq, seq)


def given(access: Access, session: str) -> str | None:
    frozen = _frozen(access, session)
    return frozen[0] if frozen else None


def _frozen(access: Access, session: str) -> tuple[str, tuple[str, ...]] | None:
    seq = access.ledger.sessions.snapshot_seq(session)
    if seq is None:
        return None
    # A session that changes its preset keeps its own snapshot; another session's must be wholly in view.
    view = View(access.view.workspaces) if session == access.caller.session else access.view
    return access.ledger.chain.snapshot(seq) if view.admits(access.ledger.chain.event(seq)) else None


def _inherited(access: Access, parent: str) -> _Made | None:
    """The parent's snapshot, unless it leaves out what rule files say and this session has none."""
    seq = access.ledger.sessions.snapshot_seq(parent)
    stated = None if seq is None else access.ledger.chain.event(seq).detail.get(_STATED)
    frozen = None if stated and not access.caller.has_rule_files else _frozen(access, parent)
    return _Made(*frozen, _place(access) | ({_STATED: stated} if stated else {})) if frozen else None


def _record(access: Access, text: str, shown: tuple[str, ...], detail: dict[str, str]) -> None:
    """Most sessions get what the last one got. Their rows refer to the first, whose seal covers the text."""
    sessions, outcome = access.ledger.sessions, audit.delivery(access.caller)
    digest = names.digest(repr((text, shown)))
    if first := sessions.first_like(digest):
        seq = audit.record(access, "snapshot", outcome, detail=detail | {SAME_AS: str(first)})
    else:
        seq = audit.record(access, "snapshot", outcome, snapshot=text, shown=shown, detail=detail)
    sessions.note_snapshot(digest, seq)
    if access.caller.session:
        sessions.note_given(access.caller.session, seq, first or seq)


def _place(access: Access) -> dict[str, str]:
    return {"directory": access.caller.workspace} if access.caller.workspace else {}


def session_caller(access: Access, session: str) -> Caller | None:
    """The agent that a session's snapshot was made for."""
    seq = access.ledger.sessions.snapshot_seq(session)
    if seq is None:
        return None
    event = access.ledger.chain.event(seq)
    folder = event.detail.get("directory")
    return Caller(workspace=folder, preset=event.preset, session=session, source=event.source)


def contents_for(access: Access, room: Room | None = None) -> snapshot.Contents:
    config, entries = access.config, access.ledger.entries
    access = replace(access, view=view_of(replace(access.caller, kind="agent"), access.view.workspaces))
    view, places = access.view, config.standing_max_items
    loaded, stated = Loaded(access), dict[Entry, str]()

    def unstated(found: Iterable[Entry]) -> Iterator[Entry]:
        for entry in found:
            if entry not in stated and (place := loaded.place_of(entry)):
                stated[entry] = place[0].name
            if entry not in stated:
                yield entry

    def most_useful(wanted: Filter, limit: int) -> list[Entry]:
        """A note that a rule file already states gives its place to the next one."""
        found = entries.most_useful(wanted, limit)
        kept = list(islice(unstated(found), places))
        return kept if len(kept) == places or len(found) < limit else most_useful(wanted, 4 * limit)

    titles, note_count = [], 0
    if config.inject_standing:
        everywhere, here = (most_useful(access.narrowed(scope=each, pinned=False), places) for each in SCOPES)
        titles = snapshot.choose_titles(everywhere, here, config)
        note_count = entries.count(Filter(view, pinned=False)) - len(stated)
    facts, waiting = tuple(unstated(entries.facts(view))), access.ledger.proposals.count_items(view)
    files = tuple(sorted(set(stated.values())))
    contents = snapshot.Contents(facts, tuple(titles), note_count, waiting, (), tuple(stated), files)
    return contents if room is None else fit(contents, config, room)
