"""The console's own words. Those for results are the reports'."""

from typing import Any

from markupsafe import Markup, escape

from preflight.platform.errors import ForeignCursor, Refusal, UnknownId
from preflight.reports.formats import FormatName
from preflight.reports.item_model import IssueRecord, ItemRecord, Stage
from preflight.reports.model import PageStatus, ScanRecord
from preflight.reports.text import readable_url
from preflight.standards.profiles import Profile
from preflight.tenants.access import Scope
from preflight.tenants.organizations import Retention
from preflight.tenants.people.roles import Member
from preflight.tenants.tables import Invitation, Role
from preflight.usage.prices import Component
from preflight.webhooks.tables import EventType

_FOREIGN_NAMES = {"Barrierefreiheitsstärkungsgesetz": "de"}
ROLES: dict[Role, str] = {
    "viewer": "Reads results, reports, policy and usage.",
    "developer": "Scans, reviews and suppresses, and edits rule packs and webhooks.",
    "admin": "As a developer, and manages projects, keys and members.",
    "owner": "Does everything, and manages other owners and the organization.",
    "billing": "Sees usage and nothing else.",
}
SCOPES: dict[Scope, str] = {
    "scans:write": "Upload, scan, review and delete",
    "scans:read": "Read scans and findings",
    "reports:read": "Download reports",
    "rule-packs:read": "Read rule packs and suppressions",
    "rule-packs:write": "Change rule packs and suppressions",
    "webhooks:read": "Read webhooks",
    "webhooks:write": "Change webhooks",
    "publish:write": "Connect folders and sites, and publish to them",
    "usage:read": "Read usage",
}
EVENTS: dict[EventType, str] = {
    "scan.completed": "A scan ends",
    "fix.completed": "A fix ends",
    "publication.completed": "A publication ends, or is undone",
    "upload.ready": "An upload is ready",
    "upload.rejected": "An upload is rejected",
    "usage.threshold_reached": "Credits run low",
    "webhook.test": "A test is sent",
}
FIX_OPTIONS = {
    "embed_fonts": "Embed missing fonts",
    "fix_contrast": "Darken text that is too pale",
    "declare_pdfua": "Declare PDF/UA-1",
    "retag": "Replace the tags",
    "break_signatures": "Fix signed files too",
}
FIX_OPTION_HINTS = {
    "embed_fonts": "Letters in a PDF may look a little different.",
    "fix_contrast": "This changes the colour of that text.",
    "declare_pdfua": "This is done only once no question is open and no rule of that standard fails.",
    "retag": "Use this for a PDF whose tags are too poor to fix. Its alt text is kept.",
    "break_signatures": "A signature will no longer be valid.",
}
OPTION_FOR_REFUSAL = {"signed_document": "break_signatures"}
# As a button for one document, where the option's own name will not do.
REMEDIES = {"break_signatures": "Break the signature and fix it"}
# Of an issue on a WordPress page.
ORIGINS = {
    "content": "In the page’s content",
    "media_library": "In the media library",
    "inserted": "From a shortcode, a reusable block or a plugin",
    "frame": "In what a frame shows",
    "page_builder": "In a page builder’s own data",
    "theme": "In the theme, a menu or a widget",
}
QUESTION_KINDS = {
    "alt_text": "Alt text",
    "title": "Title",
    "language": "Language",
    "label": "Label",
    "link_text": "Link text",
    "name": "Name",
    "check": "Doubt",
    "confirm": "Confirmation",
}
BATCH_STATES = {"open": "Being looked at", "ready": "Ready to confirm", "stopped": "Stopped", "confirmed": "Confirmed"}
MEMBER_STATES = {
    "to_look_at": "To be looked at",
    "looked_at": "Looked at and confirmed",
    "waiting": "Not confirmed",
    "by_sample": "Confirmed by sample",
    "wrong": "Found wrong",
    "changed": "Changed after the draw, so not covered",
    "gone": "No longer kept, so not covered",
}
TAG_ROLES = {
    **{f"H{level}": f"Heading level {level}" for level in range(1, 7)},
    "H": "Heading",
    "P": "Paragraph",
    "LI": "List item",
    "TOCI": "Contents entry",
    "BlockQuote": "Quotation",
    "Note": "Footnote",
    "Form": "Form field",
}
RETENTIONS: dict[Retention, str] = {
    "0h": "Only until checked",
    "24h": "24 hours",
    "7d": "7 days",
    "30d": "30 days",
    "until_deleted": "Until I delete them",
}
# In the order of the work.
STAGES: dict[Stage, str] = {
    "not_scanned": "Not seen",
    "failing": "Has failures",
    "needs_person": "Needs a person",
    "ready": "Fixed copy ready",
    "passing": "Passing",
    "gone": "Gone",
}
PLAN = {
    "decision": "Decision",
    "due": "Due",
    "owner": "Owner",
    "published": "First published",
    "in_use": "Needed for a service",
    "note": "Note",
}
COMPONENTS: dict[Component, str] = {
    "web_pages": "Web pages",
    "html_documents": "HTML documents",
    "document_pages": "Pages of documents",
    "screenshots": "Screenshots",
}
PROGRESS = {
    "created": "Waiting",
    "awaiting_upload": "Waiting",
    "queued": "Waiting",
    "fetching": "Fetching",
    "scanning": "Checking",
    "normalizing": "Sorting findings",
    "reporting": "Writing reports",
}
ITEM_DECISIONS = {"fix": "Fix", "replace": "Replace", "archive": "Archive", "remove": "Remove"}
PAGE_STATUSES: dict[PageStatus, str] = {
    "completed": "Scanned",
    "failed": "Not scanned",
    "skipped": "Skipped",
    "cancelled": "Cancelled",
    "active": "Checking",
    "queued": "Waiting",
}
FORMATS: dict[FormatName, tuple[str, str]] = {
    "html": ("HTML report", "One file to read, print or send on."),
    "xlsx": ("Excel workbook", "Findings and coverage, to sort and share out."),
    "acr": ("Conformance report (ACR)", "A draft in Excel, from the automated checks alone."),
    "openacr": ("OpenACR", "The same draft, as YAML."),
    "evidence": ("Signed evidence", "Proves what was scanned and found. Check it with `preflight verify`."),
    "json": ("JSON report", "The whole result, for programs."),
    "data": ("Site data", "Every page and finding, in a ZIP."),
    "sarif": ("SARIF", "For code scanning tools."),
    "csv": ("CSV", "Every finding as a row."),
    "markdown": ("Markdown", "A summary for a pull request or a ticket."),
    "junit": ("JUnit XML", "For build servers."),
}
DECISIONS = {"confirm": "Confirmed", "dismiss": "Dismissed"}
# The members of a legal context that are answered with yes or no.
QUESTIONS = {
    "public_sector": "Is the publisher a public body?",
    "special_district": "Is it a special district government?",
    "consumer_facing": "Is the service offered to consumers?",
    "microenterprise_service_provider": "Is the provider a microenterprise?",
    "archive_content": "Is the content only archived?",
    "third_party_control": "Does a third party control it?",
    "administrative_service": "Is it needed for a public service?",
}
_TITLES = {
    403: "You cannot do this",
    404: "There is nothing here",
    409: "This cannot be done now",
    410: "This link no longer works",
}


