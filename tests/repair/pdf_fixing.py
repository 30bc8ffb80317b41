"""Fixes PDFs for the tests. A fix that does harm, or that finds more to do a second time, fails the test."""

import io
from dataclasses import dataclass

import pikepdf

from preflight.engines.pdf.reading.document import read_document
from preflight.repair.contract import Comparison, FixOptions, FixRequest, FixResult
from preflight.repair.pdf.comparing import compare
from preflight.repair.pdf.fixer import fix
from tests.pdf.scanning import PART_ONE, observe


@dataclass
class Fixed:
    source: bytes
    result: FixResult

    def __post_init__(self):
        self.data = self.result.data or self.source
        self.pdf = pikepdf.open(io.BytesIO(self.data))
        self.document = read_document(self.pdf, self.data)
        self.changes = {(change.rule_id.removeprefix("pdf."), change.basis) for change in self.result.changes}
        self.asked = [question.kind for question in self.result.questions]
        self.notes = [note.code for note in self.result.notes]

    @property
    def failures(self):
        return sorted({seen.rule_id.removeprefix("pdf.") for seen in observe(self.data) if seen.outcome == "failed"})

    @property
    def outline(self):
        """The tags below the top one, as in "L(LI(Lbl LBody))"."""

        def of(elements):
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
