"""Turns an engine's observations into findings."""

import hashlib
import re
from collections import Counter
from dataclasses import fields, replace
from functools import lru_cache
from typing import cast

from preflight.assessment.checked import Checked
from preflight.assessment.likeness import digest_of, extended, likeness_of
from preflight.assessment.plan import Plan
from preflight.assessment.records import Finding, Place, RequirementRef
from preflight.engines.contract import Check, EngineResult, Limitation, Location, Observation
from preflight.engines.registry import rules_of
from preflight.platform.ids import new_id
from preflight.platform.serial import well_formed
from preflight.repair.fixers import remedy_of
from preflight.standards.kinds import KINDS
from preflight.standards.rules import SEVERITIES, AssetType, References

_STANDARDS = [standard.name for standard in fields(References)]
_LOCATION = [member.name for member in fields(Location)]
_QUOTING = ("excerpt", "snippet", "heading", "name", "sheet", "near", "state")
_ATTRIBUTE_VALUE = re.compile(r"\[[^\]]*=")
_NO_ANSWER = Check("error", "The engine did not report on this rule.")


class Normalizer:
    def __init__(self, plan: Plan, asset_type: AssetType) -> None:
        self._plan = plan
        self._is_document = KINDS[asset_type].is_document
        self._rules = rules_of(KINDS[asset_type].engine)
        self._requested = plan.request(asset_type).rule_ids
        self._served = _requirements_by_rule(plan.profile_ids, asset_type)

    def checked(self, result: EngineResult, scope: str = "") -> Checked:
        checks = {rule_id: result.checks.get(rule_id, _NO_ANSWER) for rule_id in sorted(self._requested)}
        limitations = list(result.limitations)
        if broken := [rule_id for rule_id, check in checks.items() if check.status == "error"]:
            named = ", ".join(broken[:8]) + (f" and {len(broken) - 8} more" if len(broken) > 8 else "")
            limitations.append(Limitation("rule_failed", f"These rules did not finish: {named}.", incomplete=True))
        embeds = result.embeds if self._plan.include_excerpts else [replace(each, name=None) for each in result.embeds]
        return Checked(checks, limitations, result.engine_versions, scope, result.ways, embeds=embeds)

    def findings(self, result: EngineResult, scope: str = "") -> list[Finding]:
        """Worst first, then in document order. `scope` is the page's path in a site or bundle."""
        twins: Counter[tuple[str, str]] = Counter()
        # Had it kept a former identity, it would be counted among those that still have it.
        former_twins: Counter[tuple[str, str]] = Counter()
        uses = Counter((each.rule_id, name) for each in result.observations for name in {each.identity, *each.anchors})
        findings = []
        for seen in result.observations:
            if seen.rule_id in self._requested and (requirements := self._requirements(seen)):
                twins[seen.rule_id, seen.identity] += 1
                former_twins.update((seen.rule_id, name) for name in {seen.identity, *seen.former_identities})
                likeness = _likeness(seen, scope, uses, former_twins)
                findings.append(self._finding(seen, scope, twins[seen.rule_id, seen.identity], requirements, likeness))
        return sorted(findings, key=worst_first)

    def _requirements(self, seen: Observation) -> list[RequirementRef]:
        """None where the case at hand cites only standards outside the scan's profiles."""
        served = self._served[seen.rule_id]
        if seen.references is None:
            return [requirement for requirement, _ in served]
        cited = _keys(seen.references)
        return [requirement for requirement, keys in served if not keys or not cited.isdisjoint(keys)]

    def _finding(
        self, seen: Observation, scope: str, twin: int, requirements: list[RequirementRef], likeness: str
    ) -> Finding:
        rule = self._rules[seen.rule_id]
        outcome = seen.outcome if rule.automation == "automated" else "needs_review"
        references = seen.references or rule.references
        return Finding(
            id=new_id("fnd"),
            rule_id=rule.id,
            fingerprint=_digest(rule.id, scope, seen.identity, str(twin)),
            outcome=outcome,
            automation="automated" if outcome == "failed" else "assisted",
            severity=self._plan.setting(rule.id).severity or seen.severity or rule.severity,
            title=rule.title,
            message=well_formed(seen.message),
            requirements=requirements,
            references={name: list(cited) for name in _STANDARDS if (cited := getattr(references, name))},
            location=self._place(seen.location),
            repair=(seen.repair or rule.repair) if self._plan.include_repair_plan else None,
            occurrences=seen.occurrences,
            # No edit reaches two documents.
            component=_digest(rule.id, outcome, scope if self._is_document else seen.component or seen.identity)[:24],
            likeness=likeness,
            lowered=seen.lowered,
            in_template=(seen.in_shared_part or seen.in_shared_style) and not seen.of_own_page,
            way=seen.way,
            other_places=[place for each in seen.other_places if (place := self._place(each))],
            fixable=remedy.how if (remedy := remedy_of(rule.id)) and remedy.how != "none" else None,
        )

    def _place(self, location: Location) -> Place:
        place = {
            name: well_formed(value) if isinstance(value, str) else value
            for name in _LOCATION
            if (value := getattr(location, name)) is not None
        }
        if not self._plan.include_excerpts:
            place = {
                name: value
                for name, value in place.items()
                if name not in _QUOTING and not (name in ("selector", "frame") and _ATTRIBUTE_VALUE.search(value))
            }
        return cast("Place", place)


def _likeness(seen: Observation, scope: str, uses: Counter[tuple[str, str]], twins: Counter[tuple[str, str]]) -> str:
    rule_id = seen.rule_id
    family = _digest(rule_id, scope, seen.steady_identity or seen.identity)
    anchors = [_digest(rule_id, scope, each) for each in seen.anchors if uses[rule_id, each] == 1]
    former = [_digest(rule_id, scope, each, str(twins[rule_id, each])) for each in seen.former_identities]
    former += [digest_of(likeness_of(family, each)) for each in seen.former_surroundings]
    former += [_digest(rule_id, scope, seen.merged_identity, "1")] if seen.merged_identity else []
    return extended(likeness_of(family, seen.surroundings), anchors, former)


@lru_cache(maxsize=64)
def _requirements_by_rule(
    profile_ids: tuple[str, ...], asset_type: AssetType
) -> dict[str, list[tuple[RequirementRef, tuple[str, ...]]]]:
    served: dict[str, list[tuple[RequirementRef, tuple[str, ...]]]] = {}
    for profile, requirement in Plan(profile_ids).requirements(asset_type):
        for rule_id in requirement.rule_ids:
            served.setdefault(rule_id, []).append((RequirementRef(profile, requirement.id), requirement.keys))
    return served


@lru_cache(maxsize=256)
def _keys(references: References) -> frozenset[str]:
    return frozenset(f"{standard}:{each}" for standard in _STANDARDS for each in getattr(references, standard))


def worst_first(finding: Finding) -> tuple[bool, bool, int]:
    return finding.suppression is not None, finding.outcome != "failed", SEVERITIES.index(finding.severity)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()
