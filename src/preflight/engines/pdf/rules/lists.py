"""Lists: that what looks like one is tagged as one, item by item and level by level."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from preflight.engines.pdf.layout.blocks import blocks, owners
from preflight.engines.pdf.layout.lines import Line
from preflight.engines.pdf.layout.markers import DRAWN_BULLET, NUMBERINGS, Marker, drawn_bullet, line_marker, marker_of
from preflight.engines.pdf.model import Document, Element, Piece, view
from preflight.engines.pdf.objects import as_name
from preflight.engines.pdf.rules.base import Fault, cite, condition, fix, has_role, has_text, rule

_USE_LIST = "make the list with the bullet or numbering command, indent sublists with it too, and export again."
_RETAG = fix(
    "Tag the list as L, with one LI for each item, its bullet or number in Lbl and its text in LBody.",
    "in the Tags panel, make the tags with New Tag and drag the content in. A sublist goes in its item's LBody.",
    _USE_LIST,
)
_SET_NUMBERING = fix(
    "State how the list is numbered.",
    "under the L tag's Properties > Edit Attribute Objects, add an object with O List and the right ListNumbering.",
    _USE_LIST,
)
_MAX_LINES_BETWEEN_ITEMS = 12


@dataclass(slots=True, eq=False)
class _Item:
    element: Element
    lines: list[Line]  # without those of its sublists
    label: str | None  # the text of its Lbl
    marker: Marker | None
    left: float  # of its bullet or number


@view
def _lists(document: Document) -> dict[Element, list[_Item]]:
    item_of: dict[Element | None, Element | None] = {None: None}
    for element in owners(document):
        item_of[element] = element if element.role == "LI" else None if element.role == "L" else item_of[element.parent]
    lines: dict[Element | None, list[Line]] = {}
    for block in blocks(document):
        if "list" in block.context:
            lines.setdefault(item_of[block.element], []).extend(block.lines)
    found: dict[Element, list[_Item]] = {}
    for listing in document.with_role("L"):
        for item in listing.members:
            if item.role == "LI" and item in lines:
                tag = next((member for member in item.members if member.role == "Lbl"), None)
                label = document.structure.text_of(tag) if tag else None
                marker = line_marker(document, first := lines[item][0])
                bullet = drawn_bullet(document, first) if marker is DRAWN_BULLET else None
                left = bullet.box[0] if bullet else first.left
                found.setdefault(listing, []).append(_Item(item, lines[item], label, marker, left))
    return found


@rule(
    "list-untagged",
    "List is not tagged as a list",
    "major",
    cite("1.3.1", "7.6", "", "16-003"),
    _RETAG,
    applies=has_text,
    needs_tags=True,
    assisted=True,
)
def list_untagged(document: Document) -> Iterator[Fault]:
    """Finds lines that start with the same bullet, or with consecutive numbers, outside any list."""
    series: list[list[tuple[Line, Marker]]] = []
    still_open: list[list[tuple[Line, Marker]]] = []
    distance = 0
    for block in blocks(document):
        if not block.context <= {"aside", "table"} or block.is_code:
            still_open = []
            continue
        for line in block.lines:
            marker = line_marker(document, line)
            if marker is None or (marker.text == line.text and "table" in block.context):
                distance += 1
                continue
            if distance > _MAX_LINES_BETWEEN_ITEMS:
                still_open = []
            distance = 0
            for items in still_open:
                last, last_marker = items[-1]
                if marker.follows(last_marker) and abs(line.left - last.left) < line.size * 1.5:
                    items.append((line, marker))
                    break
            else:
                series.append([(line, marker)])
                still_open = [series[-1], *still_open[:3]]
        if "table" in block.context and len(block.lines) == 1 and len(block.text) < 4:
            still_open = []
    for items in series:
        if len(items) >= 2:
            kind = "consecutive numbers or letters" if items[0][1].positions else "the same bullet"
            runs = [run for line, _ in items for run in line.runs]
            message = f"{len(items)} lines start with {kind}, but are not tagged as a list."
            yield Fault(message, runs, identity=items[0][0].text[:100])


def _item_fault(item: _Item, document: Document) -> tuple[str, str] | None:
    first, label, marker = item.lines[0], item.label, item.marker
    body = " ".join(line.text for line in item.lines).removeprefix(label or "").strip()
    in_label = label and item.lines[-1].runs[-1].mark.piece in _label_pieces(item, document)
    if label and marker and in_label and len(label) > len(marker.text) + 3:
        return "body", "The item's text is in its Lbl, not in an LBody."
    if label and len(label) > 8 and (last := marker_of(body)) and last.text == body:
        return "swapped", "The item's Lbl holds its text, and its LBody the bullet or number."
    if marker is None:
        return None
    if label == marker.text and not body:
        pieces = document.structure.pieces_of(item.element)
        has_more = any(piece.graphics or piece.mcid < 0 for piece in pieces)
        if not has_more and not any(member.role == "L" for member in item.element.descendants()):
            return "empty", "The item has a bullet or number, but no text."
    for line in item.lines[1:]:
        if abs(line.left - first.left) < 2 and (other := line_marker(document, line)) and other.follows(marker):
            return "merged", "This one LI holds several items."
    if _lacks_label(item, document):
        return "label", "The item's bullet or number is not in a Lbl tag."
    return None


def _label_pieces(item: _Item, document: Document) -> list[Piece]:
    tags = (member for member in item.element.members if member.role == "Lbl")
    return [piece for tag in tags for piece in document.structure.pieces_of(tag)]


def _lacks_label(item: _Item, document: Document) -> bool:
    if item.label or item.element.replaced:
        return False
    if item.marker is not DRAWN_BULLET:
        return True
    # A drawn bullet may be an artifact.
    bullet = drawn_bullet(document, item.lines[0])
    piece = bullet.mark.piece if bullet else None
    inside = piece and item.element.first_piece <= piece.element.first_piece < item.element.end_piece
    return bool(inside) and item.label is None


def _habit(faults: list[Fault], candidates: int, message: str) -> list[Fault]:
    """What most lists of a document get wrong is the exporter's doing, and is one finding."""
    if len(faults) < max(0.6 * candidates, 3):
        return faults
    others = [each.subject for each in faults[1:]]
    return [
        replace(faults[0], message=message.format(len(faults)), occurrences=len(faults), identity="", others=others)
    ]


