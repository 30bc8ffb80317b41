"""How a fix raises doubts, and learns what a person has said of them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from preflight.engines.pdf.doubts import Doubt, Place, Query, recorded_queries
from preflight.repair.checks import UnfitAnswer, Verdict, verdict_of
from preflight.repair.pdf.job import PdfRepair


def raise_doubts(job: PdfRepair, doubts: Iterable[Doubt]) -> None:
    """A doubt's id rests on its kind, and on `like` or else its place. Neither may depend on answers."""
    assert not job.doubts.is_settled, "It is too late to ask."
    job.doubts.raised += doubts


def is_found_wrong(job: PdfRepair, doubt: Doubt) -> bool:
    """Whether a person has answered it with no."""
    with suppress(UnfitAnswer):
        return bool((verdict := verdict_on(job, _query_of(job, doubt))) and not verdict.is_right)
    return False


def _place(doubt: Doubt) -> Place:
    left, top, right, bottom = (float(round(edge)) for edge in doubt.box)
    return Place(doubt.page_number, (left, top, right, bottom))


def _recorded(job: PdfRepair) -> list[Query]:
    if job.doubts.recorded is None:
        job.doubts.recorded = recorded_queries(job.fresh_catalog())
    return job.doubts.recorded


def _query_of(job: PdfRepair, doubt: Doubt) -> Query:
    """In a fixed copy, a doubt that is raised again is the one that the copy records."""
    place = _place(doubt)
    for query in _recorded(job):
        if query.kind == doubt.kind and any(_is_same(place, each) for each in query.places):
            return query
    # A yes to the author's tags is no yes to new ones.
    subject = f"{doubt.kind} {doubt.like or tuple(place)}{' retag' * job.options.retag}"
    key = job.journal.own_question_id("check", subject)
    return Query(key, doubt.kind, doubt.reason, (place,), doubt.reading, doubt.takes_text)


def _is_same(first: Place, second: Place) -> bool:
    edges = zip(first.box, second.box, strict=True)
    return first.page_number == second.page_number and all(abs(one - other) <= 2 for one, other in edges)


def queries_of(job: PdfRepair) -> list[Query]:
    recorded, fresh = _recorded(job), dict[str, Query]()
    for doubt in sorted(job.doubts.raised, key=lambda doubt: (doubt.page_number, doubt.box[1], doubt.box[0])):
        if (query := _query_of(job, doubt)) not in recorded:
            first = fresh.setdefault(query.id, query)
            fresh[query.id] = replace(first, places=tuple(dict.fromkeys(first.places + query.places)))
    return [*recorded, *fresh.values()]


def verdict_on(job: PdfRepair, query: Query) -> Verdict | None:
    answer = job.journal.answer(query.id)
    return None if answer is None else verdict_of(answer, takes_text=query.takes_text)


def text_for(job: PdfRepair, query: Query) -> str | None:
    with suppress(UnfitAnswer):
        return verdict.text if (verdict := verdict_on(job, query)) else None
    return None
