"""The Chinese catalogue against the source."""

import ast
import re
from gettext import GNUTranslations

import pytest

from tests.locales import catalogue

ADVICE = "run `python -m tests.locales.catalogue`"
KEPT = {
    "placeholders": r"\{[^{}]*\}|%(?:\(\w+\))?[sr]",
    "quoted names": r"`[^`]+`",
    "flags and variables": r"--[a-z][a-z-]*|\$[A-Z_]+",
    "tools and slash commands": r"\bmemory_[a-z]+|/memory\b",
    "shortcuts and extras": r"\[(?!number)[a-z]+\]",
}


@pytest.fixture(scope="module")
def translations():
    return catalogue.translations()


def test_every_message_has_its_translation_and_none_is_left_over(translations):
    messages = catalogue.messages()
    assert "Nothing is waiting." in messages
    assert [message for message in messages if not translations.get(message)] == [], ADVICE
    assert sorted(translations.keys() - messages) == [], ADVICE


def test_no_translation_is_a_copy_of_the_english(translations):
    assert [message for message, chinese in translations.items() if chinese == message] == []


@pytest.mark.parametrize("kind", KEPT)
def test_translations_keep_what_programs_read_and_people_type(translations, kind):
    def found(text):
        return sorted(re.findall(KEPT[kind], text, re.ASCII))

    assert {message: text for message, text in translations.items() if found(message) != found(text)} == {}


def test_braces_occur_only_around_placeholders(translations):
    assert [text for text in translations.values() if re.search("[{}]", re.sub(r"\{\w+\}", "", text))] == []


def test_the_compiled_file_says_what_the_editable_one_does(translations):
    with catalogue.MO.open("rb") as file:
        compiled = GNUTranslations(file)
    assert {message: compiled.gettext(message) for message in translations} == translations, ADVICE
    assert (catalogue.PO.read_bytes(), catalogue.MO.read_bytes()) == catalogue.render(translations), ADVICE


def unextractable(source):
    """The lines on which a message is built or chosen inside the call, where the catalogue cannot see it."""
    return [
        node.lineno
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call)
        and isinstance(node.func, ast.Name)
        and node.func.id in ("_", "N_")
        and not isinstance(node.args[0], ast.Constant | ast.Name | ast.Attribute | ast.Subscript)
    ]


def test_no_message_is_built_before_it_is_translated():
    wrong = ['_(f"No {id}.")', '_("No {}.".format(id))', 'N_("No " + id)', '_("Yes" if sure else "No")']
    assert unextractable("\n".join([*wrong, '_("No {id}.").format(id=id)', "_(WORDS[id])"])) == [1, 2, 3, 4]
    found = {path: unextractable(path.read_text(encoding="utf-8")) for path in catalogue.SOURCE.rglob("*.py")}
    assert {path: lines for path, lines in found.items() if lines} == {}


def test_no_message_is_inside_an_f_string():
    """On Python 3.11 the extractor does not look there, so the message would stay in English."""
    found = [
        f"{path}:{node.lineno}"
        for path in catalogue.SOURCE.rglob("*.py")
        for string in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(string, ast.JoinedStr)
        for node in ast.walk(string)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "_"
        if isinstance(node.args[0], ast.Constant)
    ]
    assert found == []