@rule(
    "list-item",
    "List item has a wrong or missing label or body",
    "minor",
    cite("1.3.1", "7.1", "", "01-006"),
    _RETAG,
    applies=has_role("LI"),
    needs_tags=True,
    assisted=True,
)
def list_item(document: Document) -> Iterator[Fault]:
    """Compares each item's Lbl and LBody with the bullet or number and the text that it shows."""
    unlabelled = []
    for items in _lists(document).values():
        faults: dict[str, Fault] = {}
        found = [(item, problem) for item in items if (problem := _item_fault(item, document))]
        if len(items) > 1 and sum(bool(item.marker) for item in items) >= max(len(items) - 2, 2):
            for previous, item in pairwise(items):
                if (
                    previous.marker
                    and not item.marker
                    and not item.label
                    and item.lines[0].left > previous.lines[0].left
                ):
                    found.append((item, ("split", "This LI has no bullet or number; it continues the item before.")))
        for item, (kind, message) in found:
            if kind in faults:
                faults[kind].occurrences += 1
                faults[kind].others = [*faults[kind].others, item.element]
            else:
                # A bullet read as part of the text is untidy, not a barrier.
                faults[kind] = Fault(message, item.element, kind, {"wcag": ""} if kind == "label" else None)
        unlabelled += [faults.pop("label")] if "label" in faults else []
        yield from faults.values()
    marked = sum(any(item.marker and item.marker.text for item in items) for items in _lists(document).values())
    yield from _habit(unlabelled, marked, "{} lists do not have their bullets or numbers in Lbl tags.")


def _indent(upper: _Item, lower: _Item) -> float | None:
    """In font sizes. None where they stand in different columns or on different pages."""
    first, second = upper.lines[0], lower.lines[0]
    if (
        first.main.page is not second.main.page
        or second.baseline <= first.baseline
        or not (upper.marker and lower.marker)
    ):
        return None
    return (lower.left - upper.left) / max(first.size, second.size, 1)


def _is_next(upper: _Item, lower: _Item) -> bool:
    return bool(upper.marker and lower.marker and lower.marker.follows(upper.marker))


@rule(
    "list-nesting",
    "List is not nested as it is indented",
    "minor",
    cite("1.3.1", "7.2", "", "09-002"),
    _RETAG,
    applies=has_role("L"),
    needs_tags=True,
    assisted=True,
)
def list_nesting(document: Document) -> Iterator[Fault]:
    """An indented item belongs in a list of its own, inside the item above it."""
    lists = _lists(document)
    items_by_element = {item.element: item for items in lists.values() for item in items}
    for listing, items in lists.items():
        for upper, lower in pairwise(items):
            counts_on = _is_next(upper, lower) and lower.marker and lower.marker.positions
            if not counts_on and 0.9 < abs(indent := _indent(upper, lower) or 0) < 8:
                inner = lower if indent > 0 else upper
                yield Fault("This item is indented, but is tagged in the same list as its neighbour.", inner.element)
                break
        holder = listing.container
        holder = holder.container if holder and holder.role == "LBody" else holder
        if (outer := items_by_element.get(holder) if holder else None) and _is_next(outer, items[0]):
            offset = _indent(outer, items[0])
            if offset is not None and abs(offset) < 0.2:
                yield Fault("This list is tagged as a sublist, but continues the list around it.", listing, "false")
    for earlier, later in _neighbouring_lists(document):
        if 0.9 < (_indent(lists[earlier][-1], lists[later][0]) or 0) < 8:
            yield Fault("This list is indented under an item, but is not tagged inside it.", later, "outside")


