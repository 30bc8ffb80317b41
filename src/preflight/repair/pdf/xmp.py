"""Edits the XMP packet, and keeps what it already holds."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import pikepdf
from lxml import etree
from pikepdf import Name

from preflight.engines.pdf.metadata import parse_xml

PDFUA = "http://www.aiim.org/pdfua/ns/id/"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_DC = "http://purl.org/dc/elements/1.1/"
_EXTENSION = "http://www.aiim.org/pdfa/ns/extension/"
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_PDFA_PART = re.compile(rb"pdfaid:part\s*(?:=\s*[\"']|[^<>]*>)\s*(\d)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# PDF/A allows a property from outside its own list only with such a description of it.
_PDFUA_SCHEMA = f"""<rdf:li xmlns:rdf="{_RDF}" xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#"
 xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#" rdf:parseType="Resource">
<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>
<pdfaSchema:namespaceURI>{PDFUA}</pdfaSchema:namespaceURI><pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource"><pdfaProperty:name>part</pdfaProperty:name>
<pdfaProperty:valueType>Integer</pdfaProperty:valueType><pdfaProperty:category>internal</pdfaProperty:category>
<pdfaProperty:description>The part of ISO 14289 that the file follows</pdfaProperty:description>
</rdf:li></rdf:Seq></pdfaSchema:property></rdf:li>"""


def _packet(pdf: pikepdf.Pdf) -> bytes:
    stream = pdf.Root.get("/Metadata")
    try:
        return stream.read_bytes() if isinstance(stream, pikepdf.Stream) else b""
    except (pikepdf.PdfError, RuntimeError, ValueError):
        return b""


def pdfa_part(pdf: pikepdf.Pdf) -> str | None:
    claim = _PDFA_PART.search(_packet(pdf))
    return claim[1].decode() if claim else None


def _rdf_of(pdf: pikepdf.Pdf) -> etree._Element | None:
    root = parse_xml(data) if (data := _packet(pdf).lstrip()) else None
    return None if root is None else next(root.iter(f"{{{_RDF}}}RDF"), None)


def _start_packet(pdf: pikepdf.Pdf) -> None:
    """A new packet says what the Info dictionary does, but for the title, which may be a file's name."""
    if "/Metadata" in pdf.Root:
        del pdf.Root["/Metadata"]
    with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as packet:
        if isinstance(info := pdf.trailer.get("/Info"), pikepdf.Dictionary):
            texts = {key: text for key, text in info.items() if isinstance(text, pikepdf.String) and key != "/Title"}
            with warnings.catch_warnings(action="ignore"):  # of entries that XMP has no name for, which stay in Info
                packet.load_from_docinfo(pikepdf.Dictionary(texts))


@contextmanager
def _editing(pdf: pikepdf.Pdf) -> Iterator[etree._Element]:
    """pikepdf's own editor would drop a title's translations, and cannot choose a prefix or describe a schema."""
    if (rdf := _rdf_of(pdf)) is None:
        _start_packet(pdf)
        rdf = _rdf_of(pdf)
    assert rdf is not None
    yield rdf
    body = etree.tostring(rdf.getroottree().getroot(), encoding="utf-8", xml_declaration=False)
    packet = b'<?xpacket begin="\xef\xbb\xbf" id="W5M0MpCehiHzreSzNTczkc9d"?>\n%b\n<?xpacket end="w"?>' % body
    pdf.Root.Metadata = pdf.make_stream(packet, Type=Name.Metadata, Subtype=Name.XML)


def _add_property(rdf: etree._Element, prefix: str, namespace: str, name: str) -> etree._Element:
    about = next((each.get(f"{{{_RDF}}}about", "") for each in rdf.iter(f"{{{_RDF}}}Description")), "")
    description = etree.SubElement(rdf, f"{{{_RDF}}}Description", {f"{{{_RDF}}}about": about}, {prefix: namespace})
    return etree.SubElement(description, f"{{{namespace}}}{name}")


def _remove_properties(rdf: etree._Element, start: str) -> None:
    for description in rdf.findall(f"{{{_RDF}}}Description"):
        for key in [key for key in description.attrib if str(key).startswith(start)]:
            del description.attrib[key]
        for child in [child for child in description if str(child.tag).startswith(start)]:
            description.remove(child)
        if not len(description) and len(description.attrib) <= 1:
            rdf.remove(description)


def write_packet(pdf: pikepdf.Pdf, title: str | None) -> None:
    """Leaves a well-formed packet. Without a title, the one that it holds stays."""
    with _editing(pdf) as rdf:
        if title is None:
            return
        items = rdf.findall(f"*/{{{_DC}}}title/*/{{{_RDF}}}li")
        default = next((item.text for item in items if item.get(_LANG) == "x-default"), None)
        translations = [item for item in items if item.get(_LANG) and (item.text or default) != default]
        _remove_properties(rdf, f"{{{_DC}}}title")
        choices = etree.SubElement(_add_property(rdf, "dc", _DC, "title"), f"{{{_RDF}}}Alt")
        etree.SubElement(choices, f"{{{_RDF}}}li", {_LANG: "x-default"}).text = _NOT_XML.sub("", title)
        choices.extend(translations)


def write_title(pdf: pikepdf.Pdf, title: str) -> None:
    """PDF/A-1 wants the same one in the Info dictionary, and PDF/A-4 none there."""
    info = pdf.trailer.get("/Info")
    if pdfa_part(pdf) != "4" or (isinstance(info, pikepdf.Dictionary) and "/Title" in info):
        if not isinstance(info, pikepdf.Dictionary):
            pdf.trailer.Info = pdf.make_indirect(pikepdf.Dictionary())
        pdf.trailer.Info.Title = _NOT_XML.sub("", title)
    write_packet(pdf, title)


def claim_pdfua(pdf: pikepdf.Pdf) -> None:
    needs_schema = pdfa_part(pdf) in ("1", "2", "3")
    with _editing(pdf) as rdf:
        _remove_properties(rdf, f"{{{PDFUA}}}")
        _add_property(rdf, "pdfuaid", PDFUA, "part").text = "1"
        if needs_schema and PDFUA not in "".join(map(str, rdf.itertext())):
            schemas = rdf.find(f"*/{{{_EXTENSION}}}schemas/{{{_RDF}}}Bag")
            if schemas is None:
                holder = _add_property(rdf, "pdfaExtension", _EXTENSION, "schemas")
                schemas = etree.SubElement(holder, f"{{{_RDF}}}Bag")
            schemas.append(etree.fromstring(_PDFUA_SCHEMA))


def withdraw_pdfua(pdf: pikepdf.Pdf) -> None:
    with _editing(pdf) as rdf:
        _remove_properties(rdf, f"{{{PDFUA}}}")
