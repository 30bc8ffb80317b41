"""In a document that has tags, tags what they left out, and mends marks that contradict each other."""

from collections import defaultdict
from collections.abc import Callable

from preflight.engines.contract import Location
from preflight.engines.pdf.geometry import shared_width
from preflight.engines.pdf.layout.analysis.document import Material, analyse
from preflight.engines.pdf.layout.analysis.parts import Kid, Paragraph, Region
from preflight.engines.pdf.layout.analysis.segments import on_one_line
from preflight.engines.pdf.model import Document, Element, Graphic, Page, Piece, Run
from preflight.repair.pdf import tree
from preflight.repair.pdf.content import Artifact
from preflight.repair.pdf.job import Job
from preflight.repair.pdf.tagging.reporting import note_doubts
from preflight.repair.pdf.tagging.writing import Planned, TagWriter
from preflight.repair.pdf.tree import Tag

_GROUPS = frozenset({"Document", "DocumentFragment", "Part", "Art", "Sect", "Div"})
Item = Run | Graphic


def _items(page: Page) -> list[Item]:
    return [*page.runs, *page.graphics]


def _conflict(document: Document) -> Callable[[Page], str | None]:
    """The rule that a page's marks break, if any."""
    pages: dict[Piece, set[Page]] = defaultdict(set)
    reused = any(use.times > 1 and use.has_mcids for use in document.forms.values())
    for page in document.pages if reused else ():
        for item in _items(page):
            if item.mark.piece:
                pages[item.mark.piece].add(page)
    sharing = {page for found in pages.values() if len(found) > 1 for page in found}
    sharing.update(use.page for use in document.forms.values() if use.times > 1 and use.has_mcids)

    def conflict(page: Page) -> str | None:
        if page.mixed_marks:
            return "pdf.artifact-nesting"
        return "pdf.parent-tree" if page.repeated_marks else "pdf.xobjects" if page in sharing else None

    return conflict


def needs_completing(document: Document, *, may_guess: bool) -> Callable[[Page], bool]:
    conflict = _conflict(document)

    def needs(page: Page) -> bool:
        loose = [item for item in _items(page) if item.mark.is_loose]
        if not may_guess and any(item.text.strip() if isinstance(item, Run) else _is_sizeable(item) for item in loose):
            return False
        return bool(loose or conflict(page))

    return needs


def complete_tags(job: Job) -> None:
    rewriter = job.rewriter()
    document, writer = rewriter.document, TagWriter(rewriter, job.tree)
    conflict = _conflict(document)
    material = {}
    claimed: set[Piece] = set()
    for page in filter(
        rewriter.can_rewrite, filter(needs_completing(document, may_guess=job.may_guess), document.pages)
    ):
        loose = {item for item in _items(page) if item.mark.is_loose}
        if rule_id := conflict(page):
            loose |= _mark_again(writer, page, claimed)
            summary = "Marked the page's content again, so that each part is in one tag or is an artifact."
            job.journal.changed(rule_id, "certain", summary, Location(page_number=page.number))
        rewriter.mark_rest_as_decoration(page)
        runs, graphics = [run for run in page.runs if run in loose], [each for each in page.graphics if each in loose]
        material[page] = Material(runs, graphics, tagged=[item for item in _items(page) if item.mark.piece])
    analysis = analyse(document, material)
    places = _Places(writer, document)
    for region in analysis.regions:
        places.insert(region)
    writer.mark_furniture(analysis.furniture)
    writer.write()
    # Later fixes care nothing for shapes and blanks, so those are not worth reading the pages again.
    if analysis.regions or analysis.furniture or any(map(conflict, material)):
        job.pages_changed()
    tagged = {kid for region in analysis.regions for kid in region.walk()}
    for region in analysis.regions:
        is_text = any(isinstance(kid, Run) for kid in region.walk())
        rule_id, noun = ("pdf.untagged-text", "text") if is_text else ("pdf.untagged-graphics", "a picture")
        location = Location(page_number=region.area.page.number if region.area else None)
        job.journal.changed(rule_id, "inferred", f"Tagged {noun} that had no tag.", location)
    for segment in analysis.furniture:
        summary = "Marked a running head, foot or page number as an artifact."
        job.journal.changed("pdf.untagged-text", "inferred", summary, Location(page_number=segment.main.page.number))
    for page, each in material.items():
        rest = [graphic for graphic in each.graphics if graphic not in tagged]
        location = Location(page_number=page.number)
        if images := sum(graphic.kind == "image" and _is_sizeable(graphic) for graphic in rest):
            summary = "Marked a background or a repeated picture as decoration."
            job.journal.changed("pdf.untagged-graphics", "inferred", summary, location, images)
        if len(rest) > images or (
            each.runs and not any(region.area and region.area.page is page for region in analysis.regions[:200])
        ):
            summary = "Marked the lines, shading, blanks and unseen text of a page as artifacts."
            job.journal.changed("pdf.untagged-graphics", "certain", summary, location)
    note_doubts(job, analysis.regions)


