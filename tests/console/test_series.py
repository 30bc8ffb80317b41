"""One correction, and the documents of the same design that follow it."""

from random import Random

import lxml.html
import pytest
from playwright.sync_api import expect

from preflight.assessment.plan import Plan
from preflight.fixes import series
from preflight.repair.contract import FixRequest
from preflight.repair.corrections import corrected
from preflight.repair.edit_requests import Request, edit_for
from preflight.repair.outline import outline_of
from preflight.repair.pdf.fixer import fix as fix_pdf
from preflight.repair.series.following import follow
from preflight.repair.series.patterns import patterns_of
from tests.console.people import COOKIE, Person, text_of
from tests.console.test_accessibility import turn_dark
from tests.console.test_browser import Keyboard, Pointer, browser, open_as, page  # noqa: F401
from tests.fixes.correcting import random_edits
from tests.fixes.newsletter import newsletter, report
from tests.harness.tenant import PDF
from tests.inventory.clerk import fix_upload, settled, uploaded
from tests.repair.doubting import doubted
from tests.repair.pdf_fixing import outline

RULES = Plan(("wcag-2.2-aa@1.2.0",)).request("pdf").rule_ids


def fixed(tenant, month, year=2031):
    return fix_upload(tenant, uploaded(tenant, report(month, year), f"report-{year}-{month}.pdf", PDF))


def roles(tenant, fix):
    return [block.role for block in outline(tenant.get(settled(tenant, fix)["links"]["file"]).content)[0].blocks]


def correct(person, fix):
    shown = lxml.html.fromstring(person.open("review_tags", fix_id=fix["id"]).text)
    [key] = shown.xpath("//*[starts-with(@data-text, 'Fund balances')]/@data-key")
    person.ids["fix_id"] = fix["id"]
    person.send("edit_tags", {"page": 1, "action": "role", "keys": key, "value": "H2"}).raise_for_status()


def test_twelve_reports_take_one_correction_and_one_acceptance(tenant, owner, page):  # noqa: F811
    fixes, user = [fixed(tenant, month) for month in range(1, 13)], Keyboard(page)
    fix_upload(tenant, uploaded(tenant, newsletter(), "news.pdf", PDF))
    open_as(owner, page, "review_tags", fix_id=fixes[0]["id"])
    page.get_by_role("option", name="Fund balances").click()
    page.keyboard.press("2")
    page.get_by_role("link", name="Correct like places too (12 documents look alike)").click()
    expect(page.get_by_role("cell", name="Heading level 2: Fund balances on")).to_have_count(11)
    user.press("button", "Apply the ticked corrections")
    expect(page.get_by_text("Corrected 11 places.")).to_be_visible()
    assert [roles(tenant, each) for each in fixes] == [["H1", "P", "P", "H2", "Table", "P"]] * 12

    later = settled(tenant, fixed(tenant, 1, 2032))
    assert roles(tenant, later)[3] == "H2" and [each["kind"] for each in tenant.all(later["links"]["questions"])] == [
        "confirm"
    ]
    assert {each["basis"] for each in later["changes"] if "same design" in each["summary"]} == {"inferred"}
    open_as(owner, page, "review_tags", fix_id=later["id"])
    Pointer(page).press("button", "Take it back")
    expect(page.get_by_role("option", name="Fund balances")).to_contain_text("Paragraph")


def test_an_acceptance_covers_what_was_ticked_goes_on_in_parts_and_can_be_taken_back(
    service, tenant, owner, monkeypatch
):
    monkeypatch.setattr(series, "OFFERED_PAGES", 3)
    first, unticked, ticked, last = (fixed(tenant, month) for month in range(1, 5))
    correct(owner, first)
    offer = owner.open("fix_series")
    [step], [_, place] = (lxml.html.fromstring(offer.text).xpath(f"//*[@name='{n}']/@value") for n in ("step", "place"))
    viewer, outsider = Person.joined(service, tenant, "viewer"), Person.joined(service, service.tenant(), "owner")
    for route in ("apply_to_series", "withdraw_from_series", "drop_guess"):
        tried = [each.send(route, {"step": step, "place": place}, fix_id=first["id"]) for each in (viewer, outsider)]
        assert [each.status_code for each in tried] == [403, 404]

    onward = owner.press(offer, "Apply the ticked", place=place)
    assert "Corrected 1 place. These are the next documents." in text_of(onward)
    assert owner.press(offer, "Apply the ticked").status_code == 409
    done = owner.press(onward, "Apply the ticked")
    assert [roles(tenant, each)[3] for each in (unticked, ticked, last)] == ["P", "H2", "H2"]
    assert "taken back in 2 places" in text_of(owner.press(done, "Take back everywhere"))
    assert owner.press(done, "Take back everywhere").status_code == 409
    assert [roles(tenant, each)[3] for each in (first, ticked, last, fixed(tenant, 5))] == ["H2", "P", "P", "P"]


