"""Deciding what waits, and what the history then says."""

from pathlib import Path

import pytest

from wellkept.rules.operations import Consolidate, Remove, Replace

FACTS = ["Prefers pnpm", "Deploys on Mondays", "Writes in Rust", "Lives in Lisbon", "Drinks green tea"]


def stored(wellkept):
    return {entry["text"] for entry in wellkept("list", "--json").json}


def waiting(wellkept, *flags):
    return [proposal["text"] for proposal in wellkept("inbox", "--json", *flags).json]


def test_approve_dismiss_and_lift(wellkept, propose):
    first, second = map(propose, FACTS[:2])
    assert first[:8] in wellkept("inbox").out
    wellkept("approve", first[:8])
    wellkept("dismiss", second)
    assert (stored(wellkept), waiting(wellkept), waiting(wellkept, "--dismissed")) == (
        {FACTS[0]},
        [],
        [FACTS[1]],
    )
    wellkept("dismiss", "--lift", second[:8])
    assert waiting(wellkept) == [FACTS[1]]


def test_all_stays_in_this_workspace(wellkept, propose, other_workspace):
    propose(FACTS[0])
    propose(FACTS[1], other_workspace)
    wellkept("approve", "--all")
    assert waiting(wellkept, "--all-workspaces") == [FACTS[1]]
    wellkept("approve", "--all", "--all-workspaces")
    assert stored(wellkept) == {FACTS[0]}
    assert FACTS[1] in wellkept("list", "--workspace", other_workspace).out


def test_one_failure_does_not_hold_up_the_rest(wellkept, propose):
    answer = wellkept("approve", "00000000", propose(FACTS[0]), "--json", status=1).json
    assert answer["error"]["code"] == "PROPOSAL_NOT_FOUND"
    assert [result["outcome"] for result in answer["results"]] == ["failed", "approved"]
    assert stored(wellkept) == {FACTS[0]}


def test_review_takes_each_answer(wellkept, propose, editor):
    for fact in FACTS:
        propose(fact)
    order = waiting(wellkept)
    editor((order[1], "Edited by hand"))
    ran = wellkept("review", typed="what\na\ne\nd\n\nq\n")
    assert stored(wellkept) == {order[0], "Edited by hand"}
    assert waiting(wellkept, "--dismissed") == [order[2]]
    assert "Still waiting: 2" in ran.out
    wellkept("review", typed="all\n")
    assert stored(wellkept) == {order[0], "Edited by hand", *order[3:]}


def test_review_shows_the_diff_and_decides_nothing_without_an_answer(wellkept, propose):
    wellkept("add", "The port is 8080")
    propose(Replace("port", "The port is 9090"))
    assert "- The port is 8080\n+ The port is 9090" in wellkept("review").out
    assert stored(wellkept) == {"The port is 8080"}


def test_a_removal_cannot_be_edited(wellkept, propose):
    wellkept("add", FACTS[0])
    propose(Remove("pnpm"))
    assert "can be edited" in wellkept("review", typed="e\na\n").err
    assert stored(wellkept) == set()


def test_an_earlier_variant_can_be_chosen(wellkept, propose):
    propose("The user prefers pnpm for installing packages")
    propose("User prefers pnpm for installing packages.")
    [item] = wellkept("inbox", "--json").json
    [variant] = item["variants"]
    assert variant["text"] in wellkept("review", typed="1\n").out
    assert stored(wellkept) == {variant["text"]}


def test_log_shows_versions_and_who_decided(wellkept, propose):
    entry = wellkept("add", "The port is 8080", "--json").json
    wellkept("approve", propose(Replace("port", "The port is 9090")))
    wellkept("snapshot", agent="reader-7")
    shown = wellkept("log", entry["id"][:8]).out
    for expected in ("- The port is 8080", "+ The port is 9090", "through DSH", "decided by you", "reader-7"):
        assert expected in shown
    assert wellkept("log", entry["id"], "--json").json[-1]["after"]["text"] == "The port is 8080"
    assert "+ The port is 8080" in wellkept("undo").out


