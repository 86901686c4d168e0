"""Reading files that someone else wrote: within limits, and never outside the chosen source."""

import json
import os
import stat
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from wellkept.locales import _
from wellkept.rules.entry_files import Unreadable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_DATA_BYTES = 128 * 2**20  # a JSON file, or all the text of one import
MAX_MARKDOWN_BYTES = 4 * 2**20
MAX_RECORDS = 200_000
MAX_DEPTH = 32
MAX_INCLUDES = 1000
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc")
_OPEN_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_RDONLY", "O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))


class LimitExceeded(Exception):
    """The source as a whole is past a limit, so none of it is used."""


def open_regular(path: Path, limit: int | None = None) -> BinaryIO:
    """Open an ordinary file. A link could lead anywhere, and a pipe could block for ever."""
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


def check_record_count(count: int) -> None:
    if count > MAX_RECORDS:
        raise LimitExceeded(_("It has more than {limit} records.").format(limit=MAX_RECORDS))


@cache
def markdown_parser(*, blocks_only: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # it is slow to load, and most formats do not need it

    parser = MarkdownIt("commonmark")
    return parser.enable("table").disable(["inline", "reference"]) if blocks_only else parser


def read_text(path: Path, limit: int) -> str:
    with open_regular(path, limit) as file:
        return decode(file.read())


def decode(data: bytes) -> str:
    """Decode UTF-8, or the encoding that a byte-order mark names, and give the text Unix line ends."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(_("It is not UTF-8 text. Save it as UTF-8 and try again."), line) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def inside(path: Path, root: Path) -> Path | None:
    """Where `path` really is, if that is within the resolved folder `root`."""
    try:
        # The path is checked as text first, since on Windows resolving \\host\share contacts that host.
        if not Path(os.path.normpath(path)).is_relative_to(root):
            return None
        real = Path(os.path.realpath(path))
    except (OSError, ValueError):
        return None
    return real if real.is_relative_to(root) else None


def decoded_name(name: str) -> str:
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
