"""Relates a customer's declarations to the legal-context profiles of a scan. It never decides applicability."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Literal

from preflight.standards.indications import Indication, indications_for
from preflight.standards.profiles import Profile
from preflight.standards.rules import AssetType

if TYPE_CHECKING:
    from preflight.standards.legal_context import LegalContext
else:

    def __getattr__(name: str) -> object:
        """A scan with no legal context does not pay for importing pydantic."""
        if name != "LegalContext":
            raise AttributeError(name)
        from preflight.standards.legal_context import LegalContext

        return LegalContext


__all__ = ["Indication", "LegalAssessment", "LegalContext", "LegalContextError", "assess_legal", "check_context"]

_ALIASES = {"UK": "GB", "EL": "GR"}


class LegalContextError(ValueError):
    def __init__(self, message: str, missing: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.message = message[:500]
        self.missing = list(missing)


@dataclass(frozen=True, slots=True)
class LegalAssessment:
    profile: str
    status: Literal["not_assessed", "declared"]
    indications: tuple[Indication, ...] = ()


def check_context(context: "LegalContext", profiles: Iterable[Profile]) -> Profile:
    """The profile that the context targets, once its required declarations are known to be complete."""
    target = _target(context, [profile for profile in profiles if profile.kind == "legal_context"])
    missing = [
        name
        for name in target.required_declarations
        if not _declared(getattr(context, name)) and not (name == "entity_population" and context.special_district)
    ]
    if missing:
        raise LegalContextError(
            f"{target.id} needs these declarations in legal_context: {', '.join(missing)}.", missing
        )
    return target


def assess_legal(
    context: "LegalContext | None", profiles: Iterable[Profile], asset_type: AssetType, today: date
) -> list[LegalAssessment]:
    """One entry for each legal-context profile. Only the targeted one is assessed."""
    legal = [profile for profile in profiles if profile.kind == "legal_context"]
    target = check_context(context, legal) if context else None
    return [
        LegalAssessment(profile.id, "declared", indications_for(profile.name, context, asset_type, today))
        if context and profile == target
        else LegalAssessment(profile.id, "not_assessed")
        for profile in legal
    ]


def _declared(value: object) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value is not None


def _matches(profile: Profile, jurisdiction: str) -> bool:
    if jurisdiction == "EU":
        return profile.name.startswith("eu-")
    return _ALIASES.get(jurisdiction, jurisdiction) in profile.jurisdictions


def _target(context: "LegalContext", legal: list[Profile]) -> Profile:
    if context.profile is not None:
        legal = [p for p in legal if context.profile in (p.id, p.name, f"{p.name}@latest")]
        if not legal:
            raise LegalContextError(
                "legal_context.profile is not one of this scan's legal-context profiles. Add it to the profiles."
            )
    matching = [profile for profile in legal if _matches(profile, context.jurisdiction)]
    if not matching and context.profile is not None:
        raise LegalContextError(f"{legal[0].id} does not belong to the jurisdiction {context.jurisdiction}.")
    if not matching:
        raise LegalContextError(
            f"No legal-context profile of this scan belongs to the jurisdiction {context.jurisdiction}. "
            "Add one to the profiles, or leave out legal_context."
        )
    if len(matching) > 1:
        names = ", ".join(profile.id for profile in matching)
        raise LegalContextError(
            f"Several profiles belong to {context.jurisdiction}. Set legal_context.profile to one of {names}.",
            ["profile"],
        )
    return matching[0]
