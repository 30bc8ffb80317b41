"""Compares findings with those of an earlier scan, and only where both scans looked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from preflight.assessment.extent import HELD_BACK, Extent
from preflight.assessment.likeness import as_former, former_of, pair
from preflight.assessment.records import BaselineChanges, BaselineState, Diff, Finding
from preflight.engines.contract import Limitation
from preflight.standards.rules import AssetType

# A list that gains an entry is not a new fault. One that spreads by more than this is.
TOLERATED_GROWTH = 1.25
SIGN_IN_INSTEAD = Limitation(
    "sign_in_instead_of_page",
    "A sign-in form now stands where the baseline saw the page itself. Add the steps to sign in. If the form is the "
    "page that you mean, make a new baseline.",
    incomplete=True,
)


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
class Mark:
    """As much of a finding as a comparison needs."""

    fingerprint: str
    rule_id: str
    # The path of its page or file, or "" in a single document.
    scope: str
    occurrences: int = 1
    likeness: str | None = None
    lowered: bool = False
    way: str | None = None
    # Its component, if it is in a template.
    template: str | None = None
    # Wherever it is. A baseline may know it as the template's, having seen it recur.
    component: str | None = None

    @classmethod
    def of(cls, finding: Finding, scope: str) -> "Mark":
        template = finding.component if finding.in_template else None
        known = finding.occurrences, finding.likeness, finding.lowered, finding.way, template
        return cls(finding.fingerprint, finding.rule_id, scope, *known, finding.component)


@dataclass(frozen=True, slots=True)
class Comparison:
    # For each of this scan's findings: its state, and how many places it had in the baseline if it has since spread.
    states: list[tuple[BaselineState, int | None]]
    diff: Diff
    changes: BaselineChanges
    limitations: list[Limitation]

    def label(self, findings: Iterable[Finding]) -> None:
        for finding, (state, grown_from) in zip(findings, self.states, strict=True):
            finding.baseline_state, finding.grown_from = state, grown_from


@dataclass(frozen=True, slots=True)
class Baseline:
    scan_id: str
    extent: Extent
    marks: Sequence[Mark]

    def compare(self, marks: Sequence[Mark], extent: Extent) -> Comparison:
        """Every finding of either scan lands in one list of the diff."""
        pairs, diff = pair(marks, self.marks), Diff([], [], [], [])
        states = [self._state(mark, pairs.get(index)) for index, mark in enumerate(marks)]
        for index in self._split_off(marks, pairs):
            states[index] = "not_compared", None
        for mark, (state, _) in zip(marks, states, strict=True):
            getattr(diff, state).append(mark.fingerprint)
        hidden = self._behind_sign_in(extent, {marks[index].scope for index in pairs})
        doubted = {(mark.rule_id, mark.scope) for mark in marks if mark.lowered}
        explored_less = HELD_BACK in extent.ways - self.extent.ways
        paired = set(pairs.values())
        for index, old in enumerate(self.marks):
            if index not in paired:
                unseen = old.scope in hidden or (old.rule_id, old.scope) in doubted
                unseen |= explored_less and old.way == "explore"
                getattr(diff, "unchecked" if unseen else extent.fate_of(old.rule_id, old.scope, old.way)).append(
                    old.fingerprint
                )
        counts = {}
        for name in Diff.__dataclass_fields__:
            getattr(diff, name).sort()
            counts[name] = len(getattr(diff, name))
        grown = sum(before is not None for _, before in states)
        changes = BaselineChanges(
            self.scan_id, grown=grown, on_new_pages=counts["recurring"] + grown - len(pairs), **counts
        )
        return Comparison(states, diff, changes, [SIGN_IN_INSTEAD] if hidden else [])

    def _state(self, mark: Mark, earlier: int | None) -> tuple[BaselineState, int | None]:
        if earlier is None:
            # In a folder, a baseline of 1.0.0b1 knows a template's faults by their fingerprints.
            names = (mark.template, mark.fingerprint) if mark.template else (mark.component,)
            accepted = not self.extent.template_faults.isdisjoint(names)
            if accepted and self.extent.lacked(mark.scope):
                return "recurring", None
            return "new" if self.extent.would_have_found(mark.rule_id, mark.scope, mark.way) else "not_compared", None
        before = self.marks[earlier].occurrences
        return ("new", before) if mark.occurrences > before * TOLERATED_GROWTH else ("recurring", None)

    def _split_off(self, marks: Sequence[Mark], pairs: dict[int, int]) -> list[int]:
        """One finding of an untagged PDF stood for several places, without saying which. Tags set them apart."""
        merged = {
            guess
            for new, old in pairs.items()
            for guess in former_of(marks[new].likeness)
            if guess == as_former(self.marks[old].fingerprint)
        }
        unpaired = (index for index in range(len(marks)) if merged and index not in pairs)
        return [index for index in unpaired if merged.intersection(former_of(marks[index].likeness))]

    def _behind_sign_in(self, extent: Extent, scopes_that_recur: set[str]) -> set[str]:
        """The pages that the baseline saw, and that now show a sign-in form."""
        now = {scope for scope in extent.sign_in_pages or () if self.extent.scanned(scope)}
        if self.extent.sign_in_pages is not None:
            return now - self.extent.sign_in_pages
        # 1.0.0b1 did not note sign-in forms. A page that has lost every finding is not the page that it saw.
        return (now & {mark.scope for mark in self.marks}) - scopes_that_recur
