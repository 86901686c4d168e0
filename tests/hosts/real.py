"""The real Claude Code and Codex, run headless against a scripted model, with their calls home off."""

import json
import os
import subprocess
import uuid
from collections import deque
from pathlib import Path

from wellkept.hosts.dsh.demo.loopback import Loopback
from wellkept.hosts.dsh.demo.scripted import ScriptedModel, call

PACKAGES = Path(__file__).parents[2] / "node_modules"

CODEX_SETTINGS = """
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel = {{exporter = "none", trace_exporter = "none", metrics_exporter = "none"}}

[features]
api_key_model_discovery = false
apps = false
daemon_auto_start = false
daemon_updates = false
enable_request_compression = false
model_catalog_lookup = false
plugins = false
remote_plugin = false
shell_snapshot = false
tool_suggest = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}"
request_max_retries = 0
stream_max_retries = 0
"""


def strings(value):
    """Every text in a request."""
    if isinstance(value, dict):
        value = list(value.values())
    return "\n".join(map(strings, value)) if isinstance(value, list) else str(value)


class RealHost:
    def __init__(self, model, workspace):
        self.model, self.workspace = model, workspace

    def _run(self, words, prompt, **variables):
        """Returns the requests that the model received meanwhile."""
        # Whatever we have failed to switch off ends at the scripted model, which relays nothing.
        proxies = {"HTTPS_PROXY": self.model.url, "HTTP_PROXY": self.model.url, "NO_PROXY": "127.0.0.1"}
        env = {name: os.environ[name] for name in ("HOME", "PATH")} | proxies | variables
        start = len(self.bodies)
        self.done = subprocess.run(
            words,
            input=prompt,
            cwd=self.workspace,
            env=env,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
        )
        assert self.done.returncode == 0, self.done
        return self.bodies[start:]


class ClaudeCode(RealHost):
    name = "claude-code"
    Model = ScriptedModel

    @property
    def bodies(self):
        return [request.body for request in self.model.turns]

    def say(self, prompt, *flags, resume=False):
        words = [PACKAGES / ".bin" / "claude", "-p", "--allowedTools=Read,Write,Bash,Agent", *flags]
        return self._run(
            words + ["--continue"] * resume,
            prompt,
            ANTHROPIC_BASE_URL=self.model.url,
            ANTHROPIC_API_KEY="made-up",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL="1",
            CLAUDE_CODE_DISABLE_BACKGROUND_TASKS="1",
            DISABLE_AUTOUPDATER="1",
            DISABLE_ERROR_REPORTING="1",
            DISABLE_TELEMETRY="1",
        )

    def shell(self, command):
        return call("Bash", command=command)

    def tool(self, name, **arguments):
        return call(f"mcp__wellkept__{name}", **arguments)

    def read(self, path):
        return call("Read", file_path=str(path))

    def create(self, path):
        return call("Write", file_path=str(path), content="new")

    def compact(self):
        self.say("/compact", resume=True)
        return self.say("Go on.", resume=True)

    def delegate(self, *steps):
        """Run a subagent that takes these steps, and return its requests."""
        task = call("Agent", description="Help", prompt="Do the task.", subagent_type="general-purpose")
        self.model.queue(task, *steps, "Done.")
        return self.say("Delegate.")[1 : len(steps) + 2]


class ResponsesModel(Loopback):
    """Speaks OpenAI's Responses protocol. A reply is a text, an output item, or a function of the request."""

    content_type = "text/event-stream"

    def __init__(self):
        super().__init__()
        self.bodies, self._replies = [], deque()

    def queue(self, *replies):
        self._replies.extend(replies)

    def respond(self, headers, body):
        self.bodies.append(body)
        item = self._replies.popleft() if self._replies else "ok"
        item = item(body) if callable(item) else item
        if isinstance(item, str):
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": item}],
            }
        usage = {"input_tokens": 1000, "output_tokens": 1, "total_tokens": 1001}
        events = [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": uuid.uuid4().hex, "usage": usage}},
        ]
        return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class Codex(RealHost):
    name = "codex"
    Model = ResponsesModel

    def __init__(self, model, workspace):
        super().__init__(model, workspace)
        self.bodies = model.bodies
        folder = Path.home() / ".codex"
        folder.mkdir()
        (folder / "config.toml").write_text(CODEX_SETTINGS.format(url=model.url), encoding="utf-8")

    def say(self, prompt, *flags, resume=False):
        # Nobody is there to trust our hooks, and the scripted commands need no sandbox.
        words = [
            PACKAGES / ".bin" / "codex",
            "exec",
            "--dangerously-bypass-hook-trust",
            "--skip-git-repo-check",
        ]
        words += ["--sandbox", "danger-full-access", *flags]
        return self._run(words + ["resume", "--last"] * resume + ["-"], prompt)

    def script(self, code):
        return {"type": "custom_tool_call", "call_id": uuid.uuid4().hex, "name": "exec", "input": code}

    def shell(self, command):
        return self.script(f"text(await tools.exec_command({json.dumps({'cmd': command})}))")

    def tool(self, name, **arguments):
        return self.script(f"text(await tools.mcp__wellkept__{name}({json.dumps(arguments)}))")

    def read(self, path):
        return self.shell(f"sed -n 1,9p {path.relative_to(self.workspace)}")

    def create(self, path):
        patch = f"*** Begin Patch\n*** Add File: {path.relative_to(self.workspace)}\n+new\n*** End Patch"
        return self.script(f"await tools.apply_patch({json.dumps(patch)})")

    def compact(self):
        return self.say("Go on.", "--config", "model_auto_compact_token_limit=500", resume=True)

    def delegate(self, *steps, history="all"):
        """Parent and subagent run side by side, so each has its own replies."""

        def order(name, **arguments):
            about = {"type": "function_call", "call_id": uuid.uuid4().hex, "namespace": "collaboration"}
            return about | {"name": name, "arguments": json.dumps(arguments)}

        def is_subagent(body):
            return "x-openai-subagent" in body["client_metadata"]

        spawn = order("spawn_agent", task_name="help", message="Do the task.", fork_turns=history)
        replies = {False: deque([spawn, order("wait_agent"), "Done."]), True: deque([*steps, "Done."])}
        self.model.queue(*[lambda body: replies[is_subagent(body)].popleft()] * (len(steps) + 4))
        return list(filter(is_subagent, self.say("Delegate.")))
