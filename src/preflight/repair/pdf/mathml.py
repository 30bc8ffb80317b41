"""Keeps a formula's MathML with its tag, where screen readers look for it."""

import pikepdf
from pikepdf import Array, Dictionary, Name, String

from preflight.engines.pdf.model import Element
from preflight.engines.pdf.objects import as_text
from preflight.repair.pdf.tree import Tag
from preflight.repair.pdf.xmp import pdfa_part

_MEDIA_TYPE = "application/mathml+xml"
_MAX_STRING = 16_000  # PDF/A limits a string's length


def attach_mathml(pdf: pikepdf.Pdf, tag: Tag, mathml: str) -> None:
    """As an associated file. Most of PDF/A forbids those, so there it is the attribute that Word writes."""
    if pdfa_part(pdf) not in (None, "3"):
        if len(mathml) < _MAX_STRING:
            tag.set_attribute("MSFT_Office", "/MSFT_MathML", String(mathml))
        return
    data = mathml.encode()
    stream = pdf.make_stream(data, Type=Name.EmbeddedFile, Subtype=Name(f"/{_MEDIA_TYPE}"))
    file = Dictionary(
        Type=Name.Filespec,
        F="formula.mml",
        UF="formula.mml",
        Desc="The formula in MathML",
        AFRelationship=Name.Supplement,
        EF=Dictionary(F=stream, UF=stream),
    )
    tag.set("/AF", Array([pdf.make_indirect(file)]))


def mathml_of(element: Element) -> bytes | None:
    streams = (file.node("/EF").node("/F") for file in element.node.nodes("/AF"))
    if stream := next((each for each in streams if each.name("/Subtype") == _MEDIA_TYPE), None):
        return stream.data_if_readable()
    return (as_text(element.attribute("MSFT_Office", "/MSFT_MathML")) or "").encode() or None
