"""Pictures, charts, shapes and embedded objects."""

from collections.abc import Iterator

from preflight.engines.common.wording import counted
from preflight.engines.docx.model import Document, Graphic
from preflight.engines.docx.rules.base import Fault, adopt, repair, rule, wording
from preflight.engines.ooxml.rules import graphics as shared
from preflight.engines.ooxml.rules.base import Settings
from preflight.engines.ooxml.rules.graphics import graphic_fault

_DESCRIBE = repair(
    "Describe what it shows, or mark it as decorative.",
    "Right-click it, choose View Alt Text, and write a description or tick Mark as decorative.",
    "Right-click it, choose Properties > Options (for a shape, Alt Text), and fill in Description or tick Decorative.",
    "Right-click it, choose Alt text, and fill in Description.",
)
_PAGE_SIZED = 360 * 500


def _pictures(document: Document) -> list[Graphic]:
    return [graphic for graphic in document.graphics if graphic.kind == "picture"]


def _objects(document: Document) -> list[Graphic]:
    return [graphic for graphic in document.graphics if graphic.kind not in ("picture", "text box")]


def _graphics(document: Document) -> list[Graphic]:
    return document.graphics


@rule("image-alt", "Picture has no alt text", "critical", "automated", "1.1.1", _DESCRIBE, applies=_pictures)
def image_alt(document: Document, settings: Settings) -> Iterator[Fault]:
    """A picture needs a description or the decorative mark. One with a title, caption or blank description is left
    to a person."""
    for picture in _pictures(document):
        yield from shared.missing_alternative(picture, plain=picture.watermark)


@rule(
    "object-alt",
    "Chart, diagram, shape or object has no alt text",
    "critical",
    "automated",
    "1.1.1",
    _DESCRIBE,
    applies=_objects,
)
def object_alt(document: Document, settings: Settings) -> Iterator[Fault]:
    """A group counts once, and text boxes are exempt. Lines, plain shapes and groups with text are left to a person."""
    for graphic in _objects(document):
        # Another rule speaks for a watermark's words and for WordArt.
        if graphic.word_art is None:
            plain = graphic.kind in ("shape", "line", "drawing") or bool(graphic.text)
            yield from shared.missing_alternative(graphic, plain=plain)


alt_placeholder = adopt(shared.alt_placeholder, _DESCRIBE)
alt_generated = adopt(
    shared.alt_generated,
    repair(
        "Check the description, correct it, and remove the notice.",
        "Right-click the picture, choose View Alt Text, and rewrite the description.",
        "Right-click the picture, choose Properties > Options, and rewrite Description.",
        "Right-click the picture, choose Alt text, and rewrite Description.",
    ),
)


@rule(
    "image-of-text",
    "Page may be a picture of text",
    "critical",
    "assisted",
    "1.1.1 1.4.5",
    repair(
        "Replace pictures of pages with their text.",
        "Recognize the text with OCR or retype it, paste it in, and apply heading and list styles.",
    ),
    applies=_pictures,
)
def image_of_text(document: Document, settings: Settings) -> Iterator[Fault]:
    """Page-sized pictures with almost no text around them are usually scans."""
    large = [
        picture
        for picture in _pictures(document)
        if picture.width * picture.height >= _PAGE_SIZED
        and not picture.decorative
        and picture.paragraph.story.kind == "body"
    ]
    characters = sum(len(p.text) for p in document.written if p.story.kind == "body") if large else 0
    if characters < 200 * len(large):
        message = (
            f"The body has {counted(len(large), 'page-sized picture')} and only {counted(characters, 'character')} "
            "of text, so it may be a scan."
        )
        first, others = large[0], [each.paragraph for each in large[1:]]
        yield Fault(
            message, "document", first.paragraph, name=first.name or None, occurrences=len(large), others=others
        )


