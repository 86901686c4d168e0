"""The real DSH, offline, with the plugin put in by the real installer."""

import pytest

from tests.dsh.harness import Harness
from wellkept.hosts.dsh.setup.install import install


@pytest.fixture(scope="session")
def native_cache(tmp_path_factory):
    """Where DSH unpacks its native modules, once for all tests."""
    return tmp_path_factory.mktemp("native")


@pytest.fixture
def harness(home, native_cache):
    """`.model` is scripted, `.person` answers approvals, `.sdk(workspace)` starts DSH."""
    install(home, ["sdk"])
    with Harness(home, native_cache) as harness:
        yield harness


@pytest.fixture
def dsh(harness, workspace):
    """A running DSH. Each `dsh.run(text)` is a new session in `workspace`."""
    with harness.sdk(workspace) as dsh:
        yield dsh


@pytest.fixture(scope="module")
def shared_harness(tmp_path_factory, native_cache):
    """Like `harness`, in a home of its own, for a module whose tests share one start of DSH."""
    home = tmp_path_factory.mktemp("user") / ".dsh"
    install(home, ["sdk"])
    with Harness(home, native_cache) as harness:
        yield harness
