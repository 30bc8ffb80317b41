"""Scans one Word document."""

from collections import Counter
from collections.abc import Iterator

from lxml import etree

# Loaded here, the detector is ready in every child that the sandbox forks, and the catalog stays quick to import.
import preflight.engines.common.language  # noqa: F401
from preflight.engines.common.wording import excerpt
from preflight.engines.contract import Check, EngineRequest, EngineResult, Limitation, Location, Observation
from preflight.engines.docx.catalog import WORD_RULES
from preflight.engines.docx.model import Document
from preflight.engines.docx.package import Package
from preflight.engines.docx.pages import estimate_pages
from preflight.engines.docx.reader import read_document
from preflight.engines.docx.rules.base import Fault, counted
from preflight.standards.rules import Rule


def scan(data: bytes, request: EngineRequest) -> EngineResult:
    document = read_document(Package(data))
    result = EngineResult(
        limitations=list(_limitations(document)),
        engine_versions={"lxml": etree.__version__},
        page_count=estimate_pages(document),
    )
    found: list[tuple[Rule, Fault]] = []
    for word_rule in WORD_RULES:
        rule = word_rule.rule
        if rule.id not in request.rule_ids:
            continue
        try:
            if word_rule.applies(document):
                found += [(rule, fault) for fault in word_rule.find(document, request.parameters_of(rule))]
                result.checks[rule.id] = Check("ran")
            elif document.unread:
                result.checks[rule.id] = Check("skipped", "Nothing that could be read holds what it applies to.")
            else:
                result.checks[rule.id] = Check("inapplicable")
        except MemoryError:
            raise
        except Exception as error:
            result.checks[rule.id] = Check.crashed(error)
    found.sort(key=lambda pair: pair[1].paragraph.order if pair[1].paragraph else -1)
    result.observations = [_observation(rule, fault) for rule, fault in found]
    return result


def _observation(rule: Rule, fault: Fault) -> Observation:
    paragraph = fault.paragraph
    certain, message = fault.certain and rule.automation == "automated", fault.message
    if paragraph is not None and not paragraph.story.shown:
        certain = False
        message += f" No page shows this {paragraph.story.kind} at present."
    return Observation(
        rule.id,
        "failed" if certain else "needs_review",
        message,
        identity=f"{paragraph.story.kind}|{fault.identity}"
        if paragraph and fault.identity != "document"
        else fault.identity,
        location=_location(fault),
        component=fault.component,
        occurrences=fault.occurrences,
        severity=fault.severity,
    )


def _location(fault: Fault) -> Location:
    paragraph, name = fault.paragraph, excerpt(fault.name or "") or None
    if paragraph is None:
        return Location(part="document", name=name, excerpt=excerpt(fault.excerpt or "") or None)
    return Location(
        part=f"text box in the {paragraph.story.label}" if paragraph.box else paragraph.story.label,
        heading=excerpt(paragraph.heading.text) if paragraph.heading else None,
        paragraph=paragraph.number,
        name=name,
        excerpt=excerpt(fault.excerpt or paragraph.text) or None,
    )


def _limitations(document: Document) -> Iterator[Limitation]:
    unread = Counter(item.kind for item in document.unread)
    if unread["imported"]:
        yield Limitation(
            "docx_imported_content",
            f"The document holds {counted(unread['imported'], 'block')} of imported content (altChunk), which was not "
            "checked. Open it in Word and save it, then scan it again.",
            incomplete=True,
        )
    if unread["subdocument"]:
        yield Limitation(
            "docx_subdocument",
            f"The document links to {counted(unread['subdocument'], 'subdocument')}, which the scan did not open. "
            "Scan each one, or unlink them in Word's outline view.",
            incomplete=True,
        )
    if embedded := sum(graphic.is_embedded_file for graphic in document.graphics):
        yield Limitation(
            "docx_embedded_object",
            f"The content of {counted(embedded, 'embedded file')} was not opened; only the alternative text was "
            "checked. Scan embedded documents on their own.",
        )
