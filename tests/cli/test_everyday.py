"""The terminal as a person meets it: no command, the help, ids, lists, the log and settings."""

import os
import re
import sys
import time

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.platforms import not_on_windows
from wellkept.config import config_path, load_config
from wellkept.model import Draft
from wellkept.rules.operations import Add
from wellkept.rules.times import DAY, now
from wellkept.views.entries import age
from wellkept.views.review import review


def test_no_command_gives_the_next_step(wellkept, propose):
    assert "Next: Connect your agent" in wellkept().out
    wellkept("install", "dsh")
    assert "Connected hosts: DSH.\n\nNext: Tell your agent" in wellkept().out
    wellkept("add", "Likes tea")
    assert (
        "Facts: 1. Notes: 0." in wellkept().out
        and "Nothing needs your attention" in wellkept("--json").json["next"]
    )
    propose("Likes cake")
    assert "Next: Review the waiting changes" in wellkept().out
    assert "Likes" not in wellkept(agent="s1", status=2).out


def test_the_help_is_grouped_and_leaves_out_what_hosts_run(wellkept):
    listed = wellkept("--help").out
    assert re.search(r"\nDecide\n  review ", listed) and listed == wellkept("help").out
    assert not re.search(r"(?m)^ +(bridge|hook|mcp|propose)\b", listed)
    assert "EVENT" in wellkept("help", "hook").out


def test_several_ids_by_any_unique_start_are_one_change(wellkept, owner, other_workspace):
    ids = [
        entry.id
        for entry in owner.seed(Draft(id=id, title=id, text=f"About {id}") for id in ("ab1", "ab2", "c3"))
    ]
    assert "Several ids start with ab" in wellkept("pin", "c", "ab", status=1).err
    assert [each["id"] for each in wellkept("get", "ab2", "c", "--json").json] == ids[1:]
    assert owner.list(pinned=True).total == 0
    for verb, key in (("pin", "pinned"), ("forget", "archivedAt")):
        assert [bool(each[key]) for each in wellkept(verb, "ab1", "c", "c3", "--json").json] == [True, True]
    wellkept("restore", "a", "c")
    wellkept("undo")
    assert [entry.id for entry in owner.list().entries] == ["ab2"]
    assert wellkept("move", "a", "--to", "global", "--json").json["scope"] == "user-global"
    assert "Moved" in wellkept("move", "a", "project", "--workspace", other_workspace).out
    assert owner.list().total == 0
    wellkept("purge", "c", "zz", "--yes", status=1)
    assert [each["id"] for each in wellkept("purge", "c", "ab1", "--yes", "--json").json] == ["c3", "ab1"]
    assert owner.verify() == []


def test_an_agent_must_give_eight_characters(wellkept, owner):
    entry = owner.add("Likes tea")
    wellkept("get", entry.id[:7], agent="s1", status=1)
    wellkept("get", entry.id[:8], agent="s1")


def test_a_list_has_a_line_an_entry_and_the_log_leaves_out_reads(wellkept, owner, open_memory):
    owner.add("Two\nlines", expires="2020-01-01")
    note = owner.save("Long", "Text\n" * 50)
    assert [line.count("! expired") for line in wellkept("list").out.splitlines()] == [0, 1]
    open_memory(session="s1").get(note.id)
    assert len(wellkept("log").out.splitlines()) == 2
    assert "Looked up: «Long»" in wellkept("log", "--all").out
    assert len(wellkept("log", "--json").json) == 3


def test_today_is_a_day_of_the_calendar():
    midnight = int(time.mktime((*time.localtime()[:3], 0, 0, 0, 0, 0, -1)) * 1000)
    assert [age(at) for at in (midnight, midnight - 1, now() + DAY)] == ["today", "yesterday", "today"]


def test_review_answers_a_wrong_key_and_has_the_pages_choices(wellkept, owner, propose):
    for text in ("Likes tea", "Builds with make", "Deploys on Tuesdays"):
        propose(text)
    ran = wellkept("review", stdin="z\nk\nd\nu\nw\nd\n")
    assert "`z` is not one of the answers" in ran.err and "Approve as a note" in ran.err
    found = {entry.text: (entry.pinned, entry.scope) for entry in owner.list().entries}
    assert found == {"Likes tea": (False, "workspace"), "Builds with make": (True, "user-global")}
    wellkept("review", "--dismissed", stdin="l\n")
    propose("Likes rain")
    wellkept("review", stdin="a\nu\nq\n")
    assert (owner.list().total, owner.waiting()) == (2, 2)


