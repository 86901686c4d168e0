"""One start of `dsh web` that a module's tests share."""

import pytest

from tests.dsh.harness import Harness
from tests.dsh.plugin.driving import web
from wellkept.hosts.dsh.setup.install import install


@pytest.fixture(scope="module")
def running_web(tmp_path_factory, native_cache):
    home = tmp_path_factory.mktemp("用户 home") / ".dsh"
    install(home, ["web"])
    with Harness(home, native_cache) as harness, web(harness, home.parent) as driver:
        yield driver


@pytest.fixture
def host(running_web):
    """One `dsh web` for a whole module, whose tests keep apart by workspace. Its person says yes."""
    running_web.person.answer = "allowed-once"
    running_web.person.asked.clear()
    return running_web
