"""For each rule, documents that break it and near misses that do not."""

from dataclasses import dataclass

from tests.docx.builder import (
    BORDERS,
    BULLET,
    CHART,
    DECORATIVE,
    GROUP,
    OOXML,
    PROSE,
    SHAPE,
    cell,
    control,
    docx,
    drawing,
    field,
    heading,
    image,
    link,
    p,
    picture,
    run,
    shade,
    style,
    table,
    text_box,
    val,
    vml,
)

FAILED, REVIEW = "failed", "needs_review"
SPANISH = "Los guardas del parque también ofrecen paseos en español todos los sábados por la mañana, sin reserva."
ARABIC = "تفتح الحديقة أبوابها كل يوم من الفجر حتى الغروب، ويقود الحراس جولة مجانية على ضفاف النهر كل أسبوع."
JAPANESE = "公園は毎日夜明けから日没まで開いており、レンジャーが毎週川沿いの無料の散歩を案内しています。"
LABELS = ["Walk", "Day", "Guide"]
ROWS = [["Birds", "Tuesday", "Ranger"], ["Trees", "Thursday", "Gardener"]]
PAIRS = [["Name:", "Riverside"], ["Opened:", "Last spring"]]
ALT = "A heron stands in the river"
RAISED = val("vertAlign", "superscript")
LINE = '<wps:wsp><wps:spPr><a:prstGeom prst="line"/></wps:spPr></wps:wsp>'
VML_PICTURE = '<v:imagedata r:id="picture"/>'
VIDEO = '<a:extLst><a:ext><v15:webVideoPr xmlns:v15="urn:video"/></a:ext></a:extLst>'
ON_PICTURE = (
    '<w:background w:color="FFFFFF"><v:background><v:fill r:id="picture" type="tile"/></v:background></w:background>'
)


@dataclass(frozen=True)
class Case:
    rule: str
    situation: str
    # That of the rule's one finding, or None for no finding.
    outcome: str | None
    blocks: tuple
    options: dict

    def document(self):
        return docx(*self.blocks, **self.options)


CASES = []


def about(rule):
    def add(outcome, situation, *blocks, **options):
        CASES.append(Case(rule, situation, outcome, blocks or (PROSE,), options))

    return add


def coloured(colour, more="", text="Closed in winter"):
    return run(text, val("color", colour) + more)


def embedded(program, alt=""):
    return p(vml(VML_PICTURE, f'alt="{alt}"', "object", f'<o:OLEObject ProgID="{program}"/>'))


def watermark(words):
    return p(vml(f'<v:textpath string="{words}"/>', 'id="PowerPlusWaterMarkObject1" style="position:absolute"'))


def legacy_field(more=""):
    return p("Name ", field("FORMTEXT", data=f"<w:ffData>{val('name', 'Text1')}{more}<w:textInput/></w:ffData>"))


def gif(*colours):
    return {"links": {"picture": ("image", "media/a.gif")}, "files": {"word/media/a.gif": image("GIF", *colours)}}


case = about("image-alt")
case(FAILED, "no description", p(picture()))
case(FAILED, "empty description", p(picture("")))
case(FAILED, "VML", p(vml(VML_PICTURE)))
case(FAILED, "decorative mark switched off", p(picture(inside=DECORATIVE.replace('val="1"', 'val="0"'))))
case(FAILED, "caption of the picture above", p(picture(ALT)), p("Figure 1", style="Caption"), p(picture()))
case(REVIEW, "captioned", p(picture()), p("Figure 1: a heron", style="Caption"))
case(REVIEW, "title only", p(picture(title="Heron")))
case(REVIEW, "quoted spaces", p(picture('" "')))
case(None, "described", p(picture(ALT)))
case(None, "described VML", p(vml(VML_PICTURE, f'alt="{ALT}"')))
case(None, "decorative", p(picture(inside=DECORATIVE)))

case = about("object-alt")
case(FAILED, "chart", p(drawing(CHART)))
case(FAILED, "SmartArt", p(drawing(f"{OOXML}/drawingml/2006/diagram")))
case(FAILED, "group counts once", p(drawing(GROUP, LINE * 3)))
case(FAILED, "old equation", embedded("Equation.3"))
case(REVIEW, "line", p(drawing(SHAPE, LINE)))
case(None, "described chart", p(drawing(CHART, alt="Visits double in summer")))
case(None, "text box", p(text_box(PROSE)))
case(None, "horizontal rule", p(vml("", 'o:hr="t"')))
case(None, "rule as LibreOffice saves it", p(drawing(SHAPE, LINE.replace("line", "rect"), size=(432, 2))))

