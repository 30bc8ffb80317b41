"""The queue of doubts and questions."""

import re
from urllib.parse import parse_qs, urlsplit

import lxml.html
import pytest
from playwright.sync_api import expect

from preflight.fixes.tables import QuestionRow
from tests.console.people import COOKIE, Person, text_of
from tests.console.queuing import PLACES, album, answers, fix_all, go, ledger, turned, written
from tests.console.test_browser import Keyboard, Pointer, browser, open_as, page  # noqa: F401
from tests.harness.tenant import PDF, ok
from tests.harness.web import Answer
from tests.harness.web import page as markup

MEANS = [pytest.param(Pointer, marks=pytest.mark.slow), Keyboard]


def unfold(user, text):
    summary = user.page.locator("summary", has_text=text)
    if isinstance(user, Keyboard):
        user.reach(summary)
        user.page.keyboard.press("Enter")
    else:
        summary.click()


def tick(user, label):
    box = user.page.get_by_role("checkbox", name=label)
    if isinstance(user, Keyboard):
        user.reach(box)
        user.page.keyboard.press("Space")
    else:
        box.click()


def draft_all(service, tenant, fix):
    asked = tenant.all(fix["links"]["questions"])
    with service.runtime.write() as db:
        for number, each in enumerate(asked, 1):
            db.get(QuestionRow, (fix["id"], each["id"])).draft = f"Shades of grey {number}"


def test_enter_accepts_typing_corrects_and_each_answer_can_be_taken_back(tenant, owner, page):  # noqa: F811
    fix_all(tenant, {"fees.pdf": ledger()})
    open_as(owner, page, "questions")
    keys, field = page.keyboard, page.get_by_label("The right text")
    expect(field).to_have_value("527")
    expect(page.get_by_role("img", name="Page 1 as a whole")).to_be_visible()
    turned(page, keys.down, "Enter")
    keys.down("Enter")  # It is still held.
    keys.up("Enter")
    expect(page.locator("#announcer")).to_have_text("Saved. Questions: 4 open")
    turned(page, keys.type, "kxz 116\n")
    assert answers(tenant) == ["kxz 116", "yes"]
    turned(page, keys.press, "Alt+Shift+Z")
    expect(field).to_have_value("kxz 116")
    assert answers(tenant) == ["yes"]
    turned(page, keys.type, "116\n")

    turned(page, keys.type, "No\n")
    expect(field).to_be_focused()
    expect(field).to_have_attribute("aria-invalid", "true")
    field.fill('"No"')
    turned(page, keys.press, "Enter")
    keys.type("905")
    turned(page, keys.press, "Alt+Shift+K")
    expect(page.get_by_role("button", name="Yes, it reads right")).to_be_focused()
    turned(page, keys.press, "Alt+Shift+N")
    expect(page.get_by_role("heading", name="Only skipped questions are left")).to_be_focused()
    turned(page, Keyboard(page).press, "button", "Go through them again")
    expect(field).to_have_value("905")
    assert answers(tenant) == ['"No"', "116", "no", "yes"]
    with page.expect_navigation():
        keys.press("Alt+Shift+E")
    [asked] = tenant.all(written(tenant)["fees.pdf"]["links"]["questions"])
    assert parse_qs(urlsplit(page.url).query) == {"page": ["1"], "doubt": [asked["id"]]}


