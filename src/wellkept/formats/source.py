"""Reading files that someone else wrote: within limits, and never outside the chosen source."""

import json
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from wellkept.locales import _
from wellkept.rules.markdown.front_matter import Unreadable

MAX_DATA_BYTES = 128 * 2**20  # a JSON file, or all the text of one import
MAX_MARKDOWN_BYTES = 4 * 2**20
MAX_RECORDS = 200_000
MAX_DEPTH = 32
MAX_INCLUDES = 1000
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc")
_OPEN_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_RDONLY", "O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))


class TooMuch(Exception):
    """The source as a whole is past a limit, so none of it is used."""


def open_regular(path: Path, limit: int | None = None) -> BinaryIO:
    """Open an ordinary file; a link could lead anywhere and a pipe could wait for ever."""
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(_("It is a link, a pipe or a device, not an ordinary file."))
        if limit is not None:
            check_size(status.st_size, limit)
        return os.fdopen(os.open(path, _OPEN_FLAGS), "rb")
    except OSError as error:
        raise Unreadable(_("It cannot be read: {cause}.").format(cause=error.strerror)) from None


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(_("It has {size} bytes; the limit is {limit}.").format(size=size, limit=limit))


def read_text(path: Path, limit: int) -> str:
    with open_regular(path, limit) as file:
        return decode(file.read())


def decode(data: bytes) -> str:
    """UTF-8, or what a byte-order mark announces, with Unix line ends."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(_("It is not UTF-8 text. Save it as UTF-8 and try again."), line) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def inside(path: Path, root: Path) -> Path | None:
    """Where `path` really is, if that is within the resolved folder `root`."""
    try:
        # Judged by its spelling first: on Windows, merely resolving \\host\share contacts that host.
        if not Path(os.path.normpath(path)).is_relative_to(root):
            return None
        real = Path(os.path.realpath(path))
    except (OSError, ValueError):
        return None
    return real if real.is_relative_to(root) else None


def spelt(name: str) -> str:
    """A file's name as text, also under a locale that cannot decode it."""
    data = name.encode("utf-8", "surrogateescape" if os.name == "posix" else "replace")
    return data.decode("utf-8", "replace")


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() in MARKDOWN_SUFFIXES


def walk(root: Path, avoid: Path | None, depth: int = 0) -> Iterator[tuple[Path, str | None]]:
    """Each file below a folder, in name order, or a folder with the reason why it was not entered."""
    try:
        with os.scandir(root) as listing:
            children = sorted(listing, key=lambda child: child.name)
    except OSError as error:
        yield root, _("It cannot be read: {cause}.").format(cause=error.strerror)
        return
    for child in children:
        path = root / child.name
        if child.name.startswith(".") or child.name == "node_modules":
            continue
        if child.is_file(follow_symlinks=False) or not os.path.isdir(path):  # noqa: PTH112
            yield path, None
        elif inside(path, root) != path:  # a symbolic link, or a Windows junction
            yield path, _("It is a link to a folder, and links are not followed.")
        elif depth >= MAX_DEPTH:
            yield path, _("It is more than {limit} folders deep.").format(limit=MAX_DEPTH)
        elif path != avoid:
            yield from walk(path, avoid, depth + 1)