case = about("alt-placeholder")
case(FAILED, "file name", p(picture("IMG_2041.JPG")))
case(FAILED, "path with spaces", p(picture(r"C:\Users\Park Office\My Pictures\the new north gate in May.png")))
case(FAILED, "repeats the name", p(drawing(CHART, alt="Chart 3", name="Chart 3")))
case(FAILED, "placeholder", p(picture("Picture 1")))
case(REVIEW, "sentence that ends in a file name", p(picture("Visits doubled in 2023/24, as drawn in visits.png")))
case(None, "description copied into the name", p(picture(ALT, name=ALT)))

case = about("alt-generated")
case(REVIEW, "English", p(picture("A bird on a rock\n\nDescription automatically generated")))
case(REVIEW, "German", p(picture("Ein Bild, das Vogel enthält.\n\nAutomatisch generierte Beschreibung")))
case(None, "written by the author", p(picture(ALT)))

case = about("image-of-text")
case(REVIEW, "scanned pages", *[p(picture("Page of the report", size=(468, 640)))] * 2)
case(None, "large picture among text", p(picture(ALT, size=(468, 640))), *[PROSE] * 3)

case = about("floating-object")
case(REVIEW, "anchor", p(picture(ALT, floating=True)))
case(REVIEW, "VML", p(vml(VML_PICTURE, f'alt="{ALT}" style="position:absolute"')))
case(REVIEW, "frame", *[p(PROSE, properties='<w:framePr w:x="100" w:y="100"/>')] * 2)
case(None, "inline", p(picture(ALT)))
case(None, "decorative", p(picture(inside=DECORATIVE, floating=True)))
case(None, "drop cap", p("T", properties='<w:framePr w:dropCap="drop"/>'), PROSE)

case = about("linked-image")
case(FAILED, "linked", p(picture(ALT, source='r:link="far"')), links={"far": ("image", "https://example.org/a.png")})
case(None, "embedded", p(picture(ALT)))

case = about("word-art")
case(REVIEW, "VML", p(vml('<v:textpath string="Summer fair"/>')))
case(REVIEW, "warped", p(text_box("Summer fair", body='<a:prstTxWarp prst="textArchUp"/>')))
case(None, "not warped", p(text_box("Summer fair", body='<a:prstTxWarp prst="textNoShape"/>')))

case = about("legacy-equation")
case(REVIEW, "described object", embedded("Equation.DSMT4", "x squared plus one"))
case(None, "Office Math", p("<m:oMath><m:r><m:t>x+1</m:t></m:r></m:oMath>"))

case = about("media")
case(REVIEW, "online video", p(picture(ALT).replace('"picture"/>', f'"picture">{VIDEO}</a:blip>')))
case(REVIEW, "embedded player", embedded("WMPlayer.OCX.7", "Birdsong"))
case(None, "picture", p(picture(ALT)))

case = about("table-header")
case(FAILED, "ruled grid", table(LABELS, *ROWS, header=False))
case(FAILED, "labels over numbers", table(["Year", "Visits"], ["A", "41"], ["B", "68"], header=False, properties=""))
case(FAILED, "mark switched off", table(LABELS, *ROWS).replace("<w:tblHeader/>", val("tblHeader", 0)))
case(REVIEW, "pairs of name and value", table(*PAIRS, header=False))
case(None, "marked", table(LABELS, *ROWS))
case(None, "styled", table(LABELS, *ROWS, header=False, look="0420"))
case(None, "one cell", table([PROSE], header=False))

case = about("table-header-repeat")
case(REVIEW, "styled only", table(LABELS, *ROWS, header=False, look="04A0"))
case(REVIEW, "styled by attribute", table(LABELS, *ROWS, header=False, look='0000" w:firstRow="1'))
case(None, "marked", table(LABELS, *ROWS, look="04A0"))

