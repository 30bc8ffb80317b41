from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.conftest import unavailable
from tests.docx.corpus import REFUSALS, cases
from tests.harness.tenant import DOCX, PDF
from tests.harness.web import serve_folder

PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")


@pytest.fixture(autouse=True)
def _once(request):
    if request.config.getoption("--fleet"):
        pytest.skip("The files do not depend on the database or the store.")


def outcome(tenant, file, media_type):
    upload = tenant.upload(file.read_bytes(), media_type, retention="0h")
    if upload["status"] != "ready":
        return upload["rejection"]["code"]
    return tenant.scan({"type": "upload", "upload_id": upload["id"]})["status"]


def outcomes(tenant, files, media_type):
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(lambda file: outcome(tenant, file, media_type), files))


@pytest.mark.timeout(900)
def test_every_real_pdf_completes(tenant, corpora):
    assert outcomes(tenant, sorted((corpora / "pdf-real").rglob("*.pdf")), PDF) == ["completed"] * 81


@pytest.mark.timeout(900)
def test_every_word_file_completes_or_is_refused_for_its_reason(tenant, corpora):
    expected = {case["path"]: REFUSALS.get(case["kind"], "completed") for case in cases(corpora)}
    assert outcomes(tenant, expected, DOCX) == list(expected.values())


def test_a_page_of_pythons_documentation_completes(tenant, web_server):
    if not PYTHON_DOCS.is_dir():
        unavailable("python3.11-doc is not installed.")
    server = web_server({"*": serve_folder(PYTHON_DOCS)})
    scan = tenant.scan({"type": "url", "url": f"{server.url}/library/zlib.html"})
    assert (scan["status"], scan["result"]) == ("completed", "detected_failures")
