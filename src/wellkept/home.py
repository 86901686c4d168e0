"""Where wellkept keeps its things. The file hook starts here, so this imports nothing that is slow."""

# ruff: noqa: PTH111, PTH118 (pathlib takes half as long to import as Python takes to start)

import os


def locate(given: str | os.PathLike[str] | None = None) -> str:
    """The folder that locates everything: the given one, else `$DSH_HOME`, else `~/.dsh`."""
    return os.path.expanduser(given or os.environ.get("DSH_HOME", "").strip() or "~/.dsh")


def own_folder(home: str | os.PathLike[str]) -> str:
    return os.path.join(home, "wellkept")


def settings_file(home: str | os.PathLike[str]) -> str:
    return os.path.join(own_folder(home), "config.yml")
