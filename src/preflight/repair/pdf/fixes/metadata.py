"""The title, the XMP packet, the catalog's flags and the PDF/UA identifier."""

from itertools import takewhile

from preflight.engines.common.wording import is_placeholder_title
from preflight.engines.contract import Location
from preflight.engines.pdf.layout.lines import split_lines
from preflight.engines.pdf.metadata import read_metadata
from preflight.engines.pdf.model import BLOT, Document
from preflight.engines.pdf.rules import document as rules
from preflight.engines.pdf.sight.repeats import repeats_covered
from preflight.repair.contract import Basis
from preflight.repair.pdf import xmp
from preflight.repair.pdf.asking import ask_about_place
from preflight.repair.pdf.content.rewriter import dictionary_at
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.recognized import is_recognized
from preflight.repair.pdf.spoken import as_read, words_of

_TITLE_LENGTHS = range(4, 200)
_DISPLAY_SIZE = 1.2  # of the size of most text on the page


def _largest_text(document: Document) -> tuple[str, bool]:
    """Of the first page, and whether it plainly is the title: set apart by its size, and tagged as a top heading."""
    # Unseen words count, since a heading that lacks them is no title.
    runs = [run for run in document.pages[0].runs if run.upright and (run.unseen or not run.mark.artifact)]
    runs = [run for run in runs if (run.painted or is_recognized(run)) and (run.unseen != "outside" or run.clip)]
    lines = [line for line in split_lines(runs) if any(map(str.isalpha, line.text)) or BLOT in line.text]
    if not lines:
        return "", False
    largest = max(line.size for line in lines)
    start = next(index for index, line in enumerate(lines) if line.size > largest - 0.5)
    first = list(takewhile(lambda line: line.size > largest - 0.5, lines[start : start + 5]))
    text = words_of(as_read([run for line in first for run in line.runs]))
    if len(text) not in _TITLE_LENGTHS or is_placeholder_title(text):
        return "", False
    element = first[0].main.mark.piece.element if first[0].main.mark.piece else None
    while element and not (element.role in ("H1", "Title") or element.mapping.tag == "Title"):
        element = element.parent
    # Recognized words may be misread, so they are only suggested.
    alone = sum(line.size > largest - 0.5 for line in lines) == len(first) and first[0].main.painted
    usual = sorted(line.size for line in lines)[(len(lines) - 1) // 2]
    return text, bool(element) and alone and (largest >= usual * _DISPLAY_SIZE or len(lines) == len(first))


def _write_title(job: PdfRepair, rule_id: str, text: str, basis: Basis, summary: str) -> None:
    xmp.write_title(job.pdf, text)
    job.document.metadata.title, job.document.metadata.present = text, True
    job.document.metadata.well_typed = True
    job.journal.changed(rule_id, basis, summary)


def title(job: PdfRepair) -> None:
    document = job.document
    present = rules.title_of(document)
    gives_away = repeats_covered(document, present)
    if present and not (is_placeholder_title(present) or gives_away):
        job.journal.answer(job.journal.question_id("title"))
        return
    rule_id = "pdf.title-quality" if present else "pdf.title"
    question_id = job.journal.question_id("title")
    if answer := job.journal.answer(question_id):
        if answer != present:
            _write_title(job, rule_id, answer, "answered", f"Set the title to “{answer}”.")
        return
    text, is_plain = _largest_text(document)
    if is_plain and not present and job.may_guess:
        _write_title(job, rule_id, text, "inferred", f"Set the title to “{text}”, from the first heading.")
    else:
        now = " It now has words that the pages cover." if gives_away else f" It is now “{present}”." if present else ""
        prompt, rule_id = f"What is the document's title?{now}", "pdf.covered-text" if gives_away else rule_id
        ask_about_place(job, question_id, "title", rule_id, prompt, Location(page_number=1), text)


def _gives_away(job: PdfRepair) -> bool:
    """Whether the author's title has covered words, and no person has said that it may."""
    is_answered = job.journal.answer(job.journal.question_id("title"))
    return not is_answered and repeats_covered(job.document, rules.title_of(job.document))


def packet(job: PdfRepair) -> None:
    """A packet is started only once there is a title for it, since one without would be a new fault."""
    held = job.document.metadata
    text = rules.title_of(job.document)
    if text and not is_placeholder_title(text) and not held.title and not _gives_away(job):
        xmp.write_packet(job.pdf, text)
        job.journal.changed("pdf.metadata", "certain", "Copied the title to the XMP metadata.")
    elif held.present and not held.well_typed:
        xmp.write_packet(job.pdf, None)
        job.journal.changed("pdf.metadata", "certain", "Corrected the type of the XMP metadata.")


def display_title(job: PdfRepair) -> None:
    if job.faults(rules.display_title) and not _gives_away(job):
        dictionary_at(job.pdf.Root, "/ViewerPreferences")["/DisplayDocTitle"] = True
        job.journal.changed(
            "pdf.display-title", "certain", "Set PDF viewers to show the title instead of the file name."
        )


def marked(job: PdfRepair) -> None:
    if job.document.tagged and job.faults(rules.marked):
        dictionary_at(job.pdf.Root, "/MarkInfo")["/Marked"] = True
        job.journal.changed("pdf.marked", "certain", "Declared that the document is tagged.")


def suspects(job: PdfRepair) -> None:
    if job.may_guess and job.faults(rules.suspects):
        del job.pdf.Root.MarkInfo["/Suspects"]
        job.journal.changed("pdf.suspects", "inferred", "Removed the exporter's warning that its tags may be wrong.")


def _claims_part(job: PdfRepair) -> str | None:
    return read_metadata(job.fresh_catalog()).identification.get("part")


def identifier(job: PdfRepair) -> None:
    """The rescan decides whether the claim may stand. If it may not, this fix is left out."""
    if not job.options.declare_pdfua:
        return
    if job.journal.questions:
        job.journal.note("pdfua_not_declared", "PDF/UA-1 was not declared, since questions are still open.")
    elif job.doubts.found_wrong:
        job.journal.note("pdfua_not_declared", "PDF/UA-1 was not declared, since a person found that it reads wrongly.")
    elif (held := read_metadata(job.fresh_catalog())).identification.get("part") != "1" or held.wrong_prefixes:
        xmp.claim_pdfua(job.pdf)
        job.journal.changed("pdf.ua1-identifier", "certain", "Declared that the file follows PDF/UA-1.")


def false_claim(job: PdfRepair) -> None:
    unproven = job.journal.questions or job.doubts.found_wrong or "pdf.ua1-identifier" in job.request.left_out
    if job.options.declare_pdfua and unproven and _claims_part(job) == "1":
        xmp.withdraw_pdfua(job.pdf)
        job.journal.changed("pdf.ua1-identifier", "certain", "Removed a claim of PDF/UA-1 that does not hold yet.")
