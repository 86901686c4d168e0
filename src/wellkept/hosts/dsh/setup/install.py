"""Putting the plugin into DSH's profiles and taking it out, with neither Node nor pnpm."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from wellkept.config import Config, config_path, load_config
from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.guard import guarded
from wellkept.hosts.dsh.setup import conflicts, executables
from wellkept.hosts.dsh.setup.bundles import GUARD, PLUGIN, RUNTIME, SOURCES, WEB_FIX, read_files
from wellkept.hosts.dsh.setup.patches import PATCH
from wellkept.hosts.dsh.setup.profiles import Profile, existing_profiles, named_profile, shared_packages
from wellkept.hosts.host import Consent
from wellkept.locales import _, listed, sentences
from wellkept.rules.commands import own_command
from wellkept.service.host_files import is_link, remove, rewrite
from wellkept.service.installation import how_to_add


def is_present(home: Path) -> bool:
    """The home alone proves nothing, because wellkept keeps its own files there."""
    return any(home.glob("profiles/*/package.json")) or executables.find_dsh() is not None


def is_connected(home: Path) -> bool:
    """Whether the plugin's files are there, or a profile asks for them, even in a broken manifest."""
    manifests = (path.read_bytes() for path in home.glob("profiles/*/package.json"))
    return (shared_packages(home) / PLUGIN).exists() or any(
        f'"{PLUGIN}"'.encode() in each for each in manifests
    )


def connected_profiles(home: Path) -> list[str]:
    return [profile.name for profile in existing_profiles(home) if PLUGIN in profile.bundles()]


def places(home: Path, profiles: Sequence[str]) -> list[Path]:
    return [shared_packages(home) / PLUGIN, *(each.manifest_path for each in _readable(home, profiles))]


def install(home: Path, profiles: Sequence[str] = (), may_disable: Consent | None = None) -> list[str]:
    chosen = _readable(home, profiles)
    first_time = not (shared_packages(home) / PLUGIN).exists()
    refreshed = _copy_package(home, PLUGIN)
    _write_guard(home)
    lines = []
    for profile in chosen:
        if not profile.exists():
            profile.create()
        changed = _switch_on(profile, PLUGIN) or refreshed
        line = _("Installed in profile {name}.") if changed else _("Already installed in profile {name}.")
        lines.append(line.format(name=profile.name))
    dsh = executables.find_dsh()
    lines += _mend_web(chosen, dsh) if dsh else []
    lines += _settle_conflicts(chosen, may_disable)
    privacy = _(
        "Privacy: DSH sends the prompt, which holds your memory, and by default its session log"
        " to your model provider."
    )
    lines += [*([privacy] if first_time else []), _("Restart DSH if it is running.")]
    if any(profile.name == "web" for profile in chosen):
        lines.append(_how_to_start(home, dsh))
    return lines


def uninstall(home: Path, profiles: Sequence[str] = ()) -> list[str]:
    """Undo `install`, or `dsh plugin add`. Memory, settings and sessions stay."""
    chosen = list(filter(Profile.exists, _chosen(home, profiles)))
    lines = []
    for profile in chosen:
        profile.bundles()  # a broken file stops us before anything has changed
    patches = [profile.patch_paths[0] for profile in chosen]
    others = [profile for profile in existing_profiles(home) if profile not in chosen]
    still_used = {bundle for profile in others for bundle in profile.bundles()}
    for path in patches if PLUGIN in still_used else [*patches, home / PATCH]:
        for row_id in conflicts.enable_again(path):
            lines.append(_("Enabled {row} again in {path}.").format(row=row_id, path=path))
    for profile in chosen:
        if _switch_off(profile, PLUGIN):
            lines.append(_("Removed from profile {name}.").format(name=profile.name))
        if _switch_off(profile, WEB_FIX):
            lines.append(_("Removed the web repair from profile {name}.").format(name=profile.name))
    for package in SOURCES.keys() - still_used:
        remove(shared_packages(home) / package)
    if not lines:
        return [_("wellkept was not installed there, so nothing changed.")]
    return [*lines, _("Your memory, settings and sessions are kept. Restart DSH if it is running.")]


def _chosen(home: Path, names: Sequence[str]) -> list[Profile]:
    """The named profiles, or else every existing one and `web`."""
    names = names or sorted({"web", *(profile.name for profile in existing_profiles(home))})
    return [named_profile(home, name) for name in dict.fromkeys(names)]


