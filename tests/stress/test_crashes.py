import itertools
import random
import shutil
import sys
import time

import pytest

from tests.checks import files_holding, texts, vault_files
from tests.platforms import WINDOWS
from tests.stress.processes import KILLED, as_owner, context, exit_code_of, fail_at
from wellkept import Draft, Memory, WellkeptError
from wellkept.service.transfer.importing import import_memory

NO_FAULT_LEFT, ACKNOWLEDGED, REFUSED = 10, 11, 12
BEFORE = ["fact one", "fact two", "quokka note"]


def note_id(memory):
    return memory.query("quokka").entries[0].id


# Each write, and the texts that it leaves.
WRITES = {
    "add": (lambda m: m.add("new", scope="user-global"), [*BEFORE, "new"]),
    "replace": (lambda m: m.replace("one", "fact uno"), ["fact two", "fact uno", "quokka note"]),
    "consolidate": (lambda m: m.consolidate(["one", "two"], "both"), ["both", "quokka note"]),
    "undo": (lambda m: m.undo(), []),
    "approve": (lambda m: m.approve(m.inbox()[0].id), [*BEFORE, "queued"]),
    "import": (lambda m: import_memory(m, '[{"memory": "a"}, {"memory": "b"}]'), ["a", "b", *BEFORE]),
    "purge": (lambda m: m.purge(note_id(m)), ["fact one", "fact two"]),
}


def write_and_fail(home, workspace, name, step, how):
    with as_owner(home, workspace) as owner:
        fired = fail_at(step, how)
        try:
            WRITES[name][0](owner)
        except WellkeptError:
            sys.exit(REFUSED)
    sys.exit(ACKNOWLEDGED if fired else NO_FAULT_LEFT)


def open_and_fail(home, workspace, step):
    fail_at(step, "kill")
    with as_owner(home, workspace) as owner:
        owner.list()
    sys.exit(NO_FAULT_LEFT)


def settled_texts(home, workspace):
    """What the next process finds, once it is sure that ledger and files agree and nothing is left over."""
    with as_owner(home, workspace) as owner:
        found = texts(owner)
        assert list(home.rglob("*.tmp")) == []
        assert (owner.verify(), owner.everywhere().outside_edits()) == ([], {})
        assert len(vault_files(owner)) == len(found) + owner.list(archived=True).total
        assert not any(row.event.source == "editor" for row in owner.log(limit=50))
    return found


@pytest.fixture
def template(tmp_path, workspace):
    with as_owner(tmp_path / "template", workspace) as owner:
        owner.seed(Draft(text=text, pinned="fact" in text) for text in BEFORE)
        owner.search("quokka")
    with Memory(owner.home, workspace=workspace) as agent, pytest.raises(WellkeptError):
        agent.add("queued")
    return owner.home


@pytest.mark.parametrize("how", ["kill", "disk full"])
@pytest.mark.parametrize("name", WRITES)
def test_a_fault_at_every_step_leaves_a_write_whole_or_absent(template, tmp_path, workspace, name, how):
    after, seen = sorted(WRITES[name][1]), []
    for step in itertools.count():
        home = shutil.copytree(template, tmp_path / str(step))
        code = exit_code_of(write_and_fail, home, workspace, name, step, how)
        assert code in (NO_FAULT_LEFT, ACKNOWLEDGED, REFUSED if how == "disk full" else KILLED), step
        seen.append(settled_texts(home, workspace))
        assert seen[-1] in ([after] if code in (NO_FAULT_LEFT, ACKNOWLEDGED) else [BEFORE, after]), step
        if name == "purge" and seen[-1] == after:
            assert files_holding(home, "quokka") == [], step
        if code == NO_FAULT_LEFT:
            break
    assert BEFORE in seen
    assert after in seen[:-1]
    print(f"{name}, {how}: {step} steps")


@pytest.mark.parametrize("name", ["consolidate", "purge"])
def test_a_crash_at_every_step_of_recovery(template, tmp_path, workspace, name):
    for step in itertools.count():  # the first crash after which the write counts leaves the most to do
        crashed = shutil.copytree(template, tmp_path / f"crashed{step}")
        exit_code_of(write_and_fail, crashed, workspace, name, step, "kill")
        if settled_texts(shutil.copytree(crashed, tmp_path / f"probe{step}"), workspace) != BEFORE:
            break
    for step in itertools.count():
        home = shutil.copytree(crashed, tmp_path / str(step))
        code = exit_code_of(open_and_fail, home, workspace, step)
        assert settled_texts(home, workspace) == WRITES[name][1], step
        assert name != "purge" or files_holding(home, "quokka") == []
        if code == NO_FAULT_LEFT:
            break
    assert step > 3


def test_a_crash_at_every_step_of_the_first_start(template, tmp_path, workspace):
    shutil.rmtree(template / "wellkept")
    for step in itertools.count():
        home = shutil.copytree(template, tmp_path / str(step))
        code = exit_code_of(open_and_fail, home, workspace, step)
        with as_owner(home, workspace) as owner:
            assert (texts(owner), owner.verify(), list(home.rglob("*.tmp"))) == (BEFORE, [], []), step
        if code == NO_FAULT_LEFT:
            break


def test_an_edit_made_after_a_crash_survives_the_recovery(template, tmp_path, workspace):
    for step in range(6 if WINDOWS else 8):  # until the old file goes; Windows syncs no folders on the way
        home = shutil.copytree(template, tmp_path / str(step))
        exit_code_of(write_and_fail, home, workspace, "replace", step, "kill")
        [file] = home.rglob("fact-one-*.md")
        file.write_bytes(file.read_bytes() + b"by hand")
        with as_owner(home, workspace) as owner:
            assert len(owner.outside_edits()) == 1
        assert file.read_bytes().endswith(b"by hand")


def write_until_killed(home, workspace, round_, acknowledge):
    with as_owner(home, workspace) as owner:
        for number in itertools.count():
            name = f"<{round_}.{number}"
            owner.seed(Draft(text=f"{name}{part}>") for part in "ab")
            acknowledge.send(name)
            owner.consolidate([f"{name}a>", f"{name}b>"], f"{name}c>", track="agent")


def test_kill_9_at_random_moments(tmp_path, workspace, size):
    chance = random.Random(9)
    for round_ in range(size(20, 1000)):
        home = tmp_path / str(round_ // 20)
        received, sent = context.Pipe(duplex=False)
        process = context.Process(target=write_until_killed, args=(home, workspace, round_, sent))
        process.start()
        sent.close()
        acknowledged = [received.recv()]
        time.sleep(chance.uniform(0, 0.02))
        process.kill()
        process.join()
        with received, pytest.raises((EOFError, BrokenPipeError)):
            acknowledged.extend(iter(received.recv, None))
        parts = {}
        for text in settled_texts(home, workspace):
            parts[text[:-2]] = parts.get(text[:-2], "") + text[-2]
        assert set(parts.values()) <= {"ab", "c"}
        assert parts[acknowledged[-1]]
        assert all(parts[name] == "c" for name in acknowledged[:-1])
