"""The demo: one session learns something with consent, and the next one knows it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from textwrap import indent

from deepseek_harness import DeepSeekHarness
from deepseek_harness.errors import HarnessError
from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.demo.harness import Approval, Harness, Outcome, stderr_of
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.hosts.dsh.setup.executables import scratch_in
from wellkept.hosts.dsh.setup.install import PLUGIN, install
from wellkept.locales import _
from wellkept.service.memory import Memory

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
    fact = _("This project uses pnpm, never npm.")
    with TemporaryDirectory(prefix="wellkept-demo-", ignore_cleanup_errors=True) as folder:
        home, workspace, scratch = (Path(folder).resolve() / name for name in (".dsh", "shop", "scratch"))
        workspace.mkdir()
        scratch.mkdir()
        install(home, ["sdk"])
        rows = [{"id": PLUGIN, "config": {"language": language}}]
        try:
            with Harness(home) as harness, harness.sdk(workspace, rows=rows, env=scratch_in(scratch)) as dsh:
                approved = _first_session(harness, dsh, fact, say, approve)
                question = _("How do I add a dependency?")
                say("\n" + _("Session 2"))
                say(_("You: {text}").format(text=question))
                session = dsh.run(question).session_id
                prompt, warnings = harness.model.turns[-1].system, stderr_of(dsh)
        except (HarnessError, TimeoutError) as error:
            raise _failed(str(error)) from None
        with Memory(home, workspace=workspace) as memory:
            snapshot = memory.snapshot_given(session) or ""
    if snapshot not in prompt or (fact in prompt) != approved:
        raise _failed(warnings)
    if snapshot:
        say(_("The prompt that DSH sent to the model held this:") + "\n")
        say(indent(snapshot, "    ") + "\n")
    refused = _("You said no, so the new session knows nothing of it.")
    say(_("The new session knows it.") if approved else refused)
    say(_("The throw-away home is gone. To use wellkept for real: wellkept install dsh"))
    return Ending(fact, approved, fact in prompt, snapshot)


def _first_session(harness: Harness, dsh: DeepSeekHarness, fact: str, say: Say, approve: Approve) -> bool:
    request = _("Remember that we use pnpm here, never npm.")
    say("\n" + _("Session 1"))
    say(_("You: {text}").format(text=request))
    harness.model.queue(call("memory", action="add", track="agent", text=fact))

    # The turn runs aside, so that the question is put on this thread, where Ctrl-C arrives.
    questions: SimpleQueue[Approval | None] = SimpleQueue()
    answers: SimpleQueue[Outcome] = SimpleQueue()

    def relay(approval: Approval) -> Outcome:
        questions.put(approval)
        return answers.get()

    harness.person.answer = relay
    approved = False
    with ThreadPoolExecutor(1) as aside:
        turn = aside.submit(dsh.run, request)
        turn.add_done_callback(lambda _turn: questions.put(None))
        try:
            if (approval := questions.get()) is None:
                turn.result()
                raise _failed(stderr_of(dsh))
            say(_("The model wants to save it, so DSH asks:") + "\n")
            say(indent(approval.shown, "    ") + "\n")
            approved = approve()
        finally:
            answers.put("allowed-once" if approved else "rejected")
        turn.result()
    for text, _is_error in harness.model.turns[-1].tool_results:
        say(_("The model is told: {text}").format(text=text))
    return approved


def _failed(diagnostics: str) -> WellkeptError:
    message = _("The demo did not go as it should. DSH said:\n{output}").format(output=diagnostics)
    return WellkeptError("INSTALL_FAILED", message)