@pytest.mark.slow
@pytest.mark.parametrize("means", [Pointer, Keyboard])
def test_the_controls_of_one_question(service, tenant, owner, page, means):  # noqa: F811
    fixes, user = fix_all(tenant, {"fees.pdf": ledger(), "album.pdf": album(0, 90, 180, 270)}), means(page)
    draft_all(service, tenant, fixes["album.pdf"])

    def press(name, role="button"):
        turned(page, user.press, role, name)

    open_as(owner, page, "waiting")
    go(user, "link", "Alt text (4)")
    press("Settle many of this kind", "link")
    expect(page.get_by_role("heading", name="4 on this screen")).to_be_visible()
    press("One at a time", "link")
    press("It is decorative")
    press("Use the draft")
    assert answers(tenant) == ["Shades of grey 2", "decorative"]
    press("Take it back")
    press("Skip")
    press("Save and go on")
    expect(page.locator("#answer-fault")).to_have_text("Write an answer, or skip the question.")
    unfold(user, "Filter: Alt text")
    press("All questions", "link")
    unfold(user, "Filter")
    user.write("Document’s name contains", "fees")
    press("Show")
    expect(page.get_by_role("heading", level=1)).to_have_text("Questions: 5 open")
    unfold(user, "Filter")
    press("Only fees.pdf", "link")
    for label in ("Save and go on", "Save and go on", "Save and go on", "No, it reads wrongly"):
        press(label)

    expect(page.get_by_text(f"Your answer holds for all {PLACES} places")).to_be_visible()
    expect(page.locator(".close-up")).to_have_count(11)
    press("More places", "link")
    expect(page.get_by_role("img", name=f"Place {PLACES}, on page 2")).to_be_visible()
    press("Earlier places", "link")
    with page.context.expect_page() as opened:
        user.press("link", "Page 2 at full size")
    expect(opened.value).to_have_url(re.compile("/pictures/2$"))
    opened.value.close()
    for link, number in (("Place 9, on page 2, in the editor", "2"), ("Correct it in the editor", "1")):
        go(user, "link", link)
        assert parse_qs(urlsplit(page.url).query)["page"] == [number]
        page.go_back()
    go(user, "button", "Yes, it reads right")
    go(user, "button", "Undo")
    expect(page.get_by_text("Your answer is taken back.")).to_be_visible()
    assert answers(tenant) == ["decorative", "no", "yes", "yes", "yes"]


@pytest.mark.parametrize("means", MEANS)
def test_many_are_settled_on_one_screen_and_a_bad_one_costs_no_other(service, tenant, owner, page, means):  # noqa: F811
    fixes = fix_all(tenant, {"fees.pdf": ledger(), "a.pdf": album(0, 90), "b.pdf": album(0, title="Second album")})
    user = means(page)
    for name in ("a.pdf", "b.pdf"):
        draft_all(service, tenant, fixes[name])

    def press(name, role="button"):
        turned(page, user.press, role, name)

    open_as(owner, page, "questions")
    page.goto(f"{page.url}?kind=check")
    press("Many at once", "link")
    user.press("button", "Enlarge 1")
    expect(page.get_by_role("img", name="Page 1 as a whole")).to_be_visible()
    user.press("button", "Close")
    tick(user, "Accept 1")
    tick(user, "Reads wrongly 2")
    user.write("3. ", "yes")
    press("Save and go on")
    expect(page.get_by_role("alert")).to_have_text("2 answers are saved. 1 answer below was not saved.")
    expect(page.get_by_role("textbox")).to_have_value("yes")
    assert answers(tenant) == ["no", "yes"]
    press("Take them back")
    expect(page.get_by_role("checkbox", name="Reads wrongly 2")).to_be_checked()
    tick(user, "Reads wrongly 2")
    press("Accept all that is read here")
    assert answers(tenant) == ["yes", "yes"]
    press("Skip all of these")
    press("Yes, it reads right")
    expect(page.get_by_role("heading", name="Only skipped questions are left")).to_be_visible()

    page.goto(page.url.replace("kind=check", "kind=alt_text"))
    expect(page.get_by_role("textbox")).to_have_count(2)
    user.press("button", "Use draft 1")
    tick(user, "Decorative 2")
    press("Save and go on")
    assert answers(tenant) == ["Shades of grey 1", "decorative", "yes", "yes", "yes"]
    press("Go on with all questions", "link")
    assert [fix["open_questions"] for fix in written(tenant).values()] == [2, 0, 0]


