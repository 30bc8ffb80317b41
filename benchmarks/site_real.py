"""Debian's python3.11-doc as a site: discovery, the service's share of the CPU, and memory over 1,060 pages."""

import statistics
import sys
import time
from urllib.parse import urldefrag, urljoin

from lxml import html

from benchmarks.harness import Verdicts, deployed, measure, repeating, started_cpu, tree_megabytes
from benchmarks.web_sites import documentation
from tests.harness.processes import COMMAND
from tests.harness.tenant import ok
from tests.harness.web import WebServer, serve_folder, sitemap

ROOT, _ = documentation("python3.11-doc", 0)
PAGES = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.rglob("*.html"))
HOURS = 3 * 3600


def reachable() -> set[str]:
    """By the links in the files themselves."""
    found, waiting = {"index.html"}, ["index.html"]
    while waiting:
        page = waiting.pop()
        links = {urldefrag(urljoin(page, each.strip())).url for each in html.parse(ROOT / page).xpath("//a/@href")}
        waiting += links.intersection(PAGES) - found
        found.update(waiting)
    return found


def cpu(site: WebServer, verdict: Verdicts) -> None:
    urls = [f"{site.url}/a/{path}" for path in PAGES[::7]]
    site.routes["/some.xml"] = sitemap(urls)
    scan = ["env", f"PREFLIGHT_EGRESS_ALLOW={site.host}", *COMMAND, "scan", "--block-on", "none", "--depth", "standard"]
    local = measure([*scan, "--format", "json", "--output", "/dev/null", *urls]).cpu_seconds
    with deployed(egress_allow=site.host) as deployment:
        server = deployment.serve()
        tenant, before = deployment.tenant(server), started_cpu()
        path = tenant.start({"type": "site", "url": f"{site.url}/some.xml"})["links"]["self"]
        while not (record := ok(tenant.get(path)))["completed_at"]:
            time.sleep(2)
        served = started_cpu() - before
    ratio = served / local
    holds = ratio <= 1.25 and record["site"]["counters"]["completed"] == len(urls)
    verdict(
        holds, f"{len(urls)} pages: {served:.0f} CPU s served, {local:.0f} locally, ratio {ratio:.2f} (at most 1.25)"
    )


def memory(site: WebServer, verdict: Verdicts) -> None:
    site.routes["/twice.xml"] = sitemap(f"{site.url}/{copy}/{path}" for copy in "ab" for path in PAGES)
    with deployed(egress_allow=site.host) as deployment:
        server = deployment.serve()
        tenant, samples = deployment.tenant(server), []
        scan = tenant.start({"type": "site", "url": f"{site.url}/twice.xml"})

        def sample() -> None:
            done = ok(tenant.get(scan["links"]["self"]))["site"]["counters"]["completed"]
            samples.append((done, tree_megabytes(server.pid)))

        with repeating(sample, 1):
            scan = tenant.wait(scan, HOURS)
        groups = ok(tenant.get(scan["links"]["issue_groups"], limit=5))["data"]
    total = 2 * len(PAGES)
    verdict(scan["site"]["counters"]["completed"] == total, f"By sitemap: {scan['site']['counters']}")
    for group in groups:
        print(f"      {group['rule_id']} on {group['page_count']} pages: {group['examples'][0]['message']}")
    # Pages differ in size, so each figure is the median of a stretch.
    early, late = (statistics.median(size for done, size in samples if end - 50 <= done <= end) for end in (100, total))
    verdict(
        late <= 1.3 * early,
        f"Memory: {early:.0f} MB by page 100, {late:.0f} by page {total}, ratio {late / early:.2f} (at most 1.3)",
    )


def crawl(site: WebServer, verdict: Verdicts) -> None:
    with deployed(egress_allow=site.host) as deployment:
        tenant = deployment.tenant(deployment.serve())
        # Discovery is the subject here, so the rules are switched off but for one.
        rules = {
            rule["id"]: {"enabled": rule["id"] == "web.language"} for rule in tenant.all("/v1/rules", asset_type="url")
        }
        pack = tenant.create("/v1/rule-packs", name="Discovery", rules=rules)
        scan = tenant.wait(
            tenant.start({"type": "site", "url": f"{site.url}/a/index.html"}, rule_pack_id=pack["id"]), HOURS
        )
        found = {page["url"].partition("/a/")[2] for page in tenant.all(scan["links"]["pages"], status="completed")}
    expected = reachable()
    verdict(expected <= found, f"By crawl: {len(found & expected)} of the {len(expected)} pages that links reach")


def main(*parts: str) -> int:
    verdict = Verdicts()
    with WebServer({"*": serve_folder(ROOT, ("/a", "/b"))}) as site:
        for part in (cpu, crawl, memory):
            if not parts or part.__name__ in parts:
                part(site, verdict)
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
