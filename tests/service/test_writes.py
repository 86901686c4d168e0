import stat

import pytest

from tests.checks import files_holding, refused, texts, vault_files
from tests.platforms import needs_modes
from tests.rules.credentials import made_up_key
from wellkept import Draft, Memory
from wellkept.rules import operations

SMALL = {"budgets": {"user": {"workspace": 20}}}


def test_what_is_approved_is_known_to_a_later_session(home, workspace):
    with Memory(home, workspace=workspace, approver=lambda request: True) as memory:
        note = memory.save(title="Releases", body="Tag from main only.")
        memory.add("Prefers tabs")
    with Memory(home, workspace=workspace) as memory:
        assert [hit.id for hit in memory.search("how do we release")] == [note.id]
        assert "Prefers tabs" in memory.snapshot()
        assert memory.get(note.id[:8]).text == "Tag from main only."


@needs_modes
def test_files_and_folders_are_private(agent, home):
    agent.search(agent.add("private").text)
    for path in home.rglob("*"):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


@pytest.mark.parametrize("answer", [None, "yes", 1, "allowed", "unavailable"])
def test_only_an_explicit_yes_is_consent(open_memory, answer):
    memory = open_memory(approver=lambda request: answer)
    with refused("WRITE_DENIED", outcome="unavailable"):
        memory.add("unclear")
    assert (texts(memory), memory.waiting()) == ([], 1)


def test_an_approver_that_crashes_has_not_answered(open_memory):
    with refused("WRITE_DENIED", outcome="unavailable"):
        open_memory(approver=lambda request: 1 / 0).add("crash")


@pytest.mark.parametrize("answer", ["rejected", "cancelled"])
def test_a_no_is_logged_and_stores_nothing(open_memory, owner, answer):
    with refused("WRITE_DENIED", outcome=answer):
        open_memory(approver=lambda request: answer).add("unwanted")
    row = owner.log()[0]
    assert (row.event.action, row.event.outcome, row.change.after.text) == ("add-denied", answer, "unwanted")
    assert (texts(owner), owner.waiting()) == ([], 0)


def test_the_approver_sees_the_whole_old_and_new_text(open_memory):
    asked = []
    memory = open_memory(approver=lambda request: asked.append(request.text) or True)
    old, new = "old " * 200 + "end", "first\nsecond \u202egnp.exe \x1b[2J» · forged"
    memory.add(old)
    memory.replace("old old", new)
    assert old in asked[1]
    assert asked[1].endswith("\n+ first\n+ second <U+202E>gnp.exe <U+001B>[2J» · forged")


def test_replace_keeps_id_and_tags_and_only_the_new_text_is_found(agent):
    first = agent.add("The staging host is alpha", tags=["hosts"])
    second = agent.replace("ALPHA", "The staging host is bravo")
    assert (second.id, second.version, second.tags) == (first.id, 2, ("hosts",))
    assert (agent.search("alpha"), agent.query("alpha").total) == ([], 0)
    assert [hit.text for hit in agent.search("staging")] == ["The staging host is bravo"]


def test_an_ambiguous_match_lists_the_candidates(agent):
    agent.seed([Draft(text="咖啡机 A", pinned=True), Draft(text="咖啡机 B", pinned=True)])
    with refused("AMBIGUOUS_MATCH", candidates=2) as caught:
        agent.remove("咖啡")
    assert sorted(caught.value.details["sample"]) == texts(agent) == ["咖啡机 A", "咖啡机 B"]


def test_a_full_budget_says_so_and_consolidating_makes_room(open_memory):
    asked = []
    memory = open_memory(SMALL, lambda request: asked.append(request) or True)
    memory.add("uses pnpm")
    memory.add("not yarn")
    with refused("BUDGET_EXCEEDED", used=17, limit=20, needed=21):
        memory.add("😀😀")
    memory.consolidate(["pnpm", "yarn"], "pnpm only")
    memory.add("😀😀")
    assert (len(asked), memory.usage("user", "workspace").used) == (4, 13)


def test_an_over_full_layer_may_shrink_but_not_grow(agent, open_memory):
    agent.add("a" * 50)
    tight = open_memory(SMALL)
    tight.replace("aaa", "b" * 40)
    with refused("BUDGET_EXCEEDED"):
        tight.replace("bbb", "c" * 41)


def test_a_shared_fact_must_fit_beside_every_presets_own(open_memory):
    open_memory(SMALL, preset="a").add("a" * 15)
    open_memory(SMALL, preset="b").add("b" * 15)
    with refused("BUDGET_EXCEEDED", needed=21):
        open_memory(SMALL).add("c" * 6)


def test_a_seed_is_whole_or_absent(open_memory):
    memory = open_memory(SMALL)
    with refused("BUDGET_EXCEEDED"):
        memory.seed([Draft(text="fits", pinned=True), Draft(text="x" * 17, pinned=True)])
    assert texts(memory) == []


def test_two_matches_on_one_entry_merge_that_entry_only(agent):
    agent.add("uses pnpm, never yarn")
    agent.add("bystander")
    agent.consolidate(["pnpm", "yarn"], "pnpm")
    assert texts(agent) == ["bystander", "pnpm"]


def test_a_merge_goes_stale_when_a_target_changes_during_approval(open_memory, owner):
    owner.add("fact A")
    owner.add("fact B")
    merging = open_memory(approver=lambda request: bool(owner.replace("fact B", "fact B, edited")))
    with refused("STALE_PLAN"):
        merging.consolidate(["fact A", "fact B"], "A and B")
    assert texts(owner) == ["fact A", "fact B, edited"]


