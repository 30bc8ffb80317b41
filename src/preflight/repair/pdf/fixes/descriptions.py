"""Descriptions of links and other annotations."""

import re

from preflight.engines.pdf.geometry import area, intersection
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.model import Annotation, Document, Element
from preflight.engines.pdf.rules import annotations as rules
from preflight.engines.pdf.rules import navigation
from preflight.engines.pdf.rules.common import text_or_stream
from preflight.engines.pdf.sight.repeats import repeats_covered
from preflight.repair.contract import DECORATIVE
from preflight.repair.pdf.asking import ask_about_place, place_id
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.spoken import words_of

_MARKS_TEXT = ("Highlight", "Underline", "Squiggly", "StrikeOut")
_MAX_LENGTH = 500


def _link_tag(link: Annotation) -> Element | None:
    return link.element if link.role == "Link" else None


def _shown_words(document: Document, link: Annotation) -> str:
    """What its tag reads as, what it lies over, or the alternative of the picture that it lies over."""
    if tag := _link_tag(link):
        own = [tag.alt, tag.actual_text, document.structure.text_of(tag, _MAX_LENGTH)]
        # A tag that holds links to several places cannot speak for each.
        if len({node.node("/A").text("/URI") for node in tag.objects}) > 1:
            own.insert(0, link.covered_text)
        own += [inner.alt or inner.actual_text for inner in tag.descendants()]
        if words := next(filter(None, map(words_of, own)), None):
            return words
    pieces = (graphic.mark.piece for graphic in link.page.graphics if graphic.mark.piece and link.covers(graphic.box))
    described = (words_of(piece.element.alt) for piece in pieces)
    return words_of(link.covered_text)[:_MAX_LENGTH] or next(filter(None, described), "")


def _link_question(job: PdfRepair, link: Annotation) -> str:
    """Links to one address share a question, so that a logo on every page is asked about once."""
    address = link.node.node("/A").text("/URI")
    return job.journal.question_id("link_text", address) if address else place_id(job, "link_text", job.locate(link))


def links(job: PdfRepair) -> None:
    document = job.document
    unclear = {fault.subject for fault in job.faults(navigation.link_text) if isinstance(fault.subject, Annotation)}
    for link in rules.shown(document, "Link"):
        if link.node.reference and repeats_covered(document, link.contents):
            job.set(link.node, "/Contents", "")
            summary = "Removed descriptions of links that gave away covered words."
            job.journal.changed("pdf.link-description", "certain", summary, job.locate(link))
        if (link.contents and link not in unclear) or not link.node.reference:
            continue
        words = _shown_words(document, link)
        if link in unclear or not words:
            question_id = _link_question(job, link)
            if answer := job.journal.answer(question_id):
                _apply_answer(job, link, answer, "pdf.link-text" if link in unclear else "pdf.link-description")
                continue
            rule_id = "pdf.link-text" if job.journal.wants("pdf.link-text") or words else "pdf.link-description"
            address = link.node.node("/A").text("/URI")
            prompt = "Where does this link lead? Write a few words that name its target."
            prompt += f" Its address is {address[:_MAX_LENGTH]}" if address else ""
            if words or not link.contents:
                ask_about_place(job, question_id, "link_text", rule_id, prompt, job.locate(link), margin=24)
        if words and not link.contents:
            job.set(link.node, "/Contents", words)
            job.journal.changed(
                "pdf.link-description", "certain", "Gave links a description, taken from their text.", job.locate(link)
            )


def _apply_answer(job: PdfRepair, link: Annotation, answer: str, rule_id: str) -> None:
    tag = _link_tag(link)
    if link.contents == answer and (not tag or tag.alt == answer):
        return
    job.set(link.node, "/Contents", answer)
    if tag:
        job.tree.tag_of(tag).set("/Alt", answer)
    job.journal.changed(rule_id, "answered", "Gave links a description of where they lead.", job.locate(link))


def is_overlaid(annotation: Annotation) -> bool:
    others = annotation.page.annotations
    above = (each for each in others[others.index(annotation) + 1 :] if each.subtype not in ("Link", "Popup"))
    return any(each.shown and area(intersection(each.box, annotation.box)) > 0 for each in above)


def _own_words(annotation: Annotation) -> str:
    """Empty where another annotation may hide what it draws."""
    node = annotation.node
    drawn = join_runs(annotation.appearance.runs) if annotation.appearance else ""
    if drawn and is_overlaid(annotation):
        return ""
    texts = [
        re.sub(r"<[^<>]*>", " ", text_or_stream(node, "/RC") or ""),
        drawn,
        annotation.covered_text if annotation.subtype in _MARKS_TEXT else "",
        *(node.node("/FS").text(key) for key in ("/Desc", "/UF", "/F")),
    ]
    return next(filter(None, map(words_of, texts)), "")[:_MAX_LENGTH]


def other_annotations(job: PdfRepair) -> None:
    """The description goes on the tag. In Contents, it would show as the text of a comment."""
    rule_id = "pdf.annotation-description"
    for fault in job.faults(rules.annotation_description):
        annotation = fault.subject
        assert isinstance(annotation, Annotation)
        if annotation.role != "Annot" or not annotation.element:
            continue
        place, tag = job.locate(annotation), job.tree.tag_of(annotation.element)
        question_id = place_id(job, "alt_text", place)
        if answer := job.journal.answer(question_id):
            # An annotation cannot be an artifact, so one that is decoration has to say so.
            tag.set("/Alt", "Decoration" if answer == DECORATIVE else answer)
            job.journal.changed(rule_id, "answered", "Described annotations.", place)
        elif words := _own_words(annotation):
            tag.set("/Alt", words)
            job.journal.changed(rule_id, "certain", "Gave annotations a description, taken from their text.", place)
        else:
            prompt = f"What does this {annotation.subtype} annotation tell the reader?"
            ask_about_place(job, question_id, "alt_text", rule_id, prompt, place, margin=12)
