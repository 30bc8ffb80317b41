"""Writes faulty.pdf and mended.pdf beside this script: one city notice, with and without its faults.

Run it as `python examples/make_pdf.py`. It embeds Liberation Sans (SIL Open Font License), which Debian
packages as fonts-liberation.
"""

import io
from pathlib import Path

import pikepdf
from fontTools import subset
from fontTools.ttLib import TTFont
from pikepdf import Array, Dictionary, Name
from PIL import Image, ImageDraw

FONT_FOLDER = Path("/usr/share/fonts/truetype/liberation")
FONT_FILES = {"Regular": "LiberationSans-Regular.ttf", "Bold": "LiberationSans-Bold.ttf"}
CHARACTERS = {code: bytes([code]).decode("cp1252") for code in [*range(32, 127), 0x95]}
TITLE = "Water main work on Alder Street"
INK, NAVY, PALE = "0.1 0.1 0.1", "0.05 0.2 0.4", "0.68 0.68 0.68"
LEFT = 72


def embed_font(pdf, path):
    program = TTFont(path, recalcTimestamp=False)
    subsetter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], notdef_outline=True))
    subsetter.options.drop_tables.append("FFTM")
    subsetter.populate(text="".join(CHARACTERS.values()))
    subsetter.subset(program)
    glyphs, scale = program.getBestCmap(), 1000 / program["head"].unitsPerEm
    widths = {code: round(program["hmtx"][glyphs[ord(c)]][0] * scale) for code, c in CHARACTERS.items()}
    saved = io.BytesIO()
    program.save(saved)
    name = Name("/NOTICE+" + path.stem)
    descriptor = Dictionary(
        Type=Name.FontDescriptor,
        FontName=name,
        Flags=32,
        FontBBox=[-200, -300, 1050, 910],
        ItalicAngle=0,
        Ascent=905,
        Descent=-212,
        CapHeight=729,
        StemV=80,
        FontFile2=pdf.make_stream(saved.getvalue(), Length1=len(saved.getvalue())),
    )
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.TrueType,
        BaseFont=name,
        Encoding=Name.WinAnsiEncoding,
        FirstChar=32,
        LastChar=max(widths),
        Widths=[widths.get(code, 0) for code in range(32, max(widths) + 1)],
        FontDescriptor=pdf.make_indirect(descriptor),
    )
    return pdf.make_indirect(font), widths


def street_map(pdf):
    picture = Image.new("RGB", (936, 260), "#e6eee0")
    draw = ImageDraw.Draw(picture)
    for x in (130, 450, 770):
        draw.rectangle((x, 0, x + 36, 260), fill="white")
    for y in (40, 170):
        draw.rectangle((0, y, 936, y + 36), fill="white")
    draw.rectangle((166, 170, 770, 206), fill="#c2410c")
    draw.line([(148, 250), (148, 58), (788, 58), (788, 250)], fill="#0d3366", width=8)
    return pdf.make_stream(
        picture.tobytes(),
        Type=Name.XObject,
        Subtype=Name.Image,
        Width=picture.width,
        Height=picture.height,
        ColorSpace=Name.DeviceRGB,
        BitsPerComponent=8,
    )


class Page:
    """One tagged page, written from the top down."""

    def __init__(self):
        self.pdf = pikepdf.new()
        self.page = self.pdf.add_blank_page(page_size=(612, 792)).obj
        self.root = self.pdf.make_indirect(Dictionary(Type=Name.StructTreeRoot, K=Array()))
        self.document = self.tag(self.root, "Document")
        self.fonts = {style: embed_font(self.pdf, FONT_FOLDER / file) for style, file in FONT_FILES.items()}
        self.page.Resources = Dictionary(Font={f"/{style}": font for style, (font, _) in self.fonts.items()})
        self.content, self.owners, self.links = [], [], []
        self.y = 730

    def tag(self, parent, kind, **entries):
        element = Dictionary(Type=Name.StructElem, S=Name("/" + kind), P=parent, Pg=self.page, K=Array(), **entries)
        element = self.pdf.make_indirect(element)
        parent.K.append(element)
        return element

    def draw(self, element, operators):
        if element is None:
            self.content.append(f"/Artifact BMC {operators} EMC")
            return
        element.K.append(len(self.owners))
        self.content.append(f"{element.S} <</MCID {len(self.owners)}>> BDC {operators} EMC")
        self.owners.append(element)

    def text(self, element, words, x=LEFT, size=11, style="Regular", colour=INK):
        """Returns where the text ends."""
        codes = words.encode("cp1252")
        self.draw(element, f"BT {colour} rg /{style} {size} Tf {x:.2f} {self.y} Td <{codes.hex()}> Tj ET")
        return x + sum(self.fonts[style][1][code] for code in codes) * size / 1000

    def block(self, kind, *lines, size=11, **look):
        element = self.tag(self.document, kind)
        self.y -= size - 11
        for line in lines:
            self.text(element, line + " ", size=size, **look)
            self.y -= 15
        self.y -= 9

    def link(self, parent, words, x, address, description):
        element = self.tag(parent, "Link")
        end = self.text(element, words, x, colour=NAVY)
        self.draw(None, f"{NAVY} rg {x:.2f} {self.y - 2} {end - x:.2f} 0.6 re f")
        annotation = Dictionary(
            Type=Name.Annot,
            Subtype=Name.Link,
            Rect=[x, self.y - 3, end, self.y + 10],
            Border=[0, 0, 0],
            F=4,
            A=Dictionary(S=Name.URI, URI=address),
            StructParent=len(self.links) + 1,
        )
        if description:
            annotation.Contents = description
        self.links.append((self.pdf.make_indirect(annotation), element))
        element.K.append(Dictionary(Type=Name.OBJR, Obj=self.links[-1][0], Pg=self.page))
        return end

    def finish(self):
        self.page.Contents = self.pdf.make_stream("\n".join(self.content).encode())
        self.page.StructParents = 0
        self.page.Annots = [annotation for annotation, _ in self.links]
        self.page.Tabs = Name.S
        parents = [0, Array(self.owners)]
        for annotation, element in self.links:
            parents += [annotation.StructParent, element]
        self.root.ParentTree = Dictionary(Nums=parents)
        self.pdf.Root.StructTreeRoot = self.root
        self.pdf.Root.MarkInfo = Dictionary(Marked=True)
        return self.pdf


