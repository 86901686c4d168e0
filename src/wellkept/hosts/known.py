"""Every host, by the name that commands take."""

from pathlib import Path

from wellkept.hosts.caller import install_record
from wellkept.hosts.claude_code import ClaudeCode
from wellkept.hosts.codex import Codex
from wellkept.hosts.dsh.setup import doctor
from wellkept.hosts.dsh.setup import install as dsh
from wellkept.hosts.dsh.setup.profiles import shared_packages
from wellkept.hosts.host import Host, Option


class _Dsh:
    install = staticmethod(dsh.install)
    uninstall = staticmethod(dsh.uninstall)
    check = staticmethod(doctor.check_dsh)

    def options(self, home: Path, workspace: Path) -> list[Option]:
        return []


HOSTS: dict[str, Host] = {"dsh": _Dsh(), "claude-code": ClaudeCode(), "codex": Codex()}


def connected_hosts(home: Path) -> list[str]:
    """Those in which `install` has been run. `doctor` tells whether they work."""
    marks = {name: install_record(home, name) for name in HOSTS} | {"dsh": shared_packages(home) / dsh.PLUGIN}
    return [name for name, mark in marks.items() if mark.exists()]
