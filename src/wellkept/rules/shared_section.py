"""The section of a team's rule file that holds shared entries.

Each is a list item with a hidden mark: the entry's id, and a digest of the item as it was shared. So any
machine can tell from the file alone whether somebody has edited it. All other lines are the team's.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec import Struct

from wellkept.locales import _
from wellkept.model import Entry
from wellkept.rules import names
from wellkept.rules.markdown import outline
from wellkept.rules.markdown.front_matter import Unreadable
from wellkept.rules.qualifiers import is_neutral, qualifies, title_of
from wellkept.rules.sameness import own_title
from wellkept.rules.text import one_line, tidy, visible

BEGIN, END = "<!-- wellkept:begin -->", "<!-- wellkept:end -->"
_MARKER = re.compile(r"(?i)\W*wellkept\W{1,3}(begin|end)\W*")
MARK = re.compile(r"\s{0,16}<!--\s+wellkept\s+(\S+)\s+([0-9a-f]{6})\s+-->")
_CONFLICT = re.compile(r"(?:<{7}|>{7})(?:\s|$)")
# Outside code: a comment could hide lines from reviewers, and Claude Code would load the file after an @.
_ACTIVE = re.compile(r"(`{1,3})[^`]+\1|(<(?=!--)|(?<![^\s*_(\[])@(?=[\w./~]))")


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
    """What stands for an entry in its mark."""
    return entry.short_id if re.fullmatch(r"\w+(?:-\w+)*", entry.id) else names.digest(entry.id)[:8]


def item_text(entry: Entry, folder: str = "") -> str:
    """An entry with all that limits it. `folder` is its workspace's, below the top of the repository.

    It is the same in every language, or the file would change with whoever shares.
    """
    limits = {"in": [f"{folder}/"] if folder else [], "paths": entry.paths, "expires": [entry.expires]}
    said = (f"{key}: `{'`, `'.join(values)}`" for key, values in limits.items() if any(values))
    limit, title = "; ".join(said), f"**{entry.title}**" if own_title(entry) or not entry.text else ""
    lead = one_line(f"{title} ({limit})" if limit else title).strip()
    text = _inactive(visible(entry.text))
    if lead:
        text = f"{_inactive(lead)}:\n{text}"
    elif [(block.kind, block.line) for block in outline.blocks(text)[:1]] != [("prose", 1)]:
        text = f"\n{text}"  # a list, a heading or code starts on a line of its own
    return "\n".join(line.rstrip() for line in ("- " + text.replace("\n", "\n  ")).split("\n")).rstrip()


def item_parts(item: str) -> tuple[str, dict[str, list[str]], str]:
    """The title, limits and text that `item_text` made an item of."""
    text = re.sub(r"\n {1,2}", "\n", re.sub(r"\A\s*(?:[-*+]|\d+[.)]) *", "", item))
    active = re.sub(r"\\(?=<!--|@[\w./~])", "", text)
    text = active if _inactive(active) == text else text  # in code, a backslash is the writer's own
    lead = re.match(
        r"(?:\*\*(.{1,400}?)\*\*)?\s?(?:\(((?:in|paths|expires):\s`(?s:.*?)`)\))?:(?:\s|\Z)", text
    )
    if not lead or lead[0].strip() == ":" or not (lead[2] or lead[0][-1] != " "):
        return "", {}, text.strip()
    limits = re.findall(r"(\w+):\s((?:`[^`]*`(?:,\s)?)+)", lead[2] or "")
    said = {key: re.findall("`([^`]*)`", values) for key, values in limits}
    return lead[1] or "", said, text[lead.end() :].strip()


def paths_from_above(folder: str, paths: Sequence[str]) -> list[str]:
    """Patterns that match from a parent what `paths` match from `folder`. With none, the whole folder."""
    below = [each.lstrip("/") if "/" in each else f"**/{each}" for each in paths] or ["**"]
    return [f"{folder.rstrip('/')}/{each}" for each in below]


def meaning(item: str) -> tuple[object, ...]:
    """The same for two items that say one thing of the same files, whichever folder each was shared from."""
    title, limits, text = item_parts(item)
    paths = limits.get("paths", [])
    for folder in limits.get("in", ()):
        paths = paths_from_above(folder, paths)
    return title, digest(text), frozenset(paths), *limits.get("expires", ())


def _inactive(text: str) -> str:
    """Text that stays text, and that leaves no code open."""
    lines, closing = text.split("\n"), ""
    prose = set(range(len(lines)))
    for block in outline.blocks(text.replace("<!--", "")):
        if block.kind == "code":
            prose -= set(range(block.line - 1, block.line + len(block.lines)))
            closing = "" if block.parents else block.closing
    for at in prose:
        lines[at] = _ACTIVE.sub(lambda found: f"\\{found[0]}" if found[2] else found[0], lines[at])
    text = re.sub(r"(?i)(<!--\s*)(?=wellkept)", r"\1\\", "\n".join(lines))
    return f"{text}\n{closing}" if closing else text


def digest(item: str) -> str:
    """The same after a formatter has wrapped the lines or changed the bullet."""
    said: list[str] = []
    for block in outline.blocks(item):
        said += [f"item {len(block.parents)}"] if block.kind == "item" else []
        said += [block.text] if block.kind == "code" else " ".join(block.lines).split()
    return names.digest(repr(said))[:6]


class SharedFile:
    """A file's text with its section, which may be yet to come. Raises `Unreadable` if that is in doubt."""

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
        """By key. An item that was moved out of the section has become the team's own."""
        items: dict[str, Item] = {}
        for block, stop in self._contents():
            text = tidy("".join(self._lines[block.line - 1 : stop]))
            if block.kind == "item" and (mark := MARK.search(text)):
                item = Item(block.line - 1, stop, text.replace(mark[0], "", 1), mark[2])
                # People copy a line to start a new one, and the copy then has its mark too.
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
        """A line's number, and whether an item ends there. What others have labelled is left to them."""
        place = begin + 1, False
        for at, (block, stop) in enumerate(self._contents()):
            is_title = at == 0 and block.kind == "heading"
            if block.kind != "item" and not is_title and not is_neutral(block.text):
                break
            place = stop, block.kind == "item"
        return place

    def changed(self, items: Mapping[str, str | None]) -> str:
        """The file's text with these items, by key, in their places or at the end. None takes one out."""
        lines = list(self._lines)
        new = [
            line
            for key, text in items.items()
            if text and key not in self.items
            for line in _marked(key, text)
        ]
        if new and self._span:
            at, is_in_list = self._place_for_new(self._span[0])
            lines[at:at] = self._ended([""] * (not is_in_list) + new + [""] * bool(lines[at].strip()))
        elif new:
            lines += [self._newline] if lines and not lines[-1].endswith(("\r", "\n")) else []
            gap = [""] if "".join(self._lines[-1:]).strip() else []
            lines += self._ended([*gap, BEGIN, "", self._heading(), "", *new, "", END])
        for key, item in sorted(self.items.items(), key=lambda pair: -pair[1].start):
            if key in items:
                text = items[key]
                lines[item.start : item.end] = self._ended(_marked(key, text) if text else [])
        return self._bom + "".join(lines)

    def _heading(self) -> str:
        """It must not come under a last title such as "What never to do"."""
        title = title_of(self._blocks)
        is_below = title is not None and not qualifies(self._blocks[title].text)
        return ("## " if is_below else "# ") + _("Project memory")

    def _ended(self, lines: Iterable[str]) -> list[str]:
        return [line + self._newline for line in lines]


def _marked(key: str, text: str) -> list[str]:
    """After more than one line the mark has its own, for the last may close a code block."""
    gap = "\n  " if "\n" in text else " "
    return f"{text}{gap}<!-- wellkept {key} {digest(text)} -->".split("\n")


def _damaged(line: int) -> Unreadable:
    reason = _("the shared section needs one line {begin} and, after it, one line {end}")
    return Unreadable(reason.format(begin=BEGIN, end=END), line)
