"""Guessing whether another workspace is the same project as this folder."""

import os
from pathlib import Path

from wellkept.locales import N_
from wellkept.store.vault.workspaces import Label, checkout_of, identity_of, label_of

# The most certain reason comes first.
REASONS = {
    "renamed": N_(
        "This folder seems to have moved here from {path}. Entries stored for that folder: {count}."
    ),
    "worktree": N_("{path} is a work tree of the same repository. Entries stored for it: {count}."),
    "subfolder": N_("This folder lies inside {path}. Entries stored for that folder: {count}."),
    "clone": N_("{path} is a clone of the same repository. Entries stored for it: {count}."),
    "gone": N_("{path} is not on this machine, and may be this project. Entries stored for it: {count}."),
}


def match_present(here: Label, path: str) -> str | None:
    """A key of REASONS, if a folder on this machine seems to be the same project."""
    if _lies_in(here.path, path):
        # Every project lies in the home folder, so that says nothing.
        return None if identity_of(path) == identity_of(str(Path.home())) else "subfolder"
    if not here.repository or not is_clone(here, label_of(path)):
        return None
    mine, theirs = checkout_of(here.path), checkout_of(path)
    return "worktree" if mine and theirs and mine.root == theirs.root else "clone"


def match_absent(here: Label, there: Label, is_new: bool) -> str | None:
    """The same for a folder that is not on this machine. `is_new` says that `here` has no memory yet."""
    same_inode = bool(there.inode) and there.inode == here.inode
    if is_clone(here, there):
        return "renamed" if same_inode else "clone"
    my_parent, _slash, my_name = here.path.rpartition("/")
    parent, _slash, name = there.path.rpartition("/")
    if name.casefold() == my_name.casefold():
        return "renamed" if same_inode else "gone"
    # Inodes are reused, so a match is only a hint. It is ruled out if `.git` is gone, which a rename keeps.
    if same_inode and (here.repository or not there.repository or there.subfolder):
        return "gone"
    # If no inode was recorded, the only clue is a vanished folder with the same parent.
    vanished_neighbour = is_new and not there.inode and parent == my_parent
    return "gone" if vanished_neighbour else None


def is_clone(here: Label, there: Label) -> bool:
    """Whether this folder is the same part of the same repository, or lies in that part."""
    covers = not there.subfolder or _lies_in(f"{here.subfolder}/", there.subfolder)
    return covers and not set(here.repository).isdisjoint(there.repository)


def _lies_in(inner: str, outer: str) -> bool:
    return os.path.normcase(inner).startswith(os.path.normcase(f"{outer}/"))
