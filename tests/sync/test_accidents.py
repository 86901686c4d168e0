"""Sync sends what was approved, and no accident."""

import shutil

import pytest

from tests.checks import delete, file_of, files_holding
from tests.platforms import remove_tree
from tests.rules.credentials import made_up_key
from tests.service.test_arranging import ARRANGEMENTS, BODY
from tests.sync.machines import Machine, Remote, git
from wellkept import Caller, Draft
from wellkept.rules import times


@pytest.fixture
def a_month_later(monkeypatch):
    def wait(machine):
        later = times.now() + 31 * times.DAY
        monkeypatch.setattr("wellkept.service.history.log.now", lambda: later)
        machine.configure(auditRetentionDays=30)

    return wait


def test_restoring_a_backup_deletes_nothing_on_the_remote(laptop, remote, shared, tmp_path):
    vault = laptop.memory.vault
    shutil.copytree(vault, tmp_path / "backup")
    for text in ("one", "two", "three"):
        laptop.memory.add(text)
    laptop.sync()
    head = remote.head()
    remove_tree(vault)
    shutil.copytree(tmp_path / "backup", vault)
    report = laptop.sync()
    assert (report.sent, report.incoming, remote.head(), len(laptop.memory.missing())) == (0, 0, head, 3)
    laptop.memory.recover()
    assert (laptop.sync().sent, len(laptop.texts())) == (0, 4)


@pytest.mark.parametrize("arrange", ARRANGEMENTS.values(), ids=ARRANGEMENTS)
def test_arranging_is_not_sent_and_makes_no_conflict(laptop, desktop, remote, arrange):
    note = laptop.memory.save("Deploys", BODY, tags=["ops", "ci"])
    laptop.sync()
    desktop.accept()
    arrange(file_of(laptop.memory, note))
    head, file = remote.head(), file_of(laptop.memory, note)
    assert (laptop.sync().sent, remote.head()) == (0, head)
    desktop.memory.everywhere().update(note.id, body="Changed there")
    desktop.sync()
    assert (laptop.accept().conflicts, laptop.texts()) == ([], ["Changed there"])
    assert (file_of(laptop.memory, note), laptop.sync().sent) == (file, 0)
    laptop.memory.pin(note.id)
    assert laptop.sync().sent == 1
    assert not any(word in remote.history() for word in ("# mine", "How we ship", "Shop/"))


def test_a_name_on_the_remote_and_on_other_machines_follows_the_text(laptop, desktop, remote):
    fact = laptop.memory.add("Ask Zanzibar first")
    laptop.sync()
    desktop.accept()
    laptop.memory.update(fact.id, body="Ask first")
    laptop.sync()
    desktop.accept()
    assert "zanzibar" not in f"{remote.paths()} {list(desktop.memory.vault.rglob('*.md'))}"


@pytest.mark.parametrize("afterwards", ["undo", "update"])
def test_retention_does_not_change_what_a_batch_led_to(laptop, desktop, remote, a_month_later, afterwards):
    note = laptop.save("Port", "The port is 8080.")
    laptop.sync()
    desktop.accept()
    desktop.memory.undo() if afterwards == "undo" else desktop.memory.update(note.id, body="9090")
    a_month_later(desktop)
    report = desktop.sync()
    assert (report.sent, report.conflicts, report.incoming) == (afterwards == "update", [], 0)
    assert ("8080" if afterwards == "undo" else "9090") in remote.text()


@pytest.mark.parametrize("confirmed", [False, True])
def test_retention_does_not_keep_purge_from_a_deleted_entry(laptop, a_month_later, confirmed):
    owner = laptop.memory
    fact = owner.add("Quokkas eat marmalade")
    owner.acting_as(Caller(workspace=owner.caller.workspace, session="s")).snapshot()
    delete(owner, fact) if confirmed else file_of(owner, fact).unlink()
    assert laptop.texts() == []
    a_month_later(laptop)
    assert laptop.memory.purge(fact.id).sessions == ("s",)
    assert (files_holding(laptop.home, "quokka"), laptop.memory.verify()) == ([], [])


@pytest.mark.parametrize("content", [b"a\0b", b"a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> other\n"])
def test_a_file_that_the_other_machine_would_refuse_is_refused_here(laptop, shared, content):
    (laptop.memory.vault / "global" / "mine.md").write_bytes(content)
    assert (laptop.inbox(), len(laptop.memory.problems()), laptop.sync().sent) == ([], 1, 0)


def test_a_secret_stored_under_other_settings_is_not_sent(laptop, remote):
    laptop.configure(redactSecrets=False)
    note = laptop.save("Key", made_up_key())
    laptop.save("Fine", "fine")
    laptop.configure()
    report = laptop.sync()
    assert (report.sent, [each.path for each in report.unsent]) == (1, [note.short_id])
    assert made_up_key() not in remote.history()


def test_the_persons_word_that_a_text_is_no_secret_travels(laptop, desktop):
    laptop.memory.seed([Draft(text=f"The sample key is {made_up_key()}", not_secret=True)])
    laptop.sync()
    assert (desktop.accept().problems, desktop.texts()) == ([], laptop.texts())


def test_a_sha256_remote_works_and_so_does_going_back(tmp_path, laptop, remote):
    (folder := tmp_path / "sha256.git").mkdir()
    git(folder, "init", "-q", "--bare", "--object-format=sha256")
    laptop.remote = Remote(folder)
    other = Machine(tmp_path / "other", laptop.remote)
    with other.memory:
        note = laptop.save("Port", "8080")
        assert (laptop.sync().sent, other.accept().incoming) == (1, 1)
        other.memory.update(note.id, body="9090")
        assert (other.sync().sent, laptop.accept().incoming, laptop.texts()) == (1, 1, ["9090"])
    laptop.remote = remote
    assert (laptop.sync().sent, laptop.sync().sent) == (1, 0)
