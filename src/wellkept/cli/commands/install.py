"""`wellkept install` and `wellkept uninstall`."""

import compileall
from collections.abc import Iterable, Iterator
from pathlib import Path
from textwrap import indent

from wellkept.cli.parsing import Args, UsageError, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.config import config_path
from wellkept.errors import WellkeptError
from wellkept.hosts.host import Host, Option
from wellkept.hosts.known import HOSTS
from wellkept.locales import N_, _, listed, sentences
from wellkept.rules import wording
from wellkept.rules.commands import shell_line
from wellkept.service import installation, recommended
from wellkept.service.transfer.importing import ImportReport, importable
from wellkept.views.transfer import preview_lines

_SHARED_ARGUMENTS = (
    argument("host", metavar="HOST", nargs="?", choices=list(HOSTS), help=N_("dsh, claude-code or codex")),
    argument("--profile", metavar="NAME", action="append", help=N_("only this DSH profile; may be repeated")),
    argument("--dry-run", action="store_true", help=N_("name the hosts and their files, and change nothing")),
)


class _Run:
    """One run over some hosts. Lines are printed as they come, so that each question follows its context."""

    def __init__(self, terminal: Terminal, args: Args) -> None:
        terminal.require_person()
        if args.profile and args.host != "dsh":
            flags = (word for name in args.profile for word in ("--profile", name))
            line = shell_line("wellkept", args.command, "dsh", *flags)
            raise UsageError(_("Only DSH has profiles. Run: {command}").format(command=line))
        self._terminal, self._args = terminal, args
        self._messages: list[str] = []
        self._outcomes = dict.fromkeys(HOSTS, "skipped")

    def tell(self, lines: Iterable[str], margin: str = "") -> None:
        for line in lines:
            self._messages.append(line)
            if not self._terminal.json:
                self._terminal.say(indent(line, margin))

    def change(self, host: Host, steps: Iterable[str]) -> None:
        """Run `steps`, a generator of lines. Unless the host was named, its failure stops no other."""
        self.tell([_titles([host]) + ":"])
        try:
            self.tell(self._preview(host) if self._args.dry_run else steps, "  ")
            if self._outcomes[host.name] != "failed":  # as it may have in another of its folders
                self._outcomes[host.name] = "planned" if self._args.dry_run else "done"
        except (WellkeptError, OSError) as error:
            if self._args.host and isinstance(error, OSError):
                raise WellkeptError("INSTALL_FAILED", str(error)) from None
            if self._args.host:
                raise
            self._outcomes[host.name] = "failed"
            self.tell([_("Failed: {cause}").format(cause=error)], "  ")

    def has_changed_a_host(self) -> bool:
        return "done" in self._outcomes.values()

    def finish(self, **more: object) -> int:
        """Print the result, and return the exit status."""
        failed = [host for host in HOSTS.values() if self._outcomes[host.name] == "failed"]
        if failed:
            sentence = _("It failed for {hosts}. Fix that and run this again.")
            self.tell([sentence.format(hosts=_titles(failed))])
        if self._args.dry_run:
            self.tell([_("This was a dry run, so nothing changed.")])
        record = {"host": self._args.host, "hosts": self._outcomes, "messages": self._messages, **more}
        self._terminal.result(record, [])
        return 1 if failed else 0

    def _preview(self, host: Host) -> list[str]:
        paths = host.places(self._terminal.home, self._args.profile or ())
        if may_create := self._args.command == "install":
            list(host.options(self._terminal.home, self._terminal.workspace))  # they read more settings
        return [_("Would update {path}").format(path=path) for path in paths if may_create or path.exists()]


@command(
    *_SHARED_ARGUMENTS,
    argument("--yes", action="store_true", help=N_("say yes to every question about a host's settings")),
    argument(
        "--recommended", action="store_true", help=N_("add the recommended settings that you have not set")
    ),
    argument("--allow-tools", action="store_true", help=N_("let Claude Code run the memory tools unasked")),
    argument(
        "--replace-auto-memory",
        action="store_true",
        help=N_("import Claude Code's auto memory and switch it off"),
    ),
    examples=[
        "wellkept install",
        "wellkept install dsh --profile desktop",
        "wellkept install claude-code --allow-tools --replace-auto-memory",
    ],
    details=N_(
        "With no HOST, the first run connects each host that it finds on this machine.\n"
        "Later runs refresh what is connected, and ask before adding a host.\n"
        "`install dsh` covers every existing profile and `web`.\nRun it again after an upgrade."
    ),
)
def install_command(terminal: Terminal, args: Args) -> int:
    run = _Run(terminal, args)
    hosts = [HOSTS[args.host]] if args.host else _wanted_hosts(terminal, args, run)
    found = importable(terminal.home, terminal.workspace)
    offered: list[Path] = []
    for host in hosts:
        run.change(host, _connect(terminal, args, host, offered))
    found = [path for path in found if path not in offered]
    status = 0
    if run.has_changed_a_host():
        # uv compiles nothing as it installs, and the first hooks have no time to spare for that.
        compileall.compile_dir(Path(__file__).parents[2], quiet=2)
        try:
            run.tell(_recommend(terminal, args))
        except WellkeptError as error:  # the hosts are set up, so only --recommended makes this a failure
            terminal.note(f"wellkept: {error.message}")
            status = int(args.recommended)
        run.tell(_advice(found))
    return run.finish(importable=found) or status