@view
def _neighbouring_lists(document: Document) -> list[tuple[Element, Element]]:
    """Lists with no text between them, other than notes and what repeats at the page's edge."""
    lists, pieces, owner_of = _lists(document), document.structure.pieces, owners(document)
    last_in: dict[Element | None, Element] = {}
    pairs = []
    for listing in lists:
        earlier, last_in[listing.container] = last_in.get(listing.container), listing
        if earlier and (listing.container is None or listing.container.role != "L"):
            between = (pieces[index] for index in range(earlier.end_piece, listing.first_piece))
            texts = (piece for piece in between if any(run.text.strip() for run in piece.runs))
            if all("note" in owner_of[piece.element][1] for piece in texts):
                pairs.append((earlier, listing))
    return pairs


@rule(
    "list-broken",
    "List is split over several tags",
    "minor",
    cite("1.3.1", "7.1", "", "01-006"),
    _RETAG,
    applies=has_role("L"),
    needs_tags=True,
    assisted=True,
)
def list_broken(document: Document) -> Iterator[Fault]:
    """A list that is cut in two, often at the end of a page, is announced with the wrong number of items."""
    lists = _lists(document)
    for earlier, later in _neighbouring_lists(document):
        upper, lower = lists[earlier][-1], lists[later][0]
        if later.attribute("List", "/ContinuedList") is True or abs(_indent(upper, lower) or 0) > 0.9:
            continue
        unmarked = not upper.marker and not lower.marker and abs(upper.lines[0].left - lower.lines[0].left) < 1
        if _is_next(upper, lower) or unmarked:
            turned = upper.lines[-1].main.page is not lower.lines[0].main.page
            yield Fault(f"This L continues the list {'on the page ' if turned else ''}before it.", later)


def _numbering(listing: Element) -> str | None:
    return as_name(listing.attribute("List", "/ListNumbering"))


@rule(
    "list-numbering",
    "List's numbering attribute is missing or wrong",
    "minor",
    cite("", "7.6", "", "16-001 16-002"),
    _SET_NUMBERING,
    applies=has_role("L"),
    needs_tags=True,
    assisted=True,
)
def list_numbering(document: Document) -> Iterator[Fault]:
    """Compares a list's ListNumbering attribute with the numbers or bullets that it shows."""
    unstated, numbered = [], 0
    for listing, items in _lists(document).items():
        markers = [item.marker for item in items if item.marker]
        if len(markers) < len(items):
            continue
        stated = _numbering(listing)
        shown = [kind for kind in NUMBERINGS if all(kind in marker.positions for marker in markers)]
        numbered += bool(shown) and stated in (None, *shown)
        if shown and stated is None:
            unstated.append(Fault("The list is numbered, but has no ListNumbering.", listing, "", condition("16-001")))
        elif shown and stated not in (*shown, "Ordered"):
            message = f"The list is numbered as {shown[-1]}, but its ListNumbering differs."
            yield Fault(message, listing, "wrong", condition("16-002"))
        elif stated in NUMBERINGS and not any(marker.positions for marker in markers):
            message = f"The list has bullets, but its ListNumbering is {stated}."
            yield Fault(message, listing, "wrong", condition("16-002"))
    yield from _habit(unstated, numbered, "{} lists are numbered, but have no ListNumbering.")


@rule(
    "ua2-list",
    "List has no numbering attribute, or text outside LBody",
    "minor",
    cite(ua2="8.2.5.25"),
    _SET_NUMBERING,
    applies=has_role("L", "LI"),
    needs_tags=True,
)
def ua2_list(document: Document) -> Iterator[Fault]:
    """A list with labels has a ListNumbering other than None, and an LI holds no content of its own."""
    for listing in document.with_role("L"):
        labelled = any(part.role == "Lbl" for item in listing.members if item.role == "LI" for part in item.members)
        if labelled and _numbering(listing) in (None, "None"):
            yield Fault("The list has labels, but its ListNumbering is missing or None.", listing)
    for item in document.with_role("LI"):
        if item.has_content:
            yield Fault("The item holds content that is in neither Lbl nor LBody.", item)
