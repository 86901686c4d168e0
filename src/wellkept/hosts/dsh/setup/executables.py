"""The `dsh` programs on this machine, and questions that only they can answer.

Each question is put in a throw-away home, and none of them starts a profile.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.setup.profiles import WEB_APP, Profile, shared_packages
from wellkept.locales import _
from wellkept.rules.commands import find_program, located, shell_line

_PATIENCE_SECONDS = 60


def find_dsh() -> str | None:
    """The `dsh` that the person's shell runs, else the one that the [dsh] extra put beside wellkept."""
    found = (find_program("dsh", [folder]) for folder in [*os.get_exec_path(), sysconfig.get_path("scripts")])
    return next((dsh for dsh in found if dsh and not _is_another_program(dsh)), None)


def _is_another_program(dsh: str) -> bool:
    """Others have the same name, such as Debian's distributed shell. DSH's version is a bare number."""
    try:
        with _scratch_profile([]) as profile:
            answer = _ask(dsh, profile, "--version")
    except WellkeptError:
        return False
    is_broken = answer.returncode and not answer.stdout  # so it may be DSH, and the doctor reports it
    return not (is_broken or re.match(r"\d+\.\d+", answer.stdout))


def command_line(dsh: str, home: Path, *arguments: str) -> str:
    """How the person runs this `dsh`. The Python package's does not fall back on ~/.dsh."""
    env = {} if os.environ.get("DSH_HOME", "").strip() else {"DSH_HOME": str(home)}
    words = ["dsh" if find_program("dsh") == dsh else dsh, *arguments]
    line = shell_line(*words, env=env)
    if sys.platform == "win32" and line.startswith(("$", "&")):  # which only PowerShell reads
        for_cmd = [*(f'set "{name}={value}"' for name, value in env.items()), shell_line(*words).lstrip("& ")]
        line += "\n" + _("Or in cmd: {command}").format(command=" && ".join(for_cmd))
    return line


def scratch_in(folder: Path) -> dict[str, str]:
    """The variables that keep what DSH unpacks, and leaves behind, inside one folder."""
    return dict.fromkeys(("PKG_NATIVE_CACHE_PATH", "TMPDIR", "TEMP"), str(folder))


def version_of(dsh: str) -> str:
    with _scratch_profile([]) as profile:
        answer = _ask(dsh, profile, "--version")
    if answer.returncode:
        raise _failed(dsh, answer.stderr.strip())
    return answer.stdout.strip()


def needs_web_fix(dsh: str) -> bool:
    """Whether this build's web profile fails to import its directory picker."""
    with _scratch_profile([WEB_APP]) as profile:
        # Dumping the schema imports each plugin and mounts none.
        answer = _ask(dsh, profile, "--profile", profile.name, "--dump-config-schema")
    return "Cannot find package '@deepseek-ai/dsh-host-directory-picker'" in answer.stderr


def accepts(dsh: str, package: Path, owner: Profile) -> bool:
    """Whether this build would load a bundle, given the version exemptions of the profile that has it."""
    with _scratch_profile([package.name]) as profile:
        shutil.copytree(package, shared_packages(profile.home) / package.name)
        if (exemptions := owner.folder / "compatibility.json").is_file():
            shutil.copy(exemptions, profile.folder)
        answer = _ask(dsh, profile, "--profile", profile.name, "--dump-default-config")
    return answer.returncode == 0 and "skipping profile bundle" not in answer.stderr


def run_unattended(
    command: Sequence[str], folder: str, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Run a program with no input, and keep what it prints."""
    return subprocess.run(
        located(command),
        env=env,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_PATIENCE_SECONDS,
    )


@contextmanager
def _scratch_profile(bundles: list[str]) -> Iterator[Profile]:
    with TemporaryDirectory(prefix="wellkept-", ignore_cleanup_errors=True) as home:
        profile = Profile(Path(home), "probe")
        profile.create(bundles)
        yield profile


def _ask(dsh: str, profile: Profile, *arguments: str) -> subprocess.CompletedProcess[str]:
    home = str(profile.home)
    env = {**os.environ, **scratch_in(profile.home), "DSH_HOME": home, "DSH_TELEMETRY_DISABLED": "1"}
    try:
        return run_unattended([dsh, *arguments], home, env)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _failed(dsh, error) from None


def _failed(dsh: str, cause: object) -> WellkeptError:
    return WellkeptError("INSTALL_FAILED", _("Cannot run {dsh}: {cause}").format(dsh=dsh, cause=cause))
