"""Reads the finished tags for signs of a wrong reading. These checks owe nothing to the tagger's models."""

from preflight.engines.pdf.doubts import Place
from preflight.repair.pdf.doubting import queries_of, raise_doubts
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.proofing.amounts import misread_amounts, parted_amounts, table_doubts
from preflight.repair.pdf.proofing.ink import struck_text, unread_drawings
from preflight.repair.pdf.proofing.words import non_words


def proofread(job: PdfRepair) -> None:
    if job.has_tags:
        for check in (table_doubts, parted_amounts, struck_text, unread_drawings, non_words):
            raise_doubts(job, check(job.document))
        asked = [place for query in queries_of(job) if query.takes_text for place in query.places]
        misread = misread_amounts(job.document)
        raise_doubts(job, (each for each in misread if not any(map(Place(each.page_number, each.box).meets, asked))))