case = about("table-complex")
case(REVIEW, "span", table(LABELS, [cell("Closed", properties=val("gridSpan", 2)), "Ranger"]))
case(REVIEW, "merged down", table(LABELS, ROWS[0], [cell(p(), properties="<w:vMerge/>"), "Friday", "Ranger"]))
case(REVIEW, "uneven rows", table(LABELS, ROWS[0][:2]))
case(REVIEW, "nested", table(LABELS, [cell(table(LABELS, *ROWS)), "Friday", "Ranger"]))
case(None, "plain", table(LABELS, *ROWS))
case(None, "cell in a content control", table(LABELS, [control(cell("Birds")), "Friday", "Ranger"]))

case = about("table-blank-cells")
case(REVIEW, "row", table(LABELS, [p()] * 3, *ROWS))
case(REVIEW, "column", table(*([first, p(), last] for first, _, last in (LABELS, *ROWS))))
case(None, "one blank cell", table(LABELS, ["Birds", p(), "Ranger"]))

case = about("layout-table")
case(REVIEW, "no borders or labels", table(*PAIRS, header=False, properties=""))
case(REVIEW, "floating", table(LABELS, *ROWS, properties=BORDERS + '<w:tblpPr w:tblpY="1"/>'))
case(None, "data", table(LABELS, *ROWS))

case = about("typed-table")
case(REVIEW, "tabs", *("\t".join(cells) for cells in (LABELS, *ROWS)))
case(REVIEW, "spaces", *("      ".join(cells) for cells in (LABELS, *ROWS)))
case(None, "terms with their text", "Ranger\tleads walks", "Gardener\ttends beds", "Warden\tlocks gates")

case = about("headings-missing")
case(REVIEW, "long", *[PROSE] * 30)
case(None, "short", *[PROSE] * 5)
case(None, "long with a heading", heading("Parks"), *[PROSE] * 30)

case = about("fake-heading")
case(REVIEW, "bold", p(run("Guided walks", "<w:b/>")), PROSE)
case(REVIEW, "large", p(run("Guided walks", val("sz", 32))), PROSE)
case(None, "bold switched off", p(run("Guided walks", val("b", "false"))), PROSE)
case(None, "bold sentence", p(run("Keep dogs on a leash.", "<w:b/>")), PROSE)
case(None, "real", heading("Guided walks"), PROSE)
case(None, "title", p("Guided walks", style="Title"), PROSE)

case = about("heading-skip")
case(REVIEW, "1 to 3", heading("Parks"), heading("Walks", 3))
case(None, "back up two levels", heading("Parks"), heading("Walks", 2), heading("Birds", 3), heading("Roads"))

case = about("heading-first-level")
case(FAILED, "2", heading("Parks", 2))
case(None, "1", heading("Parks"))

case = about("heading-several-top")
case(REVIEW, "two", heading("Parks"), heading("Roads"))
case(None, "under a title", p("Report", style="Title"), heading("Parks"), heading("Roads"))

case = about("heading-too-deep")
case(FAILED, "7", heading("Parks", 7))
case(None, "6", heading("Parks", 6))

case = about("heading-empty")
case(REVIEW, "no text", p(style="Heading1"), PROSE)
case(None, "a picture", p(picture(ALT), style="Heading1"))

case = about("heading-long")
case(REVIEW, "a paragraph", heading(PROSE * 2))
case(None, "a line", heading(PROSE))

case = about("heading-in-table")
case(FAILED, "inside", table([heading("Walks"), "Day"], ["Birds", "Friday"]))
case(None, "above", heading("Walks"), table(LABELS, *ROWS))

case = about("typed-list")
case(REVIEW, "numbers", "1. Water", "2. A hat", "3. A leash")
case(REVIEW, "bullets in one paragraph", "• Water\n• A hat")
case(REVIEW, "numbering switched off", *[p("- Water", properties=BULLET.replace('"1"', '"0"'))] * 2)
case(None, "real", *[p("- Water", properties=BULLET)] * 2)
case(None, "real by style", *[p("- Water", style="List")] * 2, styles=style("List", paragraph=BULLET))
case(None, "numbers that do not count up", "3. March was wet", "12. June was dry")

case = about("typed-footnote")
case(REVIEW, "asterisk", "Walks are free.*", "* Except on holidays.")
case(REVIEW, "raised number", p(run("1", RAISED), " Except on holidays."))
case(None, "real", p("Free.", '<w:r><w:footnoteReference w:id="1"/></w:r>'), footnote=p(run("1", RAISED), PROSE))

