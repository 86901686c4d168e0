"""Machines, each with a home and a project, that share a bare repository."""

import os
import subprocess
from pathlib import Path

from tests.platforms import require_git
from wellkept import Memory
from wellkept.model import Caller
from wellkept.service.sync.exchange import sync

_PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *words, given=None):
    """Git as somebody else would run it, whatever the test has done to the user's settings."""
    require_git()
    done = subprocess.run(
        [
            "git",
            "-C",
            str(folder),
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.invalid",
            *map(str, words),
        ],
        input=given,
        capture_output=True,
        check=True,
        encoding="utf-8",
        env=os.environ | _PLAIN_GIT,
    )
    return done.stdout.strip()


def repository(folder: Path, origin=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def owner(home, folder, **config):
    return Memory(
        home, caller=Caller(kind="person", workspace=str(folder), source="cli", roams=True), config=config
    )


class Remote:
    def __init__(self, path: Path):
        self.path = path
        if not path.exists():
            path.mkdir()
            git(path, "init", "-q", "--bare", "--template=")

    def text(self):
        """Every file of the newest commit, with its name."""
        return git(self.path, "-c", "core.quotePath=false", "show", "--format=", "--root", self._snapshot())

    def history(self):
        return git(self.path, "log", "-p", "--all")

    def head(self):
        return git(self.path, "rev-parse", "HEAD")

    def paths(self):
        return git(self.path, "ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")[:-1]

    def put(self, files, mode="100644"):
        """Commit files without wellkept. None removes one."""
        branch = git(self.path, "symbolic-ref", "HEAD")
        script = f"commit {branch}\ncommitter t <t@example.invalid> 0 +0000\ndata 0\n".encode()
        if git(self.path, "for-each-ref"):
            script += f"from {self.head()}\n".encode()
        for path, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            name = b"".join(b"\\%03o" % byte for byte in path.encode())
            if data is None:
                script += b'D "%b"\n' % name
            else:
                script += b'M %b inline "%b"\ndata %d\n%b\n' % (mode.encode(), name, len(data), data)
        command = ["git", "-C", self.path, "-c", "core.ignoreCase=false", "fast-import", "--quiet"]
        subprocess.run(command, input=script, check=True)

    def _snapshot(self):
        return git(self.path, "commit-tree", "HEAD^{tree}", "-m", "all")


class Machine:
    def __init__(self, folder: Path, remote: Remote, **config):
        self.home, self.project, self.remote = folder / "home", folder / "code" / "shop", remote
        self.project.mkdir(parents=True, exist_ok=True)
        self.memory = owner(self.home, self.project, **config)

    def configure(self, **config):
        self.memory.close()
        self.memory = owner(self.home, self.project, **config)

    def save(self, title, text, scope="user-global"):
        return self.memory.save(title, text, scope=scope)

    def sync(self):
        return sync(self.memory, str(self.remote.path))

    def accept(self):
        """Sync, and approve what arrives."""
        report = self.sync()
        if report.outcome == "waiting":
            self.memory.everywhere().approve(report.change)
        return report

    def texts(self, **filters):
        return sorted(entry.text for entry in self.memory.everywhere().list(**filters).entries)

    def inbox(self):
        return self.memory.everywhere().inbox()
