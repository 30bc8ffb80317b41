"""The quality gate."""

from collections import Counter
from dataclasses import dataclass, field

from preflight.assessment.plan import GatePolicy
from preflight.assessment.records import Finding, Gate, GateReason
from preflight.standards.rules import SEVERITIES, Severity

ACKNOWLEDGEMENT = "manual_checklist_not_acknowledged"
LOWERED = "findings_lowered"


@dataclass(slots=True)
class GateCounts:
    """What a gate weighs. With no baseline, every failure is new."""

    compared: bool
    failures: Counter[Severity] = field(default_factory=Counter)
    new_failures: Counter[Severity] = field(default_factory=Counter)
    lowered: int = 0

    def add(self, finding: Finding) -> None:
        self.lowered += finding.lowered * finding.occurrences if finding.suppression is None else 0
        if finding.counts_as_failure:
            self.failures[finding.severity] += 1
            self.new_failures[finding.severity] += finding.baseline_state == "new" or not self.compared


def evaluate_gate(policy: GatePolicy, counts: GateCounts, *, incomplete: bool, manual_checks: int) -> Gate:
    reasons, new_failures = [], counts.new_failures
    counted, adjective = (new_failures, "new ") if policy.block_on_new_only else (counts.failures, "")
    for severity in SEVERITIES:
        if severity in policy.block_on and (count := counted.get(severity, 0)):
            message = f"{count} {adjective}{severity} {'failure' if count == 1 else 'failures'}."
            reasons.append(GateReason(f"{severity}_findings", message, count))
    if policy.max_major_new is not None and (count := new_failures.get("major", 0)) > policy.max_major_new:
        message = (
            f"{count} new major {'failure' if count == 1 else 'failures'}, and the limit is {policy.max_major_new}."
        )
        reasons.append(GateReason("max_major_new_exceeded", message, count))
    if incomplete and policy.fail_on_incomplete:
        reasons.append(GateReason("incomplete", "Some of it could not be checked.", 1))
    if counts.lowered:
        reasons.append(lowered_reason(counts.lowered))
    if policy.require_manual_checklist_acknowledgement:
        reasons.append(GateReason(ACKNOWLEDGEMENT, "A person must acknowledge the manual checklist.", manual_checks))
    return _gate(reasons)


def lowered_reason(count: int) -> GateReason:
    which = "1 possible failure was" if count == 1 else f"{count} possible failures were"
    return GateReason(LOWERED, f"{which} marked as needs review, because a style sheet was not loaded.", count)


def gate_without_result(policy: GatePolicy | None) -> Gate | None:
    """No policy lets through an asset that was not scanned."""
    reason = GateReason("scan_not_completed", "The scan ended without a result.", 1)
    return Gate("failed", [reason]) if policy else None


def acknowledged(gate: Gate) -> Gate:
    return _gate([reason for reason in gate.reasons if reason.code != ACKNOWLEDGEMENT])


def _gate(reasons: list[GateReason]) -> Gate:
    """Lowered findings block as `incomplete`, if the policy says so. Their own reason only tells how many."""
    codes = {reason.code for reason in reasons} - {LOWERED}
    if codes - {ACKNOWLEDGEMENT}:
        return Gate("failed", reasons)
    return Gate("pending_acknowledgement" if codes else "passed", reasons)