@rule(
    "floating-object",
    "Object or text box floats outside the text",
    "minor",
    "assisted",
    "1.3.2",
    repair(
        "Put it in line with the text, or check that it is read at the right place.",
        "Select it and choose Layout > Wrap Text > In Line with Text. For a frame, choose Format Frame > Remove Frame.",
        "Right-click it and choose Anchor > As Character.",
        "Select it and choose In line from the toolbar under it.",
    ),
    applies=lambda document: document.graphics or any(p.format.frame for p in document.written),
)
def floating_object(document: Document, settings: Settings) -> Iterator[Fault]:
    """Screen readers meet floating objects out of order, or not at all."""
    for graphic in document.graphics:
        says_nothing = graphic.kind in ("line", "shape") and not graphic.description and not graphic.word_art
        if graphic.floating and not graphic.decorative and not says_nothing and graphic.paragraph.story.kind == "body":
            yield graphic_fault(graphic, f"The {graphic.kind} floats, so it may be read out of order or missed.")
    frame = None
    for paragraph in document.stories[0].paragraphs:
        if paragraph.format.frame != frame and (paragraph.format.frame is None or not paragraph.blank):
            frame = paragraph.format.frame
            if frame is not None:
                message = "The text is in a positioned frame, so it may be read out of order."
                yield Fault(message, f"shape {wording(paragraph)}", paragraph)


@rule(
    "linked-image",
    "Picture is linked, not stored",
    "minor",
    "automated",
    None,
    repair(
        "Embed the picture.",
        "Choose File > Info > Edit Links to Files, tick Save picture in document, and break the link.",
        "Choose Edit > External Links > Break Link.",
    ),
    applies=_pictures,
)
def linked_image(document: Document, settings: Settings) -> Iterator[Fault]:
    """A linked picture disappears when the document travels without it. The link is never followed."""
    for graphic in document.graphics:
        if graphic.linked:
            yield graphic_fault(graphic, "The picture is only linked, so readers may not get it.", certain=True)


@rule(
    "word-art",
    "Text is WordArt",
    "minor",
    "assisted",
    "1.4.5",
    repair(
        "Use ordinary text with a style.",
        "Type the words in a paragraph, apply a style from Home > Styles, and delete the WordArt.",
        "Type the words in a paragraph, apply a style from the Styles menu, and delete the Fontwork object.",
    ),
    applies=_graphics,
)
def word_art(document: Document, settings: Settings) -> Iterator[Fault]:
    """Warped text is drawn as a picture, which readers cannot restyle."""
    for graphic in document.graphics:
        if graphic.word_art is not None and not graphic.watermark and not graphic.decorative:
            yield graphic_fault(graphic, "The text is WordArt, which is drawn as a picture.", excerpt=graphic.word_art)


@rule(
    "legacy-equation",
    "Equation is a picture or an old object",
    "major",
    "assisted",
    "1.1.1",
    repair(
        "Convert the equation to Office Math.",
        "Double-click it and choose Convert to Office Math, or retype it with Insert > Equation.",
        "Retype it with Insert > OLE Object > Formula Object.",
        "Retype it with Insert > Equation.",
    ),
    applies=lambda document: any(graphic.kind == "object" for graphic in document.graphics),
)
def legacy_equation(document: Document, settings: Settings) -> Iterator[Fault]:
    """Office Math can be explored term by term. An old equation object offers only its description, which a person
    must compare with it. One with no description falls under docx.object-alt."""
    for graphic in shared.described(document):
        if graphic.is_equation:
            message = "The equation is an old embedded object. Check that its description gives the whole formula."
            yield graphic_fault(graphic, message, excerpt=graphic.description)


@rule(
    "media",
    "Sound or video may lack captions or a transcript",
    "major",
    "assisted",
    "1.2.1 1.2.2 1.2.3 1.2.5",
    repair(
        "Give the recording captions, audio description and a transcript.",
        "Add captions and audio description where the recording is hosted, and put a transcript beside it.",
    ),
    applies=_graphics,
)
def media(document: Document, settings: Settings) -> Iterator[Fault]:
    """Finds embedded and online recordings, which only a person can play and judge."""
    for graphic in document.graphics:
        if graphic.media:
            yield graphic_fault(
                graphic, "This is sound or video. Check its captions, audio description and transcript."
            )


RULES = (
    image_alt,
    object_alt,
    alt_placeholder,
    alt_generated,
    image_of_text,
    floating_object,
    linked_image,
    word_art,
    legacy_equation,
    media,
)
