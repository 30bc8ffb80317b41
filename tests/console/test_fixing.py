"""From an untagged PDF to a fixed one, in a real browser, by keyboard alone."""

from playwright.sync_api import expect

from tests.console.test_browser import Keyboard, browser, open_as, page  # noqa: F401
from tests.fixes.notice import notice
from tests.repair.doubting import doubted
from tests.repair.pdf_fixing import outline


def test_a_pdf_is_fixed_answered_corrected_and_confirmed(tenant, owner, page, tmp_path):  # noqa: F811
    (source := tmp_path / "notice.pdf").write_bytes(notice())
    user = Keyboard(page)
    open_as(owner, page, "new_scan")
    with page.expect_file_chooser() as chooser:
        user.open_chooser()
    chooser.value.set_files(source)
    user.press("button", "Check now")
    user.reach(page.get_by_text("Allow further changes"))
    page.keyboard.press("Enter")
    user.reach(page.get_by_label("Declare PDF/UA-1"))
    page.keyboard.press("Space")
    user.press("button", "Fix it")
    user.press("link", "Answer")

    answers = iter(["A ring of light", None])
    expect(page.get_by_role("textbox")).to_be_focused()
    while (kind := page.get_by_role("heading", level=2).inner_text()) != "Confirmation":
        expect(page.get_by_role("textbox")).to_be_focused()
        text = next(answers) if kind == "Alt text" else {"Title": "Harbour notice", "Language": "en"}[kind]
        count = page.get_by_role("heading", level=1).inner_text()
        page.keyboard.type(f"{text}\n") if text else page.keyboard.press("Alt+Shift+X")
        expect(page.get_by_role("heading", level=1)).not_to_have_text(count)

    user.press("link", "Review the tags")
    user.reach(page.get_by_role("option").first)
    for key in ("ArrowDown", "ArrowDown", "2"):
        page.keyboard.press(key)
    expect(page.get_by_role("option", name="3. Heading level 2")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    user.press("button", "Confirm the whole document")
    with page.expect_download() as download:
        user.press("link", "Download the fixed copy")
    download.value.save_as(result := tmp_path / "fixed.pdf")

    blocks = outline(result.read_bytes())[0].blocks
    assert [each.role for each in blocks] == ["H1", "P", "H2", "P", "Table", "Figure", "P", "P"]
    assert blocks[5].text == "A ring of light"
    [fix] = tenant.all("/v1/fixes")
    assert fix["open_questions"] == 0 and not any(rule["failed"] for rule in fix["after"]["rules"])
    assert "pdf.ua1-identifier" in {change["rule_id"] for change in fix["changes"]}


def test_doubts_are_answered_with_text_with_no_and_by_a_correction(tenant, owner, page, tmp_path):  # noqa: F811
    (source := tmp_path / "fees.pdf").write_bytes(doubted())
    fix, user = tenant.fix(source)[0], Keyboard(page)
    open_as(owner, page, "questions")
    expect(page.locator("blockquote")).to_have_text("527,000")
    user.write("The right text", "ok")
    user.press("button", "Save and go on")
    expect(page.get_by_text("If the page says “ok”").first).to_be_visible()
    page.get_by_label("The right text").fill("$2,000")
    user.press("button", "No, it reads wrongly")
    expect(page.get_by_text("You have written the right text.").first).to_be_visible()
    user.press("button", "Save and go on")
    expect(page.locator("blockquote")).to_contain_text("Row 2: Berth: North | Fee: 120")
    user.press("button", "No, it reads wrongly")
    done = tenant.poll(fix["links"]["self"], lambda each: each["status"] == "fixed")
    assert [rule["rule_id"] for rule in done["after"]["rules"] if rule["failed"]] == ["pdf.doubtful-reading"]

    open_as(owner, page, "one_item", item_id=fix["item_id"])
    user.press("link", "Correct the tags")
    expect(page.get_by_text("A mooring costs $2,000 a year.").first).to_be_visible()
    expect(page.get_by_text("A person found this wrong.")).to_be_visible()
    user.press("button", "Show it")
    page.keyboard.press("h")
    page.get_by_label("Header columns").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("A person found this wrong.")).to_have_count(0)
    done = tenant.poll(fix["links"]["self"], lambda each: each["status"] == "fixed")
    assert not done["open_questions"] and not any(rule["failed"] for rule in done["after"]["rules"])
