"""Every host, by the name that commands take."""

from pathlib import Path

from wellkept.hosts.claude_code import ClaudeCode
from wellkept.hosts.codex import Codex
from wellkept.hosts.dsh.setup import doctor
from wellkept.hosts.dsh.setup import install as dsh
from wellkept.hosts.host import Host, Option


class _Dsh:
    name = "dsh"
    is_present = staticmethod(dsh.is_present)
    is_connected = staticmethod(dsh.is_connected)
    places = staticmethod(dsh.places)
    install = staticmethod(dsh.install)
    uninstall = staticmethod(dsh.uninstall)
    check = staticmethod(doctor.check_dsh)

    def options(self, home: Path, workspace: Path) -> list[Option]:
        return []


HOSTS: dict[str, Host] = {"dsh": _Dsh(), "claude-code": ClaudeCode(), "codex": Codex()}


def connected_hosts(home: Path) -> list[str]:
    return [name for name, host in HOSTS.items() if host.is_connected(home)]
