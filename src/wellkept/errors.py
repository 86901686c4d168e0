"""The one error class and its stable codes."""

import errno
import sys
from typing import Any, Literal

Code = Literal[
    "INVALID_INPUT",
    "INVALID_CONFIG",
    "MEMORY_DISABLED",
    "SECRET_DETECTED",
    "BUDGET_EXCEEDED",
    "ENTRY_NOT_FOUND",
    "AMBIGUOUS_MATCH",
    "PROPOSAL_NOT_FOUND",
    "CHANGE_NOT_FOUND",
    "WRITE_DENIED",
    "ALREADY_STATED",
    "WRITE_REQUIRES_AGENT",
    "OWNER_ONLY",
    "STALE_PLAN",
    "STORE_CORRUPT",
    "STORE_UNSUPPORTED_VERSION",
    "STORE_MISMATCH",
    "STORE_READ_ONLY",
    "STORE_UNAVAILABLE",
    "VAULT_MISSING",
    "ADAPTER_NOT_FOUND",
    "ADAPTER_PAYLOAD",
    "SYNC_FAILED",
    "INSTALL_FAILED",
    "MISSING_EXTRA",
]


class WellkeptError(Exception):
    """Says what failed, whether anything changed and what to try. Programs match on `code`."""

    def __init__(self, code: Code, message: str, /, **details: Any) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.details = details

    def __str__(self) -> str:
        return self.message

    def as_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "details": self.details}


def is_broken_pipe(error: BaseException) -> bool:
    """Whether a write failed because its reader has left. Windows calls that an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return not (error.filename or error.winerror)
    return isinstance(error, BrokenPipeError)
