"""Sets the language, the link text and the colour of Word's runs."""

from functools import partial

from preflight.engines.docx.markup import W14, W
from preflight.engines.docx.model import Document, Link, Paragraph
from preflight.engines.docx.rules.language import COMPLEX, declared_language, languages
from preflight.engines.docx.sight import paper_of
from preflight.engines.ooxml.editing import detach, with_copies
from preflight.engines.ooxml.markup import Element, child, stated_language
from preflight.engines.ooxml.rules.contrast import Weak
from preflight.engines.ooxml.rules.language import EAST_ASIAN
from preflight.repair.office import text
from preflight.repair.office.docx.markup import (
    add,
    ensure,
    format_of,
    is_tracked,
    own_runs,
    part_root,
    pieces,
    set_text,
)
from preflight.repair.office.job import OfficeRepair


def _script(words: str) -> str:
    """Which of a run's three languages counts for these words."""
    return "bidi" if COMPLEX.search(words) else "eastAsia" if EAST_ASIAN.search(words) else "val"


def language(job: OfficeRepair[Document]) -> None:
    found = languages(job.file)

    def set_default(tag: str) -> None:
        styles = part_root(job.draft, "styles")
        default = ensure(styles, "docDefaults", "rPrDefault", "rPr", "lang")
        default.set(W + "val", tag)
        if (script := _script(found.sample(None)[:40])) != "val" and not default.get(W + script):
            default.set(W + script, tag)
        # A style that says "no language" would hide the default.
        for style in styles.iterchildren(W + "style"):
            stated = child(child(style, W + "rPr"), W + "lang")
            if stated is not None and stated.get(W + "val") and not stated_language(stated.get(W + "val")):
                stated.set(W + "val", tag)

    text.set_missing_language(job, found, set_default)


def _relabel(paragraph: Paragraph, declared: str, tag: str) -> None:
    for run in list(own_runs(paragraph.element)):
        words, format_ = "".join(item.text or "" for item in run.iterchildren(W + "t")), format_of(run, paragraph)
        if words and format_ and declared_language(words, format_) == declared:
            for each in with_copies(run):
                ensure(each, "rPr", "lang").set(W + ("bidi" if format_.complex_script else _script(words)), tag)


def language_mismatch(job: OfficeRepair[Document]) -> None:
    text.correct_languages(job, languages(job.file), _relabel, "language-mismatch")


def language_of_parts(job: OfficeRepair[Document]) -> None:
    text.correct_languages(job, languages(job.file), _relabel, "language-of-parts")


def link_text(job: OfficeRepair[Document]) -> None:
    # Found before any link changes, since that moves the runs of its paragraph.
    holders: dict[Link, list[Element]] = {}
    matched: dict[Paragraph, list[Element] | None] = {}

    def can_reword(link: Link) -> bool:
        if link.place not in matched:
            matched[link.place] = pieces(link.place)
        elements = matched[link.place]
        if elements is None or link.text != "".join(link.place.runs[index][0] for index in link.runs):
            return False
        holders[link] = found = [elements[index] for index in link.runs]
        writable = any(each.tag == W + "t" for each in found) or link.element is not None
        return writable and not any(map(is_tracked, found)) and not any(each in link.text for each in "\f\v")

    def reword(link: Link, words: str) -> None:
        first = next((each for each in holders[link] if each.tag == W + "t"), None)
        if first is None:
            assert link.element is not None
            written = [ensure(add(each, "r"), "t") for each in with_copies(link.element)]
        else:
            written = with_copies(first)
        for each in [each for holder in holders[link] if holder is not first for each in with_copies(holder)]:
            detach(each)
        for each in written:
            set_text(each, text.spaced_like(link.text, words))

    text.reword_links(job, can_reword, reword)


def _recolour(document: Document, weak: Weak[Paragraph], rgb: str) -> bool:
    paragraph = weak.place
    if (marker := paragraph.format.marker) and weak.subject is marker:
        # All the numbers of a list's level have one colour, whatever lies behind each.
        level = (p for p in document.paragraphs if p.format.marker_properties is paragraph.format.marker_properties)
        if any(paper_of(document, each, marker) != weak.paper for each in level):
            return False
        properties = [each for each in [paragraph.format.marker_properties] if each is not None]
    else:
        runs = [run for run in own_runs(paragraph.element) if format_of(run, paragraph) is weak.subject]
        properties = [ensure(each, "rPr") for run in runs for each in with_copies(run)]
    for each in properties:
        # A theme colour or a text fill would win over the new value.
        detach(child(each, W + "color"))
        detach(child(each, W14 + "textFill"))
        add(each, "color", val=rgb)
    return bool(properties)


def contrast(job: OfficeRepair[Document]) -> None:
    text.raise_contrast(job, partial(_recolour, job.file))
