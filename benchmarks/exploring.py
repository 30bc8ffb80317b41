"""What exploring adds to the scan of a page with ten states: Bootstrap's stock widgets."""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.app_builds import bootstrap
from benchmarks.app_builds.building import build
from benchmarks.harness import Verdicts, measure

ROUNDS = 3


def main():
    verdict, settings = Verdicts(), os.environ | {"PREFLIGHT_EGRESS_PUBLIC": "false"}
    with tempfile.TemporaryDirectory() as folder:
        build(bootstrap, site := Path(folder, "dist"), faulty=False)
        command = [Path(sys.executable).with_name("preflight"), "scan", site / "widgets.html", "--format", "json"]
        runs = [[measure([*command, *more], env=settings) for more in ([], ["--explore"])] for _ in range(ROUNDS)]
    rules = json.loads(runs[0][1].stdout)["coverage"]["rules"]
    print(next(each for each in rules if each["rule_id"] == "web.dialog-focus"))
    for name in ("cpu_seconds", "wall_seconds"):
        plain, explored = (statistics.median(getattr(each[side], name) for each in runs) for side in (0, 1))
        verdict(explored <= 3 * plain, f"{name}: {explored:.1f} against {plain:.1f}, {explored / plain:.1f} times (3)")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
