"""Changing the settings file. All else that the person has written in it stays as it is."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
import yaml

from wellkept.config import Config, config_path, merged, parse_settings, validated
from wellkept.errors import WellkeptError
from wellkept.locales import _, sentences
from wellkept.rules.text import one_line
from wellkept.service.host_files import rewrite

_POLICIES = "writePolicies"


def saved(home: Path) -> Any:
    return parse_settings(_content(home), config_path(home))


def read_setting(key: str, typed: str) -> tuple[tuple[str, ...], Any]:
    """The path and the value that a person means by a dotted key and a text."""
    defaults = _leaves(msgspec.to_builtins(Config()))
    known = {".".join(path).lower(): (path, default) for path, default in defaults}
    section, _dot, policy = key.partition(".")
    if section.lower() == _POLICIES.lower() and policy:
        return (_POLICIES, policy), typed.lower()
    if key.lower() not in known:
        advice = _("`wellkept config` lists them.")
        if close := get_close_matches(key.lower(), known, n=1):
            advice = _("Did you mean `{command}`?").format(command=".".join(known[close[0]][0]))
        message = _("There is no setting `{key}`.").format(key=one_line(key[:60]))
        raise WellkeptError("INVALID_CONFIG", sentences(message, advice))
    path, default = known[key.lower()]
    if isinstance(default, str):
        return path, typed
    is_bare_list = isinstance(default, tuple | list) and not typed.startswith("[")
    return path, parse_settings((f"[{typed}]" if is_bare_list else typed).encode("utf-8", "replace"), key)


def change(home: Path, values: Mapping[tuple[str, ...], Any], remarks: Mapping[str, str] = {}) -> None:
    """Set values by their paths of keys. `remarks` are written as comments beside new keys."""
    path, data = config_path(home), _content(home)

    def checked(settings: Any, origin: str) -> Config:
        return validated(parse_settings(json.dumps(settings, default=str).encode(), path), origin)

    encoding, wanted = yaml.reader.Reader(data).encoding or "utf-8", saved(home)
    text = data.decode(encoding)
    for keys, value in values.items():
        checked(_nested(keys, value), ".".join(keys))
        wanted = merged(wanted, _nested(keys, value)) if isinstance(wanted, dict) else wanted
    expected = checked(wanted, str(path))
    # The text is edited in place and then parsed again, since an unusual layout could make an edit go wrong.
    try:
        for keys, value in values.items():
            text = _with_value(text, keys, value, remarks.get(keys[0], ""))
        is_sound = validated(parse_settings(text.encode(encoding), path), str(path)) == expected
    except (WellkeptError, UnicodeError, yaml.YAMLError):
        is_sound = False
    if not is_sound:
        lines = "\n".join(_line(keys, value) for keys, value in values.items())
        message = _("{path} has a layout that wellkept cannot edit. Add these yourself:\n{lines}")
        raise WellkeptError("INVALID_CONFIG", message.format(path=path, lines=lines))
    rewrite(path, text.encode(encoding))


def _with_value(text: str, keys: Sequence[str], value: Any, remark: str) -> str:
    """The YAML text with one value set. Its comments and layout are kept."""
    node: Any = yaml.compose(text)
    depth = 0
    while depth < len(keys) and isinstance(node, yaml.MappingNode):
        inner = next((each for key, each in node.value if key.value == keys[depth]), None)
        if inner is None:
            break
        node, depth = inner, depth + 1
    newline, rest = "\r\n" if "\r\n" in text else "\n", keys[depth:]
    if depth and not (rest and isinstance(node, yaml.MappingNode)):  # an old value is replaced
        start, end = int(node.start_mark.index), _end_of(node)
        new = _as_yaml(_nested(rest, value), quoted=text.lstrip("\ufeff \r\n").startswith("{"))
        return text[:start] + " " * (start == end) + new + text[end:]
    if isinstance(node, yaml.MappingNode) and node.flow_style:  # such as JSON
        inside = node.start_mark.index + 1
        pair = json.dumps(_nested(rest, value), ensure_ascii=False)[1:-1]
        return text[:inside] + pair + (", " if node.value else "") + text[inside:]
    if depth:  # a new key goes at the top of its section
        first: yaml.Mark = node.value[0][0].start_mark
        return text[: first.index] + _line(rest, value) + newline + " " * first.column + text[first.index :]
    gap = "" if text.endswith("\n") or not text.lstrip("\ufeff") else newline
    return text + gap + _line(rest, value) + (f"  # {remark}" if remark else "") + newline


def _end_of(node: Any) -> int:
    """Where a node's last value ends. PyYAML's own end of a block includes the comments after it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _end_of(last[1] if isinstance(last, tuple) else last)
    return int(node.end_mark.index)


def _line(keys: Sequence[str], value: Any) -> str:
    return f"{_as_yaml(keys[0])}: {_as_yaml(_nested(keys[1:], value))}"


def _as_yaml(value: Any, *, quoted: bool = False) -> str:
    is_word = isinstance(value, str) and re.fullmatch(r"(?ai)(?!(?:true|false|null)$)[a-z]+", value)
    return value if is_word and not quoted else json.dumps(value, ensure_ascii=False)


def _nested(keys: Sequence[str], value: Any) -> Any:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _leaves(section: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in section.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, (*above, key))
        else:
            yield (*above, key), value


def _content(home: Path) -> bytes:
    return config_path(home).read_bytes() if config_path(home).exists() else b""
