"""Scans one workbook."""

from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from preflight.engines.common.guesses import unchecked_guesses
from preflight.engines.common.wording import collapse
from preflight.engines.contract import MAX_OTHER_PLACES, EngineRequest, EngineResult, Limitation, Location, Observation
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.rules.base import IDENTITY_LENGTH, numbered, observation, run_rules, with_others
from preflight.engines.ooxml.rules.graphics import embedded_files
from preflight.engines.xlsx.anchors import anchored
from preflight.engines.xlsx.catalog import SHEET_RULES
from preflight.engines.xlsx.markup import unlisted
from preflight.engines.xlsx.model import Workbook
from preflight.engines.xlsx.places import address_of, locate, surroundings
from preflight.engines.xlsx.reader import read_workbook
from preflight.engines.xlsx.rules.base import Fault
from preflight.standards.rules import Rule


def scan(data: bytes, request: EngineRequest) -> EngineResult:
    book = read_workbook(Package(data))
    found, checks = run_rules(SHEET_RULES, book, request, partly_read=bool(book.missing))
    found.sort(key=lambda pair: (place.sheet.number, place.areas[:1]) if (place := pair[1].place) else (0, []))
    return EngineResult(
        [_observation(book, rule, fault) for rule, fault in found],
        checks,
        [*_limitations(book), *unchecked_guesses(request, "xlsx", book.inferred)],
        engine_versions={"lxml": etree.__version__},
        page_count=book.visible,
    )


def _observation(book: Workbook, rule: Rule, fault: Fault) -> Observation:
    place = fault.place
    around = collapse(surroundings(place))[:IDENTITY_LENGTH] if place and fault.nameless else None
    seen = observation(rule, fault, locate(book, fault), address=address_of(book, fault), surroundings=around)
    seen = with_others(seen, fault, lambda other: locate(book, other))
    if place and (rest := unlisted(place.areas)[:MAX_OTHER_PLACES]):
        cells = (Location(part=seen.location.part, sheet=seen.location.sheet, cells=each) for each in rest)
        seen = replace(seen, other_places=(*cells, *seen.other_places))
    return anchored(seen, book, fault)


def _limitations(book: Workbook) -> Iterator[Limitation]:
    if book.missing:
        yield Limitation(
            "xlsx_missing_sheet",
            f"Content of {numbered('sheet', book.missing)} is missing. Open it in Excel, "
            "let it repair the file, and scan it again.",
            incomplete=True,
        )
    if book.hidden:
        yield Limitation(
            "xlsx_hidden_sheet",
            f"The workbook hides {numbered('sheet', book.hidden)}. Hidden sheets are not checked, so scan it again "
            "if you show them.",
        )
    if book.cell_pictures:
        yield Limitation(
            "xlsx_cell_picture",
            "Pictures that are placed in cells were not checked. Right-click each, and choose View Alt Text.",
            incomplete=True,
        )
    yield from embedded_files(book, "xlsx_embedded_object")
