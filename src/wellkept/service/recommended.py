"""The settings that suit most people. The defaults differ, for they are those of the plugins we replace."""

import json
from pathlib import Path

import yaml

from wellkept.config import config_path, load_config, parse_settings
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.service.host_files import rewrite

# Each key, its value, and what that does for the person.
RECOMMENDED: dict[str, tuple[str | int, str]] = {
    "workspaceIdentity": ("repository", N_("A repository's subfolders and work trees share one memory.")),
    "autoSavePolicy": ("review", N_("The agent proposes what it learns, and looks back after ten messages.")),
    "standingMaxItems": (60, N_("A session sees the titles of up to 60 notes.")),
    "standingBudgetChars": (6000, N_("Those titles may take 6,000 characters.")),
}


def unset(home: Path) -> list[str]:
    """The recommended keys on which the settings file is silent."""
    load_config(home)
    saved = parse_settings(_saved(home), config_path(home))
    return [key for key in RECOMMENDED if key not in saved]


def line(key: str) -> str:
    value, reason = RECOMMENDED[key]
    return f"{key}: {value}  # {_(reason)}"


def apply(home: Path, keys: list[str]) -> None:
    """All that the person has written in the file stays as it is."""
    path, data = config_path(home), _saved(home)
    saved, encoding = parse_settings(data, path), yaml.reader.Reader(data).encoding or "utf-8"
    written = _with_keys(data.decode(encoding), keys).encode(encoding)
    try:
        is_sound = parse_settings(written, path) == saved | {key: RECOMMENDED[key][0] for key in keys}
    except WellkeptError:
        is_sound = False
    if not is_sound:
        message = _("Lines cannot be added to {path} as it is laid out. Add these yourself:\n{lines}")
        raise WellkeptError("INVALID_CONFIG", message.format(path=path, lines="\n".join(map(line, keys))))
    rewrite(path, written)


def _with_keys(text: str, keys: list[str]) -> str:
    root = yaml.compose(text)
    if isinstance(root, yaml.MappingNode) and root.flow_style:  # such as JSON
        pairs = [json.dumps({key: RECOMMENDED[key][0]})[1:-1] for key in keys]
        inside = root.start_mark.index + 1
        return text[:inside] + ", ".join(pairs) + (", " if root.value else "") + text[inside:]
    newline = "\r\n" if "\r\n" in text else "\n"
    gap = "" if text.endswith("\n") or not text else newline
    return text + gap + "".join(line(key) + newline for key in keys)


def was_offered(home: Path) -> bool:
    return _marker(home).exists()


def note_offered(home: Path) -> None:
    rewrite(_marker(home), b"")


def _marker(home: Path) -> Path:
    return config_path(home).with_name("recommended-settings-offered")


def _saved(home: Path) -> bytes:
    return config_path(home).read_bytes() if config_path(home).exists() else b""
