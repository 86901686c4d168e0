"""Approved text as a tree of elements. HTML, images and links are left as text, so nothing is hidden."""

from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from wellkept.views.search import highlighted

Node = str | dict[str, Any]

_PARSER = MarkdownIt("js-default", {"maxNesting": 20}).disable(
    ["link", "image", "autolink", "reference", "entity"]
)
_MAX_FORMATTED = 100_000  # characters


def formatted(text: str, query: str) -> list[Node]:
    tokens = _PARSER.parse(text) if len(text) <= _MAX_FORMATTED else []
    leaves = (each for token in tokens for each in token.children or [token])
    # The parser drops a few things, such as a table's surplus cells and what is nested very deeply.
    is_whole = _letters("".join(map(_shown_text, leaves))) >= _letters(text)
    return _nodes(SyntaxTreeNode(tokens), query) if is_whole else literal(text, query)


def _shown_text(token: Token) -> str:
    """A code block's language and a list item's number are in `info`."""
    return token.content + token.info if token.type in ("fence", "list_item_open") else token.content


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def literal(text: str, query: str) -> list[Node]:
    return [{"tag": "p", "children": _marked(text, query)}]


def _nodes(parent: SyntaxTreeNode, query: str) -> list[Node]:
    nodes: list[Node] = []
    for node in parent.children:
        if node.type == "text":
            nodes += _marked(node.content, query)
        elif node.type in ("softbreak", "hardbreak"):
            nodes.append("\n")
        elif node.type == "code_inline":
            nodes.append({"tag": "code", "children": _marked(node.content, query)})
        elif node.type in ("fence", "code_block"):
            caption = [{"tag": "small", "children": _marked(node.info, query)}] if node.info.strip() else []
            nodes.append({"tag": "pre", "children": [*caption, *_marked(node.content.rstrip("\n"), query)]})
        elif node.type == "inline" or node.hidden:
            nodes += _nodes(node, query)
        else:
            nodes.append({"tag": node.tag, "start": node.attrs.get("start"), "children": _nodes(node, query)})
    return nodes


def _marked(text: str, query: str) -> list[Node]:
    return [
        {"tag": "mark", "children": [span.text]} if span.style else span.text
        for span in highlighted(text, query)
    ]
