"""Alternative text for figures and formulas. Only a person can write it."""

from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.analysis.maths.speaking import spoken
from preflight.engines.pdf.model import Document, Element
from preflight.engines.pdf.rules import alternatives as rules
from preflight.engines.pdf.rules.artifacts import decoration_tagged
from preflight.repair.contract import DECORATIVE
from preflight.repair.pdf.asking import ask_about_place, place_id
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.mathml import mathml_of
from preflight.repair.pdf.pictures import figure_id
from preflight.repair.pdf.recognized import UNREAD, figure_of
from preflight.repair.pdf.spoken import words_of
from preflight.repair.pdf.tree import Content, Tag

_SMALL = 32  # points: a smaller figure is shown with what is around it
_PROMPTS = {
    "pdf.figure-alt": "What does this picture tell the reader? Describe it, or answer “decorative”.",
    "pdf.formula-alt": "Write this formula out as it is spoken.",
    "pdf.alt-quality": "This picture's alt text is “{}”. Write better alt text, or answer “decorative”.",
}


def _caption(document: Document, figure: Element) -> str:
    siblings = figure.parent.children if figure.parent else document.structure.top
    at = siblings.index(figure)
    near = [*figure.members, *siblings[at + 1 : at + 2], *siblings[max(at - 1, 0) : at]]
    captions = (document.structure.text_of(each, 300) for each in near if each.role == "Caption")
    return words_of(next(captions, ""))


def _spoken_form(document: Document, formula: Element) -> str:
    """Its glyphs in a row would lose its fractions and powers, so without MathML nothing is suggested."""
    is_english = (formula.language or document.language or "en").lower().startswith("en")
    return (is_english and (mathml := mathml_of(formula)) and spoken(mathml)) or ""


def _is_empty(document: Document, element: Element) -> bool:
    pieces = document.structure.pieces_of(element)
    return not any(piece.mcid < 0 or piece.graphics or any(run.text.strip() for run in piece.runs) for piece in pieces)


def _is_unread(document: Document, element: Element) -> bool:
    """A scan that could not be read has a doubt, which asks for its words."""
    return any(figure_of(each) == UNREAD for piece in document.structure.pieces_of(element) for each in piece.graphics)


def _question_id(job: PdfRepair, element: Element) -> str:
    pieces = list(job.document.structure.pieces_of(element))
    graphics = [graphic for piece in pieces for graphic in piece.graphics]
    runs = [run for piece in pieces for run in piece.runs]
    return figure_id(job.document, graphics, runs) or place_id(job, "alt_text", job.locate(element))


def _ask(
    job: PdfRepair, rule_id: str, element: Element, question_id: str, ornaments: set[object], answered: bool
) -> None:
    document = job.document
    if job.journal.wants(rule_id) and job.journal.lacks(question_id, answered=answered):
        own_text = words_of(join_runs(list(document.structure.runs_of(element))))[:300]
        suggestion = DECORATIVE if element in ornaments else _caption(document, element) or own_text
        if element.role == "Formula":
            suggestion = _spoken_form(document, element)
        prompt = _PROMPTS[rule_id].replace("{}", " ".join((element.alt or "").split())[:200])
        place = job.locate(element)
        left, top, right, bottom = place.bbox or (0, 0, _SMALL, _SMALL)
        is_small = max(right - left, bottom - top) < _SMALL or min(right - left, bottom - top) < _SMALL / 4
        margin = _SMALL / 2 * is_small
        ask_about_place(job, question_id, "alt_text", rule_id, prompt, place, suggestion, margin, answered=answered)


def alternatives(job: PdfRepair) -> None:
    if decoration := _describe(job):
        _make_artifacts(job, decoration)


def _describe(job: PdfRepair) -> list[str]:
    """Gives the references of the figures that a person called decorative."""
    document, decoration = job.document, []
    found = [(rule.rule.id, job.faults(rule)) for rule in (rules.figure_alt, rules.formula_alt, rules.alt_quality)]
    ornaments: set[object] = set()
    if found[0][1]:
        ornaments = {fault.subject for fault in job.faults(decoration_tagged) if isinstance(fault.subject, Element)}
    for rule_id, element in ((rule_id, fault.subject) for rule_id, faults in found for fault in faults):
        assert isinstance(element, Element)
        if not element.alt and not document.partial and _is_empty(document, element):
            job.tree.tag_of(element).rename("Span")
            job.journal.changed(rule_id, "certain", "Removed the tags of empty figures.", job.locate(element))
            continue
        if _is_unread(document, element):
            continue
        question_id = _question_id(job, element)
        answer = job.journal.answer(question_id)
        _ask(job, rule_id, element, question_id, ornaments, answer is not None)
        if answer == DECORATIVE:
            decoration.append(element.node.reference or "")
            job.journal.changed(rule_id, "answered", "Marked pictures as decorative.", job.locate(element))
        elif answer not in (None, element.alt):
            job.tree.tag_of(element).set("/Alt", answer)
            job.journal.changed(rule_id, "answered", "Added alt text to pictures.", job.locate(element))
    return decoration


def _make_artifacts(job: PdfRepair, references: list[str]) -> None:
    """Words, links and figures of their own stay tagged, since the answer was about the picture."""
    job.refresh()
    rewriter = job.rewriter(_pages_of(job.document, references))
    structure = rewriter.document.structure
    for figure in map(structure.by_reference.__getitem__, references):
        for piece in structure.pieces_of(figure):
            wordless = piece.graphics and not any(run.text.strip() for run in piece.runs)
            if wordless and _figure_of(piece.element) is figure and rewriter.can_rewrite(piece.graphics[0].page):
                rewriter.unmark(piece)
                holder, page = job.tree.tag_of(piece.element), piece.graphics[0].page.node.reference
                gone = [k for k in holder.kids if isinstance(k, Content) and (k.mcid, k.page) == (piece.mcid, page)]
                holder.replace_kids([kid for kid in holder.kids if kid not in gone])
        tag = job.tree.tag_of(figure)
        if tag.parent and all(isinstance(kid, Tag) for kid in tag.descendants()):
            tag.parent.remove(tag)
        else:
            tag.rename("Div" if figure.children else "Span")
            tag.set("/Alt", None)
    rewriter.write()
    job.pages_changed()


def _pages_of(document: Document, references: list[str]) -> set[int]:
    pieces = (
        piece for each in references for piece in document.structure.pieces_of(document.structure.by_reference[each])
    )
    return {graphic.page.number for piece in pieces for graphic in piece.graphics}


def _figure_of(element: Element) -> Element:
    while element.role not in ("Figure", "Formula") and element.parent:
        element = element.parent
    return element
