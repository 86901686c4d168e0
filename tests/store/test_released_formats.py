"""What a release stored opens, whole, in every later one. Never regenerate these homes: add a new one."""

import itertools
import shutil
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from tests.checks import ledger_path, refused, texts, vault_files
from tests.stress.processes import exit_code_of, fail_at, run_together
from tests.sync.machines import git
from wellkept import Caller, Memory
from wellkept.service.sync.exchange import sync
from wellkept.store.ledger import migrations, upgrades

SHOP = "C:/work/shop"
OWNER = Caller(kind="person", workspace=SHOP, roams=True)
FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_a_home_in_format_1_opens_whole(home):
    shutil.copytree(FIXTURES / "home-1", home)
    with Memory(home, caller=Caller(kind="person", workspace=SHOP)) as owner:
        files = vault_files(owner)
        shared = ["Answers in Chinese: 用中文回答", "Tag from main only.", "The port is 9090"]
        assert texts(owner) == sorted([*shared, "Short sentences"])
        assert texts(owner.acting_as(Caller(workspace=SHOP))) == shared
        [hit] = owner.search("port")
        assert [row.change.after.text for row in owner.log(hit.id)] == [
            "The port is 9090",
            "The port is 8080",
        ]
        assert (hit.entry.recall_count, owner.shown_to(hit.id)) == (1, ["first"])
        assert "The port is 9090" in owner.snapshot_given("first")
        assert [entry.title for entry in owner.list(archived=True).entries] == ["Old hosts"]
        assert owner.inbox(dismissed=True)[0].plan.changes[0].after.text == "Likes jazz"
        assert (owner.verify(), owner.notices(), vault_files(owner)) == ([], [], files)
        [waiting] = owner.inbox()
        assert owner.approve(waiting.id).entries[0].text == "Deploys on Fridays"


STORED = [
    "Prefers tabs",
    "Prefers tabs",
    "Tag from main only.",
    "The old folder used yarn",
    "The timeout is 10",
    "User prefers tabs.",
]


@pytest.fixture
def old_home(home):
    """Format 1 with a link, a purge, a sync, and every kind of proposal. Two unlike facts share one item."""
    return shutil.copytree(FIXTURES / "home-1-synced", home)


def format_of(home):
    with closing(apsw.Connection(str(ledger_path(home)))) as db:
        return db.pragma("user_version")


def test_the_inbox_of_format_1_keeps_its_meaning(old_home):
    with Memory(old_home, caller=OWNER) as owner:
        assert (texts(owner), owner.verify(), format_of(old_home)) == (STORED, [], migrations.VERSION)
        origins = [proposal.plan.origin for proposal in owner.inbox()]
        assert origins == ["sync", "call", "call", "call", "summary", "outside-edit"]
        agent = owner.acting_as(Caller(workspace=SHOP), lambda request: pytest.fail("asked"))
        assert agent.add("the old folder used yarn.").text == "The old folder used yarn"
        assert "The old folder used yarn" in owner.snapshot_given("first")
        with refused("WRITE_DENIED", outcome="dismissed"):
            agent.add("User likes jazz.")
        owner.undo()
        for proposal in owner.inbox():
            owner.approve(proposal.id)
        assert len([text for text in texts(owner) if "Vitest" in text]) == 2
        assert {"Likes jazz", "Tag from any branch.", "The timeout is 20"} <= set(texts(owner))
        assert owner.verify() == []


def test_a_no_of_format_1_ends_with_the_version_that_it_was_to_change(old_home):
    with Memory(old_home, caller=OWNER) as owner:
        change = next(each for each in owner.inbox() if each.plan.action == "replace")
        owner.dismiss(change.id)
        owner.replace("timeout", "The timeout is 99")
    with closing(apsw.Connection(str(ledger_path(old_home)))) as db:
        upgrades._refile_proposals(db)
    with Memory(old_home, caller=Caller(workspace=SHOP), approver=lambda request: True) as agent:
        assert agent.replace("timeout", "The timeout is 20").text == "The timeout is 20"


def test_sync_goes_on_where_format_1_left_it(old_home, tmp_path):
    remote = tmp_path / "remote.git"
    git(tmp_path, "clone", "-q", "--bare", FIXTURES / "home-1-synced.bundle", remote)
    with Memory(old_home, caller=OWNER) as owner:
        batch = owner.inbox()[0].id
        report = sync(owner, str(remote))
        assert (report.sent, report.incoming, report.dismissed, report.change) == (0, 1, 1, batch)
        owner.approve(batch)
        owner.remove("timeout")
        assert (sync(owner).sent, sync(owner).sent, sync(owner).incoming) == (1, 0, 0)


def test_a_reader_that_may_not_write_leaves_format_1_as_it_is(old_home):
    with Memory(old_home, caller=OWNER, read_only=True) as reader:
        assert (texts(reader), reader.waiting(), format_of(old_home)) == (STORED, 6, 1)


def open_and_die(home, step):
    fail_at(step, "kill")
    Memory(home, caller=OWNER).close()


def test_a_kill_at_any_step_of_the_migration_loses_nothing(tmp_path):
    formats = set()
    for step in itertools.count():
        home = shutil.copytree(FIXTURES / "home-1-synced", tmp_path / str(step))
        if exit_code_of(open_and_die, home, step) == 0:
            break
        formats.add(format_of(home))
        with Memory(home, caller=OWNER) as owner:
            assert (texts(owner), owner.waiting(), owner.verify()) == (STORED, 6, [])
    assert formats == {1, migrations.VERSION}


def open_together(start, home):
    start.wait()
    with Memory(home, caller=OWNER) as owner:
        return texts(owner), owner.waiting(), owner.verify()


def test_processes_that_start_together_migrate_once(old_home):
    assert run_together(open_together, [(old_home,)] * 6) == [(STORED, 6, [])] * 6


def test_a_running_process_of_format_1_cannot_write_after_the_migration(old_home):
    with closing(apsw.Connection(str(ledger_path(old_home)))) as old_process:
        Memory(old_home, caller=OWNER).close()
        with pytest.raises(apsw.ConstraintError, match="restart"):
            old_process.execute("REPLACE INTO meta VALUES ('head', x'')")  # as it ends every event
