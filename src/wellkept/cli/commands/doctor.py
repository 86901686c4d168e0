"""`doctor` and `repair`."""

from collections.abc import Iterator
from pathlib import Path

from wellkept.cli.parsing import Args, command
from wellkept.cli.terminal import Terminal
from wellkept.config import Config, config_path
from wellkept.errors import WellkeptError
from wellkept.hosts.caller import owner
from wellkept.hosts.host import Host
from wellkept.hosts.known import HOSTS
from wellkept.locales import N_, _
from wellkept.rules import wording
from wellkept.rules.lines import Line, Span
from wellkept.service.doctor.checks import check_store
from wellkept.service.doctor.findings import Finding, action, fine, note
from wellkept.service.repair import set_damaged_ledger_aside

_MARKS: dict[str, Span] = {"ok": Span("✓", "added"), "note": Span("·", "id"), "action": Span("✗", "removed")}


@command(
    examples=["wellkept doctor", "wellkept doctor --json"],
    details=N_(
        "Says what is wrong and how to fix it, and changes nothing.\nExits 1 if something needs action."
    ),
)
def doctor_command(terminal: Terminal, args: Args) -> int:
    terminal.require_person()  # it reads every workspace
    # What needs doing comes last, so that it stays on the screen.
    findings = sorted(_examine(terminal), key=lambda finding: list(_MARKS).index(finding.level))
    actions = sum(finding.level == "action" for finding in findings)
    verdict = _("Needs action: {count}.").format(count=actions) if actions else _("Nothing needs action.")
    lines = [line for finding in findings for line in _lines(finding)]
    terminal.result({"ok": not actions, "findings": findings}, [*lines, [], [Span(verdict, "heading")]])
    return 1 if actions else 0


def _examine(terminal: Terminal) -> Iterator[Finding]:
    config: Config | None = None
    try:
        config = terminal.config
    except WellkeptError as error:
        mend = _("Correct {path} and run `wellkept doctor` again. The store cannot be checked until then.")
        yield action("settings", error.message, mend.format(path=config_path(terminal.home)))
    for host in HOSTS.values():
        try:
            yield from _examine_host(host, terminal.home, config)
        except OSError as error:
            yield action(host.name, str(error), _("Give yourself access to it."))
    if config:
        yield fine("settings", _("The settings are valid."))
        yield from check_store(terminal.home, config, owner(terminal.workspace, "cli"), terminal.progress)


def _examine_host(host: Host, home: Path, config: Config | None) -> Iterator[Finding]:
    for connection in host.connections(home):
        yield from connection.check(home, config)
    if not host.is_connected(home) and host.is_present(home):
        message = _("{host} is here, but not connected.")
        yield note(host.name, message, host.install_line(), host=wording.source("", host.name))


def _lines(finding: Finding) -> Iterator[Line]:
    first, *rest = finding.message.split("\n")
    yield [_MARKS[finding.level], Span(f" {first}")]
    yield from ([Span(f"  {line}")] for line in rest)
    if finding.mend:
        yield [Span(f"  → {finding.mend}", "heading")]


@command(
    examples=["wellkept repair"],
    details=N_(
        "Close your hosts first. The damaged file is kept beside the new one. No entry's file is changed,\n"
        "and one that is not known to be approved waits in the inbox. A sound ledger is left alone."
    ),
)
def repair_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()
    repaired = set_damaged_ledger_aside(terminal.home, terminal.config, owner(terminal.workspace, "cli"))
    count = terminal.memory.everywhere().list(limit=1).total
    sentence = (
        _("There is a new ledger. Entries: {count}.") if repaired else _("The ledger's history is intact.")
    )
    terminal.result({"repaired": repaired, "entries": count}, sentence.format(count=count))
