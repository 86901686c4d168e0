"""What `submit` and `decide` return, and what follows from a decision."""

import pytest

from tests.checks import files_holding, refused, texts
from wellkept import Draft, Edit, Refused, Stored, import_memory
from wellkept.model import Waiting
from wellkept.rules.operations import Add, Consolidate, Remove, Replace, Seed
from wellkept.service.writes import inbox

AUTO = {"writePolicy": "auto"}


def fact(text, **fields):
    return Draft(text=text, pinned=True, **fields)


def propose(memory, *drafts, attended=False):
    outcome = memory.submit(
        Seed(tuple(fact(each) if isinstance(each, str) else each for each in drafts)), attended=attended
    )
    assert isinstance(outcome, Waiting) and outcome.is_asked == attended
    return outcome.proposal


def waiting_texts(owner, **which):
    return sorted(change.entry.text for item in owner.inbox(**which) for change in item.plan.changes)


@pytest.fixture
def never_asked(open_memory):
    """An agent whose every question would be answered yes, and fails the test."""
    asked = []
    yield open_memory(approver=lambda request: asked.append(request) or True)
    assert asked == []


def test_every_outcome_is_a_value(unattended, owner):
    assert isinstance(owner.submit(Add(fact("mine"))), Stored)
    assert isinstance(unattended.submit(Add(fact("theirs"))), Waiting)
    for operation, code in [
        (Add(fact("x" * 2001)), "BUDGET_EXCEEDED"),
        (Remove("nothing"), "ENTRY_NOT_FOUND"),
    ]:
        outcome = unattended.submit(operation)
        assert isinstance(outcome, Refused) and outcome.error.code == code


def test_a_proposal_is_in_the_inbox_before_its_question_is_put(open_memory, owner):
    seen = []
    open_memory(approver=lambda request: seen.extend(waiting_texts(owner)) or True).add("Uses pnpm")
    assert (seen, owner.waiting(), len(owner.log())) == (["Uses pnpm"], 0, 1)


def test_a_full_inbox_does_not_block_a_question(agent, unattended, owner, open_memory, monkeypatch):
    monkeypatch.setattr(inbox, "CAPACITY", 1)
    propose(unattended, "first")
    assert agent.add("answered").text == "answered"
    with refused("WRITE_DENIED", outcome="inbox-full"):
        open_memory(approver=lambda request: None).add("unanswered")
    assert waiting_texts(owner) == ["first"]


@pytest.mark.parametrize("late_answer", [True, False, "cancelled", None])
@pytest.mark.parametrize("meanwhile", ["approve", "dismiss", "add"])
def test_a_question_that_was_settled_elsewhere_reports_what_happened(
    unattended, owner, meanwhile, late_answer
):
    asked = propose(unattended, "Uses pnpm", attended=True)
    getattr(owner, meanwhile)("uses pnpm." if meanwhile == "add" else asked.id)
    outcome = unattended.conclude(asked.id, asked.digest, late_answer)
    assert (isinstance(outcome, Stored), len(texts(owner))) == (
        (False, 0) if meanwhile == "dismiss" else (True, 1)
    )
    assert (owner.waiting(), owner.verify()) == (0, [])


def test_an_agent_cannot_answer_for_what_waits_in_the_inbox(unattended, owner):
    queued = propose(unattended, "Uses pnpm")
    assert isinstance(unattended.conclude(queued.id, queued.digest, True), Waiting)
    assert unattended.decide(queued.id, True, queued.digest).error.code == "OWNER_ONLY"
    assert texts(owner) == []


def test_a_cancelled_question_takes_no_other_callers_proposal_with_it(unattended, owner):
    asked = propose(unattended, "Uses pnpm", attended=True)
    propose(unattended, "Uses pnpm")
    unattended.conclude(asked.id, asked.digest, "cancelled")
    assert waiting_texts(owner) == ["Uses pnpm"]


def test_a_question_that_a_crash_left_open_can_be_purged(unattended, owner, home):
    asked = propose(unattended, "Codename Zanzibar", attended=True)
    owner.purge(asked.plan.changes[0].entry.id)
    assert (files_holding(home, "zanzibar"), owner.waiting(), owner.verify()) == ([], 0, [])


def test_an_answer_is_bound_to_what_was_shown(unattended, owner):
    batch = propose(unattended, "one", "two", "three")
    owner.decide(batch.id, False, batch.digest, only=[batch.plan.changes[0].entry.id])
    assert owner.decide(batch.id, True, batch.digest).error.code == "STALE_PLAN"
    assert (texts(owner), waiting_texts(owner)) == ([], ["three", "two"])


