import pytest

from tests.cli.conftest import configure, wellkept, wellkept_process  # noqa: F401
from tests.hosts.real import ClaudeCode, Codex
from wellkept.model import Caller, Draft
from wellkept.service.memory import Memory


@pytest.fixture(params=[ClaudeCode, Codex], ids=lambda host: host.name)
def host(request, wellkept, workspace):  # noqa: F811
    """Each real host, with wellkept installed."""
    with request.param.Model() as model:
        host = request.param(model, workspace)
        wellkept("install", host.name, "--yes")
        yield host


@pytest.fixture
def owner(home, workspace):
    """The person's view of the store."""
    with Memory(home, caller=Caller(kind="person", workspace=str(workspace), source="cli")) as memory:
        yield memory


@pytest.fixture
def full_budgets(owner):
    """The texts of 12,000 characters of Chinese facts, which fill all four default budgets."""
    drafts = []
    for usage in owner.budgets():
        for _fact in range(usage.limit // 50):
            text = "".join(chr(0x4E00 + 50 * len(drafts) + at) for at in range(50))
            drafts.append(Draft(text=text, pinned=True, track=usage.track, scope=usage.scope))
    return [entry.text for entry in owner.seed(drafts)]
