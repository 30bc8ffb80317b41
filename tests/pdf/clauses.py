"""A failing and a passing file for each PDF/UA check that has no failing file in the public corpus.

Each case takes a conforming draft, and spoils it only if `bad`. Checks are named as part, clause and test number;
a word in place of the number marks a Matterhorn condition that no numbered check singles out.
"""

from pikepdf import Dictionary, Name

from tests.pdf import typefaces
from tests.pdf.builder import PROSE, Draft, attributes, xmp

CASES = {}


def case(*checks):
    def register(change):
        CASES.update(dict.fromkeys(checks, change))
        return change

    return register


def parse(check):
    """The profile and clause of a check such as "1:7.2-5"."""
    part, _, rule = check.partition(":")
    return f"pdfua-{part}", rule.partition("-")[0]


def build(check, bad):
    draft = Draft(int(check[0]))
    draft.block("P", *PROSE)
    CASES[check](draft, bad)
    return draft.save()


def tags(wrong, right):
    return lambda draft, bad: draft.tree(wrong if bad else right)


def annotation(subtype, wrong, right):
    """Each of `wrong` and `right` holds arguments for `annotate`; None stands for no annotation."""

    def change(draft, bad):
        if (entries := wrong if bad else right) is not None:
            draft.annotate(subtype, **entries)

    return change


ROW = "TR(TD TD)"
CASES |= {
    "1:7.2-5": tags(f"Sect(THead({ROW}))", f"Table(THead({ROW}) TBody({ROW}))"),
    "1:7.2-10": tags("Table(TR(TD P))", "Table(TR(TD(P)))"),
    "1:7.2-11": tags(f"Table(THead({ROW}) THead({ROW}) TBody({ROW}))", f"Table(THead({ROW} {ROW}) TBody({ROW}))"),
    "1:7.2-16": tags(f"Table({ROW} Caption {ROW})", f"Table({ROW} {ROW} Caption)"),
    "1:7.2-19": tags("L(LI(LBody) P)", "L(Caption LI(LBody))"),
    "1:7.2-28": tags("TOC(TOCI Caption)", "TOC(Caption TOCI)"),
    "1:7.2-ruby": tags("P(Ruby(RT RB))", "P(Ruby(RB RT))"),
    "1:7.2-warichu": tags("P(Warichu(WT))", "P(Warichu(WP WT WP))"),
    "2:8.2.5.14-1": tags("Note", "FENote"),
    "2:8.2.5.23-1": tags("P(Ruby(RB RP RT))", "P(Ruby(RB RP RT RP))"),
    "2:8.2.5.24-1": tags("P(Warichu(WP WT))", "P(Warichu(WP WT WP))"),
    "2:8.2.5.25-2": tags("L(LI)", "L(LI(LBody))"),
    "2:8.2.5.27-1": tags("Sect(P Caption P)", "Sect(Caption P P)"),
    "1:7.18.2-1": annotation("TrapNet", {}, {"F": 2}),
    "2:8.2.5.20-1": annotation("Link", {"holder": "P"}, {"holder": "Link"}),
    "2:8.9.2.2-2": annotation("Text", {"F": 32}, {"F": 32 + 256}),
    "2:8.9.2.3-1": annotation("Highlight", {"holder": "P"}, {}),
    "2:8.9.2.3-2": annotation(
        "Text", {"RC": "<body><p>Closed</p></body>"}, {"RC": "<body><p>Opening hours</p></body>"}
    ),
    "2:8.9.2.4.7-1": annotation("Stamp", {"Contents": None}, {"Contents": None, "Name": Name.Draft}),
    "2:8.9.2.4.8-1": annotation("Ink", {"Contents": None}, {}),
    "2:8.9.2.4.9-1": annotation("Popup", {}, {"holder": None}),
    "2:8.9.2.4.11-1": annotation("Sound", {}, None),
    "2:8.9.2.4.11-2": annotation("Movie", {}, None),
    "2:8.9.2.4.12-1": annotation("Screen", {"Contents": None}, {}),
    "2:8.9.2.4.14-1": annotation("PrinterMark", {}, {"holder": "Artifact"}),
    "2:8.9.2.4.15-1": annotation("TrapNet", {"holder": None}, None),
    "2:8.9.2.4.16-1": annotation("Watermark", {"holder": "P"}, {}),
    "2:8.9.2.4.19-1": annotation("3D", {"Contents": None}, {}),
    "2:8.9.2.4.19-2": annotation("RichMedia", {"Contents": None}, {}),
}


