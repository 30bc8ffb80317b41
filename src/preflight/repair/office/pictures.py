"""A picture as its document shows it, for the person or the model that describes it."""

import io
import math
from typing import Any

from PIL import Image, ImageDraw, ImageOps

from preflight.engines.ooxml.model import WHOLE, Graphic
from preflight.repair.thumbnails import MAX_SIZE, thumbnail

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
COVER = (128, 128, 128, 255)
UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, ZeroDivisionError, Image.DecompressionBombError)


def kept_part(image: Image.Image, crop: tuple[float, ...]) -> tuple[int, int, int, int]:
    left, top, right, bottom = (share * size for share, size in zip(crop, image.size * 2, strict=True))
    return math.ceil(left), math.ceil(top), int(image.width - right), int(image.height - bottom)


def as_shown(graphic: Graphic[Any], data: bytes) -> bytes | None:
    """None for one that is hidden or cannot be drawn here, such as a Windows metafile."""
    if WHOLE in graphic.covers:
        return None
    view = graphic.view
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as stored:
            if not (any(view.crop) or view.key or graphic.covers):
                return thumbnail(stored)
            image = stored.crop(kept_part(stored, view.crop)).convert("RGBA")
        image = ImageOps.mirror(image) if view.mirrored else image
        image.thumbnail(MAX_SIZE)
        image = image.rotate(-view.angle, Image.Resampling.BICUBIC, expand=True)
        for cover in graphic.covers:
            left, top, right, bottom = (share * size for share, size in zip(cover, image.size * 2, strict=True))
            ImageDraw.Draw(image).rectangle((left - 1, top - 1, right + 1, bottom + 1), COVER)
        return thumbnail(image)
    except UNREADABLE:
        return None
