"""The plugin from `dsh plugin add URL`, as the browser shows it."""

import os

import pytest
from playwright.sync_api import expect

from tests.browser.driving import open_tab, send
from tests.dsh.test_plugin_add import WITH_WELLKEPT, plugin_add, url  # noqa: F401

pytestmark = [pytest.mark.browser, pytest.mark.node]


def test_the_page_says_how_to_get_python_and_then_works(new_site, browser, url, monkeypatch):  # noqa: F811
    monkeypatch.setenv("DSH_HOME", str(new_site.home))
    plugin_add(url, "web")
    monkeypatch.setenv("PATH", os.defpath)
    with new_site.running() as site, site.visit(browser) as page:
        expect(page.locator(".wk-dock").get_by_role("alert")).to_contain_text(
            f"uv tool install --reinstall {url}"
        )
    monkeypatch.setenv("PATH", WITH_WELLKEPT)
    with new_site.running() as site, site.visit(browser) as page:
        send(page, "Hello")
        expect(open_tab(page)).to_contain_text("Nothing is remembered here yet.")
