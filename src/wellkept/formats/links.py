"""Finding dead links in Markdown."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote

from wellkept.formats.reading import Reading
from wellkept.formats.source import inside, markdown_parser
from wellkept.locales import _


def check_links(
    reading: Reading, path: Path, text: str, line: int, names: Collection[str] | None = None
) -> None:
    """Note the dead links of `text`, which starts at `line` of `path`.

    `names` are what a `[[wiki link]]` may name, in lower case. Nothing outside the source is looked at.
    """
    if not reading.options.check_links or ("](" not in text and "[[" not in text):
        return
    for offset, target, is_wiki in _links(text):
        if is_wiki:
            dead = names is not None and target.rpartition("/")[2].lower() not in names
        else:
            real = inside(path.parent / target, reading.root)
            dead = real is not None and not os.path.lexists(real)
        if dead:
            note_dead_link(reading, path, line + offset, target)


def note_dead_link(reading: Reading, path: Path, line: int, target: str) -> None:
    reason = _("There is no {target}.").format(target=target[:200])
    reading.dead_links.append(reading.place(path, line).problem(reason))


def _links(text: str) -> Iterator[tuple[int, str, bool]]:
    for block in markdown_parser(blocks_only=False).parse(text):
        line = block.map[0] if block.map else 0
        for token in block.children or ():
            if token.type in ("softbreak", "hardbreak"):
                line += 1
            elif token.type == "text":
                for name in re.findall(r"\[\[([^\[\]|#]{1,200})(?:[|#][^\[\]]{0,200})?\]\]", token.content):
                    yield line, name.strip(), True
            elif address := str(token.attrs.get("href") or token.attrs.get("src") or ""):
                target = unquote(re.split("[#?]", address)[0])
                if target and not re.match(r"[A-Za-z][\w+.-]*:|/", target):
                    yield line, target, False
