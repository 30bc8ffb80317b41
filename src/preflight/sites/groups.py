"""Issue groups: what one edit fixes, however many pages show it. A document has one group for each rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from sqlalchemy import select

from preflight.assessment.records import Finding
from preflight.assessment.recurrence import is_on_most, recurs
from preflight.assessment.risk import WEIGHTS
from preflight.engines.contract import Outcome
from preflight.platform.runtime import Db, Runtime
from preflight.reports.model import IssueGroup, is_about_pages
from preflight.scans.tables import FindingRow
from preflight.sites.tables import GroupRow
from preflight.standards.rules import SEVERITIES, Severity

EXAMPLES = 3
BATCH = 200


@dataclass(slots=True)
class _Count:
    id: str
    rule: tuple[str, str]
    outcome: Outcome
    severity: Severity
    findings: int = 0
    pages: int = 0
    # The findings that their own page took for the template's.
    guessed: int = 0
    last_page: int = -1
    examples: list[int] = field(default_factory=list)

    @property
    def in_template(self) -> bool:
        return recurs(self.pages, looks_shared=self.guessed == self.findings)


class Grouper:
    """Holds counts and positions, never findings. Add the pages in order."""

    def __init__(self) -> None:
        self._counts: dict[str, _Count] = {}
        self._rules: dict[str, tuple[str, str]] = {}

    def add(self, page_number: int, position: int, finding: Finding) -> None:
        if finding.suppression:
            return
        if (count := self._counts.get(finding.component)) is None:
            rule = self._rules.setdefault(finding.rule_id, (finding.rule_id, finding.title))
            # Named after its first finding, so that a second run of the job makes the same groups.
            count = _Count(finding.id.replace("fnd_", "igr_"), rule, finding.outcome, finding.severity)
            self._counts[finding.component] = count
        count.findings += 1
        count.guessed += finding.in_template
        count.severity = min(count.severity, finding.severity, key=SEVERITIES.index)
        if count.last_page != page_number:
            count.last_page = page_number
            count.pages += 1
            if len(count.examples) < EXAMPLES:
                count.examples.append(position)

    def misjudged(self) -> dict[str, bool]:
        """Whether each component is the template's, where one of its findings says otherwise."""
        return {
            component: each.in_template
            for component, each in self._counts.items()
            if each.guessed != each.findings * each.in_template
        }

    def on_most(self, pages: int) -> set[str]:
        return {component for component, each in self._counts.items() if is_on_most(each.pages, pages)}

    def rows(self, scan_id: str) -> Iterator[dict[str, object]]:
        """Certain failures first, pages before documents, and then by how many pages the fix reaches."""

        def benefit(component: str) -> tuple[bool, bool, int, int]:
            count = self._counts[component]
            return (
                count.outcome == "failed",
                is_about_pages(count.rule[0]),
                WEIGHTS[count.severity] * count.pages,
                count.findings,
            )

        for rank, component in enumerate(sorted(self._counts, key=benefit, reverse=True)):
            each = self._counts[component]
            issue = IssueGroup(
                each.id,
                *each.rule,
                each.outcome,
                each.severity,
                component,
                each.findings,
                each.pages,
                [],
                each.in_template,
            )
            yield {"scan_id": scan_id, "rank": rank, "issue": issue, "examples": each.examples}


def with_examples(db: Db, scan_id: str, rows: Sequence[tuple[IssueGroup, list[int]]]) -> list[IssueGroup]:
    wanted = [position for _, positions in rows for position in positions]
    query = select(FindingRow.position, FindingRow.finding)
    found = dict(db.execute(query.where(FindingRow.scan_id == scan_id, FindingRow.position.in_(wanted))).all())
    return [replace(issue, examples=[found[each] for each in positions if each in found]) for issue, positions in rows]


@dataclass(frozen=True, slots=True)
class StoredGroups:
    runtime: Runtime
    scan_id: str

    def __iter__(self) -> Iterator[IssueGroup]:
        query = select(GroupRow.rank, GroupRow.issue, GroupRow.examples).where(GroupRow.scan_id == self.scan_id)
        rows = self.runtime.rows_in_batches(query, GroupRow.rank, BATCH)
        while batch := [(issue, examples) for _, issue, examples in islice(rows, BATCH)]:
            with self.runtime.read() as db:
                groups = with_examples(db, self.scan_id, batch)
            yield from groups
