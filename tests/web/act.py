"""Scans the W3C's ACT test cases and scores the result, as the corpus's README defines it."""

import csv
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from preflight.assessment.normalizing import Normalizer
from preflight.assessment.plan import Plan
from preflight.engines.web.catalog import BY_ID
from preflight.platform.egress.policy import EgressPolicy
from preflight.platform.failures import FetchFailure
from tests.web.scanning import picture_reader
from tests.web.servers import serving

PLAN = Plan(("wcag-2.2-aaa@1.2.0", "best-practices@1.2.0"))


@dataclass
class Case:
    file: str
    rule: str
    expected: str
    outcomes: frozenset = frozenset()
    broken_rules: tuple = ()

    @property
    def detected(self):
        return self.expected == "failed" and "failed" in self.outcomes

    @property
    def false_failure(self):
        return self.expected != "failed" and "failed" in self.outcomes

    @property
    def missed(self):
        return self.expected == "failed" and not self.outcomes


def read_cases(corpora):
    with (corpora / "act/cases.tsv").open() as table:
        return [Case(**row) for row in csv.DictReader(table, delimiter="\t")]


def scan_cases(engine, corpora, cases, *, every_rule=True, headed=False):
    """Without `every_rule`, only the rules that cite a case's ACT rule run on it, which is quicker.

    With `headed`, a page's first player gets a heading, as on nearly every real page.
    """
    normalizer, whole = Normalizer(PLAN, "url"), PLAN.request("url")
    with (
        serving(corpora / "act/www") as site,
        engine.session(EgressPolicy([site.address], public=False), picture_reader=picture_reader()) as session,
    ):
        for case in cases:
            citing = frozenset(rule for rule in whole.rule_ids if case.rule in BY_ID[rule].rule.references.act)
            if headed and case.file.endswith(".html"):
                markup = (corpora / "act/www" / case.file).read_text()
                site.routes[f"/{case.file}"] = re.sub(r"(?=<(audio|video)\b)", "<h1>Our archive</h1>", markup, count=1)
            try:
                result = session.scan_url(
                    f"{site.url}/{case.file}", whole if every_rule else replace(whole, rule_ids=citing)
                )
            except FetchFailure as failure:
                if failure.code != "not_html":
                    raise
                yield case
                continue
            findings = [f for f in normalizer.findings(result) if case.rule in f.references.get("act", ())]
            broken = tuple(rule for rule, check in result.checks.items() if check.status == "error")
            yield replace(case, outcomes=frozenset(finding.outcome for finding in findings), broken_rules=broken)


def consistent_rules(cases):
    by_rule = defaultdict(list)
    for case in cases:
        by_rule[case.rule].append(case)
    return {
        rule
        for rule, own in by_rule.items()
        if any(case.detected for case in own) and not any(case.false_failure or case.missed for case in own)
    }