def test_part_of_a_batch_is_taken_and_the_rest_waits(unattended, owner):
    batch = propose(unattended, "one", "two", "three")
    owner.decide(batch.id, True, batch.digest, only=[change.entry.id for change in batch.plan.changes[:2]])
    assert (texts(owner), waiting_texts(owner)) == (["one", "two"], ["three"])
    owner.approve(batch.id)
    owner.undo()
    assert (texts(owner), owner.verify()) == (["one", "two"], [])


def test_a_merge_is_decided_whole(unattended, owner):
    owner.seed([fact("tea"), fact("cake")])
    merge = unattended.submit(Consolidate(("tea", "cake"), "both")).proposal
    assert (
        owner.decide(merge.id, True, None, only=[merge.plan.changes[0].entry.id]).error.code
        == "INVALID_INPUT"
    )
    assert texts(owner) == ["cake", "tea"]


def test_an_edit_may_change_text_scope_and_kind(unattended, owner):
    asked = propose(unattended, "Ask Zanzibar first")
    edit = Edit(text="Ask first", scope="user-global", pinned=False)
    [entry] = owner.decide(asked.id, True, asked.digest, edit=edit).entries
    assert (entry.text, entry.scope, entry.pinned, entry.track) == ("Ask first", "user-global", False, "user")
    assert entry.path.startswith("global/ask-first-") and (owner.waiting(), owner.verify()) == (0, [])


def test_an_edit_may_have_a_stored_entry_take_the_text(unattended, owner):
    old = owner.add("The port is 8080")
    asked = propose(unattended, "The port is 9090")
    [entry] = owner.decide(asked.id, True, asked.digest, edit=Edit(replaces=old.id)).entries
    assert (entry.id, texts(owner), owner.waiting(), owner.verify()) == (old.id, ["The port is 9090"], 0, [])


def test_the_history_keeps_the_agents_words_apart_from_the_persons(unattended, owner):
    owner.approve(propose(unattended, "Likes jaz").id, text="Likes jazz")
    owner.approve(propose(unattended, "Likes tea").id, text="Likes tea\n")
    rows = [(row.event.outcome, row.event.edited, row.change.after.text) for row in owner.log()]
    assert [row for row in rows if row[0] != "queued"] == [
        ("applied", False, "Likes tea"),
        ("applied", True, "Likes jazz"),
        ("edited", False, "Likes jaz"),
    ]


@pytest.mark.parametrize(
    "pair",
    [
        [
            f"The {app} is built with Vite and tested with Vitest"
            for app in ("frontend in packages/web", "admin in packages/admin")
        ],
        ["前端代码提交前必须运行单元测试", "后端代码提交前必须运行集成测试"],
    ],
)
def test_texts_that_are_merely_alike_are_both_stored(unattended, owner, pair):
    for text in pair:
        propose(unattended, text)
    for item in owner.inbox():
        owner.approve(item.id)
    assert texts(owner) == sorted(pair)


@pytest.mark.parametrize("scope", ["workspace", "user-global"])
def test_nobody_is_asked_about_what_is_stored_in_other_dress(owner, never_asked, scope):
    stored = owner.add("Prefers tabs", scope=scope)
    again = [
        never_asked.add("User prefers tabs."),
        never_asked.add("Prefers tabs", track="agent"),
        never_asked.save("Indents", "prefers tabs"),
    ]
    assert {entry.id for entry in again} == {stored.id}


def test_a_fact_of_one_workspace_may_be_made_global_and_back(agent, owner):
    here = agent.add("Prefers tabs")
    agent.add("Prefers tabs", scope="user-global")
    owner.forget(here.id)
    assert owner.add("Prefers tabs").scope == "workspace"


def test_storing_a_text_settles_what_waits_with_its_words(unattended, owner):
    propose(unattended, fact("User prefers tabs.", track="agent"))
    propose(unattended, Draft(title="Indents", text="Prefers tabs"))
    owner.add("Prefers tabs")
    assert owner.waiting() == 0


WAYS_IN = {
    "the same": lambda agent: agent.add("Likes jazz"),
    "other dress and track": lambda agent: agent.add("The user likes jazz.", track="agent"),
    "as a note": lambda agent: agent.save("Music", "Likes jazz"),
    "as global": lambda agent: agent.add("Likes jazz", scope="user-global"),
    "in a batch": lambda agent: agent.seed([fact("Likes tea"), fact("Likes jazz")]),
    "as a replacement": lambda agent: agent.replace("rock", "Likes jazz"),
    "as a merge": lambda agent: agent.consolidate(["rock"], "Likes jazz"),
}


