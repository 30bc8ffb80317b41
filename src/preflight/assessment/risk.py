"""Risk scores from 0 to 100. docs/reference/results.md gives the formulas."""

import math
from collections.abc import Mapping, Sequence

from preflight.standards.rules import Severity

SITE_RISK_METHOD = "aps-site-risk-1"
WEIGHTS: dict[Severity, int] = {"blocker": 120, "critical": 25, "major": 10, "minor": 3, "info": 1}
HALF_SCORE_LOAD = 50


def load(severity: Severity, count: int) -> float:
    """A fault's hundredth repeat adds less than a new kind of fault does."""
    return WEIGHTS[severity] * (1 + math.log2(count) / 2)


def risk_score(failures: Mapping[tuple[str, Severity], int]) -> int:
    """`failures` counts the unsuppressed failed findings of each rule and severity."""
    total = math.fsum(load(severity, count) for (_, severity), count in failures.items() if count)
    return math.ceil(100 * total / (total + HALF_SCORE_LOAD))


def site_risk_score(page_risks: Sequence[int]) -> int | None:
    """None when no page was scanned, since 0 would look like a pass."""
    if len(page_risks) < 20:
        return max(page_risks, default=None)
    return sorted(page_risks)[-(-95 * len(page_risks) // 100) - 1]