@command(
    *_SHARED_ARGUMENTS,
    examples=["wellkept uninstall", "wellkept uninstall dsh --profile web"],
    details=N_("With no HOST, it disconnects every host that is connected."),
)
def uninstall_command(terminal: Terminal, args: Args) -> int:
    def disconnect(host: Host) -> Iterator[str]:
        yield from host.uninstall(terminal.home, args.profile or ())

    run = _Run(terminal, args)
    named = [HOSTS[args.host]] if args.host else []
    hosts = _connections(terminal.home, named or HOSTS.values()) or named
    for host in hosts:
        run.change(host, disconnect(host))
    if not hosts:
        run.tell([_("No host is connected, so nothing changed.")])
    return run.finish()


def _titles(hosts: Iterable[Host]) -> str:
    return listed(wording.source("", host.name) for host in hosts)


def _connections(home: Path, hosts: Iterable[Host]) -> list[Host]:
    return [each for host in hosts for each in host.connections(home)]


def _wanted_hosts(terminal: Terminal, args: Args, run: _Run) -> list[Host]:
    """At first, all that are here. Later, one that is not connected may have been left out on purpose."""
    home = terminal.home
    wanted = _connections(home, HOSTS.values())
    new = [host for host in HOSTS.values() if not host.is_connected(home) and host.is_present(home)]
    if not wanted:
        run.tell(_what_was_found(new))
        return new
    for host in new:
        found = _("{host} is here, but not connected.").format(host=_titles([host]))
        if args.yes or args.dry_run or not terminal.interactive:
            run.tell(
                [sentences(found, _("To connect it, run: {command}").format(command=host.install_line()))]
            )
        elif terminal.confirm(sentences(found, _("Connect it? Its model provider will get your memory."))):
            wanted.append(host)
    return wanted


def _what_was_found(hosts: list[Host]) -> Iterator[str]:
    if not hosts:
        message = _(
            "DSH, Claude Code and Codex were not found, so nothing changed.\n"
            "Install one of them and run this again, or name one that is here: `wellkept install codex`.\n"
            "Any other MCP host can run `wellkept mcp` as a server.\nThe [dsh] extra brings DSH."
        )
        raise WellkeptError("INSTALL_FAILED", sentences(message, installation.how_to_add("dsh")))
    yield _("Found: {hosts}.").format(hosts=_titles(hosts))
    if absent := [host for host in HOSTS.values() if host not in hosts]:
        yield _("Not found, so skipped: {hosts}.").format(hosts=_titles(absent))


def _connect(terminal: Terminal, args: Args, host: Host, offered: list[Path]) -> Iterator[str]:
    """Install into one host. The folders that its options offer to import are added to `offered`."""

    def may_disable(plugin: str, profiles: list[str]) -> bool:
        question = _(
            "{plugin} collides with wellkept in: {profiles}. Disable it until wellkept is uninstalled?"
        )
        return args.yes or terminal.confirm(question.format(plugin=plugin, profiles=listed(profiles)))

    options = list(host.options(terminal.home, terminal.workspace))  # first, as a broken setting stops us
    yield from host.install(terminal.home, args.profile or (), may_disable)
    for option in options:
        yield from _offer(terminal, args, host, option)
        offered.extend(option.imports)


def _offer(terminal: Terminal, args: Args, host: Host, option: Option) -> list[str]:
    is_agreed: bool = args.yes or getattr(args, option.flag.replace("-", "_"))

    def confirm(preview: ImportReport) -> bool:
        terminal.say(preview_lines(preview))
        return is_agreed or terminal.confirm(_("Import these?"))

    if is_agreed or terminal.confirm(option.question):
        return option.accept(confirm)
    if terminal.interactive:
        return []
    line = host.install_line(f"--{option.flag}")
    return [sentences(option.question, _("To say yes, run: {command}").format(command=line))]


def _recommend(terminal: Terminal, args: Args) -> list[str]:
    keys = recommended.unset(terminal.home)
    settings = [f"  {recommended.line(key)}" for key in keys]
    if not keys or (not args.recommended and recommended.was_offered(terminal.home)):
        return []
    if not args.recommended:
        if args.yes or terminal.json or not terminal.interactive:
            return [_("Most people want the recommended settings. Run: wellkept install --recommended")]
        terminal.say("\n".join([_("Recommended settings:"), *settings]))
        is_wanted, settings = terminal.confirm(_("Use them?")), []
        recommended.note_offered(terminal.home)
        if not is_wanted:
            return []
    recommended.apply(terminal.home, keys)
    return [_("Added the recommended settings to {path}.").format(path=config_path(terminal.home)), *settings]


def _advice(found: list[Path]) -> Iterator[str]:
    if found:
        yield _("Found memory that you could bring in. Each import shows a preview first:")
        yield from ("  " + shell_line("wellkept", "import", path) for path in found)
    if installation.is_temporary():
        yield _(
            "This wellkept runs from a cache, and hosts will lose it when that is emptied."
            " Install it with `uv tool install` or `pipx install`, then run `wellkept install` again."
        )
