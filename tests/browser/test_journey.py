"""A person's day in `dsh web`, and the days on which memory is off or broken."""

import json
import os
import re
import shutil
import signal
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.driving import ROUTE, composer, open_tab, send
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.locales import _, speaking

pytestmark = pytest.mark.browser

FACT = "Use pnpm here, never npm."
QUEUED = "The staging database is called heron."
LAUNCHER = """
import os, pathlib, runpy
pathlib.Path(__file__).with_name("pid").write_text(str(os.getpid()), encoding="utf-8")
runpy.run_module("wellkept", run_name="__main__")
"""


def test_approve_see_it_start_anew_and_review_the_inbox(new_site, browser):
    with new_site.running() as site, site.visit(browser) as page:
        site.model.queue(call("memory", action="add", track="agent", scope="workspace", text=FACT), "Noted.")
        send(page, "Remember our package manager.")
        allow = page.get_by_role("button", name="Allow once")
        expect(allow).to_be_visible()
        page.reload()  # the question outlasts it, and the tab must come back beside the card
        expect(page.locator("[data-composer-seat]")).to_contain_text(FACT)
        panel = open_tab(page)
        panel.get_by_role("tab", name="Entries").click()
        expect(panel).to_contain_text("Nothing is remembered here yet.")

        allow.click()
        expect(panel.locator(".wk-row")).to_contain_text([FACT])
        expect(panel.get_by_role("progressbar", name="about the work · this workspace")).to_have_attribute(
            "value", str(len(FACT))
        )
        panel.get_by_role("tab", name="Snapshot").click()
        expect(panel).to_contain_text(re.compile("The exact text|snapshot is empty"))
        expect(panel.get_by_role("tabpanel")).not_to_contain_text(FACT)

        page.get_by_role("button", name="New session").last.click()
        expect(page.get_by_role("tab", name="Chat")).to_have_count(0)
        site.model.queue("You use pnpm.")
        send(page, "What do we install with?")
        expect(page.get_by_text("You use pnpm.")).to_be_visible()
        first, second = site.model.turns[0], site.model.turns[-1]
        assert first.session_id != second.session_id
        assert FACT not in first.system
        panel = open_tab(page)
        panel.get_by_role("tab", name="Snapshot").click()
        given = panel.locator(".wk-snapshot").text_content()
        assert FACT in given
        assert given in second.system

        site.propose(QUEUED)
        panel.get_by_role("tab", name="Inbox (1)").click()
        expect(panel.locator(".wk-item [data-kind=added]")).to_have_text([f"+ {QUEUED}"])
        send(page, "/memory review")
        card = page.locator("[data-composer-seat]")
        expect(card).to_contain_text(QUEUED)
        card.get_by_role("radio", name="Approve", exact=True).click()
        card.get_by_role("button", name="Submit").click()
        expect(panel).to_contain_text("Nothing is waiting.")
        panel.get_by_role("tab", name="Entries").click()
        expect(panel.locator(".wk-row")).to_contain_text([QUEUED, FACT])


def test_an_old_session_keeps_its_workspace_and_snapshot_after_a_restart(new_site, browser):
    with new_site.owner() as memory:
        memory.add(FACT)
    with new_site.running() as site, site.visit(browser) as page:
        send(page, "Hello")
        expect(page.get_by_role("button", name="Good response")).to_be_attached()
    with new_site.owner() as memory:
        memory.add(QUEUED)
    with new_site.running() as site, site.visit(browser) as page:
        page.get_by_role("treeitem", name=re.compile(f"Hello|{site.model.title}")).click()
        panel = open_tab(page)
        expect(panel.locator(".wk-row")).to_contain_text([QUEUED, FACT])
        panel.get_by_role("tab", name="Snapshot").click()
        expect(panel.get_by_role("tabpanel")).to_contain_text(FACT)
        expect(panel.get_by_role("tabpanel")).not_to_contain_text(QUEUED)


def test_the_start_page_tells_what_waits_in_the_set_language(new_site, browser):
    new_site.configure("language: zh\n")
    old = new_site.home / "memory-vault" / "global" / "old.md"
    old.parent.mkdir(parents=True)
    old.write_text("回答要简短\n", encoding="utf-8")
    for text in ("部署前先跑测试", "端口是 9090", "日志保留三十天"):
        new_site.propose(text)
    with speaking("zh"), new_site.running() as site, site.visit(browser, locale="zh-CN") as page:
        dock = page.locator(".wk-dock")
        waiting = _("Memory changes waiting for your approval: {count}.").format(count=3)
        expect(dock.get_by_text(waiting)).to_be_in_viewport(ratio=1)
        expect(dock.locator("[data-tone=warning]")).to_have_count(1)  # the notice that old.md was taken in
        dock.get_by_role("button", name=_("Show")).click()
        dialog = page.get_by_role("dialog", name=_("Memory"))
        expect(dialog.locator(".wk-panel")).to_have_attribute("lang", "zh")
        expect(dialog.locator("[data-kind=added]")).to_have_count(3)
        page.keyboard.press("Escape")
        page.get_by_role("button", name=_("Memory"), exact=True).click()
        dialog.get_by_role("tab", name=_("Entries")).click()
        expect(dialog.locator(".wk-row")).to_contain_text(["回答要简短"])


def test_a_bridge_that_cannot_start_or_dies_is_said_and_recovery_needs_no_reload(new_site, browser, tmp_path):
    [record] = (new_site.home / "profiles").glob("node_modules/wellkept/runtime.json")
    launcher, pid = tmp_path / "launch.py", tmp_path / "pid"
    record.write_text(json.dumps({"command": [sys.executable, str(launcher), "bridge"]}), encoding="utf-8")
    with new_site.running() as site, site.visit(browser) as page:
        expect(page.locator(".wk-dock").get_by_role("alert")).to_contain_text("wellkept doctor")
        site.model.queue("Still here.")
        send(page, "Hello")
        expect(page.get_by_text("Still here.")).to_be_visible()
        page.get_by_role("tab", name="wellkept").click()
        expect(page.locator(".wk-tab").get_by_role("alert")).to_contain_text("wellkept doctor")

        launcher.write_text(LAUNCHER, encoding="utf-8")
        panel = open_tab(page)
        expect(panel).to_contain_text("Nothing is remembered here yet.")

        os.kill(int(pid.read_text(encoding="utf-8")), signal.SIGTERM)
        expect(panel.get_by_text("SIGTERM")).to_be_visible()
        with site.owner() as memory:
            memory.add(FACT)
        expect(panel.locator(".wk-row")).to_contain_text([FACT])


def test_a_missing_vault_is_said(new_site, browser):
    with new_site.owner() as memory:
        memory.add(FACT)
    shutil.move(memory.vault, new_site.folder / "elsewhere")
    with new_site.running() as site, site.visit(browser) as page:
        expect(page.locator(".wk-dock").get_by_role("alert")).to_contain_text(str(memory.vault))


def test_switched_off_it_shows_nothing(new_site, browser):
    new_site.configure("enabled: false\n")
    with new_site.running() as site, site.visit(browser) as page:
        with page.expect_response(lambda response: ROUTE in response.url) as asked:
            page.reload()
        assert asked.value.status == 404
        send(page, "Hello")
        expect(page.get_by_role("tab")).to_have_text(["Chat", "Trajectory"])
        expect(composer(page)).to_be_visible()
        expect(page.locator(".wk-dock")).to_have_count(0)
