"""The manual is checked against the code, and its examples run."""

import json
import re
import tomllib
from pathlib import Path
from typing import get_args

import msgspec
import pytest
import yaml

from tests import walkthrough
from tests.cli.conftest import wellkept  # noqa: F401
from tests.platforms import not_on_windows
from wellkept import Memory
from wellkept.config import Config, config_path, load_config
from wellkept.errors import Code
from wellkept.rules.markdown import documents

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}


def blocks(language, page):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def flattened(settings, prefix=""):
    for key, value in settings.items():
        if isinstance(value, dict) and value:
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@not_on_windows("the pages show POSIX paths")
@pytest.mark.parametrize("page", walkthrough.PAGES, ids=lambda page: page.name)
def test_the_walkthrough_shows_what_really_happens(page, tmp_path):
    played = walkthrough.played(page, tmp_path)
    assert page.read_text(encoding="utf-8") == played, "run: python -m tests.walkthrough"


def test_every_setting_is_documented_with_its_default():
    table = PAGES["docs/configuration.md"].partition("## Keys")[2].partition("## Sources")[0]
    documented = dict(re.findall(r"^\| `(\S+)` \| `?(.*?)`? \|", table, re.MULTILINE))
    defaults = {
        key: value if value and isinstance(value, str) else msgspec.json.encode(value).decode()
        for key, value in flattened(msgspec.to_builtins(Config()))
    }
    assert documented == defaults | {"tools": "all seven"}


def test_every_error_code_and_method_in_the_library_page_is_real():
    page = PAGES["docs/api.md"]
    assert set(re.findall(r"`([A-Z]+_[A-Z_]+)`", page)) == set(get_args(Code))
    python = page.partition("## DSH plugins")[0]
    assert [name for name in re.findall(r"`(\w+)\(", python) if not hasattr(Memory, name)] == []


@pytest.mark.parametrize("example", blocks("python", "docs/api.md"))
def test_the_python_examples_run(example, workspace, home, monkeypatch):
    monkeypatch.chdir(workspace)
    exec(example, {})
    assert list(home.rglob("*.md"))


@pytest.mark.parametrize("page", ["docs/configuration.md", "docs/consent.md"])
def test_the_example_settings_load(page, home):
    config_path(home).parent.mkdir(parents=True)
    config_path(home).write_text(blocks("yaml", page)[0], encoding="utf-8")
    assert load_config(home).write_policies["agent/workspace"] == "auto"


def test_the_example_file_is_what_we_write():
    [example] = blocks("markdown", "docs/vault.md")
    entry = documents.parse(example, ".archive/example.md", 0)
    assert documents.render(msgspec.structs.replace(entry, archived_at=None)) == example


def test_the_example_snapshot_is_what_a_session_gets(agent):
    agent.add("Prefers tabs")
    note = agent.save("Releases", "Tag from main only.", tags=["process"])
    assert blocks("text", "docs/reaching.md") == [agent.snapshot().replace(note.short_id, "19566d0e") + "\n"]


def test_the_recommended_settings_are_those_that_install_adds(wellkept, home):  # noqa: F811
    wellkept("install", "codex", "--recommended")
    shown = blocks("yaml", "docs/configuration.md")[1]
    assert yaml.safe_load(shown) == yaml.safe_load(config_path(home).read_text(encoding="utf-8"))


def test_the_packages_and_the_changelog_have_one_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    for folder in (ROOT, ROOT / "src/wellkept/hosts/dsh/plugin"):
        assert json.loads((folder / "package.json").read_bytes())["version"] == version
    assert PAGES["CHANGELOG.md"].startswith(f"# Changelog\n\n## {version}\n")


def without_blocks(text):
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)


def anchors(file):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", without_blocks(file.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", without_blocks(PAGES[page]))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_source_files_that_the_architecture_page_names_exist():
    source = ROOT / "src" / "wellkept"
    names = re.findall(r"`((?!src/|tests/)[\w/]+(?:\.py|/))`", PAGES["docs/architecture.md"])
    assert names
    assert [name for name in names if not any(source.rglob(name.rstrip("/")))] == []


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_readme_names_every_page(readme):
    assert [page for page in PAGES if page.startswith("docs/") and f"({page})" not in PAGES[readme]] == []