def test_replacing_in_review_is_bound_to_what_was_shown(owner, propose):
    old, shown = owner.add("CI runs on Node 20", scope="user-global"), []
    propose("CI runs on Node 22")

    class Person:
        checklist = None

        def show(self, proposal, _number, _total):
            shown.append(proposal.plan.changes[0].entry.scope)

        def choose(self, _proposal, choices):
            if "replace" not in choices:
                owner.update(old.id, body="CI runs on Node 20 and 21")
            return "replace" if "replace" in choices else "approve"

        def report(self, _decision):
            pass

    [decision] = review(owner, Person())
    assert (shown, decision.error.code) == (["workspace", "user-global"], "STALE_PLAN")
    assert owner.move(old.id, "workspace").text == "CI runs on Node 20 and 21"


@not_on_windows("needs a pseudo-terminal")
def test_the_checklist_settles_forty_in_fifteen_keys(workspace, owner, propose):
    import pexpect

    def terminal(*words):
        return pexpect.spawn(
            sys.executable,
            ["-m", "wellkept", *words],
            cwd=workspace,
            encoding="utf-8",
            timeout=120,
            env={**os.environ, "TERM": "xterm", "NO_COLOR": "1"},
        )

    for number in range(40):
        propose(
            Add(
                Draft(
                    title=f"Topic {chr(0x4E00 + number) * 70}",
                    text=f"{number}\n" * (40 if number == 39 else 1),
                )
            )
        )
    checklist = terminal("review")
    checklist.expect("Your answer")
    checklist.send("l\r")
    checklist.expect("Space ticks")
    checklist.send("z")
    checklist.expect("does nothing")
    checklist.send("a" + " jjjj" * 10 + "x")
    checklist.expect("Nothing is waiting")
    checklist.close()
    assert sorted(int(entry.text.split()[0]) for entry in owner.list().entries) == [
        each for each in range(40) if each % 4
    ]

    listing = terminal("list")
    rows = listing.read().splitlines()
    listing.close()
    assert len(rows) == 30 and all(len(row) + len(re.findall("[\u4e00-\u9fff]", row)) < 80 for row in rows)


SAVED = [
    "",
    "# Mine\nhints: false  # why\n",
    "\ufeffbudgets:\r\n  user:\r\n    workspace: 10 # small\r\n\r\n# end\r\n"
    "tools:\r\n  - memory\r\n# after\r\nlanguage: EN",
    '{"recall": {"hosts": []}, "writePolicies": {"source:cli": "off"}}',
    "---\nwritePolicies:\n  agent/workspace: auto\nvaultPath: old\n",
]
SETTINGS = {
    ("language", "zh"): lambda config: config.language == "zh",
    ("writepolicy", "OFF"): lambda config: config.write_policy == "off",
    ("hints", "false"): lambda config: config.hints is False,
    ("budgets.user.workspace", "3000"): lambda config: config.budgets.user.workspace == 3000,
    ("budgets.agent.userGlobal", "5"): lambda config: config.budgets.agent.user_global == 5,
    ("writePolicies.source:panel", "off"): lambda config: config.write_policies["source:panel"] == "off",
    ("tools", "memory_get, memory"): lambda config: config.tools == ("memory_get", "memory"),
    ("recall.hosts", "codex"): lambda config: config.recall.hosts == ("codex",),
    ("vaultPath", "D:\\笔记 #1"): lambda config: config.vault_path == "D:\\笔记 #1",
}


@given(st.sampled_from(SAVED), st.lists(st.sampled_from(list(SETTINGS)), min_size=1, max_size=4))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_config_set_changes_one_setting_and_keeps_every_comment(wellkept, home, saved, changes):
    config_path(home).parent.mkdir(parents=True, exist_ok=True)
    config_path(home).write_bytes(saved.encode())
    for change in changes:
        wellkept("config", "set", *change)
    assert all(SETTINGS[change](load_config(home)) for change in changes)
    written = config_path(home).read_bytes().decode()
    assert all(comment in written for comment in re.findall(r"#.*", saved))
    assert "\r" not in saved or written.count("\n") == written.count("\r\n")


def test_config_set_refuses_what_is_wrong_and_mends_what_was(wellkept, home, configure):
    configure(language="fr")
    before = config_path(home).read_bytes()
    assert "Did you mean `language`?" in wellkept("config", "set", "langage", "zh", status=1).err
    assert "language" in wellkept("config", "set", "language", "de", status=1).err
    assert "agent's shell" in wellkept("config", "set", "writePolicy", "auto", agent="s1", status=1).err
    assert config_path(home).read_bytes() == before
    wellkept("config", "set", "language", "en")
    assert "hints" in wellkept("config", "set", "hints", "maybe", status=1).err