@case("1:6.1-1")
def header(draft, bad):
    draft.version = "2.0" if bad else "1.4"


@case("1:6.2-1")
def marked(draft, bad):
    draft.catalog.MarkInfo.Marked = not bad


@case("1:7.1-11")
def tag_tree(draft, bad):
    if bad:
        del draft.catalog.StructTreeRoot


@case("1:7.1-12", "2:8.2.1-2")
def parent_entry(draft, bad):
    if bad:
        del draft.tree("Sect(P)")[1].P


@case("2:5-3")
def identifier_prefix(draft, bad):
    packet = xmp(identifier="<pdfuaid:part>2</pdfuaid:part><pdfuaid:rev>2024</pdfuaid:rev>")
    draft.catalog.Metadata.write(packet.replace(b"pdfuaid", b"ua") if bad else packet)


@case("2:8.11.1-2")
def metadata_type(draft, bad):
    draft.catalog.Metadata.Subtype = Name.Text if bad else Name.XML


def _language_on_the_text_only(draft):
    del draft.catalog.Lang
    draft.document.K[0].Lang = "en"
    draft.catalog.Metadata.write(xmp().replace(b"x-default", b"en"))


@case("1:7.2-22")
def language_of_alt(draft, bad):
    _language_on_the_text_only(draft)
    draft.draw(draft.tag("Figure", Alt="A plan of the floor", **{} if bad else {"Lang": "en"}), "0 0 9 9 re f")


@case("1:7.2-32")
def language_of_expansion(draft, bad):
    _language_on_the_text_only(draft)
    draft.draw(draft.tag("P"), f"/Span <</E (Street) {'' if bad else '/Lang (en)'}>> BDC 0 0 9 9 re f EMC")


@case("1:7.2-15", "2:8.2.5.26-1")
def overlapping_cells(draft, bad):
    *_, spanning, _, below = draft.tree("Table(TR(TD TD) TR(TD))")
    spanning.A, below.A = attributes("Table", RowSpan=2), attributes("Table", ColSpan=2 if bad else 1)


@case("1:7.2-41")
def span_past_the_table(draft, bad):
    draft.tree("Table(TR(TD TD) TR(TD))")[3].A = attributes("Table", RowSpan=3 if bad else 2)


@case("2:8.2.5.26-2")
def span_out_of_its_group(draft, bad):
    outline = f"Table(THead({ROW}) TBody(TR(TD)))" if bad else f"Table(TBody({ROW} TR(TD)))"
    draft.tree(outline)[4].A = attributes("Table", RowSpan=2)


@case("2:8.2.5.26-5")
def cell_with_no_header(draft, bad):
    draft.tree("Table(TR(TH TD) TR(TD TD))" if bad else "Table(TR(TH TH) TR(TD TD))")


@case("2:8.2.5.8-1")
def contents_entry(draft, bad):
    entry = draft.tree("TOC(TOCI(P))")[1]
    if not bad:
        entry.Ref = [draft.document.K[0]]


def _footnote(draft):
    _, sign, note = draft.tree("P(Span) FENote")
    sign.Ref, note.Ref = [note], [sign]
    return sign, note


@case("2:8.2.5.14-2")
def note_omits_its_citation(draft, bad):
    _, note = _footnote(draft)
    if bad:
        del note.Ref


@case("2:8.2.5.14-3")
def citation_omits_its_note(draft, bad):
    sign, _ = _footnote(draft)
    if bad:
        del sign.Ref


@case("2:8.2.5.14-4")
def note_type(draft, bad):
    _footnote(draft)[1].A = attributes("FENote", NoteType=Name.Margin if bad else Name.Endnote)


@case("2:8.4.3-1")
def private_use_glyph(draft, bad):
    font = typefaces.truetype(draft.pdf)
    font.ToUnicode = typefaces.to_unicode(draft.pdf, {65: "\uf0fc"})
    draft.show(font, "41", draft.tag("Span", draft.tag("P"), **{} if bad else {"ActualText": "Yes"}))


@case("2:8.4.3-2")
def private_use_replacement(draft, bad):
    draft.tree("P(Span)")[1].ActualText = "\uf0fc" if bad else "✓"


@case("2:8.4.3-3")
def private_use_alternative(draft, bad):
    draft.tree("Figure")[0].Alt = "Done \uf0fc" if bad else "Done ✓"


