"""The profiles and rules that this deployment offers."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from preflight.assessment.plan import RuleSetting, UnknownRule, check_rule_settings
from preflight.engines.registry import ENGINES, rules_of
from preflight.platform.errors import Refusal, invalid
from preflight.platform.settings import Settings
from preflight.standards.kinds import KINDS
from preflight.standards.profiles import Catalog, Profile
from preflight.standards.rules import AssetType, Rule


@dataclass(frozen=True, slots=True)
class RuleRecord(Rule):
    asset_types: tuple[AssetType, ...] = ()
    # Those that run it.
    profiles: tuple[str, ...] = ()


def list_rules(catalog: Catalog, asset_type: AssetType | None = None) -> list[RuleRecord]:
    records = []
    for engine in [KINDS[asset_type].engine] if asset_type else ENGINES:
        kinds = tuple(kind.type for kind in KINDS.values() if kind.engine == engine)
        mapped = {profile.id: profile.rule_ids(kinds[0]) for profile in catalog.selectable()}
        records += [
            RuleRecord(
                **{member.name: getattr(rule, member.name) for member in fields(Rule)},
                asset_types=kinds,
                profiles=tuple(profile_id for profile_id, rule_ids in mapped.items() if rule.id in rule_ids),
            )
            for rule in sorted(rules_of(engine).values(), key=lambda rule: rule.id)
        ]
    return records


def catalog_of(settings: Settings) -> Catalog:
    return Catalog(settings.private_beta, frozenset(settings.retired_profiles))


def resolve_profiles(settings: Settings, selectors: Iterable[str]) -> list[Profile]:
    """In the order given, each once."""
    catalog, profiles = catalog_of(settings), []
    for selector in selectors:
        if not (profile := catalog.resolve(selector)):
            raise Refusal(
                422,
                "profile_not_supported",
                f"The profile {selector} is not offered here. GET /v1/profiles lists them.",
            )
        profiles.append(profile)
    return list(dict.fromkeys(profiles))


def require_known_rules(rules: dict[str, RuleSetting]) -> None:
    try:
        check_rule_settings(rules)
    except UnknownRule as error:
        raise Refusal(422, "rule_not_supported", str(error)) from error
    except ValueError as error:
        raise invalid(str(error)) from error
