"""Divides marked content at the edges of links, so that a link's words can move into its tag."""

from collections import defaultdict
from functools import partial
from itertools import groupby

from preflight.engines.pdf.cutting import cut_at_position
from preflight.engines.pdf.model import Annotation, Document, Piece, Run
from preflight.engines.pdf.rules.annotations import shown
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tagging.writing import TagWriter
from preflight.repair.pdf.tree import Content

SLACK = 3  # points by which text may stick out of its link


def _lies_over(link: Annotation, run: Run) -> bool:
    left, top, right, bottom = link.box
    return top <= run.baseline - 0.3 * run.size <= bottom and run.left < right - SLACK and run.right > left + SLACK


def _shared_pieces(document: Document) -> dict[Piece, list[Annotation]]:
    """The text that is partly under a link with no Link tag, with those links."""
    found: dict[Piece, list[Annotation]] = defaultdict(list)
    for link in (each for each in shown(document, "Link") if each.role != "Link"):
        left, top, right, bottom = link.box
        under = (run for run in link.page.runs_between(top, bottom + 30) if _lies_over(link, run))
        for piece in dict.fromkeys(run.mark.piece for run in under if not run.mark.artifact):
            if piece is None or piece.mcid < 0 or piece.element.replaced or any(r.mark.replaced for r in piece.runs):
                continue
            inked = (run for run in piece.runs if run.text.strip())
            if not all(_lies_over(link, r) and r.left > left - SLACK and r.right < right + 2 * SLACK for r in inked):
                found[piece].append(link)
    return found


def _cut(runs: list[Run], link: Annotation) -> list[Run]:
    for edge in (link.box[0], link.box[2]):
        runs = [part for run in runs for part in (cut_at_position(run, edge) if _lies_over(link, run) else [run])]
    return runs


def _link_over(links: list[Annotation], run: Run) -> Annotation | None:
    return next((link for link in links if link.covers(run.box)), None)


def divide_at_links(job: PdfRepair) -> None:
    if not job.document.tagged or not _shared_pieces(job.document):
        return
    pages = {links[0].page.number for links in _shared_pieces(job.document).values()}
    writer = TagWriter(job.rewriter(pages), job.tree)
    for piece, links in _shared_pieces(job.document).items():
        page, runs = links[0].page, piece.runs
        kids = writer.kids_of(job.tree.tag_of(piece.element))
        places = [
            index
            for index, kid in enumerate(kids)
            if isinstance(kid, Content) and (kid.page, kid.mcid) == (page.node.reference, piece.mcid)
        ]
        if len(places) != 1 or not writer.rewriter.can_rewrite(page):
            continue
        for link in links:
            runs = _cut(runs, link)
        groups = groupby(runs, partial(_link_over, links))
        writer.rewriter.unmark(piece)
        parts = [writer.claim([*group], "Span") for _, group in groups] + [writer.claim([*piece.graphics], "Span")]
        kids[places[0] : places[0] + 1] = [content for part in parts for content in part]
    writer.write()
    job.pages_changed()
    job.refresh()
