"""Prints a page, and scans it as an office copier does: tilted, blurred, specked, and in grey or black and white."""

import io
from math import cos, radians, sin, tan
from random import Random

import cv2
import numpy as np
import pypdfium2
from PIL import Image

from preflight.engines.pdf.geometry import Matrix, multiply


def copied(data: bytes, random: Random, max_tilt: float = 4.0) -> tuple[bytes, Matrix]:
    """A PDF with the picture of its first page, and the way from that page to this one."""
    is_bitonal = random.random() < 0.5
    dpi = random.choice((200, 300, 300) if is_bitonal else (150, 200, 200, 300))
    with pypdfium2.PdfDocument(data) as document:
        width, height = document[0].get_size()
        page = document[0].render(scale=dpi / 72, grayscale=True).to_pil().convert("L")
    tilt, shear = radians(random.uniform(-max_tilt, max_tilt)), radians(random.gauss(0, 0.3))
    # A little smaller, so that the corners stay on the sheet.
    shrink = 1 - 1.2 * abs(tilt)
    along, up = shrink * cos(tilt), shrink * sin(tilt)
    matrix = multiply((1, 0, 0, 1, -width / 2, -height / 2), (1, 0, tan(shear), 1, 0, 0))
    a, b, c, d, e, f = matrix = multiply(matrix, (along, up, -up, along, width / 2, height / 2))
    moving = np.array([[a, c, e * dpi / 72], [b, d, f * dpi / 72]])
    pixels = cv2.warpAffine(np.asarray(page), moving, page.size, borderValue=255).astype(np.float32)
    pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.3, 0.7) * dpi / 200)
    noise = np.random.default_rng(random.getrandbits(32))
    ink, paper = random.uniform(10, 70), random.uniform(228, 255)
    pixels = ink + pixels * (paper - ink) / 255 + noise.standard_normal(pixels.shape, np.float32) * random.uniform(2, 9)
    for _ in range(random.choice((0, 10, 60, 200))):
        speck = random.randrange(page.width), random.randrange(page.height)
        cv2.circle(pixels, speck, random.choice((0, 1, 1)), ink, -1)
    saved = io.BytesIO()
    if is_bitonal:
        Image.fromarray(pixels > ink + (paper - ink) * random.uniform(0.55, 0.72)).save(saved, "PDF", resolution=dpi)
    else:
        picture = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        picture.save(saved, "PDF", resolution=dpi, quality=random.randint(35, 75))
    return saved.getvalue(), matrix
