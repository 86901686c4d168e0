"""Tells an agent's shell from a person's, by the variables that hosts set for their agents' commands."""

from collections.abc import Mapping
from pathlib import Path

# For each host: the variable with the session's id, and one that releases without it also set.
_MARKERS = {
    "claude-code": ("CLAUDE_CODE_SESSION_ID", "CLAUDECODE"),
    "codex": ("CODEX_THREAD_ID", "CODEX_SANDBOX_NETWORK_DISABLED"),
}


def install_record(home: Path, host: str) -> Path:
    """The file that exists while wellkept is installed in Claude Code or Codex."""
    return home / "wellkept" / "hosts" / f"{host}.json"


def agent_session(environ: Mapping[str, str], home: Path) -> str | None:
    """The session's id if this is an agent's shell. Hosts other than DSH count once wellkept is in them."""
    if session := environ.get("DSH_SESSION_ID"):
        return session
    for host, (session_variable, flag) in _MARKERS.items():
        session = environ.get(session_variable)
        if (session or environ.get(flag)) and install_record(home, host).exists():
            return session or host
    return None


def run_by_agent(environ: Mapping[str, str], home: Path) -> bool:
    """Whether an MCP server was started by an agent's command and not by its host.

    Claude Code gives its servers the session's variables too, all but the one that marks a command.
    """
    if not environ.get("CLAUDE_CODE_CHILD_SESSION"):
        environ = {name: value for name, value in environ.items() if name not in _MARKERS["claude-code"]}
    return agent_session(environ, home) is not None
