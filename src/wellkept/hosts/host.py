"""What the commands need of a host."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Protocol, Self

from msgspec import Struct

from wellkept.config import Config
from wellkept.service.doctor.findings import Finding
from wellkept.service.transfer.importing import ImportReport

# Given another memory plugin's name and the profiles that run it, may we disable it?
Consent = Callable[[str, list[str]], bool]
# May the import with this preview go ahead?
ConfirmImport = Callable[[ImportReport], bool]


class Option(Struct, frozen=True):
    """A change to a host's own settings that needs the person's yes. Uninstalling takes it back."""

    flag: str  # says yes without the question
    question: str
    accept: Callable[[ConfirmImport], list[str]]
    imports: tuple[Path, ...] = ()


class Host(Protocol):
    """Installing and uninstalling may be repeated, and return lines to print. Only DSH has `profiles`."""

    name: str

    def is_present(self, home: Path) -> bool:
        """Whether this machine has the host."""

    def is_connected(self, home: Path) -> bool:
        """Whether wellkept is installed in it. `check` tells whether that works."""

    def connections(self, home: Path) -> list[Self]:
        """The host, kept to where wellkept is installed in it, once for each folder of settings."""

    def install_line(self, *flags: str) -> str:
        """The command that installs wellkept there."""

    def places(self, home: Path, profiles: Sequence[str]) -> list[Path]:
        """The files and folders that installing and uninstalling change. It raises if one is broken."""

    def install(self, home: Path, profiles: Sequence[str], may_disable: Consent) -> list[str]: ...

    def options(self, home: Path, workspace: Path) -> Iterable[Option]:
        """Those that are not in effect yet. They are offered after installing."""

    def uninstall(self, home: Path, profiles: Sequence[str]) -> list[str]: ...

    def check(self, home: Path, config: Config | None) -> Iterable[Finding]:
        """For the doctor. `config` is None if its file is broken."""
