"""Marks a page's content again, for the tags that it has."""

from collections import defaultdict
from collections.abc import Iterable

from preflight.engines.pdf.layout.analysis.parts import Kid
from preflight.engines.pdf.model import Document, Page, Piece, view
from preflight.repair.pdf.content import Artifact
from preflight.repair.pdf.tagging.placing import Item, index_of
from preflight.repair.pdf.tagging.writing import TagWriter


@view
def _claims_by_owner(document: Document) -> dict[str | None, list[Piece]]:
    found = defaultdict(list)
    for (owner, _), piece in document.structure.claims.items():
        found[owner].append(piece)
    return found


def mark_again(writer: TagWriter, page: Page, items: Iterable[Item], claimed: set[Piece]) -> set[Item]:
    """The innermost mark of each item holds, and what is not among the items leaves its tag.

    Returns the items of a form that an earlier page has tagged.
    """
    writer.rewriter.unmark_page(page)
    tagged_within = {mark.piece for mark, artifact_inside in page.mixed_marks if not artifact_inside}
    content: dict[Piece, list[Kid]] = defaultdict(list)
    loose: set[Item] = set()
    for item in items:
        piece = item.mark.piece
        if piece in claimed:
            loose.update(() if item.mark.artifact else [item])
        elif piece and (piece in tagged_within or not item.mark.artifact):
            content[piece].append(item)
        elif piece:
            content.setdefault(piece, [])
        if item.mark.pagination and not (piece and piece in tagged_within):
            writer.rewriter.mark(item, Artifact.running(item.box[1], page))
    # A sequence that held nothing is gone too.
    for piece in _claims_by_owner(writer.rewriter.document).get(page.node.reference, ()):
        content.setdefault(piece, [])
    for piece, own in content.items():
        kids = writer.kids_of(writer.tags.tag_of(piece.element))
        index = index_of(kids, piece, page)
        place = slice(len(kids), None) if index is None else slice(index, index + 1)
        kids[place] = writer.claim(own, piece.element.role or "Span")
    claimed.update(content)
    return loose
