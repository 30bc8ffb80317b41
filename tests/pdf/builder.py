"""Makes small PDFs that meet PDF/UA until a test spoils them."""

import io

import pikepdf
from pikepdf import Array, Dictionary, Name

from tests.pdf.typefaces import liberation, truetype

LEFT, TOP = 72, 730
INK = "0.1 0.1 0.1"
ARTIFACT = object()
PROSE = (
    "The library on Mill Street will stay open late on Thursdays from the first week of March,",
    "and the reading room upstairs can be booked by any group that has six members or more.",
    "Ask at the front desk if you would like a tour of the building or help with the catalogue.",
)


def xmp(title="Library notice", identifier="<pdfuaid:part>1</pdfuaid:part>"):
    return f"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
        <x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">
        <dc:title><rdf:Alt><rdf:li xml:lang="x-default">{title}</rdf:li></rdf:Alt></dc:title></rdf:Description>
        <rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/">{identifier}</rdf:Description>
        </rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def attributes(owner, **entries):
    return Dictionary(O=Name("/" + owner), **entries)


class Draft:
    """Written from the top of each page down. `part` is that of PDF/UA."""

    def __init__(self, part=1, title="Library notice"):
        self.pdf = pdf = pikepdf.new()
        self.catalog = pdf.Root
        self.version = "1.7" if part == 1 else "2.0"
        self.root = pdf.make_indirect(Dictionary(Type=Name.StructTreeRoot, K=Array()))
        identifier = f"<pdfuaid:part>{part}</pdfuaid:part>" + "<pdfuaid:rev>2024</pdfuaid:rev>" * (part == 2)
        self.catalog.Metadata = pdf.make_stream(xmp(title, identifier), Type=Name.Metadata, Subtype=Name.XML)
        self.catalog.StructTreeRoot = self.root
        self.catalog.MarkInfo = Dictionary(Marked=True)
        self.catalog.ViewerPreferences = Dictionary(DisplayDocTitle=True)
        self.catalog.Lang = "en-US"
        self.namespace = None
        if part == 2:
            self.namespace = pdf.make_indirect(Dictionary(Type=Name.Namespace, NS="http://iso.org/pdf2/ssn"))
            self.root.Namespaces = [self.namespace]
        fonts = {f"/{style}": truetype(pdf, style) for style in ("Regular", "Bold")}
        self.resources = pdf.make_indirect(Dictionary(Font=fonts, XObject={}))
        self.parents, self._contents = [], []
        self.save_options = {}
        self.new_page()
        self.document = self.tag("Document", self.root)

    def new_page(self):
        self.page = self.pdf.add_blank_page(page_size=(612, 792)).obj
        self.page.Resources, self.page.StructParents = self.resources, len(self.parents)
        self._owners, self.content, self.y = [], [], TOP
        self.parents.append(self._owners)
        self._contents.append((self.page, self.content))

    def tag(self, kind, parent=None, **entries):
        parent = self.document if parent is None else parent
        element = Dictionary(Type=Name.StructElem, S=Name("/" + kind), P=parent, Pg=self.page, K=Array(), **entries)
        if self.namespace is not None and kind not in ("TOC", "TOCI", "Note", "Reference"):
            element.NS = element.get("/NS", self.namespace)
        element = self.pdf.make_indirect(element)
        parent.K.append(element)
        return element

    def tree(self, outline, parent=None):
        """Tags from an outline such as "L(LI(Lbl LBody))", with a word in each leaf. Returns them in order."""
        made, parents = [], [parent]
        tokens = outline.replace("(", " ( ").replace(")", " ) ").split()
        for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
            if token == "(":
                parents.append(made[-1])
            elif token == ")":
                parents.pop()
            else:
                made.append(self.tag(token, parents[-1]))
                if following != "(":
                    self.text(made[-1], f"Entry {len(made)}")
                    self.y -= 24
        return made

    def draw(self, element, operators):
        """In a tag, as an ARTIFACT, or with None as neither."""
        if element is None or element is ARTIFACT:
            self.content.append(operators if element is None else f"/Artifact BMC {operators} EMC")
            return
        mcid = len(self._owners)
        same_page = element.Pg.objgen == self.page.objgen
        element.K.append(mcid if same_page else Dictionary(Type=Name.MCR, Pg=self.page, MCID=mcid))
        self.content.append(f"{element.S} <</MCID {mcid}>> BDC {operators} EMC")
        self._owners.append(element)

    def text(self, element, words, x=LEFT, size=11, style="Regular", colour=INK):
        """Returns where the text ends."""
        codes = words.encode("cp1252")
        self.draw(element, f"BT {colour} rg /{style} {size} Tf {x:.2f} {self.y} Td <{codes.hex()}> Tj ET")
        return x + sum(liberation(style)[2][code] for code in codes) * size / 1000

    def block(self, kind, *lines, size=11, parent=None, **look):
        element = self.tag(kind, parent) if isinstance(kind, str) else kind
        self.y -= size - 11
        for line in lines:
            self.text(element, line + " ", size=size, **look)
            self.y -= 15
        self.y -= 9
        return element

    def heading(self, words, kind="H1", size=18):
        return self.block(kind, words, size=size, style="Bold")

    def show(self, font, codes, element=None):
        """Shows hexadecimal codes in a font of the test's own."""
        name = f"/F{len(self.resources.Font)}"
        self.resources.Font[name] = font
        self.draw(element or self.tag("P"), f"BT {INK} rg {name} 11 Tf {LEFT} {self.y} Td <{codes}> Tj ET")
        self.y -= 24

    def image(self, element, picture, width, height):
        name = f"/Im{len(self.resources.XObject)}"
        self.resources.XObject[name] = self.pdf.make_stream(
            picture.convert("RGB").tobytes(),
            Type=Name.XObject,
            Subtype=Name.Image,
            Width=picture.width,
            Height=picture.height,
            ColorSpace=Name.DeviceRGB,
            BitsPerComponent=8,
        )
        self.y -= height - 10
        self.draw(element, f"q {width} 0 0 {height} {LEFT} {self.y} cm {name} Do Q")
        self.y -= 28
        return element

    def form(self, operators, **entries):
        box = [0, 0, 612, 792]
        return self.pdf.make_stream(
            operators.encode(), Type=Name.XObject, Subtype=Name.Form, BBox=box, Resources=self.resources, **entries
        )

    def table(self, rows, headers=True, parent=None):
        """With a bold first row, tagged TH if `headers`."""
        table = self.tag("Table", parent)
        for index, cells in enumerate(rows):
            row = self.tag("TR", table)
            for column, words in enumerate(cells):
                is_header = headers and not index
                cell = (
                    self.tag("TH", row, A=attributes("Table", Scope=Name.Column)) if is_header else self.tag("TD", row)
                )
                self.text(cell, words, LEFT + 160 * column, style="Regular" if index else "Bold")
            self.draw(ARTIFACT, f"0.5 0.5 0.5 rg {LEFT} {self.y - 6} 468 0.5 re f")
            self.y -= 20
        self.y -= 12
        return table

    def listing(self, items, numbering="Disc", parent=None, indent=0):
        """Of pairs of label and text. With no numbering, each item is a paragraph."""
        listing = numbering and self.tag("L", parent, A=attributes("List", ListNumbering=Name("/" + numbering)))
        for marker, words in items:
            item = self.tag("LI", listing) if numbering else self.tag("P", parent)
            label, body = (self.tag("Lbl", item), self.tag("LBody", item)) if numbering else (item, item)
            self.text(label, marker + " ", LEFT + indent + 8)
            self.text(body, words, LEFT + indent + 22)
            self.y -= 17
        self.y -= 9
        return listing

    def annotate(self, subtype, holder="Annot", **entries):
        """`holder` is a tag, the kind of a new one, or None. An entry of None is left out."""
        self.page.Tabs = Name.S
        defaults = {"Rect": [LEFT, self.y - 3, LEFT + 90, self.y + 10], "F": 4, "Contents": "Opening hours"}
        entries = {key: value for key, value in (defaults | entries).items() if value is not None}
        annotation = self.pdf.make_indirect(Dictionary(Type=Name.Annot, Subtype=Name("/" + subtype), **entries))
        self.page.Annots = [*self.page.get("/Annots", ()), annotation]
        if holder is not None:
            element = self.tag(holder) if isinstance(holder, str) else holder
            element.K.append(Dictionary(Type=Name.OBJR, Obj=annotation, Pg=self.page))
            annotation.StructParent = len(self.parents)
            self.parents.append(element)
        return annotation

    def link(self, words, address="https://www.example.org/hours", parent=None, x=LEFT, colour=INK, **entries):
        """Returns the annotation. It stays on the current line."""
        element = self.tag("Link", parent or self.tag("P"))
        box = [x, self.y - 3, self.text(element, words, x, colour=colour), self.y + 10]
        action = Dictionary(S=Name.URI, URI=address)
        return self.annotate("Link", element, **{"Rect": box, "Border": [0, 0, 0], "A": action} | entries)

    def field(self, name="surname", holder="Form", **entries):
        widget = self.annotate("Widget", holder, **{"FT": Name.Tx, "T": name, "TU": "Family name"} | entries)
        self.catalog.AcroForm = self.catalog.get("/AcroForm", Dictionary(Fields=[]))
        self.catalog.AcroForm.Fields.append(widget)
        self.y -= 24
        return widget

    def save(self):
        for page, content in self._contents:
            page.Contents = self.pdf.make_stream("\n".join(content).encode("latin-1"))
        entries = [Array(owner) if isinstance(owner, list) else owner for owner in self.parents]
        self.root.ParentTree = Dictionary(Nums=[item for entry in enumerate(entries) for item in entry])
        saved = io.BytesIO()
        options = {"force_version": self.version, "fix_metadata_version": False, "static_id": True}
        self.pdf.save(saved, **options | self.save_options)
        return saved.getvalue()
