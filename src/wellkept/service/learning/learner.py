"""Learning on request, for front ends. Nothing else needs these modules, so they load at first use."""

from collections.abc import Sequence
from typing import Any

from wellkept.locales import speaking
from wellkept.service import notices
from wellkept.service.client import Client, enter
from wellkept.service.learning import learn, lessons, runs, tidy
from wellkept.service.learning.past import Dsh, Past


class Learner:
    """`memory` acts as the agent whose model is to do the work."""

    def __init__(self, memory: Client, dsh: Dsh | None = None) -> None:
        self.past = Past(memory, dsh)
        self._memory = memory

    def learn(self, *, by_shell: bool = False) -> str | None:
        with speaking(self._memory.config.language):
            return learn.hand_over(self._memory, self.past, by_shell=by_shell)

    def tidy(self, *, by_shell: bool = False) -> str | None:
        with enter(self._memory) as access:
            return tidy.hand_over(access, by_shell=by_shell)

    def propose(self, run_id: str, items: Sequence[Any]) -> list[runs.Verdict]:
        """Take a model's answer. Its sessions count as read once no item needs correcting."""
        with enter(self._memory) as access:
            run = runs.find(access, run_id, items)
            if run.kind == "tidy":
                return tidy.propose(access, items, run.seq)
        handed = {(each.host, each.session) for each in run.handed}
        hosts = {host for host, _session in handed if host}
        headers = self.past.headers(hosts=hosts) if items else []
        transcripts = list(self.past.read(each for each in headers if (each.host, each.id) in handed))
        with enter(self._memory, look=False) as access:
            verdicts = lessons.propose(access, items, transcripts)
            outcomes = {verdict.outcome for verdict in verdicts}
            if "inbox-full" in outcomes:  # end the run, so that its sessions stay unread
                access.ledger.learning.end(run_id.strip())
            elif run.kind == "learn" and "mend" not in outcomes:
                with access.ledger.transaction(durable=True):
                    for each in run.handed:
                        access.ledger.learning.mark_read(each)
                    notices.put(access.ledger, f"unread-{access.caller.host}", None, access.workspace_key)
        return verdicts

    def count_unread(self) -> int:
        headers = self.past.headers()
        with enter(self._memory, look=False) as access:
            return len(learn.unread(access, headers))
