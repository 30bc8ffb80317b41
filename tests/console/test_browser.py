"""From the first run of `preflight serve` to a downloaded report, in a real browser."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from preflight.engines.registry import find_rule
from preflight.engines.web.browser import find_browser
from tests.console.people import COOKIE, PASSWORD
from tests.harness.web import page as markup

expect.set_options(timeout=60_000)


class Pointer:
    def __init__(self, page):
        self.page = page

    def press(self, role, name):
        self.page.get_by_role(role, name=name).first.click()

    def write(self, label, text):
        self.page.get_by_label(label).fill(text)

    def open_chooser(self):
        self.page.get_by_label("Files to add").click()


class Keyboard(Pointer):
    def reach(self, control):
        expect(control).to_be_visible()
        for _ in range(80):
            if control.evaluate("control => control === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"The Tab key never reaches {control}.")

    def press(self, role, name):
        self.reach(self.page.get_by_role(role, name=name).first)
        self.page.keyboard.press("Enter")

    def write(self, label, text):
        self.reach(self.page.get_by_label(label))
        self.page.keyboard.type(text)

    def open_chooser(self):
        self.reach(self.page.get_by_label("Files to add"))
        self.page.keyboard.press("Space")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(None))


@pytest.fixture
def page(browser):
    with browser.new_context(locale="en-US") as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        yield page
        assert errors == []


def open_as(person, page, route, **ids):
    page.context.add_cookies([{"name": COOKIE, "value": person.http.cookies[COOKIE], "url": person.url}])
    page.goto(person.url + person.path(route, **ids))


@pytest.mark.parametrize("means", [pytest.param(Pointer, marks=pytest.mark.slow), Keyboard])
def test_from_the_first_run_to_a_suppression_and_a_report(deployment, page, examples, means):
    server, user = deployment.serve(), means(page)
    link = re.search(r"Console: +(\S+)", server.log.read_text())[1]
    page.goto(link)
    for label, text in (("Your name", "The lead"), ("Email", "lead@example.org"), ("Password", PASSWORD)):
        user.write(label, text)
    user.press("button", "Create the account")
    user.press("link", "Add files")
    with page.expect_file_chooser() as chooser:
        user.open_chooser()
    chooser.value.set_files(examples / "faulty.pdf")
    user.press("button", "Check now")
    expect(page.get_by_role("heading", name="Next: fix it")).to_be_visible()
    user.press("link", find_rule("pdf.figure-alt").title)
    user.press("link", "Suppress this finding")
    user.write("Reason", "The map is being redrawn")
    user.press("button", "Suppress")
    expect(page.get_by_role("heading", name="Suppressed from the next scan on")).to_be_visible()
    user.press("link", "Findings of faulty.pdf")
    user.press("link", "Check again")
    user.press("button", "Check now")
    expect(page.get_by_role("heading", name="Next: fix it")).to_be_visible()
    user.press("link", ", check 1")
    user.press("link", "Downloads")
    with page.expect_download() as download:
        user.press("link", "HTML report")
    assert "The map is being redrawn" in download.value.path().read_text()
    assert page.request.get(link).status == 410
    assert server.log.read_text().count(link.rpartition("/")[2]) == 1


def test_dropped_files_are_sent_one_by_one(owner, tenant, page, examples):
    open_as(owner, page, "new_scan")
    files = [["a.html", [*markup().encode()]], ["b.docx", [*(examples / "faulty.docx").read_bytes()]], ["c.pdf", []]]
    script = """files => {
      const data = new DataTransfer();
      for (const [name, bytes] of files) data.items.add(new File([Uint8Array.from(bytes)], name));
      return data;
    }"""
    page.dispatch_event(".drop", "drop", {"dataTransfer": page.evaluate_handle(script, files)})
    page.get_by_role("button", name="Check now").click()
    expect(page.get_by_role("alert")).to_contain_text("1 file could not be added")
    expect(page.get_by_role("list", name="Files")).to_have_text(re.compile("^c.pdf This file is empty"))
    assert {each["asset_key"] for each in tenant.all("/v1/scans", project_id=tenant.project_id)} == {"a.html", "b.docx"}


def test_progress_gives_way_to_the_result_or_is_cancelled(owner, tenant, page, examples, held_engine):
    stopped, finished = (tenant.start(tenant.asset_of(examples / "faulty.docx")) for _ in range(2))
    open_as(owner, page, "scan_summary", scan_id=stopped["id"])
    page.get_by_role("button", name="Cancel the scan").click()
    expect(page.get_by_role("heading", name="Cancelled")).to_be_visible()
    open_as(owner, page, "scan_summary", scan_id=finished["id"])
    expect(page.get_by_role("progressbar")).to_be_visible()
    held_engine.set()
    expect(page.get_by_role("status")).to_have_text("Finished. Failures found")


def test_the_menu_opens_on_a_phone(owner, page):
    page.set_viewport_size({"width": 360, "height": 700})
    open_as(owner, page, "overview")
    expect(page.get_by_role("link", name="Members")).to_be_hidden()
    page.get_by_role("button", name="Menu").click()
    page.get_by_text("Settings", exact=True).click()
    page.get_by_role("link", name="Members").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Members")


def test_a_checklist_outlives_the_session_and_more_files_join_those_chosen(owner, tenant, page, examples):
    scan = tenant.scan(tenant.asset_of(examples / "mended.pdf"))
    open_as(owner, page, "scan_checklist", scan_id=scan["id"])
    page.locator("#verdict-0").select_option("Supports")
    page.locator("#note-0").fill("Every picture has alt text")
    page.context.clear_cookies()
    page.get_by_role("button", name="Save the verdicts").click()
    page.get_by_label("Email").fill(owner.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#note-0")).to_have_value("Every picture has alt text")
    page.get_by_role("button", name="Save the verdicts").click()
    expect(page.get_by_text("1 verdict saved")).to_be_visible()
    expect(page.get_by_text("is filled in again")).to_be_hidden()

    page.get_by_role("link", name="Add a site or files").click()
    for name in ("faulty.pdf", "faulty.docx", "mended.pdf"):
        page.get_by_label("Files to add").set_input_files(examples / name)
    page.get_by_role("button", name="Remove faulty.docx").click()
    expect(page.locator("#file-list bdi")).to_have_text(["faulty.pdf", "mended.pdf"])
