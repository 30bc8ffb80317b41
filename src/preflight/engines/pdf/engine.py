"""Scans one PDF."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import pikepdf
import pypdfium2

from preflight.engines.common.guesses import unchecked_doubts, unchecked_guesses
from preflight.engines.common.handover import take
from preflight.engines.contract import MAX_OTHER_PLACES, Check, EngineRequest, EngineResult, Location, Observation
from preflight.engines.pdf import doubts
from preflight.engines.pdf.attachments import unread_attachments
from preflight.engines.pdf.catalog import PDF_RULES
from preflight.engines.pdf.locating import address_of, anchors_of, locate, surroundings_of
from preflight.engines.pdf.merging import merge_untagged, merged_identity
from preflight.engines.pdf.model import Document, Element
from preflight.engines.pdf.opening import malformed, open_pdf
from preflight.engines.pdf.outlines import page_layouts
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.rules.base import Fault, Found, PdfRule
from preflight.engines.pdf.sight.masking import Sight
from preflight.platform.content import Content
from preflight.standards.rules import References

VERSIONS = {"pikepdf": pikepdf.__version__, "qpdf": pikepdf.__libqpdf_version__, "pdfium": str(pypdfium2.PDFIUM_INFO)}
_UNTAGGED = Check("skipped", "The document has no tags. Tag it, then scan it again.")


def scan(data: Content, request: EngineRequest) -> EngineResult:
    with collector_paused(), take(data, pikepdf.Pdf) or open_pdf(data, inherit=False) as pdf:
        return _scan(pdf, data, request)


def _scan(pdf: pikepdf.Pdf, data: Content, request: EngineRequest) -> EngineResult:
    try:
        document = read_document(pdf, data, sight=(sight := Sight(pdf, data)))
    except pikepdf.PdfError as error:
        raise malformed("its catalog or its tags cannot be read") from error
    result = EngineResult(engine_versions=dict(VERSIONS), page_count=len(document.pages))
    found: list[Found] = []
    for pdf_rule in PDF_RULES:
        if pdf_rule.rule.id in request.rule_ids:
            result.checks[pdf_rule.rule.id] = _run(pdf_rule, document, request, found)
    for each in found if document.tagged else merge_untagged(found, result.checks):
        try:
            result.observations.append(_observation(document, each))
        except Exception as error:
            result.checks[each.rule.id] = Check.crashed(error)
    result.observations.sort(key=lambda seen: (seen.location.page_number or 0, (seen.location.bbox or (0, 0))[1]))
    result.layouts = page_layouts(document, result.observations, pictures=request.page_pictures)
    result.limitations = document.limitations + unread_attachments(document)
    result.limitations += unchecked_guesses(request, "pdf", doubts.fix_record(document.catalog).nodes("/Inferred"))
    if doubts.RULE not in request.rule_ids and (queries := doubts.unsettled_queries(document.catalog)):
        result.limitations.append(unchecked_doubts({each.page_number for query in queries for each in query.places}))
    document.release()
    sight.hand_over()
    return result


@contextmanager
def collector_paused() -> Iterator[None]:
    """The model lives until the scan ends, so collecting garbage before then would only walk it again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _run(pdf_rule: PdfRule, document: Document, request: EngineRequest, found: list[Found]) -> Check:
    rule = pdf_rule.rule
    if pdf_rule.needs_tags and not document.tagged:
        return _UNTAGGED
    try:
        if pdf_rule.applies and not pdf_rule.applies(document):
            # Unread pages may hold what the rule is about.
            return Check("skipped", "Some content could not be read.") if document.partial else Check("inapplicable")
        for fault in pdf_rule.judge(document, **request.parameters_of(rule)):
            cited = _narrowed(rule.references, *fault.cites.items()) if fault.cites else rule.references
            found.append(Found(rule, fault, cited))
    except Exception as error:  # One rule must not cost the findings of the others.
        return Check.crashed(error)
    return Check("ran")


@cache
def _narrowed(references: References, *cites: tuple[str, str]) -> References:
    return replace(references, **{standard: tuple(cited.split()) for standard, cited in cites})


def _other_places(document: Document, fault: Fault, first: Location) -> tuple[Location, ...]:
    places = (locate(document, Fault("", each))[0] for each in fault.others[:MAX_OTHER_PLACES] if each)
    return tuple(each for each in dict.fromkeys(places) if each != first)


def _observation(document: Document, found: Found) -> Observation:
    fault = found.fault
    location, identity = locate(document, fault)
    needs_tags = isinstance(fault.subject, Element)
    return Observation(
        found.rule.id,
        "needs_review" if found.review else "failed",
        fault.message,
        identity,
        location,
        component=fault.component,
        occurrences=fault.occurrences,
        severity=fault.severity,
        references=None if found.references is found.rule.references else found.references,
        address=address_of(fault.subject),
        surroundings=surroundings_of(document, fault.subject, location),
        anchors=anchors_of(document, fault),
        other_places=_other_places(document, fault, location),
        merged_identity=merged_identity(found) if document.tagged and not needs_tags else None,
    )
