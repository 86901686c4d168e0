import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellkept.rules.sameness import words

SAME = [
    ("Prefers tabs", "User prefers tabs.", "The user prefers tabs", "I prefer tabs!", "  prefers   TABS"),
    ("Use pnpm, not npm", "use `pnpm`,not npm.", "Please use “pnpm”, not npm", "Remember: use pnpm, not npm"),
    (
        "Run the tests before deploying",
        "- Run tests before deploying it",
        "Ｒｕｎ the tests before deploying",
    ),
    ("Use `make`.", "Use make"),
    ("Writes TypeScript", "The user writes typescript."),
    ("Runs tests with pytest", "The user runs tests with pytest"),
    ("喜欢用 pnpm", "用户喜欢用pnpm。", "我喜欢用 pnpm！", "请记住：喜欢用 PNPM", "该用户喜欢用 pnpm"),
    ("前端代码，提交前跑测试", "前端代码, 提交前跑测试."),
    ("使用 uv（不是 pip）", "使用 uv (不是 pip)"),
]
DIFFERENT = [
    ("The frontend code lives in packages/web", "The admin code lives in packages/admin"),
    ("前端代码提交前必须运行单元测试", "后端代码提交前必须运行集成测试"),
    ("The port is 8080", "The port was 8080"),
    ("The user table is sharded", "The table is sharded"),
    ("User settings live in the database", "Settings live in the database"),
    ("用户不能删除订单", "不能删除订单"),
    ("Query the table user", "Query the table users"),
    ("Prefers tabs over spaces", "Prefers spaces over tabs"),
    ("No, use uv", "No use uv"),
    ("不，要用 pnpm", "不要用 pnpm"),
    ("Don't deploy. On Fridays run tests", "Don't deploy on Fridays. Run tests"),
    ("Run git add .", "Run git add"),
    ("Run git branch -d", "Run git branch -D"),
    ("Name it userId", "Name it userID"),
    ("Read docs/API.md", "Read docs/api.md"),
    ("Run `Build`", "Run `build`"),
    ("Needs Node 1.10", "Needs Node 11.0"),
    ("Written in C++", "Written in C"),
    ("Report outages to IT", "Report outages to"),
    ("cd build\nrm -rf *", "cd build rm -rf *"),
    ("a:\n  b: 1", "a:\nb: 1"),
    ("Deploy on Fridays?", "Deploy on Fridays"),
    ("the", "a"),
    ("The user never writes tests", "Never write tests"),
    ("I write the commit messages", "Write the commit messages"),
    ("The user speaks Chinese", "Speak Chinese"),
    ("用户使用中文", "使用中文"),
    ("The CSV delimiter is ';'", "The CSV delimiter is ','"),
    ("The decimal separator is ','", "The decimal separator is '.'"),
    ("Use ' for strings", 'Use " for strings'),
    ("分隔符用“，”", "分隔符用“、”"),
    ("中文里用（）不用()", "中文里用()不用（）"),
    ("Name it UserID", "Name it UserId"),
    ("Format it as HH:mm", "Format it as hh:MM"),
    ("The limit is 100 MB", "The limit is 100 Mb"),
    ("Write GitHub, not Github", "Write Github, not GitHub"),
    ("不要，用 pnpm", "不要用 pnpm"),
    ("不能，直接推送到 main", "不能直接推送到 main"),
    ("不要修改的文件放在 vendor", "不要修改文件，放在 vendor"),
    ("Write a few comments", "Write few comments"),
    ("A records live in Route53", "Records live in Route53"),
    ("Dates use YYYY-MM-DD", "Dates use yyyy-mm-dd"),
    ("Ship to US", "Ship to us"),
    ("At most 10²", "At most 102"),
]


@pytest.mark.parametrize("texts", SAME)
def test_the_same_words_in_other_dress(texts):
    assert {words(text) for text in texts} == {words(texts[0])}


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_what_may_mean_something_else_is_kept_apart(one, other):
    assert words(one) != words(other)


WORDS = st.lists(
    st.sampled_from(["deploy", "not", "8080", "web", "tests", "测", "试", "-f"]), min_size=1, max_size=8
)


@given(WORDS, WORDS)
def test_other_words_or_another_order_are_never_the_same(one, other):
    assert (words(" ".join(one)) == words("  ".join(other) + ".")) == (one == other)
