"""For each rule for slides, decks that break it and near misses that do not."""

import pytest

from preflight.engines.pptx.catalog import RULES
from tests.docx.builder import DECORATIVE, OOXML, PROSE, custom_properties
from tests.docx.cases import ALT, FAILED, LABELS, REVIEW, ROWS, SPANISH
from tests.office.fixing import outcomes
from tests.office.slides import (
    LAYOUT,
    MASTER,
    background,
    cell,
    chart,
    chart_part,
    content,
    deck,
    frame,
    group,
    link,
    picture,
    run,
    shape,
    slide,
    solid,
    table,
    title,
)

CASES = []
CORE, MAIN, CHART = "docProps/core.xml", "ppt/presentation.xml", "ppt/charts/chart1.xml"
PALE, WHITE = run("Closed in winter", solid("BBBBBB")), run("Closed in winter", solid("FFFFFF"))
NAVY = solid("000080")
UNKNOWN_STYLE = "<a:tableStyleId>{073A0DAA-6AF3-43AB-8588-CEC1D06C72B9}</a:tableStyleId>"
NO_LANGUAGE = [(part, ' lang="en-US"', "") for part in (MAIN, MASTER)]
VIDEO = '<a:videoFile r:link="site"/>'
TRACK = '<p:extLst><p:ext uri="x"><p14:media><p14:track/></p14:media></p:ext></p:extLst>'
OBJECT = frame("presentationml/2006/ole", '<p:oleObj progId="Excel.Sheet.12"/>', "The fees")
STOP = '<a:gs><a:srgbClr val="{}"/></a:gs>'
GRADIENT = f"<a:gradFill><a:gsLst>{STOP.format('000000')}{STOP}</a:gsLst></a:gradFill>"
DARK_MAP = '<p:clrMapOvr><a:overrideClrMapping bg1="dk1" tx1="lt1"/></p:clrMapOvr>'
STYLED = (
    '<p:style><a:fillRef idx="1"><a:srgbClr val="FFC000"/></a:fillRef>'
    '<a:fontRef idx="minor"><a:schemeClr val="lt1"/></a:fontRef></p:style>'
)


def about(rule):
    def add(outcome, situation, *shapes, titled=True, more=(), edits=(), files=None, **options):
        slides = (slide(*[title()] * titled, *shapes, **options), *more)
        CASES.append(pytest.param(rule, outcome, slides, edits, files, id=f"{rule}, {situation}"))

    return add


def on_master(*shapes):
    return [(MASTER, "</p:spTree>", "".join(shapes).replace('"ID"', '"99"') + "</p:spTree>")]


def sections(*names):
    listed = "".join(f'<section name="{name}"/>' for name in names)
    extension = f'<sectionLst xmlns="http://schemas.microsoft.com/office/powerpoint/2010/main">{listed}</sectionLst>'
    return [(MAIN, "</p:presentation>", f"<p:extLst><p:ext>{extension}</p:ext></p:extLst></p:presentation>")]


def timing(*steps):
    return "<p:timing>{}</p:timing>".format("".join(f'<p:cTn {step}><p:spTgt spid="3"/></p:cTn>' for step in steps))


case = about("title")
case(FAILED, "none", edits=[(CORE, "Parks report", "")])
case(None, "given")
case = about("title-placeholder")
case(REVIEW, "the template's", edits=[(CORE, "Parks report", "PowerPoint Presentation")])
case(None, "a real one")
case = about("inferred-changes")
RECORD = f'<Relationship Id="c" Type="{OOXML}/officeDocument/2006/relationships/custom-properties" Target="c.xml"/>'
case(
    REVIEW,
    "a fix left its record",
    edits=[("_rels/.rels", "</Rel", RECORD + "</Rel")],
    files={"c.xml": custom_properties({"Preflight unconfirmed changes": "title=1"})},
)
case(None, "no record")

