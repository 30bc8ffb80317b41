"""Turns the form for a new scan into the request that the API would be sent."""

import hashlib
import re
import tomllib
from html import unescape
from typing import Any

from pydantic import ValidationError

from preflight.console.forms import Form
from preflight.console.gate_form import gate_from
from preflight.console.visit import Visit
from preflight.console.wording import QUESTIONS
from preflight.pipeline.journey_inputs import Steps
from preflight.platform.errors import Refusal, invalid
from preflight.policy.registry import resolve_profiles
from preflight.reports.model import ScanRecord
from preflight.reports.text import printable
from preflight.scans.admission import create_scan
from preflight.scans.comparable import key_apart_from_site, last_result_for
from preflight.scans.inputs import CreateScan
from preflight.scans.reading import get_scan
from preflight.scans.tables import Scan
from preflight.standards.kinds import KINDS
from preflight.standards.legal import LegalContextError, check_context
from preflight.standards.legal_context import LegalContext
from preflight.standards.rules import AssetType

WAIT_MS = 30_000
_DECLARATIONS = QUESTIONS | {"entity_population": "Population served", "service_category": "Kind of service"}


def earlier_scan(visit: Visit) -> Scan | None:
    """The one that is being repeated."""
    return visit.fetch(get_scan, visit.query["again"]) if visit.query.get("again") else None


def request_from(visit: Visit, asset: dict[str, Any]) -> CreateScan:
    form = visit.form
    profiles = list(dict.fromkeys([*form.texts("profiles"), *form.texts("law")]))
    return CreateScan.model_validate(
        {
            "project_id": visit.actor.project_id,
            "environment": form.text("environment") or "production",
            "asset": asset,
            "asset_key": form.text("asset_key") or _name_of_pasted(asset.get("html")),
            "profiles": profiles,
            "rule_pack_id": form.text("rule_pack_id") or None,
            "options": {
                "depth": form.text("depth") or None,
                "include_screenshots": form.ticked("include_screenshots"),
                "explore": form.ticked("explore"),
                "explore_fetches": form.lines("explore_fetches"),
                "include_excerpts": not form.ticked("no_excerpts"),
            },
            "quality_gate": gate_from(form),
            "legal_context": _legal_context(visit),
        }
    )


def start(visit: Visit, request: CreateScan, file_type: AssetType | None = None) -> ScanRecord:
    """Against the last result of the same thing, where there is one."""
    if file_type:
        if (earlier := earlier_scan(visit)) and earlier.record.asset_type != file_type:
            was, now = (KINDS[each].title for each in (earlier.record.asset_type, file_type))
            raise invalid(
                f"This file is of another kind ({now}) than the one it would replace ({was}). Add it on its own."
            )
        # PDF/UA, chosen for a mixed lot of files, is for the PDFs among them.
        chosen = resolve_profiles(visit.runtime.settings, request.profiles)
        if not (fitting := [profile.id for profile in chosen if file_type in profile.asset_types]):
            raise Refusal(
                422, "profile_not_supported", "The chosen standards do not cover this kind of file. Add WCAG."
            )
        request = request.model_copy(update={"profiles": fitting})
    request = request.model_copy(update={"asset_key": visit.fetch(key_apart_from_site, request)})
    options = request.options.model_copy(update={"compare_to_baseline": visit.change(last_result_for, request)})
    return visit.change(create_scan, request.model_copy(update={"options": options}))


def _name_of_pasted(html: str | None) -> str | None:
    """By its content, so that two different pages are never compared, and share no suppression."""
    if not html:
        return None
    title = re.search(r"<title[^<>]*>([^<]{1,200})<", html, re.IGNORECASE)
    words = " ".join(printable(unescape(title[1])).split())[:60] if title else ""
    return f"{words or 'Pasted HTML'} ({hashlib.sha256(html.encode()).hexdigest()[:8]})"


def web_asset(form: Form, kind: str) -> dict[str, Any]:
    selector = form.text("selector")
    asset: dict[str, Any] = {
        "type": kind,
        "url": address_from(form),
        "viewport": form.text("viewport") or "desktop",
        "wait": {"strategy": "selector", "selector": selector, "timeout_ms": WAIT_MS} if selector else None,
        **sign_in_from(form),
    }
    return asset | reach_from(form) if kind == "site" else asset


def address_from(form: Form) -> str:
    if not (url := form.text("url")):
        raise invalid("Give the address to check, such as https://example.org.", field="url")
    return re.sub(r"^\w+(?=://)", lambda scheme: scheme[0].lower(), url) if "://" in url else f"https://{url}"


def reach_from(form: Form) -> dict[str, Any]:
    """How much of a site is checked."""
    reach: dict[str, Any] = {name: form.lines(name) for name in ("include", "exclude", "document_origins")}
    reach |= {name: form.ticked(name) for name in ("include_documents", "follow_links")}
    most = form.number("max_pages")
    return reach if most is None else reach | {"max_pages": most}


def sign_in_from(form: Form) -> dict[str, Any]:
    return {
        "headers": _pairs(form.lines("headers"), ":", "headers"),
        "cookies": _pairs([each for line in form.lines("cookies") for each in line.split(";") if each], "=", "cookies"),
        **_steps(form.raw("journeys")),
    }


def _steps(text: str) -> dict[str, Any]:
    """The login and the journeys, as `preflight.toml` has them."""
    try:
        steps = Steps.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise invalid(f"The steps are not written as in the example: {error}.", field="journeys") from None
    except ValidationError as error:
        problem = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
        cause = problem["msg"].removeprefix("Value error, ")
        raise invalid(f"The steps have a mistake at “{place}”: {cause}.", field="journeys") from None
    if re.search(r"""["']\$\{\w+\}["']""", text):
        raise invalid("Write the value itself in place of ${…}. Only the command reads variables.", field="journeys")
    return steps.model_dump(exclude_defaults=True)


def _pairs(lines: list[str], sign: str, field: str) -> dict[str, str]:
    if not all(sign in line for line in lines):
        raise invalid(f"Write each of the {field} as name{sign}value, one on each line.", field=field)
    return {name.strip(): value for name, _, value in (line.partition(sign) for line in lines)}


def _legal_context(visit: Visit) -> LegalContext | None:
    form = visit.form
    if not form.text("law"):
        return None
    [law] = resolve_profiles(visit.runtime.settings, [form.text("law")])
    declared = {
        "profile": law.id,
        "jurisdiction": "EU" if law.name.startswith("eu-") else next(iter(law.jurisdictions), ""),
        "entity_population": form.number("entity_population"),
        **{name: form.text(name) or None for name in ("service_category", "publication_date", "claimed_exemption")},
        **{name: {"yes": True, "no": False}.get(form.text(name)) for name in QUESTIONS},
    }
    context = LegalContext.model_validate(declared)
    try:
        check_context(context, [law])
    except LegalContextError as error:
        asked = ", ".join(f"“{_DECLARATIONS.get(name, name)}”" for name in error.missing)
        message = f"{law.title} needs an answer to {asked}." if asked else error.message
        raise invalid(message, field=next(iter(error.missing), "law")) from error
    return context
