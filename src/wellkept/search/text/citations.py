"""What in a text may be a file's path. Only the disk can tell which of them are."""

import re

from wellkept.search.text.terms import UNSPACED, pattern

MAX_CITED = 40
_QUOTED = re.compile(r"`([^`\n]{1,260})`")
_EXTENSION = re.compile(r"\.[^\W\d]")
_URL = re.compile(r"://\S+")
_LINE_NUMBER = re.compile(r"(?::\d+(?:[:-]\d+)?|#L\d+|::\w+)$")


def cited_paths(text: str) -> list[str]:
    """Candidates in order, with forward slashes."""
    if not (_EXTENSION.search(text) or any(sign in text for sign in ("/", "\\", "file`"))):
        return []
    text = _URL.sub(" ", text)
    found = [_LINE_NUMBER.sub("", quoted.strip()) for quoted in _QUOTED.findall(text)]
    found += _bare(text)
    if not text.isascii():
        # Chinese puts no space around a path, and may also be part of one.
        found += _bare(pattern(f"[{UNSPACED}]+").sub(" ", text))
    paths = (path.replace("\\", "/").removeprefix("./") for path in found)
    return list(dict.fromkeys(path for path in paths if _is_likely(path)))[:MAX_CITED]


def _bare(text: str) -> list[str]:
    words = pattern(r"(?:\b[A-Za-z]:(?=[\\/]))?[\w./\\@+-]+").findall(text)
    return [word.rstrip(".") for word in words if "." in word or "/" in word or "\\" in word]


def _is_likely(path: str) -> bool:
    if len(path) > 260 or path.startswith("//") or ".." in path.split("/") or not path.strip("./"):
        return False
    return "/" in path or path.endswith("file") or ("." in path and path.rpartition(".")[2][:1].isalpha())
