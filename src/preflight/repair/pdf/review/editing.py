"""Writes a person's corrections into the tags."""

from collections.abc import Callable

from pikepdf import Name

from preflight.engines.contract import Location
from preflight.engines.pdf.model import Document, Element, Graphic, Piece, Run, view
from preflight.repair.cells import arranged
from preflight.repair.contract import TagEdit
from preflight.repair.pdf.content.marks import Content as Marked
from preflight.repair.pdf.job import Job
from preflight.repair.pdf.reading_view.stops import Listener, stops_of
from preflight.repair.pdf.review.outlining import fragments_of, items_of, key_of
from preflight.repair.pdf.tagging.writing import CONFIDENCE
from preflight.repair.pdf.tree import Content, Kid, Tag, reference_of

RULE = "pdf.inferred-changes"
# These hold only their own kinds of tag.
_CLOSED = ("L", "TOC", "Table")
_listener = view(Listener)


class _Unfit(Exception):
    """Its message is a clause that says why an edit cannot be made."""


def apply_edits(job: Job) -> None:
    for edit in job.request.edits:
        write, summary = _ACTIONS[edit.action]
        try:
            write(job, edit)
        except _Unfit as reason:
            job.journal.note("edit_left_out", f"A correction on page {edit.page_number} was left out, since {reason}.")
        else:
            job.journal.changed(RULE, "answered", summary, Location(page_number=edit.page_number))
        job.refresh()


def _find(document: Document, page_number: int, key: str) -> tuple[Element, Piece, Run | Graphic]:
    page = document.pages[page_number - 1]
    drawn: list[Run | Graphic] = [*(run for run in page.runs if run.text.strip()), *page.graphics]
    for item in drawn:
        if (piece := item.mark.piece) and key_of(item) == key and piece.element in _listener(document).places:
            return _listener(document).block_of(piece), piece, item
    raise _Unfit("its block is no longer there")


def _block(job: Job, edit: TagEdit, key: str | None = None) -> tuple[Element, Tag]:
    element = _find(job.document, edit.page_number, key or edit.key)[0]
    return element, job.tree.tag_of(element)


def _place(tag: Tag, beside: Tag, *, after: bool = True) -> None:
    if tag.parent:
        tag.parent.remove(tag)
    assert beside.parent is not None
    beside.parent.add(tag, beside.parent.kids.index(beside) + after)


def _prune(tag: Tag | None) -> None:
    """An empty cell still holds its place in a table."""
    while tag and tag.parent and not tag.kids and tag.name not in ("TD", "TH"):
        empty, tag = tag, tag.parent
        tag.remove(empty)


def _loosen(job: Job, element: Element) -> list[Tag]:
    """Makes the parts of a list item, note or caption plain text. Gives the lists and tables in it."""
    inner = []
    for child in element.children:
        if child.role in _CLOSED:
            inner.append(job.tree.tag_of(child))
        elif child.role in ("Lbl", "LBody", "P", "Div"):
            job.tree.tag_of(child).rename("Span")
            inner += _loosen(job, child)
    return inner


def _role(job: Job, edit: TagEdit) -> None:
    element, tag = _block(job, edit)
    tag.set(CONFIDENCE, None)
    if element.role == edit.value:
        return
    if element.role == "Table":
        _untable(job, element)
        return
    if element.role in ("Figure", "Formula"):
        tag.set("/Alt", None)
    if element.role in ("LI", "TOCI") and (group := tag.parent) and group.parent:
        at = group.kids.index(tag)
        rest = group.kids[at + 1 :]
        group.replace_kids(group.kids[: at + 1])
        _place(tag, group)
        if rest:
            _place(second := job.tree.new(group.name), tag)
            second.replace_kids(rest)
        _prune(group)
    for inner in reversed(_loosen(job, element)):
        _place(inner, tag)
    if edit.value != "LI":
        tag.rename(edit.value)
        return
    assert tag.parent is not None
    at = tag.parent.kids.index(tag)
    above = tag.parent.kids[at - 1] if at else None
    holder = above if isinstance(above, Tag) and above.name == "L" else job.tree.new("L", tag.parent, at)
    job.tree.new("LI", holder).add(tag)
    tag.rename("LBody")


