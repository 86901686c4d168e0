"""Workspace keys, ids and file names. They are compatible with dsh-memory-lite's."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable

from wellkept.model import GLOBAL, Entry

ARCHIVE = ".archive"
UNKNOWN_WORKSPACE = "unknown"  # holds an archived file that does not say where it came from
RESERVED = r"(?i:con|prn|aux|nul|com\d|lpt\d)"  # on Windows
_UNSAFE_NAME = rf'[<>:"\\|?*]|~\d|^{RESERVED} *\.'
_WORD = r"([a-z0-9]+)|(?=(\w[^\Wa-z0-9]?))\w"  # in Chinese, each pair of adjacent characters is a word


def normal_path(path: str) -> str:
    """A folder's path as it is stored. Unlike `folded_path`, it keeps the slashes of `//server` and `c:/`."""
    path = re.sub(r"(?i)^//[?.]/(?:(?=[a-z]:)|unc(?=(/)))", r"\1", path.strip().replace("\\", "/"))
    folded = folded_path(path)
    return "/" * bool(server_of(path)) + folded + "/" * (len(folded) == 2 and has_drive(folded))


def folded_path(path: str) -> str:
    """The path with single forward slashes, none at its end, and a lower-case drive letter."""
    path = re.sub(r"[\\/]+", "/", path.strip())
    if has_drive(path):
        path = path[0].lower() + path[1:]
    return path.removesuffix("/") or path


def has_drive(path: str) -> bool:
    return re.match(r"[A-Za-z]:", path) is not None


def server_of(path: str) -> str:
    """The `nas` of `//nas/share/shop`, and nothing for a path that is not on a share."""
    found = re.match(r"//([^/]+)/+[^/]", path)
    return found[1].lower() if found else ""


def is_windows_path(path: str) -> bool:
    """`path` must come from `normal_path`."""
    return has_drive(path) or bool(server_of(path))


def workspace_key(path: str) -> str:
    return digest(folded_path(path))[:12]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def new_id(seed: str | None = None) -> str:
    """A UUID v4. With a seed it is repeatable, for a file that carries no id."""
    bits = os.urandom(16).hex() if seed is None else digest(seed)
    variant = "89ab"[int(bits[16], 16) % 4]
    return f"{bits[:8]}-{bits[8:12]}-4{bits[13:16]}-{variant}{bits[17:20]}-{bits[20:32]}"


def new_change_id() -> str:
    return os.urandom(6).hex()


def is_id(text: str) -> bool:
    return 0 < len(text) <= 128 and text.isprintable()


def folder_of(workspace: str) -> str:
    return "global" if workspace == GLOBAL else f"projects/{workspace}"


def top_folder(path: str) -> str:
    """The start of a path that gives its scope: `global`, `.archive` or `projects/KEY`. The rest is free."""
    return "/".join(path.split("/", 2)[: 2 if path.startswith("projects/") else 1])


def workspace_at(path: str) -> str | None:
    """The key of the workspace whose folder holds a file. None for the archive, which all of them share."""
    folder = top_folder(path)
    return None if folder == ARCHIVE else GLOBAL if folder == "global" else folder.removeprefix("projects/")


def home_of(entry: Entry) -> str:
    """The top folder that an entry belongs in."""
    return ARCHIVE if entry.archived else folder_of(entry.workspace)


def own_path(entry: Entry) -> str:
    return f"{home_of(entry)}/{file_name(entry.title, entry.id)}"


def free_path(wanted: str, entry: Entry, is_taken: Callable[[str], object]) -> str:
    """The wanted path, or one beside it if that is taken or its name is not safe everywhere."""
    folder, _slash, name = wanted.rpartition("/")
    attempt = 0
    while not is_portable(name) or is_taken(f"{folder}/{name}"):
        name = file_name(f"{attempt} {entry.title}" if attempt else entry.title, entry.id)
        attempt += 1
    return f"{folder}/{name}"


def outlives_title(name: str, old_title: str, new_title: str) -> bool:
    """Whether a file's name holds a word that has been taken out of its title."""
    in_name, old, new = (set(re.findall(_WORD, slug(text))) for text in (name, old_title, new_title))
    return bool(in_name & old - new)


def file_name(title: str, entry_id: str) -> str:
    """Safe on every platform: the id after the hyphen keeps it from being a name that Windows reserves."""
    suffix = entry_id if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", entry_id) else digest(entry_id)[:32]
    return f"{slug(title)}-{suffix}.md"


def draft_prefix(entry_id: str) -> str:
    """Starts the name of a draft's folder, so that a purge finds it however much of the text was changed."""
    return f"{digest(entry_id)[:12]}-"


def is_portable(name: str) -> bool:
    """Whether a file name is safe on every system."""
    return name.isprintable() and len(name.encode()) <= 200 and not re.search(_UNSAFE_NAME, name)


def slug(title: str) -> str:
    words = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", title).lower()).strip("-")
    return words.encode("utf-16-le")[:80].decode("utf-16-le", "ignore").rstrip("-") or "memory"
