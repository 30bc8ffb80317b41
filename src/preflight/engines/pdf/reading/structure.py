"""Reads the tag tree, without recursion: real trees nest thousands deep, and damaged ones loop."""

from collections.abc import Iterator
from typing import Any

from preflight.engines.pdf.model import Element, Piece, Structure
from preflight.engines.pdf.objects import Node, is_reference
from preflight.engines.pdf.roles import Role, resolve_role


def read_structure(catalog: Node) -> Structure:
    structure = Structure(catalog.node("/StructTreeRoot"))
    if structure.root:
        structure.parent_tree = dict(structure.root.node("/ParentTree").tree_entries("/Nums"))
        _TreeReader(structure).read()
    return structure


class _TreeReader:
    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        self.store = structure.root.store
        self.roles: dict[object, Role] = {}
        self.seen_arrays: set[str] = set()

    def read(self) -> None:
        structure, load = self.structure, self.store.load
        stack: list[tuple[Element | None, Iterator[Any]]] = [(None, iter([structure.root.raw.get("/K")]))]
        while stack:
            parent, kids = stack[-1]
            for kid in kids:
                reference = None
                if type(kid) is str and is_reference(kid):
                    if kid in structure.by_reference:
                        structure.repeated.append(structure.by_reference[kid])
                        continue
                    reference, kid = kid, load(kid)
                if type(kid) is int:
                    if parent:
                        self._claim(parent, parent.page_reference, kid)
                elif type(kid) is dict:
                    node = Node(kid, self.store, reference)
                    if "/S" in kid:
                        element = self._element(node, parent)
                        own = kid.pop("/K", None)
                        if type(own) is list and len(own) == 1 and type(own[0]) is int:
                            own = own[0]
                        if type(own) is int:  # Most tags are such leaves, and need no turn on the stack.
                            self._claim(element, element.page_reference, own)
                            element.end_piece = len(structure.pieces)
                            continue
                        stack.append((element, iter(own if type(own) is list else (own,))))
                        break
                    if parent:
                        self._claim_by_dictionary(parent, node)
                elif type(kid) is list and reference not in self.seen_arrays:
                    if reference:
                        self.seen_arrays.add(reference)
                    stack.append((parent, iter(kid)))
                    break
            else:
                stack.pop()
                if parent:
                    parent.end_piece = len(structure.pieces)

    def _element(self, node: Node, parent: Element | None) -> Element:
        structure, raw = self.structure, node.raw
        name = raw["/S"]
        key = name if type(name) is str and "/NS" not in raw else (node.name("/S"), node.node("/NS").key)
        mapping = self.roles.get(key)
        if mapping is None:
            mapping = self.roles[key] = resolve_role(structure.root, node.name("/S") or "", node.node("/NS"))
            structure.mappings.append(mapping)
        language = node.text("/Lang") if "/Lang" in raw else None
        replaced = "/ActualText" in raw or ("/Alt" in raw and bool(node.text("/Alt")))
        page = raw.get("/Pg")
        if type(page) is not str:
            page = parent.page_reference if parent else None
        if parent:
            language, replaced = language or parent.language, replaced or parent.replaced
        element = Element(node, mapping, mapping.standard, parent, language, replaced, page, len(structure.pieces))
        (parent.children if parent else structure.top).append(element)
        structure.elements.append(element)
        structure.by_role[element.role].append(element)
        if node.reference:
            structure.by_reference[node.reference] = element
        return element

    def _claim(self, element: Element, owner: str | None, mcid: int) -> None:
        piece = Piece(element, mcid)
        element.has_content = True
        self.structure.pieces.append(piece)
        if (first := self.structure.claims.setdefault((owner, mcid), piece)) is not piece and owner:
            self.structure.shared.append((first, piece))

    def _claim_by_dictionary(self, element: Element, node: Node) -> None:
        if "/MCID" in node:
            owner = node.raw.get("/Stm") or node.raw.get("/Pg")
            self._claim(element, owner if type(owner) is str else element.page_reference, node.integer("/MCID", -1))
        elif (target := node.node("/Obj")).reference:
            piece = Piece(element, -1)
            element.objects.append(target)
            self.structure.pieces.append(piece)
            self.structure.object_claims.setdefault(target.reference, piece)
