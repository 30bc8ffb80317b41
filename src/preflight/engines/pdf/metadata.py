"""Reads the XMP packet."""

import re
from dataclasses import dataclass, field

from lxml import etree

from preflight.engines.pdf.objects import Node

_PDFUA = "{http://www.aiim.org/pdfua/ns/id/}"
_TITLE = "{http://purl.org/dc/elements/1.1/}title"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


@dataclass(slots=True)
class Metadata:
    present: bool = False
    well_typed: bool = False
    title: str | None = None
    identification: dict[str, str] = field(default_factory=dict)  # the PDF/UA schema's properties
    wrong_prefixes: set[str] = field(default_factory=set)  # those of them not written as pdfuaid:
    has_text_without_language: bool = False


def parse_xml(data: bytes) -> etree._Element | None:
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, huge_tree=True)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        return None


def read_metadata(catalog: Node) -> Metadata:
    stream = catalog.node("/Metadata")
    metadata = Metadata(stream.is_stream, stream.name("/Type") == "Metadata" and stream.name("/Subtype") == "XML")
    data = stream.data_if_readable()
    root = parse_xml(data.lstrip()) if data else None
    if root is None:
        return metadata
    for description in root.iter(f"{_RDF}Description"):
        for key, value in description.attrib.items():
            name = str(key).removeprefix(_PDFUA)
            if name != key:
                metadata.identification[name] = str(value).strip()
                # lxml does not keep an attribute's prefix.
                if not re.search(rb"\spdfuaid:" + re.escape(name.encode()), data.replace(b"\0", b"")):
                    metadata.wrong_prefixes.add(name)
            elif key == _TITLE:
                metadata.title = str(value)
    for element in root.iter(f"{_PDFUA}*"):
        name = element.tag.removeprefix(_PDFUA)
        metadata.identification[name] = (element.text or "").strip()
        if element.prefix != "pdfuaid":
            metadata.wrong_prefixes.add(name)
    for element in root.iter(_TITLE):
        texts = (str(text).strip() for text in element.itertext())
        metadata.title = metadata.title or next(filter(None, texts), "")
    for alternatives in root.iter(f"{_RDF}Alt"):
        if [item.get(_LANG) for item in alternatives.iter(f"{_RDF}li")] == ["x-default"]:
            metadata.has_text_without_language = True
    return metadata
