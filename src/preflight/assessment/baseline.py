"""Compares findings with those of an earlier scan, and only where both scans looked."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from preflight.assessment.records import BaselineState, Coverage, Diff
from preflight.standards.rules import AssetType

# A finding's fingerprint, rule, and scope: the path of its page or file, or "" in a single document.
Mark = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Kind:
    """Two scans compare only when this is equal."""

    site: bool
    asset_type: AssetType
    viewport: str | None
    profile_names: frozenset[str]

    @classmethod
    def of(cls, site: bool, asset_type: AssetType, viewport: str | None, profile_ids: Iterable[str]) -> "Kind":
        return cls(site, asset_type, viewport, frozenset(each.partition("@")[0] for each in profile_ids))

    def difference(self, other: "Kind") -> str | None:
        aspects = {
            "site": "kind",
            "asset_type": "asset type",
            "viewport": "viewport",
            "profile_names": "set of profiles",
        }
        return next((label for name, label in aspects.items() if getattr(self, name) != getattr(other, name)), None)


@dataclass(frozen=True, slots=True)
class Extent:
    """What one scan checked."""

    rules: frozenset[str]
    # Each page or file, with the rules that did not check it; None where it was not scanned at all.
    scopes: Mapping[str, Collection[str] | None] = field(default_factory=dict)
    # False when the scan was cut short, so that pages may exist which it never met.
    met_every_scope: bool = True

    @classmethod
    def of(
        cls, coverage: Coverage, pages: Mapping[str, Collection[str] | None] | None = None, *, truncated: bool = False
    ) -> "Extent":
        rules = frozenset(run.rule_id for run in coverage.rules if run.status in ("ran", "inapplicable", "partial"))
        return cls(rules, coverage.unchecked_rules if pages is None else pages, not truncated)

    def checked(self, rule_id: str, scope: str) -> bool:
        if not self.scopes:
            return rule_id in self.rules
        unchecked = self.scopes.get(scope)
        return unchecked is not None and rule_id in self.rules and rule_id not in unchecked

    def state_of_unseen(self, rule_id: str, scope: str) -> BaselineState:
        """Of a finding whose fingerprint this scan, as a baseline, does not hold."""
        did_not_exist = bool(self.scopes) and scope not in self.scopes and self.met_every_scope
        return "new" if did_not_exist or self.checked(rule_id, scope) else "not_compared"


@dataclass(frozen=True, slots=True)
class Baseline:
    scan_id: str
    extent: Extent
    # Each fingerprint's rule and scope.
    marks: Mapping[str, tuple[str, str]]

    @classmethod
    def of(cls, scan_id: str, extent: Extent, marks: Iterable[Mark]) -> "Baseline":
        return cls(scan_id, extent, {fingerprint: (rule_id, scope) for fingerprint, rule_id, scope in marks})

    def state_of(self, fingerprint: str, rule_id: str, scope: str) -> BaselineState:
        return "recurring" if fingerprint in self.marks else self.extent.state_of_unseen(rule_id, scope)

    def diff(self, current: Iterable[Mark], extent: Extent) -> Diff:
        states: dict[BaselineState, list[str]] = {"new": [], "recurring": [], "not_compared": []}
        for mark in current:
            states[self.state_of(*mark)].append(mark[0])
        still = set(states["recurring"])
        resolved = [each for each, place in self.marks.items() if each not in still and extent.checked(*place)]
        return Diff(sorted(states["new"]), sorted(still), sorted(resolved), sorted(states["not_compared"]))
