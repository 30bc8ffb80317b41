"""A user's program, as the manual has it. It takes the service, a site and a PDF, and prints the client's version."""

import sys
from concurrent.futures import ThreadPoolExecutor

from preflight import __version__
from preflight.client import Client, NotFound, UploadRejected, verify_evidence

service, site, pdf = sys.argv[1:]
with Client(service) as client, ThreadPoolExecutor() as pool:
    whole = client.create_scan({"type": "site", "url": site, "include_documents": True})
    pasted = pool.submit(client.scan_html, "<img src=a.png width=90 height=90>", options={"depth": "standard"})
    first = client.scan_file(pdf, quality_gate={"block_on": ["critical"]})
    again = client.scan_file(pdf, options={"compare_to_baseline": first.id})
    assert (first.status, first.result) == ("completed", "detected_failures")
    assert len(list(client.findings(first, outcome="failed"))) == first.summary.failures
    assert {each.baseline_state for each in client.findings(again)} == {"recurring"}
    assert client.diff(again, first).new == []
    assert client.coverage(first).rules
    assert verify_evidence(client.report(first, "evidence"), client.evidence_keys(), [client.report(first, "html")])
    assert list(client.findings(pasted.result()))

    whole = client.wait(whole)
    assert len(list(client.pages(whole))) == whole.site.counters.discovered == 3
    assert list(client.issue_groups(whole)) and list(client.findings(whole))
    assert {first.id, again.id, whole.id} <= {each.id for each in client.scans()}
    for error, call in (
        (NotFound, lambda: client.get_scan("scn_0")),
        (UploadRejected, lambda: client.upload(b"", "a")),
    ):
        try:
            call()
        except error:
            continue
        sys.exit(f"No {error.__name__} was raised.")
print(__version__)
