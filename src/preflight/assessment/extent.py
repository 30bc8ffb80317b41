"""What one scan checked, and so what its silence about a finding means."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from preflight.assessment.globs import is_chosen
from preflight.assessment.records import UNSTATED_KNOWN_TYPES, Coverage
from preflight.standards.kinds import KINDS
from preflight.standards.rules import AssetType

# Failure codes that say that the file itself is at fault, so that none of its faults can have been accepted.
DAMAGED = frozenset({"malformed_document", "empty_file", "signature_mismatch", "password_required"})
# Among a scan's ways: exploring did not send a request that might have shown more.
HELD_BACK = "reads held back"


def shared_faults(pages_with: Mapping[str, int], pages: int) -> list[str]:
    """A fault that only one of several pages has is that page's own, wherever it lies."""
    return sorted(fault for fault, count in pages_with.items() if count >= min(pages, 2))


@dataclass(frozen=True, slots=True)
class Extent:
    rules: frozenset[str]
    # Each page or file, with the rules that did not check it; None where it was not scanned at all.
    scopes: Mapping[str, Collection[str] | None] = field(default_factory=dict)
    # False when the scan was cut short, so that pages may exist which it never met.
    met_every_scope: bool = True
    # These three are as in `Coverage`.
    partly_seen: frozenset[str] = frozenset()
    sign_in_pages: frozenset[str] | None = None
    known_types: tuple[AssetType, ...] = UNSTATED_KNOWN_TYPES
    damaged: frozenset[str] = frozenset()
    # The server said that they are no longer there.
    gone: frozenset[str] = frozenset()
    # A page failed, so what only that page links was never met.
    lost_links: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    existed: bool = True
    # These two are as in `Coverage`.
    ways: frozenset[str] = frozenset()
    template_faults: frozenset[str] = frozenset()

    @classmethod
    def of(cls, coverage: Coverage) -> "Extent":
        return cls(
            frozenset(run.rule_id for run in coverage.rules if run.status in ("ran", "inapplicable", "partial")),
            coverage.unchecked_rules,
            partly_seen=frozenset(coverage.partly_seen),
            sign_in_pages=None if coverage.sign_in_pages is None else frozenset(coverage.sign_in_pages),
            known_types=coverage.known_types,
            ways=frozenset(coverage.ways),
            template_faults=frozenset(coverage.template_faults),
        )

    @classmethod
    def of_nothing(cls, known_types: tuple[AssetType, ...], template_faults: frozenset[str]) -> "Extent":
        """Of a file that was not in its folder."""
        return cls(frozenset(), known_types=known_types, template_faults=template_faults, existed=False)

    def scanned(self, scope: str) -> bool:
        return self.scopes.get(scope) is not None if self._has_parts else bool(self.rules)

    def lacked(self, scope: str) -> bool:
        """As a baseline: whether the page has been added since."""
        return not self.existed or scope in self.gone or self._absent(scope)

    def would_have_found(self, rule_id: str, scope: str, way: str | None) -> bool:
        """As a baseline: whether a finding that it lacks has come since."""
        if self._checked(rule_id, scope):
            return way is None or way in self.ways
        knew_the_kind = rule_id.partition(".")[0] in {KINDS[each].engine for each in self.known_types}
        return knew_the_kind and (scope in self.damaged or self.lacked(scope))

    def fate_of(self, rule_id: str, scope: str, way: str | None = None) -> Literal["resolved", "removed", "unchecked"]:
        """As the later scan: what became of a finding that it lacks."""
        if self._checked(rule_id, scope):
            return "unchecked" if scope in self.partly_seen or (way and way not in self.ways) else "resolved"
        return "removed" if self.found_gone(scope) else "unchecked"

    def found_gone(self, scope: str) -> bool:
        """As the later scan: whether the page or document is known to be no longer there."""
        looked_for = not self.lost_links and is_chosen(scope, self.include, self.exclude)
        return scope in self.gone or (self._absent(scope) and looked_for)

    @property
    def _has_parts(self) -> bool:
        return bool(self.scopes or self.gone)

    def _checked(self, rule_id: str, scope: str) -> bool:
        return self.scanned(scope) and rule_id in self.rules and rule_id not in (self.scopes.get(scope) or ())

    def _absent(self, scope: str) -> bool:
        return self._has_parts and scope not in self.scopes and self.met_every_scope
