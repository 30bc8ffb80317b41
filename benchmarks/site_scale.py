"""The service's own cost for the largest site, on SQLite, with the engine replaced by a double."""

import statistics
import sys
import time

from benchmarks.harness import EXAMPLES, Verdicts, deployed, peak_megabytes, repeating
from benchmarks.service import served_seconds
from preflight.platform.paging import write_cursor
from preflight.platform.settings import Settings
from preflight.platform.vault import open_vault
from preflight.sites.tables import POSITIONS_PER_PAGE
from tests.harness.tenant import ok
from tests.harness.web import WebServer, sitemap

DOUBLE = [sys.executable, "-m", "benchmarks.site_double"]


def read_seconds(tenant, path: str, **query) -> float:
    def once() -> float:
        started = time.perf_counter()
        assert len(ok(tenant.get(path, limit=100, **query))["data"]) == 100
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(30))


def run(pages: int, verdict: Verdicts) -> float:
    with WebServer() as site, deployed(egress_allow=site.host, rate_limit=0) as deployment:
        site.routes["/sitemap.xml"] = sitemap(f"{site.url}/page/{n}" for n in range(pages))
        server = deployment.serve(command=DOUBLE)
        tenant, neighbour = deployment.tenant(server), deployment.tenant(server)
        asset = neighbour.asset_of(EXAMPLES / "faulty.docx")
        idle = statistics.median(served_seconds(neighbour, asset) for _ in range(9))
        busy, started = [], time.perf_counter()
        with repeating(lambda: busy.append(served_seconds(neighbour, asset)), 1):
            scan = tenant.wait(tenant.start({"type": "site", "url": site.url}), 3600)
        seconds, peak = time.perf_counter() - started, peak_megabytes(server.pid)
        whole = scan["summary"]["critical"] + scan["summary"]["major"] == pages * 20 == tenant.usage()["used"] * 20
        reports = [name.removeprefix("report_") for name in scan["links"] if name.startswith("report_")]
        verdict(
            whole and peak < 1000,
            f"{pages} pages: {seconds:.0f} s, peak {peak:.0f} MB (under 1000), with {', '.join(reports)}",
        )
        middle, worst = statistics.median(busy), max(busy)
        verdict(
            middle <= 3 * idle and worst <= 50 * idle,
            f"  another tenant's scan: {idle:.3f} s idle; meanwhile {middle / idle:.1f} times that (at most 3), "
            f"worst {worst / idle:.1f} (at most 50)",
        )

        # Walking there would take 5,000 requests, so the cursor is made as the service makes it.
        path, vault = scan["links"]["findings"], open_vault(Settings(data_dir=deployment.settings["data_dir"]))
        cursor = write_cursor(
            vault, f"{ok(tenant.get('/v1/me'))['key_id']} {path}?", [(pages - 4) * POSITIONS_PER_PAGE - 1]
        )
        first, last = read_seconds(tenant, path), read_seconds(tenant, path, cursor=cursor)
        verdict(last < 1.5 * first, f"  findings: first page {first * 1000:.1f} ms, last {last * 1000:.1f} ms")
    return seconds


def main(pages: int = 25_000) -> int:
    verdict = Verdicts()
    # The machine's speed drifts during the long run, so the short one goes before and after it.
    before, large, after = (run(count, verdict) for count in (pages // 10, pages, pages // 10))
    small = (before + after) / 2
    verdict(large <= 12 * small, f"Ten times the pages take {large / small:.1f} times as long (at most 12)")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
