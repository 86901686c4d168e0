"""Writes docs/commands.md from the parser and from /memory's grammar: `python -m tests.cli.commands_page`."""

import argparse
from pathlib import Path

from wellkept.cli.app import build_parser
from wellkept.cli.commands import COMMANDS, GROUPS
from wellkept.hosts.dsh.command.verbs import VERBS

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"

INTRODUCTION = """\
# Commands

<!-- Generated. Change the command's declaration, then run: python -m tests.cli.commands_page -->

`wellkept` acts on the workspace of the current folder, and on global entries. What you type is your consent;
[consent](consent.md) explains the rest. [`/memory`](#memory-in-dsh) does the everyday part inside DSH.

- `--workspace DIR` acts on another folder, and `--json` prints JSON. Both go before or after the command.
- The exit status is 0 when done, 1 when refused or failed, 2 for a mistake in the command line.
- Results go to standard output, always in UTF-8. Reminders, progress and errors go to standard error.
  With `--json` an error is also printed as `{"error": {"code", "message", "details"}}` on standard output.
- An entry in JSON has at least `id`, `title`, `text` and `path`. `vanished` lists cited files that are
  gone. `outsideEdit` is present when `text` comes from an edit that is not approved yet.
- Terminal escapes and other hidden characters are shown as `<U+001B>`; JSON holds the exact text.
  `NO_COLOR=1` turns colour off.
- With no command, it shows how things stand and the next step.
- Any unique start of an id will do. A command that gets several ids makes one change of them. With `--json`
  it prints a list, where one id gives one record.
- The examples mean the same in sh, cmd and PowerShell.
- Put `--` before a text that starts with a dash.
- For completion in bash, run `wellkept completion bash > ~/.wellkept.bash` once and add
  `source ~/.wellkept.bash` to `~/.bashrc`.
"""

SLASH = """\
## /memory in DSH

The flags are `--scope workspace|global` (or `project|user-global`) and `--track user|agent`, with a space
or `=`. `add` and `save` take `--not-secret` too.
A misspelt flag is an error; after `--` everything is text.
`/memory help VERB` explains one verb, and `/memory proposals approve|dismiss ID` works as in dsh-memento.
DSH logs a command's output and by default uploads that log, so `/memory` shows nothing from other workspaces.

| Command | What it does |
|---|---|"""


def parsers():
    """Each command's own parser."""
    return dict(_subcommands(build_parser(COMMANDS)))


def _subcommands(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            yield from action.choices.items()


def _cell(text):
    return text.replace("|", "\\|")


def _spelling(action):
    value = "|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
    if action.option_strings:
        return max(action.option_strings, key=lambda name: name.startswith("--")) + (
            "" if action.nargs == 0 else f" {value}"
        )
    return {"?": f"[{value}]", "*": f"[{value}...]", "+": f"{value}..."}.get(action.nargs, value)


def _arguments(parser, prefix=""):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            summaries = {choice.dest: choice.help for choice in action._choices_actions}
            for name, own in action.choices.items():
                yield f"| `{prefix}{name}` | {_cell(summaries.get(name) or '')} |"
                yield from _arguments(own, f"{prefix}{name} ")
        elif action.dest not in ("help", "json", "workspace") and action.help != argparse.SUPPRESS:
            required = " (required)" if action.option_strings and action.required else ""
            yield f"| `{prefix}{_cell(_spelling(action))}` | {_cell(action.help)}{required} |"


def _section(name, parser):
    declared = parser.get_default("declared")
    yield f"## {name}\n\n{COMMANDS[name][1]}."
    if declared.details:
        yield f"```text\n{declared.details}\n```" if "\n  " in declared.details else declared.details
    if rows := list(_arguments(parser)):
        yield "\n".join(["| Argument | Meaning |", "|---|---|", *rows])
    if declared.examples:
        yield "\n".join(["```sh", *declared.examples, "```"])


def page():
    contents = "\n".join(
        f"- {heading}: " + " · ".join(f"[{name}](#{name})" for name in group)
        for heading, group in GROUPS.items()
    )
    sections = [part for name, parser in parsers().items() for part in _section(name, parser)]
    verbs = [
        f"| `{_cell(f'/memory {verb} {arguments}'.strip())}` | {summary} |"
        for verb, (_function, arguments, summary) in VERBS.items()
    ]
    return "\n\n".join([INTRODUCTION.strip(), contents, *sections, "\n".join([SLASH, *verbs])]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
