"""Deciding in a browser, in DSH and alone."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.driving import NARROW, WIDE, composer, open_tab, send, sticking_out
from wellkept.hosts.dsh.demo.scripted import call
from wellkept.locales import _, speaking
from wellkept.model import Caller, Draft
from wellkept.rules.operations import Add, Forget, Seed, Update

pytestmark = pytest.mark.browser

NOTE = "\n".join(f"Step {number} waits for the smoke tests." for number in range(40))


def propose(site, *operations):
    with site.owner() as memory:
        agent = memory.acting_as(Caller(workspace=str(site.folder), source="mcp", host="codex"))
        for operation in operations:
            agent.submit(operation)


def fact(text):
    return Add(Draft(text=text, pinned=True))


def stored(site):
    with site.owner() as memory:
        return sorted(entry.text for entry in memory.list().entries)


@contextmanager
def inbox(site, browser, where, **options):
    """Yields the page and the panel, and how many clicks it took to get to the inbox."""
    if where == "alone":
        with site.alone(browser, **options) as page:
            yield page, page.locator(".wk-panel"), 0
    else:
        with site.running(), site.visit(browser, **options) as page:
            page.locator(".wk-dock").get_by_role("button", name=_("Show")).click()
            yield page, page.locator(".wk-panel"), 1


@pytest.mark.parametrize(
    ("where", "language", "theme", "viewport"),
    [
        ("alone", "en", "light", WIDE),
        ("alone", "zh", "dark", NARROW),
        ("dsh", "zh", "light", WIDE),
        ("dsh", "en", "dark", NARROW),
    ],
)
def test_forty_mixed_proposals_are_settled_in_fifteen_clicks(
    new_site, browser, where, language, theme, viewport
):
    new_site.configure(f"language: {language}\n")
    with new_site.owner() as memory:
        note, old = memory.save("Release", NOTE), memory.add("Uses yarn")
    names = [chr(0x4E00 + 97 * number) * 3 + (" unwanted" if number < 10 else "") for number in range(38)]
    propose(
        new_site,
        Update(note.id, text=NOTE.replace("30 waits", "30 runs")),
        Forget(old.id),
        *map(fact, names[:5] + names[10:25]),
        *(Add(Draft(title=name, text=f"{name}\nSecond line")) for name in names[5:9] + names[25:35]),
        Seed(tuple(Draft(text=name, pinned=True) for name in names[9:10] + names[35:])),
    )
    options = {"viewport": viewport, "color_scheme": theme}
    with speaking(language), inbox(new_site, browser, where, **options) as (_page, panel, clicks):
        rows = panel.locator(".wk-item")
        expect(rows).to_have_count(40)
        expect(rows.first.locator("[data-style=added-word]")).to_be_in_viewport(ratio=1)
        brightness = r"2\d\d" if theme == "dark" else r"\d\d?"
        expect(rows.first).to_have_css("color", re.compile(rf"rgb\({brightness},"))
        unwanted = [row.get_by_role("checkbox") for row in rows.filter(has_text="unwanted").all()]
        settle = panel.get_by_role(
            "button", name=_("Approve {count}, dismiss the other {rest}").format(count=30, rest=10)
        )
        for target in (panel.get_by_label(_("Tick all")), *unwanted):
            target.click()
        expect(settle).to_be_in_viewport(ratio=1)
        assert sticking_out(panel) == []
        settle.click()
        assert clicks + 1 + len(unwanted) + 1 <= 15
        expect(panel.get_by_text(_("Nothing is waiting."))).to_be_in_viewport()
        kept = stored(new_site)
        assert (len(kept), "unwanted" in str(kept), "30 runs" in str(kept)) == (29, False, True)

        undo = panel.get_by_role("button", name=_("Undo"), exact=True)
        expect(undo).to_be_in_viewport(ratio=1)
        undo.click()
        expect(rows).to_have_count(40)
        assert stored(new_site) == [NOTE, "Uses yarn"]


@pytest.mark.parametrize("where", ["alone", "dsh"])
def test_the_keyboard_alone_decides_edits_and_undoes(new_site, browser, where):
    propose(
        new_site, *map(fact, ("Likes tea", "Builds with make", "Deploys on Tuesdays", "Port 8080", "Uses uv"))
    )
    with inbox(new_site, browser, where) as (page, panel, _clicks):
        rows = panel.locator(".wk-item")
        rows.first.focus()
        for keys, left in ((["a"], 4), (["d"], 3), (["u"], 4), (["Home", " ", "j", " ", "a"], 2)):
            for key in keys:
                page.keyboard.press(key)
            expect(rows).to_have_count(left)
            expect(panel.locator(".wk-item:focus")).to_have_count(1)
        rows.filter(has_text="8080").focus()
        page.keyboard.press("e")
        text = panel.get_by_role("textbox", name="Text", exact=True)
        expect(text).to_have_value("Port 8080")
        text.fill("x" * 2000)
        for key in ("Escape", "Control+Enter"):
            page.keyboard.press(key)
        expect(panel.get_by_role("dialog").get_by_role("alert")).to_be_in_viewport(ratio=1)
        expect(text).to_have_value("x" * 2000)
        text.fill("Port 9090")
        page.keyboard.press("Control+Enter")
        expect(rows).to_have_count(1)
        assert len(stored(new_site)) == 4 and "Port 9090" in stored(new_site)


def test_what_comes_or_goes_meanwhile_is_not_decided_unseen(new_site, browser):
    propose(new_site, *map(fact, ("Likes tea", "Builds with make", "Port 8080", "Uses uv")))
    with new_site.alone(browser) as page, new_site.owner() as memory:
        rows = page.locator(".wk-item")
        rows.first.focus()
        memory.dismiss(memory.inbox()[0].id)
        expect(rows).to_have_count(3)
        page.keyboard.press("a")
        rows.first.get_by_role("checkbox").click()
        propose(new_site, fact("Never force-push"))
        expect(page.get_by_text("left waiting: 1")).to_be_in_viewport()
        page.get_by_role("button", name="Approve 1, dismiss the other 2").click()
        expect(rows).to_contain_text(["Never force-push"])
        expect(rows).to_have_count(1)
        assert stored(new_site) == ["Builds with make"]
        page.keyboard.press("u")
        expect(rows).to_have_count(4)


def test_keys_typed_before_a_form_has_loaded_reach_it_and_decide_nothing(new_site, browser):
    propose(new_site, fact("Likes tea"), fact("Builds with make"))
    with new_site.alone(browser) as page:
        held = []
        page.route(re.compile("view=form"), lambda route: held.append(route))
        page.locator(".wk-item").first.focus()
        with page.expect_request(re.compile("view=form")):
            page.keyboard.press("e")
        page.keyboard.type(" and dates")
        held[0].continue_()
        expect(page.get_by_role("dialog").locator("textarea")).to_have_value("Likes tea and dates")
        page.keyboard.type(" daily")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".wk-item")).to_contain_text(["Builds with make"])
        expect(page.locator(".wk-item")).to_have_count(1)
    assert stored(new_site) == ["Likes tea and dates daily"]


def test_a_double_click_decides_one_row(new_site, browser):
    propose(new_site, fact("Likes tea"), fact("Builds with make"))
    with new_site.alone(browser) as page:
        page.locator(".wk-item").first.get_by_role("button", name="Approve").dblclick(delay=200)
        expect(page.locator(".wk-item")).to_have_count(1)
        assert stored(new_site) == ["Likes tea"]


def test_alone_it_switches_workspaces_adds_and_keeps_its_state(new_site, browser, other_workspace):
    with new_site.owner() as memory:
        memory.save("Release", f"# Steps\n\n{NOTE}\n\n```sh\nmake quokka\n```", tags=["shipping"])
        memory.acting_as(Caller(workspace=str(other_workspace))).submit(fact("From the blog"))
    with new_site.alone(browser) as page:
        page.get_by_role("searchbox").fill("shipping")
        expect(page.locator(".wk-row .wk-about mark")).to_be_in_viewport()
        page.get_by_role("searchbox").fill("quokka")
        page.get_by_role("combobox", name="Kind").select_option("note")
        page.locator(".wk-row").click()
        hit = page.locator(".wk-text pre mark")
        expect(hit).to_be_in_viewport(ratio=1)
        expect(hit).to_have_css("font-family", re.compile("monospace"))
        for section in ("Audit", "Entries"):
            page.get_by_role("tab", name=section).click()
        expect(hit).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("combobox", name="Kind")).to_have_value("note")

        page.get_by_role("combobox", name="Workspace", exact=True).select_option(other_workspace.as_posix())
        page.reload()
        page.locator(".wk-item", has_text="From the blog").get_by_role("button", name="Approve").click()
        page.get_by_role("tab", name="Entries").click()
        page.get_by_role("button", name="Add…").click()
        expect(page.get_by_role("dialog").locator("textarea")).to_be_focused()
        page.keyboard.type("postgres://app:" + "s3cr3tPw@db/x")
        page.get_by_role("button", name="Save").click()
        page.get_by_label("It is not a secret").check()
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".wk-row")).to_contain_text(["postgres", "From the blog"])
    assert len(stored(new_site)) == 1


def test_chosen_entries_are_shared_after_a_preview(new_site, browser):
    with new_site.owner() as memory:
        memory.seed(Draft(text=text, pinned=True) for text in ("Use pnpm.", "Tag from main.", "Likes tea"))
    with new_site.alone(browser) as page:
        page.get_by_role("button", name="Share…").click()
        for text in ("Use pnpm.", "Tag from main."):
            page.get_by_role("dialog").get_by_label(text).check()
        page.get_by_role("button", name="Preview").click()
        expect(page.get_by_role("dialog").get_by_text("+ - Use pnpm.")).to_be_in_viewport()
        page.get_by_role("button", name="Write the file").click()
        expect(page.get_by_text("2 added")).to_be_in_viewport()
    assert re.findall("pnpm|main|tea", (new_site.folder / "AGENTS.md").read_text(encoding="utf-8")) == [
        "main",
        "pnpm",
    ]


def test_a_cited_files_mark_follows_the_file(new_site, browser):
    script = new_site.folder / "run.sh"
    script.touch()
    with new_site.owner() as memory:
        memory.add("Start with ./run.sh")
    with new_site.alone(browser) as page:
        expect(page.locator(".wk-row")).to_be_visible()
        script.unlink()
        expect(page.get_by_text("cites a missing file")).to_be_in_viewport()
        script.touch()
        expect(page.get_by_text("cites a missing file")).to_have_count(0)


def test_dshs_card_leads_with_the_change_and_hides_no_text_above_its_buttons(new_site, browser):
    with new_site.owner() as memory:
        note = memory.save("Release", NOTE)
    with new_site.running() as site, site.visit(browser) as page:
        site.model.queue(
            call("memory_save", id=note.id, title="Release", body=NOTE.replace("30 waits", "30 runs")),
            call("memory_save", title="Other", body="A line\n" * 60 + "The last line"),
            call("memory", action="add", text="x" * 2001),
            "All saved!",
        )
        send(page, "Hello")
        card, allow = page.locator(".wk-question"), page.get_by_role("button", name="Allow once")
        expect(card.get_by_text("+ Step 30 runs")).to_be_in_viewport(ratio=1)
        expect(card).not_to_contain_text("Step 29")
        expect(allow).to_be_in_viewport(ratio=1)
        allow.click()

        expect(card.get_by_text("Read to the end")).to_be_in_viewport()
        expect(card).to_contain_text("The last line")
        expect(allow).not_to_be_in_viewport()
        allow.scroll_into_view_if_needed()
        expect(card.get_by_text("The last line")).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="Decide later").click()

        dock = page.locator(".wk-dock")
        for told in ("waiting for your approval: 1", "was not stored: there is no room for more facts"):
            expect(dock.get_by_text(told)).to_be_in_viewport(ratio=1)
        panel = open_tab(page)
        panel.get_by_role("tab", name="Audit").click()
        expect(panel.get_by_text(f"in «{site.model.title}» · decided by you")).to_be_in_viewport()


def test_memory_answers_on_the_start_page_and_its_cards_keep_what_is_typed(new_site, browser):
    propose(new_site, fact("Likes tea"))
    with new_site.running() as site, site.visit(browser, viewport=NARROW) as page:
        answer = page.locator(".wk-answer")
        send(page, "/memory add " + "x" * 2001)
        expect(answer).to_contain_text("unpin and save.")
        expect(answer).to_be_in_viewport(ratio=1)
        send(page, "/memory budgets")
        expect(answer.get_by_text("about the work · this workspace")).to_be_in_viewport()

        send(page, "/memory review")
        seat = page.locator("[data-composer-seat]")
        seat.get_by_role("radio", name="Edit, then approve").click()
        seat.get_by_role("button", name="Submit").click()
        text = page.locator(".wk-question textarea")
        expect(text).to_have_value("Likes tea")
        text.fill("Likes green tea")
        page.locator(".wk-question").get_by_role("button", name="Approve").click()
        expect(answer.get_by_text("Approved: 1.")).to_be_in_viewport()
        expect(composer(page)).to_be_visible()
    assert stored(new_site) == ["Likes green tea"]
