"""What a scan checks, and by what policy it is judged."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from preflight.engines.contract import EngineRequest
from preflight.engines.registry import find_rule
from preflight.standards.profiles import Profile, Requirement, profile_by_id
from preflight.standards.rules import AssetType, Depth, Parameter, ParameterValue, Severity


@dataclass(frozen=True, slots=True)
class RuleSetting:
    enabled: bool = True
    severity: Severity | None = None
    parameters: dict[str, ParameterValue] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class GatePolicy:
    block_on: tuple[Severity, ...] = ()
    block_on_new_only: bool = False
    max_major_new: int | None = None
    require_manual_checklist_acknowledgement: bool = False
    fail_on_incomplete: bool = True


@dataclass(frozen=True)
class Plan:
    profile_ids: tuple[str, ...]
    rules: dict[str, RuleSetting] = field(default_factory=dict)
    gate: GatePolicy | None = None
    depth: Depth = "full"
    include_repair_plan: bool = True
    include_excerpts: bool = True
    explore: bool = False
    explore_fetches: tuple[str, ...] = ()

    @cached_property
    def profiles(self) -> list[Profile]:
        known = [profile for profile in map(profile_by_id, self.profile_ids) if profile]
        if len(known) < len(self.profile_ids):
            raise LookupError(f"This version lacks one of the profiles {self.profile_ids}.")
        return known

    def requirements(self, *asset_types: AssetType) -> Iterator[tuple[str, Requirement]]:
        """Each profile's, for the first of the asset types that it fits."""
        for profile in self.profiles:
            if fitting := next((kind for kind in asset_types if kind in profile.asset_types), None):
                yield from ((profile.id, requirement) for requirement in profile.requirements(fitting))

    def fits(self, asset_type: AssetType) -> bool:
        return any(asset_type in profile.asset_types for profile in self.profiles)

    def narrowed_to(self, asset_type: AssetType) -> "Plan":
        """A folder holds several kinds of file, and each is judged by the profiles that fit it."""
        return replace(self, profile_ids=tuple(each.id for each in self.profiles if asset_type in each.asset_types))

    def mapped_rules(self, asset_type: AssetType) -> frozenset[str]:
        return frozenset().union(*(profile.rule_ids(asset_type) for profile in self.profiles))

    def setting(self, rule_id: str) -> RuleSetting:
        return self.rules.get(rule_id, _DEFAULT)

    def request(self, asset_type: AssetType, *, page_pictures: bool = False) -> EngineRequest:
        rule_ids = frozenset(rule_id for rule_id in self.mapped_rules(asset_type) if self.setting(rule_id).enabled)
        parameters = {rule_id: each.parameters for rule_id, each in self.rules.items() if rule_id in rule_ids}
        return EngineRequest(rule_ids, parameters, self.depth, page_pictures and self.include_excerpts)


_DEFAULT = RuleSetting()


class UnknownRule(ValueError):
    pass


def check_rule_settings(rules: dict[str, RuleSetting]) -> None:
    """Raises UnknownRule, or ValueError for a parameter that the rule does not take."""
    for rule_id, setting in rules.items():
        rule = find_rule(rule_id)
        if rule is None:
            raise UnknownRule(f"There is no rule {rule_id[:100]!r}. `preflight rules` and GET /v1/rules list them.")
        parameters = {parameter.name: parameter for parameter in rule.parameters}
        for name, value in setting.parameters.items():
            if name not in parameters:
                raise ValueError(
                    f"{rule_id} has no parameter {name[:100]!r}. It takes: {', '.join(parameters) or 'none'}."
                )
            if problem := _misfit(parameters[name], value):
                raise ValueError(f"The parameter {name} of {rule_id} must be {problem}.")


def _misfit(parameter: Parameter, value: ParameterValue) -> str | None:
    kinds = {"boolean": (bool,), "integer": (int,), "number": (int, float), "string": (str,), "string_list": (list,)}
    if type(value) not in kinds[parameter.type]:
        return f"of type {parameter.type}"
    if isinstance(value, int | float):
        # Larger numbers have no canonical JSON form, and so no digest.
        lowest = -(2**53) + 1 if parameter.minimum is None else parameter.minimum
        highest = 2**53 - 1 if parameter.maximum is None else parameter.maximum
        if not lowest <= value <= highest:
            if parameter.minimum is not None and parameter.maximum is not None:
                return f"from {lowest} to {highest}"
            return f"at least {lowest}" if parameter.minimum is not None and value < lowest else "a smaller number"
    return None
