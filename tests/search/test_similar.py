import pytest

from wellkept.rules.sameness import words
from wellkept.search.text.citations import cited_paths
from wellkept.search.text.similarity import relation

REPEATS = [
    ("User prefers pnpm over npm.", "the user prefers pnpm over npm"),
    ("Run the tests before deploying", "Always run tests before deploying!"),
    ("Prefers dark mode", "prefer dark  mode"),
    ("部署前先跑测试", "部署前要先跑测试。"),
]
CONTRADICTIONS = [
    ("port is 9090", "port is 8080"),
    ("The dev server listens on port 9090", "Dev server port: 8080"),
    ("端口是 9090", "端口是 8080"),
    ("Never squash commits", "Always squash commits"),
    ("Don't use pnpm", "Use pnpm"),
    ("不要用 pnpm 安装依赖", "用 pnpm 安装依赖"),
    ("use pnpm", "use yarn"),
    ("prefers tabs", "prefers spaces"),
    ("Likes tea", "Does not like tea"),
    ("Likes tabs over spaces", "Likes spaces over tabs"),
    ("Indent with tabs", "Indent with spaces"),
    ("Prefers npm over pnpm", "Prefers pnpm over npm"),
    ("The database is MySQL", "The database is Postgres"),
    ("数据库是 MySQL", "数据库是 Postgres"),
    ("Alice owns the billing service", "Bob owns the billing service"),
    ("Lint after committing", "Lint before committing"),
    ("The API port is 9090", "We deploy on Fridays. The API port is 8080. Ask Sam about certificates."),
]
UNRELATED = [
    ("port is 9090", "The timeout is 30 seconds"),
    ("Prefers dark mode", "Prefers short answers"),
    ("The API is written in Go", "The API rate limit is 100 requests a minute"),
    ("部署前先跑测试", "回答请用中文"),
    ("Likes cake", "Likes tea"),
    ("Alice loves cake", "Alice loves tea"),
    ("Likes green tea", "Likes black tea"),
    ("喜欢绿茶", "喜欢红茶"),
    ("", "..."),
]


@pytest.mark.parametrize(("new", "old"), REPEATS)
def test_a_rewording_repeats(new, old):
    assert relation(new, old) == "repeats"


@pytest.mark.parametrize(("new", "old"), CONTRADICTIONS)
def test_another_value_may_contradict_and_is_no_repeat(new, old):
    assert words(new) != words(old)
    assert relation(new, old) == relation(old, new) == "contradicts"


@pytest.mark.parametrize(("new", "old"), UNRELATED)
def test_other_subjects_have_no_relation(new, old):
    assert words(new) != words(old)
    assert relation(new, old) is None


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("git branch -d", "git branch -D"),
        ("node >= 18", "node <= 18"),
        ("Pick plan A", "Pick plan"),
        ("-1", "1"),
    ],
)
def test_small_signs_keep_texts_apart(a, b):
    assert words(a) != words(b)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Run `scripts/build.sh --fast`.", "scripts/build.sh"),
        ("Run ./scripts/build.sh.", "scripts/build.sh"),
        (r"Run scripts\build.ps1", "scripts/build.ps1"),
        ("先运行scripts/build.sh再部署", "scripts/build.sh"),
        ("见 文档/部署.md。", "文档/部署.md"),
        ("See [it](docs/a.md#top) and src/app.py:12", "src/app.py"),
        ("Open `my docs/plan b.md`", "my docs/plan b.md"),
        ("Edit the `Makefile`", "Makefile"),
    ],
)
def test_paths_are_found_as_people_write_them(text, path):
    assert path in cited_paths(text)


def test_links_versions_and_paths_that_leave_the_folder_are_not_cited():
    assert cited_paths(r"https://example.com/a/b.md, 1.2.3, ../other/x.py, \\server\share\x.txt") == []
