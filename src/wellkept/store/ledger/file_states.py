"""Each vault file as it was last seen, so that a change shows without reading it."""

from wellkept.model import Problem
from wellkept.rules.names import top_folder
from wellkept.store.table import Table

UNSURE = 0  # matches no signature, so the file is read again


class FileStates(Table):
    def note(self, path: str, signature: int, problem: str | None = None, line: int | None = None) -> None:
        self.rows("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", *_parts(path), signature, problem, line)

    def forget(self, path: str) -> None:
        self.rows("DELETE FROM files WHERE folder = ? AND name = ?", *_parts(path))

    def signature(self, path: str) -> int | None:
        sql = "SELECT signature FROM files WHERE folder = ? AND name = ?"
        signature: int | None = self.value(sql, *_parts(path))
        return signature

    def signatures(self, folder: str) -> dict[str, int]:
        return dict(self.rows("SELECT name, signature FROM files WHERE folder = ?", folder))

    def has_more_than(self, count: int, folder: str) -> bool:
        return bool(self.value("SELECT 1 FROM files WHERE folder = ? LIMIT 1 OFFSET ?", folder, count))

    def checksum(self, folder: str) -> tuple[int, int]:
        """`checksum_of` the folder's signatures, without fetching them."""
        sql = "SELECT count(*), sum(signature >> 24) FROM files WHERE folder = ?"
        [(count, total)] = self.rows(sql, folder)
        return count, total or 0

    def reread_problems(self) -> None:
        """Have the files that were refused read again."""
        self.rows("UPDATE files SET signature = ? WHERE problem IS NOT NULL", UNSURE)

    def folders(self) -> list[str]:
        return self.column("SELECT DISTINCT folder FROM files")

    def problems(self) -> list[Problem]:
        rows = self.rows("SELECT folder, name, problem, line FROM files WHERE problem IS NOT NULL")
        return [Problem(f"{folder}/{name}", problem, line) for folder, name, problem, line in sorted(rows)]


def checksum_of(signatures: dict[str, int]) -> tuple[int, int]:
    # Shifted so that SQLite's 64-bit sum cannot overflow.
    return len(signatures), sum(signature >> 24 for signature in signatures.values())


def _parts(path: str) -> tuple[str, str]:
    folder = top_folder(path)
    return folder, path[len(folder) + 1 :]