case = about("slide-title")
HEADLINE = shape(run("Our parks", attributes='sz="3600"'), box=(40, 20, 600, 60))
case(FAILED, "a text box plays it", HEADLINE, shape(PROSE), titled=False)
case(REVIEW, "the same on a hidden slide", HEADLINE, shape(PROSE), titled=False, attributes='show="0"')
case(REVIEW, "nothing plays it", shape(PROSE), titled=False)
case(REVIEW, "the placeholder is empty", title(""), content(PROSE), titled=False)
case(None, "it stands off the slide", title(box=(0, -90, 700, 80)), HEADLINE, titled=False)
case = about("slide-title-duplicate")
case(REVIEW, "twice", more=[slide(title("parks "))])
case(None, "the other is hidden", more=[slide(title(), attributes='show="0"')])
case = about("section-name")
case(FAILED, "default", edits=sections("Default Section", "Walks"))
case(FAILED, "repeated", edits=sections("Walks", "Walks"))
case(None, "named", edits=sections("Parks", "Walks"))
case = about("empty-slide")
case(FAILED, "no shape", titled=False)
case(FAILED, "an empty placeholder", content())
case(None, "filled", content(PROSE))
case = about("master-only-text")
case(REVIEW, "a notice", edits=on_master(shape("Draft, not approved")))
case(None, "repeated on a slide", content("Draft, not approved"), edits=on_master(shape("Draft, not approved")))
case(None, "a footer", edits=on_master(shape("Riverside council", box=(20, 500, 300, 30))))
case(None, "the slide hides it", edits=on_master(shape("Draft")), attributes='showMasterSp="0"')

case = about("reading-order")
UPPER, LOWER = shape("First", box=(60, 150, 300, 40)), shape("Second", box=(60, 300, 300, 40))
case(REVIEW, "title last", content(PROSE), title(), titled=False)
case(REVIEW, "lower before upper", LOWER, UPPER)
case(REVIEW, "a group moves the first one down", group(UPPER, box=(60, 450, 300, 40), inner=(60, 150, 300, 40)), LOWER)
case(None, "column by column", UPPER, LOWER, shape("Third", box=(400, 150, 300, 40)))

case = about("image-alt")
case(FAILED, "no description", picture())
case(FAILED, "in a group with none", group(picture()))
case(REVIEW, "only a title", picture(attributes='title="Heron"'))
case(None, "described", picture(ALT))
case(None, "decorative", picture(inside=DECORATIVE))
case(None, "in a described group", group(group(picture()), alt=ALT))
case(None, "hidden", picture(attributes='hidden="1"'))
case(None, "on the master", edits=on_master(picture()))
case = about("object-alt")
case(FAILED, "a chart", chart())
case(FAILED, "SmartArt", frame("drawingml/2006/diagram", ""))
case(FAILED, "a group that is only drawn", group(shape(fill=NAVY), shape(fill=NAVY)))
case(REVIEW, "plain shapes, together", shape(fill=NAVY), shape(fill=NAVY, outline="line"))
case(None, "a shape with text", shape("Open", fill=solid("FFFFFF")))
case(None, "an empty text box", shape())
case(None, "a described chart", chart(ALT))
case = about("alt-placeholder")
case(FAILED, "a file name", picture("IMG_2041.jpg"))
case(None, "a description", picture(ALT))
case = about("alt-generated")
case(REVIEW, "with its notice", picture("A bird\n\nDescription automatically generated"))
case(None, "a person's", picture(ALT))
case = about("image-of-text")
case(REVIEW, "it fills a slide with no text", picture(ALT, (0, 0, 720, 540)), titled=False)
case(None, "the slide has text", picture(ALT, (0, 0, 720, 540)))
case = about("chart-colour")
LABELLED, DASHED = (
    '<c:dLbls><c:showSerName val="1"/></c:dLbls>',
    '<c:spPr><a:ln><a:prstDash val="dash"/></a:ln></c:spPr>',
)
UNMARKED = '<c:marker><c:symbol val="none"/></c:marker>'
case(REVIEW, "two series of bars", chart(ALT), files={CHART: chart_part("barChart", "", "")})
case(REVIEW, "two plain lines", chart(ALT), files={CHART: chart_part("lineChart", UNMARKED, UNMARKED)})
case(REVIEW, "a pie", chart(ALT), files={CHART: chart_part("pieChart", "<c:val><c:pt/><c:pt/></c:val>")})
case(None, "labelled", chart(ALT), files={CHART: chart_part("barChart", LABELLED, LABELLED)})
case(None, "one line is dashed", chart(ALT), files={CHART: chart_part("lineChart", UNMARKED, DASHED + UNMARKED)})
case = about("moving-content")
case(REVIEW, "an animated GIF", picture(ALT, source="animation"))
case(None, "a still", picture(ALT))
case = about("media")
case(REVIEW, "a video", picture(ALT, player=VIDEO))
case(None, "with captions", picture(ALT, player=VIDEO + TRACK))
case = about("unread-content")
case(REVIEW, "an embedded workbook", OBJECT)
case(None, "a chart", chart(ALT))

