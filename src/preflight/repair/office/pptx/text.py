"""Sets the language, the link text and the colour of runs on slides."""

from collections.abc import Iterator
from functools import partial

from lxml import etree

from preflight.engines.ooxml.colours import fill_among
from preflight.engines.ooxml.editing import detach, with_copies
from preflight.engines.ooxml.markup import A, Element, child
from preflight.engines.ooxml.rules.contrast import Weak
from preflight.engines.pptx.markup import P
from preflight.engines.pptx.model import Deck, Run, Shape, SlideLink
from preflight.engines.pptx.reader import presentation
from preflight.engines.pptx.rules.text import declared_language, languages
from preflight.engines.pptx.sight import showings
from preflight.repair.office import text
from preflight.repair.office.job import OfficeRepair
from preflight.repair.office.pptx.markup import add, ensure

_LINK_COLOUR_URI = "{A12FA001-AC4F-418D-AE19-62706E023703}"
_LINK_COLOUR = "http://schemas.microsoft.com/office/drawing/2018/hyperlinkcolor"


def _properties(run: Run) -> Iterator[Element]:
    return (ensure(each, "rPr") for each in with_copies(run.element))


def _relabel(shape: Shape, declared: str | None, tag: str) -> None:
    for run in (run for paragraph in shape.paragraphs for run in paragraph.runs):
        if declared_language(run) == declared:
            for properties in _properties(run):
                properties.set("lang", tag)
                etree.strip_attributes(properties, "altLang")


def language(job: OfficeRepair[Deck]) -> None:
    def set_default(tag: str) -> None:
        defaults = ensure(presentation(job.draft), "defaultTextStyle", namespace=P)
        ensure(defaults, "defPPr", "defRPr").set("lang", tag)
        for shape in job.file.written:
            _relabel(shape, None, tag)

    text.set_missing_language(job, languages(job.file), set_default)


def language_mismatch(job: OfficeRepair[Deck]) -> None:
    text.correct_languages(job, languages(job.file), _relabel, "language-mismatch")


def language_of_parts(job: OfficeRepair[Deck]) -> None:
    text.correct_languages(job, languages(job.file), _relabel, "language-of-parts")


def link_text(job: OfficeRepair[Deck]) -> None:
    def reword(link: SlideLink, words: str) -> None:
        first, *rest = (with_copies(run.element) for run in link.runs)
        for each in first:
            ensure(each, "t").text = text.spaced_like(link.text, words)
        for each in (each for copies in rest for each in copies):
            detach(each)

    text.reword_links(job, lambda link: link.runs and all(run.element.tag == A + "r" for run in link.runs), reword)


def _recolour(deck: Deck, weak: Weak[Shape], rgb: str) -> bool:
    if weak.place.inherited and any(behind != weak.place.behind for behind in showings(deck, weak.place)):
        return False
    *paragraphs, format_ = weak.subject
    for run in (run for paragraph in paragraphs for run in paragraph.runs if run.format is format_):
        for properties in _properties(run):
            detach(fill_among(properties))
            add(add(properties, "solidFill"), "srgbClr", val=rgb)
            if (click := child(properties, A + "hlinkClick")) is not None:
                _keep_own_colour(click)
    return True


def _keep_own_colour(click: Element) -> None:
    for earlier in list(click.iter("{*}hlinkClr")):
        detach(earlier.getparent())
    extension = add(ensure(click, "extLst"), "ext", uri=_LINK_COLOUR_URI)
    etree.SubElement(extension, f"{{{_LINK_COLOUR}}}hlinkClr", val="tx", nsmap={"ahyp": _LINK_COLOUR})


def contrast(job: OfficeRepair[Deck]) -> None:
    text.raise_contrast(job, partial(_recolour, job.file))
