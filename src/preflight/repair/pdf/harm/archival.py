"""The demands of PDF/A (ISO 19005, parts 1 to 4) that an edit of tags, text or metadata can break."""

from collections.abc import Iterator
from typing import Any

import pikepdf

from preflight.engines.pdf.objects import Node, Store, as_text, plain
from preflight.engines.pdf.tokens import operations
from preflight.repair.contract import Harm
from preflight.repair.pdf.harm.losses import properties_of

_CLAIM = "{http://www.aiim.org/pdfa/ns/id/}"
_TITLE = "{http://purl.org/dc/elements/1.1/}title"
_MAX_ARRAY, _MAX_DICTIONARY = 8191, 4095
_MAX_STRING = {"1": 65535, "2": 32767, "3": 32767}
# The number of components that the output intent needs for each operator's colours. Grey goes with any.
_DEVICE_COLOURS = {b"rg": (3,), b"RG": (3,), b"k": (4,), b"K": (4,), b"g": (1, 3, 4), b"G": (1, 3, 4)}
# PDF/A-1 rests on PDF 1.4, which has none of these.
_LATER_TAGS = frozenset({"Annot", "THead", "TBody", "TFoot", "Ruby", "RB", "RT", "RP", "Warichu", "WT", "WP"})
_METADATA = ("pdf.title", "pdf.metadata")
_TAGGING = ("pdf.annotation-tag", "pdf.table-structure", "pdf.untagged-text")


def _values(top: Any) -> Iterator[Any]:
    pending = [top]
    while pending:
        yield (value := pending.pop())
        pending += value.values() if type(value) is dict else value if type(value) is list else ()


def _over_limits(value: Any, part: str) -> bool:
    if type(value) is str and len(value) > _MAX_STRING["2"] // 2 and (text := as_text(value)):
        return len(bytes(pikepdf.String(text))) > _MAX_STRING.get(part, len(text) * 4)
    most = _MAX_ARRAY if type(value) is list else _MAX_DICTIONARY
    return part == "1" and type(value) in (list, dict) and len(value) > most


def _foreign_colours(node: Node, components: int) -> set[str]:
    streams = node.nodes("/Contents") if node.name("/Type") == "Page" else [node] * (node.name("/Subtype") == "Form")
    used = {operator for stream in streams for _, operator in operations(stream.data_if_readable())}
    return {each.decode().lower() for each in used & _DEVICE_COLOURS.keys() if components not in _DEVICE_COLOURS[each]}


def _breaches(pdf: pikepdf.Pdf, part: str, level: str) -> Iterator[tuple[str, Harm]]:
    """Each with what tells it from others of its kind."""

    def breach(what: str, suspects: tuple[str, ...] = (), which: str = "") -> tuple[str, Harm]:
        return which, Harm(f"it would break PDF/A-{part}, with {what}", suspects)

    store = Store(pdf)
    trailer = store.node(plain(pdf.trailer))
    catalog, info = trailer.node("/Root"), trailer.node("/Info")
    if part == "4" and info and (info.raw.keys() != {"/ModDate"} or "/PieceInfo" not in catalog):
        yield breach("properties outside its XMP metadata", _METADATA)
    if part == "1" and (title := (info.text("/Title") or "").strip()) and (_TITLE, title) not in properties_of(catalog):
        yield breach("two titles that differ", _METADATA)
    profiles = (intent.node("/DestOutputProfile") for intent in catalog.nodes("/OutputIntents"))
    components = next((profile.integer("/N") for profile in profiles if profile), 0)
    mapped = catalog.node("/StructTreeRoot").node("/RoleMap")
    for item in pdf.objects:
        if not isinstance(item, pikepdf.Object) or not item.is_indirect:
            continue
        reference = "{} {} R".format(*item.objgen)
        raw = store.load(reference)
        if any(_over_limits(value, part) for value in _values(raw)):
            yield breach("a list or a text that is too long", _TAGGING)
        if type(raw) is not dict:
            continue
        node = Node(raw, store, reference)
        if part == "1" and node.name("/Type") in ("ObjStm", "XRef"):
            yield breach("compressed objects")
        if part + level == "1A" and (tag := node.name("/S")) in _LATER_TAGS and f"/{tag}" not in mapped:
            yield breach(f"the tag {tag}", _TAGGING)
        for operator in _foreign_colours(node, components):
            yield breach("colours that its output intent does not cover", ("pdf.contrast",), operator)


def broken_claim(source: pikepdf.Pdf, fixed: pikepdf.Pdf) -> list[Harm]:
    """What the copy breaks and its source does not."""
    held = dict(properties_of(Store(source).node(plain(source.trailer)).node("/Root")))
    part, level = held.get(f"{_CLAIM}part"), held.get(f"{_CLAIM}conformance", "")
    if not part or not (found := dict.fromkeys(_breaches(fixed, part, level))):
        return []
    earlier = set(_breaches(source, part, level))
    return list(dict.fromkeys(harm for which, harm in found if (which, harm) not in earlier))
