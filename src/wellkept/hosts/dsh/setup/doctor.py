"""The doctor's checks of DSH. DSH itself only warns on standard error when a plugin does not load."""

import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from wellkept.config import Config, config_path, load_config, vault_path
from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.setup import executables
from wellkept.hosts.dsh.setup.bundles import PLUGIN, RUNTIME, WEB_FIX, is_current
from wellkept.hosts.dsh.setup.conflicts import active_in
from wellkept.hosts.dsh.setup.patches import Script, read_patch
from wellkept.hosts.dsh.setup.profiles import DESKTOP, Profile, existing_profiles
from wellkept.hosts.settings import trial
from wellkept.locales import _
from wellkept.rules.commands import shell_line
from wellkept.service.doctor.findings import Finding, action, fine, note


class _Runtime(Struct, frozen=True):
    command: Annotated[tuple[str, ...], Meta(min_length=1)]


def check_dsh(home: Path, config: Config | None) -> Iterator[Finding]:
    """Check every profile. `config` is the command line's, or None if its file is broken."""
    try:
        profiles = existing_profiles(home)
    except WellkeptError as error:
        yield action("plugin", error.message, _("Give yourself access to it."))
        return
    checks = _Checks(config)
    yield from checks.find_dsh()
    for profile in profiles:
        try:
            yield from checks.profile(profile)
        except (WellkeptError, OSError) as error:
            mend = _("Correct that, then run: {command}").format(command=_install(profile))
            yield action("plugin", _("Profile {name}: {problem}"), mend, name=profile.name, problem=error)


