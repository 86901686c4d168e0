"""CLAUDE.md, AGENTS.md and their like: free Markdown that a host puts into every prompt.

Each list item or paragraph becomes a fact. It takes its heading along, and a list stays with the
sentence that introduces it: cut from "Never:", an item would say the opposite.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct
from msgspec.structs import replace

from wellkept.config import find_home
from wellkept.formats import folders, json_records, source
from wellkept.formats.links import check_links, note_dead_link
from wellkept.formats.reading import Reading, as_tag
from wellkept.formats.source import MAX_RECORDS
from wellkept.locales import _
from wellkept.model import SCOPES, TRACKS, Draft, Entry
from wellkept.rules.markdown.front_matter import Unreadable

_MAX_INCLUDE_DEPTH = 4
_MAX_LABEL = 15  # bytes; an empty section's heading that is longer says something itself
_MAX_HEADING = 240
_LISTS = ("bullet_list_open", "ordered_list_open")
_LAYERS = {f"{track}/{scope}": (track, scope) for track in TRACKS for scope in SCOPES}
_FRONT_MATTER = r"\A\s*---[ \t]*\n(?:[\w-]+:.*\n)(?:.*\n){0,100}?---[ \t]*$"
_INCLUDE = r"(?:^|(?<=\s))@([^\s`@]{1,300}\.(?:md|markdown|mdc))(?![\w/])"


class Block(Struct, frozen=True):
    line: int
    text: str
    heading: str = ""
    is_code: bool = False


def recognises(path: Path) -> bool:
    words = set(re.split(r"[\W_]+", path.name.lower()))
    by_name = path.name.lower() in ("copilot-instructions.md", "memory.md")
    return by_name or bool(words & {"claude", "agents", "gemini", "cursorrules"})


def read(reading: Reading) -> None:
    personal_folders = folders.claude_code(), folders.codex(), find_home()  # these hold in every project
    personal = reading.inline is None and reading.root in [folder.resolve() for folder in personal_folders]
    scope = reading.scope("user-global" if personal else "workspace")
    if reading.root.name == ".claude" and not personal:
        reading.root = reading.root.parent  # its includes and links reach into the project
    name = "agents-md" if "agents" in reading.path.name.lower() else "claude-md"
    like = Draft(text="", pinned=True, track="user" if personal else "agent", scope=scope, source=name)
    _read_with_includes(reading, reading.path, unwrapped(reading.text), like, {reading.path}, 0)


def unwrapped(text: str) -> str:
    """dsh-memento's Markdown adapters also take and give `{"text": ...}`."""
    if re.match(r'\s*\{\s*"', text):
        text = json_records.member(json_records.members(text), "text")
        if not isinstance(text, str):
            raise Unreadable(_("It has no `{field}`.").format(field="text"))
    return text


def _read_with_includes(
    reading: Reading, path: Path, text: str, like: Draft, seen: set[Path], depth: int
) -> None:
    for block in blocks(text):
        prose = "" if block.is_code or reading.inline else re.sub(r"(?s)```.*?```|`[^`\n]*`", "", block.text)
        includes = re.findall(_INCLUDE, prose)
        only_includes = includes and not re.sub(_INCLUDE, "", block.text).strip()
        if not only_includes and not add_block(reading, path, block, like):
            continue
        for name in includes:
            reading.count_include()
            place = reading.place(path, block.line)
            target = None if name.startswith("~") else source.inside(path.parent / name, reading.root)
            if target is None or depth >= _MAX_INCLUDE_DEPTH:
                reason = _("An include leads outside this folder, or too deep, and was not followed.")
                reading.remarks.append(place.problem(reason))
            elif not os.path.lexists(target):
                if not reading.is_secret(name, place):
                    note_dead_link(reading, path, block.line, name)
            elif target not in seen:
                seen.add(target)
                with reading.record(reading.place(target)):
                    _read_with_includes(reading, target, reading.text_of(target), like, seen, depth + 1)