def _untable(job: Job, element: Element) -> None:
    is_cell = element.role in ("TH", "TD")
    tag = job.tree.tag_of(element)
    tag.rename("P" if is_cell and not any(each.role in ("P", *_CLOSED) for each in element.children) else "Div")
    tag.set("/A", None)
    for child in () if is_cell else element.children:
        if child.role in ("THead", "TBody", "TFoot", "TR", "TH", "TD"):
            _untable(job, child)


def _move(job: Job, edit: TagEdit) -> None:
    """An item cannot leave its list, nor anything else enter one, so the whole list moves or is passed."""
    ends = [_block(job, edit)[0], _block(job, edit, edit.value)[0]]
    if ends[0].parent is not ends[1].parent:
        ends = [each.parent if each.parent and each.parent.role in _CLOSED else each for each in ends]
    tag, anchor = map(job.tree.tag_of, ends)
    if anchor is tag or anchor in tag.descendants() or tag in anchor.descendants():
        raise _Unfit("one block is inside the other's list or table")
    left = tag.parent
    _place(tag, anchor, after=edit.action == "after")
    _prune(left)


def _join(job: Job, edit: TagEdit) -> None:
    (element, tag), (first, target) = _block(job, edit), _block(job, edit, edit.value)
    if target is tag or target in tag.descendants() or not tag.parent:
        raise _Unfit("the two blocks are parts of one")
    if tag in target.descendants():
        raise _Unfit("one block is inside the other")
    lists = _loosen(job, element)
    body = next((job.tree.tag_of(each) for each in first.children if each.role == "LBody"), None)
    (body or target).replace_kids((body or target).kids + tag.kids)
    for inner in lists if body else reversed(lists):
        if body:
            body.add(inner)
        else:
            _place(inner, target)
    tag.replace_kids([])
    _prune(tag)


def _claim_of(job: Job, piece: Piece) -> tuple[Tag, Content]:
    holder, page = job.tree.tag_of(piece.element), items_of(piece)[0].page.node.reference
    claims = (kid for kid in holder.kids if isinstance(kid, Content) and (kid.mcid, kid.page) == (piece.mcid, page))
    if (claim := next(claims, None)) is None:
        raise _Unfit("the page's tags are damaged")
    return holder, claim


def _split(job: Job, edit: TagEdit) -> None:
    rewriter = job.rewriter()
    element, piece, first = _find(job.document, edit.page_number, edit.value)
    holder, claim = _claim_of(job, piece)
    at = holder.kids.index(claim)
    before, after = holder.kids[:at], holder.kids[at:]
    if isinstance(first, Run) and first is not items_of(piece)[0]:
        if not rewriter.can_rewrite(first.page) or piece.element.replaced or first.mark.replaced:
            raise _Unfit("its text cannot be divided")
        cut, halves = piece.runs.index(first), (Marked(), Marked())
        rewriter.unmark(piece)
        for index, run in enumerate(piece.runs):
            rewriter.mark(run, halves[index >= cut])
        for graphic in piece.graphics:
            rewriter.mark(graphic, halves[0])
        rewriter.write()
        job.pages_changed()
        before, after = before + _claims(halves[0]), _claims(halves[1]) + after[1:]
    block = job.tree.tag_of(element)
    while holder.parent:
        # A link's annotation stays with the half that holds it.
        second = job.tree.new("Span" if holder.name == "Link" else holder.name)
        if "/Lang" in holder.entries:
            second.set("/Lang", holder.entries["/Lang"])
        if holder.name == "Link":
            before, after = (
                before + [kid for kid in after if not isinstance(kid, Content | Tag)],
                [kid for kid in after if isinstance(kid, Content | Tag)],
            )
        holder.replace_kids(before)
        second.replace_kids(after)
        if holder is block:
            _place(second, holder)
            _prune(holder)
            return
        siblings = holder.parent.kids
        at = siblings.index(holder)
        before, after, holder = siblings[: at + bool(before)], [second, *siblings[at + 1 :]], holder.parent


def _claims(marked: Marked) -> list[Kid]:
    return [
        Content(reference_of(each.page), each.mcid, None if each.form is None else reference_of(each.form))
        for each in marked.sequences
    ]