def add_map(page, mended):
    figure = page.tag(page.document, "Figure")
    if mended:
        figure.Alt = "Map: Alder Street is closed from First Avenue to Third Avenue. The detour follows Birch Street."
    page.page.Resources.XObject = Dictionary(Map=street_map(page.pdf))
    page.y -= 120
    figure.A = Dictionary(O=Name.Layout, BBox=[LEFT, page.y, LEFT + 468, page.y + 130])
    page.draw(figure, f"q 468 0 0 130 {LEFT} {page.y} cm /Map Do Q")
    page.y -= 28


def add_schedule(page, mended):
    rows = [
        ("Block", "Date", "Water off"),
        ("100 to 199 Alder Street", "Monday, May 3", "9 a.m. to 1 p.m."),
        ("200 to 299 Alder Street", "Tuesday, May 4", "9 a.m. to 3 p.m."),
        ("Alder Court", "Wednesday, May 5", "10 a.m. to noon"),
    ]
    table = page.tag(page.document, "Table")
    for index, cells in enumerate(rows):
        row = page.tag(table, "TR")
        for column, words in enumerate(cells):
            if index == 0 and mended:
                cell = page.tag(row, "TH", A=Dictionary(O=Name.Table, Scope=Name.Column))
            else:
                cell = page.tag(row, "TD")
            page.text(cell, words, LEFT + 160 * column, style="Regular" if index else "Bold")
        page.draw(None, f"0.5 0.5 0.5 rg {LEFT} {page.y - 6} 468 0.5 re f")
        page.y -= 20
    page.y -= 12


def add_advice(page, mended):
    advice = [
        "Fill a few jugs with drinking water the evening before.",
        "Move your car off Alder Street by 7 a.m.",
        "Run a cold tap for five minutes when the water comes back.",
    ]
    listing = page.tag(page.document, "L", A=Dictionary(O=Name.List, ListNumbering=Name.Disc)) if mended else None
    for words in advice:
        if listing is None:
            label = body = page.tag(page.document, "P")
        else:
            item = page.tag(listing, "LI")
            label, body = page.tag(item, "Lbl"), page.tag(item, "LBody")
        page.text(label, "• ", LEFT + 8)
        page.text(body, words, LEFT + 22)
        page.y -= 17
    page.y -= 9


def notice(mended):
    page = Page()
    heading = {"size": 15, "style": "Bold", "colour": NAVY}
    page.draw(None, f"{NAVY} rg 0 768 612 24 re f")
    page.block("H1", TITLE, size=24, style="Bold", colour=NAVY)
    page.block(
        "P",
        "The City of Exampleton will replace the water main under Alder Street from May 3 to May 5.",
        "The street will be closed to through traffic, and each block will be without water for part of",
        "one day. Sidewalks stay open, and the number 12 bus will stop on Birch Street instead.",
    )
    add_map(page, mended)
    page.block("H2", "When your water will be off", **heading)
    add_schedule(page, mended)
    page.block("H2" if mended else "P", "How to prepare", **heading)
    add_advice(page, mended)
    page.block("H2", "If you need help", **heading)
    page.block(
        "P",
        "If you rely on water for medical equipment, call 555-0142 by April 28 and we will bring",
        "bottled water to your door at no charge.",
        colour=INK if mended else PALE,
    )
    closing = page.tag(page.document, "P")
    x = page.text(closing, "Rain may change these dates. For the latest news, " + ("see the " if mended else ""))
    words = "Alder Street project page" if mended else "click here"
    x = page.link(closing, words, x, "https://www.example.org/alder-street", words if mended else None)
    page.text(closing, ".", x)
    pdf = page.finish()
    if mended:
        pdf.Root.Lang = "en-US"
        pdf.Root.ViewerPreferences = Dictionary(DisplayDocTitle=True)
        with pdf.open_metadata(set_pikepdf_as_editor=False) as metadata:
            metadata["dc:title"] = TITLE
            metadata["pdfuaid:part"] = "1"
    return pdf


if __name__ == "__main__":
    for file_name, is_mended in (("faulty.pdf", False), ("mended.pdf", True)):
        notice(is_mended).save(Path(__file__).with_name(file_name), min_version="1.7", deterministic_id=True)
