"""DSH's profiles as they lie on disk: a manifest that lists bundles, and the user's patch over them."""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.setup.patches import PATCH, Row, compose, read_patch, unreadable
from wellkept.locales import _, listed
from wellkept.service.host_files import rewrite

DESKTOP = "desktop"
BASE = "@deepseek-ai/dsh-base"
WEB_APP = "@deepseek-ai/dsh-web-app"

# What DSH writes on a profile's first use. We cannot always run DSH to do it, as when npx starts it.
TEMPLATES = {
    "acp": [BASE, "@deepseek-ai/dsh-acp-app"],
    "headless": [BASE, "@deepseek-ai/dsh-headless"],
    "sdk": [BASE, "@deepseek-ai/dsh-sdk-app"],
    "sdk-minimal": ["@deepseek-ai/dsh-sdk-minimal"],
    "web": [BASE, WEB_APP],
}
_FIRST_FILES = {
    PATCH: b"[]\n",
    "pnpm-workspace.yaml": b"packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\n",
}


class _Bundles(Struct, frozen=True):
    bundles: list[str] = []


class _Bundle(Struct, frozen=True):
    patch: str | list[str] = []


class _DshSection(Struct, frozen=True):
    profile: _Bundles = msgspec.field(default_factory=_Bundles)
    bundle: _Bundle = msgspec.field(default_factory=_Bundle)


class _Manifest(Struct, frozen=True):
    """The parts of a package.json that we rely on."""

    dependencies: dict[str, str] = {}
    dsh: _DshSection = msgspec.field(default_factory=_DshSection)


class Profile(Struct, frozen=True):
    home: Path
    name: str

    @property
    def folder(self) -> Path:
        return self.home / "profiles" / self.name

    @property
    def manifest_path(self) -> Path:
        return self.folder / "package.json"

    @property
    def patch_paths(self) -> tuple[Path, Path]:
        """The user's patches, in the order in which DSH applies them."""
        return self.folder / PATCH, self.home / PATCH

    def exists(self) -> bool:
        return self.manifest_path.is_file()

    def bundles(self) -> list[str]:
        return _read_manifest(self.manifest_path)[1].dsh.profile.bundles

    def serves_web(self) -> bool:
        """Whether the `dsh` command serves it in a browser. Desktop brings a build of its own."""
        return self.name != DESKTOP and WEB_APP in self.bundles()

    def package(self, name: str) -> Path | None:
        """Where DSH finds a package that it does not carry itself."""
        places = (self.folder / "node_modules" / name, shared_packages(self.home) / name)
        return next((place for place in places if (place / "package.json").is_file()), None)

    def rows(self) -> list[Row]:
        """The plugins that the user has added, through bundles or patches, as DSH will configure them."""
        packages = filter(None, map(self.package, self.bundles()))
        files = [*map(_bundle_patch, packages), *map(read_patch, self.patch_paths)]
        return compose(row for rows in files for row in rows)

    def create(self, bundles: list[str] | None = None) -> None:
        for name, data in _FIRST_FILES.items():
            if not (self.folder / name).exists():
                rewrite(self.folder / name, data)
        chosen = TEMPLATES[self.name] if bundles is None else bundles
        manifest = {"name": f"dsh-profile-{self.name}", "private": True, "dependencies": {}}
        self._write({**manifest, "dsh": {"profile": {"bundles": chosen}}})

    def add_bundle(self, name: str) -> bool:
        """Switch on a shared package. False if it was on."""
        manifest, known = _read_manifest(self.manifest_path)
        # The dependency lists it on DSH's Plugins page. With `link:`, pnpm never asks a registry for it.
        manifest.setdefault("dependencies", {})[name] = f"link:../node_modules/{name}"
        if name not in known.dsh.profile.bundles:
            manifest.setdefault("dsh", {}).setdefault("profile", {}).setdefault("bundles", []).append(name)
        return self._write(manifest)

    def remove_bundle(self, name: str) -> bool:
        """False if the profile did not have it."""
        manifest, known = _read_manifest(self.manifest_path)
        bundles = known.dsh.profile.bundles
        if name not in known.dependencies and name not in bundles:
            return False
        manifest.get("dependencies", {}).pop(name, None)
        if name in bundles:
            manifest["dsh"]["profile"]["bundles"] = [kept for kept in bundles if kept != name]
        return self._write(manifest)

    def _write(self, manifest: dict[str, Any]) -> bool:
        text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
        return rewrite(self.manifest_path, text.encode("utf-8"))


def shared_packages(home: Path) -> Path:
    """Node looks here from every profile, so one copy serves them all and nothing needs a link."""
    return home / "profiles" / "node_modules"


def existing_profiles(home: Path) -> list[Profile]:
    root = home / "profiles"
    try:
        found = [Profile(home, path.name) for path in sorted(root.iterdir())] if root.exists() else []
        return [profile for profile in found if profile.name != "node_modules" and profile.exists()]
    except OSError as error:
        raise unreadable(root, error) from None


def named_profile(home: Path, name: str) -> Profile:
    """A profile that exists or that DSH would create on first use."""
    known = sorted({*TEMPLATES, *(profile.name for profile in existing_profiles(home))})
    if name in known:
        return Profile(home, name)
    if name == DESKTOP:
        message = _("DSH Desktop has no profile in {home} yet. Open it once, quit it, and try again.")
    else:
        message = _("There is no DSH profile `{name}` in {home}. Choose from: {known}.")
    raise WellkeptError("INVALID_INPUT", message.format(name=name, home=home, known=listed(known)))


def _bundle_patch(package: Path) -> list[Row]:
    try:
        declared = _read_manifest(package / "package.json")[1].dsh.bundle.patch
        names = [declared] if isinstance(declared, str) else declared
        return [row for name in names for row in read_patch(package / name)]
    except WellkeptError:  # DSH too goes on without a bundle that it cannot read
        return []


def _read_manifest(path: Path) -> tuple[dict[str, Any], _Manifest]:
    try:
        manifest = json.loads(path.read_bytes())
        return manifest, msgspec.convert(manifest, _Manifest)
    except (OSError, ValueError, RecursionError) as error:
        raise unreadable(path, error) from None