def _is_sizeable(graphic: Graphic) -> bool:
    left, top, right, bottom = graphic.box
    return min(right - left, bottom - top) >= 24


def _index_of(kids: list[Planned], piece: Piece, page: Page) -> int | None:
    same = [at for at, kid in enumerate(kids) if isinstance(kid, tree.Content) and kid.mcid == piece.mcid]
    on_page = (at for at in same if getattr(kids[at], "page", None) == page.node.reference)
    return next(on_page, same[0] if same else None)


def _mark_again(writer: TagWriter, page: Page, claimed: set[Piece]) -> set[Item]:
    """The innermost mark of each item holds. Returns the items of a form that an earlier page has tagged."""
    writer.rewriter.unmark_page(page)
    tagged_within = {mark.piece for mark, artifact_inside in page.mixed_marks if not artifact_inside}
    content: dict[Piece, list[Kid]] = defaultdict(list)
    loose: set[Item] = set()
    for item in _items(page):
        piece = item.mark.piece
        if piece in claimed:
            loose.update(() if item.mark.artifact else [item])
        elif piece and (piece in tagged_within or not item.mark.artifact):
            content[piece].append(item)
        elif piece:
            content.setdefault(piece, [])
        if item.mark.pagination and not (piece and piece in tagged_within):
            writer.rewriter.mark(item, Artifact("Header" if item.box[1] < page.height / 2 else "Footer"))
    # A sequence that held nothing is gone too.
    for (owner, _), piece in writer.rewriter.document.structure.claims.items():
        if owner == page.node.reference:
            content.setdefault(piece, [])
    for piece, items in content.items():
        kids = writer.kids_of(writer.tags.tag_of(piece.element))
        index = _index_of(kids, piece, page)
        place = slice(len(kids), None) if index is None else slice(index, index + 1)
        kids[place] = writer.claim(items, piece.element.role or "Span")
    claimed.update(content)
    return loose


class _Places:
    """Finds where among the old tags a new one is read."""

    def __init__(self, writer: TagWriter, document: Document) -> None:
        self.writer = writer
        self.document = document
        self._latest: dict[Tag, Tag] = {}  # by an old tag, the last new one that follows it
        self._tagged: dict[Page, list[Item]] = {}
        self._earlier: dict[Page, Item | None] = {}
        last: Item | None = None
        for page in document.pages:
            self._earlier[page] = last
            items = [item for item in _items(page) if item.mark.piece and not item.mark.artifact]
            self._tagged[page] = items
            last = max(
                items, key=lambda item: item.mark.piece.element.first_piece if item.mark.piece else 0, default=last
            )

    def insert(self, region: Region) -> None:
        assert region.area is not None
        page, box = region.area.page, region.area.box
        if isinstance(region.area, Paragraph) and region.role == "P" and self._join_line(region, region.area):
            return
        items = self._tagged[page]
        above = [item for item in items if item.box[3] <= box[1] + 3]
        anchor = max(above, key=lambda item: (shared_width(item.box, box) > 0, item.box[3]), default=None)
        before = anchor is None and bool(items)
        anchor = anchor or min(items, key=lambda item: item.box[1], default=self._earlier[page])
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
        if (index := _index_of(kids, run.mark.piece, run.page)) is None:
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
