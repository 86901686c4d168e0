"""Other memory plugins, whose tool and command names collide with ours."""

import re
from pathlib import Path

from msgspec import Struct

from wellkept.hosts.dsh.setup.patches import compose, is_ours, read_patch, with_row_disabled, without_our_rows
from wellkept.hosts.dsh.setup.profiles import Profile
from wellkept.service.host_files import rewrite

# A row names a package, or a file inside one.
_OTHER_PLUGIN = re.compile(r"(?:^|[/\\])(dsh-memento|dsh-memory-lite)(?:$|[/\\])")


class Conflict(Struct, frozen=True):
    package: str
    row_id: str | None
    vault_path: str | None


def active_in(profile: Profile) -> list[Conflict]:
    conflicts = []
    for row in profile.rows():
        if (found := _OTHER_PLUGIN.search(str(row.get("name")))) and row.get("disabled") is not True:
            config = row.get("config")
            vault = config.get("vaultPath") if isinstance(config, dict) else None
            conflicts.append(Conflict(found[1], row.get("id"), vault))
    return conflicts


def disable(profile: Profile, row_id: str) -> Path:
    """Add a row to the last patch that inserts or switches the other plugin, and return that file."""
    own, shared = profile.patch_paths
    rows = read_patch(shared)
    deciding = [*compose(rows), *(row for row in rows if "disabled" in row)]
    path = shared if any(row.get("id") == row_id for row in deciding) else own
    rewrite(path, with_row_disabled(path, row_id))
    return path


def enable_again(path: Path) -> list[str]:
    """Take our rows out of a patch file, and return the ids that they disabled."""
    ids = [str(row.get("id")) for row in read_patch(path) if is_ours(row)]
    if ids:
        rewrite(path, without_our_rows(path))
    return ids
