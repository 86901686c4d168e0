"""DSH's patch files: reading their rows, and switching a row off without disturbing anything else."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import yaml

from wellkept.config import YAML_BOOLEAN, boolean_or_word
from wellkept.errors import WellkeptError
from wellkept.locales import _

Row = dict[str, Any]

PATCH = "cordis.patch.yml"
# A key, not a comment: it must outlive DSH's own edits of the file.
MARK = "disabledBy"


class Script(str):
    """A `!!js` expression, whose value only DSH knows."""


class _Loader(yaml.SafeLoader):
    """DSH's dialect: YAML 1.2, where `off` is a word, with `!!js`."""


_Loader.add_constructor("tag:yaml.org,2002:js", lambda _loader, node: Script(node.value))
_Loader.add_constructor(YAML_BOOLEAN, boolean_or_word)


def unreadable(path: Path, cause: object) -> WellkeptError:
    message = _("Cannot read {path}: {cause}").format(path=path, cause=cause)
    return WellkeptError("INSTALL_FAILED", message, path=str(path))


def read_patch(path: Path) -> list[Row]:
    """The rows of a patch file; none if there is no such file."""
    try:
        return _parse(_text(path))
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise unreadable(path, error) from None


def compose(patches: Iterable[Row]) -> list[Row]:
    """The plugin rows that these patches insert, after later patches have overridden their keys."""
    rows: list[Row] = []

    def insert(entries: Any) -> None:
        for entry in entries if isinstance(entries, list) else ():
            if isinstance(entry, dict):
                rows.append(dict(entry))
                if entry.get("group"):
                    insert(entry.get("config"))

    for patch in patches:
        if "insert" in patch:
            insert(patch["insert"])
        elif "id" in patch:
            for row in rows:
                if row.get("id") == patch["id"] and patch.get("name") in (None, row.get("name")):
                    row.update(patch)
    return rows


def with_row_disabled(path: Path, row_id: str) -> bytes:
    """The file's bytes with one more row, which disables `row_id`."""
    text = _text(path)
    added = {"id": row_id, "disabled": True, MARK: "wellkept"}
    flow = yaml.safe_dump(added, default_flow_style=True, sort_keys=False, width=2**20).strip()
    root: Any = yaml.compose(text, _Loader)
    if not root.value:
        start, end, new = root.start_mark.index, root.end_mark.index, f"- {flow}"
    elif root.flow_style:
        start = end = root.value[-1].end_mark.index
        new = f", {flow}"
    else:
        newline = "\r\n" if "\r\n" in text else "\n"
        start = end = root.end_mark.index
        line = f"{' ' * root.start_mark.column}- {flow}"
        new = line + newline if text[:start].endswith("\n") else newline + line
    return _checked(path, text[:start] + new + text[end:], [*read_patch(path), added])


def without_our_rows(path: Path) -> bytes:
    """The file's bytes without the rows that `with_row_disabled` added."""
    text = _text(path)
    rows = read_patch(path)
    for index in reversed([index for index, row in enumerate(rows) if is_ours(row)]):
        text = _without_item(text, index)
    return _checked(path, text, [row for row in rows if not is_ours(row)])


def is_ours(row: Row) -> bool:
    return row.get(MARK) == "wellkept"


def _without_item(text: str, index: int) -> str:
    root: Any = yaml.compose(text, _Loader)
    item = root.value[index]
    # A block mapping's own end lies past the comments that follow it.
    start, end = item.start_mark.index, (item if item.flow_style else item.value[-1][1]).end_mark.index
    if root.flow_style and len(root.value) > 1:
        if index:
            return text[: root.value[index - 1].end_mark.index] + text[end:]
        return text[:start] + text[root.value[1].start_mark.index :]
    if root.flow_style:
        return text[: root.start_mark.index] + "[]" + text[root.end_mark.index :]
    before, after = text[: text.rindex("-", 0, start)], text[end:]
    if len(root.value) == 1:
        return before + "[]" + after
    if not after:
        return before.rstrip(" ").removesuffix("\n").removesuffix("\r")
    return before.rstrip(" ") + after.lstrip(" ").removeprefix("\r").removeprefix("\n")


def _checked(path: Path, text: str, expected: list[Row]) -> bytes:
    """A patch that does not parse stops DSH from starting, so each edit is parsed before it is saved."""
    try:
        sound = _parse(text) == expected
    except (ValueError, yaml.YAMLError):
        sound = False
    if not sound:
        message = _("{path} is laid out in a way that wellkept cannot edit safely. Edit it by hand.")
        raise WellkeptError("INSTALL_FAILED", message.format(path=path), path=str(path))
    return text.encode("utf-8")


def _text(path: Path) -> str:
    return path.read_bytes().decode("utf-8") if path.exists() else "[]\n"


def _parse(text: str) -> list[Row]:
    return msgspec.convert(yaml.load(text, _Loader), list[Row])
