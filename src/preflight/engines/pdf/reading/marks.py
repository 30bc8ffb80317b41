"""Follows marked content, and ties it to the tags that claim it."""

import re
from typing import Any

import pikepdf

from preflight.engines.pdf.model import Document, Mark, Page, Piece
from preflight.engines.pdf.objects import Node, plain
from preflight.engines.pdf.tokens import names

_MCID = re.compile(rb"/MCID\s+(\d{1,9})")
_STRINGS = frozenset({"/Lang", "/Alt", "/ActualText", "/E"})


class Owner:
    """The page or form XObject whose marked-content ids are being read."""

    __slots__ = ("key", "parents", "reference", "seen")

    def __init__(self, document: Document, node: Node) -> None:
        self.reference = node.reference
        self.key = node.integer("/StructParents", -1)
        parents = node.store.resolve(document.structure.parent_tree.get(self.key))
        self.parents: list[Any] = parents if type(parents) is list else []
        self.seen: set[tuple[int, int]] = set()  # each id, with its stream


class MarkReader:
    def __init__(self, document: Document) -> None:
        self.structure = document.structure
        self.store = document.catalog.store
        self._parsed: dict[bytes, tuple[str, Node, str | None]] = {}
        self._pieces_by_element: dict[tuple[str | None, int], Piece] | None = None
        self._holders = self._holders_of_keys(document)
        self._rooted = {self.structure.root.key: True}
        layers = document.catalog.node("/OCProperties")
        default = layers.node("/D")
        off = layers.nodes("/OCGs") if default.name("/BaseState") == "OFF" else default.nodes("/OFF")
        self._hidden_layers = {layer.key for layer in off} - {layer.key for layer in default.nodes("/ON")}

    def _holders_of_keys(self, document: Document) -> dict[int, set[str | None]]:
        """By key of the parent tree, the pages whose tags its entry lists.

        A page that was merged in from another file brings its key along, and that may be a key of this file too.
        """
        claims, holders = self.structure.claims, dict[int, set[str | None]]()
        owners = [
            Owner(document, self.store.node("{} {} R".format(*page.obj.objgen)))
            for page in (self.store.pdf.pages if self.structure.parent_tree else ())
        ]
        for owner in owners:
            listed = ((claims.get((owner.reference, mcid)), parent) for mcid, parent in enumerate(owner.parents))
            if any(piece and piece.element.node.reference == parent for piece, parent in listed):
                holders.setdefault(owner.key, set()).add(owner.reference)
        for owner in owners:
            holders.setdefault(owner.key, {owner.reference})
        return holders

    def is_hidden(self, layer: Node) -> bool:
        groups = layer.nodes("/OCGs") or [layer]
        return all(group.key in self._hidden_layers for group in groups)

    def enter(
        self, operands: bytes, outer: Mark, owner: Owner, resources: Node, page: Page, stream: int
    ) -> tuple[Mark, str | None, bool]:
        """The mark of a new sequence, its replacement text, and whether it has an id.

        `stream` tells one execution of a content stream from the others on the page.
        """
        mcid = -1
        if len(parts := _MCID.split(operands, 1)) > 1:
            mcid, operands = int(parts[1]), parts[0] + parts[2]
        parsed = self._parsed.get(operands)
        if parsed is None:
            parsed = self._parsed[operands] = self._parse(operands)
        tag, properties, resource = parsed
        if resource:
            properties = resources.node("/Properties").node(resource)
            mcid = properties.integer("/MCID", -1)
        mark = Mark(
            outer.piece,
            outer.registered,
            outer.artifact,
            outer.pagination,
            outer.language,
            outer.replaced,
            outer.hidden,
            mcid,
        )
        if mcid >= 0:
            self._attach(mark, owner, mcid, page)
            if mark.piece and (mcid, stream) in owner.seen:
                page.repeated_marks.append(mark)
            owner.seen.add((mcid, stream))
        if tag == "/Artifact":
            mark.artifact = True
            mark.pagination |= properties.name("/Type") == "Pagination"
            if mark.registered:
                page.mixed_marks.append((mark, True))
        elif outer.artifact and mark.registered and not outer.registered:
            page.mixed_marks.append((mark, False))
        elif tag == "/OC" and self._hidden_layers:
            mark.hidden |= self.is_hidden(properties)
        if _STRINGS.isdisjoint(properties.raw):
            return mark, None, mcid >= 0
        mark.language = properties.text("/Lang") or mark.language
        mark.replaced |= "/ActualText" in properties.raw or "/Alt" in properties.raw
        page.properties.append((tag, properties, mark))
        return mark, properties.text("/ActualText"), mcid >= 0

    def enter_object(self, node: Node, outer: Mark) -> Mark:
        """The mark of an XObject, which a tag may claim whole or a layer may hide."""
        if "/StructParent" not in node and "/OC" not in node:
            return outer
        piece = self.structure.object_claims.get(node.reference or "")
        return Mark(
            piece or outer.piece,
            outer.registered or node.integer("/StructParent", -1) in self.structure.parent_tree,
            outer.artifact,
            outer.pagination,
            outer.language,
            outer.replaced,
            outer.hidden or ("/OC" in node and self.is_hidden(node.node("/OC"))),
        )

    def _parse(self, operands: bytes) -> tuple[str, Node, str | None]:
        head, bracket, rest = operands.partition(b"<<")
        tag, *resource = names(head) or [""]
        if not bracket:
            return tag, self.store.empty, resource[0] if resource else None
        try:
            properties = pikepdf.Object.parse((bracket + rest).strip())
        except (pikepdf.PdfError, RuntimeError, ValueError):  # qpdf raises each of these for bad syntax.
            return tag, self.store.empty, None
        return tag, self.store.node(plain(properties)), None

    def _attach(self, mark: Mark, owner: Owner, mcid: int, page: Page) -> None:
        parent = owner.parents[mcid] if mcid < len(owner.parents) else None
        if (holders := self._holders.get(owner.key)) and page.node.reference not in holders:
            parent = None
        piece = self.structure.claims.get((owner.reference, mcid))
        if piece is None and type(parent) is str:
            # The tag names no page or the wrong one; viewers then go by the parent tree.
            if self._pieces_by_element is None:
                self._pieces_by_element = {(p.element.node.reference, p.mcid): p for p in self.structure.pieces}
            piece = self._pieces_by_element.get((parent, mcid))
        if piece:
            mark.piece = piece
        if parent is not None and (piece or self._leads_to_root(parent)):
            mark.registered = True

    def _leads_to_root(self, tag: Any) -> bool:
        """Editors delete a tag and leave its entry in the parent tree. Such an entry tags nothing."""
        node, trail = self.store.node(tag), []
        while node and node.key not in self._rooted and node.key not in self.structure.by_reference:
            self._rooted[node.key] = False
            trail.append(node.key)
            node = node.node("/P")
        rooted = bool(node) and self._rooted.get(node.key, True)
        self._rooted.update(dict.fromkeys(trail, rooted))
        return rooted
