"""What the engine promises whatever the rule: checks, places, limitations and merged findings."""

import base64
import io
import zlib
from dataclasses import replace

import pytest
from pikepdf import Dictionary, Name
from PIL import Image

from benchmarks.accuracy.pdf import findings
from preflight.engines.contract import EngineRequest
from preflight.engines.pdf import engine
from preflight.engines.pdf.catalog import PDF_RULES, RULES
from preflight.engines.pdf.engine import scan
from preflight.engines.pdf.render import render_page
from preflight.engines.runner import Engines
from preflight.platform.serial import encode
from tests.pdf.builder import PROSE, Draft
from tests.pdf.scanning import EVERY_RULE, observe, rules_found


def test_the_mended_example_has_no_finding(examples):
    assert findings((examples / "mended.pdf").read_bytes(), "wcag-2.2-aaa", "pdfua-1", "best-practices") == []


def test_the_faulty_example_shows_its_faults_and_no_others(examples):
    assert rules_found((examples / "faulty.pdf").read_bytes()) == sorted(
        "title metadata display-title language figure-alt table-headers heading-untagged list-untagged contrast "  # noqa: SIM905
        "link-text link-description".split()
    )


def test_the_sandbox_gives_the_same_result(examples):
    data, request = (examples / "faulty.pdf").read_bytes(), replace(EVERY_RULE, page_pictures=True)
    engines = Engines(one_user=True)
    try:
        assert engines.scan_document("pdf", data, request) == scan(data, request)
    finally:
        engines.close()


def test_a_finding_has_page_box_path_and_excerpt():
    draft = Draft()
    draft.heading("Opening hours")
    draft.new_page()
    draft.block("P", *PROSE)
    draft.y = 500
    draft.text(draft.tag("H3", draft.tag("Sect")), "Holidays", 100, size=10)
    [seen] = observe(draft, "heading-levels")
    place = seen.location
    assert (place.page_number, place.structure_path, place.excerpt) == (2, "Document/Sect/H3", "Holidays")
    assert place.bbox == pytest.approx((100, 284.2, 138.3, 294.2), abs=0.2)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_the_box_is_where_the_rotated_and_cropped_page_shows_it(rotation):
    draft = Draft()
    draft.draw(draft.tag("Figure"), "100 600 m 180 600 l 140 640 l f")
    draft.page.Rotate, draft.page.CropBox = rotation, [50, 300, 450, 700]
    data = draft.save()
    inked = Image.open(io.BytesIO(render_page(data, 1, 400))).convert("L").point(lambda value: 255 * (value < 200))
    assert observe(data, "figure-alt")[0].location.bbox == pytest.approx(inked.getbbox(), abs=1.5)


def test_messages_never_quote_the_document():
    draft = Draft(title="Zebra.docx")
    draft.block("Zebra", "Zebra crossing")
    draft.text(None, "Zebra with no tag")
    draft.tree("Figure")[0].Alt = "zebra.png"
    draft.field("zebra", TU=None)
    draft.catalog.Lang = "zebra zebra"
    seen = observe(draft)
    assert len(seen) >= 6
    assert not [each for each in seen if "zebra" in f"{each.message} {each.location.structure_path}".lower()]


def test_every_rule_describes_itself_and_both_ways_to_mend_it():
    assert len({rule.id for rule in RULES}) == len(RULES)
    for rule in RULES:
        assert rule.description, rule.id
        at_source, in_file = (step.partition(":")[0] for step in rule.repair.steps)
        assert at_source == "In the source application" and in_file in ("In Acrobat Pro", "With Preflight"), rule.id


def test_only_requested_rules_run_and_each_says_how_it_fared(examples):
    request = EngineRequest(frozenset({"pdf.figure-alt", "pdf.formula-alt"}))
    result = scan((examples / "faulty.pdf").read_bytes(), request)
    statuses = {rule_id: check.status for rule_id, check in result.checks.items()}
    assert statuses == {"pdf.figure-alt": "ran", "pdf.formula-alt": "inapplicable"}
    assert [seen.rule_id for seen in result.observations] == ["pdf.figure-alt"]


def test_a_rule_that_throws_is_an_error_and_spares_the_others(examples, monkeypatch):
    broken = [replace(each, judge=lambda _: 1 / 0) if each.rule.id == "pdf.title" else each for each in PDF_RULES]
    monkeypatch.setattr(engine, "PDF_RULES", broken)
    result = scan((examples / "faulty.pdf").read_bytes(), EVERY_RULE)
    assert result.checks["pdf.title"].status == "error"
    assert "pdf.figure-alt" in {seen.rule_id for seen in result.observations}


