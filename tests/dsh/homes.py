"""Arranging and inspecting a DSH home."""

import json
import os
import subprocess
import sys

from deepseek_harness_runtime import resolve_bundled_launch_args

from tests.platforms import program
from wellkept.hosts.dsh.setup.profiles import TEMPLATES, Profile

BROKEN_WEB = """
if "--dump-config-schema" in sys.argv:
    sys.exit("Cannot find package '@deepseek-ai/dsh-host-directory-picker' imported from x")
"""
RIVAL = "export function apply(ctx) { ctx.provide('memory', {}); console.error('rival is running') }"


def wellkept(*words, cwd=None, **env):
    command = [sys.executable, "-P", "-m", "wellkept", *map(str, words)]
    return _run(command, cwd, env)


def real_dsh(*words, cwd=None, **env):
    """For commands that start no profile."""
    return _run(
        [*resolve_bundled_launch_args(), *map(str, words)], cwd, {"DSH_TELEMETRY_DISABLED": "1", **env}
    )


def _run(command, cwd, env):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8", "timeout": 300}
    return subprocess.run(command, cwd=cwd, env={**os.environ, **env}, **options)


def make_profile(home, name, like=None):
    profile = Profile(home, name)
    profile.create(TEMPLATES[like or name])
    return profile


def add_rival(profile, package, row_id, config="{}"):
    """A stand-in under a rival's name, placed as `dsh plugin add` places the real one."""
    folder = profile.folder / "node_modules" / package
    folder.mkdir(parents=True)
    bundle = {"bundle": {"patch": "./cordis.patch.yml"}}
    manifest = {"name": package, "version": "1.0.0", "type": "module", "main": "index.js", "dsh": bundle}
    (folder / "package.json").write_text(json.dumps(manifest), encoding="utf-8")
    (folder / "index.js").write_text(RIVAL, encoding="utf-8")
    patch = f"- insert: [{{id: {row_id}, name: {package}, config: {config}}}]\n"
    (folder / "cordis.patch.yml").write_text(patch, encoding="utf-8")
    own = json.loads(profile.manifest_path.read_bytes())
    own["dependencies"][package] = "1.0.0"
    own["dsh"]["profile"]["bundles"].append(package)
    profile.manifest_path.write_bytes(json.dumps(own, indent=2).encode() + b"\n")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fake_dsh(folder, script):
    """A `dsh` that is a Python script, standing for a build that cannot be had here. Returns its folder."""
    program(folder, "dsh", f"if '--version' in sys.argv:\n    print('0.2.1')\n{script}")
    return str(folder)