@pytest.mark.parametrize("way", WAYS_IN)
@pytest.mark.parametrize("given", ["on a card", "in the inbox"])
def test_a_no_holds_by_every_way_in_until_it_is_lifted(
    open_memory, unattended, never_asked, owner, given, way
):
    owner.add("Likes rock")
    if given == "on a card":
        with refused("WRITE_DENIED", outcome="rejected"):
            open_memory(approver=lambda request: False).add("Likes jazz")
    else:
        owner.dismiss(propose(unattended, "Likes jazz").id)
    for agent in (never_asked, unattended, open_memory(AUTO), open_memory(AUTO, preset="other")):
        with refused("WRITE_DENIED", outcome="dismissed"):
            WAYS_IN[way](agent)
    assert (texts(owner), owner.waiting()) == (["Likes rock"], 0)
    owner.lift(owner.inbox(dismissed=True)[0].id)
    WAYS_IN[way](open_memory(AUTO))
    assert any("jazz" in text for text in texts(owner))


def test_a_no_on_a_card_takes_its_words_out_of_the_inbox_and_one_undo_brings_them_back(
    open_memory, unattended, owner
):
    propose(unattended, "likes jazz.")
    propose(unattended, Draft(title="Music", text="Likes jazz"))
    propose(unattended, "Likes tea", "Likes jazz")
    with refused("WRITE_DENIED", outcome="rejected"):
        open_memory(approver=lambda request: False).add("Likes jazz")
    assert waiting_texts(owner) == ["Likes tea"]
    owner.undo()
    assert (owner.inbox(dismissed=True), owner.waiting()) == ([], 3)


def test_a_no_holds_against_an_agents_import_a_summary_and_an_edit_under_auto(open_memory, unattended, owner):
    note = owner.save("Music", "Likes rock")
    owner.dismiss(propose(unattended, "Likes jazz").id)
    agent = open_memory(AUTO, session="s")
    import_memory(agent, '[{"memory": "Likes jazz"}, {"memory": "Likes tea"}]')
    assert agent.propose_summary("Likes jazz.") is None
    file = owner.vault / note.path
    file.write_bytes(file.read_bytes().replace(b"rock", b"jazz"))
    assert (texts(agent), waiting_texts(owner)) == (["Likes rock", "Likes tea"], ["Likes jazz"])


def test_a_no_binds_neither_the_person_nor_another_workspace(open_memory, unattended, owner, other_workspace):
    owner.dismiss(propose(unattended, "Uses pnpm").id)
    assert open_memory(workspace=other_workspace).add("Uses pnpm").text == owner.add("Uses pnpm").text


def test_a_no_to_a_removal_holds_and_one_to_a_merge_leaves_its_sources_open(agent, unattended, owner):
    owner.seed([fact("tea"), fact("cake")])
    owner.dismiss(unattended.submit(Remove("tea")).proposal.id)
    owner.dismiss(unattended.submit(Consolidate(("tea", "cake"), "both")).proposal.id)
    with refused("WRITE_DENIED", outcome="dismissed"):
        agent.remove("tea")
    assert agent.remove("cake").archived


@pytest.mark.parametrize("how", ["command", "editor"])
def test_a_proposal_whose_target_has_changed_is_out_of_date(unattended, owner, how):
    entry = owner.add("The timeout is 10")
    proposal = unattended.submit(Replace("timeout", "The timeout is 20")).proposal
    if how == "command":
        owner.replace("timeout", "The timeout is 99")
    else:
        file = owner.vault / entry.path
        file.write_bytes(file.read_bytes().replace(b"is 10", b"is 99"))
    assert owner.proposal(proposal.id).changed_since[entry.id].text == "The timeout is 99"
    with refused("STALE_PLAN"):
        owner.approve(proposal.id)


def test_a_short_notes_title_is_part_of_what_it_says(agent, unattended, owner):
    staging, _production = (
        propose(unattended, Draft(title=title, text="Port 5432, user app"))
        for title in ("Staging", "Production")
    )
    owner.dismiss(staging.id)
    assert owner.waiting() == 1
    with refused("WRITE_DENIED", outcome="dismissed"):
        agent.save("staging", "Port 5432, user app.")
    assert agent.save("Analytics", "Port 5432, user app").title == "Analytics"
    stored = agent.add("Run migrations by hand")
    assert agent.save("Databases", stored.text) == agent.save("数据库", stored.text) == stored
    for title in ("What broke the site in May", "Never", "禁止", "五月那次故障的原因"):
        assert agent.save(title, stored.text) != stored


