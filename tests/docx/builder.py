"""Writes small Word documents from markup, the way Word lays them out."""

import io
import zipfile
from xml.sax.saxutils import escape, quoteattr

from PIL import Image

OOXML = "http://schemas.openxmlformats.org"
MICROSOFT = "http://schemas.microsoft.com/office"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{uri}"'
    for prefix, uri in {
        "w": f"{OOXML}/wordprocessingml/2006/main",
        "r": f"{OOXML}/officeDocument/2006/relationships",
        "m": f"{OOXML}/officeDocument/2006/math",
        "a": f"{OOXML}/drawingml/2006/main",
        "wp": f"{OOXML}/drawingml/2006/wordprocessingDrawing",
        "pic": f"{OOXML}/drawingml/2006/picture",
        "mc": f"{OOXML}/markup-compatibility/2006",
        "w14": f"{MICROSOFT}/word/2010/wordml",
        "wps": f"{MICROSOFT}/word/2010/wordprocessingShape",
        "v": "urn:schemas-microsoft-com:vml",
        "o": "urn:schemas-microsoft-com:office:office",
    }.items()
)
PICTURE, CHART = f"{OOXML}/drawingml/2006/picture", f"{OOXML}/drawingml/2006/chart"
SHAPE, GROUP = f"{MICROSOFT}/word/2010/wordprocessingShape", f"{MICROSOFT}/word/2010/wordprocessingGroup"
WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
DECORATIVE = (
    '<a:extLst><a:ext uri="{C183D7F6-B498-43B3-948B-1728B52AA6E4}">'
    f'<adec:decorative xmlns:adec="{MICROSOFT}/drawing/2017/decorative" val="1"/></a:ext></a:extLst>'
)
PROSE = (
    "The council keeps the parks open from dawn to dusk, and the rangers lead a free walk along the river each week."
)
BULLET = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
NUMBERING = (
    '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="bullet"/>'
    '<w:lvlText w:val="•"/><w:pPr><w:ind w:left="720" w:hanging="360"/></w:pPr></w:lvl></w:abstractNum>'
    '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
)
BORDERS = "<w:tblBorders>{}</w:tblBorders>".format(
    "".join(
        f'<w:{side} w:val="single" w:sz="4" w:color="auto"/>'
        for side in ("top", "left", "bottom", "right", "insideH", "insideV")
    )
)
CUSTOM = {"custom": ("custom-properties", "docProps/custom.xml")}
_THEME = {"dk1": "000000", "lt1": "FFFFFF", "dk2": "44546A", "lt2": "E7E6E6", "accent1": "4472C4", "accent4": "FFC000"}


def val(name, value):
    return f'<w:{name} w:val="{value}"/>'


def shade(fill):
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>'


def run(text, properties=""):
    content = f'<w:t xml:space="preserve">{escape(text)}</w:t>'
    for character, element in (("\t", "<w:tab/>"), ("\n", "<w:br/>"), ("\f", '<w:br w:type="page"/>')):
        content = content.replace(character, f'</w:t>{element}<w:t xml:space="preserve">')
    return f"<w:r>{properties and f'<w:rPr>{properties}</w:rPr>'}{content}</w:r>"


def _markup(parts, wrap):
    return "".join(part if part.startswith("<") else wrap(part) for part in parts)


def p(*content, style=None, properties=""):
    """Each piece of content is markup or plain text."""
    properties = (val("pStyle", style) if style else "") + properties
    return f"<w:p>{properties and f'<w:pPr>{properties}</w:pPr>'}{_markup(content, run)}</w:p>"


def heading(text, level=1):
    return p(text, style=f"Heading{level}")


def style(style_id, name=None, *, kind="paragraph", based_on=None, paragraph="", text="", more=""):
    return (
        f'<w:style w:type="{kind}" w:styleId="{style_id}">{val("name", name or style_id)}'
        f"{val('basedOn', based_on) if based_on else ''}"
        f"<w:pPr>{paragraph}</w:pPr><w:rPr>{text}</w:rPr>{more}</w:style>"
    )


def cell(*content, properties=""):
    return f'<w:tc><w:tcPr><w:tcW w:w="0" w:type="auto"/>{properties}</w:tcPr>{_markup(content, p)}</w:tc>'


