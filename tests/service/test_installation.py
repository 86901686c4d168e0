"""The command that adds an extra fits the installer, and never asks an index for wellkept."""

import json
import sys

import pytest

from wellkept.errors import WellkeptError
from wellkept.rules.commands import shell_line
from wellkept.service import installation

GIT = {"url": "https://example.com/wellkept", "vcs_info": {"vcs": "git", "requested_revision": "v1"}}


@pytest.fixture
def advice(tmp_path, monkeypatch):
    """What a person who lacks [semantic] is told, given the installer's own file and its record."""

    def run(mark, origin, modules=("deepseek_harness",)):
        record = tmp_path / "wellkept-1.dist-info"
        record.mkdir()
        (record / "METADATA").write_bytes(b"Name: wellkept\nVersion: 1\n")
        (record / "direct_url.json").write_text(json.dumps(origin), encoding="utf-8")
        (tmp_path / mark).touch()
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(sys, "prefix", str(tmp_path))
        monkeypatch.setattr(installation, "find_spec", lambda name: name in modules)
        with pytest.raises(WellkeptError) as raised:
            installation.require_extra("semantic")
        assert raised.value.code == "MISSING_EXTRA"
        return raised.value.message

    return run


@pytest.mark.parametrize(
    ("mark", "installer"),
    [
        ("uv-receipt.toml", ["uv", "tool", "install"]),
        ("pipx_metadata.json", ["pipx", "install", "--force"]),
        ("pyvenv.cfg", ["uv", "pip", "install", "--python", sys.executable]),
    ],
)
def test_it_names_the_installer_the_source_and_the_present_extras(advice, mark, installer):
    requirement = "wellkept[dsh,semantic] @ git+https://example.com/wellkept@v1"
    assert advice(mark, GIT).endswith(shell_line(*installer, requirement))


def test_an_editable_clone_stays_editable(advice, tmp_path):
    (clone := tmp_path / "我的 clone").mkdir()
    said = advice("pyvenv.cfg", {"url": clone.as_uri(), "dir_info": {"editable": True}}, ["pip"])
    assert said.endswith(
        shell_line(sys.executable, "-m", "pip", "install", "--editable", f"{clone}[semantic]")
    )


@pytest.mark.parametrize("origin", [{}, {"url": "file:///gone/wellkept.whl"}])
def test_without_a_source_it_asks_for_a_clone(advice, origin):
    line = shell_line("uv", "tool", "install", ".[dsh,semantic]")
    assert advice("uv-receipt.toml", origin).endswith(f"in a clone of wellkept: {line}")
