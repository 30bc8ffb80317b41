"""A disk that really fills: a small tmpfs, in a mount namespace of this benchmark's own."""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from benchmarks.harness import EXAMPLES, Verdicts, deployed
from tests.harness.tenant import HTML, code_of


def fill(path: Path) -> None:
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 16))


def run(disk: Path, reserve_mb: int, verdict: Verdicts) -> None:
    data = disk / f"data-{reserve_mb}"
    with deployed(data_dir=data, min_free_disk_mb=reserve_mb) as deployment:
        tenant = deployment.tenant(deployment.serve())
        asset = tenant.asset_of(EXAMPLES / "faulty.pdf")
        earlier = tenant.scan(asset)
        report = tenant.get(earlier["links"]["report_html"]).content
        accepted = [tenant.start(asset) for _ in range(10)]
        fill(disk / "filler")
        answers = [tenant.ask(asset) for _ in range(40)] + [tenant.post("/v1/uploads", tenant.declaration(b"x", HTML))]
        accepted += [each.json() for each in answers if each.status_code == 202]
        refusals = Counter((*code_of(each), "Retry-After" in each.headers) for each in answers if each.is_error)
        clear = refusals and all(status == 503 and retry for status, _, retry in refusals)
        verdict(clear, f"Full, with a reserve of {reserve_mb} MB: {dict(refusals)}")
        verdict(tenant.get(earlier["links"]["report_html"]).content == report, "  a report is still served")
        time.sleep(3)
        (disk / "filler").unlink()
        ended = Counter(tenant.wait(scan)["status"] for scan in [*accepted, tenant.start(asset)])
        with closing(sqlite3.connect(data / "preflight.db")) as database:
            [(integrity,)] = database.execute("PRAGMA integrity_check")
        holds = (set(ended), integrity, tenant.usage()["used"]) == ({"completed"}, "ok", ended.total() + 1)
        verdict(holds, f"  with room again: {dict(ended)}, database {integrity}")


def main(disk: str = "") -> int:
    if not disk:
        with tempfile.TemporaryDirectory() as folder:
            unshare = ["unshare", "--mount", *["--map-root-user"] * (os.geteuid() != 0)]
            return subprocess.run([*unshare, sys.executable, "-m", "benchmarks.faults.disk", folder]).returncode
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", disk], check=True)
    verdict = Verdicts()
    for reserve_mb in (20, 0):
        run(Path(disk), reserve_mb, verdict)
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
