"""The demo: a correction in passing becomes a proposal, the person decides, and the next session knows.

Only the person's messages and the model's replies are written here. All else is read from the run.
"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

from deepseek_harness import DeepSeekHarness
from deepseek_harness.errors import HarnessError
from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.hosts.caller import owner
from wellkept.hosts.dsh.demo.harness import Harness, stderr_of
from wellkept.hosts.dsh.demo.scripted import Reply, Request, ScriptedModel, call
from wellkept.hosts.dsh.setup.bundles import PLUGIN
from wellkept.hosts.dsh.setup.executables import scratch_in
from wellkept.hosts.dsh.setup.install import install
from wellkept.locales import _
from wellkept.rules.commands import find_program
from wellkept.rules.lines import plain_text
from wellkept.service.learning.turns import EVERY
from wellkept.service.memory import Memory
from wellkept.views.inbox import in_full

Say = Callable[[str], None]
Approve = Callable[[], bool]


class Ending(Struct, frozen=True):
    fact: str
    approved: bool
    remembered: bool
    snapshot: str  # the memory section of the second session's prompt


def play(say: Say, approve: Approve, language: str) -> Ending:
    """Run both sessions in a throw-away home, and fail unless the second knows just what was approved."""
    say(_("This is the real DeepSeek Harness, offline, in a throw-away home. Only the model is scripted."))
    with TemporaryDirectory(prefix="wellkept-demo-", ignore_cleanup_errors=True) as folder:
        home, workspace, scratch = (Path(folder).resolve() / name for name in (".dsh", "shop", "scratch"))
        workspace.mkdir()
        scratch.mkdir()
        install(home, ["sdk"])
        rows = [{"id": PLUGIN, "config": {"language": language, "autoSavePolicy": "review"}}]
        try:
            with (
                Harness(home) as harness,
                harness.sdk(workspace, rows=rows, env=scratch_in(scratch)) as dsh,
                Memory(home, caller=owner(workspace, "cli")) as memory,
            ):
                story = _Story(dsh, harness.model, memory, say)
                story.work()
                ending = story.next_session(*story.decide(approve))
        except (HarnessError, TimeoutError) as error:
            raise _failed(str(error)) from None
    last = _("The throw-away home is gone. To use wellkept for real, run: wellkept install")
    if not find_program("wellkept"):  # as under `make run`
        last = _(
            "The throw-away home is gone. To use wellkept for real, run these in the clone:\n"
            "  uv tool install .\n  wellkept install"
        )
    say("\n" + last)
    return ending


class _Story:
    def __init__(self, dsh: DeepSeekHarness, model: ScriptedModel, memory: Memory, say: Say) -> None:
        self._dsh, self._model, self._memory, self._say = dsh, model, memory, say

    def work(self) -> None:
        self._say("\n" + _("1. You correct the agent in passing. You never ask it to remember."))
        session = self._dsh.start_session()
        exchanges = {
            _("Show the order dates in local time."): _("I will add a library: npm install dayjs"),
            _("No, we use pnpm here, never npm. And keep the 24-hour clock."): _("Right: pnpm add dayjs"),
        }
        for message, reply in exchanges.items():
            self._model.queue(reply)
            self._show(_("You: {text}").format(text=message))
            self._show(_("Agent: {text}").format(text=session.run(message).final_response))
        more = EVERY - len(exchanges)
        item = {"text": _("This project uses pnpm, never npm."), "quote": _("we use pnpm here, never npm")}
        self._model.queue(*["ok"] * more, partial(_propose, item))
        for _message in range(more):
            session.run(_("Go on."))
        self._show(_("(The work goes on for {count} more messages.)").format(count=more))

    def decide(self, approve: Approve) -> tuple[str, bool]:
        """The text that was proposed, and whether the person approved it."""
        if not (waiting := self._memory.inbox()):
            raise _failed(stderr_of(self._dsh))
        [proposal] = waiting
        step = _(
            "2. After {count} messages, wellkept asks the agent what will still matter.\n"
            "   Its proposal must quote you, and waits in your inbox (`wellkept review`):"
        )
        self._say("\n" + step.format(count=EVERY) + "\n")
        self._show(plain_text(in_full(self._memory, proposal)), "   │ ")
        self._say("\n" + _("3. Nothing is remembered until you approve it."))
        if approved := approve():
            [entry] = self._memory.approve(proposal.id).entries
            self._show(_("It is now a Markdown file in your vault: {path}").format(path=entry.path))
        else:
            self._memory.dismiss(proposal.id)
        return proposal.plan.changes[0].entry.text, approved

    def next_session(self, fact: str, approved: bool) -> Ending:
        self._say("\n" + _("4. You start a new session."))
        question = _("Add a library for charts.")
        self._show(_("You: {text}").format(text=question))
        snapshot = self._memory.snapshot_given(self._dsh.run(question).session_id) or ""
        prompt = self._model.turns[-1].system
        if snapshot not in prompt or (fact in prompt) != approved:
            raise _failed(stderr_of(self._dsh))
        if approved:
            self._show(_("The prompt that DSH sent to the model held this:") + "\n")
            self._show(snapshot, "   │ ")
        else:
            self._show(_("You said no, so the new session knows nothing of it."))
        return Ending(fact, approved, fact in prompt, snapshot)

    def _show(self, text: str, margin: str = "   ") -> None:
        self._say(indent(text, margin, lambda _line: True))


def _propose(item: dict[str, str], request: Request) -> Reply:
    """The model's answer when it is asked to look back. It must name the run that asks."""
    run = re.search(r'"run": "(\w+)"', request.newest_text)
    return call("memory", action="propose", run=run and run[1], items=[item | {"track": "agent"}])


def _failed(diagnostics: str) -> WellkeptError:
    message = _("The demo did not go as it should. DSH said:\n{output}").format(output=diagnostics)
    return WellkeptError("INSTALL_FAILED", message)
