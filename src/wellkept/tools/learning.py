"""The `memory` tool's learn, tidy and propose."""

from collections.abc import Sequence
from typing import Any

from wellkept.locales import _
from wellkept.rules.text import one_line
from wellkept.service.learning.learner import Learner
from wellkept.tools.results import Result


def task(learner: Learner, name: str, *, by_shell: bool = False) -> tuple[str | None, str]:
    """The text for `learn` or `tidy`. If there is none, a sentence that says why."""
    if name == "tidy":
        return learner.tidy(by_shell=by_shell), _("Memory is empty, so there is nothing to tidy.")
    if not learner.past.hosts:
        return None, _(
            "This host's sessions cannot be read. `recall.hosts` may name hosts whose sessions can."
        )
    return learner.learn(by_shell=by_shell), _("There is no unread session in this workspace.")


def task_result(learner: Learner, name: str) -> Result:
    text, why_not = task(learner, name)
    return Result({"action": name, "ok": True, "text": text or why_not}, text or why_not)


def propose(learner: Learner, run: str, items: Sequence[Any]) -> Result:
    verdicts = learner.propose(run, [_without_nulls(item) for item in items])
    numbers = [f"{number}. " for number in range(1, len(items) + 1)]
    lines = [one_line(number + each.sentence) for number, each in zip([*numbers, ""], verdicts, strict=False)]
    outcomes = [verdict.outcome for verdict in verdicts]
    is_batch = len(verdicts) > len(items)  # its own verdict says what to do
    if "inbox-full" in outcomes:
        lines.append(_("Do not call again. Tell the user to run `wellkept review`, and then to ask again."))
    elif "mend" in outcomes and not is_batch:
        lines.append(_("Call again with only the failed items, corrected, or with none to drop them."))
    elif "waiting" in outcomes:
        lines.append(
            _("Tell the user in one line that proposals wait, and that `wellkept review` shows them.")
        )
    value = {"action": "propose", "ok": not {"mend", "inbox-full"} & set(outcomes), "outcomes": outcomes}
    text = "\n".join(lines) or _("Done. Nothing was proposed.")
    return Result(value | {"text": text}, text)


def _without_nulls(item: object) -> object:
    """Models send null or "" for the fields that they do not use."""
    if not isinstance(item, dict):
        return item
    return {key: value for key, value in item.items() if value not in (None, "")}
