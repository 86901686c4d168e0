"""Commands written out for a host to run or a person to paste."""

import re
import shlex
import sys


def own_command(*words: str) -> list[str]:
    """How a host runs this wellkept. Neither its current folder nor PYTHONPATH may supply another."""
    return [sys.executable, "-E", "-P", "-m", "wellkept", *words]


def shell_line(*words: object, env: dict[str, str] | None = None) -> str:
    """For a POSIX shell, or for PowerShell on Windows. Words and variables stay text, whatever they hold."""
    variables = (env or {}).items()
    if sys.platform != "win32":
        settings = "".join(f"{name}={shlex.quote(value)} " for name, value in variables)
        return settings + shlex.join(map(str, words))
    settings = "".join(f"$env:{name} = {_literal(value)}; " for name, value in variables)
    spelt = map(str, words)
    line = " ".join(word if re.fullmatch(r"[\w:\\/.-]+", word) else _literal(word) for word in spelt)
    return settings + ("& " if line.startswith("'") else "") + line


def _literal(text: str) -> str:
    # PowerShell takes curly quotes for quotes too.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
