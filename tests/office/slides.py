"""Writes small presentations from markup, on the master and layouts of python-pptx's default template."""

import io
from functools import cache
from xml.sax.saxutils import escape, quoteattr

import pptx

from tests.docx.builder import MICROSOFT, OOXML, _relationships, image, zipped
from tests.office.fixing import parts_of

NAMESPACES = (
    f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
    f'xmlns:r="{OOXML}/officeDocument/2006/relationships" xmlns:c="{OOXML}/drawingml/2006/chart" '
    f'xmlns:mc="{OOXML}/markup-compatibility/2006" xmlns:p14="{MICROSOFT}/powerpoint/2010/main"'
)
MASTER, LAYOUT = "ppt/slideMasters/slideMaster1.xml", "ppt/slideLayouts/slideLayout2.xml"
SLIDE = f"{OOXML}/officeDocument/2006/relationships/slide"
SLIDE_TYPE = "application/vnd.openxmlformats-officedocument.presentationml.slide+xml"
MEDIUM_STYLE = "<a:tableStyleId>{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}</a:tableStyleId>"


def solid(colour, changes=""):
    kind = "schemeClr" if colour.islower() else "srgbClr"
    return f'<a:solidFill><a:{kind} val="{colour}">{changes}</a:{kind}></a:solidFill>'


def run(text, inside="", attributes=""):
    return f"<a:r><a:rPr {attributes}>{inside}</a:rPr><a:t>{escape(text)}</a:t></a:r>"


def link(text, to="site"):
    return run(text, f'<a:hlinkClick r:id="{to}"/>')


def body(*paragraphs, tag="p:txBody", frame="<a:bodyPr/>"):
    content = "".join(
        f"<a:p>{each if each.startswith('<') else each and run(each)}</a:p>" for each in paragraphs or [""]
    )
    return f"<{tag}>{frame}<a:lstStyle/>{content}</{tag}>"


def place(box, tag="a:xfrm", more="", attributes=""):
    x, y, width, height = (round(each * 12700) for each in box)
    return f'<{tag} {attributes}><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/>{more}</{tag}>'


def about(name, alt=None, inside="", attributes=""):
    described = "" if alt is None else f" descr={quoteattr(alt)}"
    return f'<p:cNvPr id="ID" name="{name}"{described} {attributes}>{inside}</p:cNvPr>'


def placeholder(kind, *paragraphs, box=None, **frame):
    said = f"<p:nvSpPr>{about('Placeholder')}<p:cNvSpPr/><p:nvPr><p:ph {kind}/></p:nvPr></p:nvSpPr>"
    return f"<p:sp>{said}<p:spPr>{place(box) if box else ''}</p:spPr>{body(*paragraphs, **frame)}</p:sp>"


def title(text="Parks", **options):
    return placeholder('type="title"', text, **options)


def content(*paragraphs, **options):
    return placeholder('idx="1"', *paragraphs, **options)


def shape(*paragraphs, box=(60, 200, 300, 60), fill="<a:noFill/>", outline="rect", style="", **said):
    properties = f'<p:spPr>{place(box)}<a:prstGeom prst="{outline}"><a:avLst/></a:prstGeom>{fill}</p:spPr>'
    named = f"<p:nvSpPr>{about('Box', **said)}<p:cNvSpPr/><p:nvPr/></p:nvSpPr>"
    return f"<p:sp>{named}{properties}{style}{body(*paragraphs)}</p:sp>"


def picture(alt=None, box=(400, 300, 200, 100), source="picture", player="", **said):
    return (
        f"<p:pic><p:nvPicPr>{about('Picture 3', alt, **said)}<p:cNvPicPr/><p:nvPr>{player}</p:nvPr></p:nvPicPr>"
        f'<p:blipFill><a:blip r:embed="{source}"/><a:stretch><a:fillRect/></a:stretch></p:blipFill>'
        f'<p:spPr>{place(box)}<a:prstGeom prst="rect"><a:avLst/></a:prstGeom></p:spPr></p:pic>'
    )


def group(*members, alt=None, box=(0, 0, 720, 540), inner=(0, 0, 720, 540)):
    inside = (
        place(inner).replace("a:off", "a:chOff").replace("a:ext", "a:chExt").partition(">")[2].removesuffix("</a:xfrm>")
    )
    said = f"<p:nvGrpSpPr>{about('Group', alt)}<p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr>"
    return f"<p:grpSp>{said}<p:grpSpPr>{place(box, more=inside)}</p:grpSpPr>{''.join(members)}</p:grpSp>"


