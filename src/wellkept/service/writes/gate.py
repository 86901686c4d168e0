"""The one write path: plan, decide, commit."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import NoReturn

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.model import Answer, Approver, Plan, Related, Request, Written
from wellkept.rules import approval, names, validation
from wellkept.rules.policy import policy_for
from wellkept.service import audit, notices
from wellkept.service.access import Access
from wellkept.service.recall import search
from wellkept.service.writes import commit, waiting
from wellkept.service.writes.planning import Planned

Opener = Callable[[], AbstractContextManager[Access]]


def submit(
    open_access: Opener, action: str, make_plan: Callable[[Access], Planned], *, relate: bool = False
) -> Written:
    """Take a write through the gate. No lock is held while a person thinks.

    With `relate`, the result names the entries that the new text bears on.
    """
    with open_access() as access:
        with logging_refusals(access, action):
            planned = make_plan(access)
            if not planned.changes:
                return Written(planned.entries)
            plan = Plan(
                id=names.new_change_id(),
                action=action,
                changes=planned.changes,
                caller=access.caller,
                undoes=planned.undoes,
            )
            check(access, plan)
            if decided_by := _decided_unasked(access, plan):
                related = search.related(access, plan.changes) if relate else ()
                return _result(planned, commit.commit(access.store, plan, decided_by), related)
            with access.store.locked():
                commit.check(access.store, plan.changes)  # nobody is asked about a write that cannot succeed
        if waiting.is_dismissed(access.ledger, plan):
            refuse(
                access, plan, "dismissed", _("The owner has dismissed this before. Do not propose it again.")
            )
        if access.approver is None or access.caller.never:
            queue(access, plan)
        approver, request = access.approver, request_for(open_access, plan, access.config.language)
    with speaking(access.config.language):
        answer = _ask(approver, request)
    related = request.related if relate and answer == "allowed-once" else ()
    held = weakref.ref(request)
    del request
    if kept := held():
        str(kept)  # an approver that keeps the request must later find it as it was asked
    with open_access() as access, access.store.locked():
        if any(access.ledger.entries.is_purged(change.entry.id) for change in plan.changes if change.before):
            with logging_refusals(access, action):  # logging the plan itself would bring the text back
                commit.check(access.store, plan.changes)
        if answer == "rejected":
            refuse(access, plan, answer, _("The owner said no. Nothing was stored; do not retry."), "person")
        if answer == "cancelled":
            refuse(access, plan, answer, _("The request was cancelled. Nothing was stored."))
        if answer != "allowed-once":
            queue(access, plan)
        with logging_refusals(access, action):
            return _result(planned, commit.commit(access.store, plan, "person"), related)


def check(access: Access, plan: Plan) -> None:
    """What no consent can override."""
    access.store.require_writable()
    for change in plan.changes:
        validation.check_change(change, access.config)
    policy, setting = policy_for(plan, access.config)
    if policy == "off":
        message = _("This kind of write is not accepted here. Nothing was stored; do not retry.")
        if access.caller.kind == "person":
            message = _("Nothing was changed: {setting} is `off`.").format(setting=setting)
        refuse(access, plan, "off", message, setting)


def request_for(open_access: Opener, plan: Plan, language: str) -> Request:
    def describe() -> tuple[str, tuple[Related, ...]]:
        related: tuple[Related, ...] = ()
        with suppress(WellkeptError), open_access() as access:  # advice, which the question can do without
            related = search.related(access, plan.changes, thorough=True)
        with speaking(language):
            return approval.describe(plan, related), related

    return Request(plan, describe)


def refuse(access: Access, plan: Plan, outcome: str, message: str, decided_by: str | None = None) -> NoReturn:
    audit.record_plan(access.ledger, plan, outcome, decided_by)
    raise WellkeptError("WRITE_DENIED", message, outcome=outcome)


def queue(access: Access, plan: Plan) -> NoReturn:
    """Nobody can answer now, so the plan waits."""
    with access.ledger.transaction(durable=True):
        proposal = waiting.enqueue(access.ledger, plan, access.view)
        if proposal is None:
            notices.count(access.ledger, "inbox-full")
    if proposal is None:
        message = _("Nobody could approve this, and the inbox is full, so it was not kept. Tell the user.")
        refuse(access, plan, "inbox-full", message)
    message = _(
        "Not stored yet: nobody could approve it now, so it waits in the owner's inbox as {id}. "
        "Do not retry. The owner decides with `/memory review` or `wellkept review`."
    )
    raise WellkeptError(
        "WRITE_DENIED", message.format(id=proposal.id), outcome="unavailable", proposal=proposal.id
    )


@contextmanager
def logging_refusals(access: Access, action: str) -> Iterator[None]:
    """Log why a write failed. Its text is left out, for it may be a secret."""
    try:
        yield
    except WellkeptError as error:
        if error.code != "WRITE_DENIED" and not error.code.startswith("STORE_"):
            audit.record(access, f"{action}-denied", error.code)
        raise


def _decided_unasked(access: Access, plan: Plan) -> str | None:
    if access.caller.kind == "person":
        return "person"
    policy, setting = policy_for(plan, access.config)
    return setting if policy == "auto" and not (access.caller.never and access.config.honor_never) else None


def _ask(approver: Approver, request: Request) -> Answer:
    """One answer grants. An approver that fails or talks nonsense has given none."""
    with suppress(Exception):
        answer = approver(request)
        if isinstance(answer, bool):
            return "allowed-once" if answer else "rejected"
        if answer in ("allowed-once", "rejected", "cancelled"):
            return answer
    return "unavailable"


def _result(planned: Planned, written: Written, related: tuple[Related, ...]) -> Written:
    stored = {change.entry.id: entry for change, entry in zip(planned.changes, written.entries, strict=True)}
    entries = tuple(stored.get(entry.id, entry) for entry in planned.entries)
    return replace(written, entries=entries, related=related)
