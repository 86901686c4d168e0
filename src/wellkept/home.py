"""Where wellkept keeps its things. The file hook starts here, so this imports nothing that is slow."""

# ruff: noqa: PTH110, PTH111, PTH118, PTH123 (pathlib takes half as long to import as Python takes to start)

import os
from contextlib import suppress

CACHE_SEPARATOR = b"\0\0\0\0"


def locate(given: str | os.PathLike[str] | None = None) -> str:
    """The folder that locates everything: the given one, else `$DSH_HOME`, else `~/.dsh`."""
    return os.path.expanduser(given or os.environ.get("DSH_HOME", "").strip() or "~/.dsh")


def own_folder(home: str | os.PathLike[str]) -> str:
    return os.path.join(home, "wellkept")


def settings_file(home: str | os.PathLike[str]) -> str:
    return os.path.join(own_folder(home), "config.yml")


def settings_cache(home: str | os.PathLike[str]) -> str:
    """It holds the settings file's bytes, the separator, and what they say as JSON."""
    return os.path.join(own_folder(home), "config.cache")


def cached_settings(home: str | os.PathLike[str]) -> bytes | None:
    """The settings as JSON. None if the store has not been opened since they were last changed."""
    if not os.path.exists(settings_file(home)):
        return b"{}"
    with (
        suppress(OSError),
        open(settings_file(home), "rb") as file,
        open(settings_cache(home), "rb") as cache,
    ):
        source, _separator, parsed = cache.read().rpartition(CACHE_SEPARATOR)
        return parsed if source == file.read() else None
    return None