class _Checks:
    """Remembers the slow answers that several profiles share."""

    def __init__(self, config: Config | None) -> None:
        self._config = config
        self._dsh: str | None = None
        self._version = ""
        self._needs_web_fix = cache(executables.needs_web_fix)
        self._bridge_fault = cache(_bridge_fault)

    def find_dsh(self) -> Iterator[Finding]:
        dsh = executables.find_dsh()
        if dsh is None:
            yield note("version", _("No `dsh` command was found, so its version was not checked."))
            return
        try:
            self._dsh, self._version = dsh, executables.version_of(dsh)
        except WellkeptError as error:
            yield action("version", error.message, _("Install DSH again."))

    def profile(self, profile: Profile) -> Iterator[Finding]:
        row = next((row for row in profile.rows() if row.get("id") == PLUGIN), None)
        package = profile.package(PLUGIN)
        name = profile.name
        if row is None or package is None:
            yield _reinstall("plugin", _("Profile {name} does not have the plugin."), profile)
            return
        if row.get("disabled") is True:
            mend = _edit_row(profile, _("Remove `disabled` from the `wellkept` row in {path}."))
            yield action("plugin", _("The plugin is disabled in profile {name}."), mend, name=name)
            return
        findings = [
            *self._files(profile, package),
            *self._acceptance(profile, package),
            *self._bridge(profile, package),
            *self._settings(profile, row.get("config")),
            *self._web(profile),
        ]
        if not any(finding.level == "action" for finding in findings):
            yield fine("plugin", _("Profile {name} has the plugin, and its bridge starts."), name=name)
        yield from findings

    def _files(self, profile: Profile, package: Path) -> Iterator[Finding]:
        if not is_current(package):
            message = _("The plugin in profile {name} is damaged, or from another version of wellkept.")
            yield _reinstall("plugin", message, profile)
        for conflict in active_in(profile):
            message = _("{plugin} collides with wellkept in profile {name}.")
            yield _reinstall("collision", message, profile, "--yes", plugin=conflict.package)

    def _acceptance(self, profile: Profile, package: Path) -> Iterator[Finding]:
        if profile.name == DESKTOP:
            message = _("Only DSH Desktop knows its version. Its Plugins page shows whether wellkept loads.")
            yield note("version", message)
        elif self._dsh and executables.accepts(self._dsh, package, profile):
            message = _("DSH {version} accepts the plugin in profile {name}.")
            yield fine("version", message.format(version=self._version, name=profile.name))
        elif self._dsh:
            message = _("DSH {version} does not accept the plugin in profile {name}, and starts without it.")
            mend = _("Upgrade wellkept or DSH, whichever is older, then run: {command}")
            mend = mend.format(command=_install(profile))
            yield action("version", message, mend, version=self._version, name=profile.name)

    def _bridge(self, profile: Profile, package: Path) -> Iterator[Finding]:
        try:
            fault = self._bridge_fault(_bridge_command(package))
        except msgspec.DecodeError as error:
            fault = f"{package / RUNTIME}: {error}"
        if fault:
            message = _("The bridge of profile {name} does not start: {cause}")
            yield _reinstall("bridge", message, profile, cause=fault)

    def _settings(self, profile: Profile, overrides: Any) -> Iterator[Finding]:
        if self._config is None or not overrides:
            return
        if _is_computed(overrides):
            message = _("Profile {name} computes wellkept's settings with `!!js`, so they were not checked.")
            yield note("settings", message.format(name=profile.name))
            return
        try:
            config = load_config(profile.home, overrides, _("profile {name}").format(name=profile.name))
        except WellkeptError as error:
            mend = _edit_row(profile, _("Correct the `wellkept` row in {path}."))
            yield action("settings", error.message, mend)
            return
        home, both = profile.home, (config, self._config)
        theirs, ours = (vault_path(home, each).resolve() for each in both)
        ledgers = {(home / Path(each.db_path).expanduser()).resolve() for each in both}
        move = _("Move `{key}` from the `wellkept` row in {path} to {file}.")
        if theirs != ours:
            message = _("Profile {name} uses the vault {theirs}, but the command line uses {ours}.")
            mend = _edit_row(profile, move, key="vaultPath", file=config_path(home))
            yield action("vault", message, mend, name=profile.name, theirs=theirs, ours=ours)
        elif len(ledgers) > 1:
            message = _("Profile {name} uses another ledger than the command line, so their inboxes differ.")
            mend = _edit_row(profile, move, key="dbPath", file=config_path(home))
            yield action("vault", message, mend, name=profile.name)
        if not config.enabled:
            yield note("settings", _("Profile {name} sets `enabled: false`.").format(name=profile.name))

    def _web(self, profile: Profile) -> Iterator[Finding]:
        is_repaired = WEB_FIX in profile.bundles() and profile.package(WEB_FIX)
        if self._dsh and profile.serves_web() and not is_repaired and self._needs_web_fix(self._dsh):
            message = _("This DSH build cannot open the web page of profile {name} without a repair.")
            yield _reinstall("web", message, profile)


def _bridge_command(package: Path) -> tuple[str, ...]:
    if not (package / RUNTIME).exists():
        return ("wellkept", "bridge")
    return msgspec.json.decode((package / RUNTIME).read_bytes(), type=_Runtime).command


def _bridge_fault(command: tuple[str, ...]) -> str | None:
    """With no input, a working bridge starts and exits at once, without opening the store."""
    with TemporaryDirectory(prefix="wellkept-") as folder:
        try:
            ended = executables.run_unattended(command, folder)
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
    return trial.cause(ended.stderr, ended.returncode) if ended.returncode else None


def _is_computed(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return any(map(_is_computed, value)) if isinstance(value, list) else isinstance(value, Script)


def _reinstall(check: str, message: str, profile: Profile, *flags: str, **names: object) -> Finding:
    return action(check, message, _install(profile, *flags), name=profile.name, **names)


def _install(profile: Profile, *flags: str) -> str:
    return shell_line("wellkept", "install", "dsh", "--profile", profile.name, *flags)


def _edit_row(profile: Profile, sentence: str, **names: object) -> str:
    own, shared = profile.patch_paths
    in_shared = any(row.get("id") == PLUGIN for row in read_patch(shared))
    return sentence.format(path=shared if in_shared else own, **names)