def test_a_no_to_a_long_note_holds_under_any_title(agent, unattended, owner):
    text = "Tag the release from main, and wait for the build. " * 5
    owner.dismiss(propose(unattended, Draft(title="Releases", text=text)).id)
    with refused("WRITE_DENIED", outcome="dismissed"):
        agent.save("Shipping", text)


def test_clearing_away_a_merge_or_a_change_that_is_out_of_date_is_no_no(agent, unattended, owner):
    tea, _cake, limit = owner.seed([fact("tea"), fact("cake"), fact("The limit is 10")])
    merge = unattended.submit(Consolidate(("tea", "cake"), "both")).proposal
    change = unattended.submit(Replace("limit", "The limit is 20")).proposal
    owner.update(tea.id, tags=["drinks"])
    file = owner.vault / limit.path
    file.write_bytes(file.read_bytes().replace(b"is 10", b"is 99"))
    owner.dismiss(merge.id)
    owner.dismiss(change.id)
    owner.approve(owner.inbox()[0].id)
    agent.consolidate(["tea", "cake"], "both")
    agent.replace("limit", "The limit is 20")
    assert sorted(texts(owner)) == ["The limit is 20", "both"]


def test_dismissing_a_stray_copy_of_a_file_is_no_no_to_its_entry(agent, owner):
    entry = owner.add("Uses pnpm")
    file = owner.vault / entry.path
    file.with_name("copy.md").write_bytes(file.read_bytes().replace(entry.id.encode(), b"another"))
    owner.dismiss(owner.inbox()[0].id)
    owner.forget(entry.id)
    assert not agent.restore(entry.id).archived


@pytest.mark.parametrize("answer", ["rejected", "no", "allowed-once", None, 1])
def test_only_true_and_false_decide(unattended, owner, answer):
    proposal = propose(unattended, "Uses pnpm")
    assert owner.decide(proposal.id, answer, proposal.digest).error.code == "INVALID_INPUT"
    assert (texts(owner), owner.waiting()) == ([], 1)


def test_lifting_one_text_leaves_the_rest_of_its_batch_dismissed(unattended, owner):
    alone = propose(unattended, "one")
    owner.dismiss(propose(unattended, "one", "two", "three").id)
    owner.lift(alone.id)
    assert (waiting_texts(owner), waiting_texts(owner, dismissed=True)) == (["one"], ["three", "two"])


@pytest.mark.parametrize("how", ["a repeat", "in its place", "a change edited back"])
def test_an_approval_that_changes_nothing_is_still_the_last_action(unattended, owner, how):
    port = owner.add("Port is 80")
    owner.add("Other")
    wanted = Replace("Port", "Port is 81") if how == "a change edited back" else Add(fact("Port is 81"))
    proposal = unattended.submit(wanted).proposal
    edit = Edit(text="Port is 80", replaces=port.id if how == "in its place" else None)
    stored = owner.decide(proposal.id, True, proposal.digest, edit=edit)
    assert (stored.changes, stored.entries, owner.waiting()) == ((), (port,), 0)
    with refused("CHANGE_NOT_FOUND"):
        owner.undo()
    assert (len(texts(owner)), owner.verify()) == (2, [])


def test_an_agents_undo_does_not_step_over_a_purge(agent, owner):
    owner.add("Kept")
    owner.purge(owner.add("Erased").id)
    with refused("CHANGE_NOT_FOUND"):
        agent.undo()


@pytest.mark.parametrize("text", ["", "x" * 2001])
def test_a_refused_answer_for_part_of_a_batch_can_be_given_again(unattended, owner, text):
    batch = propose(unattended, "one", "two")
    only = [batch.plan.changes[0].entry.id]
    assert isinstance(owner.decide(batch.id, True, batch.digest, only, Edit(text=text)), Refused)
    assert isinstance(owner.decide(batch.id, True, batch.digest, only, Edit(text="first")), Stored)
    assert (texts(owner), waiting_texts(owner)) == (["first"], ["two"])


def test_a_question_whose_entry_was_approved_and_removed_meanwhile_is_not_called_stored(unattended, owner):
    question = propose(unattended, "Uses pnpm", attended=True)
    owner.approve(question.id)
    owner.undo()
    assert unattended.conclude(question.id, question.digest, True).error.code == "STALE_PLAN"


def test_a_text_that_an_earlier_rule_admitted_can_come_back(owner, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("wellkept.rules.admission._check_characters", lambda content: None)
        note = owner.save("Merging", "<<<<<<< HEAD is ours")
    owner.forget(note.id)
    owner.restore(note.id)
    owner.update(note.id, body="Ours comes first")
    owner.undo()
    assert owner.get(note.id).text == note.text
