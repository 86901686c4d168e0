import pytest

from tests.checks import refused
from wellkept import Memory
from wellkept.config import config_path, find_home, load_config


def save(home, text, encoding="utf-8"):
    config_path(home).parent.mkdir(parents=True, exist_ok=True)
    config_path(home).write_bytes(text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(home, encoding):
    save(home, "# 设置\r\n\r\nwritePolicy: off\r\nautoSavePolicy: HINT\r\nhonorNever: False\r\n", encoding)
    config = load_config(home)
    assert (config.write_policy, config.auto_save_policy, config.honor_never) == ("off", "hint", False)


def test_overrides_merge_key_by_key(home):
    save(home, "budgets: {user: {userGlobal: 10, workspace: 20}}")
    budgets = load_config(home, {"budgets": {"user": {"workspace": 30}}}).budgets
    assert (budgets.user.user_global, budgets.user.workspace, budgets.agent.workspace) == (10, 30, 4000)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("writePolicy: sometimes", "writePolicy"),
        ("writepolicy: ask", "writepolicy"),
        ("budgets: {user: {workspace: -1}}", "budgets.user.workspace"),
        ("maxFileBytes: 10", "maxFileBytes"),
        ("writePolicies: {user/global: auto}", "user/global"),
        ("writePolicies: {user/workspace: maybe}", "user/workspace"),
        ("tools: [memory_delete]", "memory_delete"),
        ("language: en\nlanguage: zh", "language"),
        ("language: [", "line 1"),
    ],
)
def test_a_bad_setting_names_itself_and_the_file(home, text, named):
    save(home, text)
    with refused("INVALID_CONFIG") as caught:
        load_config(home)
    assert named in caught.value.message
    assert str(config_path(home)) in caught.value.message


def test_disabled_leaves_nothing_behind(home):
    with refused("MEMORY_DISABLED"):
        Memory(home, config={"enabled": False})
    assert not home.exists()


def test_the_home_falls_back_to_the_users(home, monkeypatch):
    monkeypatch.delenv("DSH_HOME")
    assert find_home() == home


@pytest.mark.parametrize(
    "damage", [lambda cache: cache, lambda cache: cache[:-3], lambda _cache: b"\xff\x00"]
)
def test_the_cache_of_the_settings_never_outlives_an_edit_or_damage(home, workspace, damage):
    save(home, "writePolicy: off")
    Memory(workspace=workspace).close()
    cache = config_path(home).with_suffix(".cache")
    cache.write_bytes(damage(cache.read_bytes()))
    assert load_config(home).write_policy == "off"
    save(home, "writePolicy: ask")
    assert load_config(home).write_policy == "ask"


def test_any_valid_number_survives_the_cache(home, workspace):
    save(home, f"standingBudgetChars: {10**20}")
    Memory(workspace=workspace).close()
    assert load_config(home).standing_budget_chars == 10**20
