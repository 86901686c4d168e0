"""Using the panel. The tests share one DSH, and each finds its own entries by search."""

import re
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.driving import NARROW, ROUTE, WIDE, Site, open_tab, send, sticking_out

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def site(tmp_path_factory, native_cache):
    site = Site(tmp_path_factory.mktemp("site"), native_cache)
    site.configure("panelEntriesLimit: 5\npanelAuditLimit: 3\n")
    with site.owner() as memory:
        for number in range(7):
            memory.save(f"Runbook {number}", f"Restart worker {number}.", tags=["ops"])
        memory.add("Prefers short answers.", scope="user-global")
        memory.save("支付回调", "🎉🎉 𠮷 部署前先跑测试。" + "x" * 300)
    with site.running():
        yield site


@pytest.fixture(scope="module")
def page(site, browser):
    with site.visit(browser, viewport=WIDE) as page:
        send(page, "Hello")
        yield page


@pytest.fixture
def panel(page):
    page.set_viewport_size(WIDE)
    page.reload()
    return open_tab(page)


def titles(panel):
    return panel.locator(".wk-row > .wk-title")


def test_filters_and_pages(panel):
    panel.get_by_role("combobox", name="Tag").select_option("ops")
    expect(titles(panel)).to_have_text([f"Runbook {number}" for number in (6, 5, 4, 3, 2)])
    expect(panel).to_contain_text("1–5 of 7")
    panel.get_by_role("button", name="Next").click()
    expect(titles(panel)).to_have_text(["Runbook 1", "Runbook 0"])
    panel.get_by_role("combobox", name="Applies to").select_option(label="every workspace")
    expect(panel).to_contain_text("Nothing matches.")
    panel.get_by_role("button", name="Clear search and filters").click()
    panel.get_by_role("combobox", name="Subject").select_option(label="about the user")
    expect(titles(panel)).to_have_text(["Prefers short answers."])

    panel.get_by_role("tab", name="Audit").click()
    expect(panel.locator(".wk-card")).to_have_count(3)
    panel.get_by_role("button", name="Next").click()
    expect(panel).to_contain_text("4–6")


def test_typing_marks_the_hit_even_after_emoji_and_is_no_recall(site, panel):
    panel.get_by_role("searchbox").press_sequentially("测试")
    expect(panel.locator(".wk-row mark")).to_have_text(["测试"])
    panel.locator(".wk-row").click()
    expect(panel.locator(".wk-text mark")).to_have_text(["测试"])
    with site.owner() as memory:
        assert {entry.recall_count for entry in memory.list().entries} == {0}


def test_an_open_entry_follows_writes_and_outside_edits(site, page, panel):
    with site.owner() as memory:
        note = memory.save("Quokka port", "The port is 8080.")
        panel.get_by_role("searchbox").fill("quokka")
        panel.get_by_role("button", name="Quokka port").click()
        entry = panel.locator(".wk-entry")
        expect(entry).to_contain_text("Version 1")
        file = memory.vault / memory.update(note.id, body="The port is 9090.").path
        expect(entry.locator("[data-style=removed-word]")).to_have_text(["8080"])
        expect(entry.locator("[data-style=added-word]")).to_have_text(["9090"])

        file.write_text(file.read_text(encoding="utf-8").replace("9090", "7070"), encoding="utf-8")
        expect(entry.locator(".wk-text")).to_have_text("The port is 7070.")
        expect(panel.locator(".wk-row")).to_contain_text(["edited outside"])
        memory.dismiss(memory.inbox()[0].id)
        expect(entry.locator(".wk-text")).to_have_text("The port is 9090.")

    broken = file.with_name("broken.md")
    broken.write_text("---\ntitle: [\n---\nText\n", encoding="utf-8")
    expect(panel.locator(".wk-banner .wk-line")).to_contain_text("broken.md:")
    panel.locator(".wk-banner .wk-line").get_by_role("button", name="Hide").click()
    expect(panel.locator(".wk-banner .wk-line")).to_have_count(0)
    broken.unlink()


def test_the_keyboard_alone_searches_reads_and_changes_section(page, panel):
    panel.get_by_role("tab", name="Entries").focus()
    page.keyboard.press("Tab")
    expect(panel.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("runbook")
    expect(panel.locator(".wk-results [aria-busy=false] mark")).to_have_text(["Runbook"] * 5)
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(panel.get_by_role("heading", level=2)).to_have_text(titles(panel).nth(1).text_content())
    expect(panel.locator(".wk-entry")).to_be_focused()
    page.keyboard.press("Escape")
    expect(panel.locator(".wk-row").nth(1)).to_be_focused()
    page.keyboard.press("Tab")
    expect(panel.get_by_role("button", name="Previous")).to_be_focused()
    panel.get_by_role("tab", name="Entries").press("End")
    expect(panel.get_by_role("tabpanel", name="Audit")).to_be_visible()


def test_at_390_px_nothing_sticks_out(page, panel):
    page.set_viewport_size(NARROW)
    panel.get_by_role("searchbox").fill("支付")
    expect(titles(panel)).to_have_text(["支付回调"])
    assert sticking_out(panel) == []
    panel.locator(".wk-row").click()
    expect(panel.get_by_role("heading", name="支付回调")).to_be_in_viewport()
    assert sticking_out(panel) == []
    panel.get_by_role("button", name="Back").click()
    expect(panel.locator(".wk-row")).to_be_focused()


def test_colours_follow_the_theme(page, panel):
    for scheme, brightness in (("dark", r"2\d\d"), ("light", r"\d\d?")):
        page.emulate_media(color_scheme=scheme)
        expect(titles(panel).first).to_have_css("color", re.compile(rf"rgb\({brightness},"))


def test_markup_stays_text_and_no_image_loads(site, page, panel):
    fetched = []

    class Images(BaseHTTPRequestHandler):
        def do_GET(self):
            fetched.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Images) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        markup = (
            f'<img src="{origin}/a" onerror="window.ran=1"> ![b]({origin}/b) <script>window.ran=1</script>'
        )
        with site.owner() as memory:
            note = memory.save("<b>Zebra</b>", markup + "\u202e")
            site.propose("Also " + markup)
            panel.get_by_role("searchbox").fill("zebra")
            panel.get_by_role("button", name="<b>Zebra</b>").click()
            expect(panel.locator(".wk-text")).to_have_text(markup + "<U+202E>")
            expect(panel.locator("img, script, b, a")).to_have_count(0)
            for section in ("Inbox (1)", "Audit"):
                panel.get_by_role("tab", name=section).click()
                expect(panel.get_by_role("tabpanel", name=section)).to_contain_text(markup)
                expect(panel.locator("img, script, b, a")).to_have_count(0)
            memory.dismiss(memory.inbox()[0].id)
            memory.forget(note.id)
        # The page can reach the server, so silence means that nothing asked.
        page.evaluate("(url) => fetch(url, {mode: 'no-cors'})", f"{origin}/control")
        server.shutdown()
    assert fetched == ["/control"]
    assert page.evaluate("window.ran") is None


def test_the_route_needs_the_login(site, page):
    address, path = urlsplit(site.url), f"{ROUTE}?view=entries"
    with closing(HTTPConnection(address.hostname, address.port)) as connection:
        connection.request("GET", path)
        refused = connection.getresponse()
        assert refused.status == 401
        assert b"short answers" not in refused.read()
        connection.request("POST", ROUTE, '{"do": "add", "text": "Planted"}')
        assert connection.getresponse().status == 401
    assert "short answers" in page.evaluate("async (path) => (await fetch(path)).text()", path)
