"""Where a directory lies in a git repository, read from git's files: starting git would cost too much."""

# These run for every workspace after every command, and os.path is several times quicker than Path.
# ruff: noqa: PTH110, PTH112, PTH113, PTH118, PTH119, PTH120, PTH123

import os
import re

from msgspec import Struct

from wellkept.rules import names

_MAX_BYTES = 256 * 1024


class Checkout(Struct, frozen=True):
    top: str  # of the work tree that holds the directory
    root: str  # of the repository's main work tree
    git_folder: str  # shared by all its work trees
    subfolder: str  # from `top` to the directory, with forward slashes


def find_checkout(directory: str) -> Checkout | None:
    """`directory` is absolute, with its links resolved."""
    top = directory
    while not os.path.exists(marker := os.path.join(top, ".git")):
        if top == (top := os.path.dirname(top)):
            return None
    subfolder = directory[len(top) :].replace(os.sep, "/").strip("/")
    if os.path.isdir(marker):
        return Checkout(top, top, marker, subfolder)
    # A work tree's git folder names the repository's in `commondir`. A submodule's does not.
    private = os.path.join(top, _read(marker).removeprefix("gitdir:").strip())
    if not (shared := _read(os.path.join(private, "commondir")).strip()):
        return Checkout(top, top, private, subfolder)
    common = os.path.realpath(os.path.join(private, shared))
    root = os.path.dirname(common) if os.path.basename(common) == ".git" else common
    return Checkout(top, root, common, subfolder)


def fingerprints(checkout: Checkout) -> tuple[str, ...]:
    """Clones have one of these in common. They are digests, so no address or credential is ever kept."""
    config = _read(os.path.join(checkout.git_folder, "config"))
    remotes = re.findall(r'(?ims)^[ \t]*\[remote ".*?(?=^[ \t]*\[|\Z)', config)
    urls = re.findall(r"(?im)^[ \t]*url[ \t]*=(.*)$", "\n".join(remotes))
    return tuple(
        sorted({_fingerprint(url.strip().strip('"'), checkout.root) for url in [checkout.root, *urls]})
    )


def root_fingerprint(root: str) -> str:
    """The one that a repository's own work trees have, wherever they lie."""
    return _fingerprint(root, root)


def _fingerprint(url: str, root: str) -> str:
    return names.digest(_place(url, root))[:16]


def _place(url: str, root: str) -> str:
    """The same for the https, ssh and scp spellings of an address, whoever logs in."""
    url = url.removeprefix("file://")
    if "://" in url:
        place = re.sub(r"^([^/]*):\d+/", r"\1/", url.partition("://")[2].rpartition("@")[2].partition("?")[0])
    elif re.match(r"[^/\\]{2,}:", url):
        place = url.rpartition("@")[2].replace(":", "/", 1)
    else:
        place = os.path.normpath(os.path.join(root, url))
    return names.folded_path(place).lower().removesuffix(".git").rstrip("/")


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(_MAX_BYTES).decode("utf-8", "replace").replace("\0", "")
    except OSError:
        return ""
