"""`wellkept demo`, which `make run` calls."""

import os
import re

import pytest

from tests.dsh.homes import wellkept
from wellkept.hosts.dsh.demo.story import play


@pytest.mark.parametrize(
    ("language", "quotation", "fact"),
    [
        ("en", "«we use pnpm here, never npm»", "This project uses pnpm, never npm."),
        ("zh", "我们这里用 pnpm，不用 npm", "本项目使用 pnpm，不用 npm。"),
    ],
)
def test_a_correction_is_proposed_approved_and_given_to_the_next_session(
    home, workspace, tmp_path, language, quotation, fact
):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    done = wellkept("demo", "--language", language, cwd=workspace, TMPDIR=str(temporary), PATH=os.defpath)
    assert (done.returncode, done.stderr) == (0, "")
    _opening, work, proposal, approval, next_session = re.split(r"(?m)^\d\. ", done.stdout)
    assert "pnpm add" in work and fact not in work
    assert quotation in proposal and f"+ {fact}" in proposal
    assert "--yes" in approval and ".md" in approval
    assert f"- {fact}" in next_session
    assert next_session.endswith("uv tool install .\n  wellkept install\n")  # it is not on this PATH
    assert [*home.parent.iterdir(), *workspace.iterdir(), *temporary.iterdir()] == []


def test_a_refusal_leaves_the_next_session_unaware():
    said = []
    ending = play(said.append, lambda: False, "en")
    assert (ending.approved, ending.remembered) == (False, False)
    assert any("You said no" in line for line in said)
