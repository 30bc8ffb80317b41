"""Compares the scans from before and after a fix."""

from collections import Counter
from collections.abc import Collection

from preflight.engines.common.guesses import UNCONFIRMED, UNSETTLED
from preflight.pipeline.judging import Judgement
from preflight.repair.contract import Harm


def _failures(judgement: Judgement) -> Counter[str]:
    counts: Counter[str] = Counter()
    for finding in judgement.findings:
        if finding.outcome == "failed":
            counts[finding.rule_id] += finding.occurrences
    return counts


def _is_partial(judgement: Judgement) -> bool:
    """An older profile has no rule for a fix's guesses and doubts, but still sees all of the file."""
    recorded = (UNCONFIRMED.code, UNSETTLED)
    return any(each.incomplete and each.code not in recorded for each in judgement.verdict.limitations)


def new_faults(before: Judgement, after: Judgement, excused: Collection[str | None]) -> list[Harm]:
    """A rule that could not look before, as at a PDF with no tags, finds what was always there."""
    statuses = {run.rule_id: run.status for run in before.verdict.coverage.rules}
    looked = ("ran",) if "skipped" in statuses.values() else ("ran", "inapplicable")
    titles = {finding.rule_id: finding.title for finding in after.findings}
    harms = [
        Harm(f"a scan then finds a new issue ({titles[rule_id]})", (rule_id,))
        for rule_id in _failures(after) - _failures(before)
        if statuses.get(rule_id) in looked and rule_id not in excused
    ]
    if _is_partial(after) and not _is_partial(before):
        harms.append(Harm("the file can then no longer be scanned in full"))
    return harms
