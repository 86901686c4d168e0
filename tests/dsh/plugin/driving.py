"""Drives a running DSH through probe.mjs."""

import json
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psutil
import pytest

from tests.dsh.web import serving
from tests.platforms import WINDOWS
from wellkept import Memory
from wellkept.hosts.dsh.demo.harness import stderr_of
from wellkept.model import Caller


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error.get("code")
        self.details = error.get("details")


def until(condition):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def owner(home, workspace):
    """The person's own view of the same memory, from another process than DSH's."""
    return Memory(home, caller=Caller(kind="person", workspace=str(workspace), source="cli", roams=True))


class Driver:
    def __init__(self, harness):
        self.harness = harness
        self.model = harness.model
        self.person = harness.person
        self.home = harness.home
        self._port_file = harness.home.parent / f"port-{uuid.uuid4().hex}"
        probe = Path(__file__).with_name("probe.mjs").as_uri()
        self.row = {"insert": [{"id": "probe", "name": probe, "config": {"portFile": str(self._port_file)}}]}

    def do(self, action, **arguments):
        port = until(lambda: self._port_file.exists() and self._port_file.read_text(encoding="ascii"))
        body = json.dumps(arguments).encode("ascii")
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{action}", body, 120) as response:
            reply = json.load(response)
        if "error" in reply:
            raise Refused(reply["error"])
        return reply.get("value")

    def refusal(self, action, **arguments):
        with pytest.raises(Refused) as refused:
            self.do(action, **arguments)
        return refused.value

    def panel(self, *, login=True, **query):
        """What the panel's route answers, to the logged-in page or to anyone else."""
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        if login:
            browser.open(self.url).close()
        try:
            response = browser.open(urljoin(self.url, "/api/wellkept/panel?" + urlencode(query)))
        except HTTPError as error:
            if error.status != 503:
                raise
            response = error
        with response:
            return json.load(response)

    def session(self, workspace, preset=None):
        """A new session, as the web page starts one. The preset is picked afterwards, as there."""
        id = self.do("create", cwd=str(workspace))
        if preset:
            self.do("pick", id=id, preset=preset)
        return id

    def say(self, id, text="Hello", *replies):
        """Run one turn to its end, and return the last request that the model got."""
        self.model.queue(*replies)
        self.do("send", id=id, text=text)
        self.do("idle", id=id)
        assert self.events(id, "turn/end")[-1]["reason"]["kind"] == "completed"
        return self.model.turns[-1]

    def use(self, id, tool_call):
        """What the model reads after making one call."""
        [(text, _is_error)] = self.say(id, "Go on", tool_call).tool_results
        return text

    def prompt(self, workspace, preset=None):
        return self.say(self.session(workspace, preset)).system

    def events(self, id, type):
        return [event["data"] for event in self.do("events", id=id) if event["type"] == type]

    def command(self, id, line, answers=()):
        return self.do("command", id=id, line=line, answers=answers)

    def bridges(self):
        """The bridge processes of this DSH, which this test started."""
        found = []
        for process in psutil.Process().children(recursive=True):
            try:
                ours = "bridge" in process.cmdline()
                if ours and process.parent().environ().get("DEEPSEEK_BASE_URL") == self.model.url:
                    # On Windows a virtual environment's Python only starts the real one.
                    inner = (child for child in process.children() if child.name() == process.name())
                    found.append(next(inner, process) if WINDOWS else process)
            except psutil.NoSuchProcess:
                continue
        return found


@contextmanager
def web(harness, folder, *, rows=(), env=None):
    driver = Driver(harness)
    with serving(harness, folder, rows=[driver.row, *rows], env=env) as (driver.url, output):
        driver.told = lambda: "".join(output)
        yield driver


@contextmanager
def sdk(harness, workspace, *, rows=(), config=None, **options):
    driver = Driver(harness)
    settings = [{"id": "wellkept", "config": config}] if config else []
    with harness.sdk(workspace, rows=[driver.row, *settings, *rows], **options) as driver.dsh:
        driver.told = lambda: stderr_of(driver.dsh)
        yield driver