case = about("table-header")
case(FAILED, "labels over a grid", table(LABELS, *ROWS, header=False))
case(REVIEW, "pairs", table(["Name:", "Riverside"], ["Opened:", "May"], header=False))
case(None, "marked", table(LABELS, *ROWS))
case = about("table-complex")
SPANNING = [cell("Walks", 'gridSpan="3"'), cell("", 'hMerge="1"'), cell("", 'hMerge="1"')]
case(REVIEW, "merged in the data", table(LABELS, SPANNING, *ROWS))
case(None, "a merged title", table(SPANNING, LABELS, *ROWS))
case = about("typed-table")
BOXES = [shape(f"Cell {x} {y}", box=(60 + 200 * x, 150 + 40 * y, 180, 36)) for y in range(3) for x in range(2)]
case(REVIEW, "tabs", content("Walk\tDay\tGuide", "Birds\tTuesday\tRanger"))
case(REVIEW, "text boxes", *BOXES)
case(None, "two rows of boxes", *BOXES[:4], UPPER)
case = about("typed-list")
case(REVIEW, "dashes in a text box", shape("- Birds", "- Trees"))
case(
    REVIEW,
    "numbers, with bullets off",
    content(*(f"<a:pPr><a:buNone/></a:pPr>{run(each)}" for each in ("1. Go", "2. Stop"))),
)
case(None, "the layout gives bullets", content("- Birds", "- Trees"))
case = about("small-text")
SHRUNK = '<a:bodyPr><a:normAutofit fontScale="25000"/></a:bodyPr>'
case(FAILED, "shrunk to fit", content(PROSE, frame=SHRUNK))
case(None, "the master's size", content(PROSE))

case = about("language")
case(FAILED, "nowhere", content(PROSE), edits=NO_LANGUAGE)
case(None, "inherited", content(PROSE))
case = about("language-mismatch")
case(REVIEW, "Spanish set to English", content(SPANISH, SPANISH), titled=False)
case(None, "English", content(PROSE))
case = about("language-of-parts")
case(REVIEW, "one shape in Spanish", content(*[PROSE] * 5), shape(SPANISH))
case(None, "marked", content(*[PROSE] * 5), shape(run(SPANISH, attributes='lang="es-ES"')))
case = about("link-name")
CLICK = '<a:hlinkClick r:id="site"/>'
case(FAILED, "a linked picture", picture(inside=CLICK))
case(None, "described", picture(ALT, inside=CLICK))
case(None, "a click that plays a recording", picture(inside='<a:hlinkClick r:id="" action="ppaction://media"/>'))
case = about("link-text")
case(REVIEW, "vague, in two runs", content(link("click ") + link("here")))
case(REVIEW, "an address", content(link("https://example.org/parks")))
case(None, "named", content(link("The map of the parks")))

