"""Long-term memory for coding agents that changes only with its owner's consent."""

from importlib import import_module

# Every hook runs this file, so it loads each name at first use, and does not even import `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from wellkept.errors import WellkeptError
    from wellkept.model import Caller, Draft, Edit, Entry, Hit, Refused, Request, Share, Stored
    from wellkept.service.memory import Memory
    from wellkept.service.transfer.exporting import export_memory
    from wellkept.service.transfer.importing import import_memory
else:
    _MODULES = {
        "WellkeptError": "errors",
        "Memory": "service.memory",
        "export_memory": "service.transfer.exporting",
        "import_memory": "service.transfer.importing",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"wellkept.{_MODULES.get(name, 'model')}"), name)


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
