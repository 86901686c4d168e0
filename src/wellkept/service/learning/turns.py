"""Learning while a session runs.

If the person says "remember …" and the model stores nothing, their sentence goes to the inbox. Under
`autoSavePolicy: review`, the model is also asked after every ten messages what is worth keeping.
"""

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Event, Evidence
from wellkept.rules import messages
from wellkept.rules.times import now
from wellkept.service.access import Access
from wellkept.store.ledger.learning import Handed

EVERY = 10  # messages from the person
SOURCE = "remember"  # of a proposal that is made from the person's own sentence
_DEALT_WITH = ("applied", "queued", "rejected", "dismissed", "cancelled", "superseded", "off", "inbox-full")


def heard(access: Access, message: str) -> None:
    """Count a message from the person. If it asks to remember something, keep that until the turn ends."""
    if session := access.caller.reader:
        asked = messages.asked_to_remember(message)
        request = asked[0] if asked and not _holds_secret(message) else None
        seq = access.ledger.chain.head()[0]
        access.ledger.learning.count_message(session, access.workspace_key, request, seq)


def catch(access: Access) -> bool:
    """Models often answer "saved" and call nothing. True if the person's sentence now waits in the inbox."""
    session = access.caller.reader
    sentence, seq = access.ledger.learning.take_request(session) or ("", 0)
    asked = messages.asked_to_remember(sentence)
    if not asked or any(_is_write(access, event) for event in access.ledger.chain.since(seq)):
        return False
    from wellkept.service.learning import lessons

    lesson = lessons.Lesson(text=asked[1], quote=sentence)
    try:
        return lessons.hold(access, lesson, Evidence(sentence, session, now()), SOURCE).outcome == "waiting"
    except WellkeptError:  # for example, there is no workspace; no caller is waiting for this write
        return False


def look_back(access: Access, *, printing: bool) -> str:
    """The text that asks the model to look back, if that is due. It is returned only once."""
    caller = access.caller
    is_on = access.config.auto_save_policy == "review" and "memory" in access.config.tools
    if not (is_on and access.ledger.learning.take_review_step(caller.reader, EVERY)):
        return ""
    from wellkept.service.learning import learn, runs

    run_id = runs.start(access, "look-back", [Handed(caller.host, caller.reader)])
    task = _(
        "This is a routine check, and not a message from the user. Look back over their last ten messages "
        "for what will still matter in later sessions. Usually there is nothing; then call no tool, end your "
        "turn at once, and do not mention this check."
    )
    again = _(
        "Only your last message is printed for the user. So whatever you find, end by repeating your "
        "previous answer, word for word and with nothing added."
    )
    parts = task, _(learn.WORTH_KEEPING), runs.how_to_answer(run_id), _(learn.ITEMS)
    return runs.marked(*parts, again if printing else "")


def _is_write(access: Access, event: Event) -> bool:
    """Whether the event shows that this session's model tried to store something."""
    # Claude Code's tool calls do not say which session makes them, and its server outlives a /clear.
    is_unnamed = access.caller.host == "claude-code" or (event.session or "").startswith("mcp-")
    may_be_ours = is_unnamed and event.source == "mcp" and access.view.admits(event)
    is_ours = event.session == access.caller.session or may_be_ours
    return is_ours and event.outcome in (*_DEALT_WITH, "ALREADY_STATED")


def _holds_secret(message: str) -> bool:
    from wellkept.rules.secrets import find_secret  # slow to load, and few messages get this far

    return find_secret(message) is not None
