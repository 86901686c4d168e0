"""`workspace`: one memory for several folders."""

from argparse import ArgumentParser

from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.locales import N_, _, sentences
from wellkept.rules.text import one_line
from wellkept.service.workspaces import links
from wellkept.views import workspaces


def _actions(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")

    def add(name: str, summary: str) -> ArgumentParser:
        return actions.add_parser(name, help=summary, description=summary)

    add("list", _("Show every workspace (the default)"))
    linking = add("link", _("Share memory between this folder and another; no file moves"))
    argument("path", metavar="OLD_PATH", complete="directory", help=N_("the other folder"))(linking)
    unlink = add("unlink", _("Remove a link, or stop wellkept from suggesting one"))
    which = N_("the other folder; by default all that are linked")
    argument("path", nargs="?", metavar="OLD_PATH", complete="directory", help=which)(unlink)


@command(
    _actions,
    examples=[
        "wellkept workspace list",
        "wellkept workspace link ~/code/old-name",
        "wellkept workspace unlink",
    ],
)
def workspace_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()
    if args.action in (None, "list"):
        _list(terminal)
    elif args.action == "link":
        link(terminal, args.path)
    else:
        paths = links.unlink(terminal.memory, args.path)
        text = "\n".join(map(workspaces.unlinked, paths)) or _("This folder is not linked to any other.")
        terminal.result({"unlinked": paths}, text)


def _list(terminal: Terminal) -> None:
    listed, lines = links.workspaces(terminal.memory), []
    for each in listed:
        traits = [_("entries: {count}").format(count=each.entries)]
        marks = {
            _("this folder"): each.current,
            _("linked"): each.linked,
            _("not on this machine"): not each.exists,
        }
        traits += [mark for mark, applies in marks.items() if applies]
        lines.append(f"{one_line(each.path or each.key)}  ({' · '.join(traits)})")
    terminal.result(listed, "\n".join(lines))


def link(terminal: Terminal, path: str) -> None:
    linked = links.link(terminal.memory, path)
    advice = _("To undo that, run `wellkept workspace unlink`.")
    terminal.result({"linked": linked}, sentences(workspaces.linked(linked), advice))
    for warning in workspaces.link_warnings(terminal.memory):
        terminal.note(warning)