case = about("contrast")
case(FAILED, "pale on the master's white", content(PALE))
case(
    FAILED,
    "the master's text style",
    content(PROSE),
    edits=[
        (
            MASTER,
            '<a:defRPr sz="3200" kern="1200"><a:solidFill><a:schemeClr val="tx1"/>',
            '<a:defRPr sz="3200"><a:solidFill><a:srgbClr val="DDDDDD"/>',
        )
    ],
)
case(
    FAILED,
    "the layout's background",
    content(PROSE),
    titled=False,
    edits=[(LAYOUT, "<p:spTree>", background(NAVY) + "<p:spTree>")],
)
case(
    FAILED,
    "a lightened theme colour",
    content(run(PROSE, solid("tx1", '<a:lumMod val="25000"/><a:lumOff val="75000"/>'))),
)
case(FAILED, "a tint", content(run(PROSE, solid("tx1", '<a:tint val="40000"/>'))))
case(FAILED, "nearly transparent", content(run(PROSE, solid("000000", '<a:alpha val="20000"/>'))))
case(FAILED, "a shape beneath", shape(fill=NAVY, box=(0, 150, 720, 200)), shape("Closed"))
case(FAILED, "a shape of the master", shape("Closed"), edits=on_master(shape(fill=NAVY, box=(0, 150, 720, 200))))
case(FAILED, "the shape's style", shape("Closed", fill="", style=STYLED))
case(FAILED, "a link on navy", shape(link("The map"), fill=NAVY))
case(FAILED, "a table's header", table([run("Walk", solid("000080"), 'sz="1200"'), "Day"], ["Birds", "Monday"]))
FILLED = cell(WHITE).replace("<a:tcPr/>", f"<a:tcPr>{solid('EEEEEE')}</a:tcPr>")
case(FAILED, "a filled cell", table([FILLED], header=False))
case(REVIEW, "a filled cell, in a style that the file lacks", table([FILLED], header=False, style=UNKNOWN_STYLE))
case(REVIEW, "on a picture", picture(ALT, (0, 150, 720, 200)), shape(WHITE))
case(REVIEW, "across an edge", shape(fill=NAVY, box=(0, 150, 130, 200)), shape(WHITE))
case(REVIEW, "on a gradient", shape(WHITE, fill=GRADIENT.format("EEEEEE")))
case(REVIEW, "with a shadow", content(run(PROSE, solid("BBBBBB") + "<a:effectLst><a:outerShdw/></a:effectLst>")))
case(None, "on a dark gradient", shape(WHITE, fill=GRADIENT.format("000080")))
case(None, "white on a shape beneath", shape(fill=NAVY, box=(0, 150, 720, 200)), shape(WHITE))
case(
    None,
    "a group scales the shape beneath",
    group(shape(fill=NAVY, box=(0, 0, 10, 10)), box=(0, 150, 720, 200), inner=(0, 0, 10, 10)),
    shape(WHITE),
)
case(None, "the slide swaps its colours", content(PROSE), behind=background(NAVY), after=DARK_MAP)
case(None, "large enough", content(run(PROSE, solid("909090"))))
case(None, "off the slide", shape(PALE, box=(800, 0, 200, 40)))
case(None, "covered", shape(PALE), shape(fill=NAVY, box=(0, 150, 720, 200)))
case(
    None,
    "on its highlight",
    content(run("Closed", solid("FFFFFF") + '<a:highlight><a:srgbClr val="000080"/></a:highlight>')),
)
case = about("contrast-enhanced")
case(FAILED, "grey", content(run(PROSE, solid("909090"))))
case(None, "black", content(PROSE))

case = about("auto-advance")
TIMED = '<p:transition advTm="4000"/>'
case(REVIEW, "timed", after=TIMED)
case(
    REVIEW,
    "in a newer branch",
    after=f'<mc:AlternateContent><mc:Choice Requires="p14">{TIMED}</mc:Choice></mc:AlternateContent>',
)
case(None, "on click", after="<p:transition/>")
case = about("endless-animation")
case(REVIEW, "until the slide ends", shape("Look"), after=timing('repeatCount="indefinite"'))
case(None, "twice", shape("Look"), after=timing('repeatCount="2000"'))
case = about("sound-autoplay")
case(
    REVIEW,
    "as the slide appears",
    picture(ALT, player=VIDEO),
    after=timing('presetClass="mediacall" nodeType="afterEffect"'),
)
case(REVIEW, "with the transition", after="<p:transition><p:sndAc><p:stSnd/></p:sndAc></p:transition>")
case(None, "on click", picture(ALT, player=VIDEO), after=timing('presetClass="mediacall" nodeType="clickEffect"'))


@pytest.mark.parametrize(("rule", "outcome", "slides", "edits", "files"), CASES)
def test_rule(rule, outcome, slides, edits, files):
    assert outcomes(deck(*slides, edits=edits, files=files), rule) == ([outcome] if outcome else [])


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_every_rule_has_a_failing_and_a_passing_case_and_a_repair_in_powerpoint(rule):
    covered = {case.values[1] for case in CASES if f"pptx.{case.values[0]}" == rule.id}
    assert {None, FAILED if rule.automation == "automated" else REVIEW} <= covered
    assert rule.repair.steps[0].startswith("PowerPoint: ")
