"""The items that `wellkept share` has written into a rule file. Each was an entry, and is read as one."""

from itertools import pairwise, starmap
from pathlib import Path

from msgspec.structs import replace

from wellkept.formats.reading import Reading
from wellkept.locales import _
from wellkept.model import Draft
from wellkept.rules.markdown import outline
from wellkept.rules.qualifiers import is_neutral, qualifies
from wellkept.rules.shared_section import BEGIN, END, MARK, digest, item_parts, paths_from_above


def are_in(text: str) -> bool:
    """Whether a text has shared items. An example in a code block does not count."""
    blocks = outline.blocks(text) if "wellkept" in text else ()
    lines = (line for block in blocks if block.kind != "code" for line in block.lines)
    return any(line == BEGIN or MARK.search(line) for line in lines)


def take_out(reading: Reading, path: Path, text: str, template: Draft) -> str:
    """Add the marked items. Returns the rest without marks and markers, with its line numbers unchanged."""
    if not are_in(text):
        return text
    lines, blocks = text.split("\n"), outline.blocks(text)
    marks = _remove_marks(lines, blocks)
    tops = [index for index, block in enumerate(blocks) if not block.parents]
    starts = [blocks[index].line - 1 for index in tops]
    spans = dict(zip(tops, starmap(slice, pairwise([*starts, len(lines)])), strict=True))
    items = {index: "\n".join(lines[spans[index]]).rstrip() for index in marks}
    frame = [index for index in tops if lines[spans[index].start].strip() in (BEGIN, END)]
    heading = frame[0] + 1 if frame else -1

    def limits(ancestor: int) -> bool:
        """An item that the team has put under a label is imported with that label, like any other line."""
        block = blocks[ancestor]
        return qualifies(block.text) or (ancestor > heading and block.is_label and not is_neutral(block.text))

    # People copy a line to start a new one, mark included. The unedited item is taken for the original.
    originals: dict[str, int] = {}
    for index in sorted(marks, key=lambda index: digest(items[index]) != marks[index][1]):
        originals.setdefault(marks[index][0], index)
    taken = set(frame)
    for index, ancestors in enumerate(outline.ancestors(blocks)):
        if index in marks and blocks[index].kind == "item" and not any(map(limits, ancestors)):
            first, item, key = blocks[index].line, items[index], marks[index][0]
            place = reading.place(path, first, first + item.count("\n"))
            mark = key if originals[key] == index else ""
            with reading.record(place):
                reading.add(_draft(reading, path, item, template), place, mark=mark)
            lines[spans[index]] = [""] * len(lines[spans[index]])
            taken.add(index)
    if heading in spans and (level := blocks[heading].level):
        following = next((blocks[index] for index in tops if index > heading and index not in taken), None)
        if not following or 0 < following.level <= level:  # nothing is left under the section's heading
            frame.append(heading)
    for line in sorted(blocks[index].line for index in frame):
        lines[line - 1] = ""
        reading.leave_out(_("It is only a marker or the heading of the shared section."), path, line)
    return "\n".join(lines)


def _remove_marks(lines: list[str], blocks: list[outline.Block]) -> dict[int, tuple[str, str]]:
    """Returns each mark's key and digest, by the index of the outermost block that held it."""
    marks: dict[int, tuple[str, str]] = {}
    for index, block in enumerate(blocks):
        for at in range(block.line - 1, block.line - 1 + len(block.lines)):
            if block.kind != "code" and (mark := MARK.search(lines[at])):
                marks.setdefault((*block.parents, index)[0], (mark[1], mark[2]))
                lines[at] = MARK.sub("", lines[at])
    return marks


def _draft(reading: Reading, path: Path, item: str, template: Draft) -> Draft:
    title, limits, text = item_parts(item)
    paths = limits.get("paths", [])
    for folder in limits.get("in", ()):
        if not (within := reading.within_workspace(path.parent / folder)):
            text = f"(in: `{folder}`):\n{text}"  # no pattern reaches beyond the workspace
        elif within.parts:
            paths = paths_from_above(within.as_posix(), paths)
    return replace(
        template,
        title=title,
        text=text or title,
        pinned=template.pinned and not (title or paths),
        paths=tuple(paths) or template.paths,
        expires="".join(limits.get("expires", ())),
    )
