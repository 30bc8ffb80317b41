"""What was found, the profiles and the policy in; findings and a verdict out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from preflight.assessment.baseline import Baseline, Mark
from preflight.assessment.checked import Checked
from preflight.assessment.extent import Extent
from preflight.assessment.normalizing import Normalizer, worst_first
from preflight.assessment.plan import Plan
from preflight.assessment.records import BaselineChanges, Finding
from preflight.assessment.recurrence import mark_recurring
from preflight.assessment.suppressions import Suppressor
from preflight.assessment.tally import Tally, Verdict
from preflight.engines.common.guesses import UNCONFIRMED, UNSETTLED
from preflight.pipeline.examined import Examined
from preflight.standards.rules import AssetType

# One page or document, or one file of a bundle.
Part = tuple[Sequence[Finding], Checked]

# What a scan says of a fix's record in the file, and the rule that says it better.
_RECORDED = {UNCONFIRMED.code: ".inferred-changes", UNSETTLED: ".doubtful-reading"}


@dataclass(frozen=True, slots=True)
class Judgement:
    findings: list[Finding]
    checked: list[Checked]
    verdict: Verdict
    changes: BaselineChanges | None


def judge(
    examined: Examined,
    plan: Plan,
    *,
    suppressor: Suppressor | None = None,
    baseline: Baseline | None = None,
    url: str | None = None,
    scope: str = "",
    known_as: str | None = None,
) -> Judgement:
    """Suppressions match `url`. `scope` is the path of a site's page, and `baseline` then holds that page alone.
    A renamed document gets the fingerprints of the path that it is `known_as`."""
    normalizer, parts = Normalizer(plan, examined.asset_type), []
    for file, result in examined.results.items():
        moot = [code for code, rule in _RECORDED.items() if not _misses(rule, plan, examined.asset_type)]
        result = replace(result, limitations=[each for each in result.limitations if each.code not in moot])
        found = normalizer.findings(result, file or known_as or scope)
        if suppressor:
            suppressor.apply(found, f"/{file}" if file else url)
        for finding in found:
            finding.location.pop("file", None)
            if file:
                finding.location["file"] = file
        parts.append((found, normalizer.checked(result, file or scope)))
    findings, changes = [finding for found, _ in parts for finding in found], None
    if baseline:
        marks = [Mark.of(finding, checked.scope) for found, checked in parts for finding in found]
        extent = Extent.of(verdict_of(plan, examined.asset_type, parts).coverage)
        comparison = baseline.compare(marks, extent)
        comparison.label(findings)
        parts[0][1].limitations.extend(comparison.limitations)
        changes = comparison.changes
    verdict = verdict_of(plan, examined.asset_type, parts, compared=baseline is not None)
    if len(parts) > 1:
        mark_recurring([found for found, _ in parts])
    return Judgement(sorted(findings, key=worst_first), [checked for _, checked in parts], verdict, changes)


def _misses(rule: str, plan: Plan, asset_type: AssetType) -> bool:
    """Not where the user has switched the rule off, or has asked for advice alone."""
    has_rule = any(each.endswith(rule) for each in plan.mapped_rules(asset_type))
    return not has_rule and any(each.name != "best-practices" for each in plan.profiles)


def verdict_of(plan: Plan, asset_type: AssetType, parts: Sequence[Part], *, compared: bool = False) -> Verdict:
    tally = Tally(plan, asset_type, compared=compared)
    for findings, checked in parts:
        tally.add(findings, checked)
    verdict = tally.verdict()
    unchecked = {checked.scope: checked.unchecked_rules for _, checked in parts if checked.scope}
    return replace(verdict, coverage=replace(verdict.coverage, unchecked_rules=unchecked))
