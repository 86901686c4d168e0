"""A person can overrule the secret screen for one text. An agent cannot."""

import pytest

from tests.checks import file_of, refused, texts
from tests.cli.conftest import editor, wellkept  # noqa: F401 (fixtures)
from tests.rules.credentials import made_up_key
from tests.service.test_outside_edits import edit
from wellkept import Draft, export_memory, import_memory

# ruff: noqa: F811 (the fixtures are used as arguments)

TEXT = f"The tests use the dummy {made_up_key()}"


@pytest.fixture
def note(owner):
    return owner.seed([Draft(title="Tests", text=TEXT, not_secret=True)])[0]


def test_only_the_person_is_told_how_and_only_they_can(wellkept, agent):
    assert "--not-secret" in wellkept("add", TEXT, status=1).err
    assert "--not-secret" not in wellkept("add", TEXT, agent="s", status=1).err
    assert "Only the owner" in wellkept("add", TEXT, "--not-secret", agent="s", status=1).err
    with refused("SECRET_DETECTED"):
        agent.seed([Draft(text=TEXT, not_secret=True)])
    wellkept("add", TEXT, "--not-secret")
    assert texts(agent) == [TEXT]


def test_it_holds_for_that_text_alone(agent, note):
    agent.restore(agent.forget(agent.pin(agent.update(note.id, tags=["ci"]).id).id).id)
    for change in ({"body": f"{TEXT} and {made_up_key(2)}"}, {"title": made_up_key(2)}):
        with refused("SECRET_DETECTED"):
            agent.update(note.id, **change)


def test_a_file_cannot_claim_it(owner, note):
    content = (file := file_of(owner, note)).read_bytes()
    owner.purge(note.id)
    file.write_bytes(content)
    assert (owner.inbox(), len(owner.problems())) == ([], 1)


def test_a_hand_edit_that_was_refused_can_be_let_through(wellkept, editor, owner):
    note = owner.save("Tests", "Nothing yet")
    edit(file_of(owner, note), "Nothing yet", TEXT)
    assert len(owner.problems()) == 1
    editor(("unchanged", "unchanged"))
    wellkept("edit", note.id, "--not-secret")
    assert (texts(owner), owner.problems(), owner.verify()) == ([TEXT], [], [])


def test_it_survives_an_export_but_only_a_person_can_import_it(agent, owner, note):
    exported = export_memory(owner).text
    owner.purge(note.id)
    assert (len(import_memory(agent, exported).secrets), texts(owner)) == (1, [])
    import_memory(owner, exported)
    assert texts(owner) == [TEXT]
