import json
import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.formats import sources
from tests.formats.sources import places, read, texts, write
from tests.platforms import needs_links, not_on_windows
from wellkept.errors import WellkeptError
from wellkept.formats import catalogue, source

reusing_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)


@not_on_windows("it has no pipes among its files")
def test_links_and_pipes_in_a_folder_are_named_and_not_followed(tmp_path):
    outside = write(tmp_path / "private/diary.md", "Outside")
    folder = write(tmp_path / "notes/a.md", "Inside").parent
    (folder / "file.md").symlink_to(outside)
    (folder / "folder").symlink_to(outside.parent)
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.md")
    reading = read(folder)
    assert texts(reading) == ["Inside"]
    assert sorted(problem.path for problem in reading.problems) == ["file.md", "folder", "loop", "pipe.md"]


@needs_links
def test_a_vaults_own_folders_may_not_be_links(tmp_path):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/global").symlink_to(write(tmp_path / "private/diary.md", "Outside").parent)
    reading = read(tmp_path / "vault")
    assert (reading.candidates, places(reading.problems)) == ([], [("global", None)])


@needs_links
def test_a_named_link_may_lead_only_to_its_like_beside_it(tmp_path, workspace):
    (workspace / "CLAUDE.md").symlink_to(write(workspace / "AGENTS.md", "Inside"))
    assert texts(read(workspace / "CLAUDE.md")) == ["Inside"]
    for name, target in (("a.md", tmp_path / "private.md"), ("b.md", workspace / ".env")):
        (workspace / name).symlink_to(write(target, "Private"))
        with pytest.raises(WellkeptError, match="It is a link to"):
            read(workspace / name)


@not_on_windows("it has no pipes among its files")
def test_a_pipe_as_the_source_is_refused(tmp_path):
    os.mkfifo(tmp_path / "memory.json")
    with pytest.raises(WellkeptError, match="not an ordinary file"):
        read(tmp_path / "memory.json")


@pytest.mark.parametrize("name", ["big.json", "CLAUDE.md"])
def test_a_huge_file_is_refused_by_its_size(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(source.MAX_DATA_BYTES + 1)
    with pytest.raises(WellkeptError, match="the limit is"):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b"[" * 2_000_000 + b"]" * 2_000_000, "nested too deeply"),
        ("a.json", b"[" + b"{}," * source.MAX_RECORDS + b"{}]", "more than 200000 records"),
        ("a.json", b'{"other": 1}', "not recognised"),
        ("a.json", b'{"schema": "wellkept-export-v9"}', "`schema` is not"),
        ("a.json", b"", "empty"),
        ("CLAUDE.md", b"@a.md " * 1001, "more than 1000 includes"),
        ("a.png", b"PNG", "not recognised"),
        ("a.zip", b"PK\x03\x04", "no readable memories.json"),
        ("CLAUDE.md", "一\n二".encode("gbk"), "not UTF-8"),
    ],
    ids=range(9),
)
def test_an_unusable_source_names_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(WellkeptError, match=cause):
        read(tmp_path / name)


def test_deep_folders_and_alias_bombs_cost_nothing(tmp_path):
    write(tmp_path.joinpath("n", *"d" * 40, "deep.md"), "Deep")
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
    write(tmp_path / "n/bomb.md", f"---\na0: &a0 [x]\n{levels}tags: *a30\n---\nBody")
    reading = read(tmp_path / "n")
    assert texts(reading)[0].startswith("Body\n\na0: &a0 [x]") and len(texts(reading)[0]) < 3000
    assert "folders deep" in reading.problems[0].reason


def check_outcome(given_source, format=None):
    """Reading ends in usable drafts and named problems, or in our own error."""
    with suppress(WellkeptError):
        reading = read(given_source, format)
        assert all(text and text == text.strip() for text in texts(reading))
        assert all(problem.path and problem.reason for problem in reading.problems)


PIECES = [
    b"\n",
    b"---\n",
    b"\n\xc2\xa7\n",
    b"- ",
    b"# ",
    b"```",
    b"<!--",
    b"[",
    b"{",
    b'"',
    b":",
    b"\0",
    b"\xff",
]
PIECES += [b"null", b"1e999", b"\\ud800", b"@a.md", b"[a](%00)", b"[[", b"\t", b"\xe2\x80\xa8", b"-1"]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES)), min_size=1, max_size=4
)


@pytest.mark.parametrize("make", [row[0] for row in sources.EVERY_FORMAT])
def test_damaged_sources_never_crash_a_reader(tmp_path, make):
    whole = make(tmp_path / "source")
    files = {path: path.read_bytes() for path in [whole, *whole.rglob("*")] if path.is_file()}

    @reusing_folder
    @given(EDITS)
    def damage(edits):
        for path, data in files.items():
            for share, length, piece in edits:
                at = int(len(data) * share)
                data = data[:at] + piece + data[at + length :]
            path.write_bytes(data)
        check_outcome(whole)

    damage()


KEYS = ["memory", "content", "metadata", "text", "id", "track", "scope", "tags", "createdAt", "created_at"]
KEYS += ["type", "name", "observations", "version", "archivedAt", "state", "categories", "workspace_key"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.parametrize("format", [format.name for format in catalogue.FORMATS])
@reusing_folder
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2))
def test_odd_values_never_crash_a_reader(format, odd):
    record = (
        sources.memento_entry(1, "A", memory="A", name="A", type="entity", createdAt=None, updatedAt=None)
        | odd
    )
    schema = "wellkept-export-v1" if format == "wellkept" else "memory-export-v1"
    check_outcome(json.dumps({**record, "schema": schema, "entries": [record], "results": [record]}), format)