def title_of(problem: Refusal) -> str:
    return _TITLES.get(problem.status, "Something went wrong" if problem.status >= 500 else "That did not work")


def message_of(problem: Refusal) -> str:
    """The API's advice about keys and cursors means nothing here."""
    if isinstance(problem, UnknownId):
        return "It may have been deleted, or the address may be wrong."
    if isinstance(problem, ForeignCursor):
        return "This link to a page of a list was made for someone else. Open the list from the menu."
    if problem.code == "profile_not_supported" and problem.details:
        return "One of the chosen standards is not offered here, or does not cover this kind of item. Choose another."
    return problem.message


def titles_of_events(events: list[EventType]) -> str:
    return ", ".join(EVENTS[each] for each in events)


def titles_of(profiles: list[Profile]) -> list[tuple[str, str]]:
    return [(each.id, each.title) for each in profiles]


def marked_title(profile: Profile) -> Markup:
    """A screen reader needs the language of a law's own name to pronounce it."""
    name, gap, rest = profile.title.partition(" ")
    if language := _FOREIGN_NAMES.get(name):
        return Markup('<span lang="{}">{}</span>{}').format(language, name, gap + rest)
    return escape(profile.title)


def name_of(scan: ScanRecord) -> str:
    return "Pasted HTML" if scan.asset_key == "inline" else readable_url(scan.asset_key)


def item_name(item: ItemRecord | IssueRecord) -> str:
    return readable_url(item.name) if item.url else "Pasted HTML" if item.name == "inline" else item.name


def role_of(given: Member | Invitation) -> str:
    if not given.sections:
        return ROLES[given.role]
    doing = "Reads the results of" if given.role == "viewer" else "Fixes, answers and decides for"
    return f"{doing} the pages and documents in {', '.join(given.sections)}."


def action_of(action: str) -> str:
    """An entry of the audit trail, such as "scan.created"."""
    return action.replace(".", " ").replace("_", " ").capitalize()


def detail_of(value: Any) -> str:
    if isinstance(value, dict) and value.keys() == {"from", "to"}:
        before, after = (value[each] is not None and detail_of(value[each]) for each in ("from", "to"))
        return f"from {f'“{before}”' if before else 'none'} to {f'“{after}”' if after else 'none'}"
    if isinstance(value, dict):
        pairs = ((name, each) for name, each in value.items() if each is not None)
        return "; ".join(f"{name.replace('_', ' ')}: {detail_of(each)}" for name, each in pairs)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(detail_of, value)) if isinstance(value, list | tuple) else str(value)


def refusal_of(message: str) -> str:
    """With the button's name for the command's flag."""
    button = f"“{REMEDIES['break_signatures']}”"
    return message.replace("pass --break-signatures", f"choose {button}").replace(
        "Pass --break-signatures to fix it", f"Choose {button} to accept that"
    )
