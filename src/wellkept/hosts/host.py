"""What the commands need of a host."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Protocol

from wellkept.config import Config
from wellkept.service.doctor.findings import Finding

# Given another memory plugin's name and the profiles that run it, may we disable it?
Consent = Callable[[str, list[str]], bool]


class Host(Protocol):
    """`names` are of profiles. Installing and uninstalling may be repeated, and return lines to print."""

    def install(self, home: Path, names: Sequence[str], may_disable: Consent) -> list[str]: ...

    def uninstall(self, home: Path, names: Sequence[str]) -> list[str]: ...

    def check(self, home: Path, config: Config | None) -> Iterable[Finding]:
        """For the doctor. `config` is None if its file is broken."""
