"""What only some systems can do. A test that needs it is skipped on the others, with the reason."""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

WINDOWS = sys.platform == "win32"


def _has_links():
    with TemporaryDirectory() as folder:
        try:
            Path(folder, "link").symlink_to(folder)
        except OSError:
            return False
        return Path(folder, "link").is_symlink()


def require_git():
    if WINDOWS and not shutil.which("git"):
        pytest.skip("there is no Windows git")


def as_stored(folder):
    """A folder as wellkept spells it."""
    return folder.drive.lower() + folder.as_posix()[len(folder.drive) :]


needs_links = pytest.mark.skipif(not _has_links(), reason="symbolic links cannot be made here")
needs_modes = pytest.mark.skipif(WINDOWS, reason="files have no modes on Windows")
only_windows = pytest.mark.skipif(not WINDOWS, reason="this is about Windows")


needs_powershell = pytest.mark.skipif(
    WINDOWS and "WINEPREFIX" in os.environ, reason="Wine's PowerShell is a stub that runs nothing"
)


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=reason)


def remove_tree(folder):
    """Git's objects are read-only, and Windows will not delete those."""
    for path in folder.rglob("*"):
        path.chmod(0o700)
    shutil.rmtree(folder)


def as_share(path):
    """A folder of this machine, as Windows also offers it over the network."""
    share = Path(rf"\\localhost\{path.drive[0]}$", *path.parts[1:])
    if not share.exists():
        pytest.skip("this machine's drives are not shared")
    return share


def program(folder, name, script):
    """A Python script that can be run by its name."""
    folder.mkdir(exist_ok=True)
    (folder / f"{name}-script.py").write_text(f"import sys\n{script}\n", encoding="utf-8")
    launch = f'"{sys.executable}" "{folder / name}-script.py"'
    if WINDOWS:
        (folder / f"{name}.cmd").write_text(f"@{launch} %*\n", encoding="utf-8")
    else:
        (folder / name).write_text(f'#!/bin/sh\nexec {launch} "$@"\n', encoding="utf-8")
        (folder / name).chmod(0o755)
