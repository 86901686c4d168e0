"""/memory, as the bridge calls it."""

import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.command import run
from wellkept.hosts.dsh.command.verbs import VERBS
from wellkept.model import Caller, Draft
from wellkept.service.memory import Memory


@pytest.fixture
def memory(home, workspace):
    caller = Caller(kind="person", workspace=str(workspace), session="s1", source="command")
    with Memory(home, caller=caller) as memory:
        yield memory


@pytest.fixture
def slash(memory):
    def typed(line, kind="success", ask=lambda _questions: None):
        answer = run(memory, line, ask)
        assert answer["kind"] == kind, answer
        return answer["text"]

    return typed


@pytest.fixture
def propose(memory, workspace):
    def unanswered(text, folder=workspace):
        with pytest.raises(WellkeptError) as refused:
            memory.acting_as(Caller(workspace=str(folder), session="s2")).add(text)
        return refused.value.details["proposal"]

    return unanswered


def stored(memory):
    return {entry.text for entry in memory.list().entries}


def answering(*answers):
    """A person who gives these answers in turn: an option's label, typed text in a list, or None to skip."""
    cards, left = [], list(answers)

    def ask(questions):
        [card] = questions
        cards.append(card)
        if not left:
            return None
        answer = left.pop(0)
        if isinstance(answer, list):
            return [{"id": card["id"], "selected": [], "custom": answer[0]}]
        assert answer is None or {"label": answer} in card["options"]
        return [{"id": card["id"], "selected": [answer] if answer else []}]

    return ask, cards


def test_no_input_gives_the_usage(slash):
    assert all(verb in slash(" ") for verb in VERBS)


def test_the_everyday_round(slash, memory):
    assert "12/2000  about the user · this workspace" in slash("add Prefers pnpm")
    slash("add Indents with tabs")
    slash("add --track=agent 部署前先跑测试 --scope=user-global")
    assert re.search("部署前先跑测试.*every workspace", slash("list"))
    assert "pnpm" in slash("query PNPM") and "tabs" not in slash("query PNPM")
    slash("consolidate pnpm tabs => pnpm => tabs")
    slash("remove --track=agent --scope=user-global 测试")
    assert stored(memory) == {"pnpm => tabs"}
    slash("undo")
    slash("undo")
    assert stored(memory) == {"Prefers pnpm", "Indents with tabs", "部署前先跑测试"}
    assert "7/4000  about the work · every workspace" in slash("budgets")
    assert "by you through /memory" in slash("audit")


@pytest.mark.parametrize(
    "line",
    [
        "add --trak=agent Likes tea",
        "add Likes tea --scop=workspace",
        "add --track Likes tea",
        "add --track=agnet Likes tea",
        "add —track=agent Likes tea",
        "add --global Likes tea",
        "add --track=user --track=agent Likes tea",
        "add --track=agent",
        "remove",
        "query",
        "list everything",
        "consolidate a b",
        "consolidate => x",
        "proposals approve",
        "export --adaptor=mem0",
        "export --adapter=nope",
        "import",
        "replace a b",
    ],
)
def test_mistakes_are_errors_that_store_nothing(slash, memory, line):
    assert slash(line, "error")
    assert stored(memory) == set()


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("Never push with --force", "Never push with --force"),
        ("Read the --trace output - always", "Read the --trace output - always"),
        ("-- --scope=@shop is for npm", "--scope=@shop is for npm"),
        ("One\nTwo  spaces", "One\nTwo  spaces"),
    ],
)
def test_other_dashes_and_spacing_are_text(slash, memory, typed, text):
    slash(f"add {typed}")
    assert stored(memory) == {text}


def test_proposals_are_counted_listed_and_decided(slash, memory, propose):
    first, second = propose("Prefers pnpm"), propose("Lives in Lisbon")
    assert "Waiting for your approval: 2" in slash("budgets")
    assert first[:8] in slash("proposals")
    slash(f"proposals approve {first[:8]}")
    slash(f"proposals dismiss {second}")
    assert (stored(memory), slash("proposals")) == ({"Prefers pnpm"}, "Nothing is waiting.")


