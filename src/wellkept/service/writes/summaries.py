"""Proposing what a host has summarised when it compacted a session."""

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Draft, Plan, Proposal, Waiting
from wellkept.rules.operations import Add
from wellkept.rules.text import tidy, units
from wellkept.rules.times import day, now
from wellkept.service.access import Access
from wellkept.service.writes import commit, gate
from wellkept.service.writes.planning import Planner


def propose(access: Access, summary: str) -> Proposal | None:
    """Only a session's first. Nobody asked for this write, so a refusal is logged and nobody is told."""
    sessions, session = access.ledger.sessions, access.caller.session
    is_first = not (session and sessions.is_summarised(session))
    if not (access.config.proposals.enabled and summary.strip() and is_first):
        return None
    access = replace(access, caller=replace(access.caller, kind="agent", source="compaction"))
    try:
        plan = replace(_plan(access, tidy(summary)), action="summary", origin="summary")
    except WellkeptError as error:
        gate.refuse(access, "summary", error)
        return None
    if not isinstance(outcome := gate.submit(access, plan, hold=True), Waiting):
        return None
    if session:
        sessions.mark_summarised(session)
    return outcome.proposal


def _plan(access: Access, summary: str) -> Plan:
    """A fact if it is short and fits its budget; else a note, whole."""
    fact = Draft(text=summary, pinned=True, track="agent")
    plan = Planner(access).plan(Add(fact))
    if units(summary) <= access.config.proposals.max_chars and not commit.overrun(access.store, plan.changes):
        return plan
    title = _("Session summary, {date}").format(date=day(now()))
    return Planner(access).plan(Add(replace(fact, pinned=False, title=title)))
