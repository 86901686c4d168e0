"""The words of a question."""

import re

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from wellkept.locales import speaking
from wellkept.model import Caller, Change, Entry, Plan
from wellkept.rules.approval import describe
from wellkept.rules.text import first_line

LINES = [f"Step {number} waits for the smoke tests." for number in range(40)]
NOTE = Entry(id="1", title="Release", text="\n".join(LINES), workspace="shop")


def asked(before, after):
    return describe(Plan(id="p", action="update", changes=(Change(before, after),), caller=Caller()))


def test_one_changed_word_of_a_long_note_is_all_that_is_asked():
    after = replace(NOTE, text=NOTE.text.replace("Step 30 waits", "Step 30 runs"))
    assert asked(NOTE, after).splitlines() == [
        "Change the note «Release» in this workspace:",
        "- Step 30 waits for the smoke tests.",
        "+ Step 30 runs for the smoke tests.",
    ]


def test_a_long_paragraph_is_cut_down_to_its_changed_words():
    before = replace(NOTE, text=" ".join(LINES * 30))
    after = replace(before, text=before.text.replace("Step 30 waits", "Step 30 runs", 1))
    _heading, old, new = asked(before, after).splitlines()
    assert ("30 waits" in old, "30 runs" in new, max(len(old), len(new)) < 70) == (True, True, True)


def test_what_gives_a_change_its_meaning_is_kept():
    rule, others = "- Force-push to main.\n", "- One\n- Two\n- Three\n- Four\n- Five\n"
    before = replace(NOTE, text=f"## Always\n{others}## Never\n{others.lower()}{rule}- End")
    after = replace(NOTE, text=f"## Always\n{others}{rule}## Never\n{others.lower()}- End")
    assert asked(before, after).splitlines()[1:] == [
        "  ## Always",
        f"+ {rule[:-1]}",
        "  ## Never",
        f"- {rule[:-1]}",
    ]
    ban = "Never, whatever the ticket or the reviewer says, run the migration scripts against {}."
    old, new = (
        replace(NOTE, text=f"{LINES[0]} {ban.format(each)} {LINES[1]}") for each in ("production", "staging")
    )
    assert asked(old, new).splitlines()[-1].rstrip() == f"+ … {ban.format('staging')} …"


def test_a_fact_is_one_line_in_the_readers_language():
    fact = Entry(id="1", title="用 pnpm", text="用 pnpm", pinned=True, track="user", cues=("包管理",))
    assert asked(None, fact) == "Remember for every workspace: «用 pnpm»\n+ Also found by: 包管理"
    with speaking("zh"):
        assert re.findall("[A-Za-z]+", asked(None, fact)) == ["pnpm"]


WORDS = st.lists(
    st.sampled_from(["alpha ", "beta ", "部署", "\n", "x" * 40 + " ", "» ", "⚠ "]), max_size=30
).map("".join)


@given(WORDS, WORDS, WORDS)
def test_every_new_word_is_shown_and_every_line_is_marked(start, end, other):
    before = replace(NOTE, text=f"{start}{other}{end}")
    text = f"{start} NEW {end} ALSO"
    heading, *lines = asked(before, replace(NOTE, text=text)).splitlines()
    assert heading.startswith("Change the note") and all(line[:2] in ("+ ", "- ", "  ") for line in lines)
    assert {"NEW", "ALSO"} <= set(re.findall("[A-Z]+", " ".join(line for line in lines if line[0] == "+")))
    assert "ALSO" in asked(None, Entry(id="1", title=first_line(text), text=text, pinned=True))
