"""The items that `wellkept share` has written into a rule file. Each was an entry, and is read as one."""

from pathlib import Path

from msgspec.structs import replace

from wellkept.formats.reading import Reading
from wellkept.locales import _
from wellkept.model import Draft
from wellkept.rules.markdown import outline
from wellkept.rules.qualifiers import is_neutral, qualifies
from wellkept.rules.shared_section import BEGIN, END, MARK, digest, item_parts, paths_from_above


def are_in(text: str) -> bool:
    """An example in a block of code does not count."""
    blocks = outline.blocks(text) if "wellkept" in text else ()
    lines = (line for block in blocks if block.kind != "code" for line in block.lines)
    return any(line == BEGIN or MARK.search(line) for line in lines)


def take_out(reading: Reading, path: Path, text: str, like: Draft) -> str:
    """Add the marked items. Returns the rest without marks and markers, each line at its number."""
    if not are_in(text):
        return text
    lines, blocks = text.split("\n"), outline.blocks(text)
    marks: dict[int, tuple[str, str]] = {}  # keys and digests, by the place of the outermost block
    for place, block in enumerate(blocks):
        for at in range(block.line - 1, block.line - 1 + len(block.lines)) if block.kind != "code" else ():
            if mark := MARK.search(lines[at]):
                marks.setdefault((*block.parents, place)[0], (mark[1], mark[2]))
                lines[at] = MARK.sub("", lines[at])
    tops = [place for place, block in enumerate(blocks) if not block.parents]
    ends = dict(zip(tops, [*(blocks[place].line - 1 for place in tops[1:]), len(lines)], strict=False))
    markers = [place for place in tops if lines[blocks[place].line - 1].strip() in (BEGIN, END)]
    heading = markers[0] + 1 if markers else -1

    def limits(place: int) -> bool:
        """An item that the team has put under a label stays with that label."""
        block = blocks[place]
        return qualifies(block.text) or (place > heading and block.is_label and not is_neutral(block.text))

    def item_at(place: int) -> str:
        return "\n".join(lines[blocks[place].line - 1 : ends[place]]).rstrip()

    # People copy a line to start a new one, and the copy then has its mark too.
    originals: dict[str, int] = {}
    for place in sorted(marks, key=lambda place: digest(item_at(place)) != marks[place][1]):
        originals.setdefault(marks[place][0], place)
    taken = set(markers)
    for place, governors in enumerate(outline.ancestors(blocks)):
        if place in marks and blocks[place].kind == "item" and not any(map(limits, governors)):
            start, item, key = blocks[place].line, item_at(place), marks[place][0]
            where = reading.place(path, start, start + item.count("\n"))
            with reading.record(where):
                reading.add(
                    _draft(reading, path, item, like), where, mark=key if originals[key] == place else ""
                )
            lines[start - 1 : ends[place]] = [""] * (ends[place] - start + 1)
            taken.add(place)
    if heading in ends and (level := blocks[heading].level):
        following = next((blocks[place] for place in tops if place > heading and place not in taken), None)
        markers += [heading] if not following or 0 < following.level <= level else []
    for line in sorted(blocks[place].line for place in markers):
        lines[line - 1] = ""
        reading.left_out.append(reading.place(path, line).problem(_("It only frames the shared entries.")))
    return "\n".join(lines)


def _draft(reading: Reading, path: Path, item: str, like: Draft) -> Draft:
    title, limits, text = item_parts(item)
    paths = limits.get("paths", [])
    for folder in limits.get("in", ()):
        if not (within := reading.within_workspace(path.parent / folder)):
            text = f"(in: `{folder}`):\n{text}"  # no pattern reaches beyond the workspace
        elif within.parts:
            paths = paths_from_above(within.as_posix(), paths)
    return replace(
        like,
        title=title,
        text=text or title,
        pinned=like.pinned and not (title or paths),
        paths=tuple(paths) or like.paths,
        expires="".join(limits.get("expires", ())),
    )
