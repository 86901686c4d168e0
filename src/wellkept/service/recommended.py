"""The settings that suit most people. The defaults differ, because they follow the plugins we replace."""

from pathlib import Path

from wellkept.config import config_path, load_config
from wellkept.locales import N_, _
from wellkept.service import settings
from wellkept.service.host_files import rewrite

# Each key, its value, and what that does for the person.
RECOMMENDED: dict[str, tuple[str | int, str]] = {
    "workspaceIdentity": ("repository", N_("A repository's subfolders and work trees share one memory.")),
    "autoSavePolicy": ("review", N_("The agent proposes what it learns, and looks back after ten messages.")),
    "standingMaxItems": (60, N_("A session sees the titles of up to 60 notes.")),
    "standingBudgetChars": (6000, N_("Those titles may take 6,000 characters.")),
}


def unset(home: Path) -> list[str]:
    """The recommended keys that the settings file does not set. It raises if that file is invalid."""
    load_config(home)
    saved = settings.saved(home)
    return [key for key in RECOMMENDED if key not in saved]


def line(key: str) -> str:
    value, reason = RECOMMENDED[key]
    return f"{key}: {value}  # {_(reason)}"


def apply(home: Path, keys: list[str]) -> None:
    settings.change(
        home, {(key,): RECOMMENDED[key][0] for key in keys}, {key: _(RECOMMENDED[key][1]) for key in keys}
    )


def was_offered(home: Path) -> bool:
    return _marker(home).exists()


def note_offered(home: Path) -> None:
    rewrite(_marker(home), b"")


def _marker(home: Path) -> Path:
    return config_path(home).with_name("recommended-settings-offered")
