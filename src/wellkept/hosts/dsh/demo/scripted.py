"""A scripted stand-in for DSH's model endpoint, which speaks Anthropic's Messages protocol.

Each agent step takes the next queued reply: a text, a `call(...)`, a list of those, or a function
from the request to one of those. Title and compaction requests never take from the queue.
"""

import json
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, Literal

from msgspec import Struct

from wellkept.hosts.dsh.demo.loopback import Loopback

Block = dict[str, Any]
Reply = str | Block | list[str | Block]


def call(name: str, /, **arguments: Any) -> Block:
    """A reply that calls one tool."""
    return {"type": "tool_use", "name": name, "input": arguments}


class Request(Struct, frozen=True):
    """One request as the endpoint received it."""

    headers: dict[str, str]
    body: dict[str, Any]

    @property
    def kind(self) -> Literal["turn", "title", "compaction"]:
        if "x-deepseek-harness-compact" in self.headers:
            return "compaction"
        return "title" if not self.tools and "title" in self.system.lower() else "turn"

    @property
    def session_id(self) -> str | None:
        return self.headers.get("x-deepseek-harness-session-id")

    @property
    def system(self) -> str:
        """The leading system prompt. Later ones may sit in `messages` with the role `system`."""
        return _text(self.body.get("system"))

    @property
    def tools(self) -> list[str]:
        return [tool["name"] for tool in self.body.get("tools", [])]

    @property
    def newest(self) -> list[Block]:
        """What was added since the model last spoke."""
        blocks: list[Block] = []
        for message in self.body["messages"]:
            blocks = [] if message["role"] == "assistant" else blocks + _blocks(message["content"])
        return blocks

    @property
    def newest_text(self) -> str:
        return _text(self.newest)

    @property
    def tool_results(self) -> list[tuple[str, bool]]:
        """(text, is_error) for each call in the previous reply."""
        results = [block for block in self.newest if block["type"] == "tool_result"]
        return [(_text(block.get("content")), bool(block.get("is_error"))) for block in results]


class ScriptedModel(Loopback):
    """Answers from a queue and records every request."""

    content_type = "text/event-stream"

    def __init__(self) -> None:
        super().__init__()
        self.requests: list[Request] = []
        self.title = "Scripted title"
        self.summary = "Scripted summary."
        self._replies: deque[Reply | Callable[[Request], Reply]] = deque()

    def queue(self, *replies: Reply | Callable[[Request], Reply]) -> None:
        self._replies.extend(replies)

    @property
    def turns(self) -> list[Request]:
        """The agent's steps, without title and compaction requests."""
        return [request for request in self.requests if request.kind == "turn"]

    def respond(self, headers: dict[str, str], body: dict[str, Any]) -> str:
        request = Request(headers, body)
        self.requests.append(request)
        events = _events(body["model"], self._reply(request))
        return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)

    def unscripted(self, request: Request) -> Reply:
        """The reply when nothing is queued."""
        return "ok"

    def _reply(self, request: Request) -> Reply:
        if request.kind != "turn":
            return self.title if request.kind == "title" else self.summary
        reply = self._replies.popleft() if self._replies else self.unscripted
        return reply(request) if callable(reply) else reply


def _blocks(content: str | list[Block] | None) -> list[Block]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content: str | list[Block] | None) -> str:
    return "\n".join(block["text"] for block in _blocks(content) if block["type"] == "text")


def _events(model: str, reply: Reply) -> Iterator[dict[str, Any]]:
    parts = reply if isinstance(reply, list) else [reply]
    blocks = [_blocks(part)[0] if isinstance(part, str) else part for part in parts]
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = {"id": f"call_{uuid.uuid4().hex[:12]}", **block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    yield {"type": "message_stop"}
