"""Times the Memory page in Chromium on the real `dsh web`: python -m benchmarks.panel [--notes N]

Both clocks run in the page, from the click or keystroke until the rows have been drawn:
a whole page on opening, and the first screenful for each keystroke.
"""

import argparse
import json
import random
from itertools import accumulate
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from tests.browser.driving import Site, chromium, send
from wellkept.model import Draft

TARGETS_MS = {"first_page_ms": 300, "search_ms": 100}  # at 10,000 notes
OPENINGS = 7
SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]

_CLOCK = """(trigger) => {
  window.elapsed = new Promise((resolve) => document.addEventListener(trigger, ({ timeStamp }) => {
    let asked = false
    const watcher = new MutationObserver(() => {
      asked ||= Boolean(document.querySelector('.wk-results [aria-busy=true]'))
      if (!asked || !document.querySelector('.wk-results [aria-busy=false] .wk-row')) return
      watcher.disconnect()
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)))
    })
    watcher.observe(document.body, { subtree: true, childList: true, attributes: true })
  }, { once: true, capture: true }))
}"""


def measure(notes: int = 10_000) -> dict[str, float]:
    """Milliseconds to the first page and to each keystroke's results, with default settings."""
    chance = random.Random(1)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _word in range(20_000)]
    # The commonest words, whose every prefix fills a page, and some rarer ones.
    queries = [f"{words[0]} {words[5]}", f"{words[40]} {words[300]}", words[2]]
    with TemporaryDirectory() as root:
        site = Site(Path(root))
        with site.owner() as memory:
            memory.seed(_drafts(notes, words, chance))
            memory.search(words[0])  # builds the index, which a store in daily use has
        with site.running(), chromium() as browser, site.visit(browser) as page:
            send(page, "Hello")
            expect(page.get_by_role("button", name="Good response")).to_be_attached()
            tabs = page.locator("[data-conversation-tabs] button")
            openings = []
            for _opening in range(OPENINGS):
                tabs.first.click()
                openings.append(_time(page, "click", tabs.last.click))
            box, keystrokes = page.locator(".wk-search"), []
            for query in queries:
                box.focus()
                box.select_text()
                keystrokes += [
                    _time(page, "keydown", lambda key=key: page.keyboard.press(key)) for key in query
                ]
    return {
        "notes": notes,
        "first_page_cold_ms": round(openings[0]),
        "first_page_ms": round(median(openings)),
        "search_ms": round(median(keystrokes)),
        "search_slowest_ms": round(max(keystrokes)),
    }


def _drafts(count, words, chance):
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))  # Zipf's law, as in real text

    def text(length):
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    return [Draft(title=text(5), text=text(80), tags=(f"topic-{number % 40}",)) for number in range(count)]


def _time(page, trigger, act):
    page.wait_for_timeout(150)  # a typist's pace
    page.evaluate(_CLOCK, trigger)
    act()
    return page.evaluate("window.elapsed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--notes", type=int, default=10_000)
    print(json.dumps({**measure(parser.parse_args().notes), "targets": TARGETS_MS}, indent=2))
