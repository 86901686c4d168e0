"""What the ledger's tables share."""

from typing import Any

import apsw

from wellkept.rules.visibility import View

Clause = tuple[str, list[Any]]


class Table:
    def __init__(self, db: apsw.Connection) -> None:
        self.db = db

    def rows(self, sql: str, *values: Any) -> list[Any]:
        return self.db.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, values)]

    def row(self, sql: str, *values: Any) -> Any:
        """The first row, or None."""
        return next(iter(self.rows(sql, *values)), None)

    def value(self, sql: str, *values: Any) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None


def visible_in(view: View) -> Clause:
    """`View.admits` in SQL, for a table with `workspace` and `preset` columns."""
    limited = {"workspace": view.workspaces, "preset": view.presets}
    conditions = (f"{name} IN ({marks(len(keys))})" for name, keys in limited.items() if keys is not None)
    return " AND ".join(conditions) or "true", [key for keys in limited.values() for key in keys or ()]


def starts_with(column: str, prefix: str) -> Clause:
    return f"{column} BETWEEN ? AND ?", [prefix, prefix + "\U0010ffff"]


def marks(count: int) -> str:
    """That many SQL placeholders."""
    return ", ".join("?" * count)
