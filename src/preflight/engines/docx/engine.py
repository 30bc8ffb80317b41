"""Scans one Word document."""

from collections import Counter
from collections.abc import Iterator

from lxml import etree

from preflight.engines.common.guesses import unchecked_guesses
from preflight.engines.common.handover import take
from preflight.engines.common.wording import counted
from preflight.engines.contract import EngineRequest, EngineResult, Limitation, Observation
from preflight.engines.docx.catalog import WORD_RULES
from preflight.engines.docx.model import Document
from preflight.engines.docx.pages import estimate_pages
from preflight.engines.docx.places import address_of, anchors, locate, surroundings
from preflight.engines.docx.reader import read_document
from preflight.engines.docx.rules.base import Fault
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.rules.base import observation, run_rules, with_others
from preflight.engines.ooxml.rules.graphics import embedded_files
from preflight.standards.rules import Rule


def scan(data: bytes, request: EngineRequest) -> EngineResult:
    document = take(data, Document) or read_document(Package(data))
    found, checks = run_rules(WORD_RULES, document, request, partly_read=bool(document.unread))
    found.sort(key=lambda pair: pair[1].place.order if pair[1].place else -1)
    result = EngineResult(
        [_observation(document, rule, fault) for rule, fault in found],
        checks,
        [*_limitations(document), *unchecked_guesses(request, "docx", document.inferred)],
        engine_versions={"lxml": etree.__version__},
        page_count=estimate_pages(document),
    )
    document.release()
    return result


def _observation(document: Document, rule: Rule, fault: Fault) -> Observation:
    location, address = locate(document, fault), address_of(document, fault)
    if fault.place is None:
        return observation(rule, fault, location, address=address)
    story, fault.anchors = fault.place.story, anchors(document, fault)
    seen = observation(
        rule,
        fault,
        location,
        address=address,
        scope=story.kind,
        surroundings=surroundings(document, fault) if fault.nameless else None,
        unseen="" if story.shown else f"No page shows this {story.kind} at present.",
    )
    return with_others(seen, fault, lambda other: locate(document, other))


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
    yield from embedded_files(document, "docx_embedded_object")
