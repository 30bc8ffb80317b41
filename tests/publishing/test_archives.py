"""A real WordPress whose tag archives outnumber what a crawl takes of them."""

import lxml.etree
import pytest

from tests.service.test_sites import QUICK, pages_of

GATE = {"quality_gate": {"block_on": []}}


@pytest.mark.slow
def test_archives_that_were_not_scanned_never_look_like_a_pass(tenant, wordpress, service):
    service.configure(egress_allow=(*service.runtime.settings.egress_allow, wordpress.host))
    tags = [wordpress.ask("POST", "/wp/v2/tags", json={"name": f"ward{number}"})["id"] for number in range(13)]
    wordpress.ask("POST", "/wp/v2/posts", json={"title": "Bins", "status": "publish", "tags": tags})
    site = {"type": "site", "url": wordpress.url}
    scan = tenant.scan(site, **QUICK, **GATE)
    assert (scan["result"], scan["site"]["counters"]["skipped"]) == ("incomplete", 3)
    assert [each["code"] for each in scan["quality_gate"]["reasons"]] == ["incomplete"]
    for name in ("json", "html", "sarif", "junit"):
        assert (name, "tag archives" in tenant.get(scan["links"][f"report_{name}"]).text) == (name, True)
    junit = lxml.etree.fromstring(tenant.get(scan["links"]["report_junit"]).content)
    assert junit.xpath("//testcase[error]/@name") == ["The scan is complete"]
    for remedy in ({"exclude": ["/tag", "/author"]}, {"include": ["*", "/tag", "/author"]}):
        again = tenant.scan(site | remedy, **QUICK, **GATE)
        assert (again["quality_gate"]["status"], again["site"]["counters"]["skipped"]) == ("passed", 0)
        assert "/bins/" in pages_of(tenant, again)
