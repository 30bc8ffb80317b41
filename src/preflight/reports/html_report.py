"""The HTML report: one file that needs no network, and can be read without its script."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from preflight.engines.common.wording import counted
from preflight.reports import views, wording
from preflight.reports.causes import Cause, causes_of, causes_with_findings, keep_findings, merged
from preflight.reports.drawings import MAX_PAGES, Drawings
from preflight.reports.formats import conformance_formats
from preflight.reports.model import DISCLAIMER, Report
from preflight.reports.overview import checklist_of, coverage_of, overview_of, rule_notes
from preflight.reports.site_details import site_details
from preflight.reports.sites import NAMED_IN_HEADLINE, TOP_FIXES, leading_groups, page_lists
from preflight.reports.text import FOLDER_ADDRESS, printable, readable_url
from preflight.standards.rules import SEVERITIES

MAX_FINDINGS = 10_000
MAX_GROUPS = 300
MAX_LISTED_PAGES = 500
MAX_LISTED_DOCUMENTS = 5000
# The details of further targets stay inert until they are shown, which keeps thousands of targets quick.
LIVE_TARGETS = 200
RANKED_TARGETS = 15
LISTED_PLACES = 50
TEMPLATES = Path(__file__).with_name("templates")


def write_html(report: Report, out: IO[bytes]) -> None:
    if report.scan.kind == "site":
        leading = leading_groups(report, MAX_GROUPS, pages_only=True)
        pages = page_lists(report, MAX_LISTED_PAGES, MAX_LISTED_DOCUMENTS)
        details = site_details(report, leading.groups, [*pages.documents, *pages.riskiest])
        gaps = [(readable_url(each.url), " ".join(each.gaps) or wording.refusal_of(each)) for each in pages.incomplete]
        more = {"leading": leading, "pages": pages, "details": details, "named_gaps": gaps}
        _render("site.html", [report], causes_of(report), out, **more)
        return
    causes, drawings = causes_of(report), Drawings()
    keep_findings(causes, MAX_FINDINGS)
    drawings.add(report.layouts, (finding for cause in causes for finding in cause.findings))
    _render("single.html", [report], causes, out, drawings=drawings)


def write_combined(reports: Sequence[Report], out: IO[bytes]) -> None:
    targets, drawings = [(report, causes_with_findings(report)) for report in reports], Drawings()
    causes = [cause for _, found in targets for cause in found]
    kept = keep_findings(causes, MAX_FINDINGS)
    for report, found in targets:
        drawings.add(report.layouts, (finding for cause in found for finding in cause.findings))
    having: dict[str, list[tuple[int, str]]] = {}
    for number, (report, found) in enumerate(targets, 1):
        for cause in (each for each in found if each.state != "suppressed"):
            having.setdefault(cause.rule_id, []).append((number, wording.name_of(report)))
    gaps = [(wording.name_of(each), gap) for each in reports if (gap := wording.gap_of(each))]
    more = {"targets": targets, "kept": kept, "drawings": drawings, "having": having, "named_gaps": gaps}
    _render("combined.html", reports, merged(causes), out, **more)


def _render(template: str, reports: Sequence[Report], causes: list[Cause], out: IO[bytes], **more: object) -> None:
    context = {
        "reports": reports,
        "report": reports[0],
        "overview": overview_of(reports),
        "coverage": coverage_of(reports),
        "causes": causes,
        "plan": [cause for cause in causes if cause.repair and cause.state != "suppressed"],
        "legal": list({repr(each): each for report in reports for each in report.legal}.values()),
        "drawings": Drawings(),
        "views": views.views_of(reports),
        "embeds": views.embeds_of(reports),
    }
    pieces = template_environment().get_template(template).generate(context | more)
    while batch := list(islice(pieces, 2000)):
        out.write("".join(batch).encode())


@cache
def template_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_fit_to_print,
    )
    style, script = ((TEMPLATES / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    environment.filters |= {
        "checklist": checklist_of,
        "code_marked": _code_marked,
        "counted": counted,
        "number": "{:,}".format,
        "profile_title": wording.profile_title,
        "readable_url": readable_url,
        "verbatim": Markup,
    }
    environment.tests["web_address"] = _is_web_address
    environment.globals |= {
        "style": Markup(style),
        "script": Markup(script),
        "policy": f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'",
        "words": wording,
        "viewing": views,
        "conformance_formats": conformance_formats,
        "rule_notes": rule_notes,
        "tally": Counter,
        "DISCLAIMER": DISCLAIMER,
        "LISTED_PLACES": LISTED_PLACES,
        "LIVE_TARGETS": LIVE_TARGETS,
        "MAX_DRAWN_PAGES": MAX_PAGES,
        "NAMED_IN_HEADLINE": NAMED_IN_HEADLINE,
        "RANKED_TARGETS": RANKED_TARGETS,
        "SEVERITIES": SEVERITIES,
        "TOP_FIXES": TOP_FIXES,
    }
    return environment


def _fit_to_print(value: object) -> object:
    """Every value in every template passes here before it is escaped."""
    return printable(value) if type(value) is str else value


def _code_marked(text: str) -> Markup:
    """Rules put code between backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _is_web_address(url: str) -> bool:
    """A folder that is on no site has a host that does not exist."""
    return url.startswith(("http://", "https://")) and len(url) < 2100 and not FOLDER_ADDRESS.match(url)