def test_enter_goes_through_a_screen_and_nothing_typed_is_lost_to_a_failure(tenant, owner, page):  # noqa: F811
    fix_all(tenant, {"fees.pdf": ledger()})
    open_as(owner, page, "questions")
    page.goto(f"{page.url}?view=many")
    page.keyboard.type("\n116\n")
    page.keyboard.press("Alt+Shift+N")
    page.context.set_offline(True)
    page.keyboard.type("905\n")
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    page.context.set_offline(False)
    page.context.clear_cookies()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended")
    page.context.add_cookies([{"name": COOKIE, "value": owner.http.cookies[COOKIE], "url": owner.url}])
    turned(page, page.keyboard.press, "Enter")
    assert answers(tenant) == ["116", "905", "no", "yes"]

    turned(page, page.keyboard.press, "Alt+Shift+Z")
    turned(page, page.get_by_role("link", name="One at a time").click)
    save = page.get_by_role("button", name="Save and go on")
    turned(page, save.click)
    # The second half of a double click, which comes after the next question.
    save.evaluate("it => it.dispatchEvent(new MouseEvent('click', {detail: 2, bubbles: true, cancelable: true}))")
    turned(page, page.keyboard.press, "Alt+Shift+K")
    assert answers(tenant) == ["yes"]


def test_two_people_lose_nothing_and_take_back_only_their_own(service, tenant):
    fix_all(tenant, {"album.pdf": album(0, 90, 180)})
    ann, bob = (Person.joined(service, tenant, "developer") for _ in range(2))
    hers, his = (each.open("questions", {"view": "many"}) for each in (ann, bob))
    saved = ann.press(hers, "Save and go on", **{"answer-1": "Dawn", "answer-3": "Noon"})
    assert "Only skipped" in text_of(saved) and "Only skipped" not in text_of(bob.open("questions"))

    warned = bob.press(his, "Save and go on", **{"answer-1": "Dusk", "answer-2": "Night"})
    assert (warned.status_code, answers(tenant)) == (409, ["Dawn", "Night", "Noon"])
    assert "“Dawn”" in lxml.html.fromstring(warned.text).get_element_by_id("answer-1-fault").text_content()
    replaced = bob.press(warned, "Save and go on")
    assert answers(tenant) == ["Dusk", "Night", "Noon"]
    assert "holds again: “Dawn”" in text_of(bob.press(replaced, "Take it back"))
    assert (bob.press(replaced, "Take it back").status_code, answers(tenant)) == (409, ["Dawn", "Night", "Noon"])
    ann.press(saved, "Take them back")
    assert (answers(tenant), written(tenant)["album.pdf"]["open_questions"]) == (["Night"], 2)


def test_a_form_that_is_out_of_date_gives_back_what_was_typed(tenant, owner):
    fix = fix_all(tenant, {"album.pdf": album(0, 90)})["album.pdf"]
    shown, typed = owner.open("questions", {"view": "many"}), {"answer-2": "A grey <b>slope"}
    again = owner.press(shown, "Save and go on", csrf="old", **typed)
    assert lxml.html.fromstring(again.text).get_element_by_id("answer-2").value == "A grey <b>slope"
    both = owner.press(shown, "Save and go on", **typed, **{"mark-2": "decorative", "answer-1": "x" * 5001})
    assert "Keep one of the two" in text_of(both) and "at most 5,000" in text_of(both) and not answers(tenant)
    tenant.delete(fix["links"]["self"])
    assert "You wrote: “A grey <b>slope”" in text_of(owner.press(shown, "Save and go on", **typed))


@pytest.mark.slow
def test_the_queue_is_filtered_by_section(tenant, owner, web_server):

    files = {"/port/a.pdf": album(0), "/park/b.pdf": album(90, 180)}
    site = web_server(
        {"/": markup("", list(files))} | {path: Answer(data, media_type=PDF) for path, data in files.items()}
    )
    asset = {"type": "site", "url": site.url, "include_documents": True}
    body = tenant.scan_body(asset, name="Town", schedule="0 3 1 1 *", options={"depth": "standard"})
    monitor = tenant.create("/v1/monitors", **body, sections=[{"name": "Parks", "include": ["/park"]}])
    run = tenant.wait(ok(tenant.post(monitor["links"]["runs"]), 202))
    ok(tenant.post(f"{run['links']['self']}/fixes", {}), 202)
    written(tenant)
    shown = owner.press(owner.open("questions"), "Show", section="Parks")
    assert "2 open" in text_of(shown)
    assert "1 open" in text_of(after := owner.press(shown, "It is decorative")) and "a.pdf" not in text_of(after)
