"""The section of a team's rule file that holds shared entries.

Each is a list item with a hidden mark: the entry's id, and a digest of the item as it was shared. So any
machine can tell from the file alone whether somebody has edited it. All other lines are the team's.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec import Struct

from wellkept.locales import _
from wellkept.model import Entry
from wellkept.rules import names
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.markdown import outline
from wellkept.rules.qualifiers import is_neutral, qualifies, title_of
from wellkept.rules.sameness import own_title
from wellkept.rules.text import one_line, tidy, visible

BEGIN, END = "<!-- wellkept:begin -->", "<!-- wellkept:end -->"
_MARKER = re.compile(r"(?i)\W*wellkept\W{1,3}(begin|end)\W*")
MARK = re.compile(r"\s{0,16}<!--\s+wellkept\s+(\S+)\s+([0-9a-f]{6})\s+-->")
_CONFLICT = re.compile(r"(?:<{7}|>{7})(?:\s|$)")
# These are escaped outside code. A comment could hide lines from reviewers, and `@` would import a file.
_NEEDS_ESCAPE = re.compile(r"(`{1,3})[^`]+\1|(<(?=!--)|(?<![^\s*_(\[])@(?=[\w./~]))")


class Item(Struct, frozen=True):
    """An entry as the file has it."""

    start: int  # its lines, counted from 0
    end: int
    text: str  # without the mark
    shared: str  # the digest in its mark

    @property
    def is_edited(self) -> bool:
        return digest(self.text) != self.shared


def key_of(entry: Entry) -> str:
    """The short id that names an entry in its mark."""
    return entry.short_id if re.fullmatch(r"\w+(?:-\w+)*", entry.id) else names.digest(entry.id)[:8]


def item_text(entry: Entry, folder: str = "") -> str:
    """An entry as a list item, with its limits. `folder` is its workspace, relative to the repository.

    The item is never translated, or the file would change with the language of whoever shares.
    """
    limits = {"in": [f"{folder}/"] if folder else [], "paths": entry.paths, "expires": [entry.expires]}
    parts = (f"{key}: `{'`, `'.join(values)}`" for key, values in limits.items() if any(values))
    limit, title = "; ".join(parts), f"**{entry.title}**" if own_title(entry) or not entry.text else ""
    lead = one_line(f"{title} ({limit})" if limit else title).strip()
    text = _escaped(visible(entry.text))
    if lead:
        text = f"{_escaped(lead)}:\n{text}"
    elif [(block.kind, block.line) for block in outline.blocks(text)[:1]] != [("prose", 1)]:
        text = f"\n{text}"  # a list, a heading or code starts on a line of its own
    return "\n".join(line.rstrip() for line in ("- " + text.replace("\n", "\n  ")).split("\n")).rstrip()


def item_parts(item: str) -> tuple[str, dict[str, list[str]], str]:
    """The title, limits and text that `item_text` made an item of."""
    text = re.sub(r"\n {1,2}", "\n", re.sub(r"\A\s*(?:[-*+]|\d+[.)]) *", "", item))
    unescaped = re.sub(r"\\(?=<!--|@[\w./~])", "", text)
    text = unescaped if _escaped(unescaped) == text else text  # in code, a backslash is the writer's own
    lead = re.match(
        r"(?:\*\*(.{1,400}?)\*\*)?\s?(?:\(((?:in|paths|expires):\s`(?s:.*?)`)\))?:(?:\s|\Z)", text
    )
    if not lead or lead[0].strip() == ":" or not (lead[2] or lead[0][-1] != " "):
        return "", {}, text.strip()
    limits = re.findall(r"(\w+):\s((?:`[^`]*`(?:,\s)?)+)", lead[2] or "")
    parts = {key: re.findall("`([^`]*)`", values) for key, values in limits}
    return lead[1] or "", parts, text[lead.end() :].strip()


def paths_from_above(folder: str, paths: Sequence[str]) -> list[str]:
    """Patterns that match from a parent what `paths` match from `folder`. With none, the whole folder."""
    below = [each.lstrip("/") if "/" in each else f"**/{each}" for each in paths] or ["**"]
    return [f"{folder.rstrip('/')}/{each}" for each in below]


def meaning(item: str) -> tuple[object, ...]:
    """A key that is equal for items with the same text and files, whichever folder each was shared from."""
    title, limits, text = item_parts(item)
    paths = limits.get("paths", [])
    for folder in limits.get("in", ()):
        paths = paths_from_above(folder, paths)
    return title, digest(text), frozenset(paths), *limits.get("expires", ())


def _escaped(text: str) -> str:
    """Escape comments and imports, and close any open code block, so the text cannot affect the file."""
    lines, closing = text.split("\n"), ""
    prose = set(range(len(lines)))
    for block in outline.blocks(text.replace("<!--", "")):
        if block.kind == "code":
            prose -= set(range(block.line - 1, block.line + len(block.lines)))
            closing = "" if block.parents else block.closing
    for at in prose:
        lines[at] = _NEEDS_ESCAPE.sub(lambda found: f"\\{found[0]}" if found[2] else found[0], lines[at])
    text = re.sub(r"(?i)(<!--\s*)(?=wellkept)", r"\1\\", "\n".join(lines))
    return f"{text}\n{closing}" if closing else text


def digest(item: str) -> str:
    """A digest that does not change when a formatter wraps the lines or changes the bullet."""
    parts: list[str] = []
    for block in outline.blocks(item):
        parts += [f"item {len(block.parents)}"] if block.kind == "item" else []
        parts += [block.text] if block.kind == "code" else " ".join(block.lines).split()
    return names.digest(repr(parts))[:6]


class SharedFile:
    """A rule file, with or without a shared section. Raises `Unreadable` if its markers are unclear."""

    def __init__(self, text: str) -> None:
        self._bom = "\ufeff" if text.startswith("\ufeff") else ""
        self._lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text.removeprefix(self._bom))
        self._newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        for number, line in enumerate(self._lines, 1):
            if _CONFLICT.match(line):
                raise Unreadable(_("it has a merge conflict; resolve that first"), number)
        self._blocks = outline.blocks(text)
        self._span = self._find_section()
        self.has_section = self._span is not None
        self.items = self._find_items()

    def _find_section(self) -> tuple[int, int] | None:
        """The lines of its two markers."""
        found: list[int] = []
        for block in (each for each in self._blocks if each.kind != "item" and not each.parents):
            if block.closing:
                raise Unreadable(_("this code block or comment is never closed"), block.line)
            for number, line in enumerate(block.lines if block.kind != "code" else (), block.line):
                if _MARKER.fullmatch(line):
                    if len(found) == 2 or " ".join(line.lower().split()) != (BEGIN, END)[len(found)]:
                        raise _damaged(number)
                    found.append(number - 1)
        if len(found) == 1:
            raise _damaged(found[0] + 1)
        return (found[0], found[1]) if found else None

    def _find_items(self) -> dict[str, Item]:
        """The section's items by key. One that was moved out of the section now belongs to the team."""
        items: dict[str, Item] = {}
        for block, stop in self._contents():
            text = tidy("".join(self._lines[block.line - 1 : stop]))
            if block.kind == "item" and (mark := MARK.search(text)):
                item = Item(block.line - 1, stop, text.replace(mark[0], "", 1), mark[2])
                # People copy a line to start a new one, mark included. The unedited one is the original.
                if mark[1] not in items or (items[mark[1]].is_edited and not item.is_edited):
                    items[mark[1]] = item
        return items

    def _contents(self) -> Iterator[tuple[outline.Block, int]]:
        """The section's outermost blocks, each with the number of its last line."""
        begin, end = self._span or (0, 0)
        tops = [each for each in self._blocks if begin < each.line - 1 <= end and not each.parents]
        for block, following in pairwise(tops):
            stop = following.line - 1
            while not self._lines[stop - 1].strip():
                stop -= 1
            yield block, stop

    def _place_for_new(self, begin: int) -> tuple[int, bool]:
        """The line after which new items go, and whether a list ends there. Labelled lists are avoided."""
        place = begin + 1, False
        for at, (block, stop) in enumerate(self._contents()):
            is_title = at == 0 and block.kind == "heading"
            if block.kind != "item" and not is_title and not is_neutral(block.text):
                break
            place = stop, block.kind == "item"
        return place

    def changed(self, items: Mapping[str, str | None]) -> str:
        """The file's text with these items updated or added, by key. None removes an item."""
        edits, new = [], []
        for key, text in items.items():
            marked = _marked(key, text) if text else []
            if item := self.items.get(key):
                edits.append((item.start, item.end, marked))
            else:
                new += marked
        lines = list(self._lines)
        if new and self._span:
            at, is_in_list = self._place_for_new(self._span[0])
            before, after = [] if is_in_list else [""], [""] if lines[at].strip() else []
            edits.append((at, at, before + new + after))
        elif new:
            if lines and not lines[-1].endswith(("\r", "\n")):
                lines[-1] += self._newline
            gap = [""] if lines and lines[-1].strip() else []
            edits.append((len(lines), len(lines), [*gap, BEGIN, "", self._heading(), "", *new, "", END]))
        # The last edit comes first, so that no edit shifts the lines of one that is still to be made.
        for start, end, replacement in sorted(edits, reverse=True):
            lines[start:end] = [line + self._newline for line in replacement]
        return self._bom + "".join(lines)

    def _heading(self) -> str:
        """The section's heading, at a level that keeps it out of a section such as "What never to do"."""
        title = title_of(self._blocks)
        is_below = title is not None and not qualifies(self._blocks[title].text)
        return ("## " if is_below else "# ") + _("Project memory")


def _marked(key: str, text: str) -> list[str]:
    """The mark of a longer item gets its own line, since the item's last line may close a code block."""
    gap = "\n  " if "\n" in text else " "
    return f"{text}{gap}<!-- wellkept {key} {digest(text)} -->".split("\n")


def _damaged(line: int) -> Unreadable:
    reason = _("the shared section needs one line {begin} and, after it, one line {end}")
    return Unreadable(reason.format(begin=BEGIN, end=END), line)
