"""From an untagged PDF to a fixed one, in a real browser, by keyboard alone."""

from playwright.sync_api import expect

from tests.console.test_browser import Keyboard, browser, open_as, page  # noqa: F401
from tests.fixes.notice import notice
from tests.harness.tenant import ok
from tests.repair.doubting import doubted
from tests.repair.pdf_fixing import outline


def test_a_move_holds_though_the_file_was_written_since_the_page_was_shown(tenant, owner, page, tmp_path):  # noqa: F811
    (source := tmp_path / "notice.pdf").write_bytes(notice())
    fix, picture = tenant.fix(source)
    open_as(owner, page, "review_tags", fix_id=fix["id"])
    expect(page.get_by_role("heading", name="8. Figure")).to_be_visible()
    answers = [{"id": picture["id"], "answer": "decorative"}]
    ok(tenant.post(f"{fix['links']['self']}/answers", {"answers": answers}), 202)
    tenant.poll(fix["links"]["self"], lambda each: each["status"] == "fixed")
    page.get_by_text("Change block 8").click()
    page.locator("#move-8").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="2. Figure")).to_be_focused()
    expect(page.locator(".blocks > li")).to_have_count(8)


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
    user.reach(page.get_by_text("Change block 3"))
    page.keyboard.press("Enter")
    user.write("Role of block 3", "Heading level 2")
    user.press("button", "Save the role")
    expect(page.get_by_role("heading", name="3. Heading level 2")).to_be_focused()
    user.reach(page.get_by_text("Change block 4"))
    page.keyboard.press("Enter")
    user.press("button", "Mark as decoration")
    expect(page.get_by_role("heading", name="4. Table")).to_be_focused()
    page.goto(page.url.partition("#")[0])
    user.press("button", "Undo my last correction: marking a block as decoration on page 1")
    expect(page.get_by_role("heading", name="5. Table")).to_be_visible()
    for block, position, heading in ((5, "2", "2. Table"), (2, "5", "5. Table")):
        user.reach(page.get_by_text(f"Change block {block}"))
        page.keyboard.press("Enter")
        user.reach(page.locator(f"#move-{block}"))
        page.keyboard.type(f"{position}\n")
        expect(page.get_by_role("heading", name=heading)).to_be_focused()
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
    page.get_by_text("Change block 3").click()
    page.get_by_label("Header columns").fill("1")
    user.press("button", "Save the headers")
    expect(page.get_by_role("heading", name="Check these first")).to_have_count(0)
    done = tenant.poll(fix["links"]["self"], lambda each: each["status"] == "fixed")
    assert not done["open_questions"] and not any(rule["failed"] for rule in done["after"]["rules"])