def add_block(reading: Reading, path: Path, block: Block, like: Draft, *, was_fact: bool = False) -> bool:
    """Add a block as a fact with the other fields of `like`. Under an export's heading, it was one before."""
    place, text_line = reading.place(path, block.line), block.line
    if layer := _LAYERS.get(block.heading):
        # An export's heading may narrow the scope. It may not widen it: any repository could write one.
        scope = "workspace" if layer[1] == "workspace" else like.scope
        draft = replace(like, text=block.text, track=layer[0], scope=scope)
    elif block.heading:
        lead = block.heading.rstrip(":：")
        needs_own_line = block.is_code or re.match(r"[|>]|\d+[.)] ", block.text)
        lead += ":\n" if needs_own_line else ": " if lead.isascii() else "："
        draft = replace(like, text=lead + block.text, tags=(as_tag(block.heading),))
        text_line -= lead.count("\n")
    else:
        draft = replace(like, text=block.text)
    with reading.record(place):
        if reading.add(draft, place, text_line=text_line, is_instruction=not (was_fact or layer)):
            check_links(reading, path, block.text, block.line)
            return True
    return False


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])


def blocks(text: str) -> Iterator[Block]:
    """The statements of a document. Its title, front matter and comments are none."""
    source.check_size(len(text), source.MAX_MARKDOWN_BYTES)
    if text.count("\n") > MAX_RECORDS // 4:
        raise Unreadable(_("It has more than {limit} lines.").format(limit=MAX_RECORDS // 4))
    text = re.sub(_FRONT_MATTER, lambda found: "\n" * found[0].count("\n"), text, count=1, flags=re.MULTILINE)
    # Pasted text and Chinese input methods put other spaces after a list or heading mark.
    text = re.sub("(?m)^( {0,8}(?:[-*+]|#{1,6}|\\d{1,3}\\.))[\xa0\u3000]", r"\1 ", text)
    lines = text.split("\n")
    tokens = _parser().parse(text)
    titles = sum(token.type == "heading_open" and token.tag == "h1" for token in tokens)
    has_sections = any(token.type == "heading_open" and token.tag != "h1" for token in tokens)
    headings: dict[str, str] = {}  # by tag, h1 to h6
    spans = _spans(tokens, lines)
    for (first, start, end, inner), following in zip_longest(spans, (span[0] for span in spans[1:])):
        body = "\n".join(lines[start:end])
        if first.type == "heading_open":
            headings = {tag: words for tag, words in headings.items() if tag < first.tag}
            is_title = first.tag == "h1" and titles == 1 and (has_sections or ".md" in inner.lower())
            heads_nothing = not following or (following.type == first.type and following.tag <= first.tag)
            # People also write a whole statement after `#`.
            if len(inner.encode("utf-8", "replace")) <= (_MAX_LABEL if heads_nothing else _MAX_HEADING):
                if inner and not is_title:
                    headings[first.tag] = " ".join(inner.split())
                continue
            body = inner
        elif first.type == "list_item_open":
            marker = re.match(r"\s*[-*+] {0,4}", body)
            width = marker.end() if marker else 0
            body = re.sub(rf"\n {{1,{width or 1}}}", "\n", body[width:])
        elif first.type == "html_block":
            body = "".join(part.partition("-->")[2] for part in f"-->{body}".split("<!--"))
        if body.strip():
            is_code = first.type in ("fence", "code_block")
            yield Block(start + 1, body.strip(), " / ".join(headings.values()), is_code)


def _spans(tokens: Sequence[Token], lines: Sequence[str]) -> list[tuple[Token, int, int, str]]:
    """The first token, the lines and a heading's words, for each run of blocks that belongs together."""
    spans: list[tuple[Token, int, int, str]] = []
    split_list = False
    for index, token in enumerate(tokens):
        if token.map is None or token.level > 1 or token.type == "hr":
            continue
        start, end = token.map
        if token.level == 1:
            if split_list and token.type == "list_item_open":
                spans.append((token, start, end, ""))
            continue
        last = spans[-1] if spans and spans[-1][0].type == "paragraph_open" else None
        introduced = last is not None and lines[last[2] - 1].rstrip("*_ \t").endswith((":", "："))
        # Numbered steps mean something only together.
        split_list = token.type == "bullet_list_open" and not introduced
        completes = introduced and token.type in (*_LISTS, "table_open", "code_block")
        if last and (completes or token.type == "fence"):
            spans[-1] = (last[0], last[1], end, "")
        elif not split_list:
            words = tokens[index + 1].content if token.type == "heading_open" else ""
            spans.append((token, start, end, words))
    return spans


def write(entries: Sequence[Entry]) -> str:
    """A heading for each layer and an item for each entry, as dsh-memento's Markdown adapters have it."""
    sections = []
    for heading, layer in _LAYERS.items():
        texts = (entry.text for entry in entries if (entry.track, entry.scope) == layer)
        items = ["- " + " ".join(text.split()) for text in texts]
        if items:
            sections.append("\n".join([f"## {heading}", *items, ""]))
    return "\n".join(sections)
