import shutil

import pytest

from preflight.engines.contract import EngineRequest
from preflight.engines.registry import rules_of
from preflight.engines.runner import Engines
from tests.conftest import unavailable
from tests.docx.builder import PROSE
from tests.docx.cases import ALT
from tests.docx.scanning import convert_with_libreoffice
from tests.office import sheets, slides
from tests.office.corpus import cases, differences, is_from_government, review_items
from tests.office.fixing import found

# LibreOffice 7.4 loses the header row of a slide's table and the alt text of a sheet's chart, so these have none.
WELL_MADE = {
    "pptx": lambda: slides.deck(
        slides.slide(slides.title("Our parks"), slides.content(PROSE, slides.link("The map of the parks"))),
        slides.slide(slides.title("Walks"), slides.picture(ALT, (400, 400, 200, 100))),
    ),
    "xlsx": lambda: sheets.workbook(
        sheets.table(),
        sheets.picture("E20", description=ALT),
        sheets.call("write_url", "E1", "https://example.org/", None, "The map"),
    ),
}


@pytest.fixture(scope="module")
def scanned(corpora):
    engines = Engines(one_user=True)
    try:
        results = []
        for kind in ("pptx", "xlsx"):
            for case in cases(corpora, kind):
                data = case["path"].read_bytes()
                intake = engines.inspect(data, None)
                result = engines.scan_document(intake.asset_type, data, EngineRequest(frozenset(rules_of(kind))))
                assert (intake.asset_type, intake.page_count) == (kind, result.page_count)
                results.append((case, result))
        return results
    finally:
        engines.close()


def test_every_public_file_completes_in_the_sandbox_and_agrees_with_the_table(scanned):
    assert len(scanned) == 103
    assert [
        case["file"] for case, result in scanned for check in result.checks.values() if check.status == "error"
    ] == []
    assert [(case["file"], column) for case, result in scanned for column in differences(case, result)] == []


def test_government_decks_average_under_one_review_item_for_two_slides(scanned):
    decks = [(case, result) for case, result in scanned if "slides" in case and is_from_government(case)]
    assert 2 * sum(review_items(result) for _, result in decks) < sum(int(case["slides"]) for case, _ in decks)


@pytest.mark.parametrize("kind", WELL_MADE)
def test_a_well_made_file_has_no_finding_also_after_libreoffice_saves_it(kind, tmp_path):
    data = WELL_MADE[kind]()
    assert found(data) == []
    if not shutil.which("soffice"):
        unavailable("LibreOffice is not installed.")
    (source := tmp_path / f"parks.{kind}").write_bytes(data)
    convert_with_libreoffice([source], kind, tmp_path / "saved")
    assert found((tmp_path / "saved" / source.name).read_bytes()) == []
