"""Settings: `wellkept/config.yml`, overridden by what a front end passes in."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from wellkept.errors import WellkeptError
from wellkept.home import CACHE_SEPARATOR, cached_settings, locate, settings_cache, settings_file
from wellkept.locales import _
from wellkept.model import Policy, Scope, Track

Count = Annotated[int, Meta(ge=1, le=2**31)]
ToolName = Literal[
    "memory", "memory_recall", "memory_save", "memory_search", "memory_get", "memory_list", "memory_forget"
]
HostName = Literal["dsh", "claude-code", "codex"]
YAML_BOOLEAN = "tag:yaml.org,2002:bool"
_NAMES = ("vaultPath", "dbPath")
SOURCE_NAME = r"[a-z0-9-]{1,64}"
_POLICY_KEY = rf"(user|agent)/(user-global|workspace)|source:{SOURCE_NAME}"


class _Section(Struct, frozen=True, forbid_unknown_fields=True, rename="camel"):
    pass


class UserBudgets(_Section, frozen=True):
    user_global: Count = 2000
    workspace: Count = 2000


class AgentBudgets(_Section, frozen=True):
    user_global: Count = 4000
    workspace: Count = 4000


class Budgets(_Section, frozen=True):
    user: UserBudgets = UserBudgets()
    agent: AgentBudgets = AgentBudgets()

    def limit(self, track: Track, scope: Scope) -> int:
        scopes = self.user if track == "user" else self.agent
        return scopes.workspace if scope == "workspace" else scopes.user_global


class Recall(_Section, frozen=True):
    history_limit_default: Count = 8
    snippet_cap: Count = 5
    snippet_chars: Count = 300
    window_days: Count = 30
    hosts: tuple[HostName, ...] = ()


class Proposals(_Section, frozen=True):
    enabled: bool = True
    max_chars: Count = 2000
    max_pending: Count = 8


class Semantic(_Section, frozen=True):
    enabled: bool = True  # takes effect once the model is on this machine
    model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Config(_Section, frozen=True):
    """docs/configuration.md explains each key."""

    enabled: bool = True
    language: Literal["en", "zh"] = "en"
    vault_path: str = ""
    db_path: str = ""
    write_policy: Policy = "ask"
    write_policies: dict[str, Policy] = {}
    honor_never: bool = True
    allow_global_scope: bool = True
    redact_secrets: bool = True
    budgets: Budgets = Budgets()
    max_file_bytes: Annotated[int, Meta(ge=1024, le=2**26)] = 65536
    workspace_identity: Literal["directory", "repository"] = "directory"
    snapshot_order: int = -50
    inject_standing: bool = True
    standing_max_items: Count = 8
    standing_budget_chars: Annotated[int, Meta(ge=200)] = 1200
    auto_save_policy: Literal["off", "hint", "review"] = "off"
    tools: tuple[ToolName, ...] = get_args(ToolName)
    max_entries_per_query: Count = 20
    command_list_limit: Count = 50
    command_audit_limit: Count = 10
    recall: Recall = Recall()
    hints: bool = True
    semantic: Semantic = Semantic()
    proposals: Proposals = Proposals()
    panel_entries_limit: Count = 200
    panel_audit_limit: Annotated[int, Meta(ge=1, le=200)] = 20
    audit_retention_days: Annotated[int, Meta(ge=0, le=100_000)] = 0


def find_home(home: str | os.PathLike[str] | None = None) -> Path:
    return Path(locate(home)).absolute()


def expand_home(path: str) -> str:
    """Windows' shells leave `~` to the program. A name that merely starts with one stays as it is."""
    return os.path.expanduser(path) if Path(path).parts[:1] == ("~",) else path  # noqa: PTH111 (it never raises)


def config_path(home: Path) -> Path:
    return Path(settings_file(home))


def exports_folder(home: Path) -> Path:
    return home / "wellkept" / "exports"


def drafts_folder(home: Path) -> Path:
    return home / "wellkept" / "drafts"


