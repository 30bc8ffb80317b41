"""Digests of what a page is drawn from, which do not depend on how the file numbers or compresses it."""

import hashlib
from typing import Any

import pikepdf

from preflight.engines.pdf.objects import Node, Store, is_reference, plain
from preflight.engines.pdf.tokens import Operation, operations

# What no viewer draws, and the entries that only lead to neighbours.
_UNSEEN = frozenset(
    """/StructParent /StructParents /Tabs /TU /Lang /CIDSet /CharSet /Metadata /PieceInfo /Parent /P /Length /Filter
    /DecodeParms /First /Last /Next /Prev /SE /SD /IRT /Popup /Kids /B /Thumb""".split()  # noqa: SIM905
)
_BEHAVIOUR = frozenset({"/A", "/AA", "/Dest"})
_INHERITED = ("/Resources", "/MediaBox", "/CropBox", "/Rotate")
_MAX_DEPTH = 100


class _Digester:
    def __init__(self, store: Store, pages: dict[str, int], ignored: frozenset[str]) -> None:
        self._store = store
        self._ignored = ignored
        # A link's target is a page's place in the document, not its content.
        self._known = {reference: b"page %d" % index for reference, index in pages.items()}

    def of(self, value: Any, depth: int = 0) -> bytes:
        if is_reference(value):
            if value not in self._known:
                self._known[value] = b"loop"
                self._known[value] = self.of(self._store.resolve(value), depth) + self._data(self._store.node(value))
            return self._known[value]
        if depth > _MAX_DEPTH:
            return b"deep"
        if type(value) is dict and value.get("/Type") in ("/StructElem", "/Catalog"):
            return b"tag"  # as the target of a link, whatever the fixes made of it
        if type(value) is dict:
            entries = ((key, self.of(value[key], depth + 1)) for key in sorted(value.keys() - self._ignored))
            parts = [key.encode(errors="replace") + digest for key, digest in entries if digest != b"None"]
        elif type(value) is list:
            parts = [self.of(entry, depth + 1) for entry in value]
        else:
            return repr(value).encode()
        return hashlib.blake2b(b"\0".join(parts), digest_size=16).digest()

    @staticmethod
    def _data(node: Node) -> bytes:
        if not node or not node.is_stream:
            return b""
        stream = node.store.native(node.reference or "")
        # Saving leaves these as they are, and decoding them would be slow.
        if node.values("/Filter") in (["/DCTDecode"], ["/JPXDecode"]) or (
            node.values("/Filter") == ["/FlateDecode"] and node.name("/Subtype") == "Image"
        ):
            data = stream.read_raw_bytes()
        else:
            data = node.data_if_readable() or stream.read_raw_bytes() * bool(node.values("/Filter") != ["/FlateDecode"])
        return hashlib.blake2b(data, digest_size=16).digest()


def _without_marks(content: bytes) -> list[Operation]:
    """Marked content draws nothing. Only that of a layer or of replacement text bears on what is seen or read."""
    kept, open_marks = [], []
    for operands, operator in operations(content):
        # A mark in the middle of a path would take that path's points for its operands.
        if operator in (b"BDC", b"BMC") and operands.lstrip().startswith(b"/"):
            open_marks.append(b"/OC" in operands or b"/ActualText" in operands)
            if not open_marks[-1]:
                continue
        elif not operands.strip() and (not operator or (operator == b"EMC" and not (open_marks and open_marks.pop()))):
            continue
        kept.append((operands.strip(), operator))
    return kept


class Digests:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        store = Store(pdf)
        references = ["{} {} R".format(*page.obj.objgen) for page in pdf.pages]
        places = {reference: index for index, reference in enumerate(references)}
        self._pages = list(map(store.node, references))
        self._catalog = store.node(plain(pdf.trailer)).node("/Root")
        self._drawn = _Digester(store, places, _UNSEEN | _BEHAVIOUR)

    def _drawing(self, index: int) -> list[bytes]:
        page, digest = self._pages[index], self._drawn.of
        own = {key: value for key, value in page.raw.items() if key not in ("/Annots", "/Contents")}
        own |= {key: page.holder_of(key).raw.get(key) for key in _INHERITED}
        # A link's description is never drawn.
        annotations = [
            a.raw | {"/Contents": None} if a.name("/Subtype") == "Link" else a.raw for a in page.nodes("/Annots")
        ]
        return [digest(own), digest(annotations), digest(self._catalog.raw.get("/OCProperties"))]

    def draws_as(self, other: "Digests", index: int) -> bool:
        if self._drawing(index) != other._drawing(index):
            return False
        own, others = (
            b"\n".join(stream.data_if_readable() for stream in each._pages[index].nodes("/Contents"))
            for each in (self, other)
        )
        return own == others or _without_marks(own) == _without_marks(others)
