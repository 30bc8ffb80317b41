"""Mending one fault leaves the others what they were: in baselines, suppressions and monitors."""

from dataclasses import replace

import pytest
from sqlalchemy import update

from preflight.assessment.likeness import core_of, pair
from preflight.assessment.normalizing import Normalizer
from preflight.assessment.plan import Plan
from preflight.assessment.suppressions import Match, Suppression, Suppressor
from preflight.policy.tables import SuppressionRow
from preflight.standards.kinds import KINDS
from tests.docx import builder as word
from tests.harness.web import Answer, page
from tests.monitors.estate import run, watch
from tests.office import sheets, slides
from tests.office.fixing import fix, kind_of, scan

PROFILES = ("wcag-2.2-aa@1.2.0", "best-practices@1.2.0")
PALE = '<w:color w:val="CCCCCC"/>'


def book(name, *more, values=sheets.ROWS):
    return sheets.workbook(sheets.rows(values), sheets.write("A7", "Closed", font_color="#CCCCCC"), *more, name=name)


def slide(title, words="Birds meet at the gate"):
    """It has an empty placeholder, and an arrow with no alt text."""
    arrow = slides.shape(box=(60, 400, 200, 90), fill=slides.solid("000000"), outline="rightArrow")
    return slides.slide(*[slides.title(title)] * bool(title), slides.content(""), slides.shape(words), arrow)


def deck(*titles):
    return slides.deck(*(slide(title, f"Walk {'abc'[n]} starts at the gate") for n, title in enumerate(titles)))


def letter(*heading):
    return word.docx(word.p("The park opens."), *heading, *[word.p()] * 4, word.p("Dogs are welcome."))


def findings(data):
    return Normalizer(Plan(PROFILES), kind_of(data)).findings(scan(data))


def of_rule(data, name):
    return [each for each in findings(data) if each.rule_id.endswith(f".{name}")]


def suppressed(data, *matches):
    found = findings(data)
    Suppressor([Suppression(f"sup_{n}", "Known.", each) for n, each in enumerate(matches)], "file").apply(found, None)
    return [each for each in found if each.suppression]


TYPED = word.docx(*(word.p(word.run(f"{n}. Walk {'abc'[n - 1]}", PALE)) for n in (1, 2, 3)))
EDITS = {
    "a default name replaced": (book("Sheet1"), book("Walks"), "contrast"),
    "a German one": (book("Tabelle1"), book("Wege"), "contrast"),
    "a title added": (deck(""), deck("Walks"), "empty-slide"),
    "a title added over an arrow": (deck(""), deck("Walks"), "object-alt"),
    "titles numbered": (deck("Walks", "Walks"), deck("Walks (1 of 2)", "Walks (2 of 2)"), "empty-slide"),
}
OTHER_EDITS = {
    "a sheet renamed and edited": (book("Data"), book("Walks", sheets.write("C2", 5)), "contrast"),
    "a slide retitled": (deck("Walks", "Walks"), deck("Birds", "Walks"), "empty-slide"),
    "one retitled over an arrow": (deck("Walks", "Walks"), deck("Birds", "Walks"), "object-alt"),
    "a heading added": (letter(), letter(word.heading("Dogs")), "blank-spacing"),
    "a typed list fixed": (TYPED, fix(TYPED).data, "contrast"),
}


@pytest.mark.parametrize("edit", EDITS | OTHER_EDITS)
def test_untouched_faults_and_their_suppressions_are_followed(edit):
    before, after, rule = (EDITS | OTHER_EDITS)[edit]
    old, new = of_rule(before, rule), of_rule(after, rule)
    assert core_of(old[0].likeness) != core_of(new[0].likeness)
    assert pair(new, old) == {index: index for index in range(len(old))}
    [found] = suppressed(after, Match(old[0].fingerprint, None, "file", None, old[0].likeness))
    assert found.fingerprint == new[0].fingerprint


@pytest.mark.parametrize("edit", EDITS)
def test_what_the_last_release_stored_follows_our_own_advice(edit):
    before, after, rule = EDITS[edit]
    old, new = [replace(each, likeness=core_of(each.likeness)) for each in of_rule(before, rule)], of_rule(after, rule)
    assert pair(new, old) == {index: index for index in range(len(old))}
    [found] = suppressed(after, Match(old[-1].fingerprint, None, "file"))
    assert found.fingerprint == new[-1].fingerprint


def test_a_suppression_does_not_pass_to_a_like_sheet():
    def months(january):
        def february(workbook, _):
            sheet = workbook.add_worksheet("February")
            sheets.rows()(workbook, sheet)
            sheets.write("A7", "Closed", font_color="#CCCCCC")(workbook, sheet)

        return sheets.workbook(
            sheets.rows(), sheets.write("A7", "Closed", font_color=january), february, name="January"
        )

    old = of_rule(months("#CCCCCC"), "contrast")[0]
    assert suppressed(months("#000000"), Match(old.fingerprint, None, "file", None, old.likeness)) == []


def test_a_monitor_and_an_old_suppression_follow_a_renamed_sheet(tenant, service, web_server):
    served = [book("Data")]
    site = web_server(
        {
            "/": page(links=["/walks.xlsx"]),
            "/walks.xlsx": lambda request: Answer(served[-1], media_type=KINDS["xlsx"].media_type),
        }
    )
    monitor = watch(tenant, site)
    first = run(tenant, monitor)
    [old] = tenant.findings(first, rule_id="xlsx.contrast")
    match = {"fingerprint": old["fingerprint"], "asset_key": first["asset_key"]}
    made = tenant.create("/v1/suppressions", reason="Known.", match=match)
    with service.bench.runtime.write() as db:
        db.change(update(SuppressionRow).where(SuppressionRow.id == made["id"]).values(match=Match(**match)))
    run(tenant, monitor)
    served.append(book("Walks"))
    last = run(tenant, monitor)
    [new] = tenant.findings(last, rule_id="xlsx.contrast")
    assert new["fingerprint"] != old["fingerprint"]
    assert (new["suppression"]["id"], last["baseline"]["new"], last["baseline"]["resolved"]) == (made["id"], 0, 0)
    assert tenant.all(monitor["links"]["issues"], state="fixed") == []
