"""A draft in GSA's OpenACR format."""

import re
from collections.abc import Sequence
from typing import IO, Any

import yaml

from preflight.reports import wording
from preflight.reports.conformance import (
    PURPOSE,
    Answer,
    Component,
    after_review,
    answers_of,
    component_of,
    is_required,
    signature_of,
)
from preflight.reports.model import DISCLAIMER, Report
from preflight.reports.overview import overview_of
from preflight.reports.text import printable
from preflight.standards.section508 import OPENACR_CATALOG

_WORD = re.compile("[A-Za-z][A-Za-z_-]*")
_TO_DO = "Add the author's email, and an `adherence` with a `level` to each component that has none."


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    """Quotes all but words, since YAML's versions differ on what is a number."""
    return dumper.represent_scalar(
        "tag:yaml.org,2002:str", printable(text, 16_000), "" if _WORD.fullmatch(text) else '"'
    )


_Dumper.add_representer(str, _represent_text)


def write_openacr(report: Report, out: IO[bytes]) -> None:
    write_combined([report], out)


def write_combined(reports: Sequence[Report], out: IO[bytes]) -> None:
    reports = after_review(reports)
    overview = overview_of(reports)
    notes = [PURPOSE, _TO_DO, f"Scan result: {wording.STANDINGS[overview.standing]}. {overview.explanation}"]
    notes += [each.text for each in reports[0].limitations] if len(reports) == 1 else []
    methods = [f"{label}: {value}" for label, value in overview.facts]
    methods += [f"Review: {signature_of(review)}" for report in reports for review in report.reviews]
    document = {
        "title": f"Draft Accessibility Conformance Report: {overview.name}",
        "product": {"name": overview.name},
        "author": {"email": ""},
        "report_date": overview.ended_at.date().isoformat(),
        "notes": "\n\n".join(notes),
        "evaluation_methods_used": "\n\n".join(["Automated checks by Preflight.", *methods]),
        "legal_disclaimer": DISCLAIMER,
        "catalog": OPENACR_CATALOG,
        "chapters": _chapters(reports),
    }
    yaml.dump(document, out, _Dumper, encoding="utf-8", allow_unicode=True, sort_keys=False, width=120)


def _chapters(reports: Sequence[Report]) -> dict[str, Any]:
    # A target of unknown type may have been either.
    components: list[Component] = sorted({*filter(None, map(component_of, reports))}) or ["electronic-docs", "web"]
    answers = [answers_of([each for each in reports if component_of(each) in (name, None)]) for name in components]
    chapters: dict[str, Any] = {}
    for alike in zip(*answers, strict=True):
        row = alike[0].row
        chapter = chapters.setdefault(row.chapter_id, {"notes": "", "criteria": []})
        if row.wcag_level is None:
            chapter["notes"] = "The scan has no evidence on this chapter."
            chapter["criteria"].append({"num": row.id, "components": [{"name": "none"}]})
            continue
        parts = list(zip(components, alike, strict=True))
        chapter["criteria"].append({"num": row.id, "components": [_component(*part) for part in parts]})
        # OpenACR's tools show notes only beside a level, so what an author must not miss goes here as well.
        for name, answer in parts:
            if answer.item and answer.item.finding_count:
                chapter["notes"] += f"- {row.id}, {name}: {answer.status}. {answer.evidence}\n"
    return chapters


def _component(name: Component, answer: Answer) -> dict[str, Any]:
    component: dict[str, Any] = {"name": name}
    if verdict := answer.verdict:
        component["adherence"] = {"level": verdict.verdict.replace("_", "-"), "notes": verdict.note or ""}
    duty = "" if is_required(answer.row, name) else " Section 508 does not require this."
    return component | {"x-scan-evidence": f"{answer.status}. {answer.evidence}{duty}"}
