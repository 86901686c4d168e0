"""Chromium on the real `dsh web`. Nothing but loopback can be reached."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.dsh.harness import Harness
from tests.dsh.web import serving
from tests.web.serving import ui
from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Caller
from wellkept.service.memory import Memory

PATIENCE_MS = 30_000
ROUTE = "/api/wellkept/panel"
WIDE = {"width": 1280, "height": 860}
NARROW = {"width": 390, "height": 800}


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Install Chromium (Debian: apt-get install chromium)."
    offline = [
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=offline) as browser,
    ):
        yield browser


class Site:
    """A DSH home with one workspace, set up by `wellkept install dsh`."""

    def __init__(self, root, native_cache=None):
        self.home, self.folder = root / "user" / ".dsh", root / "shop"
        self.home.mkdir(parents=True)
        self.folder.mkdir()
        self.url, self.model = "", None  # while DSH runs
        self._native_cache = native_cache
        self._welcomed = False  # DSH shows its preview notice once
        with Harness(self.home, native_cache) as harness:
            subprocess.run(
                [sys.executable, "-m", "wellkept", "install", "dsh"],
                cwd=self.folder,
                env={**os.environ, **harness.env},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
            )

    def configure(self, settings):
        (self.home / "wellkept").mkdir(exist_ok=True)
        (self.home / "wellkept" / "config.yml").write_text(settings, encoding="utf-8")

    def owner(self):
        return Memory(self.home, workspace=self.folder, caller=Caller(kind="person", source="cli"))

    def propose(self, text):
        """A write by an agent that has nobody to ask."""
        with Memory(self.home, workspace=self.folder) as agent, suppress(WellkeptError):
            agent.add(text, track="agent")

    @contextmanager
    def running(self):
        plugin = Path(__file__).with_name("folder.mjs").as_uri()
        rows = [{"insert": [{"id": "folder", "name": plugin, "config": {"path": str(self.folder)}}]}]
        harness = Harness(self.home, self._native_cache)
        self.model = harness.model
        with harness, serving(harness, self.folder, rows=rows) as (self.url, _output):
            yield self

    @contextmanager
    def alone(self, browser, **options):
        """The page as `wellkept ui` serves it. A script error, or any request elsewhere, fails the visit."""
        with (
            ui(
                self.folder, "--no-open", env={"DSH_HOME": str(self.home), "HOME": str(self.home.parent)}
            ) as address,
            browser.new_context(**{"viewport": WIDE, **options}) as context,
        ):
            context.set_default_timeout(PATIENCE_MS)
            page, errors, origin = context.new_page(), [], address.partition("/?")[0]
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", lambda message: message.type == "error" and errors.append(message.text))
            page.on("request", lambda request: request.url.startswith(origin) or errors.append(request.url))
            page.goto(address)
            yield page
            assert not errors

    @contextmanager
    def visit(self, browser, **options):
        """A logged-in page, ready for a message. A script error on it fails the visit."""
        with browser.new_context(**{"viewport": WIDE, "locale": "en-US", **options}) as context:
            context.set_default_timeout(PATIENCE_MS)
            # A machine with only loopback counts as offline, and DSH would not connect.
            context.add_init_script("Object.defineProperty(navigator, 'onLine', {get: () => true})")
            page, errors = context.new_page(), []
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(self.url)
            if not self._welcomed:
                page.get_by_role("dialog").get_by_role("button").last.click()
                expect(page.get_by_role("dialog")).to_have_count(0)
                self._welcomed = True
            expect(composer(page)).to_be_editable()
            yield page
            assert not errors


def composer(page):
    return page.locator("[data-composer-seat] [contenteditable=true]")


def send(page, text):
    composer(page).fill(text)
    composer(page).press("Enter")


def open_tab(page):
    """The panel, in a session that has had a message."""
    page.get_by_role("tab", name=_("Memory"), exact=True).click()
    return page.locator(".wk-panel")


def sticking_out(panel):
    """The parts that reach beyond the page's right edge."""
    return panel.evaluate("""(panel) => [...panel.querySelectorAll('*')]
        .filter((part) => part.getBoundingClientRect().right > panel.getBoundingClientRect().right + 1)
        .map((part) => part.className || part.tagName)""")