def test_nothing_of_another_workspace_is_shown_or_touched(slash, memory, propose, other_workspace):
    slash("add Shop uses pnpm")
    elsewhere = memory.acting_as(Caller(kind="person", workspace=str(other_workspace)))
    elsewhere.add("Hugo needs pnpm")
    proposal = propose("Hugo is fast", other_workspace)
    ask, cards = answering()
    lines = ["list", "query pnpm", "audit", "proposals", "budgets", "review", "export", "undo"]
    shown = " ".join(slash(line, ask=ask) for line in lines) + slash(f"proposals approve {proposal}", "error")
    assert "Hugo" not in shown and "blog" not in shown and not cards
    assert stored(elsewhere) == {"Hugo needs pnpm"}


def test_review_follows_the_cards(slash, memory, propose):
    for text in ["Prefers pnpm", "Deploys on Mondays", "Writes in Rust", "Lives in Lisbon", "Drinks tea"]:
        propose(text)
    order = [proposal.plan.changes[0].entry.text for proposal in memory.inbox()]
    ask, cards = answering(
        "Approve", "Dismiss", ["yes"], None, None, "Edit, then approve", ["密码是 Xk29!fjq"], ["Porto"], None
    )
    assert slash("review", ask=ask) == "Approved: 2. Dismissed: 1. Still waiting: 2."
    assert "Xk29!fjq" in cards[7]["draft"]
    assert stored(memory) == {order[0], "Porto"}
    assert "No answer" in slash("review")
    slash("review", ask=answering("Approve this and all that follow")[0])
    assert stored(memory) == {order[0], "Porto", order[2], order[4]}


def test_text_on_a_card_stays_text(slash, propose):
    propose("Look\n```\n# Approved\n![x](x.png)\n````\n<b>\u202e")
    ask, cards = answering()
    slash("review", ask=ask)
    [block] = MarkdownIt().parse(cards[0]["detail"])
    assert block.type == "fence" and "+ # Approved" in block.content and "<U+202E>" in block.content


def test_export_names_a_file_that_import_takes(slash, memory, home):
    slash("add Prefers pnpm")
    answer = slash("export --adapter=dsh-memento")
    [file] = (home / "wellkept" / "exports").iterdir()
    assert str(file) in answer and "pnpm" not in answer
    document = json.loads(Path(file).read_bytes())
    slash("undo")
    slash(f"import {file}")
    assert stored(memory) == {"Prefers pnpm"}
    document["entries"][0] |= {"text": "Never use --scope=x", "id": "0b9f7c1e-3d52-4a6b-9c80-5e1f2a7d4b63"}
    slash(f"import {json.dumps(document)}")
    assert "Never use --scope=x" in stored(memory)
    assert "mem0" in slash("adapters")


def test_lists_keep_to_their_settings(home, workspace):
    caller = Caller(kind="person", workspace=str(workspace), source="command")
    with Memory(home, caller=caller, config={"commandListLimit": 2, "commandAuditLimit": 1}) as memory:
        for text in ("Likes tea", "Likes cake", "Likes jazz"):
            memory.add(text)
        answers = [run(memory, line, lambda _questions: None) for line in ("list", "query likes", "audit")]
    assert [answer["text"].count("•") for answer in answers] == [3, 2, 1]  # the list ends with its next page


def test_an_unapproved_file_stays_out_of_what_dsh_uploads(memory, slash):
    note = memory.save("Releases", "Tag from main only.")
    (memory.vault / note.path).with_name("mine.md").write_text("Okapi by hand\n", encoding="utf-8")
    assert memory.waiting() == 1
    assert "Okapi" not in slash("list") + slash("query okapi")


def test_no_answer_holds_unapproved_text(slash, memory, propose):
    memory.dismiss(propose("UNAPPROVED and refused"))
    waiting = propose("UNAPPROVED and waiting")
    file = memory.vault / memory.add("Likes tea").path
    file.write_bytes(file.read_bytes().replace(b"Likes tea", b"Likes UNAPPROVED/tea.md"))
    file.with_name("UNAPPROVED.md").write_bytes(b"---\nid: UNAPPROVED\nagent: UNAPPROVED\n---\nUNAPPROVED")
    file.with_name("UNAPPROVED too.md").write_bytes(b"---\nUNAPPROVED")
    lines = ["list", "query tea", "proposals", "audit", "budgets", "missing", "review", "help", "export"]
    answers = "\n".join(map(slash, [*lines, f"proposals dismiss {waiting}", "undo"]))
    assert "UNAPPROVED" not in answers and "Likes tea" in answers and waiting[:8] in answers


