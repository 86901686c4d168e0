"""The help, its examples, completion and the manual agree with the parser."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from tests.cli.commands_page import PAGE, page
from tests.platforms import not_on_windows
from wellkept.cli.app import build_parser
from wellkept.cli.commands import COMMANDS

# These need only a store. The rest install, download or serve, and their own tests run them.
LOCAL = {"writing", "editing", "reading", "inbox", "review", "history", "settings"}
# What sh, cmd and PowerShell all read alike. They differ on single quotes, `<`, `#`, commas, variables and
# backslashes. A leading `~` is expanded by sh and otherwise by wellkept.
WORD = r'[\w~./:=-][\w~./:=@-]*|"[^"$`%!\\“”„]+"'
PORTABLE = re.compile(rf"wellkept( ({WORD}))*( > [\w.]+)?")


def examples(name):
    return build_parser([name])._subparsers._group_actions[0].choices[name].get_default("declared").examples


def words_of(example):
    """The words after `wellkept`, up to a redirection or a comment."""
    words = shlex.split(example, comments=True)
    words = words[words.index("wellkept") + 1 :]
    return words[: next((at for at, word in enumerate(words) if word in "<>|"), None)]


def test_the_manual_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == page(), "run: python -m tests.cli.commands_page"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_examples_that_parse(wellkept, name):
    shown = wellkept(name, "--help").out
    assert examples(name)
    for example in examples(name):
        assert example in shown
        assert build_parser([name]).parse_args(words_of(example)).command == name


def test_every_example_means_the_same_in_each_shell():
    shown = [
        *build_parser([]).epilog.splitlines()[1:],
        *(line for name in COMMANDS for line in examples(name)),
    ]
    for readme in PAGE.parents[1].glob("README*.md"):
        pieces = readme.read_text(encoding="utf-8").split("`")
        shown += re.findall(r"(?m)^wellkept .*", "\n".join(pieces[1::2]))
    assert [line for line in shown if not PORTABLE.fullmatch(line.strip())] == []


@pytest.mark.parametrize("name", [name for name, (module, _summary) in COMMANDS.items() if module in LOCAL])
def test_examples_run(wellkept, propose, editor, name):
    ids = {
        "3f2a9c1e": wellkept("save", "--title", "Releases", "Release from main.", "--json").json["id"],
        "7be04d55": wellkept("add", "Prefers pnpm", "--json").json["id"],
        "a1c07b92": wellkept("add", "Likes tea", "--json").json["id"],
    }
    wellkept("add", "Indents with tabs")
    wellkept("add", "Lives in Lisbon", "--scope", "global")
    wellkept("forget", ids["a1c07b92"])
    ids["5d1e8f30"] = propose("Deploys on Mondays")
    editor(("main", "trunk"))
    for example in examples(name):
        ran = wellkept(*(ids.get(word, word) for word in words_of(example)), stdin="s\n")
        assert ran.out, example


@not_on_windows("it has no bash")
def test_bash_completes_commands_flags_and_values(wellkept, tmp_path):
    script = tmp_path / "completion.bash"
    script.write_text(wellkept("completion", "bash").out, encoding="utf-8", newline="\n")

    def complete(*words):
        call = 'source "$1"; shift; COMP_WORDS=(wellkept "$@"); COMP_CWORD=$#; _shtab_wellkept; '
        call += 'echo "${COMPREPLY[@]}"'
        line = [shutil.which("bash"), "--norc", "-c", call, "bash", os.fspath(script), *words]
        return set(subprocess.run(line, capture_output=True, encoding="utf-8", check=True).stdout.split())

    assert complete("re") == {"repair", "restore", "review"}
    assert complete("purge", "--y") == {"--yes"}
    assert complete("add", "--track", "") == {"user", "agent"}
