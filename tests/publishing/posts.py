"""Markup as WordPress's editors write it, and their own verdict on it."""

import json
import subprocess
import sys
from pathlib import Path

from tests.conftest import unavailable

VALIDATOR = Path(__file__).parent / "validator"
PROSE = "The clerk's office answers questions about permits and licences on every working day."
SPANISH = (
    "Si necesita ayuda en español, llame a la oficina del secretario de lunes a viernes y le atenderemos con gusto."
)


def block(name, html, **attributes):
    listed = json.dumps(attributes, separators=(",", ":")) + " " if attributes else ""
    return f"<!-- wp:{name} {listed}-->\n{html}\n<!-- /wp:{name} -->"


def paragraph(html):
    return block("paragraph", f"<p>{html}</p>")


def heading(level, html):
    return block("heading", f"<h{level}>{html}</h{level}>", **{} if level == 2 else {"level": level})


def image(url, alt="", number=7):
    figure = (
        f'<figure class="wp-block-image size-large"><img src="{url}" alt="{alt}" class="wp-image-{number}"/></figure>'
    )
    return block("image", figure, id=number, sizeSlug="large")


def rows(*lines):
    return "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in line.split("|")) + "</tr>" for line in lines)


def table(inside):
    return block("table", f'<figure class="wp-block-table"><table>{inside}</table></figure>')


def post(*parts):
    return "\n\n".join(parts)


def invalid_blocks(posts):
    """For each post, the blocks that the editor would offer to recover, or does not know."""
    if not (VALIDATOR / "node_modules").is_dir():
        unavailable("WordPress's block validator is not installed; `make test` installs it.")
    command = [Path(sys.executable).with_name("node"), VALIDATOR / "validate.cjs"]
    verdicts = json.loads(subprocess.check_output(command, input=json.dumps(posts).encode(), timeout=120))
    return [[it["name"] for it in each if not it["isValid"] or it["name"] == "core/missing"] for each in verdicts]