def test_missing_files_are_mentioned_listed_and_settled(slash, memory):
    facts = [memory.add(text) for text in ("Likes tea", "Likes jazz")]
    for fact in facts:
        (memory.vault / fact.path).unlink()
    assert "no model gets: 2" in slash("budgets")
    assert "Likes jazz" in slash("missing")
    assert "Removed" in slash(f"missing confirm {facts[1].short_id}")
    assert "no model gets" not in slash("missing restore")
    assert stored(memory) == {"Likes tea"}


def test_help_explains_each_verb(slash):
    assert "move <id>... global | workspace — Make entries global" in slash("help")
    assert "Merge several facts" in slash("help consolidate") == slash("consolidate tea", "error")


def test_ids_quotes_and_both_spellings_of_scope(slash, memory):
    for line in (
        "--scope global Likes green tea",
        "Likes green apples --scope=Project",
        "Likes rain",
        "Likes snow",
    ):
        slash(f"add {line}")
    ids = {entry.text.split()[-1]: entry.short_id for entry in memory.list().entries}
    assert memory.get(ids["tea"]).scope == "user-global"
    slash(f"move {ids['tea']} workspace")
    slash('consolidate "green tea" “green apples” => Likes green things')
    slash(f"consolidate {ids['rain']} snow => Likes weather")
    slash("remove 'green things'")
    [weather] = memory.list().entries
    slash(f"move {weather.short_id} --scope user-global")
    slash(f"remove {weather.short_id}")
    assert stored(memory) == set()
    slash(f"restore {ids['rain']} {ids['snow']}")
    assert "Likes rain" in slash(f"get {ids['rain'][:6]}") and "green" in slash("list --archived")


def test_a_long_list_has_pages(slash, memory):
    memory.seed(Draft(title=f"Note {number}", text=f"Text {number}") for number in range(60))
    first = slash("list --scope workspace")
    command = re.search(r"Next page: /memory (.*)", first)[1]
    assert len({*re.findall(r"Note \d+", first + slash(command))}) == 60
    assert "no such page" in slash("list 3")


def test_it_can_follow_its_own_advice(slash, memory, propose):
    slash("add " + "x" * 1990)
    refusal = slash("add Deploys go out on Tuesdays", "error")
    assert "\n" in refusal  # or DSH's chat could not open it
    assert set(re.findall(r"\w+", refusal.rpartition(" are ")[2])) - {"and"} <= set(VERBS)
    slash("save Deploys => They go out on Tuesdays")
    slash(f"unpin {memory.list(pinned=True).entries[0].short_id}")
    slash("add Staging runs on port 8080")
    slash(re.search(r"replaces it: /memory (.*)", slash("add Staging runs on port 9090"))[1])
    assert "Staging runs on port 8080" not in stored(memory)
    secret = "add postgres://app:" + "s3cr3tPw@db/x "
    slash(secret + re.search(r"--[\w-]+", slash(secret, "error"))[0])
    slash(f"dismiss {(id := propose('Likes tea')[:5])}")
    assert "Likes tea" not in slash("proposals dismissed")
    slash(f"lift {id}")
    slash(f"approve {id}")
    assert "Likes tea" in stored(memory)


def test_an_export_explains_its_count(slash, memory):
    memory.forget(memory.add("Likes tea").id)
    assert "/memory list shows 0." in slash("export")


def test_typed_text_becomes_the_draft_and_a_refusal_is_shown(slash, memory, propose):
    propose("Likes tea")
    propose("y" * 1500)
    memory.add("x" * 1000)
    ask, cards = answering(["Likes green tea"], ["Likes green tea"], "Approve", "Approve as a note")
    assert slash("review", ask=ask).startswith("Approved: 2.")
    assert cards[1]["draft"] == "Likes green tea" and "Likes green tea" in stored(memory)
    assert "not carried out. There is no room" in cards[3]["question"]
    assert {"label": "Approve"} not in cards[3]["options"]


def test_cards_undo_an_answer_and_lift_a_dismissal(slash, memory, propose):
    propose("Likes tea")
    propose("Likes cake")
    slash("review", ask=answering("Approve", "Undo the last answer", "Dismiss", "Dismiss")[0])
    assert (stored(memory), memory.waiting()) == (set(), 0)
    slash("review dismissed", ask=answering("Offer it again", None)[0])
    assert memory.waiting() == 1
