"""The name, size and encoding that an entry's file must have. `admission` judges what it says."""

from wellkept.config import Config
from wellkept.locales import _
from wellkept.rules import names

_ARCHIVE_ALLOWANCE = 8192  # archiving adds a line or two, and must not make a file too large


class Unreadable(ValueError):
    """Why a file cannot be used. It never quotes the file, which may hold a secret."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.line = line


def is_entry_name(name: str) -> bool:
    return name.endswith((".md", ".MD", ".Md", ".mD")) and name[0] != "."


def size_limit(path: str, config: Config) -> int:
    return config.max_file_bytes + (_ARCHIVE_ALLOWANCE if path.startswith(names.ARCHIVE) else 0)


def check_size(size: int, path: str, config: Config) -> None:
    if size > size_limit(path, config):
        raise Unreadable(_("it is larger than maxFileBytes ({limit})").format(limit=config.max_file_bytes))


def decode(data: bytes, path: str, config: Config) -> str:
    check_size(len(data), path, config)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(_("it is not UTF-8; save it as UTF-8"), line) from None
