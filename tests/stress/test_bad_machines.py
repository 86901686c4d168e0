import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest

from tests.checks import ledger_path, refused, texts, vault_files
from tests.platforms import needs_modes, not_on_windows
from tests.stress.processes import as_owner, obey_file_modes, run_together
from wellkept import Draft, WellkeptError


def fill_the_disk(start, home, workspace, limit):
    import resource

    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    stored = []
    with as_owner(home, workspace) as owner:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        with refused("STORE_UNAVAILABLE") as caught:
            for number in range(1000):
                stored.append(owner.save("Note", f"{number} " + "word " * 4000).text)
    return stored, caught.value.details.get("recorded", False)


@not_on_windows("it cannot limit the size of a process's files")
@pytest.mark.parametrize("limit", [10_000, *range(100_000, 400_000, 23_000)])
def test_no_room_is_a_clear_error_and_loses_nothing(home, workspace, limit):
    [(stored, recorded)] = run_together(fill_the_disk, [(home, workspace, limit)])
    with as_owner(home, workspace) as owner:
        assert set(stored) <= set(texts(owner))
        assert (len(texts(owner)), owner.verify()) == (len(stored) + recorded, [])
    assert list(home.rglob("*.tmp")) == []


def read_then_write(start, home, workspace):
    obey_file_modes()
    with as_owner(home, workspace) as owner:
        with refused("STORE_READ_ONLY"):
            owner.add("new")
        return [hit.text for hit in owner.search("kept")], owner.snapshot()


@needs_modes
@pytest.mark.parametrize("part", ["", "memory-vault", "memory-vault/projects", "wellkept"])
def test_a_read_only_folder_still_reads(home, workspace, part):
    with as_owner(home, workspace) as owner:
        owner.add("kept")
    locked = [home / part, *(home / part).rglob("*")]
    for path in locked:
        path.chmod(0o500 if path.is_dir() else 0o400)
    [(hits, snapshot)] = run_together(read_then_write, [(home, workspace)])
    for path in locked:
        path.chmod(0o700 if path.is_dir() else 0o600)
    with as_owner(home, workspace) as owner:
        assert (hits, "kept" in snapshot, texts(owner), owner.verify()) == (["kept"], True, ["kept"], [])


def read_only(start, home, workspace):
    obey_file_modes()
    with as_owner(home, workspace) as owner:
        return texts(owner), len(owner.problems())


@needs_modes
def test_a_folder_that_cannot_be_listed_is_not_taken_for_empty(home, workspace):
    with as_owner(home, workspace) as owner:
        folder = (owner.vault / owner.add("kept").path).parent
    folder.chmod(0)
    assert run_together(read_only, [(home, workspace)]) == [(["kept"], 1)]
    folder.chmod(0o700)


@pytest.mark.parametrize("suffix", ["", ".index", ".lock"])
def test_random_damage_to_our_databases_never_harms_the_vault(home, workspace, size, suffix):
    with as_owner(home, workspace) as owner:
        owner.seed(Draft(text=f"note {number} about topic{number % 7}") for number in range(60))
        answer = [hit.id for hit in owner.search("topic3")]
    target, files = ledger_path(home).with_name(f"ledger.db{suffix}"), vault_files(owner)
    intact = {path: path.read_bytes() for path in target.parent.iterdir()}
    chance = random.Random(suffix)
    for _round in range(size(25, 300)):
        for path, content in intact.items():
            path.write_bytes(content)
        damaged, start = bytearray(intact[target]), chance.randrange(len(intact[target]) // 4096 or 1) * 4096
        damaged[start : start + 4096] = chance.choice([bytes(4096), chance.randbytes(4096)])
        target.write_bytes(damaged[: chance.choice([None, None, start + 4096])])
        try:
            with as_owner(home, workspace) as owner:
                found, faults = [hit.id for hit in owner.search("topic3")], owner.verify()
            assert found == answer or faults
        except WellkeptError as error:
            assert (suffix, error.code) == ("", "STORE_CORRUPT"), error
        assert vault_files(owner) == files


def test_a_clock_set_back_disturbs_no_order(open_memory, monkeypatch):
    owner = open_memory(kind="person")
    first = owner.add("first")
    earlier = time.time_ns() - 400 * 86_400 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: earlier)
    second = owner.replace("first", "second")
    assert second.updated_at >= first.updated_at
    monkeypatch.undo()
    pruned = open_memory({"auditRetentionDays": 30}, kind="person")
    assert ([row.change.after.text for row in pruned.log()], pruned.verify()) == (["second", "first"], [])


@pytest.mark.parametrize("codec", ["ascii", "gbk", "cp1252"])
def test_a_legacy_locale_and_a_chinese_home_round_trip(tmp_path, codec):
    home, workspace, text = tmp_path / "我的 家", tmp_path / "项目 一", "部署前先跑测试 ü 😀"
    workspace.mkdir()
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": codec}

    def run(*words, **options):
        command = [sys.executable, "-m", "wellkept", *words, "--json"]
        environment = {**os.environ, **legacy, "DSH_HOME": str(home)}
        done = subprocess.run(command, env=environment, cwd=workspace, capture_output=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    saved = run("save", "--title", "标题", "-", input=text.encode())
    assert [(hit["title"], hit["text"], hit["path"]) for hit in run("search", "测试")] == [
        ("标题", text, saved["path"])
    ]
    assert os.path.isfile(saved["path"])  # noqa: PTH113
    with as_owner(home, workspace) as owner:
        assert (texts(owner), owner.waiting(), owner.verify()) == ([text], 0, [])
