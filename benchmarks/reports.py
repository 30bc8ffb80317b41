"""What reports cost as they grow, against the JSON report as a floor: `python -m benchmarks.reports`."""

import gc
import sys
import time
from collections.abc import Sequence

from preflight.reports.formats import COMBINED, FormatName, formats_of
from preflight.reports.model import Report
from tests.reports.samples import SECTION_508, rendered, site, with_findings

REPEATS = 3
MOST_GROWTH = 12


def seconds(name: FormatName, reports: Sequence[Report]) -> float:
    """The least CPU time of several runs, so without the imports."""
    times = []
    for _ in range(REPEATS):
        gc.collect()
        started = time.process_time()
        rendered(name, *reports)
        times.append(time.process_time() - started)
    return min(times)


def measure(label: str, reports: Sequence[Report]) -> float:
    sealed = formats_of(SECTION_508.profile_ids, site=reports[0].scan.kind == "site")
    costs = {name: seconds(name, reports) for name in (sealed if len(reports) == 1 else COMBINED)}
    total = sum(costs.values())
    floor = f", {total / costs['json']:.0f} times the JSON alone" if "json" in costs else ""
    print(f"{label}: {1000 * total:,.0f} ms{floor}")
    print("   ", ", ".join(f"{name} {1000 * cost:,.0f}" for name, cost in costs.items()))
    return total


def folder(count: int) -> list[Report]:
    return [with_findings(number % 40, f"minutes/{number}.pdf", "pdf") for number in range(count)]


def main() -> int:
    measure("20 findings", [with_findings(20)])
    growths = []
    for noun, small, make in (
        ("findings", 1000, lambda count: [with_findings(count)]),
        ("pages of 20 findings", 250, lambda count: [site(count, 20)]),
        ("documents", 300, folder),
    ):
        first, second = (measure(f"{count:,} {noun}", make(count)) for count in (small, 10 * small))
        growths.append(second / first)
        print(f"Ten times the {noun} cost {growths[-1]:.1f} times as much (at most {MOST_GROWTH}).\n")
    return max(growths) > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
