"""The semantic rules, on what real exporters write and on cases that those do not produce."""

from collections import Counter
from dataclasses import replace
from shutil import which

import pytest
from pikepdf import Name
from PIL import Image

from benchmarks.accuracy.pdf_damage import DAMAGES
from benchmarks.accuracy.pdf_samples import LOOKS, samples
from benchmarks.accuracy.pdf_semantics import conforming, review_items, trials
from preflight.engines.contract import EngineRequest
from preflight.engines.pdf.engine import scan
from preflight.engines.web.browser import find_browser
from tests.conftest import unavailable
from tests.pdf.builder import ARTIFACT, PROSE, Draft
from tests.pdf.scanning import observe, rules_found

# The exporters' samples are short and have no labelled fields. These have tests of their own below.
NOT_IN_THE_SAMPLES = {"field without a label", "long document without bookmarks", "list broken at a page end"}


@pytest.fixture(scope="module")
def exported():
    if not (find_browser(None) and which("soffice")):
        unavailable("These tests need Chromium and LibreOffice.")
    return samples(1, tuple(replace(look, sections=6) for look in LOOKS[2:]))


def test_conforming_documents_get_under_one_review_item_in_five_pages(corpora):
    items, pages = review_items(conforming(corpora))
    assert items < pages / 5


def test_sound_exports_get_no_review_item_but_for_the_exporters_own_list_tags(exported):
    for name, data in exported.items():
        doubted = {seen.rule_id for seen in observe(data) if seen.outcome == "needs_review"}
        assert doubted <= {"pdf.list-item", "pdf.list-numbering"}, name


def test_every_kind_of_damage_to_an_export_is_caught(exported):
    damages = [damage for damage in DAMAGES if damage.name not in NOT_IN_THE_SAMPLES]
    done = [trial for name, data in exported.items() for trial in trials(name, data, damages, 1, seed=1)]
    caught = Counter(trial.damage for trial in done if trial.caught)
    assert caught.keys() == {damage.name for damage in damages}
    assert caught.total() >= 0.9 * len(done), [(trial.damage, trial.source) for trial in done if not trial.caught]


@pytest.mark.parametrize(
    ("tooltip", "found"), [("Family name", []), (None, ["field-label"]), ("Text12", ["field-label-quality"])]
)
def test_a_field_needs_a_label_that_says_something(tooltip, found):
    draft = Draft()
    draft.field(TU=tooltip, Contents=None)
    assert rules_found(draft) == found


@pytest.mark.parametrize(("pages", "min_pages", "found"), [(20, None, 0), (21, None, 1), (5, 5, 1)])
def test_a_long_document_needs_bookmarks(pages, min_pages, found):
    draft = Draft()
    for _ in range(pages - 1):
        draft.new_page()
    parameters = {"pdf.bookmarks": {"min_pages": min_pages}} if min_pages else {}
    assert len(scan(draft.save(), EngineRequest(frozenset({"pdf.bookmarks"}), parameters)).observations) == found


@pytest.mark.parametrize(("resumes_at", "found"), [(3, ["list-broken"]), (1, [])])
def test_a_list_that_counts_on_after_a_page_end_is_broken(resumes_at, found):
    draft = Draft()
    for first in (1, resumes_at):
        draft.listing([(f"{first}.", "Choose a room"), (f"{first + 1}.", "Sign the form")], "Decimal")
        draft.new_page()
    assert rules_found(draft) == found


def test_bullets_that_are_shapes_make_a_list_too():
    draft = Draft()
    for words in ("Choose a room", "Sign the form", "Collect the key"):
        draft.draw(ARTIFACT, f"62 {draft.y + 2} 4 4 re f")
        draft.block("P", words)
    assert rules_found(draft) == ["list-untagged"]


def test_what_every_list_lacks_is_one_finding():
    draft = Draft()
    for _ in range(4):
        del draft.listing([("1.", "Choose a room"), ("2.", "Sign the form")], "Decimal").A
    assert [(seen.rule_id, seen.occurrences) for seen in observe(draft)] == [("pdf.list-numbering", 4)]


def test_a_running_head_with_no_marking_is_one_minor_finding_and_no_barrier():
    draft = Draft()
    for _ in range(4):
        draft.y = 765
        draft.text(None, "Mill Street Library")
        draft.y = 700
        draft.block("P", *PROSE)
        draft.new_page()
    [seen] = observe(draft)
    assert (seen.rule_id, seen.severity, seen.occurrences, seen.references.wcag) == (
        "pdf.untagged-text",
        "minor",
        4,
        (),
    )


def test_a_title_before_the_first_section_is_not_asked_to_be_a_heading():
    draft = Draft()
    draft.heading("News from the library", "P", 26)
    draft.block("P", *PROSE)
    draft.heading("Opening hours")
    draft.block("P", *PROSE)
    assert rules_found(draft) == []


def test_fields_are_reached_in_the_order_of_the_array_unless_the_page_says_otherwise():
    draft = Draft()
    draft.page.Annots = [draft.field(name) for name in ("first", "second")][::-1]
    assert observe(draft, "focus-order") == []
    draft.page.Tabs = Name.A
    assert [seen.location.name for seen in observe(draft, "focus-order")] == ["first"]


def test_a_photograph_is_neither_a_scan_nor_a_picture_of_text():
    draft, photograph = Draft(), Image.effect_mandelbrot((400, 500), (-2, -1.2, 0.8, 1.2), 60)
    draft.image(draft.tag("Figure", Alt="A fractal in shades of grey"), photograph, 500, 650)
    draft.new_page()
    draft.image(draft.tag("Figure", Alt="The same fractal, smaller"), photograph, 200, 200)
    assert rules_found(draft) == []


@pytest.mark.parametrize(
    ("title", "found"), [("Microsoft Word - final2.docx", ["title-quality"]), ("Fees in 2027", [])]
)
def test_a_file_name_is_no_title(title, found):
    draft = Draft(title=title)
    draft.block("P", *PROSE)
    assert rules_found(draft) == found
