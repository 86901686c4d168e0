"""`wellkept install` and `wellkept uninstall`."""

from wellkept.cli.parsing import Args, UsageError, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.config import config_path
from wellkept.errors import WellkeptError
from wellkept.hosts.host import Host, Option
from wellkept.hosts.known import HOSTS
from wellkept.locales import N_, _
from wellkept.rules.commands import shell_line
from wellkept.service import recommended
from wellkept.service.transfer.importing import ImportReport, importable
from wellkept.views.transfer import preview_lines

_HOST = argument("host", metavar="HOST", choices=list(HOSTS), help=N_("dsh, claude-code or codex"))
_PROFILE = argument(
    "--profile", metavar="NAME", action="append", help=N_("only this DSH profile; may be repeated")
)


@command(
    _HOST,
    _PROFILE,
    argument("--yes", action="store_true", help=N_("say yes to every question about the host")),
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
        "wellkept install dsh",
        "wellkept install dsh --profile desktop",
        "wellkept install claude-code --allow-tools --replace-auto-memory",
    ],
    details=N_("For DSH it covers every existing profile and `web`.\nRun it again after an upgrade."),
)
def install_command(terminal: Terminal, args: Args) -> int:
    terminal.require_person()

    def may_disable(plugin: str, profiles: list[str]) -> bool:
        question = _(
            "{plugin} collides with wellkept in: {profiles}. Disable it until wellkept is uninstalled?"
        )
        return args.yes or terminal.confirm(question.format(plugin=plugin, profiles=", ".join(profiles)))

    host, found = _host(args), importable(terminal.home, terminal.workspace)
    lines = host.install(terminal.home, args.profile or (), may_disable)
    for option in host.options(terminal.home, terminal.workspace):
        lines += _put(terminal, args, option)
        found = [path for path in found if path not in option.imports]
    status = 0
    try:
        lines += _recommend(terminal, args)
    except WellkeptError as error:  # the host is set up by now, and the person must still hear of that
        terminal.note(f"wellkept: {error.message}")
        status = int(args.recommended)
    if found:
        lines.append(_("Found memory that you could bring in. Each import shows a preview first:"))
        lines += ["  " + shell_line("wellkept", "import", path) for path in found]
    terminal.result({"host": args.host, "messages": lines, "importable": found}, "\n".join(lines))
    return status


def _recommend(terminal: Terminal, args: Args) -> list[str]:
    keys = recommended.unset(terminal.home)
    settings = [f"  {recommended.line(key)}" for key in keys]
    if not keys or (not args.recommended and recommended.was_offered(terminal.home)):
        return []
    if not args.recommended:
        if args.yes or terminal.json or not terminal.interactive:
            return [_("Most people want the recommended settings: add --recommended.")]
        terminal.say("\n".join([_("Recommended settings:"), *settings]))
        is_wanted, settings = terminal.confirm(_("Use them?")), []
        recommended.note_offered(terminal.home)
        if not is_wanted:
            return []
    recommended.apply(terminal.home, keys)
    return [_("Added the recommended settings to {path}.").format(path=config_path(terminal.home)), *settings]


def _put(terminal: Terminal, args: Args, option: Option) -> list[str]:
    is_agreed: bool = args.yes or getattr(args, option.flag.replace("-", "_"))

    def confirm(preview: ImportReport) -> bool:
        terminal.say(preview_lines(preview))
        return is_agreed or terminal.confirm(_("Import these?"))

    if is_agreed or terminal.confirm(option.question):
        return option.accept(confirm)
    if terminal.interactive:
        return []
    line = shell_line("wellkept", "install", args.host, f"--{option.flag}")
    return [_("{question} To say yes, run: {command}").format(question=option.question, command=line)]


@command(_HOST, _PROFILE, examples=["wellkept uninstall dsh", "wellkept uninstall dsh --profile web"])
def uninstall_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()
    lines = _host(args).uninstall(terminal.home, args.profile or ())
    terminal.result({"host": args.host, "messages": lines}, "\n".join(lines))


def _host(args: Args) -> Host:
    if args.profile and args.host != "dsh":
        raise UsageError(_("Only dsh has profiles."))
    return HOSTS[args.host]
