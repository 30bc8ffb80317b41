"""Says, for each requirement, what was checked and what is left to a person."""

from collections import Counter
from collections.abc import Iterable, Mapping

from preflight.assessment.records import CoverageItem, CoverageStatus, CoverageSummary, RuleRun, RuleStatus
from preflight.standards.profiles import Requirement


def rule_status(seen: Mapping[str, int]) -> RuleStatus:
    """From the statuses of one rule's checks over all pages or files."""
    ran, error = seen.get("ran"), seen.get("error")
    if ran or seen.get("inapplicable"):
        return "partial" if error or seen.get("skipped") else "ran" if ran else "inapplicable"
    return "error" if error else "skipped"


def coverage_item(
    profile: str, requirement: Requirement, runs: Mapping[str, RuleRun], found: Counter[str]
) -> CoverageItem:
    """`found` counts the requirement's findings: "failed", "needs_review", and those of them "suppressed"."""
    not_run, ran = [], False
    for rule_id in requirement.rule_ids:
        if runs[rule_id].status == "ran":
            ran = True
        elif runs[rule_id].status != "inapplicable":
            not_run.append(rule_id)
    status: CoverageStatus
    if found["failed"]:
        status = "failed"
    elif found["needs_review"]:
        status = "needs_review"
    elif not_run:
        status = "not_run"
    elif ran:
        status = "no_detected_failures"
    else:
        # That the rules found nothing to test settles a requirement only where they cover all of it.
        status = "not_applicable" if requirement.automation == "automated" else "manual_required"
    return CoverageItem(
        profile=profile,
        requirement_id=requirement.id,
        title=requirement.title,
        level=requirement.level,
        automation=requirement.automation,
        status=status,
        rule_ids=list(requirement.rule_ids),
        rules_not_run=not_run,
        finding_count=found["failed"] + found["needs_review"],
        suppressed_count=found["suppressed"],
        manual_procedure=requirement.manual_procedure,
    )


def summarize_coverage(items: Iterable[CoverageItem]) -> CoverageSummary:
    counts: Counter[str] = Counter(item.status for item in items)
    return CoverageSummary(total=counts.total(), **counts)
