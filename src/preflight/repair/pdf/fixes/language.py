"""The language of the document and of its passages."""

from collections import Counter, defaultdict

import pikepdf

from preflight.engines.common.language import detect_language, differing_language, primary_subtag
from preflight.engines.contract import Location
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.model import Document, Element, Page, Run
from preflight.engines.pdf.rules import language as rules
from preflight.repair.contract import Basis
from preflight.repair.languages import language_tag
from preflight.repair.pdf.asking import ask_about_place
from preflight.repair.pdf.job import PdfRepair

_SAMPLE_PAGES = 20
_SAMPLE_LENGTH = 20_000
_PROMPT = "Which language is the document written in? Give its code, such as en-US or es."


def _sample(document: Document) -> str:
    step = max(len(document.pages) // _SAMPLE_PAGES, 1)
    return " ".join(join_runs(page.runs)[:2500] for page in document.pages[::step])


def _declared(document: Document) -> Counter[str | None]:
    """How much text each language is declared for, with None for the text that has none of its own."""
    amounts: Counter[str | None] = Counter()
    for page in document.pages:
        for run in page.runs:
            if not run.mark.artifact and (size := len(run.text.strip())):
                amounts[run.language] += size
    return amounts


def _set(job: PdfRepair, rule_id: str, code: str, basis: Basis, reason: str = "") -> None:
    job.set(job.document.catalog, "/Lang", code)
    job.journal.changed(rule_id, basis, f"Set the document's language to {code}{reason}.")


def _answer(job: PdfRepair, question_id: str) -> str | None:
    answer = job.journal.answer(question_id)
    code = language_tag(answer) if answer else None
    if answer and not code:
        job.journal.note(
            "answer_unusable", f"“{answer}” ({question_id}) is not a language. Write a code such as en-US."
        )
    return code


def default(job: PdfRepair) -> None:
    document, question_id = job.document, job.journal.question_id("language")
    stated = document.language
    if stated is not None and rules.is_language_tag(stated):
        return None
    rule_id = "pdf.language" if stated is None else "pdf.language-valid"
    if code := _answer(job, question_id):
        return _set(job, rule_id, code, "answered")
    if code := language_tag(stated or ""):
        return _set(job, rule_id, code, "certain", ", which was misspelt")
    declared = _declared(document)
    main = next((language_tag(code) for code, _ in declared.most_common() if code), None)
    if main and None not in declared:
        return _set(job, rule_id, main, "certain", ", as its passages declare")
    detected = detect_language(_sample(document))
    if detected and job.may_guess:
        code = main if main and primary_subtag(main) == detected else detected
        return _set(job, rule_id, code, "inferred", ", from its text")
    return ask_about_place(job, question_id, "language", rule_id, _PROMPT, Location(page_number=1), detected or main)


def _respell_in_content(job: PdfRepair, page: Page) -> int:
    native, count = job.native(page.node), 0
    for _, properties, _ in page.properties:
        code = properties.text("/Lang")
        if properties.reference and code is not None and not rules.is_language_tag(code):
            count += _respell(job.native(properties))
    steps = pikepdf.parse_content_stream(native)
    inline = [each for step in steps if str(step.operator) == "BDC" for each in step.operands[1:2]]
    if respelt := sum(_respell(each) for each in inline if isinstance(each, pikepdf.Dictionary)):
        native.Contents = job.pdf.make_stream(pikepdf.unparse_content_stream(steps))
    return count + respelt


def _respell(properties: pikepdf.Object) -> bool:
    stated = properties.get("/Lang")
    if not isinstance(stated, pikepdf.String) or rules.is_language_tag(str(stated)):
        return False
    if code := language_tag(str(stated)):
        properties["/Lang"] = code
    else:
        del properties["/Lang"]
    return True


def passage_codes(job: PdfRepair) -> None:
    """A code that names no language is dropped, and the document's then applies, as it did for a screen reader."""
    document, summary = job.document, "Corrected or removed language codes that were not valid."
    for element in document.structure.elements:
        if "/Lang" in element.node.raw and not rules.is_language_tag(code := element.node.text("/Lang") or ""):
            job.tree.tag_of(element).set("/Lang", language_tag(code))
            job.journal.changed("pdf.language-valid", "certain", summary, job.locate(element))
    for page in document.pages:
        codes = {properties.text("/Lang") for _, properties, _ in page.properties}
        wrong = any(code is not None and not rules.is_language_tag(code) for code in codes)
        if wrong and (count := _respell_in_content(job, page)):
            job.pages_changed()
            job.journal.changed("pdf.language-valid", "certain", summary, Location(page_number=page.number), count)


def mismatch(job: PdfRepair) -> None:
    """Asks where the whole document reads as another language, and marks single passages as a guess."""
    question_id = job.journal.question_id("language")
    if not job.journal.wants("pdf.language-match") and question_id not in job.request.answers:
        return
    document = job.document
    for fault in job.faults(rules.language_match):
        if isinstance(fault.subject, Element):
            _mark_passage(job, fault.subject)
        elif fault.subject is None and not fault.kind:
            declared, detected = _misdeclared(document)
            if not (code := _answer(job, question_id)):
                prompt, place = f"{_PROMPT} {fault.message}", Location(page_number=1)
                ask_about_place(job, question_id, "language", "pdf.language-match", prompt, place, detected)
            elif primary_subtag(code) != declared:
                _replace_language(job, document, declared, code)


def _misdeclared(document: Document) -> tuple[str, str | None]:
    """The most used language whose text reads as another, and that other."""
    runs: dict[str, list[Run]] = defaultdict(list)
    for page in document.pages:
        for run in page.runs:
            if not (document.tagged and run.mark.artifact):
                runs[primary_subtag((document.tagged and run.language) or document.language or "")].append(run)
    texts = sorted(((code, join_runs(own)) for code, own in runs.items()), key=lambda each: -len(each[1]))
    readings = [(code, differing_language(code, text[:_SAMPLE_LENGTH])) for code, text in texts]
    return next((each for each in readings if each[1]), readings[0])


def _replace_language(job: PdfRepair, document: Document, wrong: str, code: str) -> None:
    if document.language != code:
        _set(job, "pdf.language-match", code, "answered")
    for element in document.structure.elements:
        if "/Lang" in element.node.raw and primary_subtag(element.node.text("/Lang") or "") == wrong:
            job.tree.tag_of(element).set("/Lang", code)
            job.journal.changed("pdf.language-match", "answered", f"Set the language of tags to {code}.")


def _mark_passage(job: PdfRepair, element: Element) -> None:
    runs = list(job.document.structure.runs_of(element))
    # A language that is stated further in would win over the tag's.
    stated = any(run.mark.language for run in runs) or any("/Lang" in each.node for each in element.descendants())
    code = detect_language(join_runs(runs))
    if code and not stated and job.may_guess and primary_subtag(element.language or "") != code:
        job.tree.tag_of(element).set("/Lang", code)
        summary = f"Marked passages as written in the language {code}."
        job.journal.changed("pdf.language-match", "inferred", summary, job.locate(element))