def model_of(month):
    return fix_pdf(report(month), FixRequest(RULES, review=True)).pages[0]


def followed(model, edits, other):
    patterns = {}
    for edit in edits:
        patterns |= {f"{len(patterns)}.{at}": each for at, each in enumerate(patterns_of(outline_of(model), edit))}
        model = corrected(model, [edit]).model
    return outline_of(corrected(other, [each.edit for each in follow(patterns, other, [], lambda _: True)]).model)


CASES = {
    "order": (lambda b: Request(1, "before", (b[5].key,), b[3].key), lambda b: b[3].text.startswith("Respectfully")),
    "join": (lambda b: Request(1, "join", (b[2].key,)), lambda b: "meeting. The board" in b[1].text),
    "split": (
        lambda b: Request(1, "split", (b[1].key,), b[1].words[5].items[0].key),
        lambda b: b[2].text[:6] == "at its",
    ),
    "hide": (lambda b: Request(1, "decoration", (b[1].key,)), lambda b: len(b) == 5),
    "headers": (lambda b: Request(1, "headers", (b[4].key,), rows=1, columns=1), lambda b: b[4].rows[-1][0].scope),
    "line": (
        lambda b: Request(1, "remove-line", (b[4].key,), "column", line=(b[4].lines[0][1],)),
        lambda b: {len(row) for row in b[4].rows} == {1},
    ),
    "region": (
        lambda b: Request(1, "role", (), "LI", b[4].box),
        lambda b: [each.role for each in b[4:]] == ["LI"] * 6 + ["P"],
    ),
    "words": (
        lambda b: Request(1, "text", (b[5].key,), text="Respectfully submitted by the Treasurer."),
        lambda b: b[5].text.endswith("Treasurer."),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_correction_finds_its_like_though_the_next_month_is_longer(case):
    request, holds = CASES[case]
    model = model_of(12)
    assert holds(followed(model, [edit_for(model, request(outline_of(model).blocks))], model_of(2)).blocks)


@pytest.mark.parametrize("seed", range(6))
def test_no_correction_carries_a_figure_or_a_description_to_another_month(seed):
    model = model_of(12)
    shown = followed(model, random_edits(model, Random(seed), 10), model_of(2))
    assert not any(each in str(shown.heard) for each in ("$2,000", "Seen on the page", "Twelve geese"))


@pytest.mark.slow
@pytest.mark.parametrize(("viewport", "theme"), [("mobile", "light"), ("desktop", "dark")])
def test_the_editor_and_the_offer_pass_our_own_scan(service, tenant, owner, monkeypatch, viewport, theme):
    first, _ = (fixed(tenant, month) for month in (1, 2))
    correct(owner, first)
    offer, shown = owner.open("fix_series"), lxml.html.fromstring(owner.open("review_tags").text)
    news, doubts = (
        fix_upload(tenant, uploaded(tenant, each, "a.pdf", PDF))["id"] for each in (newsletter(), doubted())
    )
    paths = [owner.path("fix_series"), *(owner.path("review_tags", fix_id=each) for each in (news, doubts))]
    paths.append(owner.path("review_tags") + "?table=" + shown.xpath("//*[@data-role='Table']/@data-key")[0])
    service.configure(egress_allow=(service.url.removeprefix("http://"),))
    if theme == "dark":
        turn_dark(monkeypatch)
    auditor, cookies = service.tenant(), {COOKIE: owner.http.cookies[COOKIE]}
    for path in [*paths, paths[0]]:
        asset = {"type": "url", "url": service.url + path, "viewport": viewport, "cookies": cookies}
        scan = auditor.scan(asset, options={"depth": "full", "explore": True})
        failed = [(each["message"], each["location"]) for each in auditor.findings(scan, outcome="failed")]
        assert (path, failed) == (path, []) and scan["result"] != "incomplete", auditor.report(scan)["limitations"]
        if path == paths[-1]:
            owner.press(offer, "Apply the ticked")
