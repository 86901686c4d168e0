"""JSON Schema for a tool's arguments, and their validation."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from wellkept.config import Config
from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.rules.text import one_line, split_list
from wellkept.tools.records import TOOLS, Facts, Tool

# `memory` has dsh-memento's names for the scopes and the other tools dsh-memory-lite's. Models mix them up.
_AS_FOR_NOTES = {"user-global": "global", "workspace": "project"}
_AS_FOR_FACTS = {"global": "user-global", "project": "workspace", "both": None}
_LISTS = ("tags", "cues", "paths", "matches", "items")
_QUOTED_AT_MOST = 200


def declarations(config: Config) -> list[dict[str, Any]]:
    """Name, description and parameters of each tool that the settings offer."""
    with speaking(config.language):
        return [_declaration(tool) for name, tool in TOOLS.items() if config.enabled and name in config.tools]


def _declaration(tool: type[Tool]) -> dict[str, Any]:
    record = inspect.type_info(tool)
    assert isinstance(record, inspect.StructType)
    parameters: dict[str, Any] = {
        "type": "object",
        "properties": {field.encode_name: _schema(field.type) for field in record.fields},
    }
    if required := [field.encode_name for field in record.fields if field.required]:
        parameters["required"] = required
    return {"name": tool.name, "description": _(tool.description), "parameters": parameters}


def _schema(kind: inspect.Type) -> dict[str, Any]:
    """Unlike msgspec's schema, this omits bounds and nulls. DSH's code mode drops a type that has them."""
    match kind:
        case inspect.Metadata(type=inner, extra_json_schema={"description": description}):
            return {**_schema(inner), "description": _(description)}
        case inspect.UnionType(types=(inner, inspect.NoneType())):
            return _schema(inner)
        case inspect.LiteralType(values=values):
            return {"type": "string", "enum": list(values)}
        case inspect.VarTupleType(item_type=item):
            return {"type": "array", "items": _schema(item)}
        case inspect.DictType():
            return {"type": "object"}
        case inspect.IntType():
            return {"type": "integer"}
        case inspect.StrType():
            return {"type": "string"}
    raise TypeError(f"no schema for {kind}")


@cache
def _required(tool: type[Tool]) -> set[str]:
    return {field.encode_name for field in msgspec.structs.fields(tool) if field.required}


def parse(tool: type[Tool], arguments: object) -> Tool:
    """The validated call. Hosts do not enforce the schema, and models send null, 0 or "" for nothing."""
    if arguments is None:
        arguments = {}
    if isinstance(arguments, Mapping):
        given = {key: value for key, value in arguments.items() if value is not None}
        arguments = {
            key: _corrected(tool, key, value)
            for key, value in given.items()
            if key in _required(tool) or isinstance(value, bool) or value not in ("", 0)
        }
    try:
        return msgspec.convert(arguments, tool, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise invalid(tool, _cause(str(error))) from None


def _corrected(tool: type[Tool], key: object, value: object) -> object:
    """Correct two common slips of models: the other tools' name for a scope, and a list sent as a string."""
    if key == "scope" and isinstance(value, str):
        return (_AS_FOR_FACTS if tool is Facts else _AS_FOR_NOTES).get(value, value)
    if key in _LISTS and isinstance(value, str):
        with suppress(msgspec.DecodeError, UnicodeError):
            return msgspec.json.decode(value, type=list[Any])
        return [value] if key in ("matches", "items") else split_list(str(key), value)
    return value


def _cause(error: str) -> str:
    """The library's wording quotes a bad value, which could be a credential or a whole document."""
    from wellkept.rules.secrets import find_secret

    if len(error) > _QUOTED_AT_MOST or find_secret(error):
        return _("a name or value is not one that this tool declares")
    return one_line(error.replace("`$.", "`"))


def invalid(tool: type[Tool], cause: str) -> WellkeptError:
    message = _("Bad arguments for {tool}: {cause}. Nothing was changed.")
    return WellkeptError("INVALID_INPUT", message.format(tool=tool.name, cause=cause))


def require(call: Tool, *names: str) -> None:
    """Refuse a call that lacks arguments which only some uses of its tool require."""
    for name in names:
        if getattr(call, name) is None:
            raise invalid(type(call), _("`{name}` is missing").format(name=name))