def test_pages_with_findings_have_outlines_and_pictures_only_on_request():
    draft = Draft()
    draft.block("P", *PROSE)
    draft.new_page()
    draft.block("P", *PROSE)
    draft.image(draft.tag("Figure"), Image.new("RGB", (9, 9), "teal"), 100, 50)
    data, request = draft.save(), EngineRequest(frozenset({"pdf.figure-alt"}))
    [layout] = scan(data, request).layouts
    assert (layout.page_number, len(layout.text), len(layout.images), layout.picture_jpeg_base64) == (2, 3, 1, None)
    [layout] = scan(data, replace(request, page_pictures=True)).layouts
    assert Image.open(io.BytesIO(base64.b64decode(layout.picture_jpeg_base64))).width == 700


def test_a_missing_identifier_fails_pdfua_but_not_wcag():
    draft = Draft()
    draft.block("P", *PROSE)
    draft.catalog.Metadata.write(draft.catalog.Metadata.read_bytes().replace(b"<pdfuaid:part>1</pdfuaid:part>", b""))
    [finding] = findings(draft.save(), "pdfua-1")
    assert (finding.severity, finding.references) == ("minor", {"pdfua1": ["5"], "matterhorn": ["06-002"]})
    assert findings(draft.save(), "wcag-2.2-aaa") == []


@pytest.fixture(scope="module")
def untagged():
    draft = Draft()
    for _ in range(5):
        draft.block("P", *PROSE)
        draft.link("Opening hours", Contents=None)
        draft.y -= 24
        draft.image(None, Image.new("RGB", (9, 9), "teal"), 100, 50)
        draft.new_page()
    del draft.catalog.StructTreeRoot, draft.catalog.MarkInfo
    return draft.save()


def test_an_untagged_document_gives_one_blocker_and_says_what_did_not_run(untagged):
    assert [(f.rule_id, f.severity) for f in findings(untagged, "wcag-2.2-aa")] == [("pdf.tagged", "blocker")]
    assert scan(untagged, EVERY_RULE).checks["pdf.figure-alt"].status == "skipped"


def test_under_pdfua_an_untagged_document_gets_one_finding_for_each_clause(untagged):
    cited = [clause for finding in findings(untagged, "pdfua-1") for clause in finding.references["pdfua1"]]
    assert sorted(cited) == ["6.2", "7.1", "7.18.1", "7.18.5"]


def incomplete(data):
    return [limitation.code for limitation in scan(data, EVERY_RULE).limitations if limitation.incomplete]


def test_a_page_that_cannot_be_decoded_makes_the_scan_incomplete():
    draft = Draft()
    draft.resources.XObject.Broken = draft.form("not deflated", Filter=Name.FlateDecode)
    draft.draw(draft.tag("P"), "/Broken Do")
    assert incomplete(draft.save()) == ["content_unreadable"]


@pytest.mark.parametrize("ending", [bytes, lambda _: b"", lambda checksum: checksum + b"\r\n"])
def test_compressed_content_is_read_whatever_follows_its_data(ending):
    draft = Draft()
    packed = zlib.compress(b"20 20 200 200 re f")
    draft.resources.XObject.Packed = draft.form("")
    draft.resources.XObject.Packed.write(packed[:-4] + ending(packed[-4:]), filter=Name.FlateDecode)
    draft.draw(None, "/Packed Do")
    assert incomplete(draft.save()) == []
    assert "pdf.untagged-graphics" in {each.rule_id for each in scan(draft.save(), EVERY_RULE).observations}


def test_forms_that_multiply_without_end_make_the_scan_incomplete():
    draft = Draft()
    for level in range(40):
        draft.resources.XObject[f"/X{level}"] = draft.form(f"/X{level + 1} Do " * 2 + "x " * 5000)
    draft.draw(draft.tag("P"), "/X0 Do")
    assert incomplete(draft.save()) == ["content_unreadable"]


def test_a_dynamic_xfa_form_makes_the_scan_incomplete():
    draft = Draft()
    packet = draft.pdf.make_stream(b"<config><dynamicRender>required</dynamicRender></config>")
    draft.catalog.AcroForm = Dictionary(Fields=[], XFA=packet)
    assert incomplete(draft.save()) == ["xfa_not_checked"]


def test_numbers_that_overflow_stay_out_of_the_result():
    draft = Draft()
    draft.draw(draft.tag("Figure"), f"{'9' * 400} 0 0 1 0 0 cm 0 0 9 9 re f BT /Regular 9 Tf (far) Tj ET")
    [layout] = scan(draft.save(), EVERY_RULE).layouts
    assert b"null" not in encode(layout.text)
