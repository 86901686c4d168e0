"""Commands that a person is told to paste."""

import shlex
import sys

from hypothesis import given
from hypothesis import strategies as st
from pytest import MonkeyPatch

from wellkept.rules.commands import shell_line


@given(st.lists(st.text(), min_size=1))
def test_a_posix_shell_gets_the_same_words(words):
    with MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", "linux")
        line = shell_line(*words, env={"DSH_HOME": "a b"})
    assert shlex.split(line) == ["DSH_HOME=a b", *words]


def test_powershell_gets_literal_strings():
    with MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        plain = shell_line("wellkept", "import", r"C:\用户\CLAUDE.md")
        spaced = shell_line("wellkept", "import", r"C:\Tom's notes\a & b.md")
        odd = shell_line(r"C:\My Tools\dsh.exe", "$x's’", env={"DSH_HOME": r"C:\h"})
    assert plain == r"wellkept import C:\用户\CLAUDE.md"
    assert spaced == 'wellkept import "C:\\Tom\'s notes\\a & b.md"', "cmd reads this too"
    assert odd == r"""$env:DSH_HOME = 'C:\h'; & "C:\My Tools\dsh.exe" '$x''s’’'"""