case = about("typed-caption")
case(REVIEW, "typed", "Figure 2: Visits by season")
case(None, "counted by a field", p("Figure ", field("SEQ Figure"), ": Visits by season"))
case(None, "a sentence", "Figure 2 shows visits by season.")

case = about("typed-blank")
case(REVIEW, "underscores", "Name: ____________")
case(REVIEW, "dots", "Name: ..............")
case(None, "ellipsis", "The file is called park_map... or so.")

case = about("blank-spacing")
case(FAILED, "empty paragraphs", PROSE, p(), p(), p(), PROSE)
case(FAILED, "spaces", "Signed        Dated")
case(FAILED, "line breaks", "Signed\n\n\nDated")
case(None, "one empty paragraph", PROSE, p(), PROSE)

case = about("title")
case(FAILED, "blank", title="  ")
case(FAILED, "no properties", files={"docProps/core.xml": ""})
case(None, "given")

case = about("title-placeholder")
case(REVIEW, "default", title="Document1")
case(REVIEW, "file name", title="report_final.docx")
case(None, "descriptive")

case = about("language")
case(FAILED, "none", language="")
case(FAILED, "x-none", language="x-none")
case(REVIEW, "only on some text", PROSE, p(run(SPANISH, val("lang", "es"))), language="")
case(None, "in the defaults")
case(None, "on every run", p(run(PROSE, val("lang", "en-GB"))), language="")

case = about("language-mismatch")
case(REVIEW, "English set to French", PROSE, PROSE, language="fr-FR")
case(REVIEW, "Arabic set to Hebrew", ARABIC, ARABIC, language='<w:lang w:val="en-US" w:bidi="he-IL"/>')
case(REVIEW, "Japanese set to Korean", JAPANESE, JAPANESE, language='<w:lang w:val="en-US" w:eastAsia="ko-KR"/>')
case(None, "Arabic", p(run(ARABIC * 2, "<w:rtl/>")), language='<w:lang w:val="en-US" w:bidi="ar-SA"/>')
case(None, "Japanese", JAPANESE, JAPANESE, language='<w:lang w:val="en-US" w:eastAsia="ja-JP"/>')

case = about("language-of-parts")
case(REVIEW, "unmarked", *[PROSE] * 9, SPANISH)
case(None, "marked", *[PROSE] * 9, p(run(SPANISH, val("lang", "es-US"))))
case(None, "too short to tell", *[PROSE] * 9, "Hasta la vista")

case = about("link-name")
case(FAILED, "no text", p("See ", link()))
case(FAILED, "field split over runs", p(field(" HYPER", 'LINK "https://exa', 'mple.org" ', result=" ")))
case(FAILED, "simple field", p('<w:fldSimple w:instr="HYPERLINK https://example.org"/>'))
case(FAILED, "linked picture", p(picture(inside='<a:hlinkClick r:id="site"/>')))
case(REVIEW, "leftover beside a named link", p(link("Park closures"), " ", link()))
case(None, "text", p(link("Park closures")))
case(None, "described picture", p(link(picture(ALT))))
case(None, "deleted", p(link(f"<w:del>{run('Park closures')}</w:del>")))

case = about("link-text")
case(REVIEW, "vague over two runs", p(link("Click ", "here")))
case(REVIEW, "address", p(link("https://example.org/parks?id=4")))
case(None, "descriptive", p(link("Park closures")), p(link("Park closures")))
case(None, "cut in pieces", p(link("Read "), link("more"), link(" on park closures")))

case = about("control-name")
case(FAILED, "text", p(control(run("Enter text"), "<w:text/>")))
case(FAILED, "check box", p(control(run("☐"), "<w14:checkbox/>")))
case(FAILED, "legacy", legacy_field())
case(REVIEW, "rich text with its prompt", control(p("Enter text"), "<w:showingPlcHdr/>"))
case(None, "titled", p(control(run("Enter text"), val("alias", "Name") + "<w:text/>")))
case(None, "legacy with help", legacy_field(val("statusText", "Your name")))
case(None, "building block", control(p("Contents"), "<w:showingPlcHdr/><w:docPartObj/>"))
case(None, "Google Docs wrapper", p(control(run("Parks"), val("tag", "goog_rdk_0") + "<w:text/>")))

