"""Who may reach the page that `wellkept ui` serves."""

import json
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from tests.cli.conftest import wellkept_process  # noqa: F401
from tests.dsh.plugin.driving import until
from tests.platforms import not_on_windows
from tests.web.serving import ui


def request(address, path=None, body=None, **headers):
    parts = urlsplit(address)
    with closing(HTTPConnection(parts.hostname, parts.port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path or f"/?{parts.query}", body, headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()


def test_only_the_holder_of_the_address_reads_and_acts(workspace, owner):
    owner.add("Likes tea")
    with ui(workspace, "--no-open") as address:
        origin, port = address.partition("/?")[0], urlsplit(address).port
        [server] = [each for each in psutil.Process().children(recursive=True) if each.net_connections()]
        assert {each.laddr.ip for each in server.net_connections() if each.laddr.port == port} == {
            "127.0.0.1"
        }
        assert [request(address, path)[0] for path in ("/", "/?token=", "/?token=%E4%B8%AD", "/api")] == [
            401
        ] * 4

        status, headers, _body = request(address)
        page, cookie = headers["Location"], headers["Set-Cookie"].partition(";")[0]
        assert status == 303 and urlsplit(address).query[6:] not in page + cookie
        assert all(
            each in headers["Set-Cookie"].lower()
            for each in ("httponly", "samesite=strict", f"path={page.lower()}")
        )
        status, headers, body = request(address, page, Cookie=cookie)
        assert status == 200 and b"standalone.js" in body
        assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")

        entries, order = (
            f"{page}api?view=entries",
            json.dumps({"do": "add", "text": "Likes cake", "kind": "fact"}),
        )
        assert b"Likes tea" in request(address, entries, Cookie=cookie)[2]
        refused = [
            request(address, entries),
            request(address, entries, Cookie="wellkept=guess"),
            request(address, entries, Cookie=cookie, Host=f"shop.example:{port}"),
            request(address, f"{page}api", order, Origin=origin),
            request(address, f"{page}api", order, Cookie=cookie),
            request(address, f"{page}api", order, Cookie=cookie, Origin="http://127.0.0.1:1"),
            request(address, f"{page}../__init__.py", Cookie=cookie),
            request(
                address, f"{page}api", "", Cookie=cookie, Origin=origin, **{"Content-Length": str(2**30)}
            ),
        ]
        assert [each[0] for each in refused] == [401, 401, 403, 401, 403, 403, 404, 413]
        for broken in ("", "{", "[]", b"\xff", '{"do": "purge"}'):
            assert b"INVALID_INPUT" in request(address, f"{page}api", broken, Cookie=cookie, Origin=origin)[2]
        assert owner.list().total == 1
        assert b"Saved" in request(address, f"{page}api", order, Cookie=cookie, Origin=origin)[2]
    assert (owner.log()[0].event.actor, owner.log()[0].event.source) == ("person", "panel")


@not_on_windows("$BROWSER is split as a POSIX command line")
def test_the_browser_gets_an_address_that_works_once(workspace, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser.py"
    browser.write_text(f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])", encoding="utf-8")
    env = {"BROWSER": f"{sys.executable} {browser} %s"}
    with ui(workspace, "--no-open", env=env) as address:
        assert request(address)[0] == 303 and not opened.exists()
    with ui(workspace, env=env) as address:
        given = until(lambda: opened.exists() and opened.read_text(encoding="utf-8"))
        assert [request(each)[0] for each in (given, given, address, address)] == [303, 401, 303, 303]


@pytest.mark.parametrize("marker", ["DSH_SHELL", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"])
def test_an_agents_shell_cannot_start_it(wellkept_process, marker):  # noqa: F811
    ran = wellkept_process("ui", "--no-open", status=1, env={marker: "1"})
    assert ran.out == "" and "agent's shell" in ran.err


def test_a_port_in_use_is_named(workspace, wellkept_process):  # noqa: F811
    with ui(workspace, "--no-open") as address:
        port = urlsplit(address).port
        assert f"port {port}" in wellkept_process("ui", "--no-open", "--port", port, status=1).err
