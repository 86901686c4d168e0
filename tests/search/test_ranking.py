import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.search.texts import rank_texts
from wellkept.search.text.snippets import snippet, spans

BYSTANDERS = [
    "Indent with tabs",
    "The container starts slowly",
    "每天早上开会",
    "电子邮件用力量词",
    "Ask the team",
]


def found(text, query):
    return [position for position, _score in rank_texts([text, *BYSTANDERS], query)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("部署前先跑测试", "测试"),
        ("部署前先跑测试", "部署之前要做什么？"),
        ("周末别删旧的库", "下周想把旧数据从库里删掉"),
        ("家里有一只猫", "猫"),
        ("テストを実行する", "テスト"),
        ("テストを実行する", "ﾃｽﾄ"),
        ("배포하기 전에", "배포"),
        ("Развёртывание серверов", "сервер"),
        ("ёлка", "елка"),
        ("ทดสอบก่อนเสมอ", "ทดสอบ"),
        ("用pnpm安装", "pnpm"),
        ("call getUserById", "user by id"),
        ("call getUserById", "getuserbyid"),
        ("call getUserById", "get_user_by_id"),
        ("set max_retries", "retries"),
        ("set max_retries", "retry"),
        ("HTTPServerError", "server"),
        ("see src/auth/login.py", "login"),
        ("Café résumé", "cafe"),
        ("cafe", "CAFE\u0301"),
        ("Straße", "strasse"),
        ("ＰＮＰＭ ９", "pnpm"),
        ("Caroline’s painting", "caroline"),
        ("the filename", "file name"),
        ("We wrote it", "writing"),
        ("Kubernetes cluster", "kuberentes"),
        ("Kubernetes cluster", "kubernets"),
        ("the database", "databse"),
        ("deployment notes", "deploymnet"),
        ("PostgreSQL 16", "postgres"),
        ("postgres 16", "postgresql"),
        ("the websocket closes", "socket"),
        ("Moved on 2024-03-09", "9 March 2024"),
        ("Moved on March 9th, 2024", "2024年3月9日"),
        ('c++ "AND" (x OR -y) *', 'c++ "AND" (x OR -y) *'),
    ],
)
def test_a_text_is_found(text, query):
    assert found(text, query) == [0]


@pytest.mark.parametrize(
    "query", ["", "  ", "*", "zebra", "contract", "what is the", "天气", "量子物理", "的", "NEAR("]
)
def test_nothing_relevant_gives_no_hits(query):
    assert found("Deploy from main", query) == []


@pytest.mark.parametrize("word", ["deployment", "running", "libraries", "theme", "kubernetes", "8080"])
def test_every_prefix_of_the_last_word_finds(word):
    for end in range(2, len(word) + 1):
        assert 0 in found(f"about {word} here", word[:end]), word[:end]


def test_a_whole_word_outranks_a_longer_one_and_languages_keep_their_signs():
    assert [at for at, _ in rank_texts(["portal", "port", "report"], "port")] == [1, 0]
    assert [at for at, _ in rank_texts(["written in C", "written in C++", "written in C#"], "c++")] == [1]


def test_the_best_of_very_many_matches_comes_first():
    texts = [f"deploy notes number {n} " + "filler words " * (n % 40) for n in range(3000)]
    texts[700] = "deploy deploy"
    assert rank_texts(texts, "deploy", 1)[0][0] == 700


def test_a_snippet_shows_where_most_of_the_query_is():
    text = "release " + "filler " * 80 + "tag the release from main " + "filler " * 80
    assert "tag the release from main" in snippet(text, "releasing tags")
    assert "先跑测试" in snippet("无关内容。" * 80 + "部署前先跑测试。" + "无关内容。" * 80, "测试")


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("We deployed twice", "deploying", ["deployed"]),
        ("call getUserById", "user", ["User"]),
        ("部署前先跑测试", "跑测试", ["跑测试"]),
        ("用pnpm安装", "pnpm", ["pnpm"]),
        ("Kubernetes", "kub", ["Kub"]),
        ("Kubernetes", "kuberentes", ["Kubernetes"]),
        ("İ 😀 Café", "cafe", ["Café"]),
        ("report the port", "port number", ["port"]),
    ],
)
def test_spans_mark_what_matched(text, query, marked):
    assert [text[start:end] for start, end in spans(text, query)] == marked


TEXTS = st.text(max_size=300) | st.text("ab_C测试テ 2024-年月.'İß\u0301\0²٣", max_size=300)


@given(TEXTS, TEXTS, st.integers(1, 200))
def test_any_text_and_query_stay_within_bounds(text, query, width):
    assert all(0 <= start < end <= len(text) for start, end in spans(text, query))
    assert len(snippet(text, query, width)) <= width + 2
    assert all(score > 0 for _position, score in rank_texts([text, query], query))


def test_a_lone_stop_word_that_is_also_a_stem_finds_nothing():
    assert rank_texts(["The ins and outs"], "in") == []
