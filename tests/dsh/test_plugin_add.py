"""`dsh plugin add`, with the real DSH and pnpm and a git URL on this disk."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.dsh.harness import Harness
from tests.dsh.homes import files_in, real_dsh, wellkept
from tests.dsh.plugin.driving import sdk
from wellkept.config import Config
from wellkept.hosts.dsh.setup.bundles import PLUGIN, SOURCES
from wellkept.hosts.dsh.setup.doctor import check_dsh
from wellkept.hosts.dsh.setup.install import install
from wellkept.hosts.dsh.setup.profiles import Profile, shared_packages
from wellkept.hosts.known import connected_hosts

ROOT = Path(__file__).parents[2]
FOLDER = "src/wellkept/hosts/dsh/plugin"
WITH_WELLKEPT = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])


@pytest.fixture
def url(tmp_path):
    """A repository with this tree's manifest and plugin."""
    clone = tmp_path / "clone"
    shutil.copytree(ROOT / FOLDER, clone / FOLDER)
    shutil.copy(ROOT / "package.json", clone)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
        subprocess.run([*git, *words], cwd=clone, capture_output=True, check=True)
    return f"git+{clone.as_uri()}"


def plugin_add(source, profile="sdk"):
    path = os.pathsep.join([str(ROOT / "node_modules" / ".bin"), os.environ["PATH"]])
    offline = {"npm_config_offline": "true", "npm_config_update_notifier": "false"}
    done = real_dsh("plugin", "--profile", profile, "add", source, PATH=path, **offline)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def start(home, workspace, native_cache):
    """Runs one session. Returns how often it had our tool, what DSH printed, and the answer to /memory."""

    def run(path):
        with Harness(home, native_cache) as harness, sdk(harness, workspace, env={"PATH": path}) as host:
            answer = host.command(host.dsh.run("Hello").session_id, "/memory list")["text"]
            return harness.model.turns[-1].tools.count("memory_save"), host.told(), answer

    return run


def test_the_repositorys_manifest_describes_the_same_bundle_as_the_plugins():
    outer, inner = (json.loads((folder / "package.json").read_bytes()) for folder in (ROOT, ROOT / FOLDER))
    outer = json.loads(json.dumps(outer).replace(f"./{FOLDER}/", "./"))
    for key in ("name", "version", "engines"):
        assert outer[key] == inner[key]
    for key in ("dsh", "exports"):
        assert outer[key].items() <= inner[key].items()


@pytest.mark.node
def test_it_works_and_the_doctor_and_uninstall_know_it(home, url, start, monkeypatch):
    plugin_add(url)
    assert start(WITH_WELLKEPT)[:2] == (1, "")
    monkeypatch.setenv("PATH", WITH_WELLKEPT)
    assert connected_hosts(home) == ["dsh"]
    assert {finding.level for finding in check_dsh(home, Config())} == {"ok"}
    assert "Removed from profile sdk" in wellkept("uninstall").stdout
    assert not any(path.name == "wellkept" for path in (home / "profiles").rglob("*"))


@pytest.mark.node
def test_without_python_it_says_what_to_run_and_that_mends_it(home, url, start):
    plugin_add(url)
    tools, printed, answer = start(os.defpath)
    assert tools == 0 and answer in printed
    assert f"`uv tool install --reinstall {url}`" in answer and "`wellkept install dsh`" in answer
    install(home, ["sdk"])
    assert start(os.defpath)[:2] == (1, "")


@pytest.mark.node
def test_after_our_installer_it_still_loads_once(home, url, start):
    install(home, ["sdk"])
    ours = files_in(shared_packages(home))
    plugin_add(url)
    assert Profile(home, "sdk").bundles().count(PLUGIN) == 1
    assert start(WITH_WELLKEPT)[:2] == (1, "")
    assert files_in(shared_packages(home)) == ours


@pytest.mark.node
def test_our_installer_takes_over_from_a_folder_and_survives_pnpms_next_run(home, start, tmp_path):
    plugin_add(f"file:{SOURCES[PLUGIN]}")
    assert start(WITH_WELLKEPT)[:2] == (1, "")
    install(home, ["sdk"])
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "package.json").write_bytes(b'{"name": "other", "version": "1.0.0"}')
    plugin_add(f"file:{tmp_path / 'other'}")
    assert start(os.defpath)[:2] == (1, "")
    wellkept("uninstall")
    assert not any(path.name == "wellkept" for path in (home / "profiles").rglob("*"))


@pytest.mark.node
@pytest.mark.parametrize(
    ("added", "advised"),
    [
        ("github:owner/wellkept", "git+https://github.com/owner/wellkept`"),
        ("git+https://me:token@example.com/wellkept.git#v1", "git+https://example.com/wellkept.git@v1`"),
        (f"git+ssh://git@example.com/wellkept.git#path:/{FOLDER}", "git+ssh://git@example.com/wellkept.git`"),
        ("file:../wellkept", ".`"),
    ],
)
def test_pnpms_spelling_of_the_source_becomes_pythons(tmp_path, added, advised):
    copy = shutil.copytree(SOURCES[PLUGIN], tmp_path / "node_modules" / PLUGIN)
    (tmp_path / "package.json").write_text(json.dumps({"dependencies": {PLUGIN: added}}), encoding="utf-8")
    script = "import('./python.js').then((python) => console.log(python.neverStarted()))"
    assert f"uv tool install --reinstall {advised}" in subprocess.check_output(
        ["node", "-e", script], cwd=copy, text=True
    )
