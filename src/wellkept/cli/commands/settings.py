"""`config` and `completion`."""

import json
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from wellkept.cli.commands import COMMANDS
from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.config import Config, config_path, vault_path
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _, speaking
from wellkept.rules.lines import Line, Span

SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")


def _actions(parser: ArgumentParser) -> None:
    summary = _("Change one setting")
    setting = parser.add_subparsers(dest="action", metavar="ACTION").add_parser(
        "set", help=summary, description=summary
    )
    argument("key", metavar="KEY", help=N_("such as language, or budgets.user.workspace"))(setting)
    argument("value", metavar="VALUE", help=N_("for a list, its items with commas between them"))(setting)


@command(
    _actions,
    details=N_(
        "The first line of the output names the settings file. A DSH profile may\noverride these settings."
    ),
    examples=[
        "wellkept config",
        "wellkept config set language zh",
        "wellkept config set writePolicies.source:panel off",
    ],
)
def config_command(terminal: Terminal, args: Args) -> None:
    if args.action:
        _set(terminal, args.key, args.value)
    else:
        _show(terminal)


def _set(terminal: Terminal, key: str, typed: str) -> None:
    from wellkept.service import settings

    terminal.require_person(in_any_host=True)  # an agent could otherwise approve its writes in advance
    path, value = settings.read_setting(key, typed)
    settings.change(terminal.home, {path: value})
    record = {"key": ".".join(path), "value": value}
    with speaking(value if path == ("language",) else terminal.language):
        sentence = _("{key} is now {value}. Restart the hosts and pages that are running.")
    terminal.result(record, sentence.format(key=record["key"], value=json.dumps(value, ensure_ascii=False)))


def _show(terminal: Terminal) -> None:
    settings = msgspec.to_builtins(terminal.config)
    if terminal.shell_of:
        settings = {key: value for key, value in settings.items() if key not in _HIDDEN_FROM_AGENTS}
    file, vault = config_path(terminal.home), vault_path(terminal.home, terminal.config)
    places = [_("# Settings file: {path}").format(path=file), _("# Vault: {path}").format(path=vault)]
    lines = [*([Span(place, "quiet")] for place in places), *_yaml(settings, msgspec.to_builtins(Config()))]
    terminal.result({**settings, "paths": {"home": terminal.home, "config": file, "vault": vault}}, lines)
    # Open the store so that the usual reminders follow, but do not create one in an unused home.
    if vault.is_dir() or any(path.is_dir() for path in file.parent.glob("*")):
        with suppress(WellkeptError):  # the settings must stay readable when the store is not
            terminal.memory.waiting()


_HIDDEN_FROM_AGENTS = ("writePolicy", "writePolicies", "honorNever")


def _yaml(settings: dict[str, Any], defaults: dict[str, Any], indent: str = "") -> Iterator[Line]:
    """The settings in a form that can be pasted into their file, with those that were changed marked."""
    for key, value in settings.items():
        if isinstance(value, dict) and defaults[key]:
            yield [Span(f"{indent}{key}:")]
            yield from _yaml(value, defaults[key], indent + "  ")
        else:
            usual = "  " + _("# default: {value}").format(value=json.dumps(defaults[key]))
            mark = [Span(usual, "warning")] if value != defaults[key] else []
            yield [Span(f"{indent}{key}: {json.dumps(value, ensure_ascii=False)}"), *mark]


@command(
    argument("shell", choices=SHELLS, help=N_("the shell that will load the script")),
    details=N_("Save the script, and load that file from your shell's start-up file."),
    examples=["wellkept completion bash", "wellkept completion powershell"],
)
def completion_command(terminal: Terminal, args: Args) -> None:
    import shtab

    parser = args.build_parser(COMMANDS)
    script = shtab.complete(parser, args.shell)
    terminal.result({"shell": args.shell, "script": script}, script)