@case("1:7.10-2", "2:8.7-2")
def automatic_layers(draft, bad):
    layer = draft.pdf.make_indirect(Dictionary(Type=Name.OCG, Name="Plan"))
    automatic = {"AS": [Dictionary(Event=Name.View, Category=[Name.Zoom], OCGs=[layer])]} if bad else {}
    draft.catalog.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(Name="Default", Order=[layer], **automatic))


@case("2:8.8-2")
def action_to_a_page(draft, bad):
    action = Dictionary(S=Name.GoTo, D=[draft.page, Name.Fit])
    if not bad:
        action.SD = [draft.document.K[0], Name.Fit]
    draft.link("Opening hours", A=action)


@case("2:8.9.3.3-1")
def tab_order(draft, bad):
    draft.annotate("Text")
    draft.page.Tabs = Name.R if bad else Name.W


@case("2:8.9.4.2-1")
def two_descriptions(draft, bad):
    draft.annotate("Text", draft.tag("Annot", Alt="Closed" if bad else "Opening hours"))


@case("1:7.18.4-2")
def form_tag_with_text(draft, bad):
    form = draft.tag("Form", **{} if bad else {"A": attributes("PrintField", Role=Name.tv)})
    draft.text(form, "Family name")
    draft.field(holder=form)


@case("2:8.9.2.4.13-1")
def field_with_no_size(draft, bad):
    draft.field(holder="Form" if bad else "Artifact", Rect=[0, 0, 0, 0])


@case("2:8.10.1-1")
def field_tag(draft, bad):
    draft.field(holder="P" if bad else "Form")


@case("2:8.10.1-3")
def static_xfa(draft, bad):
    draft.field()
    if bad:
        draft.catalog.AcroForm.XFA = draft.pdf.make_stream(b'<xdp:xdp xmlns:xdp="http://ns.adobe.com/xdp/"/>')


@case("2:8.10.2.3-2")
def field_with_actions(draft, bad):
    actions = Dictionary(Fo=Dictionary(S=Name.JavaScript, JS="app.beep(0)"))
    draft.field(holder=draft.tree("Form(Lbl)")[0], Contents=None, AA=actions if bad else None)


@case("2:8.10.3.3-1")
def rich_value(draft, bad):
    draft.field(RV="<body><p>Okafor</p></body>", V=None if bad else "Okafor")


@case("2:8.10.3.5-1")
def signature_graphic(draft, bad):
    holder = draft.tag("Form", **{} if bad else {"Alt": "Opening hours"})
    signature = Dictionary(Type=Name.Sig, Filter=Name("/Adobe.PPKLite"), Contents=b"", ByteRange=[0, 0, 0, 0])
    draft.field(holder=holder, FT=Name.Sig, V=signature, AP=Dictionary(N=draft.form("0 0 m 40 9 l S")))


@case("1:7.21.4.1-1")
def font_not_embedded(draft, bad):
    font = typefaces.truetype(draft.pdf)
    if bad:
        del font.FontDescriptor.FontFile2
    draft.show(font, "4142")


@case("1:7.21.4.1-2", "2:8.4.5.5.1-2")
def glyph_not_in_font(draft, bad):
    draft.show(typefaces.compact(draft.pdf), "4144" if bad else "4143")


@case("1:7.21.4.2-1")
def character_set(draft, bad):
    font = typefaces.compact(draft.pdf)
    font.FontDescriptor.CharSet = "/A/B" if bad else "/A/B/C"
    draft.show(font, "4142")


@case("1:7.21.4.2-surplus")
def character_set_with_surplus(draft, bad):
    font = typefaces.compact(draft.pdf)
    font.FontDescriptor.CharSet = "/A/B/C/D" if bad else "/A/B/C"
    draft.show(font, "4142")


@case("1:7.21.6-1", "2:8.4.5.7-1")
def cmap_of_a_text_font(draft, bad):
    draft.show(typefaces.truetype(draft.pdf, program=typefaces.with_cmaps((3, 0) if bad else (3, 1))), "4142")


@case("1:7.21.6-4", "2:8.4.5.7-4")
def cmap_of_a_symbol_font(draft, bad):
    program = typefaces.with_cmaps((0, 3), (3, 1) if bad else (3, 0))
    draft.show(typefaces.truetype(draft.pdf, program=program, flags=typefaces.SYMBOLIC), "4142")


@case("1:7.21.6-none")
def symbol_font_with_no_cmap(draft, bad):
    program = typefaces.with_cmaps(*[] if bad else [(3, 0)])
    draft.show(typefaces.truetype(draft.pdf, program=program, flags=typefaces.SYMBOLIC), "4142")


