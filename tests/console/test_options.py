"""Options for many fixes at once, the remedy for a refusal, and a ZIP that waits, in a real browser."""

import csv
import io
import re
import zipfile

import pytest
from pikepdf import Dictionary, Name
from playwright.sync_api import expect

from tests.console.people import COOKIE
from tests.console.test_accessibility import turn_dark
from tests.console.test_browser import browser, open_as, page  # noqa: F401
from tests.console.test_queue import MEANS, tick, unfold
from tests.docx import builder as word
from tests.fixes.notice import notice
from tests.harness.tenant import DOCX, PDF, ok
from tests.harness.web import Answer
from tests.harness.web import page as markup
from tests.inventory.clerk import settled
from tests.pdf.builder import Draft
from tests.repair.pdf_fixing import outline

PALE = word.docx(word.p(word.run("Open until dusk", word.val("color", "BBBBBB"))), word.p(word.picture()))


def signed():
    draft = Draft()
    draft.field(FT=Name.Sig, V=Dictionary(ByteRange=[0, 1, 2, 3]))
    return draft.save()


def start(tenant, data, media_type, name):
    source = {"upload_id": tenant.upload(data, media_type, file_name=name, retention="24h")["id"]}
    body = source | {"project_id": tenant.project_id, "environment": tenant.environment}
    return ok(tenant.post("/v1/fixes", body), 202)


def failing(fix):
    return {each["rule_id"] for each in fix["after"]["rules"] if each["failed"]}


@pytest.mark.parametrize("means", MEANS)
def test_an_option_is_given_to_fixes_and_taken_back_with_their_answers_kept(tenant, owner, page, means):  # noqa: F811
    fix, user = settled(tenant, start(tenant, PALE, DOCX, "hours.docx")), means(page)
    [picture] = tenant.all(fix["links"]["questions"])
    ok(tenant.post(fix["links"]["answers"], {"answers": [{"id": picture["id"], "answer": "The gate"}]}), 202)
    assert failing(settled(tenant, fix)) == {"docx.contrast"}
    used = tenant.usage()["used"]

    def send(button, said):
        open_as(owner, page, "items")
        tick(user, "Choose hours.docx")
        unfold(user, "Allow further changes")
        tick(user, "Darken text that is too pale")
        user.press("button", button)
        expect(page.get_by_text(said)).to_be_visible()
        return settled(tenant, fix)

    darker = send("Fix the documents", "Fixing has started for 1 document.")
    assert (failing(darker), darker["answered"], tenant.usage()["used"]) == (set(), [picture["id"]], used)
    assert failing(send("Take the ticked changes out", "without those changes")) == {"docx.contrast"}
    user.press("button", "Undo")
    expect(page.get_by_text("Fixing is undone for 1 document.")).to_be_visible()
    fix = settled(tenant, fix)
    assert (failing(fix), fix["answered"]) == (set(), [picture["id"]])


@pytest.mark.slow
def test_corrections_outlast_new_options_and_their_undoing(tenant, owner):
    fix = settled(tenant, start(tenant, notice(), PDF, "notice.pdf"))

    def roles():
        settled(tenant, fix)
        return [block.role for block in outline(tenant.get(fix["links"]["file"]).content)[0].blocks]

    assert "BlockQuote" not in roles()
    block = next(each for each in outline(tenant.get(fix["links"]["file"]).content)[0].blocks if each.role == "P")
    edit = {"page": 1, "action": "role", "keys": block.key, "value": "BlockQuote"}
    owner.send("edit_tags", edit, fix_id=fix["id"])
    assert "BlockQuote" in (corrected := roles())
    started = owner.press(owner.open("items"), "Fix the", which="all", options=["retag", "embed_fonts"])
    assert (roles(), settled(tenant, fix)["options"]["retag"]) == (corrected, True)
    owner.press(started, "Undo")
    assert (roles(), settled(tenant, fix)["options"]["retag"]) == (corrected, False)


