"""Plays the walkthroughs for real, and writes what comes out into them: `python -m tests.walkthrough`.

In a page, `sh` and `console` blocks are the person's commands, a quotation is their message to the agent,
and a comment is the model's tool call. A `text` block shows what the last message or call brought up.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.conftest import HOST_VARIABLES
from tests.hosts.mcp_client import chose, connect
from tests.learning import transcripts

PAGES = [Path(__file__).parents[1] / "docs" / name for name in ("first-week.md", "first-week.zh.md")]
STEP = re.compile(
    r"^```(?P<kind>sh|console|text)\n(?P<block>.*?)^```"
    r"|^> (?P<message>[^\n]+)"
    r"|^<!-- The model calls (?P<tool>\w+): (?P<arguments>[^\n]+) -->",
    re.MULTILINE | re.DOTALL,
)
ID = re.compile(r"\b[0-9a-f]{8}\b")


class Week:
    """One person's project, in a home of its own."""

    def __init__(self, folder):
        self.user = folder.resolve() / "me"
        self.project = self.user / "shop"
        self.project.mkdir(parents=True)
        (self.user / ".claude" / "projects").mkdir(parents=True)  # so that `install` finds Claude Code
        self.env = {
            "HOME": str(self.user),
            "USERPROFILE": str(self.user),
            "DSH_HOME": str(self.user / ".dsh"),
        }
        self.shown_ids = {}
        self.brought_up = ""

    def play(self, step):
        """Carries out one step of a page, and returns the step as the page should show it."""
        if step["message"]:
            self._say(step["message"])
        elif step["tool"]:
            self._call(step["tool"], json.loads(step["arguments"]))
        elif step["kind"] == "sh":
            for command in step["block"].splitlines():
                self._type(command)
        elif step["kind"] == "console":
            commands = re.findall(r"(?m)^\$ (.*)", step["block"])
            return "\n".join(["```console", *(f"$ {each}\n{self._type(each)}" for each in commands), "```"])
        else:
            assert self.brought_up, "the page shows a text, but nothing brought one up"
            return f"```text\n{self._as_shown(self.brought_up)}\n```"
        return step[0]

    def _type(self, command):
        real_ids = {shown: real for real, shown in self.shown_ids.items()}
        program, *words = shlex.split(ID.sub(lambda shown: real_ids[shown[0]], command))
        assert program == "wellkept"
        return self._as_shown(self._run(*words))

    def _say(self, message):
        session, _path = transcripts.write(
            "claude-code", None, self.project, [(message, "Done.")], days_ago=0, user=self.user
        )
        event = json.dumps({"session_id": session, "cwd": str(self.project), "prompt": message})
        answer = json.loads(
            self._run("hook", "user-prompt-submit", "--host=claude-code", stdin=event) or "{}"
        )
        self.brought_up = answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def _call(self, tool, arguments):
        def put_off(form):
            self.brought_up = form.message
            return chose("later")

        async def scenario(client):
            if arguments["action"] == "propose":
                task = await client.call_tool(tool, {"action": "learn"})
                arguments["run"] = re.search(r'"run": "(\w+)"', task.content[0].text)[1]
            await client.call_tool(tool, arguments)

        connect(self.project, scenario, "2025-11-25", put_off, env=self.env, name="claude-code")

    def _run(self, *words, stdin=""):
        done = subprocess.run(
            [sys.executable, "-m", "wellkept", *words],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=self.project,
            env=os.environ | self.env,
        )
        assert done.returncode == 0, done
        return done.stdout

    def _as_shown(self, text):
        """The text with fixed examples in place of all that differs from run to run."""
        text = text.replace(str(self.user), "/home/me")
        text = re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d", "2027-01-15 16:40", text)
        text = re.sub(r"\d{4}-\d\d-\d\d(?! 16:40)", "2027-01-13", text)
        text = re.sub(r"(?m) +$", "", text).rstrip()
        return ID.sub(self._shown_id, text)

    def _shown_id(self, real):
        """Real ids are random. The one that a page shows depends only on how many came before it."""
        example = hashlib.sha256(str(len(self.shown_ids)).encode()).hexdigest()[:8]
        return self.shown_ids.setdefault(real[0], example)


def played(page, folder):
    return STEP.sub(Week(folder).play, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    # As in the tests, nothing may lead to the real hosts' files.
    for name in [name for name in os.environ if name.startswith(HOST_VARIABLES)]:
        del os.environ[name]
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder:
            page.write_text(played(page, Path(folder)), encoding="utf-8", newline="\n")
