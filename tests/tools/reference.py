"""Writes the generated part of docs/tools.md: `python -m tests.tools.reference`."""

from pathlib import Path

from wellkept.config import Config
from wellkept.tools.schema import declarations

PAGE = Path(__file__).parents[2] / "docs" / "tools.md"
MARK = "<!-- The rest is generated from src/wellkept/tools/records.py by: python -m tests.tools.reference -->"


def page() -> str:
    lines = [PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK]
    for tool in declarations(Config()):
        lines += ["", f"### `{tool['name']}`", "", f"> {tool['description']}", ""]
        lines += ["| Parameter | Type | Description |", "|---|---|---|"]
        for name, schema in tool["parameters"]["properties"].items():
            required = " (required)" if name in tool["parameters"].get("required", []) else ""
            lines.append(f"| `{name}`{required} | {_type(schema)} | {schema['description']} |")
    return "\n".join(lines) + "\n"


def _type(schema) -> str:
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    return f"array of {_type(schema['items'])}s" if "items" in schema else schema["type"]


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
