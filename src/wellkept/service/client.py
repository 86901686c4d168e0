"""An open store together with its caller. Only the service's own modules may `enter` it."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self, get_args

from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.model import Answer, Approver, Caller, Outcome, Plan, Refused, Related, Request, Stored, Waiting
from wellkept.service.access import Access, grant
from wellkept.service.recall import search
from wellkept.service.writes import outside_edits
from wellkept.store.store import Store


class Client:
    """`Memory` adds what a caller can do."""

    def __init__(self, store: Store, caller: Caller, approver: Approver | None) -> None:
        self.home, self.config, self.vault = store.home, store.config, store.vault.root
        self.caller = caller
        self.approver = approver
        self._store = store
        self._everywhere = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def acting_as(self, caller: Caller, approver: Approver | None = None) -> Self:
        """The same open store, for another caller."""
        other = copy.copy(self)
        other.caller, other.approver, other._everywhere = caller, approver, False
        return other

    def everywhere(self) -> Self:
        """The same caller, seeing every workspace."""
        if not self.caller.roams:
            with speaking(self.config.language):
                raise WellkeptError("OWNER_ONLY", _("Other workspaces are out of reach from here."))
        other = copy.copy(self)
        other._everywhere = True
        return other

    def claim_deferred_scan(self) -> bool:
        """Under `defer_scans`: whether the caller should now have another process scan the large folders."""
        return self._store.watcher.claim_deferred_scan()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Shut other processes out, so that several calls are one step."""
        with enter(self, look=False), self._store.locked():
            yield

    def related(self, plan_or_stored: Plan | Stored, *, thorough: bool = False) -> tuple[Related, ...]:
        """The entries that are similar to a write's new text. This is only advice, so it never fails."""
        with suppress(WellkeptError), enter(self, look=False) as access:
            waiting = thorough or self.caller.kind == "person"
            return search.related(access, plan_or_stored.changes, thorough=thorough, waiting=waiting)
        return ()

    def request(self, plan: Plan) -> Request:
        """A plan as it is put to a person."""
        from wellkept.rules import approval

        related = self.related(plan, thorough=True)
        with speaking(self.config.language):
            return Request(plan, approval.describe(plan, related), related)

    def conclude(self, proposal_id: str, shown: str, answer: object) -> Outcome:
        """Take the answer to an open question. Only an explicit yes consents, and nonsense is no answer."""
        from wellkept.service.writes import gate

        with enter(self) as access:
            return gate.conclude(access, proposal_id, shown, _understood(answer))

    def error_of(self, outcome: Waiting | Refused) -> WellkeptError:
        """For an interface that knows only success and failure."""
        from wellkept.service.writes import gate

        if isinstance(outcome, Refused):
            return outcome.error
        with speaking(self.config.language):
            return gate.denial("unavailable", proposal=outcome.proposal.id)

    def require_stored(self, outcome: Outcome) -> Stored:
        if not isinstance(outcome, Stored):
            raise self.error_of(outcome)
        return outcome


@contextmanager
def enter(client: Client, *, look: bool = True, thorough: bool = False) -> Iterator[Access]:
    """The store, in step with the files unless `look` is off."""
    store = client._store
    with speaking(client.config.language), store.use():
        outside_edits.adopt(store)
        access = grant(store, client.caller, everywhere=client._everywhere)
        if look:
            outside_edits.notice(store, access.view, thorough=thorough)
        yield access


def ask_approver(client: Client, outcome: Outcome) -> Outcome:
    """Put an open question to the client's approver, if it has one. No lock is held while a person thinks."""
    if not (isinstance(outcome, Waiting) and outcome.is_asked and client.approver):
        return outcome
    request, answer = client.request(outcome.proposal.plan), None
    with speaking(client.config.language), suppress(Exception):  # an approver that fails has not answered
        answer = client.approver(request)
    return client.conclude(outcome.proposal.id, outcome.proposal.digest, answer)


def _understood(answer: object) -> Answer:
    if isinstance(answer, bool):
        return "allowed-once" if answer else "rejected"
    return next((known for known in get_args(Answer) if answer == known), "unavailable")