def _readable(home: Path, names: Sequence[str]) -> list[Profile]:
    """The chosen profiles. A broken file in one stops us before anything has changed."""
    chosen = _chosen(home, names)
    for profile in filter(Profile.exists, chosen):
        profile.rows()
    return chosen


def _copy_package(home: Path, name: str) -> bool:
    """False if the copy was up to date."""
    target = shared_packages(home) / name
    if is_link(target):
        remove(target)
    files = read_files(SOURCES[name])
    if name == PLUGIN:
        files[Path(RUNTIME)] = json.dumps({"command": own_command("bridge")}).encode("utf-8")
    stale = read_files(target).keys() - files.keys() - {Path(GUARD)}
    for path in stale:
        (target / path).unlink()
    written = [rewrite(target / path, data) for path, data in files.items()]
    return any(written) or bool(stale)


def _write_guard(home: Path) -> None:
    config = Config()
    with suppress(WellkeptError):  # bad settings are the doctor's to report
        config = load_config(home)
    rewrite(shared_packages(home) / PLUGIN / GUARD, json.dumps(guarded(home, config)).encode())


def _switch_on(profile: Profile, name: str) -> bool:
    # A copy from `dsh plugin add` would hide ours, which knows where Python is.
    own = profile.folder / "node_modules" / name
    if own.resolve() != (shared_packages(profile.home) / name).resolve():
        remove(own)
    return profile.add_bundle(name)


def _switch_off(profile: Profile, name: str) -> bool:
    removed = profile.remove_bundle(name)
    remove(profile.folder / "node_modules" / name)
    return removed


def _mend_web(profiles: list[Profile], dsh: str) -> Iterator[str]:
    served = [profile for profile in profiles if profile.serves_web()]
    try:
        needed = bool(served) and executables.needs_web_fix(dsh)
    except WellkeptError as error:
        yield error.message
        return
    for profile in served:
        if not needed:
            _switch_off(profile, WEB_FIX)
            continue
        _copy_package(profile.home, WEB_FIX)
        if _switch_on(profile, WEB_FIX):
            line = _("This DSH build cannot open its web page as shipped. Repaired that in profile {name}.")
            yield line.format(name=profile.name)


def _settle_conflicts(profiles: list[Profile], may_disable: Consent | None) -> Iterator[str]:
    found = [(profile, conflict) for profile in profiles for conflict in conflicts.active_in(profile)]
    for package in sorted({conflict.package for _profile, conflict in found}):
        clashes = [(profile, conflict) for profile, conflict in found if conflict.package == package]
        names = sorted({profile.name for profile, _conflict in clashes})
        if may_disable and may_disable(package, names):
            for profile, conflict in clashes:
                if conflict in conflicts.active_in(profile):  # one row in the home's patch settles them all
                    yield _disable(profile, conflict)
        else:
            yield _(
                "{plugin} is still on in: {profiles}. Its names collide with wellkept's, so one of the two"
                " will not load. To disable it, run this command again with --yes."
            ).format(plugin=package, profiles=listed(names))
    for path in sorted({str(conflict.vault_path) for _profile, conflict in found if conflict.vault_path}):
        line = _("dsh-memory-lite keeps its vault at {path}. To go on using it, set `vaultPath` in {file}.")
        yield line.format(path=path, file=config_path(profiles[0].home))


def _disable(profile: Profile, conflict: conflicts.Conflict) -> str:
    if conflict.row_id is None:
        line = _("The row for {plugin} in profile {name} has no id, so only you can remove it.")
        return line.format(plugin=conflict.package, name=profile.name)
    path = conflicts.disable(profile, conflict.row_id)
    line = _(
        "Disabled {plugin} in {path}. Its data is untouched, and uninstalling wellkept enables it again."
    )
    return line.format(plugin=conflict.package, path=path)


def _how_to_start(home: Path, dsh: str | None) -> str:
    if dsh is None:
        absent = _("No `dsh` command was found. DSH Desktop needs none; wellkept's [dsh] extra brings one.")
        return sentences(absent, how_to_add("dsh"))
    return _("Start it with: {command}").format(command=executables.command_line(dsh, home, "web"))