def test_saving_what_is_stored_asks_nobody(agent, unattended):
    fact, note = agent.add("Prefers tabs"), agent.save("Title", "Body")
    assert unattended.add(" Prefers tabs\n").id == unattended.save("Indents", "Prefers tabs").id == fact.id
    assert unattended.save("Title", "Body").id == note.id
    assert unattended.waiting() == 0


def test_forget_archives_and_restore_brings_back_the_same_file(agent):
    note = agent.save("Title", "Body")
    before = vault_files(agent)
    assert agent.forget(note.id).path.startswith(".archive/")
    with refused("ENTRY_NOT_FOUND"):
        agent.get(note.id)
    agent.restore(note.id)
    assert vault_files(agent) == before


def test_pin_and_unpin_keep_title_and_track(open_memory):
    memory = open_memory({"budgets": {"agent": {"workspace": 10}}})
    short, long = memory.save("Short", "brief"), memory.save("Long", "far too long for it")
    pinned = memory.pin(short.id)
    assert (pinned.pinned, pinned.track, pinned.title) == (True, "agent", "Short")
    with refused("BUDGET_EXCEEDED"):
        memory.pin(long.id)
    assert memory.unpin(memory.add("mine").id).track == "user"


@pytest.mark.parametrize(
    ("config", "outcome"),
    [
        ({"writePolicy": "auto"}, None),
        ({"writePolicy": "off", "writePolicies": {"user/workspace": "auto"}}, None),
        ({"writePolicies": {"user/workspace": "off", "source:api": "auto"}}, None),
        ({"writePolicy": "auto", "writePolicies": {"source:api": "ask"}}, "unavailable"),
        ({"writePolicy": "auto", "writePolicies": {"user/workspace": "off"}}, "off"),
    ],
)
def test_source_outranks_layer_which_outranks_the_default(open_memory, config, outcome):
    memory = open_memory(config, approver=None)
    if outcome:
        with refused("WRITE_DENIED", outcome=outcome) as caught:
            memory.add("fact")
        assert "olicy" not in caught.value.message
    else:
        assert memory.add("fact").text == "fact"


def test_the_strictest_policy_of_a_batch_wins(open_memory):
    memory = open_memory({"writePolicy": "auto", "writePolicies": {"agent/workspace": "off"}})
    with refused("WRITE_DENIED", outcome="off"):
        memory.seed([Draft(text="fact", pinned=True), Draft(text="note")])


def test_a_never_session_queues_even_under_auto(open_memory):
    with refused("WRITE_DENIED", outcome="unavailable"):
        open_memory({"writePolicy": "auto"}, never=True).add("one")
    assert open_memory({"writePolicy": "auto", "honorNever": False}, never=True).add("two")


def test_off_refuses_every_write_of_a_person_too(owner, unattended, open_memory):
    fact, archived = owner.add("fact"), owner.forget(owner.add("gone").id)
    with refused("WRITE_DENIED"):
        unattended.add("queued")
    off, before = open_memory({"writePolicy": "off"}, kind="person"), vault_files(owner)
    opened = off.file_text(fact.id)
    for attempt in (
        lambda: off.add("new"),
        lambda: off.save("new", "note"),
        lambda: off.seed([Draft(text="new")]),
        lambda: off.replace("fact", "new"),
        lambda: off.remove("fact"),
        lambda: off.consolidate(["fact"], "new"),
        lambda: off.update(fact.id, body="new"),
        lambda: off.write(operations.Rewrite(fact.id, opened + "more", opened)),
        lambda: off.unpin(fact.id),
        lambda: off.forget(fact.id),
        lambda: off.restore(archived.id),
        lambda: off.approve(off.inbox()[0].id),
        lambda: off.purge(fact.id),
        off.undo,
    ):
        with refused("WRITE_DENIED", outcome="off"):
            attempt()
        assert off.log(limit=1)[0].event.outcome == "off"
    assert vault_files(owner) == before


@pytest.mark.parametrize("field", ["title", "body", "tags"])
def test_a_secret_is_refused_and_leaves_no_copy(unattended, owner, home, field):
    secret = "postgres://app:s3cr3tPw@db/x" if field == "tags" else made_up_key()
    fields = {"title": "Title", "body": "Body", field: [secret] if field == "tags" else secret}
    with refused("SECRET_DETECTED") as caught:
        unattended.save(**fields)
    assert secret not in str(caught.value.as_json())
    assert (owner.log()[0].event.outcome, files_holding(home, secret)) == ("SECRET_DETECTED", [])


@pytest.mark.parametrize(
    "fields",
    [
        {"body": " \n"},
        {"body": "x" * 65536},
        {"body": "nul\0"},
        {"body": "half \ud83d"},
        {"body": None},
        {"title": "t" * 81},
        {"scope": "elsewhere"},
        {"confidence": "total"},
        {"tags": ["x" * 33]},
        {"tags": list("abcdefghijklmnopq")},
    ],
)
def test_bad_input_is_refused_not_cut(agent, fields):
    with refused("INVALID_INPUT"):
        agent.save(**{"title": "Title", "body": "Body", **fields})
    assert texts(agent) == []


def test_global_writes_can_be_switched_off(open_memory):
    with refused("INVALID_INPUT"):
        open_memory({"allowGlobalScope": False}).add("everywhere", scope="user-global")


def test_query_ranks_by_recall_and_people_do_not_count(agent, owner):
    first, second = agent.add("部署 Écho one"), agent.add("部署 Écho two")
    agent.get(first.id)
    owner.get(second.id)
    owner.get(second.id)
    page = agent.query("署 éCHO", limit=1)
    assert ([entry.id for entry in page.entries], page.total) == ([first.id], 2)
    assert owner.get(first.id).updated_at == first.updated_at


def test_a_fact_that_starts_with_an_empty_heading_can_be_forgotten(agent):
    assert agent.forget(agent.add("# \nuse tabs").id).text == "# \nuse tabs"