@pytest.mark.slow
def test_a_sites_fixes_gain_options_that_apply_to_their_kind(tenant, web_server):
    documents = {"/notice.pdf": Answer(notice(), media_type=PDF), "/hours.docx": Answer(PALE, media_type=DOCX)}
    site = web_server({"/": markup(links=list(documents))} | documents)
    path = tenant.scan({"type": "site", "url": site.url, "include_documents": True})["links"]["self"]

    def fix_all(**options):
        return {
            each["asset_type"]: each for each in ok(tenant.post(f"{path}/fixes", {"options": options}), 202)["data"]
        }

    first = fix_all()
    assert (fix_all(declare_pdfua=True).keys(), fix_all(declare_pdfua=True)) == ({"pdf"}, {})
    assert {kind: each["id"] for kind, each in fix_all(fix_contrast=True).items()} == {
        kind: each["id"] for kind, each in first.items()
    }
    answer = tenant.get(f"{path}/fixes.zip", wait=50)
    with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
        index = list(csv.DictReader(io.StringIO(archive.read("index.csv").decode("utf-8-sig"))))
    assert ({row["status"] for row in index}, answer.headers["X-Files-Being-Written"]) == ({"fixed"}, "0")
    pdf = settled(tenant, first["pdf"])
    assert any(each.startswith("pdfua-1@") for each in pdf["profiles"])
    assert "while the original lacked tags" in pdf["why_more_failures"]
    assert {row["why_more_failures"] for row in index} == {pdf["why_more_failures"], ""}


@pytest.mark.parametrize("means", MEANS)
def test_a_refusal_offers_its_remedy(tenant, owner, page, means):  # noqa: F811
    fix = settled(tenant, start(tenant, signed(), PDF, "deed.pdf"))
    open_as(owner, page, "one_item", item_id=fix["item_id"])
    assert "--break" not in page.get_by_role("main").inner_text()
    means(page).press("button", "Break the signature and fix it")
    expect(page.get_by_role("heading", name=re.compile("^The fix(ed copy| changed)"))).to_be_visible()
    newer, refused = tenant.all("/v1/fixes")
    assert (newer["options"]["break_signatures"], newer["failure"], refused["id"]) == (True, None, fix["id"])


@pytest.mark.parametrize("means", MEANS)
def test_a_zip_waits_for_the_file_that_is_being_written(tenant, owner, page, held_engine, means):  # noqa: F811
    start(tenant, notice(), PDF, "notice.pdf")
    user = means(page)

    def names(link):
        with page.expect_download() as download:
            user.press("link", link)
        return zipfile.ZipFile(download.value.path()).namelist()

    open_as(owner, page, "items")
    user.press("link", "Download its fixed files")
    expect(page.get_by_role("heading", name="1 file is still being written.")).to_be_visible()
    assert names("Download without it") == ["index.csv"]
    held_engine.set()
    assert names("Download the fixed files") == ["notice.pdf", "index.csv"]


def long_confirmation(tenant):
    prose = "The garden is open on every day of the week, from the morning until dusk."
    lines = (word.p(word.run(f"Garden {name}", '<w:b/><w:sz w:val="36"/>')) + word.p(prose) for name in "ABCDEFGHIJKLM")
    return settled(tenant, start(tenant, word.docx(*lines), DOCX, "gardens.docx"))


@pytest.mark.parametrize("means", MEANS)
def test_a_confirmation_lists_each_guess_and_its_place(tenant, owner, page, means):  # noqa: F811
    long_confirmation(tenant)
    open_as(owner, page, "questions")
    unfold(means(page), "All 13 guesses")
    expect(page.get_by_role("list", name="The guesses").get_by_role("listitem").last).to_contain_text("paragraph 25")


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize(("viewport", "theme"), [("mobile", "light"), ("desktop", "dark")])
def test_these_pages_pass_our_own_scan(service, tenant, owner, monkeypatch, viewport, theme):
    if theme == "dark":
        turn_dark(monkeypatch)
    service.configure(egress_allow=(service.url.removeprefix("http://"),))
    long_confirmation(tenant)
    paths, auditor = [owner.path("questions"), owner.path("items"), owner.path("await_archive")], service.tenant()
    for data, media_type, name in ((signed(), PDF, "deed.pdf"), (PALE, DOCX, "a.docx"), (notice(), PDF, "b.pdf")):
        paths.append(owner.path("one_item", item_id=settled(tenant, start(tenant, data, media_type, name))["item_id"]))

    def check(path):
        asset = {"type": "url", "url": service.url + path, "viewport": viewport}
        cookies = {"cookies": {COOKIE: owner.http.cookies[COOKIE]}}
        scan = auditor.scan(asset | cookies, options={"depth": "full", "explore": True})
        failed = [each["message"] for each in auditor.findings(scan, outcome="failed")]
        assert (path, failed, scan["result"] == "incomplete") == (path, [], False)

    for path in paths:
        check(path)
    monkeypatch.setattr("preflight.console.pages.items.count_being_written", lambda *_: 2)
    check(owner.path("await_archive"))
