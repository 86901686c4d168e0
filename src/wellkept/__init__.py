"""Long-term memory for coding agents that changes only with its owner's consent."""

from importlib import import_module
from typing import TYPE_CHECKING

from wellkept.errors import WellkeptError
from wellkept.model import Caller, Draft, Edit, Entry, Hit, Refused, Request, Share, Stored

if TYPE_CHECKING:
    from wellkept.service.memory import Memory
    from wellkept.service.transfer.exporting import export_memory
    from wellkept.service.transfer.importing import import_memory
else:
    _MODULES = {
        "Memory": "memory",
        "export_memory": "transfer.exporting",
        "import_memory": "transfer.importing",
    }

    def __getattr__(name: str) -> object:
        """The service loads at first use: DSH's start waits for this package, and needs none of that."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"wellkept.service.{_MODULES[name]}"), name)


__all__ = [
    "Caller",
    "Draft",
    "Edit",
    "Entry",
    "Hit",
    "Memory",
    "Refused",
    "Request",
    "Share",
    "Stored",
    "WellkeptError",
    "export_memory",
    "import_memory",
]
