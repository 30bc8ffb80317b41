"""Pictures failures in the state in which they were found, twelve to a sheet, each with its message."""

import io
import json
import textwrap
from pathlib import Path

from PIL import Image, ImageDraw

from preflight.engines.contract import Observation
from preflight.engines.web.engine import WebEngine
from preflight.engines.web.probes.keys import press
from preflight.platform.egress.policy import EgressPolicy
from tests.web.plain_axe import evaluate, opened

WIDTH, HEIGHT, CAPTION = 620, 230, 62
COLUMNS, ROWS = 3, 4
WINDOWS = {"web.reflow": (320, 256), "web.zoom-clipping": (640, 512)}
SPACING = "* { line-height: 1.5 !important; letter-spacing: .12em !important; word-spacing: .16em !important }"
SHOW = """(selector, rule, spacing) => {
  // A script may give an element another id at each load.
  const element = document.querySelector(selector) ?? document.body;
  if (rule === "web.text-spacing-clipping") document.head.appendChild(document.createElement("style")).append(spacing);
  if (rule.startsWith("web.focus-")) element.focus();
  element.scrollIntoView({ block: element.offsetHeight > 200 ? "start" : "center", behavior: "instant" });
  // A script can scroll a box that hides its overflow, and a reader cannot.
  for (let box = element; box; box = box.parentElement)
    if (getComputedStyle(box).overflowX === "hidden") box.scrollLeft = 0;
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return [left, top, right, bottom];
}"""


def _picture(engine: WebEngine, policy: EgressPolicy, url: str, seen: Observation) -> Image.Image:
    with opened(engine, policy, url) as tab:
        tab.resize(WINDOWS.get(seen.rule_id))
        press(tab, "Shift")
        arguments = json.dumps([seen.location.selector, seen.rule_id, SPACING])
        left, top, right, bottom = evaluate(tab, f"({SHOW})(...{arguments})")
        tab.pause(0.2)
        screen = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")
    ImageDraw.Draw(screen).rectangle((left - 7, top - 7, right + 7, bottom + 7), outline="magenta")
    x, y = max(min(left - 150, screen.width - WIDTH), 0), max(min(top - 70, screen.height - HEIGHT), 0)
    return screen.crop((x, y, x + WIDTH, y + HEIGHT))


def picture_failures(engine: WebEngine, failures: list[tuple[EgressPolicy, str, Observation]], folder: Path) -> None:
    folder.mkdir(parents=True)
    for first in range(0, len(failures), COLUMNS * ROWS):
        sheet = Image.new("RGB", ((WIDTH + 10) * COLUMNS, (HEIGHT + CAPTION) * ROWS), "#ffd")
        for place, (policy, url, seen) in enumerate(failures[first : first + COLUMNS * ROWS]):
            x, y = place % COLUMNS * (WIDTH + 10), place // COLUMNS * (HEIGHT + CAPTION)
            caption = f"{first + place + 1}. {seen.rule_id} {url.split('/', 3)[3]}: {seen.message}"
            ImageDraw.Draw(sheet).text((x, y + 6), textwrap.fill(caption, 95), fill="black", font_size=13)
            sheet.paste(_picture(engine, policy, url, seen), (x, y + CAPTION))
        sheet.save(folder / f"{first + 1:03}.png")
