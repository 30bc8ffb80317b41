import base64
import io

from PIL import Image

from preflight.engines.web.probes.keys import press
from preflight.engines.web.view import MAX_ENTRIES
from preflight.platform.egress.policy import EgressPolicy
from tests.web.plain_axe import evaluate, opened
from tests.web.scanning import PROSE

PAGE = f"""<header><a href=#a style="position:absolute;left:-999px">Skip</a>
<nav aria-label=Sections><a href=/b>Beans</a></nav></header>
<main><h1>Seeds</h1><h2 hidden>Gone</h2><section><div role=heading aria-level=3>Kale</div></section>
<input type=radio name=r aria-label=Red><input type=radio name=r aria-label=Green checked>
<button disabled>Off</button><button tabindex=1 aria-expanded=false aria-label=First></button>
<iframe title=Form srcdoc="<h2>Order</h2><input aria-label=Name required value=Ada>"></iframe>
<details><summary>More</summary><a href=/c>Folded</a></details><a href=/d aria-hidden=true>Quiet</a>
<pre style="overflow:auto" aria-label=Code role=group>{PROSE * 4}</pre>
<div style=height:2000px></div><a href=/e>Last</a></main>"""
FOCUSED = """(() => { const top = document.activeElement, own = top.contentDocument?.activeElement ?? top;
    return own.ariaLabel ?? own.textContent })()"""


def test_the_view_has_the_outline_and_the_stops_that_the_tab_key_really_makes(scanner, engine):
    view = scanner.scan(PAGE, "image-alt", view="drawing").view
    assert [(each.role, each.name, each.level) for each in view.landmarks] == [
        ("banner", "", 1),
        ("navigation", "Sections", 2),
        ("main", "", 1),
    ]
    assert [(each.name, each.level) for each in view.headings] == [("Seeds", 1), ("Kale", 3), ("Order", 2)]
    with opened(engine, EgressPolicy([scanner.site.address], public=False), scanner.site.url) as tab:
        reached = []
        for _ in view.stops:
            press(tab, "Tab")
            reached.append(evaluate(tab, FOCUSED))
    assert reached == ["First", "Skip", "Beans", "Green", "Name", "More", "Quiet", "Code", "Last"]
    assert [each.name or "Quiet" for each in view.stops] == reached
    first, skip, _, _, name, _, quiet, *_ = view.stops
    assert (first.role, first.states, name.role, name.states) == ("button", ("collapsed",), "textbox", ("required",))
    assert (skip.box, quiet.states, view.layout.picture_jpeg_base64) == (None, ("hidden from screen readers",), None)
    assert name.box[0] > first.box[2]


def test_the_screenshot_reaches_below_the_screen_unless_the_page_shows_a_secret(scanner):
    markup = "<h1>Hello, hunter22</h1><div style='height:1500px'></div><div style='height:500px;background:#00f'></div>"
    layout = scanner.scan(markup, "image-alt", view="screenshot").view.layout
    picture = Image.open(io.BytesIO(base64.b64decode(layout.picture_jpeg_base64)))
    red, _, blue = picture.getpixel((100, picture.height - 50))
    assert (round(picture.height / picture.width, 2), red < 20 < 230 < blue) == (round(layout.height / 1280, 2), True)
    assert not scanner.scan(
        markup, "image-alt", view="screenshot", secrets=["hunter22"]
    ).view.layout.picture_jpeg_base64


def test_a_long_list_says_how_much_it_leaves_out(scanner):
    view = scanner.scan("<a href=/a>Kale</a> " * (MAX_ENTRIES + 7), "image-alt", view="drawing").view
    assert (len(view.stops), view.left_out) == (MAX_ENTRIES, {"stops": 7})
