"""Which messages bring which notes. The notes and messages are model-written and model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.corpus import Corpus
from tests.search.texts import Texts
from wellkept.model import Draft
from wellkept.search.lexical import hints
from wellkept.search.lexical.ranking import rank
from wellkept.search.text.passages import PASSAGE, passages

UPLOADS = Draft(
    title="The proxy limits request bodies",
    text="nginx refuses more than 8 MB. Raise client_max_body_size in deploy/proxy.conf.",
    cues=("upload fails", "large attachment", "413", "附件上传失败"),
)
QUEUE = Draft(
    title="The broker listens on 5673",
    text="Another project has the usual port, so our RabbitMQ is mapped to 5673.",
    cues=("ECONNREFUSED", "worker cannot connect"),
    paths=("compose/messaging.yml",),
)
CALENDAR = Draft(title="排班表按门店时区显示", text="班次一律存 UTC，展示时再换算。", cues=("夜班日期错位",))
FONTS = Draft(title="Payslips embed their fonts", text="The renderer has none, so accents come out as boxes.")
THANKS = Draft(title="Thanks page", text="It has a Continue button, 继续 in Chinese, and an OK button.")
NOTES = [UPLOADS, QUEUE, CALENDAR, FONTS, THANKS]

FRAMES = "".join(f'  File "/srv/lib/step{n}.py", line {n}, in dispatch\n    handle(job)\n' for n in range(40))
LOG = "".join(f"10:{n % 60:02}:01 INFO heartbeat {n} acknowledged by node {n * 37}\n" for n in range(80))


@pytest.fixture
def hinted(owner):
    owner.seed(NOTES)
    return lambda message: titles(owner.hints(message))


def titles(found):
    return [each.title for each in found]


@pytest.mark.parametrize(
    ("message", "note"),
    [
        ("large attachments won't upload", UPLOADS),
        ("ECONNREFUSED", QUEUE),
        ("上传附件总是失败", UPLOADS),
        ("夜班的日期怎么错位了一天？", CALENDAR),
        ("the accents on payslips are boxes", FONTS),
        (f"why does a large upload fail?\n```\n{FRAMES}```", UPLOADS),
        (f"```\n{LOG}```\n夜班日期错位了，看看", CALENDAR),
        (f"any idea?\n{LOG}Error: connect ECONNREFUSED\n{LOG}", QUEUE),
        (f"{LOG * 300}why does a large upload fail?", UPLOADS),
        (
            "Morning. The clinic rang twice while I was at the dentist, and they sounded annoyed. A nurse "
            "scans referral letters, and whenever the attachment is large the upload just fails. "
            "Could you look into it before lunch? I promised to ring them back.",
            UPLOADS,
        ),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_message_brings_its_note_alone(hinted, message, note):
    assert hinted(message) == [note.title]


def test_small_talk_and_other_work_bring_nothing(hinted):
    talk = ["", " \n", "thanks", "ok go on", "continue", "继续", "好的，谢谢"]
    work = ["rename the project folder and tidy its imports", "把门口的图标换成蓝色", FRAMES, LOG]
    assert [message for message in talk + work if hinted(message)] == []


def test_a_store_of_one_note_gives_hints(owner):
    owner.seed([FONTS])
    assert titles(owner.hints("payslip fonts look wrong")) == [FONTS.title]
    assert owner.hints("make the sidebar narrower") == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_many_notes_neither_bury_the_right_one_nor_match_by_chance(owner, language):
    filler = Corpus(language)
    owner.seed([*NOTES, *(filler.note() for _ in range(300))])
    assert titles(owner.hints("large attachments won't upload")) == [UPLOADS.title]
    assert titles(owner.hints("夜班日期错位")) == [CALENDAR.title]
    assert sum(bool(owner.hints(filler.phrase(size))) for size in (3, 8, 40) * 10) <= 3


def test_search_finds_a_note_by_its_cues_and_paths(owner):
    mention = Draft(
        title="Incoming mail is scanned",
        text="Every attachment goes through the virus scanner, which holds suspect mail for a day.",
    )
    owner.seed([*NOTES, mention])
    assert titles(hit.entry for hit in owner.search("attachment")) == [UPLOADS.title, mention.title]
    [hit] = owner.search("messaging")
    assert hit.entry.title == QUEUE.title


def test_the_same_words_count_for_less_among_long_notes():
    def offered(padding):
        corpus = Texts([f"{subject} {padding}" for subject in ("rotate signing keys", "backups", "alerts")])
        return hints.best("rotate the signing keys for the partner sandbox", finder(corpus))

    assert offered("") == ["0"]
    assert offered("lorem ipsum " * 150) == []


def finder(corpus):
    return lambda query, limit: [(str(match.slot), match) for match in rank(query, corpus, limit)]


PIECES = st.sampled_from(
    [
        "\n",
        "\r",
        "\u2028",
        "```",
        " ",
        "error",
        "失败",
        "upload",
        "夜班",
        "\ud800",
        "\0",
        "ﷺ",
        "2024-5",
        "a_B",
    ]
) | st.text(max_size=8)
PHRASES = st.lists(PIECES, max_size=12).map("".join)


@given(PHRASES, st.sampled_from([1, 50, 100_000]), st.lists(PHRASES, max_size=5))
def test_any_message_costs_a_few_short_searches(phrase, repeats, texts):
    message = phrase * repeats
    read = passages(message)
    assert len(read) <= 5 and all(0 < len(passage) <= PASSAGE for passage in read)
    offered = hints.best(message, finder(Texts(texts)))
    assert len(set(offered)) == len(offered) <= hints.MAX_HINTS
    assert set(offered) <= set(map(str, range(len(texts))))
