"""Copies of pictures, for the people who describe them."""

import io

from PIL import Image

MAX_SIZE = (960, 720)


def thumbnail(image: Image.Image) -> bytes:
    """A JPEG. What is transparent turns light grey, so that both a white and a black logo show."""
    image.thumbnail(MAX_SIZE)
    layer = image.convert("RGBA")
    flat = Image.alpha_composite(Image.new("RGBA", layer.size, (220, 220, 220)), layer)
    out = io.BytesIO()
    flat.convert("RGB").save(out, "JPEG", quality=80)
    return out.getvalue()
