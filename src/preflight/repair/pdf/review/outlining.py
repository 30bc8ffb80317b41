"""Reads a PDF's tags as blocks on pages. Runs in the sandbox."""

from itertools import pairwise

from preflight.engines.pdf.model import Graphic, Piece, Run, join_runs
from preflight.engines.pdf.opening import open_pdf
from preflight.engines.pdf.reading.document import read_document
from preflight.repair.cells import Fragment
from preflight.repair.outline import Block, OutlinePage
from preflight.repair.pdf.reading_view.stops import Phrase, Stop, stops_of, unread_text
from preflight.repair.pdf.tagging.reporting import DOUBTFUL


def key_of(item: Run | Graphic) -> str:
    """Object numbers and marked-content ids change when a file is fixed again, and places do not."""
    place = (item.left, item.baseline) if isinstance(item, Run) else item.box
    return "_".join(f"{edge:.0f}" for edge in place)


def items_of(piece: Piece) -> list[Run | Graphic]:
    return [*(run for run in piece.runs if run.text.strip()), *piece.graphics]


def outline(data: bytes) -> list[OutlinePage]:
    with open_pdf(data) as pdf:
        document = read_document(pdf, data)
        pages = [OutlinePage(page.number, page.width, page.height, [], unread_text(page)) for page in document.pages]
        for stop in stops_of(document):
            pages[stop.page_number - 1].blocks.append(_block(stop))
        return pages if document.tagged else []


def fragments_of(stop: Stop) -> dict[Fragment, list[Run]]:
    groups: list[list[Run]] = []
    for line in _lines_of(stop):
        groups.append(line[:1])
        for before, run in pairwise(line):
            if not -run.size < run.left - before.right < run.size:
                groups.append([])
            groups[-1].append(run)
    return {_fragment(runs): runs for runs in groups}


def _fragment(runs: list[Run]) -> Fragment:
    first = runs[0]
    measures = (round(each, 1) for each in (first.left, runs[-1].right, first.baseline, first.size))
    return Fragment(key_of(first), join_runs(runs).strip(), *measures)


def _lines_of(stop: Stop) -> list[list[Run]]:
    items = (item for piece in stop.pieces for item in items_of(piece))
    lines: list[list[Run]] = []
    for run in () if stop.rows or stop.role in ("Figure", "Formula") else items:
        if isinstance(run, Run):
            if lines and abs(run.baseline - lines[-1][0].baseline) < run.size / 2:
                lines[-1].append(run)
            else:
                lines.append([run])
    return lines


def _block(stop: Stop) -> Block:
    """One that holds only a link or a form field has no key, and cannot be changed."""
    items = [item for piece in stop.pieces for item in items_of(piece)]
    return Block(
        key_of(items[0]) if items else "",
        stop.role,
        stop.box,
        _spoken(stop.phrases),
        stop.confidence is not None and stop.confidence < DOUBTFUL,
        [(key_of(runs[0]), join_runs(runs)) for runs in _lines_of(stop)],
        [[(_spoken(cell.phrases), cell.is_header) for cell in row] for row in stop.rows],
        list(fragments_of(stop)),
    )


def _spoken(phrases: list[Phrase]) -> str:
    return " ".join(filter(None, (phrase.text for phrase in phrases)))
