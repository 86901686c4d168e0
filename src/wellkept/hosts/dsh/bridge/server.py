"""The Python half of the DSH plugin: what each of its calls does.

DSH's start waits for `hello`, so the store and the modules that only later calls need are loaded later.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wellkept.config import Config, find_home, load_config
from wellkept.errors import WellkeptError
from wellkept.hosts.caller import owner
from wellkept.hosts.dsh.bridge import sessions
from wellkept.hosts.dsh.bridge.rpc import Call, HostError, Peer
from wellkept.hosts.dsh.bridge.sessions import Asked, Logged, Session, answer_in, question
from wellkept.hosts.dsh.guard import READS_OR_EDITS, guarded
from wellkept.locales import _, speaking
from wellkept.model import Caller, Offer, Progress, Waiting
from wellkept.rules.snapshot import OPENING
from wellkept.rules.text import visible
from wellkept.tools.schema import declarations
from wellkept.web import page_files

if TYPE_CHECKING:
    from wellkept.service.memory import Memory

_OWNER = owner(None, "command")
_T = TypeVar("_T")


class _Hello(Struct, frozen=True):
    cwd: str = ""
    home: str = ""
    config: Any = None


class _Params(Struct, frozen=True, rename="camel"):
    """What the plugin sends. Each call fills the few fields that it needs."""

    session: Session = Session()
    name: str = ""
    arguments: Any = None
    directory: str = ""  # where a tool's relative paths start
    offer: Offer = Offer("hinted")
    left_out: bool = False  # the session's preset has a prompt of its own, with no place for the snapshot
    messages: tuple[Logged, ...] = ()
    attended: bool = False  # the plugin can ask the person for approval
    asked: Asked | None = None
    answer: Any = None
    summary: str = ""
    input: str = ""
    query: dict[str, str] = {}
    action: str | None = None  # what the page has posted
    has_panel: bool = False


def serve() -> None:
    """Answer the plugin until it closes our input."""
    peer = Peer.on_stdio()
    bridge = Bridge(lambda text: peer.notify("tell", {"text": text}), peer.watchdog.progress)
    peer.serve(bridge.handle)
    bridge.close()


class Bridge:
    def __init__(self, tell: Callable[[str], None], progress: Progress) -> None:
        self._progress = progress
        self._tell = tell  # prints on DSH's standard error, which reaches no model and no session log
        self._told: set[str] = set()
        self._waiting = 0
        self._telling = threading.Lock()
        self._opening = threading.Lock()
        self._greeted = False
        self._home = find_home()
        self._overrides: Any = None
        self._config = Config()
        self._store: Memory | None = None
        self._methods: dict[str, Callable[[_Params], object]] = {
            "open": lambda _params: self._tell_waiting(),  # this reports a damaged store before any turn
            "snapshot": self._snapshot,
            "hints": self._hints,
            "touched": self._touched,
            "delivered": lambda params: self._memory(params.session.agent()).delivered(params.offer),
            "turnEnding": self._turn_ending,
            "tool": self._tool,
            "compacted": self._compacted,
            "news": self._turn_started,
            "panel": self._panel,
        }

    def handle(self, call: Call) -> object:
        with speaking(self._config.language):
            match call.method, self._greeted:
                case "hello", False:
                    return self._hello(_decode(call, _Hello))
                case "service", True:
                    return self._service(call)
                case "command", True:
                    return self._command(call, _decode(call, _Params))
                case method, True if method in self._methods:
                    return self._methods[method](_decode(call, _Params))
            raise WellkeptError("INVALID_INPUT", _("The bridge does not expect this call."))

    def close(self) -> None:
        if self._store:
            self._store.close()

    def _memory(self, caller: Caller) -> "Memory":
        """A store that fails to open is tried again by the next call, so a repair needs no restart."""
        with self._opening:
            if self._store is None:
                from wellkept.service.memory import Memory

                settings = {"config": self._overrides, "config_origin": _config_origin()}
                self._store = Memory(self._home, **settings, caller=_OWNER, progress=self._progress)
        return self._store.acting_as(caller)

    def _hello(self, hello: _Hello) -> dict[str, object]:
        if hello.home.strip():  # it may be relative to DSH's folder, which is not ours
            self._home = find_home(Path(hello.cwd) / Path(hello.home).expanduser())
        self._overrides = hello.config
        self._config = config = load_config(self._home, hello.config, _config_origin())
        self._greeted = True
        with speaking(config.language):
            return {
                "enabled": config.enabled,
                "language": config.language,
                "tools": declarations(config),
                "guard": guarded(self._home, config),
                "snapshotMark": OPENING,
                "snapshotOrder": config.snapshot_order,
                "fileTools": READS_OR_EDITS,
                "pageFiles": page_files(),
                "command": {
                    "description": _(
                        "View or change long-term memory, or review the changes that wait for you"
                    ),
                    "input": {"hint": "list | query | add | remove | review | learn | tidy | undo | help"},
                },
                "outage": _(
                    "Memory stopped answering ({cause}). It starts again by itself; a change that was under"
                    " way may or may not be stored. If this goes on, run `wellkept doctor`."
                ),
            }

    def _tell_waiting(self) -> None:
        """Print the count of proposals in all workspaces if it has risen. For speed, no vault is scanned."""
        from wellkept.views import reminders

        with self._telling:
            before, self._waiting = self._waiting, self._memory(_OWNER).everywhere().waiting(look=False)
            if self._waiting > before:
                self._tell(*reminders.waiting(self._waiting, "host"))

    def _turn_started(self, params: _Params) -> None:
        from wellkept.service.learning import reminder
        from wellkept.views import reminders

        self._tell_waiting()
        reminder.consider(self._memory(params.session.agent()), params.session.profile())
        if not params.has_panel:
            self._tell_notices(params.session)
            person = self._memory(params.session.person())
            missing = reminders.missing(person.count_missing(), "terminal")
            for sentence in missing + reminders.warnings(person):
                if sentence not in self._told:
                    self._told.add(sentence)
                    self._tell(visible(sentence))

    def _tell_notices(self, session: Session) -> None:
        """Print the notices. This is for profiles that have no Memory page to show them."""
        for sentence in self._memory(session.person()).notices():
            self._tell(visible(sentence))

    def _snapshot(self, params: _Params) -> str:
        memory = self._memory(params.session.agent())
        if params.left_out:
            memory.snapshot_left_out()
            return ""
        return memory.snapshot(inherit=params.session.forked_from)

    def _hints(self, params: _Params) -> Offer:
        """The plugin may have stopped waiting, so an offer counts as shown only when it says `delivered`."""
        said = sessions.typed(params.messages)
        if not said.strip():
            return Offer("hinted")
        memory = self._memory(params.session.agent())
        if not params.session.is_subagent:
            memory.heard(said)
        return memory.offer_for_message(said)

    def _touched(self, params: _Params) -> Offer:
        from wellkept.hosts.touched import files_of

        files = files_of(params.name, params.arguments, params.directory)
        if not files:
            return Offer("path-matched")
        opened = params.name in ("read", "write", "edit")  # after these DSH loads subfolders' rule files
        return self._memory(params.session.agent()).offer_for_files(files, opened=opened)

    def _turn_ending(self, params: _Params) -> str:
        memory = self._memory(params.session.agent())
        if memory.catch_request():
            self._tell_waiting()
        if not params.has_panel:
            self._tell_notices(params.session)
        return memory.look_back(printing=not params.has_panel)

    def _tool(self, params: _Params) -> object:
        from wellkept.tools import calls

        name, arguments, asked = params.name, params.arguments, params.asked
        try:
            memory = self._memory(params.session.agent())
        except WellkeptError as error:
            return calls.failed(name, arguments, error)
        dsh = params.session.profile() if name in ("memory", "memory_recall") else None
        if asked:
            result: Any = calls.resume(memory, name, arguments, *asked, answer_in(params.answer))
        else:
            result = calls.call(memory, name, arguments, dsh=dsh, attended=params.attended)
        if isinstance(result, Waiting):
            return question(memory, result)
        if result.is_error or "waiting" in result.value.get("outcomes", ()):
            with suppress(WellkeptError):  # the model must still get the call's own error
                self._tell_waiting()
        return result

    def _compacted(self, params: _Params) -> None:
        self._memory(params.session.agent()).compacted()
        self._memory(params.session.agent("compaction")).propose_summary(params.summary)
        self._tell_waiting()

    def _command(self, call: Call, params: _Params) -> object:
        from wellkept.hosts.dsh import command

        def ask(questions: Any) -> Any:
            try:
                return (call.ask("ask", questions) or {}).get("answers")
            except HostError:  # nobody can be asked here, or the card was closed
                return None

        def task(name: str) -> tuple[str | None, str]:
            from wellkept.service.learning.learner import Learner
            from wellkept.tools import learning

            return learning.task(Learner(self._memory(session.agent()), session.profile()), name)

        session = params.session
        return command.run(self._memory(session.person()), params.input, ask, task, session.private_preset)

    def _panel(self, params: _Params) -> object:
        from wellkept.views.page import api, request

        # Nothing that the page shows reaches a model, so the person may see other workspaces there.
        session = params.session
        memory = self._memory(replace(owner(session.cwd, request.SOURCE), session=session.id, host="dsh"))
        return api.respond(
            request.Viewer(memory, session.private_preset, session.profile()), params.query, params.action
        )

    def _service(self, call: Call) -> object:
        from wellkept.hosts.dsh.bridge.service import ServiceCall, answer

        try:
            return answer(_decode(call, ServiceCall), self._memory)
        except WellkeptError as error:
            if "proposal" in error.details:
                self._tell_waiting()
            raise


def _config_origin() -> str:
    return _("the `wellkept` row of this DSH profile's cordis.patch.yml")


def _decode(call: Call, shape: type[_T]) -> _T:
    try:
        return msgspec.json.decode(call.params, type=shape)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise WellkeptError("INVALID_INPUT", _("Invalid input: {cause}").format(cause=error)) from None