def frame(uri, inside, alt=None):
    said = f"<p:nvGraphicFramePr>{about('Frame', alt)}<p:cNvGraphicFramePr/><p:nvPr/></p:nvGraphicFramePr>"
    graphic = f'<a:graphic><a:graphicData uri="{OOXML}/{uri}">{inside}</a:graphicData></a:graphic>'
    return f"<p:graphicFrame>{said}{place((60, 150, 600, 150), 'p:xfrm')}{graphic}</p:graphicFrame>"


def chart(alt=None):
    return frame("drawingml/2006/chart", '<c:chart r:id="chart"/>', alt)


def chart_part(kind="barChart", *series):
    listed = "".join(f'<c:ser><c:idx val="{n}"/><c:order val="{n}"/>{more}</c:ser>' for n, more in enumerate(series))
    plot = f"<c:plotArea><c:{kind}>{listed}</c:{kind}></c:plotArea>"
    return f"<c:chartSpace {NAMESPACES}><c:chart>{plot}</c:chart></c:chartSpace>"


def cell(text, attributes=""):
    return f"<a:tc {attributes}>{body(text, tag='a:txBody')}<a:tcPr/></a:tc>"


def table(*rows, header=True, style=MEDIUM_STYLE):
    cells = ("".join(each if each.startswith("<a:tc") else cell(each) for each in row) for row in rows)
    grid = '<a:gridCol w="1905000"/>' * len(rows[0])
    inside = "".join(f'<a:tr h="400000">{row}</a:tr>' for row in cells)
    settings = f'<a:tblPr firstRow="{header:d}" bandRow="1">{style}</a:tblPr>'
    return frame("drawingml/2006/table", f"<a:tbl>{settings}<a:tblGrid>{grid}</a:tblGrid>{inside}</a:tbl>")


def background(fill):
    return f"<p:bg><p:bgPr>{fill}<a:effectLst/></p:bgPr></p:bg>"


def slide(*shapes, behind="", after="", attributes=""):
    first, *rest = "".join(shapes).split('id="ID"')
    numbered = first + "".join(f'id="{number}"{each}' for number, each in enumerate(rest, 2))
    tree = f'<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{numbered}'
    return f"<p:sld {NAMESPACES} {attributes}><p:cSld>{behind}<p:spTree>{tree}</p:spTree></p:cSld>{after}</p:sld>"


@cache
def _template():
    presentation, file = pptx.Presentation(), io.BytesIO()
    presentation.core_properties.title = "Parks report"
    presentation.save(file)
    return parts_of(file.getvalue())


def deck_parts(*slides, edits=(), files=None):
    """`edits` are (part, old, new). A well-made deck, unless an argument makes it otherwise."""
    related = {
        "layout": ("slideLayout", "../slideLayouts/slideLayout2.xml"),
        "picture": ("image", "../media/image1.png"),
        "animation": ("image", "../media/image2.gif"),
        "chart": ("chart", "../charts/chart1.xml"),
        "site": ("hyperlink", "https://example.org/parks"),
    }
    parts = {**_template(), "ppt/media/image1.png": image(), "ppt/media/image2.gif": image("GIF", "red", "blue")}
    parts["ppt/charts/chart1.xml"] = chart_part("barChart", "")
    ids = listed = types = ""
    for n, markup in enumerate(slides, 1):
        parts[f"ppt/slides/slide{n}.xml"] = markup
        used = {name: target for name, target in related.items() if name == "layout" or f'="{name}"' in markup}
        parts[f"ppt/slides/_rels/slide{n}.xml.rels"] = _relationships(used)
        ids += f'<p:sldId id="{255 + n}" r:id="slide{n}"/>'
        listed += f'<Relationship Id="slide{n}" Type="{SLIDE}" Target="slides/slide{n}.xml"/>'
        types += f'<Override PartName="/ppt/slides/slide{n}.xml" ContentType="{SLIDE_TYPE}"/>'
    pictures = "".join(f'<Default Extension="{each}" ContentType="image/{each}"/>' for each in ("png", "gif"))
    for part, old, new in (
        ("ppt/presentation.xml", "<p:sldSz", f"<p:sldIdLst>{ids}</p:sldIdLst><p:sldSz"),
        ("ppt/_rels/presentation.xml.rels", "</Relationships>", f"{listed}</Relationships>"),
        ("[Content_Types].xml", "</Types>", f"{pictures}{types}</Types>"),
        *edits,
    ):
        assert old.encode() in parts[part], (part, old)
        parts[part] = parts[part].replace(old.encode(), new.encode())
    return parts | (files or {})


def deck(*slides, **options):
    return zipped(deck_parts(*slides, **options))
