"""What exploring adds to the scan of a page with ten states: Bootstrap's stock widgets."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.app_builds import bootstrap
from benchmarks.app_builds.building import build
from benchmarks.harness import PREFLIGHT, ROUNDS, Verdicts, measure


def main():
    verdict = Verdicts()
    with tempfile.TemporaryDirectory() as folder:
        build(bootstrap, site := Path(folder, "dist"), faulty=False)
        command = [PREFLIGHT, "scan", str(site / "widgets.html")]
        command += ["--block-on", "none", "--output", str(report := Path(folder, "report.json"))]
        runs = [[measure([*command, *more]) for more in ([], ["--explore"])] for _ in range(ROUNDS)]
        if any(each.status for run in runs for each in run):
            sys.exit("A scan did not complete.")
        rules = json.loads(report.read_text())["coverage"]["rules"]
    print(next(each["note"] for each in rules if each["rule_id"] == "web.dialog-focus"))
    cpu = [statistics.median(run[side].cpu_seconds for run in runs) for side in (0, 1)]
    clock = [statistics.median(run[side].wall_seconds for run in runs) for side in (0, 1)]
    verdict(cpu[1] <= 3 * cpu[0], f"{cpu[1]:.1f} s of CPU against {cpu[0]:.1f}: {cpu[1] / cpu[0]:.1f} times (3)")
    print(f"On the clock, with the waits for animations: {clock[1]:.1f} s against {clock[0]:.1f}.")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
