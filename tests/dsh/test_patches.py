"""Editing a user's patch file, however it is laid out."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.setup.patches import Script, compose, read_patch, with_row_disabled, without_our_rows

OURS = {"id": "memento", "disabled": True, "disabledBy": "wellkept"}
ROWS = [
    "- id: tools\n  config: {mode: off}  # 说明\n",
    "- id: hmr\n  disabled: !!js ctx.get('x') ?? false\n",
    "- insert:\n    - id: mine\n      name: ./mine.js\n",
    "- id: persona\n  config:\n    text: |\n      Be brief 🙂\n      - really\n",
    "- {id: timer}\n\n# a comment between rows\n",
]
WHOLE_FILES = [
    "[]\n",
    "[]  # none yet\n",
    '[{"id": "a"}]\n',
    "[\n  {id: a},  # why\n  {id: b},\n]\n",
    "---\n- id: a\n...\n",
]


@st.composite
def patch_files(draw):
    rows = "".join(draw(st.lists(st.sampled_from(ROWS), min_size=1, max_size=4)))
    indented = "".join(f"  {line}" for line in rows.splitlines(keepends=True))
    text = draw(st.sampled_from([rows, indented, *WHOLE_FILES]))
    text = (
        draw(st.sampled_from(["", "# mine - all mine\n"]))
        + text
        + draw(st.sampled_from(["", "# end\n", "# end"]))
    )
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@given(
    patch_files(), st.lists(st.sampled_from(["memento", "memory-lite", "a: b, #c"]), min_size=1, max_size=2)
)
def test_disabling_adds_rows_and_enabling_restores_every_byte(text, ids):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cordis.patch.yml")
        path.write_bytes(text.encode())
        before = read_patch(path)
        for row_id in ids:
            path.write_bytes(with_row_disabled(path, row_id))
        assert read_patch(path) == [*before, *({**OURS, "id": row_id} for row_id in ids)]
        assert without_our_rows(path) == text.encode()


def test_our_row_is_found_after_another_program_has_reformatted_it(tmp_path):
    path = tmp_path / "cordis.patch.yml"
    path.write_bytes(b"- id: memento\n  disabled: true\n  disabledBy: wellkept\n# mine\n- id: later\n")
    assert without_our_rows(path) == b"# mine\n- id: later\n"


def test_rows_are_read_in_dshs_dialect(tmp_path):
    path = tmp_path / "cordis.patch.yml"
    path.write_text(ROWS[0] + ROWS[1], encoding="utf-8")
    tools, hmr = read_patch(path)
    assert tools["config"] == {"mode": "off"}
    assert isinstance(hmr["disabled"], Script)


@pytest.mark.parametrize("data", [b"[]\n- id: a\n", b"id: a\n", b"# only a comment\n", b"- \xff\n", b"- a\n"])
def test_a_patch_that_dsh_could_not_use_is_named(tmp_path, data):
    path = tmp_path / "cordis.patch.yml"
    path.write_bytes(data)
    with pytest.raises(WellkeptError, match=r"cordis\.patch\.yml"):
        read_patch(path)


def test_a_later_patch_replaces_whole_keys_unless_it_names_another_plugin():
    group = {"id": "g", "group": True, "config": [{"id": "a", "name": "x", "config": {"k": 1}}]}
    patches = [
        {"insert": [group]},
        {"id": "a", "config": {"j": 2}},
        {"id": "a", "name": "y", "disabled": True},
    ]
    assert compose(patches)[1] == {"id": "a", "name": "x", "config": {"j": 2}}
