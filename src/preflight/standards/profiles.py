"""The profiles: versioned mappings from a standard's requirements to our rules."""

import hashlib
from copy import deepcopy
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Literal, get_args

from preflight.standards.kinds import KINDS
from preflight.standards.requirements import Requirement, build_requirements
from preflight.standards.rules import AssetType, Automation, EngineName
from preflight.standards.tables import document

__all__ = ["Catalog", "Profile", "Requirement", "all_profiles", "profile_by_id"]
MAPPING_SCHEMA_VERSION = "1.0"
DISCLAIMER = (
    "This mapping is not a certification or legal advice. Automated checks find some failures; "
    "a person must assess the rest."
)


@dataclass(frozen=True, slots=True)
class Profile:
    id: str
    name: str
    version: str
    title: str
    kind: Literal["technical", "legal_context"]
    jurisdictions: tuple[str, ...]
    asset_types: tuple[AssetType, ...]
    # A draft is selectable only behind the private-beta gate; a preview or retired version never is.
    status: Literal["released", "draft", "preview", "retired"]
    review_status: Literal["pending", "reviewed"]
    required_declarations: tuple[str, ...] = ()

    def requirements(self, asset_type: AssetType) -> tuple[Requirement, ...]:
        """Empty where the profile does not fit the asset type."""
        return _requirements(self, KINDS[asset_type].engine) if asset_type in self.asset_types else ()

    def rule_ids(self, asset_type: AssetType) -> frozenset[str]:
        return frozenset().union(*[item.rule_ids for item in self.requirements(asset_type)])

    def summary(self) -> dict[str, Any]:
        return _description(self) | {"status": self.status, "sha256": self.sha256}

    def mapping(self) -> dict[str, Any]:
        return _mapping(self) | {"sha256": self.sha256}

    @property
    def sha256(self) -> str:
        """The digest of the RFC 8785 form of the mapping without its `sha256` member."""
        return _digest(self)


@dataclass(frozen=True, slots=True)
class Catalog:
    """The profile versions that one deployment offers."""

    private_beta: bool = True
    retired: frozenset[str] = frozenset()

    def selectable(self, asset_type: AssetType | None = None) -> list[Profile]:
        return [
            profile
            for profile in all_profiles()
            if self._offers(profile) and (asset_type is None or asset_type in profile.asset_types)
        ]

    def get(self, concrete_id: str) -> Profile | None:
        profile = profile_by_id(concrete_id)
        return profile if profile and self._offers(profile) else None

    def resolve(self, selector: str) -> Profile | None:
        """Takes `name@version`, `name@latest`, or a bare name, which means the latest."""
        name, at, version = selector.partition("@")
        if at and version != "latest":
            return self.get(selector)
        versions = [profile for profile in self.selectable() if profile.name == name]
        return max(versions, key=lambda profile: [int(part) for part in profile.version.split(".")], default=None)

    def _offers(self, profile: Profile) -> bool:
        open_to_all = profile.status == "released"
        return profile.id not in self.retired and (open_to_all or (profile.status == "draft" and self.private_beta))


@cache
def all_profiles() -> tuple[Profile, ...]:
    """Every version, selectable or not, so that past scans keep their meaning."""
    return tuple(
        Profile(
            profile_id,
            *_name_and_version(profile_id),
            title=entry["title"],
            kind="legal_context" if entry.get("jurisdictions") else "technical",
            jurisdictions=tuple(entry.get("jurisdictions", "").split()),
            asset_types=tuple(entry["asset_types"]),
            status=entry["status"],
            review_status=entry["review_status"],
            required_declarations=tuple(entry.get("required_declarations", ())),
        )
        for profile_id, entry in _entries().items()
    )


def profile_by_id(profile_id: str) -> Profile | None:
    return next((profile for profile in all_profiles() if profile.id == profile_id), None)


@cache
def _entries() -> dict[str, dict[str, Any]]:
    """A version that `extends` an earlier one states only what differs."""
    entries: dict[str, dict[str, Any]] = {}
    for profile_id, entry in document("profiles.json").items():
        entries[profile_id] = entries[entry["extends"]] | entry if "extends" in entry else entry
    return entries


def _name_and_version(profile_id: str) -> tuple[str, str]:
    name, _, version = profile_id.partition("@")
    return name, version


@cache
def _requirements(profile: Profile, engine: EngineName) -> tuple[Requirement, ...]:
    return build_requirements(_entries()[profile.id]["basis"], profile.version, engine)


def _denominator(requirements: tuple[Requirement, ...]) -> dict[str, int]:
    return {
        "total": len(requirements),
        **{kind: sum(item.automation == kind for item in requirements) for kind in get_args(Automation)},
        "wcag_criteria": sum(any(key.startswith("wcag:") for key in item.keys) for item in requirements),
    }


def _description(profile: Profile) -> dict[str, Any]:
    entry = _entries()[profile.id]
    return {
        "id": profile.id,
        "name": profile.name,
        "version": profile.version,
        "title": profile.title,
        "description": entry["description"],
        "kind": profile.kind,
        "jurisdictions": list(profile.jurisdictions),
        "asset_types": list(profile.asset_types),
        "review_status": profile.review_status,
        "required_declarations": list(profile.required_declarations),
        "denominators": {kind: _denominator(profile.requirements(kind)) for kind in profile.asset_types},
        "sources": deepcopy([document("sources.json")[name] for name in entry["sources"]]),
        "facts_as_of": entry["facts_as_of"],
        "limitations": list(entry.get("limitations", ())),
    }


def _mapping(profile: Profile) -> dict[str, Any]:
    """One row for each requirement and engine, since the rules and so the automation differ by engine."""
    groups: dict[EngineName, list[AssetType]] = {}
    for asset_type in profile.asset_types:
        groups.setdefault(KINDS[asset_type].engine, []).append(asset_type)
    rows = [
        asdict(item) | {"rule_ids": list(item.rule_ids), "keys": list(item.keys), "asset_types": list(asset_types)}
        for engine, asset_types in groups.items()
        for item in _requirements(profile, engine)
    ]
    return {
        "schema_version": MAPPING_SCHEMA_VERSION,
        **_description(profile),
        "disclaimer": DISCLAIMER,
        "requirements": rows,
    }


@cache
def _digest(profile: Profile) -> str:
    import rfc8785

    return hashlib.sha256(rfc8785.dumps(_mapping(profile))).hexdigest()
