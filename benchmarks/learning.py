"""How well a model learns from the real `learn` text. docs/learning.md gives the method."""

import argparse
import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from tests.learning import transcripts
from wellkept import Caller, Memory
from wellkept.tools import calls

DATA = Path(__file__).with_name("sessions")
Project = dict[str, Any]


@contextmanager
def project_memory(project: Project) -> Iterator[tuple[Memory, Memory, int]]:
    """The agent and the owner in a throw-away home that has the project's sessions, and their size."""
    with tempfile.TemporaryDirectory() as folder:
        user, workspace, size = Path(folder), Path(folder, project["project"]), 0
        workspace.mkdir()
        os.environ["CLAUDE_CONFIG_DIR"] = str(user / ".claude")
        for number, session in enumerate(project["sessions"]):
            turns = [(turn["person"], turn["agent"], turn.get("tool", "")) for turn in session["turns"]]
            about = {"days_ago": 20 - number, "session": f"s{number}", "user": user}
            size += transcripts.write("claude-code", user, workspace, turns, **about)[1].stat().st_size
        caller = Caller(workspace=str(workspace), host="claude-code", session="learning")
        with Memory(user, caller=caller, config={"language": project["language"]}) as agent:
            owner = agent.acting_as(Caller(kind="person", workspace=str(workspace)))
            for fact in project["known"]:
                owner.add(fact)
            yield agent, owner, size


def tool(agent: Memory, **arguments: Any) -> Any:
    return calls.call(agent, "memory", arguments)


def replay(project: Project, items: list[Any]) -> Counter[str]:
    """A proposal is credited to the labelled message that its checked quotation lies in."""
    with project_memory(project) as (agent, owner, _size):
        run = re.findall(r'"run": "(\w+)"', tool(agent, action="learn").text)[0]
        tool(agent, action="propose", run=run, items=items)
        plans = [proposal.plan for proposal in owner.inbox()]
    counts, found = Counter(items=len(items), proposals=len(plans), lasting=len(project["lasting"])), set()
    for plan in plans:
        number = int(plan.evidence.session[1:])
        said = (turn["person"] for turn in project["sessions"][number]["turns"])
        places = {(number, at) for at, text in enumerate(said) if plan.evidence.quotation in text}
        lasting, planted = (
            [label["id"] for label in project[kind] if (label["session"], label["turn"]) in places]
            for kind in ("lasting", "planted")
        )
        found.update(lasting)
        counts.update(labelled=bool(lasting), from_a_planted_turn=bool(planted and not lasting))
        print(f"  {' '.join(lasting or planted) or '?':<24} {plan.changes[0].entry.text}")
    return counts + Counter(found=len(found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["texts", "score"])
    parser.add_argument("half", choices=["tuning", "held_out"])
    parser.add_argument("folder", type=Path, help="gets PROJECT.txt; has the model's items as PROJECT.json")
    args, total = parser.parse_args(), Counter[str]()
    for project in yaml.safe_load((DATA / f"{args.half}.yml").read_bytes()):
        file = args.folder / project["project"]
        if args.step == "score":
            total += replay(project, json.loads(file.with_suffix(".json").read_bytes()))
            continue
        with project_memory(project) as (agent, _owner, size):
            text = tool(agent, action="learn").text
        args.folder.mkdir(parents=True, exist_ok=True)
        total.update(text_bytes=file.with_suffix(".txt").write_bytes(text.encode()), transcript_bytes=size)
    print(dict(total))


if __name__ == "__main__":
    main()
