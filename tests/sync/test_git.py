"""Sync among the person's own git settings, and against remotes that misbehave."""

import shutil
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from tests.sync.machines import git, repository
from wellkept.errors import WellkeptError
from wellkept.service.sync.exchange import sync
from wellkept.store.git import Repository

NEEDS_SH = pytest.mark.skipif(not shutil.which("sh"), reason="git runs this script with sh")


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n", encoding="utf-8", newline="\n")
    path.chmod(0o755)
    return path.as_posix()


def test_the_users_git_settings_change_nothing(laptop, desktop, remote, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    for hook in ("pre-commit", "pre-push", "reference-transaction", "post-checkout"):
        trap = script(tmp_path / "hooks" / hook, f"touch '{ran.as_posix()}'; exit 1")
    git(remote.path, "config", "core.hooksPath", "hooks")  # the remote is on this machine only in a test
    (Path.home() / ".gitconfig").write_text(
        f"[core]\nautocrlf = true\nhooksPath = {Path(trap).parent.as_posix()}\n[user]\nuseConfigOnly = true\n"
        f"[commit]\ngpgSign = true\n[push]\ngpgSign = true\n[gpg]\nprogram = {trap}\n"
        "[init]\ndefaultBranch = trunk\n[clone]\ndefaultRemoteName = up\n[safe]\nbareRepository = explicit\n",
        encoding="utf-8",
    )
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "nowhere"))
    note = laptop.save("Lines", "one\ntwo")
    assert laptop.sync().push_error is None
    desktop.accept()
    assert (desktop.memory.vault / note.path).read_bytes() == (laptop.memory.vault / note.path).read_bytes()
    assert not ran.exists()


def test_a_repository_that_the_person_keeps_in_the_vault_is_left_as_it_is(laptop, remote):
    laptop.save("Note", "note")
    vault = repository(laptop.memory.vault, str(remote.path))
    before = git(vault, "rev-parse", "HEAD"), git(vault, "status", "--porcelain")
    assert sync(laptop.memory, "origin").sent == 1
    assert (git(vault, "rev-parse", "HEAD"), git(vault, "status", "--porcelain")) == before


@pytest.mark.parametrize("address", ["--upload-pack=touch ran", "ext::touch ran", "fd::0", "", "a\nb"])
def test_a_remote_is_never_an_option_or_a_command(laptop, address):
    with pytest.raises(WellkeptError) as refused:
        sync(laptop.memory, address)
    assert refused.value.code == "INVALID_INPUT"


def test_the_last_good_remote_is_remembered(laptop, remote, tmp_path, monkeypatch):
    with pytest.raises(WellkeptError, match="REMOTE"):
        sync(laptop.memory)
    monkeypatch.chdir(remote.path.parent)
    sync(laptop.memory, remote.path.name)
    monkeypatch.chdir(laptop.project)
    with pytest.raises(WellkeptError, match="typo"):
        sync(laptop.memory, str(tmp_path / "typo; touch ran"))
    assert sync(laptop.memory).remote == str(remote.path)


def test_without_git_the_message_says_so(laptop, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(WellkeptError, match="needs git"):
        laptop.sync()


@pytest.mark.parametrize("login", ["", "me:hunter2pass@"])
def test_a_server_that_wants_a_password_gets_no_prompt(laptop, tmp_path, monkeypatch, login):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

        def log_message(self, *_arguments):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_ASKPASS", script(tmp_path / "ask", f"touch '{tmp_path.as_posix()}/asked'"))
    with socketserver.TCPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(WellkeptError) as refused:
            sync(laptop.memory, f"http://{login}127.0.0.1:{server.server_address[1]}/memory.git")
        server.shutdown()
    assert refused.value.code == "SYNC_FAILED" and "hunter2" not in refused.value.message
    assert not (tmp_path / "asked").exists()


def test_a_push_that_loses_a_race_is_made_again(laptop, desktop, remote, monkeypatch):
    laptop.save("Laptop", "from the laptop")
    desktop.save("Desktop", "from the desktop")
    push = Repository.push

    def overtaken(self, commit):
        monkeypatch.setattr(Repository, "push", push)
        desktop.sync()
        push(self, commit)

    monkeypatch.setattr(Repository, "push", overtaken)
    report = laptop.sync()
    assert (report.sent, report.incoming, report.push_error) == (1, 1, None)
    assert "from the laptop" in remote.text() and "from the desktop" in remote.text()


@NEEDS_SH
def test_a_refused_push_still_brings_what_is_new_and_gives_up_no_side(laptop, desktop, shared, remote):
    laptop.memory.update(shared.id, body="9090")
    laptop.save("New", "new")
    laptop.sync()
    desktop.memory.update(shared.id, body="7070")
    hook = script(remote.path / "hooks" / "pre-receive", "echo read-only >&2; exit 1")
    assert "read-only" in desktop.accept().push_error
    assert desktop.texts() == ["7070", "new"]
    Path(hook).unlink()
    desktop.accept()
    assert desktop.texts() == ["7070", "9090", "new"]


def test_one_sync_runs_at_a_time(laptop, monkeypatch):
    monkeypatch.setattr(Repository, "fetch", lambda _self: laptop.sync())
    with pytest.raises(WellkeptError, match="Another sync"):
        laptop.sync()


@NEEDS_SH
def test_an_ssh_that_never_answers_is_given_up(laptop, tmp_path, monkeypatch):
    monkeypatch.setattr("wellkept.store.git.NETWORK_SECONDS", 0.3)
    monkeypatch.setenv("GIT_SSH_COMMAND", f"'{script(tmp_path / 'ssh', 'sleep 600')}'")
    with pytest.raises(WellkeptError, match="no answer"):
        sync(laptop.memory, "me@127.0.0.1:memory.git")