def test_undo_the_latest_or_a_named_change(wellkept):
    first = wellkept("add", FACTS[0], "--json").json
    wellkept("add", FACTS[1])
    wellkept("add", FACTS[2])
    assert FACTS[2] in wellkept("undo").out
    assert first["change"][:8] in wellkept("log").out
    wellkept("undo", first["change"][:8])
    assert stored(wellkept) == {FACTS[1]}


@pytest.mark.parametrize("answer", [{"stdin": "y\n"}, {"typed": "\n"}, {"typed": ""}])
def test_purge_needs_a_yes(wellkept, answer):
    entry = wellkept("add", FACTS[0], "--json").json
    assert "--yes" in wellkept("purge", entry["id"], status=1, **answer).err
    assert stored(wellkept) == {FACTS[0]}
    purged = wellkept("purge", entry["id"], "--yes", "--json").json
    assert set(purged) == {"id", "rows", "sessions", "beyondReach"} and stored(wellkept) == set()


def test_purge_leaves_no_copy_and_says_what_it_cannot_reach(wellkept, home):
    entry = wellkept("add", "Codename Zanzibar", "--json").json
    wellkept("forget", entry["id"])
    ran = wellkept("purge", entry["id"][:8], typed="y\n")
    assert "Zanzibar" in ran.err and "session logs" in ran.out
    assert not [file for file in home.rglob("*") if file.is_file() and b"anzibar" in file.read_bytes()]
    assert wellkept("verify", "--json").json == {"ok": True, "faults": []}


def test_leaving_the_editor_without_a_change_approves_nothing(wellkept, propose, editor):
    entry = wellkept("add", FACTS[0], "--json").json
    file = Path(entry["path"])
    file.write_bytes(file.read_bytes().replace(b"pnpm", b"yarn"))
    propose(FACTS[1])
    editor(*[("", "")] * 3)
    assert "changed nothing" in wellkept("edit", entry["id"]).out
    assert "Still waiting: 2" in wellkept("review", typed="e\ns\ne\ns\n").out


def test_an_outdated_proposal_is_shown_against_todays_text_and_offers_no_approval(wellkept, propose, owner):
    wellkept("add", "The timeout is 10")
    propose(Replace("timeout", "The timeout is 20"))
    owner.replace("timeout", "The timeout is 99")
    assert "out of date" in wellkept("inbox").out and wellkept("inbox", "--json").json[0]["outOfDate"]
    ran = wellkept("review", typed="a\nd\n")
    assert "- The timeout is 99\n+ The timeout is 20" in ran.out and "[a]pprove" not in ran.err
    assert (stored(wellkept), waiting(wellkept)) == ({"The timeout is 99"}, [])


def test_review_notices_that_one_answer_has_outdated_the_next(wellkept, propose):
    wellkept("add", "The timeout is 10")
    for value in (20, 30):
        propose(Replace("timeout", f"The timeout is {value}"))
    assert "- The timeout is 20\n+ The timeout is 30" in wellkept("review", typed="a\ns\n").out


def test_the_log_says_that_you_edited_a_proposal(wellkept, propose, editor):
    propose("Likes jaz")
    editor(("jaz", "jazz"))
    wellkept("review", typed="e\n")
    line = wellkept("log").out.splitlines()[0]
    assert "Likes jazz" in line and "edited by you" in line and "by an agent" not in line
    assert wellkept("log", "--json").json[0]["editedBy"] == "person"


def test_undo_after_a_dismissal_brings_the_proposal_back(wellkept, propose):
    wellkept("add", FACTS[0])
    wellkept("dismiss", propose(FACTS[1]))
    assert "waits in the inbox again" in wellkept("undo").out
    assert (stored(wellkept), waiting(wellkept)) == ({FACTS[0]}, [FACTS[1]])


def test_only_widens_to_a_whole_merge_but_a_mistyped_id_approves_nothing(wellkept, propose):
    tea, _cake = (wellkept("add", text, "--json").json["id"] for text in ("Likes tea", "Likes cake"))
    merge = propose(Consolidate(("tea", "cake"), "Likes tea and cake"))
    assert "Name entries of this proposal" in wellkept("approve", merge, "--only", "typo", status=1).err
    assert stored(wellkept) == {"Likes tea", "Likes cake"}
    wellkept("approve", merge, "--only", tea[:8])
    assert stored(wellkept) == {"Likes tea and cake"}
