"""Pictures with and without text."""

import base64
import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

SWAP = ("Spring Seed Swap", "Saturday, June 14 at 7 pm", "Riverside Library", "Call (555) 201-4477")
TRANSCRIPT = "Our spring seed swap is on 14 June from 19:00, at the Riverside library. Call 555.201.4477."


def saved(picture, kind="PNG"):
    with io.BytesIO() as file:
        picture.save(file, kind)
        return file.getvalue()


def lettered(lines, ink="#222", ground="#fff", kind="PNG"):
    picture = Image.new("RGB" if ground else "RGBA", (400, 44 * len(lines) + 10), ground or 0)
    for row, line in enumerate(lines):
        ImageDraw.Draw(picture).text((16, 10 + 44 * row), line, ink, ImageFont.load_default(28))
    return saved(picture, kind)


def foliage(seed):
    specks = np.random.default_rng(seed).integers(0, 255, (60, 80, 3), np.uint8)
    return saved(Image.fromarray(specks).resize((400, 300)), "JPEG")


def inline(png):
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


FLYER, STRIP = lettered(SWAP), lettered(["Borrow seeds today"])