case = about("contrast")
case(FAILED, "just short", p(coloured("777777")))
case(FAILED, "bold but not large", p(coloured("949494", "<w:b/>" + val("sz", 27))))
case(FAILED, "highlight", p(coloured("000000", val("highlight", "darkBlue"))))
case(FAILED, "run shading", p(coloured("000000", shade("333333"))))
case(FAILED, "paragraph shading", p(coloured("000000"), properties=shade("333333")))
case(FAILED, "cell", table([cell(p(coloured("000000")), properties=shade("333333"))]))
case(REVIEW, "background picture", p(coloured("000000")), background=ON_PICTURE)
case(REVIEW, "gradient", p(text_box(p(coloured("000000")), fill="<a:gradFill/>")))
case(REVIEW, "perhaps over a picture", p(picture(ALT, floating=True)), p(coloured("EEEEEE")))
case(None, "just enough", p(coloured("767676")))
case(None, "large", p(coloured("949494", val("sz", 36))))
case(None, "large bold", p(coloured("949494", "<w:b/>" + val("sz", 28))))
case(None, "automatic on dark", p(coloured("auto"), properties=shade("000000")))
case(None, "only spaces", p("Closed", coloured("EEEEEE", text="  ")))

case = about("contrast-enhanced")
case(FAILED, "between the levels", p(coloured("767676")))
case(None, "7 to 1", p(coloured("595959")))
case(None, "reported at the lower level", p(coloured("AAAAAA")))

case = about("background-image")
case(REVIEW, "picture", background=ON_PICTURE)
case(None, "colour", background='<w:background w:color="FFFFEE"/>')

case = about("colour-only")
case(REVIEW, "hue", p("Walks: birds, ", coloured("C00000", text="trees")))
case(REVIEW, "highlight", p("Walks: birds, ", run("trees", val("highlight", "yellow"))))
case(REVIEW, "strikethrough", p("Walks: birds, ", run("trees", "<w:strike/>")))
case(None, "bold as well", p("Walks: birds, ", coloured("C00000", "<w:b/>")))
case(None, "link", p("See ", link(coloured("0000C0"))))
case(None, "whole paragraph", p(coloured("C00000")))

case = about("small-text")
case(FAILED, "8 pt", p(run(PROSE, val("sz", 16))), p(run(PROSE, val("sz", 14))))
case(None, "9 pt", p(run(PROSE, val("sz", 18))))

case = about("all-capitals")
case(FAILED, "typed", PROSE.upper())
case(FAILED, "formatted", p(run(PROSE, "<w:caps/>")))
case(None, "label", "OPENING HOURS")
case(None, "script with no case", p(run(JAPANESE * 3, "<w:caps/>")))

case = about("justified-text")
case(FAILED, "justified", p(PROSE, properties=val("jc", "both")))
case(None, "Japanese", p(JAPANESE * 3, properties=val("jc", "both")))

case = about("moving-content")
case(REVIEW, "blinking", p(run("New", val("effect", "blinkBackground"))))
case(REVIEW, "animated GIF", p(picture(ALT)), **gif("red", "blue"))
case(None, "no effect", p(run("New", val("effect", "none"))))
case(None, "still GIF", p(picture(ALT)), **gif("red"))

case = about("header-footer-only")
case(REVIEW, "only there", header=p("Confidential"))
case(None, "also in the body", "Confidential", header=p("Confidential"))
case(None, "page numbers", footer=p("Page ", field("PAGE"), " of ", field("NUMPAGES")))

case = about("watermark")
case(REVIEW, "only there", header=watermark("DRAFT"))
case(None, "also in the body", "This is a draft.", header=watermark("DRAFT"))

case = about("editing-restricted")
case(FAILED, "enforced", settings='<w:documentProtection w:edit="readOnly" w:enforcement="1"/>')
case(None, "not enforced", settings='<w:documentProtection w:edit="readOnly" w:enforcement="0"/>')

case = about("unread-content")
case(REVIEW, "imported", PROSE, '<w:altChunk r:id="chunk"/>')
case(REVIEW, "subdocument", p('<w:subDoc r:id="site"/>'))
case(REVIEW, "embedded workbook", embedded("Excel.Sheet.12", "Visits by season"))
case(None, "equation", embedded("Equation.3", "x squared"))

case = about("inferred-changes")
case(REVIEW, "a fix left its record", custom={"Preflight unconfirmed changes": "fake-heading=2"})
case(REVIEW, "the record was garbled", custom={"Preflight unconfirmed changes": "?"})
case(None, "another custom property", custom={"Owner": "Parks"})
