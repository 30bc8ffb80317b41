"""Finds the place of new content among a document's own tags."""

from preflight.engines.pdf.geometry import shared_width
from preflight.engines.pdf.layout.analysis.parts import Paragraph, Region
from preflight.engines.pdf.layout.analysis.segments import on_one_line
from preflight.engines.pdf.layout.lines import ends_sentence
from preflight.engines.pdf.model import Document, Element, Graphic, Page, Piece, Run
from preflight.repair.pdf import tree
from preflight.repair.pdf.tagging.writing import Planned, TagWriter
from preflight.repair.pdf.tree import Tag

_GROUPS = frozenset({"Document", "DocumentFragment", "Part", "Art", "Sect", "Div"})
Item = Run | Graphic


def items_of(page: Page) -> list[Item]:
    return [*page.runs, *page.graphics]


def index_of(kids: list[Planned], piece: Piece, page: Page) -> int | None:
    same = [at for at, kid in enumerate(kids) if isinstance(kid, tree.Content) and kid.mcid == piece.mcid]
    on_page = (at for at in same if getattr(kids[at], "page", None) == page.node.reference)
    return next(on_page, same[0] if same else None)


class Places:
    """Finds where among the old tags a new one is read."""

    def __init__(self, writer: TagWriter, document: Document, kept: dict[Page, list[Item]] | None = None) -> None:
        """`kept` is what stays in its tags, on the pages where not all does."""
        self.writer = writer
        self.document = document
        self._replaces = kept is not None
        self._latest: dict[Tag, Tag] = {}  # by an old tag, the last new one that follows it
        self._tagged: dict[Page, list[Item]] = {}
        self._earlier: dict[Page, Item | None] = {}
        last: Item | None = None
        for page in document.pages:
            self._earlier[page] = last
            own = kept[page] if kept and page in kept else items_of(page)
            items = [item for item in own if item.mark.piece and not item.mark.artifact]
            self._tagged[page] = items
            last = max(
                items, key=lambda item: item.mark.piece.element.first_piece if item.mark.piece else 0, default=last
            )

    def insert(self, region: Region) -> None:
        assert region.area is not None
        page, box = region.area.page, region.area.box
        if (
            isinstance(region.area, Paragraph)
            and region.role == "P"
            and not self._replaces
            and self._join_line(region, region.area)
        ):
            return
        items = self._tagged[page]
        above = [item for item in items if item.box[3] <= box[1] + 3]
        anchor = max(above, key=lambda item: (shared_width(item.box, box) > 0, item.box[3]), default=None)
        before = anchor is None and bool(items)
        anchor = anchor or min(items, key=lambda item: item.box[1], default=self._earlier[page])
        if (
            self._replaces
            and box[1] > 0.8 * page.height
            and isinstance(anchor, Run)
            and not ends_sentence(anchor.text.strip())
        ):
            # A page's foot is not read in the middle of a sentence.
            following = self._tagged[self.document.pages[page.number]] if page.number < len(self.document.pages) else []
            anchor = min(following, key=lambda item: item.box[1], default=anchor)
        new, tags = self.writer.add(region), self.writer.tags
        if anchor and anchor.mark.piece:
            old = tags.tag_of(_outermost_block(anchor.mark.piece.element))
            if old.parent is tags.root and old.name in _GROUPS:
                self.writer.kids_of(old).append(new)
                return
            kids = self.writer.kids_of(old.parent or tags.root)
            kids.insert(kids.index(old) if before else kids.index(self._latest.get(old, old)) + 1, new)
            if not before:
                self._latest[old] = new
            return
        top = self.document.structure.top
        parent = tags.tag_of(top[0]) if len(top) == 1 and top[0].role in _GROUPS else tags.root
        kids = self.writer.kids_of(parent)
        kids.insert(kids.index(self._latest[parent]) + 1 if parent in self._latest else 0, new)
        self._latest[parent] = new

    def _join_line(self, region: Region, paragraph: Paragraph) -> bool:
        """A word or a bullet that was left out of a tagged line goes into that line's tag."""
        line = paragraph.lines[0]
        near = paragraph.page.runs_between(line.baseline - line.size, line.baseline + line.size)
        beside = [run for run in near if run.mark.piece and not run.mark.artifact and on_one_line(run, line.main)]
        run = max(beside, key=lambda each: shared_width(each.box, line.box), default=None)
        if (
            len(paragraph.lines) > 1
            or not run
            or not run.mark.piece
            or shared_width(run.box, line.box) < -2 * line.size
        ):
            return False
        element = run.mark.piece.element
        if element.replaced or element.role in ("Figure", "Formula", "Link"):
            return False
        kids = self.writer.kids_of(self.writer.tags.tag_of(element))
        if (index := index_of(kids, run.mark.piece, run.page)) is None:
            return False
        index += run.left < line.left
        kids[index:index] = self.writer.claim(region.kids, element.role or "Span")
        return True


def _outermost_block(element: Element) -> Element:
    """The paragraph, list or table that holds it, among the sections."""
    found, ancestor = element, element.parent
    while ancestor:
        if ancestor.role not in _GROUPS and ancestor.parent:
            found = ancestor
        ancestor = ancestor.parent
    return found
