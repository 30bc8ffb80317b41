import shutil

import pytest

from preflight.engines.intake.inspection import inspect
from preflight.engines.runner import Engines
from preflight.platform.failures import ScanFailure
from preflight.standards.kinds import KINDS
from tests.conftest import unavailable
from tests.docx.corpus import REFUSALS, cases, compare
from tests.docx.scanning import EVERY_RULE, convert_with_libreoffice, identities, observations


@pytest.fixture(scope="module")
def saved_again(examples, tmp_path_factory):
    if not shutil.which("soffice"):
        unavailable("LibreOffice is not installed.")
    folder = tmp_path_factory.mktemp("saved")
    convert_with_libreoffice([examples / "mended.docx", examples / "faulty.docx"], "docx", folder)
    return folder


def test_the_mended_example_has_no_finding(examples):
    assert observations((examples / "mended.docx").read_bytes()) == []


def test_the_mended_example_has_none_after_libreoffice_saves_it(saved_again):
    assert observations((saved_again / "mended.docx").read_bytes()) == []


def test_the_faulty_example_shows_typical_faults(examples):
    found = observations((examples / "faulty.docx").read_bytes())
    expected = "title language image-alt fake-heading table-header heading-skip typed-list contrast link-text"
    assert " ".join(item.rule_id.removeprefix("docx.") for item in found) == expected


def test_saving_the_faulty_example_again_makes_no_finding_new(examples, saved_again):
    before, after = (identities((folder / "faulty.docx").read_bytes()) for folder in (examples, saved_again))
    assert not after - before
    # LibreOffice gives a document its own language where there is none.
    assert [rule_id for rule_id, _ in before - after] == ["docx.language"]


def test_every_public_document_agrees_with_the_table_or_shows_why_not(corpora):
    documents = [case for case in cases(corpora) if case["kind"] == "docx"]
    assert len(documents) == 61
    assert [(case["file"], column) for case in documents for column, reason in compare(case) if not reason] == []


def test_the_sandbox_admits_and_scans_the_public_documents_and_refuses_the_rest(corpora):
    engines = Engines(one_user=True)
    try:
        for case in cases(corpora):
            data = case["path"].read_bytes()
            if case["kind"] in REFUSALS:
                with pytest.raises(ScanFailure) as refusal:
                    engines.inspect(data, KINDS["docx"].media_type)
                assert refusal.value.code == REFUSALS[case["kind"]], case["file"]
            else:
                result = engines.scan_document("docx", data, EVERY_RULE)
                assert result.observations == observations(data), case["file"]
                assert result.page_count == inspect(data, None).page_count
    finally:
        engines.close()
