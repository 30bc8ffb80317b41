"""Reports to render, made by the real assessment from the examples or from made-up observations."""

import hashlib
import io
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from pathlib import Path

from preflight.assessment.normalizing import Normalizer
from preflight.assessment.plan import GatePolicy, Plan
from preflight.assessment.records import PageRef
from preflight.assessment.risk import WEIGHTS
from preflight.assessment.tally import Tally
from preflight.engines.contract import Check, EngineResult, Limitation, Location, Observation
from preflight.engines.registry import find_rule
from preflight.pipeline.examined import Examined
from preflight.pipeline.judging import judge
from preflight.platform.failures import rejected
from preflight.reports import assembly, formats
from preflight.reports.json_report import read_json
from preflight.reports.model import Counters, Failure, IssueGroup, Options, PageRecord, ScanRecord, SiteProgress

EXAMPLES = Path(__file__).parents[2] / "examples"
NOW = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
WCAG = Plan(("wcag-2.2-aa@1.0.0",), gate=GatePolicy(block_on=("blocker", "critical", "major")))
SECTION_508 = replace(WCAG, profile_ids=("us-section-508-ict@1.0.0",))
SITE = "https://town.example"
GAP = Limitation("content_unreadable", "Page 7 could not be read.", incomplete=True)


def rendered(name, *reports):
    out = io.BytesIO()
    if len(reports) == 1:
        formats.write_report(name, reports[0], out)
    else:
        formats.write_combined(name, reports, out)
    return out.getvalue()


def record(name, asset_type, plan):
    return ScanRecord(
        id="scn_sample",
        status="scanning",
        asset=asset_type and {"type": asset_type, "sha256": "5e" * 32, "file_name": name},
        asset_key=name,
        resolved_profiles=list(plan.profile_ids),
        options=Options(),
        state_transitions=[],
        created_at=NOW,
        updated_at=NOW,
    )


def report_of(name, asset_type, result, plan=SECTION_508, **policy):
    assessment = judge(Examined(asset_type, {"": result}), plan, **policy)
    report = assembly.completed_report(
        record(name, asset_type, plan), Examined(asset_type, {"": result}), assessment, []
    )
    return replace(report, target=name)


@cache
def example(name, plan_id="wcag-2.2-aa@1.0.0", pictures=False):
    """A document from examples/."""
    kind, plan = name.rpartition(".")[2], replace(WCAG, profile_ids=(plan_id,))
    scan = import_module(f"preflight.engines.{kind}.engine").scan
    return report_of(name, kind, scan((EXAMPLES / name).read_bytes(), plan.request(kind, page_pictures=pictures)), plan)


def observed(count, asset_type="html", plan=SECTION_508, *, kinds=8, seed="", limitations=()):
    """Every rule ran. One observation in five needs review."""
    rule_ids = sorted(plan.request(asset_type).rule_ids)
    certain = [each for each in rule_ids if find_rule(each).automation == "automated"][:kinds]
    observations = [
        Observation(
            certain[number % len(certain)],
            "needs_review" if number % 5 == 4 else "failed",
            f"The element has fault number {number}.",
            f"{seed if number % 2 else ''}/{number}",
            Location(selector=f"main > p:nth-child({number + 1})", snippet=f'<p id="n{number}">', line=number + 1),
        )
        for number in range(count)
    ]
    return EngineResult(observations, dict.fromkeys(rule_ids, Check("ran")), list(limitations))


def with_findings(count, name="index.html", asset_type="html", plan=SECTION_508, **more):
    return report_of(name, asset_type, observed(count, asset_type, plan, **more), plan)


def incomplete(name="torn.html"):
    return with_findings(0, name, limitations=[GAP])


def refused(name="locked.pdf", plan=SECTION_508):
    failure = rejected("password_required", "The file needs a password. Save a copy without one.")
    return assembly.Report(scan=assembly.failed(record(name, None, plan), plan, failure), target=name)


class Stream:
    """Counts what a renderer reads of it."""

    def __init__(self, items):
        self.items, self.passes, self.read = items, 0, 0

    def __iter__(self):
        self.passes += 1
        for item in self.items:
            self.read += 1
            yield item


def site(page_count, each_page=6, plan=SECTION_508):
    """Every other fault is in the template that all pages share. One page failed, and one document was skipped."""
    normalizer, tally = Normalizer(plan, "url"), Tally(plan, "url")
    pages, findings, alike = [], [], defaultdict(list)
    for number in range(page_count):
        page = PageRef(f"pag_{number}", f"{SITE}/news/{number}")
        result = observed(each_page, "url", plan, seed=str(number))
        found, checked = normalizer.findings(result, page.url), normalizer.checked(result)
        for finding in found:
            finding.page = page
            del finding.location["line"]
            alike[finding.component].append(finding)
        tally.add(found, checked)
        own = judge(Examined("url", {"": result}), plan).verdict
        pages.append(PageRecord(page.id, page.url, "url", "completed", 1, own.result, own.risk_score, own.summary))
        findings += found
    for path, kind, status, why in (
        ("broken", "url", "failed", "The server answered 500."),
        ("budget.pdf", "pdf", "skipped", "Linked documents were not scanned."),
    ):
        failure, referrers = Failure("fetch_failed", why, "fetching"), [f"{SITE}/links-to-{path}"]
        pages.append(PageRecord(f"pag_{path}", f"{SITE}/{path}", kind, status, failure=failure, linked_from=referrers))
    tally.limit(Limitation("pages_failed", "Pages that could not be scanned: 1.", incomplete=True))
    counters = Counters(discovered=len(pages), completed=page_count, failed=1, skipped=1)
    scan = replace(
        record(SITE, "url", plan),
        kind="site",
        asset=assembly.url_summary(SITE, "desktop"),
        site=SiteProgress("sitemap", [], NOW, False, counters, "aps-site-risk-1"),
    )
    verdict = tally.verdict()
    report = assembly.report_of_verdict(assembly.moved(assembly.judged(scan, verdict, None), "completed"), verdict, [])
    groups = sorted(map(_group, alike.values()), key=_benefit, reverse=True)
    return replace(report, findings=Stream(findings), pages=Stream(pages), issue_groups=Stream(groups))


def _group(findings):
    first, count = findings[0], len(findings)
    rule = first.rule_id, first.title, first.outcome, first.severity
    return IssueGroup(f"igr_{first.component}", *rule, first.component, count, count, findings[:3])


def _benefit(group):
    return group.outcome == "failed", WEIGHTS[group.severity] * group.page_count


def digests(lines):
    """Of every format, for each of the first two JSON reports and for all of them together."""
    reports = [read_json(line) for line in lines]
    return [
        f"{name}:{hashlib.sha256(rendered(name, *each)).hexdigest()}"
        for name in (*formats.COMBINED, "data")
        for each in (reports[:1], reports[1:2], reports)[: 2 if name == "data" else 3]
    ]