def _decoration(job: Job, edit: TagEdit) -> None:
    rewriter = job.rewriter()
    element, _, item = _find(job.document, edit.page_number, edit.key)
    pieces = list(job.document.structure.pieces_of(element))
    if any(piece.mcid < 0 for piece in pieces) or not rewriter.can_rewrite(item.page):
        raise _Unfit("its block holds a link or a form field, or its page cannot be rewritten")
    here = [piece for piece in pieces if items_of(piece) and items_of(piece)[0].page is item.page]
    for piece, (holder, claim) in [(piece, _claim_of(job, piece)) for piece in here]:
        rewriter.unmark(piece)
        holder.remove(claim)
        _prune(holder)
    tag = job.tree.tag_of(element)
    if tag.parent and all(isinstance(kid, Tag) for kid in tag.descendants()):
        tag.replace_kids([])
        _prune(tag)
    rewriter.write()
    job.pages_changed()


def _table(job: Job, edit: TagEdit) -> None:
    rewriter = job.rewriter()
    (element, first, item), (_, last, _) = (
        _find(job.document, edit.page_number, key) for key in (edit.key, edit.value)
    )
    stops = [stop for stop in stops_of(job.document) if stop.page_number == edit.page_number]
    start, end = (next((at for at, stop in enumerate(stops) if piece in stop.pieces), -1) for piece in (first, last))
    stops = stops[start : end + 1]
    pieces = [piece for stop in stops for piece in stop.pieces]
    is_plain = all(piece.mcid >= 0 and not piece.element.replaced for piece in pieces)
    if not (is_plain and rewriter.can_rewrite(item.page)) or any(
        run.mark.replaced for each in pieces for run in each.runs
    ):
        raise _Unfit("its blocks hold a link or a form field, or their text cannot be divided")
    runs_of = {fragment: runs for stop in stops for fragment, runs in fragments_of(stop).items()}
    if not (rows := arranged(list(runs_of))) or not all(map(fragments_of, stops)):
        raise _Unfit("its blocks are not all text that stands in columns")
    claims = [_claim_of(job, piece) for piece in pieces]
    marks = {fragment: Marked() for fragment in runs_of}
    mark_of = {run: marks[fragment] for fragment, runs in runs_of.items() for run in runs}
    current = next(iter(marks.values()))
    for piece in pieces:
        rewriter.unmark(piece)
        for run in piece.runs:
            # A space goes with the word before it.
            rewriter.mark(run, current := mark_of.get(run, current))
    rewriter.write()
    job.pages_changed()
    while element.parent and element.parent.role in (*_CLOSED, "LI", "LBody"):
        element = element.parent
    _place(table := job.tree.new("Table"), job.tree.tag_of(element), after=False)
    for cells in rows:
        row = job.tree.new("TR", table)
        for fragments in cells:
            cell = job.tree.new("TH" if cells is rows[0] else "TD", row)
            cell.replace_kids([claim for each in fragments for claim in _claims(marks[each])])
            if cells is rows[0]:
                cell.set_attribute("Table", "/Scope", Name.Column)
    for holder, claim in claims:
        holder.remove(claim)
        _prune(holder)


def _headers(job: Job, edit: TagEdit) -> None:
    element, table = _block(job, edit)
    if (grid := _listener(job.document).grids.get(element)) is None:
        raise _Unfit("its block is no longer a table")
    table.set(CONFIDENCE, None)
    for cell in grid.cells:
        scope = Name.Column if cell.row < edit.rows else Name.Row if cell.column < edit.columns else None
        tag = job.tree.tag_of(cell.element)
        tag.rename("TD" if scope is None else "TH")
        tag.set_attribute("Table", "/Scope", scope)
        tag.set_attribute("Table", "/Headers", None)
        tag.set(CONFIDENCE, None)


_ACTIONS: dict[str, tuple[Callable[[Job, TagEdit], None], str]] = {
    "role": (_role, "Gave blocks the roles that a person chose."),
    "before": (_move, "Changed the reading order."),
    "after": (_move, "Changed the reading order."),
    "join": (_join, "Joined blocks."),
    "split": (_split, "Split blocks."),
    "decoration": (_decoration, "Marked blocks as decoration."),
    "table": (_table, "Made tables of blocks."),
    "headers": (_headers, "Set the header rows and columns of tables."),
}
