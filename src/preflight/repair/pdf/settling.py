"""Once the tags are finished, takes people's answers to the doubts, and asks about the rest."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from preflight.engines.contract import Location
from preflight.engines.pdf.doubts import RULE, Place, Query
from preflight.engines.pdf.geometry import intersection
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.semantic.readings import Reader
from preflight.repair.checks import UnfitAnswer
from preflight.repair.contract import Question
from preflight.repair.pdf.asking import picture_of
from preflight.repair.pdf.doubting import queries_of, text_for, verdict_on
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.rewording import Rewording
from preflight.repair.pdf.wording import page_list

_MARGIN = 24  # points of the page that a doubt's picture shows around it


def write_right_texts(job: PdfRepair) -> None:
    due = [
        (query, place, text)
        for query in queries_of(job)
        if (text := text_for(job, query)) not in (None, query.text)
        for place in query.places
        if not _corrected(job, query, place)
    ]
    if due:
        rewording = Rewording(job, [place for _, place, _ in due])
        for query, place, text in due:
            if text and rewording.replace(place, text):
                job.doubts.written.add((query.id, place))
        rewording.write()


def settle_doubts(job: PdfRepair) -> list[Query]:
    """Asks about those that are open, and gives all of them for the file's record."""
    queries, job.doubts.is_settled = [], True
    for query in queries_of(job):
        corrected = tuple(place for place in query.places if query.state != "right" and _corrected(job, query, place))
        if corrected:
            queries.append(Query("", query.kind, "", corrected, state="right"))
        if rest := tuple(place for place in query.places if place not in corrected):
            queries.append(_answered(job, replace(query, places=rest)))
        else:
            job.journal.answer(query.id)
    # A copy that was found wrong may have been corrected since, in another program.
    if asked := [
        query
        for query in queries
        if query.state == "open" or (query.state == "wrong" and query.id not in job.request.answers)
    ]:
        _ask(job, asked)
    for query in queries:
        if query.state == "wrong":
            job.journal.note("reading_wrong", _found_wrong(query))
    job.doubts.found_wrong = any(query.state == "wrong" for query in queries)
    return queries


def _corrected(job: PdfRepair, query: Query, place: Place) -> bool:
    return any(each.answers(query, place) for each in job.doubts.corrections)


def _answered(job: PdfRepair, query: Query) -> Query:
    page = query.places[0].page_number
    try:
        if (verdict := verdict_on(job, query)) is None:
            return query
        is_new = verdict.text not in (None, query.text)
        if is_new and not all((query.id, place) in job.doubts.written for place in query.places):
            raise UnfitAnswer("No text there can be replaced. Answer yes or no, or correct the source document.")
    except UnfitAnswer as reason:
        note = reason.note(query.id, page)
        job.journal.note(note.code, note.message)
        return query
    answered = replace(query, state="right" if verdict.is_right else "wrong", text=verdict.text or query.text)
    if answered != query:
        summary = f"Recorded that a person found a doubtful place {answered.state}."
        summary = "Had a doubtful place read as the text that a person gave." if is_new else summary
        job.journal.changed(RULE, "answered", summary, Location(page_number=page), len(query.places))
    return answered


def _pages(places: Iterable[Place]) -> str:
    return page_list(sorted({place.page_number for place in places}))


def _found_wrong(query: Query) -> str:
    remedy = "with the right text" if query.takes_text else "with yes once it is corrected"
    return (
        f"A person found that a place on {_pages(query.places)} reads wrongly. {query.reason} Correct it in the "
        f"review of the tags, or answer {query.id} {remedy}."
    )


def _ask(job: PdfRepair, queries: list[Query]) -> None:
    unread = [query for query in queries if query.reading is None]
    places = [query.places[0] for query in unread if query.takes_text]
    words = Rewording(job, places) if places else None
    document, reader = job.document, cache(lambda: Reader(job.model))
    for query in queries:
        first, *others = query.places
        reading = query.reading
        if reading is None:
            reading = (words and query.takes_text and words.reading(first)) or reader().reading_at(first)
        like = f" Your answer also holds for its like on {_pages(others)}." if others else ""
        how = "Answer yes or no, or give the right text." if query.takes_text else "Answer yes or no."
        reason = f"A person found that this read wrongly. {query.reason}" if query.state == "wrong" else query.reason
        location, picture = _location(document, first), None
        if job.journal.wants_picture(query.id) and location.bbox:
            picture = picture_of(document, document.pages[first.page_number - 1], location.bbox, _MARGIN)
        job.journal.ask(
            Question(
                query.id,
                "check",
                f"{reason} Is it read right? {how}{like}",
                location,
                picture=picture,
                reason=reason,
                reading=reading,
                takes_text=query.takes_text,
                other_places=[_location(document, place) for place in others],
            )
        )


def _location(document: Document, place: Place) -> Location:
    """A fixed copy may have lost pages since."""
    if place.page_number > len(document.pages):
        return Location()
    page = document.pages[place.page_number - 1]
    return Location(page_number=page.number, bbox=intersection(place.box, (0, 0, page.width, page.height)))
