"""The paths that DSH's own file tools may not touch. This does not stop a shell.

The plugin compares the paths itself, because that must go on while the bridge is down.
"""

from pathlib import Path

from wellkept.config import Config, config_path, vault_path
from wellkept.locales import _

# Each of DSH's file tools, and its argument that names a file or a folder.
FILE_TOOLS = {
    "read": "file_path",
    "read_image": "file_path",
    "write": "file_path",
    "edit": "file_path",
    "str_replace_editor": "path",
    "glob": "path",
    "grep": "path",
}
# Each tool that walks a folder, and the list in its result that names the files found.
SEARCH_TOOLS = {"glob": "paths", "grep": "matches"}
READS_OR_EDITS = [*(name for name in FILE_TOOLS if name not in SEARCH_TOOLS), "bash", "pwsh"]


def guarded(home: Path, config: Config) -> dict[str, object]:
    """The guard's settings. It refuses paths inside `folders`, and paths that start with `prefixes`."""
    return {
        "folders": [str(vault_path(home, config)), str(config_path(home).parent)],
        "prefixes": [str(home / Path(config.db_path).expanduser())] if config.db_path else [],
        "fileTools": FILE_TOOLS,
        "searchTools": SEARCH_TOOLS,
        "refusal": _(
            "This path belongs to the user's long-term memory, which file tools may not read or"
            " change. Use the memory tools (memory_search, memory_get, memory_save) instead."
        ),
    }
