"""Times the Memory page in Chromium on the real `dsh web`: python -m benchmarks.panel --help

The clock runs in the page, from the click or keystroke until the rows have been drawn.
"""

import argparse
import json
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect

from benchmarks.corpus import Corpus
from tests.browser.driving import Site, chromium, send
from wellkept import Caller
from wellkept.rules.operations import Add

TARGETS_MS = {"first_page_ms": 300, "search_ms": 100, "inbox_ms": 300, "decision_ms": 100}  # at 10,000 notes
ROUNDS = 7
WAITING = 100  # more than the inbox shows at once

ENTRIES, INBOX = ".wk-results .wk-scroll", ".wk-inbox .wk-scroll"

_CLOCK = """([trigger, list]) => {
  window.elapsed = 0
  document.addEventListener(trigger, ({ timeStamp }) => {
    let asked = false
    const watcher = new MutationObserver(() => {
      const busy = document.querySelector(list)?.ariaBusy
      asked ||= busy === 'true'
      if (!asked || busy !== 'false') return
      watcher.disconnect()
      requestAnimationFrame(() => setTimeout(() => (window.elapsed = performance.now() - timeStamp)))
    })
    watcher.observe(document.body, { subtree: true, childList: true, attributes: true })
  }, { once: true, capture: true })
}"""


def measure(notes: int = 10_000, language: str = "en") -> dict[str, float]:
    """Milliseconds, with default settings. A `cold` figure is the very first, and the others are medians."""
    corpus = Corpus(language)
    with TemporaryDirectory() as root:
        site = Site(Path(root))
        with site.owner() as memory:
            memory.seed(corpus.notes(notes))
            memory.search("index")  # builds the index, which a store in daily use has
        with site.running(), chromium() as browser, site.visit(browser) as page:
            send(page, "Hello")
            expect(page.get_by_role("button", name="Good response")).to_be_attached()
            openings, keystrokes = _openings(page), _keystrokes(page, corpus)
            with site.owner() as memory:
                agent = memory.acting_as(Caller(workspace=str(site.folder)))
                for _proposal in range(WAITING):
                    agent.submit(Add(corpus.note()))
            views, decisions = _inbox_views(page), _decisions(page)
    return {
        "notes": notes,
        "first_page_cold_ms": round(openings[0]),
        "first_page_ms": round(median(openings)),
        "search_ms": round(median(keystrokes)),
        "search_slowest_ms": round(max(keystrokes)),
        "inbox_cold_ms": round(views[0]),
        "inbox_ms": round(median(views)),
        "decision_ms": round(median(decisions)),
    }


def _openings(page: Page) -> list[float]:
    tabs, samples = page.locator("[data-conversation-tabs] button"), []
    for _round in range(ROUNDS):
        tabs.first.click()
        samples.append(_time(page, "click", ENTRIES, tabs.last.click))
        expect(page.locator(".wk-row").first).to_be_visible()
    return samples


def _keystrokes(page: Page, corpus: Corpus) -> list[float]:
    box, samples = page.locator(".wk-search"), []
    for _query in range(3):
        box.focus()
        box.select_text()
        for key in f"{corpus.word()} {corpus.word()}":
            samples.append(_time(page, "input", ENTRIES, partial(page.keyboard.type, key)))
    return samples


def _inbox_views(page: Page) -> list[float]:
    """Coming back from the dismissed proposals loads the inbox afresh, as its first opening does."""
    samples = [_time(page, "click", INBOX, page.locator(".wk-top [data-key=inbox]").click)]
    choice = page.locator(".wk-inbox select")
    for _round in range(ROUNDS - 1):
        choice.select_option("dismissed")
        expect(page.locator(".wk-item")).to_have_count(0)
        samples.append(_time(page, "change", INBOX, partial(choice.select_option, "")))
    return samples


def _decisions(page: Page) -> list[float]:
    row, samples = page.locator(".wk-item").first, []
    for _round in range(ROUNDS):
        key = row.get_attribute("data-key")
        samples.append(_time(page, "keydown", INBOX, partial(row.press, "a")))
        expect(row).not_to_have_attribute("data-key", key)
    return samples


def _time(page: Page, trigger: str, rows: str, act) -> float:
    page.wait_for_timeout(150)  # a typist's pace
    page.evaluate(_CLOCK, [trigger, rows])
    act()
    return page.wait_for_function("window.elapsed", polling=50).json_value()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition(":")[0])
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--languages", nargs="+", choices=["en", "zh"], default=["en", "zh"])
    options = parser.parse_args()
    measured = {language: measure(options.notes, language) for language in options.languages}
    print(json.dumps({**measured, "targets": TARGETS_MS}, indent=2))
