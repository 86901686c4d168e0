"""Our two DSH bundles, and their copies in a DSH home."""

from pathlib import Path

PLUGIN = "wellkept"
WEB_FIX = "wellkept-web-fix"
SOURCES = {PLUGIN: Path(__file__).parents[1] / "plugin", WEB_FIX: Path(__file__).parents[1] / "web-fix"}

# `wellkept install` adds these two files to the plugin.
RUNTIME = "runtime.json"
GUARD = "guard.json"  # the plugin keeps it up to date


def read_files(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def is_current(package: Path) -> bool:
    """Whether a copy of the plugin is this wellkept's. Two commits may share a version, so files decide."""
    nested = package / "src/wellkept/hosts/dsh/plugin"  # `dsh plugin add URL` keeps the repository's layout
    return read_files(SOURCES[PLUGIN]).items() <= read_files(nested if nested.is_dir() else package).items()
