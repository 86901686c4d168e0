"""Writing a host program's files for the front ends, which may not import `store`."""

import shutil
import stat
from pathlib import Path

from wellkept.store.files import is_link, make_folder, write_atomically

__all__ = ["is_link", "make_folder", "remove", "rewrite"]


def rewrite(path: Path, data: bytes) -> bool:
    """Give a file these bytes, crash-safely, keeping its mode and any link to it. False if it had them."""
    path = path.resolve()
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    if mode is not None and path.read_bytes() == data:
        return False
    write_atomically(path, data)
    if mode is not None:
        path.chmod(mode)
    return True


def remove(folder: Path) -> None:
    """Remove a folder. If it is a link, such as pnpm makes, only the link is removed."""
    if is_link(folder):
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)
