"""The official Python client, connected to `wellkept mcp` in a process of its own."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters
from mcp_types import ElicitResult, Implementation, ListRootsResult, Root

COMMAND = [sys.executable, "-m", "wellkept", "mcp"]
MODES = {"2025-11-25": "legacy", "2026-07-28": "auto"}


def chose(choice):
    return ElicitResult(action="accept", content={"decision": choice})


def add(client, text):
    return client.call_tool("memory", {"action": "add", "text": text})


def connect(
    workspace,
    scenario,
    revision,
    person=None,
    env=None,
    command=COMMAND,
    seconds=90,
    roots=(),
    name="program",
):
    """Run `scenario(client)` against a new server. `person(form)` answers its questions."""

    async def answer(_context, form):
        return person(form)

    async def list_roots(_context):
        return ListRootsResult(roots=[Root(uri=root.as_uri()) for root in roots])

    async def session():
        environment = {**os.environ, **(env or {})}
        server = StdioServerParameters(command=command[0], args=command[1:], env=environment, cwd=workspace)
        callbacks = {
            "elicitation_callback": person and answer,
            "list_roots_callback": list_roots if roots else None,
        }
        async with Client(
            server, mode=MODES[revision], client_info=Implementation(name=name, version="1"), **callbacks
        ) as client:
            assert client.protocol_version == revision
            await scenario(client)

    asyncio.run(asyncio.wait_for(session(), seconds))
