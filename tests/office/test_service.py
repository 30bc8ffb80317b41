"""Slides and sheets go wherever Word files do."""

import pytest

from preflight.standards.kinds import KINDS
from tests.harness.web import Answer, page
from tests.office import sheets, slides

FILES = {
    "pptx": slides.deck(
        *(slides.slide(slides.title(f"Walk {n}"), *[slides.picture()] * (n == 2)) for n in range(1, 12))
    ),
    "xlsx": sheets.workbook(sheets.table(), sheets.picture()),
}
PLACES = {"pptx": {"slide": 2, "heading": "Walk 2"}, "xlsx": {"sheet": "Walks", "cells": "E2"}}


@pytest.mark.parametrize(("kind", "credits"), [("pptx", 2), ("xlsx", 1)])
def test_an_upload_is_scanned_placed_and_charged(tenant, kind, credits):
    upload = tenant.upload(FILES[kind], KINDS[kind].media_type)
    scan = tenant.scan({"type": "upload", "upload_id": upload["id"]}, profiles=["us-section-508-ict@latest"])
    (finding,) = tenant.findings(scan)
    assert (finding["rule_id"], PLACES[kind].items() <= finding["location"].items()) == (f"{kind}.image-alt", True)
    assert tenant.usage()["components"]["document_pages"] == credits
    assert tenant.send("GET", f"/v1/scans/{scan['id']}/reports/acr").status_code == 200


def test_a_site_scan_reads_linked_slides_and_sheets(tenant, web_server):
    routes = {f"/parks.{kind}": Answer(data, media_type=KINDS[kind].media_type) for kind, data in FILES.items()}
    server = web_server({"/": page(links=list(routes)), **routes})
    scan = tenant.scan({"type": "site", "url": server.url, "include_documents": True})
    assert {"pptx.image-alt", "xlsx.image-alt"} <= {finding["rule_id"] for finding in tenant.findings(scan)}