def row(*cells, properties=""):
    content = "".join(item if item.startswith(("<w:tc>", "<w:sdt>")) else cell(item) for item in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{content}</w:tr>"


def table(first, *rest, header=True, look="0000", properties=BORDERS):
    rows = row(*first, properties="<w:tblHeader/>" if header else "")
    rows += "".join(item if isinstance(item, str) else row(*item) for item in rest)
    grid = f'<w:gridCol w:w="{9000 // len(first)}"/>' * len(first)
    properties += f'<w:tblW w:w="9000" w:type="dxa"/>{val("tblLook", look)}'
    return f"<w:tbl><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl>"


def drawing(uri, content="", *, alt=None, name="Picture 1", title=None, inside="", floating=False, size=(144, 72)):
    said = "".join(f" {key}={quoteattr(text)}" for key, text in (("descr", alt), ("title", title)) if text is not None)
    extent = f'<wp:extent cx="{size[0] * 12700}" cy="{size[1] * 12700}"/>'
    about = f'<wp:docPr id="1" name="{name}"{said}>{inside}</wp:docPr>'
    graphic = f'<a:graphic><a:graphicData uri="{uri}">{content}</a:graphicData></a:graphic>'
    if not floating:
        return f"<w:r><w:drawing><wp:inline>{extent}{about}{graphic}</wp:inline></w:drawing></w:r>"
    place = "".join(
        f'<wp:position{axis} relativeFrom="margin"><wp:posOffset>0</wp:posOffset></wp:position{axis}>' for axis in "HV"
    )
    return (
        '<w:r><w:drawing><wp:anchor behindDoc="1" simplePos="0" relativeHeight="1" locked="0" layoutInCell="1" '
        f'allowOverlap="1"><wp:simplePos x="0" y="0"/>{place}{extent}<wp:wrapNone/>{about}{graphic}'
        "</wp:anchor></w:drawing></w:r>"
    )


def picture(alt=None, *, source='r:embed="picture"', size=(144, 72), **options):
    content = (
        '<pic:pic><pic:nvPicPr><pic:cNvPr id="0" name="image"/><pic:cNvPicPr/></pic:nvPicPr>'
        f"<pic:blipFill><a:blip {source}/><a:stretch><a:fillRect/></a:stretch></pic:blipFill><pic:spPr><a:xfrm>"
        f'<a:off x="0" y="0"/><a:ext cx="{size[0] * 12700}" cy="{size[1] * 12700}"/></a:xfrm>'
        '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr></pic:pic>'
    )
    return drawing(PICTURE, content, alt=alt, size=size, **options)


def text_box(*blocks, fill="<a:noFill/>", body="", look="", **options):
    """With the VML copy that Word writes for older versions."""
    content = f"<w:txbxContent>{_markup(blocks, p)}</w:txbxContent>"
    shape = (
        f"<wps:wsp><wps:spPr>{fill}</wps:spPr>{look and f'<wps:style>{look}</wps:style>'}"
        f"<wps:txbx>{content}</wps:txbx><wps:bodyPr>{body}</wps:bodyPr></wps:wsp>"
    )
    choice = drawing(SHAPE, shape, name="Text Box 1", **options).removeprefix("<w:r>").removesuffix("</w:r>")
    return (
        f'<w:r><mc:AlternateContent><mc:Choice Requires="wps">{choice}</mc:Choice><mc:Fallback>'
        f"<w:pict><v:shape><v:textbox>{content}</v:textbox></v:shape></w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )


def vml(content, attributes="", holder="pict", after=""):
    return f"<w:r><w:{holder}><v:shape {attributes}>{content}</v:shape>{after}</w:{holder}></w:r>"


def link(*content, to="site"):
    return f'<w:hyperlink r:id="{to}">{_markup(content, run)}</w:hyperlink>'


def field(*instruction, result="1", data=""):
    pieces = "".join(f'<w:r><w:instrText xml:space="preserve">{escape(i)}</w:instrText></w:r>' for i in instruction)
    return (
        f'<w:r><w:fldChar w:fldCharType="begin">{data}</w:fldChar></w:r>{pieces}'
        f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{_markup([result], run)}'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def image(kind="PNG", *colours):
    first, *frames = (Image.new("RGB", (8, 4), colour) for colour in colours or ["navy"])
    file = io.BytesIO()
    first.save(file, kind, **({"save_all": True, "append_images": frames} if frames else {}))
    return file.getvalue()


def _part(root, content):
    return f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<w:{root} {NAMESPACES}>{content}</w:{root}>'


def _relationships(items):
    common = f"{OOXML}/officeDocument/2006/relationships/"
    listed = "".join(
        f'<Relationship Id="{name}" Type="{kind if "/" in kind else common + kind}"'
        f' Target="{target}" TargetMode="{"External" if "://" in target else "Internal"}"/>'
        for name, (kind, target) in items.items()
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{listed}</Relationships>'


def _styles(language, more):
    languages = language if language.startswith("<") else language and val("lang", language)
    headings = "".join(
        style(
            f"Heading{level}",
            f"heading {level}",
            based_on="Normal",
            paragraph=f'<w:keepNext/><w:spacing w:before="240"/>{val("outlineLvl", level - 1)}',
            text=f"<w:b/>{val('color', '1F3864')}{val('sz', max(22, 36 - 4 * level))}",
        )
        for level in range(1, 10)
    )
    return (
        '<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial"/>'
        f'{val("sz", 22)}{languages}</w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:spacing w:after="160"/></w:pPr>'
        '</w:pPrDefault></w:docDefaults><w:style w:type="paragraph" w:default="1" w:styleId="Normal">'
        f"{val('name', 'Normal')}</w:style>{headings}{style('Title', based_on='Normal', text=val('sz', 48))}"
        f"{style('Caption', 'caption', based_on='Normal', text='<w:i/>')}{more}"
    )


def custom_properties(values):
    listed = "".join(
        f'<property fmtid="{{D5CDD505-2E9C-101B-9397-08002B2CF9AE}}" pid="{number}" name="{name}">'
        f"<vt:lpwstr>{value}</vt:lpwstr></property>"
        for number, (name, value) in enumerate(values.items(), 2)
    )
    common = f"{OOXML}/officeDocument/2006"
    return f'<Properties xmlns="{common}/custom-properties" xmlns:vt="{common}/docPropsVTypes">{listed}</Properties>'


def parts(
    *blocks,
    title="Parks report",
    language="en-US",
    styles="",
    settings="",
    numbering="",
    background="",
    section="",
    header=None,
    footer=None,
    footnote=None,
    endnote=None,
    links=None,
    files=None,
    custom=None,
    main="word/document.xml",
):
    """A well-made document's files by name, unless an argument makes it otherwise."""
    word = {
        "styles": _part("styles", _styles(language, styles)),
        "settings": _part("settings", settings),
        "numbering": _part("numbering", NUMBERING + numbering),
    }
    for name, root, content in (("header", "hdr", header), ("footer", "ftr", footer)):
        if content is not None:
            word[name] = _part(root, content)
            section = section if name in section else f'<w:{name}Reference w:type="default" r:id="{name}"/>{section}'
    for name, content in (("footnote", footnote), ("endnote", endnote)):
        if content is not None:
            separator = f'<w:{name} w:type="separator" w:id="0">{p("<w:r><w:separator/></w:r>")}</w:{name}>'
            word[f"{name}s"] = _part(f"{name}s", f'{separator}<w:{name} w:id="1">{content}</w:{name}>')
    shared = {"picture": ("image", "media/image1.png"), "site": ("hyperlink", "https://example.org/parks")}
    shared |= links or {}
    related = {name: (name, f"{name}.xml") for name in (*word, "theme")} | shared
    types = {main: f"{WORD_TYPE}.document.main+xml"} | {f"word/{n}.xml": f"{WORD_TYPE}.{n}+xml" for n in word}
    types["docProps/core.xml"] = "application/vnd.openxmlformats-package.core-properties+xml"
    types["word/theme.xml"] = "application/vnd.openxmlformats-officedocument.theme+xml"
    defaults = {"rels": "application/vnd.openxmlformats-package.relationships+xml", "png": "image/png"}
    page = '<w:pgSz w:w="12240" w:h="15840"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440"/>'
    colours = "".join(f'<a:{slot}><a:srgbClr val="{rgb}"/></a:{slot}>' for slot, rgb in _THEME.items())
    core = (f"{OOXML}/package/2006/relationships/metadata/core-properties", "docProps/core.xml")
    return {
        "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types">'
        + "".join(f'<Default Extension="{suffix}" ContentType="{kind}"/>' for suffix, kind in defaults.items())
        + "".join(f'<Override PartName="/{name}" ContentType="{kind}"/>' for name, kind in types.items())
        + "</Types>",
        "_rels/.rels": _relationships({"main": ("officeDocument", main), "core": core} | (CUSTOM if custom else {})),
        main: _part(
            "document", f"{background}<w:body>{_markup(blocks, p)}<w:sectPr>{section}{page}</w:sectPr></w:body>"
        ),
        main.replace("word/", "word/_rels/") + ".rels": _relationships(related),
        **{f"word/{name}.xml": content for name, content in word.items()},
        **{f"word/_rels/{name}.xml.rels": _relationships(shared) for name in word if name.startswith(("head", "foot"))},
        "word/theme.xml": f'<a:theme {NAMESPACES} name="Plain"><a:themeElements><a:clrScheme name="Plain">{colours}'
        "</a:clrScheme></a:themeElements></a:theme>",
        "word/media/image1.png": image(),
        "docProps/core.xml": f'<cp:coreProperties xmlns:cp="{OOXML}/package/2006/metadata/core-properties" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{escape(title)}</dc:title></cp:coreProperties>',
        **({"docProps/custom.xml": custom_properties(custom)} if custom else {}),
        **(files or {}),
    }


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            # A fixed date keeps the bytes the same from run to run.
            entry = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, (2026, 1, 1, 0, 0, 0))
            archive.writestr(entry, content, method)
    return file.getvalue()


def docx(*blocks, **options):
    return zipped(parts(*blocks, **options))
