import json
import re
import subprocess
import sys

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.tools import reference
from wellkept.config import Config
from wellkept.tools import calls
from wellkept.tools.records import TOOLS
from wellkept.tools.schema import declarations

DSH_KEYWORDS = {"type", "properties", "required", "items", "enum", "description"}


def keywords(schema):
    inner = [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]
    return set(schema).union(*map(keywords, inner))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_all_seven_fit_their_allowance_in_keywords_that_dsh_knows(language):
    declared = declarations(Config(language=language))
    assert [tool["name"] for tool in declared] == list(Config().tools)
    sent = [{"input_schema": tool.pop("parameters"), **tool} for tool in declared]
    assert len(json.dumps(sent, ensure_ascii=False)) <= 6000
    for tool in sent:
        jsonschema.Draft202012Validator.check_schema(tool["input_schema"])
        assert keywords(tool["input_schema"]) <= DSH_KEYWORDS


def test_parameters_are_those_of_the_two_plugins():
    names = {tool["name"]: " ".join(tool["parameters"]["properties"]) for tool in declarations(Config())}
    assert names == {
        "memory": "action track scope text match matches limit tags cues paths expires run items",
        "memory_recall": "query memoryLimit historyLimit",
        "memory_save": "title body scope tags cues paths expires confidence id",
        "memory_search": "query scope limit",
        "memory_get": "id offset",
        "memory_list": "scope offset",
        "memory_forget": "id",
    }


def test_declarations_say_nothing_of_policy_and_hold_no_template_marks():
    declared = declarations(Config(write_policy="off"))
    assert declared == declarations(Config(write_policy="auto"))
    assert not re.search(r"policy|\{\{", json.dumps(declared), re.IGNORECASE)


def test_a_subset_is_all_that_is_declared_or_run(agent):
    call = agent(tools=["memory_get", "memory_search"])
    assert [tool["name"] for tool in declarations(call.memory.config)] == [
        "memory_search",
        "memory_get",
    ]
    assert call("memory_save", title="T", body="B").is_error
    assert call.memory.list().total == 0
    assert declarations(Config(enabled=False)) == []


def test_the_reference_page_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "python -m tests.tools.reference"


def test_declaring_loads_no_tool_and_no_sdk():
    code = "import sys, wellkept.tools.schema; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert not {b"mcp", b"wellkept.tools.facts", b"wellkept.tools.notes"} & set(loaded)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("memory", {}, "action"),
        ("memory", {"action": "add"}, "text"),
        ("memory", {"action": "replace", "text": "x"}, "match"),
        ("memory", {"action": "add", "text": "x", "scope": "galaxy"}, "scope"),
        ("memory", {"action": "add", "text": "x", "workspace": "/elsewhere"}, "workspace"),
        ("memory_save", {"body": "x"}, "title"),
        ("memory_save", {"title": "x", "body": "y", "tags": 1}, "tags"),
        ("memory_search", {"query": "x", "limit": -1}, "limit"),
        ("memory", {"action": "propose"}, "run"),
        ("memory_get", ["id"], "object"),
    ],
)
def test_a_bad_call_names_its_cause(call, name, arguments, cause):
    result = calls.call(call.memory, name, arguments)
    assert (result.is_error, result.value["error"]["code"]) == (True, "INVALID_INPUT")
    assert cause in result.text


def test_nulls_and_quoted_numbers_are_understood(call):
    assert not call("memory", action="add", text="Uses pnpm", track=None, match=None, tags=None).is_error
    assert len(call("memory_search", query="pnpm", limit="3", scope="workspace").value["hits"]) == 1


def test_a_bad_value_is_not_echoed_if_it_is_a_credential(call):
    assert "s3cr3tPw" not in repr(call("memory", action="postgres://app:s3cr3tPw@db/x"))


WORDS = ["add", "replace", "remove", "consolidate", "query", "global", "agent", "high", "\ud800", "\0", ""]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=9) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_arguments_give_a_result_that_can_be_sent(call, data):
    tool = TOOLS[data.draw(st.sampled_from(list(TOOLS)))]
    keys = st.sampled_from(tool.__struct_encode_fields__)
    result = calls.call(call.memory, tool.name, data.draw(st.dictionaries(keys, VALUES, max_size=3)))
    assert json.dumps([result.text, result.value], ensure_ascii=False, allow_nan=False).encode()
    assert result.is_error == ("error" in result.value)


def test_what_models_commonly_send_is_accepted(call):
    for scope, meant in (("global", "user-global"), ("project", "workspace")):
        unused = {"limit": 0, "match": "", "track": "", "expires": ""}
        added = call("memory", action="add", text=f"In {scope}", scope=scope, tags='["a", "b"]', **unused)
        assert (added.value["entry"]["scope"], added.value["entry"]["tags"]) == (meant, ["a", "b"])
    assert call("memory", action="query", scope="both", limit=0, text="").value["total"] == 2
    lists = {"cues": "上线、ship it", "paths": "src/*.{ts,tsx}, docs/"}
    saved = call("memory_save", title="Deploys", body="Tag", id="", **lists).value["id"]
    call("memory_save", id=saved, title="", body="Tag from main")
    note = call.memory.get(saved)
    assert (note.title, note.cues, note.paths) == (
        "Deploys",
        ("上线", "ship it"),
        ("src/*.{ts,tsx}", "docs/"),
    )
