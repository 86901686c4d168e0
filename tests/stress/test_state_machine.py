"""Every operation, outside edits, accidents and restarts, in two workspaces and presets, against a model."""

import shutil
import tempfile
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.checks import file_of, files_holding
from wellkept import Caller, Draft, Memory, WellkeptError
from wellkept.rules.times import DAY, now

WORKSPACES, PRESETS = ("shop", "blog"), ("", "writer")
FACTS_THAT_FIT, TEXT_LENGTH = 3, len("word0000x")
CONFIG = {"budgets": {"user": dict.fromkeys(("workspace", "userGlobal"), FACTS_THAT_FIT * TEXT_LENGTH)}}
AGENTS = st.tuples(st.sampled_from(WORKSPACES), st.sampled_from(PRESETS))
ANSWERS = st.sampled_from([True, True, True, False, None])
CHOICE = st.integers(0, 99)


@dataclass(frozen=True)
class Item:
    text: str
    workspace: str | None
    preset: str
    pinned: bool
    archived: bool = False
    missing: bool = False

    def seen_by(self, workspace, preset):
        return self.workspace in (None, workspace) and self.preset in ("", preset)


class Machine(RuleBasedStateMachine):
    """The model is `items`, by id. A change is a dict of id to (old item, new item)."""

    def __init__(self):
        super().__init__()
        self.root, self.outside = Path(tempfile.mkdtemp()), Path(tempfile.mkdtemp())
        self.words = (f"word{number:04}x" for number in count())
        self.items, self.inbox, self.edited, self.last = {}, {}, {}, None
        self.dismissed, self.away = set(), {}
        self.config, self.backup, self.changed_since_backup = dict(CONFIG), None, set()
        self.open()

    def open(self):
        self.store = Memory(self.root / "home", caller=Caller(kind="person", roams=True), config=self.config)
        self.owner = self.store.everywhere()

    def teardown(self):
        assert self.owner.verify() == []
        self.store.close()
        shutil.rmtree(self.root)
        shutil.rmtree(self.outside)

    def agent(self, who, approver=None):
        return self.store.acting_as(Caller(workspace=str(self.root / who[0]), preset=who[1]), approver)

    def pick(self, choice, among=None):
        among = list(self.items if among is None else among)
        return among[choice % len(among)]

    def obstacle(self, change):
        if any(self.items.get(key) != old or key in self.edited for key, (old, _new) in change.items()):
            return "STALE_PLAN"
        after = {**self.items, **{key: new for key, (_old, new) in change.items()}}
        facts = [item for item in after.values() if item and item.pinned and not item.archived]
        for workspace in (None, *WORKSPACES):
            if sum(fact.workspace == workspace for fact in facts) > FACTS_THAT_FIT:
                return "BUDGET_EXCEEDED"
        return None

    def apply(self, change, change_id):
        after = {**self.items, **{key: new for key, (_old, new) in change.items()}}
        self.items = {key: item for key, item in after.items() if item}
        self.last = change_id, change
        self.changed_since_backup.update(change)
        self.drop_repeats_of(change)

    def drop_repeats_of(self, change):
        """A proposal of this very change is settled with it, and no other may leave the inbox."""
        waiting = {proposal.id for proposal in self.owner.inbox()}
        self.inbox = {key: other for key, other in self.inbox.items() if other != change or key in waiting}

    def attempt(self, write):
        try:
            write()
        except WellkeptError as error:
            return error.code
        return None

    def ask(self, who, answer, write, change):
        """Run an agent's write. A new entry has the key None until the plan gives it an id."""
        plans = []
        outcome = self.attempt(
            lambda: write(self.agent(who, lambda request: plans.append(request.plan) or answer))
        )
        if any(old and (old.missing or not old.seen_by(*who)) for old, _new in change.values()):
            assert (outcome, plans) == ("ENTRY_NOT_FOUND", [])
        elif expected := self.obstacle(change):
            assert (outcome, plans) == (expected, [])
        else:
            assert outcome == (None if answer else "WRITE_DENIED")
            change = {key or plans[0].changes[-1].entry.id: sides for key, sides in change.items()}
            if answer:
                self.apply(change, plans[0].id)
            elif answer is None:
                self.inbox[plans[0].id] = change
            else:
                self.dismissed.update(change)
                self.drop_repeats_of(change)

    @rule(who=AGENTS, answer=ANSWERS, pinned=st.booleans(), everywhere=st.booleans())
    def add(self, who, answer, pinned, everywhere):
        item = Item(next(self.words), None if everywhere else who[0], who[1], pinned)
        scope = "user-global" if everywhere else "workspace"
        draft = Draft(text=item.text, pinned=pinned, track="user", scope=scope)
        self.ask(who, answer, lambda agent: agent.seed([draft]), {None: (None, item)})

    @precondition(lambda self: self.items)
    @rule(
        who=AGENTS,
        answer=ANSWERS,
        choice=CHOICE,
        verb=st.sampled_from(["update", "replace", "merge", "forget", "pin"]),
    )
    def change(self, who, answer, choice, verb):
        key = self.pick(choice)
        old, text = self.items[key], next(self.words)
        scope = "workspace" if old.workspace else "user-global"
        write, new = {
            "update": (lambda agent: agent.update(key, body=text), replace(old, text=text)),
            "replace": (lambda agent: agent.replace(old.text, text, scope=scope), replace(old, text=text)),
            "merge": (
                lambda agent: agent.consolidate([old.text], text, scope=scope),
                replace(old, archived=True),
            ),
            "forget": (lambda agent: agent.forget(key), replace(old, archived=True)),
            "pin": (
                lambda agent: (agent.unpin if old.pinned else agent.pin)(key),
                replace(old, pinned=not old.pinned),
            ),
        }[verb]
        change = {key: (old, new), **({None: (None, replace(old, text=text))} if verb == "merge" else {})}
        if old.archived:
            write, change = (lambda agent: agent.restore(key)), {key: (old, replace(old, archived=False))}
        # Repeats of what waits or was dismissed have tests of their own.
        if key in self.dismissed and (old.archived or verb in ("forget", "pin")):
            return
        repeat = any(key in waiting for waiting in self.inbox.values())
        self.ask(who, answer if answer is not None or not repeat else False, write, change)

    @precondition(lambda self: self.inbox)
    @rule(choice=CHOICE, approve=st.booleans())
    def review(self, choice, approve):
        key = self.pick(choice, self.inbox)
        outcome = self.attempt(lambda: (self.owner.approve if approve else self.owner.dismiss)(key))
        if outcome:
            # A target that changed and changed back is stale too, which the model cannot tell.
            assert approve
            assert outcome == self.obstacle(self.inbox[key]) or (
                outcome == "STALE_PLAN" and any(old for old, _ in self.inbox[key].values())
            )
        elif change := self.inbox.pop(key):
            assert not (approve and self.obstacle(change))
            if approve:
                self.apply(change, key)
            else:
                self.dismissed.update(change)

    @precondition(lambda self: self.last)
    @rule()
    def undo(self):
        change_id, change = self.last
        inverse = {key: (new, old) for key, (old, new) in change.items()}
        expected = self.obstacle(inverse)
        assert self.attempt(lambda: self.owner.undo(change_id)) == expected
        if not expected:
            self.apply(inverse, self.owner.log(limit=1)[0].event.change_id)

    def with_files(self, *, archived=(False, True)):
        return [key for key, item in self.items.items() if not item.missing and item.archived in archived]

    def withheld(self):
        return [key for key, item in self.items.items() if item.missing]

    def file(self, key):
        return file_of(self.owner, self.owner.get(key, archived=True))

    def set_missing(self, keys, missing):
        self.items |= {key: replace(self.items[key], missing=missing) for key in keys}
        self.last = None

    @precondition(lambda self: self.with_files(archived=[False]))
    @rule(choice=CHOICE)
    def edit_a_file(self, choice):
        key = self.pick(choice, self.with_files(archived=[False]))
        old, self.edited[key] = self.edited.get(key, self.items[key].text), next(self.words)
        file, self.last = self.file(key), None
        start, _old, end = file.read_bytes().rpartition(old.encode())
        file.write_bytes(start + self.edited[key].encode() + end)

    @precondition(lambda self: self.with_files())
    @rule(choice=CHOICE, how=st.sampled_from(["subfolder", "rename", "crlf", "comment"]))
    def arrange_a_file(self, choice, how):
        file = self.file(self.pick(choice, self.with_files()))
        content = file.read_bytes().replace(b"\r\n", b"\n")
        if how == "subfolder":
            (file.parent / "filed").mkdir(exist_ok=True)
            file.rename(file.parent / "filed" / file.name)
        elif how == "rename":
            file.rename(file.with_name(f"{next(self.words)}.md"))
        elif how == "crlf":
            file.write_bytes(content.replace(b"\n", b"\r\n"))
        else:
            file.write_bytes(content.replace(b"\n", b"\n# filed\n", 1))

    @precondition(lambda self: self.with_files())
    @rule(choice=CHOICE)
    def a_file_vanishes(self, choice):
        file = self.file(key := self.pick(choice, self.with_files()))
        self.away[key] = file.relative_to(self.store.vault), file.read_bytes(), self.edited.pop(key, None)
        file.unlink()
        self.set_missing([key], True)

    @precondition(lambda self: self.away.keys() & self.withheld())
    @rule(choice=CHOICE)
    def a_file_returns(self, choice):
        key = self.pick(choice, [key for key in self.withheld() if key in self.away])
        path, content, edited = self.away.pop(key)
        (self.store.vault / path).parent.mkdir(parents=True, exist_ok=True)
        (self.store.vault / path).write_bytes(content)
        self.edited |= {key: edited} if edited else {}
        self.set_missing([key], False)

    @precondition(lambda self: self.withheld())
    @rule(choice=CHOICE, all_of_them=st.booleans(), restore=st.booleans())
    def settle_what_is_missing(self, choice, all_of_them, restore):
        keys = self.withheld() if all_of_them else [self.pick(choice, self.withheld())]
        stored = (self.owner.recover if restore else self.owner.confirm_deleted)(
            None if all_of_them else keys
        )
        assert {change.entry.id for change in stored.changes} == set(keys)
        self.set_missing(keys, False)
        self.changed_since_backup.update(() if restore else keys)
        self.items = {key: item for key, item in self.items.items() if restore or key not in keys}
        self.away = {key: file for key, file in self.away.items() if key not in keys}

    @precondition(lambda self: self.items and not self.edited)
    @rule()
    def back_up(self):
        folder = shutil.copytree(self.store.vault, self.outside / next(self.words))
        self.backup, self.changed_since_backup = (folder, self.with_files()), set()

    @precondition(lambda self: self.backup)
    @rule()
    def restore_the_backup(self):
        """What is newer is withheld. Each older version waits as an edit, which the person dismisses."""
        folder, kept = self.backup
        shutil.rmtree(self.store.vault)
        shutil.copytree(folder, self.store.vault)
        self.edited, self.away = {}, {}
        for key in self.items:
            self.set_missing([key], key not in kept)
        self.owner.inbox()
        for key, proposal in self.owner.outside_edits().items():
            assert key in self.changed_since_backup
            self.owner.dismiss(proposal.id)
            self.dismissed.add(key)
        # A no to a file's words is a no to them wherever they wait.
        waiting = {proposal.id for proposal in self.owner.inbox()}
        changed = self.changed_since_backup
        self.inbox = {
            key: change for key, change in self.inbox.items() if key in waiting or not changed & change.keys()
        }

    @precondition(lambda self: self.items)
    @rule()
    def move_the_vault(self):
        self.store.close()
        self.config["vaultPath"] = str(shutil.move(self.store.vault, self.root / next(self.words)))
        self.open()

    @rule()
    def let_the_history_expire(self):
        self.store.close()
        self.config["auditRetentionDays"], self.last = 30, None
        with mock.patch("wellkept.service.history.log.now", lambda: now() + 31 * DAY):
            self.open()

    @precondition(lambda self: self.edited)
    @rule(choice=CHOICE, approve=st.booleans())
    def review_an_edit(self, choice, approve):
        key = self.pick(choice, self.edited)
        text, proposal = self.edited.pop(key), self.owner.outside_edits()[key]
        (self.owner.approve if approve else self.owner.dismiss)(proposal.id)
        if approve:
            self.apply({key: (self.items[key], replace(self.items[key], text=text))}, proposal.id)

    @precondition(lambda self: self.items)
    @rule(choice=CHOICE)
    def purge(self, choice):
        key = self.pick(choice)
        self.owner.purge(key)
        self.changed_since_backup.add(key)
        self.edited.pop(key, None)
        self.inbox = {name: change for name, change in self.inbox.items() if key not in change}
        self.last = None
        assert files_holding(self.root, self.items.pop(key).text) == []

    @rule(lose_index=st.booleans())
    def restart(self, lose_index):
        self.store.close()
        for file in self.root.rglob("*.index*") if lose_index else ():
            file.unlink()
        self.open()

    @invariant()
    def each_agent_sees_its_approved_entries_and_no_others(self):
        every_word = [item.text for item in self.items.values()] + list(self.edited.values())
        for who in ((workspace, preset) for workspace in WORKSPACES for preset in PRESETS):
            agent = self.agent(who)
            own = {key: item for key, item in self.items.items() if item.seen_by(*who)}
            own = {key: item for key, item in own.items() if not (item.archived or item.missing)}
            expected = {key: item.text for key, item in own.items()}
            assert {entry.id: entry.text for entry in agent.list().entries} == expected
            assert {hit.id: hit.text for hit in agent.search(" ".join(every_word), limit=99)} == expected
            facts = {line[2:] for line in agent.snapshot().splitlines() if line.startswith("- word")}
            assert facts == {item.text for item in own.values() if item.pinned}
        assert {entry.id for entry in self.owner.missing()} == set(self.withheld())
        assert self.owner.waiting() == len(self.inbox) + len(self.edited)


def test_memory_agrees_with_the_model(size):
    options = settings(
        max_examples=size(15, 400),
        stateful_step_count=40,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(Machine, settings=options)
