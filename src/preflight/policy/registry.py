"""The profiles and rules that this deployment offers."""

from collections.abc import Iterable

from preflight.assessment.plan import RuleSetting, UnknownRule, check_rule_settings
from preflight.platform.errors import Refusal, invalid
from preflight.platform.settings import Settings
from preflight.standards.profiles import Catalog, Profile


def catalog_of(settings: Settings) -> Catalog:
    return Catalog(settings.private_beta, frozenset(settings.retired_profiles))


def resolve_profiles(settings: Settings, selectors: Iterable[str]) -> list[Profile]:
    """In the order given, each once."""
    catalog, profiles = catalog_of(settings), []
    for selector in selectors:
        if not (profile := catalog.resolve(selector)):
            raise Refusal(
                422, "profile_not_supported", f"The profile {selector} is not offered here. GET /v1/profiles lists them."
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
