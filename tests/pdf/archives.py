"""Makes PDF/A files that have barriers, for the tests and for veraPDF."""

import io
from importlib.resources import files

import pikepdf
from pikepdf import Dictionary, Name
from PIL import Image

from tests.pdf.builder import ARTIFACT, LEFT, PROSE, Draft

_SRGB = (files("pikepdf") / "pdfa/data/sRGB.icc").read_bytes()
# Checkers read only a profile's header, so this one is sRGB under the header of a printer.
_PROFILES = {3: _SRGB, 4: _SRGB[:12] + b"prtrCMYK" + _SRGB[20:]}


def as_pdfa(data, flavour, components=3):
    """The file with the claim, as in "2b", and no title. It conforms if its content does."""
    part, level = flavour[0], flavour[1:].upper()
    claim = f"<pdfaid:part>{part}</pdfaid:part>" + "<pdfaid:rev>2020</pdfaid:rev>" * (part == "4")
    claim += f"<pdfaid:conformance>{level}</pdfaid:conformance>" * bool(level)
    packet = f"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
        xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/">{claim}</rdf:Description></rdf:RDF>
        </x:xmpmeta><?xpacket end="w"?>"""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        pdf.Root.Metadata = pdf.make_stream(packet.encode(), Type=Name.Metadata, Subtype=Name.XML)
        profile = pdf.make_stream(_PROFILES[components], N=components)
        intent = Dictionary(Type=Name.OutputIntent, S=Name.GTS_PDFA1, OutputConditionIdentifier="Custom")
        intent.DestOutputProfile = profile
        pdf.Root.OutputIntents = [intent]
        if "/Info" in pdf.trailer:
            del pdf.trailer["/Info"]
        pdf.save(
            saved := io.BytesIO(),
            force_version={"1": "1.4", "4": "2.0"}.get(part, "1.7"),
            object_stream_mode=pikepdf.ObjectStreamMode.disable,
            fix_metadata_version=False,
            static_id=True,
        )
    return saved.getvalue()


def _saved(draft, tagged):
    if not tagged:
        del draft.catalog.StructTreeRoot, draft.catalog.MarkInfo
    return draft.save()


def notice(*, tagged):
    """With a figure, a table, a link and a comment, and none of what they need."""
    draft = Draft()
    draft.heading("Late opening")
    draft.block("P", *PROSE)
    draft.block("P", "Children must come with an adult.", colour="0.7 0.7 0.7")
    draft.table([("Day", "Opens"), ("Monday", "9"), ("Thursday", "9")], headers=False)
    draft.image(draft.tag("Figure"), Image.effect_mandelbrot((40, 40), (-2, -1, 1, 1), 20), 80, 60)
    draft.link("Opening hours", Contents=None)
    draft.y -= 30
    appearance = Dictionary(N=draft.form(""))
    draft.annotate("Square", None, Contents="Check the date", AP=appearance)
    del draft.catalog.Lang, draft.catalog.ViewerPreferences
    return _saved(draft, tagged)


def in_inks(*, tagged):
    """Pale text in CMYK, on the page and in a form XObject."""
    draft = Draft()
    for y, ink in ((700, "0 0 0 1"), (680, "0.5 0 0 0")):
        draft.draw(draft.tag("P"), f"BT {ink} k /Regular 11 Tf {LEFT} {y} Td ({PROSE[0]}) Tj ET")
    form = draft.form(f"BT 0 0 0 0.3 k /Regular 11 Tf {LEFT} 660 Td ({PROSE[1]}) Tj ET")
    form.Resources = Dictionary(Font=draft.resources.Font)
    draft.resources.XObject.Note = form
    draft.draw(draft.tag("P"), "/Note Do")
    draft.draw(ARTIFACT, "0 0 0 1 k 72 640 400 1 re f")
    return _saved(draft, tagged)


def with_many_links(count):
    """Once tagged, each link has an entry in the parent tree, and each paragraph one in the document's tag."""
    draft = Draft()
    for number in range(count):
        if draft.y < 90:
            draft.new_page()
        draft.text(None, f"The minutes of meeting {number} were agreed.", size=6)
        if number % 2:
            action = Dictionary(S=Name.URI, URI=f"https://www.example.org/{number}")
            draft.annotate("Link", None, Rect=[LEFT, draft.y - 2, LEFT + 36, draft.y + 6], A=action, Border=[0, 0, 0])
        draft.y -= 20
    return _saved(draft, tagged=False)
