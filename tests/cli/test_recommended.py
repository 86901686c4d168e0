"""`install` offers the recommended settings once, and keeps what the person has written."""

import pytest

from wellkept.config import config_path, load_config


def chosen(home):
    config = load_config(home)
    return config.workspace_identity, config.auto_save_policy, config.standing_max_items


@pytest.mark.parametrize(
    ("answer", "expected"), [("y", ("repository", "review", 60)), ("", ("directory", "off", 8))]
)
def test_a_terminal_is_asked_once(wellkept, home, answer, expected):
    assert "--recommended" in wellkept("install", "codex").out and not config_path(home).exists()
    first = wellkept("install", "codex", typed=f"{answer}\n")
    assert "autoSavePolicy: review" in first.out and first.err.count("[y/N]") == 1
    assert "[y/N]" not in wellkept("install", "codex", typed="y\n").err
    assert chosen(home) == expected


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# 我的\r\nautoSavePolicy: off", "utf-8-sig"),
        ("autoSavePolicy: off\nbudgets:\n  user:\n    workspace: 9\n", "utf-16"),
        ('{"autoSavePolicy": "off"}', "utf-8"),
        ('{"autoSavePolicy": "off"}', "utf-8-sig"),
    ],
)
def test_a_key_that_is_set_stays(wellkept, home, text, encoding):
    config_path(home).parent.mkdir(parents=True)
    config_path(home).write_bytes(text.encode(encoding))
    wellkept("install", "codex", "--recommended")
    assert chosen(home) == ("repository", "off", 60)
    assert text.lstrip("{") in config_path(home).read_bytes().decode(encoding)


def test_a_file_that_cannot_be_added_to_is_left_alone(wellkept, home):
    config_path(home).parent.mkdir(parents=True)
    config_path(home).write_bytes(b"  hints: false\n")
    assert "Add these yourself" in wellkept("install", "codex", "--recommended", status=1).err
    assert config_path(home).read_bytes() == b"  hints: false\n"


def test_there_is_room_for_sixty_titles(wellkept):
    wellkept("install", "codex", "--recommended")
    for number in range(62):
        wellkept(
            "save", "--title", f"{number} " + "A title of ordinary length " * 2, "--tag", "deploy", number
        )
    assert wellkept("status", "--json").json["session"]["titles"] == 60
