"""Every host, by the name that commands take."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from wellkept.hosts.claude_code import ClaudeCode
from wellkept.hosts.codex import Codex
from wellkept.hosts.dsh.setup import doctor
from wellkept.hosts.dsh.setup import install as dsh
from wellkept.hosts.host import Consent, Host, Option
from wellkept.rules.commands import shell_line


class _Dsh:
    name = "dsh"
    is_present = staticmethod(dsh.is_present)
    is_connected = staticmethod(dsh.is_connected)
    uninstall = staticmethod(dsh.uninstall)
    check = staticmethod(doctor.check_dsh)

    def __init__(self, *, adds_profiles: bool = True) -> None:
        self._adds_profiles = adds_profiles

    def connections(self, home: Path) -> list[Self]:
        return [type(self)(adds_profiles=False)] if dsh.is_connected(home) else []

    def install_line(self, *flags: str) -> str:
        return shell_line("wellkept", "install", self.name, *flags)

    def places(self, home: Path, profiles: Sequence[str]) -> list[Path]:
        return dsh.places(home, profiles or self._usual_profiles(home))

    def install(self, home: Path, profiles: Sequence[str], may_disable: Consent) -> list[str]:
        return dsh.install(home, profiles or self._usual_profiles(home), may_disable)

    def _usual_profiles(self, home: Path) -> list[str]:
        return [] if self._adds_profiles else dsh.connected_profiles(home)

    def options(self, home: Path, workspace: Path) -> list[Option]:
        return []


HOSTS: dict[str, Host] = {"dsh": _Dsh(), "claude-code": ClaudeCode(), "codex": Codex()}


def connected_hosts(home: Path) -> list[str]:
    return [name for name, host in HOSTS.items() if host.connections(home)]
