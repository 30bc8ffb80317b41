"""Finds what a source holds and its fixed copy does not.

It follows every entry of the source, whether or not a fix knows of it. A copy may add entries, but may replace one only
where it reports a change that calls for that.
"""

from collections.abc import Iterator
from typing import Any

import pikepdf

from preflight.engines.pdf.metadata import parse_xml
from preflight.engines.pdf.objects import Node, Store, as_text, is_reference, plain

# The tags are judged by the rescan, what is drawn by the pictures of the pages, and the rest says how data is stored.
_JUDGED_ELSEWHERE = frozenset(
    """/StructTreeRoot /StructParent /StructParents /SE /SD /Resources /DR /Pages /Metadata /Extensions /Preflight
    /Perms /Length /Filter /DecodeParms /DL""".split()  # noqa: SIM905
)
# By entry, how the rules start whose changes may replace it.
_REPLACED_BY = {
    "/TU": ("pdf.field-label",),
    "/Contents": ("pdf.link-description", "pdf.link-text"),
    "/Alt": ("pdf.media-clip",),
    "/Lang": ("pdf.language", "pdf.string-language"),
    **dict.fromkeys(("/Last", "/Count"), ("pdf.bookmarks",)),
    "/Tabs": ("pdf.tab-order",),
    "/AS": ("pdf.layers",),
    "/Marked": ("pdf.marked",),
    "/Suspects": ("pdf.suspects",),
    "/DisplayDocTitle": ("pdf.display-title",),
}
_AREAS = {
    "/Annots": "links and annotations",
    "/AcroForm": "form fields",
    "/Outlines": "bookmarks",
    "/Dests": "destinations",
    "/EmbeddedFiles": "attachments",
    "/AF": "attachments",
}
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_TITLE = "{http://purl.org/dc/elements/1.1/}title"
_PDFUA = "{http://www.aiim.org/pdfua/ns/id/}"


def properties_of(catalog: Node) -> set[tuple[str, str]]:
    """Each property of the XMP packet, with each of its values."""
    data = catalog.node("/Metadata").data_if_readable().lstrip()
    root, found = parse_xml(data) if data else None, set[tuple[str, str]]()
    for description in () if root is None else root.iterfind(f".//{_RDF}RDF/{_RDF}Description"):
        found |= {(str(key), str(value)) for key, value in description.attrib.items() if not str(key).startswith(_RDF)}
        found |= {(str(each.tag), str(text).strip()) for each in description for text in each.itertext()}
    return {(name, value) for name, value in found if value}


class _Walk:
    def __init__(self, source: pikepdf.Pdf, fixed: pikepdf.Pdf, changed: set[str]) -> None:
        self.old, self.new = Store(source), Store(fixed)
        references = (["{} {} R".format(*page.obj.objgen) for page in pdf.pages] for pdf in (source, fixed))
        self.pages = dict(zip(*references, strict=True))
        self.skipped = _JUDGED_ELSEWHERE | {
            key for key, rules in _REPLACED_BY.items() if any(rule_id.startswith(rules) for rule_id in changed)
        }
        self._skipped_elsewhere = self.skipped - {"/Contents"}
        self._seen: set[tuple[str, str]] = set()

    def entries(self, old: Node, new: Node, area: str, *ignored: str) -> Iterator[str]:
        """The areas in which something is lost."""
        pending = self._pairs({key: old.raw[key] for key in old.raw if key not in ignored}, new.raw, area)
        while pending:
            first, second, area = pending.pop()
            if is_reference(first):
                if first in self.pages:
                    yield from [area] * (second != self.pages[first])
                    continue
                if (pair := (first, str(second))) in self._seen:
                    continue
                self._seen.add(pair)
                if not _same_data(self.old.node(first), self.new.node(second)):
                    yield area
            first, second = self.old.resolve(first), self.new.resolve(second)
            if type(first) is dict and type(second) is dict:
                if first.get("/Type") not in ("/StructElem", "/Catalog") and not ("/S" in first and "/K" in first):
                    pending += self._pairs(first, second, area)
            elif type(first) is list and type(second) is list and len(first) == len(second):
                pending += [(*each, area) for each in zip(first, second, strict=True)]
            elif first != second and not _is_blank(first):
                yield area

    def _pairs(self, first: dict[str, Any], second: dict[str, Any], area: str) -> list[tuple[Any, Any, str]]:
        # A link's Contents describe it. Those of any other annotation are what somebody wrote.
        skipped = self.skipped if first.get("/Subtype") == "/Link" else self._skipped_elsewhere
        return [(first[key], second.get(key), _AREAS.get(key, area)) for key in first if key not in skipped]


def _is_blank(value: Any) -> bool:
    return value is None or ((text := as_text(value)) is not None and not text.strip("\0\ufeff \t\r\n"))


def _same_data(old: Node, new: Node) -> bool:
    if not old or "/Length" not in old or not old.is_stream:
        return True
    if not new.is_stream:
        return False
    first, second = (node.store.native(node.reference or "").read_raw_bytes() for node in (old, new))
    # Saving mends or compresses a stream, and may empty one that cannot be read.
    return bool(first == second) or old.data_if_readable() == new.data_if_readable()


def losses(source: pikepdf.Pdf, fixed: pikepdf.Pdf, changed: set[str]) -> list[str]:
    """The kinds of thing that differ, as in "bookmarks". The files have the same number of pages."""
    walk = _Walk(source, fixed, changed)
    old, new = walk.old.node(plain(source.trailer)), walk.new.node(plain(fixed.trailer))
    catalogs = old.node("/Root"), new.node("/Root")
    found: list[str] = []
    for before, after in walk.pages.items():
        found += walk.entries(walk.old.node(before), walk.new.node(after), "pages' settings", "/Parent", "/Contents")
    # An entry of the wrong type, or with nothing in it, does nothing in a viewer.
    idle = [key for key in ("/MarkInfo", "/ViewerPreferences", "/PieceInfo") if not catalogs[0].node(key)]
    idle += ["/Outlines"] * (not catalogs[0].node("/Outlines").node("/First"))
    found += walk.entries(*catalogs, "settings", *idle)
    retitled = any(rule_id.startswith(("pdf.title", "pdf.metadata")) for rule_id in changed)
    found += walk.entries(old.node("/Info"), new.node("/Info"), "properties", *["/Title"] * retitled)
    replaced = (_TITLE,) * retitled + (_PDFUA,) * ("pdf.ua1-identifier" in changed)
    if any(not name.startswith(replaced) for name, _ in properties_of(catalogs[0]) - properties_of(catalogs[1])):
        found.append("properties")
    return list(dict.fromkeys(found))