@case("1:7.21.7-1", "2:8.4.5.8-1")
def no_unicode(draft, bad):
    font = typefaces.composite(draft.pdf)
    if bad:
        del font.ToUnicode
    draft.show(font, "00410042", draft.tag("Formula", Alt="A times B"))


@case("1:7.21.7-range")
def unicode_range_past_its_last_byte(draft, bad):
    font = typefaces.composite(draft.pdf)
    font.DescendantFonts[0].CIDToGIDMap.write(bytes(2 * 0x141) + typefaces.liberation()[1][65].to_bytes(2))
    font.DescendantFonts[0].W = [0x141, [typefaces.liberation()[2][65]]]
    span = "<0000> <FFFF> <0000>" if bad else "<0100> <01FF> <0100>"
    font.ToUnicode = typefaces.cmap_stream(draft.pdf, f"1 beginbfrange {span} endbfrange", "<0000> <FFFF>")
    draft.show(font, "0141")


def _with_own_cmap(draft, **entries):
    font = typefaces.composite(draft.pdf)
    font.Encoding = typefaces.cmap_stream(
        draft.pdf,
        "1 begincidrange <0000> <00FF> 0 endcidrange",
        "<0000> <FFFF>",
        "/WMode 0 def",
        Type=Name.CMap,
        CMapName=Name.Own,
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
        **entries,
    )
    draft.show(font, "00410042")
    return font


@case("2:8.4.5.4-2")
def writing_mode(draft, bad):
    _with_own_cmap(draft, WMode=int(bad))


@case("1:7.21.3.1-ordering")
def ordering(draft, bad):
    _with_own_cmap(draft).Encoding.CIDSystemInfo.Ordering = "Japan1" if bad else "Identity"


@case("1:7.21.3.1-supplement")
def supplement(draft, bad):
    _with_own_cmap(draft).DescendantFonts[0].CIDSystemInfo.Supplement = int(bad)


@case("1:7.21.3.3-unknown")
def unknown_cmap(draft, bad):
    _with_own_cmap(draft).Encoding = Name.Elsewhere if bad else Name("/Identity-H")


@case("1:7.21.4.2-cids")
def cid_set_with_surplus(draft, bad):
    face = _with_own_cmap(draft).DescendantFonts[0]
    bits = "".join(str(int(cid in typefaces.CHARACTERS or (bad and cid == 1))) for cid in range(256))
    face.FontDescriptor.CIDSet = draft.pdf.make_stream(int(bits, 2).to_bytes(32))


def encoded(wrong, right, codes="4142", cmap=(3, 1)):
    def change(draft, bad):
        font = typefaces.truetype(draft.pdf, program=typefaces.with_cmaps(cmap))
        font.Encoding = wrong if bad else right
        draft.show(font, codes)

    return change


def _differences(name):
    return Dictionary(BaseEncoding=Name.WinAnsiEncoding, Differences=[200, Name(name)])


CASES |= {
    "1:7.21.6-base": encoded(Name.StandardEncoding, Name.MacRomanEncoding),
    "1:7.21.6-names": encoded(_differences("/smiley7"), _differences("/Euro")),
    "1:7.21.6-differences": encoded(_differences("/Euro"), Name.WinAnsiEncoding, cmap=(1, 0)),
}


@case("1:7.21.4.1-unreached")
def glyph_not_in_cmap(draft, bad):
    draft.show(typefaces.truetype(draft.pdf, program=typefaces.with_cmaps((3, 1))), "41e9" if bad else "41")


@case("1:7.1-false")
def title_not_displayed(draft, bad):
    draft.catalog.ViewerPreferences.DisplayDocTitle = not bad


@case("1:7.2-tooltip")
def language_of_tooltip(draft, bad):
    _language_on_the_text_only(draft)
    draft.field(holder=draft.tag("Form", **{} if bad else {"Lang": "en"}), Contents=None)


@case("1:7.10-alternative")
def nameless_configuration(draft, bad):
    other = Dictionary() if bad else Dictionary(Name="Print")
    draft.catalog.OCProperties = Dictionary(OCGs=[], D=Dictionary(Name="Default"), Configs=[other])


@case("1:7.18.3-rows")
def tab_by_rows(draft, bad):
    draft.annotate("Text")
    draft.page.Tabs = Name.R if bad else Name.S


@case("1:7.18.8-appearance")
def printers_mark(draft, bad):
    drawing = "0 0 9 9 re f" if bad else "/Artifact BMC 0 0 9 9 re f EMC"
    draft.annotate("PrinterMark", None, AP=Dictionary(N=draft.form(drawing)))