def vault_path(home: Path, config: Config) -> Path:
    return home / Path(config.vault_path or "memory-vault").expanduser()


def load_config(home: Path, overrides: Mapping[str, Any] | None = None, origin: str = "config") -> Config:
    """The file's settings under `overrides`, which errors name as `origin`."""
    saved = _read(home)
    config = validated(saved, str(config_path(home)))
    if overrides:
        validated(overrides, origin)
        config = validated(merged(saved, overrides), origin)
    return config


def boolean_or_word(_loader: object, node: Any) -> bool | str:
    """A PyYAML constructor for DSH's YAML 1.2, where `off`, `on`, `yes` and `no` are words."""
    word: str = node.value
    return {"true": True, "false": False}.get(word.lower(), word)


def _read(home: Path) -> Any:
    with suppress(ValueError, msgspec.DecodeError):  # there is no current cache, or it is torn
        return msgspec.json.decode(cached_settings(home) or b"")
    try:
        return parse_settings(config_path(home).read_bytes(), config_path(home))
    except OSError as error:
        raise _invalid(str(config_path(home)), str(error)) from None


def cache_settings(home: Path) -> None:
    """Keep what the settings file says, so that each hook need not spend 12 ms on loading PyYAML."""
    path, cache = config_path(home), Path(settings_cache(home))
    if not (cached_settings(home) or b"").endswith(b"}"):
        with suppress(OSError, ValueError, WellkeptError):
            validated(values := parse_settings(data := path.read_bytes(), path), str(path))
            cache.touch(0o600)
            cache.write_bytes(data + CACHE_SEPARATOR + msgspec.json.encode(values))


def parse_settings(data: bytes, path: Path | str) -> Any:
    """What a settings file says, not yet validated."""
    import yaml

    class Loader(yaml.SafeLoader):
        """Reads `off` as the word, as DSH's YAML 1.2 does, and refuses a repeated key."""

        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
            keys = [str(key.value) for key, _value in node.value]
            if repeated := [key for key in keys if keys.count(key) > 1]:
                raise yaml.YAMLError(_("`{key}` is set twice").format(key=repeated[0]))
            return super().construct_mapping(node, deep)

    Loader.add_constructor(YAML_BOOLEAN, boolean_or_word)
    try:
        saved = yaml.load(data, Loader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise _invalid(str(path), str(error)) from None
    return {} if saved is None else _lowered(saved)


def _lowered(values: Any) -> Any:
    """Words are known in any letter case. Paths and names keep theirs."""
    if not isinstance(values, dict):
        return values
    words = {key: word for key, word in values.items() if isinstance(word, str) and key not in _NAMES}
    lowered = {key: word.lower() for key, word in words.items()}
    if "writePolicies" in values:
        lowered["writePolicies"] = _lowered(values["writePolicies"])
    return values | lowered


def validated(values: Any, origin: str) -> Config:
    policies = values.get("writePolicies") if isinstance(values, Mapping) else None
    for key, policy in policies.items() if isinstance(policies, Mapping) else ():
        if not re.fullmatch(_POLICY_KEY, str(key)) or policy not in get_args(Policy):
            cause = _(
                "`writePolicies` maps <track>/<scope> or source:<name> to ask, auto or off; `{key}` does not"
            )
            raise _invalid(origin, cause.format(key=key))
    try:
        return msgspec.convert(values, Config) if values != {} else Config()
    except msgspec.ValidationError as error:
        raise _invalid(origin, str(error).replace("`$.", "`")) from None


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    sections = {
        key: merged(base[key], over[key])
        for key in over
        if isinstance(base.get(key), Mapping) and isinstance(over[key], Mapping)
    }
    return {**base, **over, **sections}


def _invalid(origin: str, cause: str) -> WellkeptError:
    message = _("Bad setting in {origin}: {cause}").format(origin=origin, cause=cause)
    return WellkeptError("INVALID_CONFIG", message, origin=origin)
