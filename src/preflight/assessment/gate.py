"""The quality gate."""

from collections.abc import Mapping

from preflight.assessment.plan import GatePolicy
from preflight.assessment.records import Gate, GateReason
from preflight.standards.rules import SEVERITIES, Severity

ACKNOWLEDGEMENT = "manual_checklist_not_acknowledged"


def evaluate_gate(
    policy: GatePolicy,
    failures: Mapping[Severity, int],
    new_failures: Mapping[Severity, int],
    *,
    incomplete: bool,
    manual_checks: int,
) -> Gate:
    reasons = []
    counted, adjective = (new_failures, "new ") if policy.block_on_new_only else (failures, "")
    for severity in SEVERITIES:
        if severity in policy.block_on and (count := counted.get(severity, 0)):
            message = f"{count} {adjective}{severity} {'failure' if count == 1 else 'failures'}."
            reasons.append(GateReason(f"{severity}_findings", message, count))
    if policy.max_major_new is not None and (count := new_failures.get("major", 0)) > policy.max_major_new:
        message = f"New major failures: {count}, where at most {policy.max_major_new} are allowed."
        reasons.append(GateReason("max_major_new_exceeded", message, count))
    if incomplete and policy.fail_on_incomplete:
        reasons.append(GateReason("incomplete", "Some checks did not finish. The limitations say which.", 1))
    failed = bool(reasons)
    if policy.require_manual_checklist_acknowledgement:
        reasons.append(GateReason(ACKNOWLEDGEMENT, "A person must acknowledge the manual checklist.", manual_checks))
    return Gate("failed" if failed else "pending_acknowledgement" if reasons else "passed", reasons)


def gate_without_result(policy: GatePolicy | None) -> Gate | None:
    """No policy lets through an asset that was not scanned."""
    reason = GateReason("scan_not_completed", "The scan ended without a result.", 1)
    return Gate("failed", [reason]) if policy else None


def acknowledged(gate: Gate) -> Gate:
    reasons = [reason for reason in gate.reasons if reason.code != ACKNOWLEDGEMENT]
    return Gate("failed" if reasons else "passed", reasons)
