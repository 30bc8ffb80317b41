"""A monitor's unchanged rescan against its first. `sample` takes an eighth of the site."""

import sys
import time
from pathlib import Path

from benchmarks.harness import CORPORA, Verdicts, deployed, started_cpu
from tests.harness.tenant import ok
from tests.harness.web import WebServer, page, serve_folder, sitemap
from tests.monitors.estate import watch

DOCUMENTATION = Path("/usr/share/doc/python3.11/html")


def rescan(verdict, every=1):
    pages = sorted(each.relative_to(DOCUMENTATION).as_posix() for each in DOCUMENTATION.rglob("*.html"))[::every]
    files = [each.relative_to(CORPORA).as_posix() for each in sorted(CORPORA.glob("pdf-real/**/*.pdf"))][:80:every]
    pictures, documents = serve_folder(DOCUMENTATION), serve_folder(CORPORA)
    with WebServer() as site, deployed(egress_allow=site.host) as deployment:
        site.routes["*"] = lambda request: (documents if request.path.endswith(".pdf") else pictures)(request)
        site.routes["/files"] = page(links=[f"/{each}" for each in files])
        site.routes["/sitemap.xml"] = sitemap(f"{site.url}/{each}" for each in (*pages, "files"))
        server = deployment.serve()
        tenant, runs = deployment.tenant(server), []
        monitor = watch(tenant, site)
        for _ in range(2):
            before, scan = started_cpu(), ok(tenant.post(monitor["links"]["runs"]), 202)
            while ok(tenant.get(monitor["links"]["self"]))["running_scan_id"]:
                time.sleep(2)
            cpu, scan = started_cpu() - before, tenant.wait(scan)
            runs.append((cpu, scan["site"]["counters"], sorted(each["fingerprint"] for each in tenant.findings(scan))))
    (first, _, found), (second, counters, again) = runs
    print(f"{len(pages)} pages and {len(files)} PDFs, on a server with no validators: {counters}")
    verdict(second <= first / 10, f"The rescan takes {second:.1f} CPU s against {first:.1f}: 1/{first / second:.0f}")
    verdict(found == again, f"It has the same {len(found):,} findings")


def main(*chosen):
    verdict = Verdicts()
    for name in chosen or ("rescan",):
        {"rescan": rescan, "sample": lambda each: rescan(each, every=8)}[name](verdict)
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
