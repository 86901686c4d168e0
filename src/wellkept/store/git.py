"""The vault's git repository, used as a store of objects: git never reads or writes a file of the vault.

Only git's plumbing commands are run, on refs of our own. So no hook, filter, line-end rule or signing setting
applies. If the person has a repository of their own in the vault, its branches and index are not touched.
"""

import io
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.rules.commands import located
from wellkept.rules.text import one_line
from wellkept.store import files

NETWORK_SECONDS = 600
MAX_OUTPUT = 256 * 2**20

_PIECE = 2**16
_BRANCH = "refs/heads/wellkept-sync"
_FETCHED = "refs/wellkept/remote/"
_OUTGOING = "refs/wellkept/outgoing"
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.ignoreCase=false",  # or on Windows and macOS a commit would take two names for one
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "init.defaultBranch=main",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
)
# These say how to reach a remote. Other GIT_ variables are dropped, as they may name another repository.
_KEPT_VARIABLES = (
    "GIT_SSH",
    "GIT_SSL",
    "GIT_ASKPASS",
    "GIT_PROXY",
    "GIT_HTTP",
    "GIT_CONFIG_",
    "GIT_EXEC_PATH",
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class Blob(Struct, frozen=True):
    id: str
    size: int
    regular: bool  # neither a link nor a submodule


def clean_remote(remote: str) -> str:
    """Refuse an address that git could take for an option or a command. A local path is made absolute."""
    if not remote.strip() or not remote.isprintable() or re.match(r"-|[\w+.-]*::", remote):
        message = _("A remote is the path or the https or ssh address of a git repository.")
        raise WellkeptError("INVALID_INPUT", message)
    local = os.path.expanduser(remote)  # noqa: PTH111 (Path would fold the slashes of a URL)
    return os.path.abspath(local) if os.path.exists(local) else remote  # noqa: PTH100, PTH110


def without_credentials(text: str) -> str:
    return re.sub(r"://\S*@", "://", text)


def failed(message: str) -> WellkeptError:
    return WellkeptError("SYNC_FAILED", message)


class Repository:
    """The caller must hold the sync lock."""

    def __init__(self, vault: Path, remote: str, *, interactive: bool) -> None:
        self._vault = vault
        self._folder = vault / ".git"
        self._scratch = vault / ".git-new"
        self._remote = remote
        self._interactive = interactive
        self._remote_branch = ""
        self._listed: tuple[str | None, dict[str, Blob]] = None, {}

    def prepare(self, *options: str) -> None:
        """Create the repository if need be, and clear away what a sync that died has left."""
        shutil.rmtree(self._scratch, ignore_errors=True)
        if not self._folder.exists():
            files.make_folder(self._folder.parent)
            # Bare, so that not even a git command typed in the vault writes to it.
            self._run("init", "--bare", "--template=", *options, str(self._scratch), git_folder=self._scratch)
            self._run("symbolic-ref", "HEAD", _BRANCH, git_folder=self._scratch)
            files.replace(self._scratch, self._folder)
        patterns = ["refs/wellkept/**/*.lock", f"{_BRANCH}.lock"]
        if (head := self._folder / "HEAD").is_file() and _BRANCH.encode() in head.read_bytes():
            patterns += ["*.lock", "objects/pack/tmp_*"]  # in the person's own repository these may be in use
        for pattern in patterns:
            for leftover in self._folder.glob(pattern):
                files.remove(leftover)

    def fetch(self) -> str | None:
        """The newest commit of the remote's default branch, or None if it has none."""
        listed = self._list_branches()
        branches = re.findall(r"(?m)^\w+\trefs/heads/(.+)$", listed)
        default = re.findall(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listed)
        if not branches:
            self._remote_branch = self._unborn_branch()
            return None
        self._remote_branch = next(name for name in (*default, "main", *branches) if name in branches)
        refspec = f"+refs/heads/{self._remote_branch}:{_FETCHED}head"
        self._network("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", self._remote, refspec)
        return self._resolve(f"{_FETCHED}head")

    def _list_branches(self) -> str:
        """List the remote's branches. If it uses another hash function, switch to a repository that does."""
        with tempfile.TemporaryDirectory() as folder:
            # An empty remote names its hash function only in the protocol, so that is read from a trace.
            (trace := Path(folder, "packets")).touch()
            words = ("ls-remote", "--symref", "--", self._remote, "HEAD", "refs/heads/*")
            listed = self._network(*words, trace=trace)
            theirs = "sha256" if b"object-format=sha256" in trace.read_bytes() else "sha1"
        ours = "sha256" if b"sha256" in self._run("rev-parse", "--show-object-format") else "sha1"
        if ours != theirs:
            self._folder = self._vault / ".git" / f"wellkept-{theirs}"
            self.prepare(f"--object-format={theirs}")
        return listed

    def push(self, commit: str) -> None:
        """Never forced: it fails if the remote has moved on."""
        flags = ("--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--no-recurse-submodules")
        self._network("push", *flags, "--", self._remote, f"{commit}:refs/heads/{self._remote_branch}")

    def mark_synced(self, commit: str) -> None:
        self._run("update-ref", _BRANCH, commit)

    def contains(self, head: str | None, commit: str) -> bool:
        """Whether a commit is in the history of `head`."""
        return bool(head) and self._call("merge-base", "--is-ancestor", commit, head or "")[0] == 0

    def listing(self, commit: str | None) -> dict[str, Blob]:
        if commit == self._listed[0]:
            return self._listed[1]
        rows = self._run("ls-tree", "-r", "-l", "-z", "--full-tree", commit) if commit else b""
        listing = {}
        for row in rows.split(b"\0")[:-1]:
            about, _tab, path = row.partition(b"\t")
            mode, _kind, blob, size = about.decode().split()
            found = Blob(blob, int(size) if size.isdecimal() else 0, mode.startswith("100"))
            listing[path.decode("utf-8", "backslashreplace")] = found
        self._listed = commit, listing
        return listing

    def read(self, blobs: Iterable[Blob]) -> dict[str, bytes]:
        """Contents by blob id."""
        sizes = {blob.id: blob.size for blob in blobs}
        if not sizes:
            return {}
        asked = "".join(f"{key}\n" for key in sizes).encode()
        output = io.BytesIO(self._run("cat-file", "--batch", given=asked))
        contents = {}
        for key, size in sizes.items():
            output.readline()
            contents[key] = output.read(size + 1)[:-1]
        return contents

    def commit(self, parent: str | None, changes: Mapping[str, bytes | None]) -> str:
        """Make a commit on `parent` and return its id. A file whose content is None is removed."""
        script = [
            f"reset {_OUTGOING}\ncommit {_OUTGOING}\n".encode(),
            b"committer wellkept <sync@wellkept.invalid> %d +0000\n" % max(time.time(), 0),
            _data(b"Sync approved memory\n"),
            f"from {parent}\n".encode() if parent else b"",
        ]
        for path, data in changes.items():
            quoted = re.sub(rb'["\\\n]', lambda found: b"\\%03o" % found[0][0], path.encode())
            script.append(
                b'D "%b"\n' % quoted if data is None else b'M 100644 inline "%b"\n%b' % (quoted, _data(data))
            )
        self._run("fast-import", "--quiet", "--force", "--done", given=b"".join([*script, b"done\n"]))
        return self._resolve(_OUTGOING)

    def _resolve(self, ref: str) -> str:
        return self._run("rev-parse", "--verify", ref).decode().strip()

    def _unborn_branch(self) -> str:
        """An empty remote tells its default branch only to a clone."""
        try:
            self._network("clone", "--quiet", "--bare", "--template=", "--", self._remote, str(self._scratch))
            name = self._run("symbolic-ref", "HEAD", git_folder=self._scratch)
        except WellkeptError:
            return "main"
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)
        return os.fsdecode(name).strip().removeprefix("refs/heads/")

    def _network(self, *words: str, trace: Path | None = None) -> str:
        status, output, cause = self._call(*words, network=True, trace=trace)
        if status:
            message = _("The exchange with {remote} failed. No memory was lost. Git says: {cause}")
            raise failed(without_credentials(message.format(remote=self._remote, cause=cause)))
        return os.fsdecode(output)

    def _run(self, *words: str, given: bytes = b"", git_folder: Path | None = None) -> bytes:
        status, output, cause = self._call(*words, given=given, git_folder=git_folder)
        if status:
            message = _(
                "Git failed in {path}: {cause} No memory is kept there alone: if that folder is damaged, "
                "move it away and sync again."
            )
            raise failed(message.format(path=self._folder, cause=cause))
        return output

    def _call(
        self,
        *words: str,
        given: bytes = b"",
        git_folder: Path | None = None,
        network: bool = False,
        trace: Path | None = None,
    ) -> tuple[int, bytes, str]:
        """Run git, and return its exit status, output and error message.

        A network command writes to files, because an ssh process that outlives git would hold a pipe open.
        """
        with (
            tempfile.TemporaryFile() as source,
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
        ):
            source.write(given)
            source.seek(0)
            sink = output if network else subprocess.PIPE
            with self._start(words, git_folder, trace, stdin=source, stdout=sink, stderr=errors) as git:
                try:
                    data = _read(git.stdout) if git.stdout else b""
                    if len(data) > MAX_OUTPUT:
                        message = _("The remote is too large for one sync ({limit} MB).")
                        raise failed(message.format(limit=MAX_OUTPUT >> 20))
                    status = git.wait(NETWORK_SECONDS if network and not self._interactive else None)
                except subprocess.TimeoutExpired:
                    return 1, b"", _("no answer in {seconds} seconds").format(seconds=NETWORK_SECONDS)
                finally:
                    self._stop(git)
            output.seek(0)
            errors.seek(0)
            cause = " ".join(errors.read(2000).decode("utf-8", "replace").split())
            return status, data or _read(output), one_line(cause)

    def _stop(self, git: subprocess.Popen[bytes]) -> None:
        """End a command that is still running, and with it the ssh that it may have started."""
        if sys.platform != "win32" and not self._interactive and git.poll() is None:
            os.killpg(git.pid, signal.SIGKILL)
        git.kill()

    def _start(
        self, words: Iterable[str], git_folder: Path | None, trace: Path | None, **streams: Any
    ) -> subprocess.Popen[bytes]:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(_KEPT_VARIABLES)
        }
        environment["GIT_ALLOW_PROTOCOL"] = "file:ssh:https:http:git"
        if not self._interactive:
            environment |= _NO_PROMPTS
        if trace:
            environment["GIT_TRACE_PACKET"] = str(trace)
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            return subprocess.Popen(
                located(["git", f"--git-dir={git_folder or self._folder}", *settings, *words]),
                **streams,
                cwd=self._vault,
                env=environment,
                umask=0o077,
                start_new_session=not self._interactive,  # with no terminal to open, ssh cannot ask on one
            )
        except FileNotFoundError:
            raise failed(_("Sync needs git, and there is none on PATH. Install it and try again.")) from None


def _read(stream: IO[bytes]) -> bytes:
    """Read to the end or just past MAX_OUTPUT. It reads in pieces, as Windows allocates the size asked."""
    return b"".join(islice(iter(lambda: stream.read(_PIECE), b""), MAX_OUTPUT // _PIECE + 1))


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)
