"""A round of answers or corrections against the first fix of a scan, and against a round after many corrections."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import Verdicts, deployed, started_cpu
from benchmarks.scans import real_scans
from preflight.fixes import editing, reviewing
from preflight.platform.settings import Settings
from preflight.repair.edit_requests import Request
from preflight.service.schema import open_runtime
from preflight.tenants.access import operator
from tests.harness.tenant import PDF, ok

PAGES, ROUNDS, CORRECTIONS = 10, 3, 200
MAX_SHARE, MAX_GROWTH = 0.1, 1.25


def main() -> int:
    verdict = Verdicts()
    with tempfile.TemporaryDirectory() as folder, deployed(rate_limit=0) as deployment:
        real_scans(source := Path(folder, "scan.pdf"), PAGES)
        tenant = deployment.tenant(deployment.serve())
        runtime = open_runtime(Settings(data_dir=deployment.settings["data_dir"]))
        actor = operator(tenant.organization_id, tenant.project_id)
        body = {"project_id": tenant.project_id, "environment": tenant.environment}
        body["upload_id"] = tenant.upload(source.read_bytes(), PDF)["id"]

        def cpu_of(start) -> float:
            """Of the service with all its processes, until the fix has ended."""
            before, path = started_cpu(), f"/v1/fixes/{start()}"
            while (fix := ok(tenant.get(path)))["status"] in ("queued", "running"):
                time.sleep(1)  # Each request costs the service some CPU too.
            assert fix["status"] == "fixed", fix["failure"]
            return started_cpu() - before

        first = cpu_of(lambda: ok(tenant.post("/v1/fixes", body), 202)["id"])
        [fix] = tenant.all("/v1/fixes")
        doubts = iter(each for each in tenant.all(fix["links"]["questions"]) if each["kind"] == "check")

        def answer() -> str:
            given = {"answers": [{"id": next(doubts)["id"], "answer": "yes"}]}
            return ok(tenant.post(fix["links"]["answers"], given), 202)["id"]

        def correct(count: int = 1) -> str:
            with runtime.write() as db:
                blocks = reviewing.open_review(db, actor, fix["id"], 1).page.blocks
                block = next(each for each in blocks if each.role in ("P", "Note"))
                for number in range(count):
                    role = ("Note", "P")[(number + (block.role == "Note")) % 2]
                    editing.edit_tags(db, actor, fix["id"], Request(1, "role", (block.key,), role))
            return fix["id"]

        answered, corrected = (statistics.median(cpu_of(each) for _ in range(ROUNDS)) for each in (answer, correct))
        cpu_of(lambda: correct(CORRECTIONS))
        later = statistics.median(cpu_of(correct) for _ in range(ROUNDS))
        runtime.close()
    print(f"The first fix of {PAGES} real scanned pages takes {first:.1f} s of CPU")
    for what, seconds in (("answers", answered), ("corrections", corrected)):
        share = seconds / first
        verdict(share <= MAX_SHARE, f"A round of {what} takes {seconds:.2f} s: {share:.3f} of it (at most {MAX_SHARE})")
    growth = later / corrected
    verdict(growth <= MAX_GROWTH, f"After {CORRECTIONS} corrections, {growth:.2f} times as much (at most {MAX_GROWTH})")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
