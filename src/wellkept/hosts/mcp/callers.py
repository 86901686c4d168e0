"""Which session a tool call belongs to, and which workspace."""

import asyncio
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from msgspec.structs import replace

from wellkept.hosts.caller import Invoker
from wellkept.hosts.hooks.events import HOSTS
from wellkept.service.memory import Memory

ROOTS_SECONDS = 10
_ROOTS = "roots"

Params = types.CallToolRequestParams | types.GetPromptRequestParams


class Callers:
    def __init__(self, invoker: Invoker) -> None:
        self._invoker = invoker
        self._session = os.environ.get("CLAUDE_CODE_SESSION_ID") or f"mcp-{os.urandom(8).hex()}"
        self._roots: list[str] | None = None  # until the client has been asked
        self.host = ""  # Claude Code or Codex, once a call has shown that

    async def memory_for(
        self, context: ServerRequestContext[Any], params: Params
    ) -> Memory | types.InputRequiredResult:
        """The store as this call's agent sees it, or a request for the client's roots."""
        invoker, client = self._invoker, context.session.client_params
        self.host = next((host for host in HOSTS if client and client.client_info.name.startswith(host)), "")
        # Codex names the thread in each call, by the id that its hooks get.
        thread = (params.meta or {}).get("threadId")
        session = thread if thread and isinstance(thread, str) else self._session
        memory = invoker.hosted_memory("mcp", session, self.host)
        if not invoker.is_host("mcp"):
            return memory
        workspace = memory.caller.workspace
        if not invoker.named_workspace and _is_no_project(invoker.workspace):
            known = memory.session_caller(session)
            if not known and self._roots is None and (request := await self._ask_for_roots(context, params)):
                return request
            workspace = known.workspace if known else next(iter(self._roots or ()), None)
        return memory.acting_as(replace(memory.caller, session=session, workspace=workspace))

    async def forget_roots(self, _context: object, _params: object) -> None:
        self._roots = None

    async def _ask_for_roots(
        self, context: ServerRequestContext[Any], params: Params
    ) -> types.InputRequiredResult | None:
        capabilities, reply = context.session.client_capabilities, (params.input_responses or {}).get(_ROOTS)
        if capabilities and capabilities.roots is not None and params.request_state != _ROOTS:
            request = types.ListRootsRequest()
            if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                return types.InputRequiredResult(input_requests={_ROOTS: request}, request_state=_ROOTS)
            with suppress(MCPError, ValueError, TimeoutError):
                async with asyncio.timeout(ROOTS_SECONDS):
                    reply = await context.session.send_request(request, types.ListRootsResult)
        roots = reply.roots if isinstance(reply, types.ListRootsResult) else []
        self._roots = [folder for root in roots if os.path.isdir(folder := _folder(str(root.uri)))]  # noqa: PTH112
        return None


@cache  # it is asked at every call
def _is_no_project(folder: Path) -> bool:
    """Desktop applications start their servers in the home or root folder, whichever project is open."""
    return folder.resolve() in (Path.home().resolve(), Path(folder.anchor))


def _folder(uri: str) -> str:
    parts = urlsplit(uri)
    return url2pathname(parts.path if parts.netloc in ("", "localhost") else f"//{parts.netloc}{parts.path}")
