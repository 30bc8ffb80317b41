"""Fixes PDFs for the tests. A fix that does harm, or that finds more to do a second time, fails the test."""

import io
from dataclasses import dataclass
from pathlib import Path

import pikepdf

from preflight.engines.pdf.doubts import fix_record
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.reading.tracing import Trace
from preflight.engines.pdf.semantic.building import from_tags
from preflight.engines.pdf.semantic.paging import by_page
from preflight.repair.contract import Comparison, FixOptions, FixRequest, FixResult
from preflight.repair.outline import outline_of
from preflight.repair.pdf.fixer import fix
from preflight.repair.pdf.harm_check import compare
from tests.pdf.scanning import PART_ONE, observe

CASES = Path(__file__).parents[1] / "cases"


@dataclass
class Fixed:
    source: bytes
    result: FixResult

    def __post_init__(self):
        self.data = self.result.data or self.source
        self.pdf = pikepdf.open(io.BytesIO(self.data))
        self.document = read_document(self.pdf, self.data)
        self.changes = {(change.rule_id.removeprefix("pdf."), change.basis) for change in self.result.changes}
        self.changes.discard(("bounding-box", "certain"))  # It comes with any other change, and has its own tests.
        self.asked = [question.kind for question in self.result.questions]
        self.notes = [note.code for note in self.result.notes]

    @property
    def failures(self):
        return sorted({seen.rule_id.removeprefix("pdf.") for seen in observe(self.data) if seen.outcome == "failed"})

    @property
    def outline(self):
        """The tags below the top one, as in "L(LI(Lbl LBody))". The groups of rows in a new tree are left out."""

        def of(elements):
            if "/MadeTree" in fix_record(self.document.catalog):
                elements = [row for e in elements for row in (e.children if e.role in ("THead", "TBody") else [e])]
            return " ".join(each.role + (f"({of(each.children)})" if each.children else "") for each in elements)

        return of(self.document.structure.top[0].children)

    def question(self, kind):
        (question,) = (each for each in self.result.questions if each.kind == kind)
        return question

    def answered(self, options=None, **by_kind):
        answers = {each.id: by_kind[each.kind] for each in self.result.questions if each.kind in by_kind}
        return fixed(self.source, answers, **options or {})


def fixed(draft, answers=None, **options):
    source = draft if isinstance(draft, bytes) else draft.save()
    request = FixRequest(PART_ONE.rule_ids, FixOptions(**options), answers or {})
    result = fix(source, request)
    if result.data:
        assert compare(source, Comparison(result.data, request.options, result.changes)) == []
        assert fix(result.data, request).changes == []
    return Fixed(source, result)


def case(name):
    return fixed((CASES / f"{name}.pdf").read_bytes())


def page_models(data):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        return by_page(from_tags(Trace(pdf, data).document, for_editor=True).model())


def outline(data):
    return [outline_of(page) for page in page_models(data)]
