"""File operations, and all that differs between platforms in them."""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

TEMP_PREFIX = ".wellkept-"
CLOCK_TICK_MS = 50  # two writes closer than this may get the same modification time
_SYNC_THREADS = 16
_BINARY = getattr(os, "O_BINARY", 0)
_NO_LINKS_OR_WAITING = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


def make_folder(folder: Path) -> None:
    """Create a folder and its parents, each private and each durable."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
        sync_folder(folder.parent)


def stage(folder: Path, data: bytes, *, durable: bool = True) -> Path:
    """Write bytes to a new temporary file in a folder. If not `durable`, `sync_all` must follow."""
    temp = folder / f"{TEMP_PREFIX}{os.urandom(8).hex()}.tmp"
    descriptor = os.open(temp, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o600)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(descriptor)
        # Dated a tick back, so that even an instant edit of the same size changes the signature.
        earlier = time.time_ns() - CLOCK_TICK_MS * 1_000_000
        os.utime(temp, ns=(earlier, earlier))
    except BaseException:
        temp.unlink(missing_ok=True)
        raise
    return temp


def sync_all(paths: Sequence[Path]) -> None:
    """Make many files durable. Asked side by side, the disk serves them with a few flushes."""
    from concurrent.futures import ThreadPoolExecutor

    def sync(share: int) -> None:
        for path in paths[share::_SYNC_THREADS]:
            with path.open("r+b", buffering=0) as file:  # Windows flushes only a handle that may write
                os.fsync(file.fileno())

    with ThreadPoolExecutor(_SYNC_THREADS) as pool:
        list(pool.map(sync, range(_SYNC_THREADS)))


def leftovers(folder: Path) -> list[Path]:
    """The temporary files in a folder."""
    listed = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 (Path objects cost more)
    return [folder / name for name in listed if name.startswith(TEMP_PREFIX)]


def replace(source: Path, target: Path) -> None:
    _patiently(target, lambda: source.replace(target))


def remove(path: Path) -> None:
    _patiently(path, path.unlink)


def check_removable(path: Path) -> None:
    """On Windows, renaming a file to its own name changes nothing and fails where removing it would."""
    if sys.platform == "win32":
        with suppress(FileNotFoundError):
            _patiently(path, lambda: path.rename(path))


def _patiently(path: Path, change: Callable[[], object]) -> None:
    """Windows will not replace or delete a file that is read-only, or open in an editor or a scanner."""
    for pause in (0.01, 0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ():
        try:
            change()
        except PermissionError:
            with suppress(OSError):
                path.chmod(stat.S_IWRITE)
            time.sleep(pause)
        else:
            return
    change()


def sync_folder(folder: Path) -> None:
    """Make a folder's renames durable. Windows cannot open a folder for this; NTFS journals them."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
            if sys.platform == "darwin":  # where fsync leaves the data in the drive's cache
                import fcntl

                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            # Some network file systems have no such call.
            if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY):
                raise
        finally:
            os.close(descriptor)


def write_atomically(path: Path, data: bytes, *, staging: Path | None = None) -> None:
    """Replace a file so that a crash leaves the old bytes or the new."""
    make_folder(path.parent)
    temp = stage(staging or path.parent, data)
    try:
        replace(temp, path)
    finally:
        temp.unlink(missing_ok=True)
    sync_folder(path.parent)


def read_regular(path: str, limit: int) -> bytes:
    """Up to `limit` + 1 bytes. A file that has just become a link or a pipe is not followed or awaited."""
    with os.fdopen(os.open(path, os.O_RDONLY | _BINARY | _NO_LINKS_OR_WAITING), "rb") as file:
        return file.read(limit + 1) or b""


def is_link(path: Path) -> bool:
    """A symbolic link or, on Windows, a junction. A cloud-synced folder is neither."""
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    junction = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT, which `stat` names on Windows only
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == junction


def signature(status: os.stat_result) -> int:
    """The change time catches an edit that puts the modification time back. Windows reports none."""
    return hash((status.st_mtime_ns, 0 if sys.platform == "win32" else status.st_ctime_ns, status.st_size))


def list_folder(folder: Path, wanted: Callable[[str], bool]) -> tuple[dict[str, int], list[str]]:
    """The signature of each wanted name, and the subfolders that are neither hidden nor links.

    Through a descriptor, the kernel need not walk each path anew.
    """
    flags = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0)
    descriptor = os.open(folder, flags) if os.scandir in os.supports_fd else None
    signatures, subfolders = {}, []
    try:
        with os.scandir(str(folder) if descriptor is None else descriptor) as listing:
            for item in listing:
                if item.is_dir(follow_symlinks=False):
                    subfolders.append(item.name)
                elif wanted(item.name):
                    try:
                        signatures[item.name] = signature(item.stat(follow_symlinks=False))
                    except FileNotFoundError:
                        continue
    finally:
        if descriptor is not None:
            os.close(descriptor)
    return signatures, [name for name in subfolders if name[0] != "." and not is_link(folder / name)]
