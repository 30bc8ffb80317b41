from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.conftest import unavailable
from tests.docx.corpus import REFUSALS, cases
from tests.harness.tenant import DOCX, PDF
from tests.harness.web import serve_folder

PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")
pytestmark = pytest.mark.any_backend


def outcome(tenant, file, media_type):
    upload = tenant.upload(file.read_bytes(), media_type, retention="0h")
    if upload["status"] != "ready":
        return upload["rejection"]["code"]
    return tenant.scan({"type": "upload", "upload_id": upload["id"]})["status"]


def outcomes(tenant, files, media_type):
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(lambda file: outcome(tenant, file, media_type), files))


# The engines' own tests read every file too, so the quick run sends a sample through the service.
every_nth = pytest.mark.parametrize("step", [8, pytest.param(1, marks=pytest.mark.slow)])


@every_nth
@pytest.mark.timeout(900)
def test_real_pdfs_complete(tenant, corpora, step):
    files = sorted((corpora / "pdf-real").rglob("*.pdf"))
    assert len(files) == 81 and set(outcomes(tenant, files[::step], PDF)) == {"completed"}


@every_nth
@pytest.mark.timeout(900)
def test_word_files_complete_or_are_refused_for_their_reason(tenant, corpora, step):
    expected = {case["path"]: REFUSALS.get(case["kind"], "completed") for case in cases(corpora)}
    expected = {path: end for at, (path, end) in enumerate(expected.items()) if at % step == 0 or end != "completed"}
    assert outcomes(tenant, expected, DOCX) == list(expected.values())


def test_a_page_of_pythons_documentation_completes(tenant, web_server):
    if not PYTHON_DOCS.is_dir():
        unavailable("python3.11-doc is not installed.")
    server = web_server({"*": serve_folder(PYTHON_DOCS)})
    scan = tenant.scan({"type": "url", "url": f"{server.url}/library/zlib.html"})
    assert (scan["status"], scan["result"]) == ("completed", "detected_failures")
