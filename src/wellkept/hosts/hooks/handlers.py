"""What each hook does."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from wellkept.hosts.caller import Invoker, owner
from wellkept.hosts.hooks import events
from wellkept.hosts.hooks.events import PARTS, Event, Hook
from wellkept.hosts.hooks.reply import Reply
from wellkept.locales import _
from wellkept.model import Offer

if TYPE_CHECKING:
    from wellkept.service.memory import Memory

# The most that one hook may give the model. Claude Code counts characters. Codex counts bytes, and has no
# limit for the hooks that `install` sets up.
MAX_CONTEXT = 10_000
_NO_LIMIT = 2**31
_AFTER_READING = ("Read", "Edit", "MultiEdit")  # Claude Code has then loaded its rules for that file
_NOT_TYPED = "<task-notification>"  # Claude Code submits this when work in the background has ended


class Handler:
    """One event. Most have nothing to answer, so the service is loaded only when it is needed."""

    def __init__(self, hook: Hook, event: Event, invoker: Invoker, reply: Reply) -> None:
        self._hook, self._event, self._invoker, self._reply = hook, event, invoker, reply
        self._host = events.host_of(hook, event)

    def run(self) -> None:
        match self._hook.event:
            case "user-prompt-submit":
                self._message()
            case "post-tool-use":
                self._tool()
            case "stop":
                self._stop()
            case _:
                self._start()

    def _open(self) -> "Memory":
        host, event = self._host, self._event
        memory = self._invoker.hosted_memory("hook", events.reader_of(host, event), host or "")
        return memory.acting_as(replace(memory.caller, has_rule_files=events.has_rule_files(host, event)))

    def _start(self) -> None:
        from wellkept.rules.snapshot_parts import Room, split
        from wellkept.service.learning import reminder

        hook, event, memory = self._hook, self._event, self._open()
        size = _NO_LIMIT if hook.host == "codex" else MAX_CONTEXT
        room = Room(size, PARTS if hook.part else 1, in_bytes=self._host != "claude-code")
        holder = self._session_with_snapshot(memory)
        text = memory.snapshot(inherit=holder or (event.session_id if event.agent_id else None), room=room)
        parts, part = split(text, room), hook.part or 1
        if not holder and part <= len(parts):
            self._reply.give_model(parts[part - 1])
        if part == 1 and event.source == "compact":
            memory.compacted()
        if part == 1 and not event.agent_id and self._invoker.is_host("hook"):
            self._reply.tell_person(_for_person(memory))
            # The snapshot goes out first, since counting unread sessions is slow. The next start reports it.
            self._reply.send()
            reminder.consider(memory)

    def _session_with_snapshot(self, memory: "Memory") -> str | None:
        """The session whose snapshot is in this conversation already. Claude Code drops a copy by itself."""
        if self._host != "codex" or self._event.source in ("startup", "compact", "clear"):
            return None
        sessions = filter(None, (memory.caller.session, events.forked_from(self._event)))
        return next((each for each in sessions if memory.snapshot_given(each) is not None), None)

    def _message(self) -> None:
        prompt = self._event.prompt
        if prompt and not prompt.startswith(_NOT_TYPED):
            memory = self._open()
            self._deliver(memory, memory.offer_for_message(prompt))
            if not self._event.agent_id:  # a subagent's messages come from its parent
                memory.heard(prompt)

    def _tool(self) -> None:
        from wellkept.hosts import touched

        event = self._event
        files = touched.files_of(event.tool_name, event.tool_input, event.cwd or str(self._invoker.workspace))
        opened = event.tool_name in _AFTER_READING
        if files and (memory := self._open()).has_notes_for(files, opened=opened):
            with memory.alone():  # hosts run tools side by side, and only one of them is to bring a note
                self._deliver(memory, memory.offer_for_files(files, opened=opened))

    def _stop(self) -> None:
        from wellkept.views.reminders import news

        event = self._event
        if event.agent_id:
            return
        memory, told = self._open(), []
        if not event.stop_hook_active and memory.catch_request():
            told.append(_("The agent did not save what you asked it to remember, so that waits for you."))
        if self._invoker.is_host("hook"):
            self._reply.tell_person(told + news(_as_person(memory)))
        if event.stop_hook_active:
            return
        question = memory.look_back(printing=events.is_printing(self._host, event))
        if self._hook.host == "claude-code":  # it would show a `block` to the person as an error
            self._reply.give_model(question)
        elif question:
            self._reply.output |= {"decision": "block", "reason": question}

    def _deliver(self, memory: "Memory", offer: Offer) -> None:
        self._reply.give_model(offer.text)
        if self._reply.send():
            memory.delivered(offer)


def _as_person(memory: "Memory") -> "Memory":
    return memory.acting_as(replace(owner(memory.caller.workspace, "hook"), host=memory.caller.host))


def _for_person(memory: "Memory") -> list[str]:
    from wellkept.views.reminders import reminders

    person = _as_person(memory)
    lines = list(reminders(person))
    person.has_new_proposals()  # they have just been told of all that waits
    if count := memory.facts_left_out():
        sentence = _(
            "Facts that did not fit into this session's prompt: {count}. `wellkept doctor` checks that the "
            "hooks are current; if they are, consolidate or unpin some facts."
        )
        lines.append(sentence.format(count=count))
    return lines
