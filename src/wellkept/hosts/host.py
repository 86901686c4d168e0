"""What the commands need of a host."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Protocol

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
    """`names` are of profiles. Installing and uninstalling may be repeated, and return lines to print."""

    def install(self, home: Path, names: Sequence[str], may_disable: Consent) -> list[str]: ...

    def options(self, home: Path, workspace: Path) -> Iterable[Option]:
        """After installing: those that are not in effect yet."""

    def uninstall(self, home: Path, names: Sequence[str]) -> list[str]: ...

    def check(self, home: Path, config: Config | None) -> Iterable[Finding]:
        """For the doctor. `config` is None if its file is broken."""
