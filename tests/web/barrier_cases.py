"""Barriers that auditors find. Each situation is set in an ordinary page, with a header, text and links."""
# Markup reads best on one line.
# ruff: noqa: E501

import base64
import io

from PIL import Image

from tests.web.cases import BLACK, CLEAN, FAILED, REVIEW, SOWING
from tests.web.scanning import PROSE


def ordinary(markup):
    return f"""<header><nav><a href=/seeds>Seeds</a> <a href=/events>Events</a></nav></header>
        <main><h1>Seed library</h1><p>Borrow in spring. See the <a href=/calendar>sowing calendar</a>.</p>{markup}</main>
        <footer><a href=/contact>Contact us</a></footer>"""


def gif(size=40, frames=2, **options):
    first, *rest = (Image.new("L", (size, size), 60 * number) for number in range(frames))
    with io.BytesIO() as file:
        first.save(file, "GIF", save_all=True, append_images=rest, **options)
        return f"data:image/gif;base64,{base64.b64encode(file.getvalue()).decode()}"


def pair(barrier, mended, outcome=REVIEW):
    return {"the barrier": (barrier, outcome), "mended": (mended, CLEAN)}


BOXES = "<label><input type=checkbox name=crop>Beans</label><label><input type=checkbox name=crop>Peas</label>"
NAME = "<label for=n>Plot</label><input id=n>"
HEAD = "<tr><th>Plant<th>Sow"
ARABIC = "تعير المكتبة البذور في الربيع وتطلب إعادة بعضها بعد الحصاد."
BACKED = f'style="width:80px;height:80px;background:url(&quot;{BLACK}&quot;)"'
IMAGE = f'<img src="{gif(frames=1)}" width=120 height=120'
SUBMENU = "<style>.m ul{{display:none}} .m:hover ul{}{{display:block}}</style><div class=m><a href=/a>Crops</a><ul><li><a href=/b>Beans</a></ul></div>"
DROPDOWN = """<style>.m ul{{display:none;position:absolute;margin:0}} .m li:hover ul{1}{{display:block}}</style><ul class=m><li><a href=/>Home</a>
  <li><a href=/a {0}>Crops</a><ul><li><a href=/b>Beans</a><li><a href=/c>Peas</a></ul></ul>"""
CHOICES = "<select aria-label=Crop>{}<option>Beans{}<option>Kale</select>"
TABS = "<nav><ul><li class=active><a href=/a style=color:#b00;{}>Beans</a><li><a href=/b>Peas</a></ul></nav>"
CAPTCHA = f"<form><p>{IMAGE} style=height:40px alt=''><input name=captcha aria-label=Code></p>{{}}</form>"
BOXED = "<style>.r{{display:flex}} .r p{{width:90px}}</style><div class=r><p>{}<p>{}</div><div class=r><p>Beans<p>9</div><div class=r><p>Peas<p>12</div>"
STOCK = "<table><tr><th>Crop<th>Stock<tr><td>Beans<td bgcolor=red>{}<tr><td>Peas<td bgcolor=lime>{}</table>"
JQUERY = "<script>jQuery = {_data: () => ({click: [{selector: '.more'}]})}; document.onclick = () => {}</script>"
LISTENS = "<script>more.addEventListener('click', () => {})</script>"

BARRIERS = {
    "checkbox-group": pair(f"<p>Which crops?</p>{BOXES}", f"<fieldset><legend>Which crops?</legend>{BOXES}</fieldset>"),
    "captcha": pair(CAPTCHA.format(""), CAPTCHA.format("<button>Listen to the code</button>"))
    | {"a logo over a search": (f"<form>{IMAGE} style=height:40px alt=Seeds><input aria-label=Search></form>", CLEAN)},
    "fake-option-group": pair(
        CHOICES.format("<option>-- Pods --", "<option>-- Leaves --"), CHOICES.format("<option>-- Choose --", "")
    ),
    "current-colour-only": pair(TABS.format(""), TABS.format("font-weight:bold")),
    "cell-picture-only": pair(
        *(STOCK.format(f"{IMAGE} style=width:16px;height:16px alt='{alt}'>", "In") for alt in ("", "Out"))
    ),
    "fake-table": pair(
        BOXED.format("<b>Crop</b>", "<b>Weeks</b>"),
        BOXED.format("Kale", "5"),
    ),
    "table-order": pair(
        "<table><tr><td>Beans<br>Peas<br>Kale<td>4<br>5<br>9</table>",
        "<table><tr><td>Seed library<br>4 Mill Lane<br>Marsh End<td>Open<br>on weekdays<br>until five</table>",
    ),
    "cell-colour-only": pair(STOCK.format("", ""), STOCK.format("Out", "In")),
    "hover-menu": pair(DROPDOWN.format("", ""), DROPDOWN.format("aria-expanded=false", ""))
    | {
        "open on focus, and said to be closed": (
            DROPDOWN.format("aria-expanded=false", ", .m li:focus-within ul"),
            REVIEW,
        )
    },
    "group-name": pair(f"<fieldset>{BOXES}</fieldset>", f"<fieldset><legend>Crops</legend>{BOXES}</fieldset>")
    | {"an empty legend": (f"<fieldset><legend></legend>{NAME}</fieldset>", REVIEW)},
    "field-note-untied": pair(
        f"<div>{NAME}<p class=hint>Two digits</p></div>",
        "<div><label for=n>Plot</label><input id=n aria-describedby=h><p id=h class=hint>Two digits</p></div>",
    ),
    "placeholder-label": pair("<input placeholder=Plot>", "<label>Plot <input placeholder=12></label>")
    | {"a search with its button": ("<form><input placeholder=Search><button>Go</button></form>", CLEAN)},
    "field-colour-only": pair(
        f"{NAME}<label style=color:#c00>Town <input></label>",
        f"{NAME}<label style=color:#c00>Town (required) <input></label>",
    )
    | {"a red edge": ("<label>Town <input style='border:2px solid red'></label>", REVIEW)},
    "label-distance": pair("<label for=n style='margin-right:500px'>Plot</label><input id=n>", NAME),
    "label-unattached": pair("<label for=m>Plot</label><input id=n>", NAME, FAILED),
    "input-purpose": pair(
        "<label>First name <input></label>", "<label>First name <input autocomplete=given-name></label>"
    ),
    "paste-blocked": pair("<input type=password onpaste='return false'>", "<input type=password>"),
    "table-scope": pair(
        f"<table>{HEAD}<tr><th>Bean<td>May</table>",
        "<table><tr><th scope=col>Plant<th scope=col>Sow<tr><th scope=row>Bean<td>May</table>",
    )
    | {
        "two levels": (f"<table><tr><th colspan=2>Spring<th>All{HEAD}<th>Sum{SOWING}</table>", REVIEW),
        "one axis": (f"<table>{HEAD}<tr><td>Bean<td>May</table>", CLEAN),
    },
    "table-ragged": pair(
        f"<table>{HEAD}{SOWING}</table>", f"<table>{HEAD}<tr><td>Bean<td rowspan=2>May<tr><td>Pea</table>"
    ),
    "table-nested": pair(
        f"<table>{HEAD}<tr><td>Bean<td><table>{SOWING}</table></table>",
        f"<table role=presentation><tr><td><table>{HEAD}</table></table>",
    ),
    "table-only-headers": pair(
        f"<table>{HEAD}<tr><th>Bean<th>May</table>", f"<table>{HEAD}<tr><th>Bean<td>May</table>"
    ),
    "table-header-blank": pair(
        "<table><tr><th>Plant<th><tr><td>Bean<td>May</table>", "<table><tr><th><th>Sow<tr><th>Bean<td>May</table>"
    ),
    "table-caption": pair(
        f"<table>{HEAD}<tr><td>Bean<td>May</table>",
        f"<table><caption>Sowing</caption>{HEAD}<tr><td>Bean<td>May</table>",
    ),
    "text-table": pair(
        "<pre>Plant    Sow\nBean     May\nPea      June</pre>", "<pre>a    = 1;\nb    = 2;\nc    = 3;</pre>"
    ),
    "aria-list-content": pair(
        "<div role=list><div>Stray</div><div role=listitem>Maps</div></div>",
        "<div role=list><div><div role=listitem>Maps</div></div></div>",
        FAILED,
    ),
    "link-punctuation": pair("<a href=/2>»</a>", "<a href=/2 aria-label='Next page'>»</a>"),
    "link-as-button": pair("<a href=#>Add to basket</a>", "<a href=#>Back to top</a><a href=# role=button>Add</a>")
    | {"a script's address": ("<a href='javascript:add()'>Add</a>", REVIEW)},
    "link-new-window": pair(
        "<a href=/a target=_blank>Rules</a>", "<a href=/a target=_blank>Rules (opens in a new tab)</a>"
    ),
    "link-file-type": pair("<a href=/a.pdf>Rules</a>", "<a href=/a.pdf>Rules</a> (PDF)"),
    "linked-recording": pair("<a href=/a.mp3>Our talk</a>", "<a href=/a.mp3>Our talk</a> <a href=/a>Transcript</a>"),
    "link-title-repeats": pair("<a href=/a title=Rules>Rules</a>", "<a href=/a title='As of May'>Rules</a>"),
    "link-fragment-missing": pair(
        "<a href=#hours>Hours</a>", "<a href=#hours>Hours</a><h2 id=hours>Hours</h2><a href=#/app>App</a>"
    ),
    "link-adjacent": pair(
        f"<a href=/a>{IMAGE} alt=Beans></a> <a href=/a>Beans</a>", f"<a href=/a>{IMAGE} alt=''> Beans</a>"
    ),
    "link-unmarked": pair(
        f"<p>{PROSE} <a href=/a style='color:inherit;text-decoration:none'>Join</a></p>",
        f"<p>{PROSE} <a href=/a style=color:inherit>Join</a></p>",
    ),
    "background-image": pair(
        f"<div {BACKED}></div>", f"<div role=img aria-label=Beans {BACKED}></div><div {BACKED}>Beans</div>"
    ),
    "generated-text": pair(
        "<style>.n::after{content:' sold out'}</style><p class=n>Beans</p>",
        "<style>.n::after{content:'→'}</style><p class=n>Beans</p>",
    ),
    "image-title-conflict": pair(
        f"{IMAGE} alt='Broad beans' title='Our shed'>", f"{IMAGE} alt='Broad beans' title='Beans in May'>"
    )
    | {"decoration with a title": (f"{IMAGE} alt='' title='Our shed'>", REVIEW)},
    "image-spacer": pair(f"<img src='{gif(1, 1)}' width=40 alt=gap>", f"<img src='{gif(1, 1)}' width=40 alt=''>"),
    "image-link-silent": pair(
        f"<a href=/a>{IMAGE} alt=''>Events</a>", f"<a href=/a>{IMAGE} alt='A swap in May'>Events</a>"
    ),
    "image-alt-long": pair(f"{IMAGE} alt='{PROSE * 3}'>", f"{IMAGE} alt='{PROSE}'>"),
    "name-vague": pair("<iframe title=iframe></iframe>", "<iframe title='Map of the plots'></iframe>")
    | {"an image button": (f"<input type=image src='{gif()}' alt=Button>", REVIEW)},
    "embedded-player": pair(
        "<iframe title=Talk src=https://player.vimeo.com/video/1></iframe>", "<iframe title=Map srcdoc=Plots></iframe>"
    ),
    "animated-image": pair(
        f"<img alt=Sun src='{gif(loop=0, duration=200)}'>", f"<img alt=Sun src='{gif(loop=2, duration=200)}'>"
    )
    | {"once, but long": (f"<img alt=Sun src='{gif(duration=4000)}'>", REVIEW), "still": (f"{IMAGE} alt=Sun>", CLEAN)},
    "css-order": pair(
        "<div style=display:flex><p style=order:2>Sow</p><p>Water</p></div>",
        f"<div style='display:flex;flex-direction:row-reverse'>{IMAGE} alt=''><p>Water</p></div>",
    )
    | {"floats": ("<div><p style=float:right>Sow</p><p style=float:right>Water</p></div>", REVIEW)},
    "click-scripted": pair(f"<div id=more>More crops</div>{LISTENS}", f"<button id=more>More crops</button>{LISTENS}")
    | {
        "delegated by jQuery": (f"<dl><dt class=more>More crops</dl>{JQUERY}", REVIEW),
        "delegated by a framework": (
            "<p style=cursor:pointer>More</p><script>document.onclick = () => {}</script>",
            REVIEW,
        ),
    },
    "control-role": pair(
        f"<div id=more tabindex=0>More</div>{LISTENS}", f"<div id=more tabindex=0 role=button>More</div>{LISTENS}"
    ),
    "hover-only": pair(SUBMENU.format(""), SUBMENU.format(", .m:focus-within ul"))
    | {
        "by script": (
            "<span onmouseover='tip.hidden=false'>Chitting</span><span id=tip hidden>Sprouting</span>",
            REVIEW,
        )
    },
    "focus-idle": pair(
        "<p tabindex=0>Open daily</p>", f"<div tabindex=0 style='overflow:auto;height:20px'>{PROSE}</div>"
    ),
    "focus-thin": pair(
        "<style>main a:focus{outline:1px dotted}</style>", "<style>main a:focus{outline:2px solid}</style>"
    ),
    "focus-removed": pair("<a href=/a onfocus='this.blur()'>Join</a>", "<a href=/a onfocus='note(this)'>Join</a>"),
    "context-change": pair(
        "<select onchange='location.href=this.value'><option>Beans</select>",
        "<select onchange='total()'><option>Beans</select>",
    ),
    "down-event": pair("<button onmousedown='buy()'>Buy</button>", "<button onclick='buy()'>Buy</button>"),
    "drag-only": pair("<p draggable=true>Beans</p>", "<p draggable=true>Beans <button>Move up</button></p>"),
    "access-key": pair("<a href=/a accesskey=f>Find</a>", "<a href=/a accesskey=4>Find</a>"),
    "title-only": pair(
        "<span title='Closed on public holidays'>Hours</span>", "<span>Hours, but closed on public holidays</span>"
    ),
    "colour-instruction": pair("<p>Required fields are marked in red.</p>", "<p>The beans come in red and white.</p>"),
    "position-instruction": pair(
        "<p>To join, use the form on the right.</p>", "<p>Choose a seed in the right season.</p>"
    ),
    "spaced-letters": pair("<h2>W E L C O M E</h2>", "<p>A B C D E F G</p>"),
    "look-alike-letters": pair("<p>Free s\u0435eds</p>", "<p>Free seeds, <span lang=ru>семена</span></p>"),
    "text-art": pair(
        "<pre>  \\\\|//\n --(*)--\n  //|\\\\\n ___|___</pre>",
        "<pre role=img aria-label=Sun>  \\\\|//\n --(*)--\n  //|\\\\\n ___|___</pre>",
    ),
    "phrase-language": pair(
        "<p>The sign says добро пожаловать.</p>", "<p>The sign says <span lang=ru>добро пожаловать</span>.</p>"
    )
    | {"a language's own name": ("<a href=/cy>Cymraeg</a>", REVIEW)},
    "quotation-language": pair(
        "<p>She said <q>nous avons toujours besoin de graines pour le jardin</q>.</p>",
        "<p>She said <q lang=fr>nous avons toujours besoin de graines pour le jardin</q>.</p>",
    ),
    "text-direction": pair(f"<p lang=ar>{ARABIC}</p>", f"<p lang=ar dir=rtl>{ARABIC}</p>")
    | {"English from the right": (f"<p dir=rtl>{PROSE}</p>", REVIEW)},
    "text-hidden": pair(f"<p aria-hidden=true>{PROSE}</p>", f"<p aria-hidden=true>{PROSE}</p><p>{PROSE}</p>"),
    "struck-text": pair("<span style=text-decoration:line-through>£4</span> £2", "<del>£4</del> £2"),
    "heading-misused": pair(f"<h2>{PROSE} {PROSE}</h2>", "<h2>Hours</h2>")
    | {"its role removed": ("<h2 role=none>Hours</h2>", REVIEW)},
    "viewport-text": pair("<style>h1{font-size:3vw}</style>", "<style>h1{font-size:calc(1rem + 1vw)}</style>"),
    "enlarged-text-clipping": pair(
        "<div style='height:44px;width:200px;overflow:hidden'>Borrow seeds today and sow them</div>",
        "<div style='height:3em;width:12em;overflow:hidden'>Borrow seeds today and sow them</div>",
    ),
    "line-spacing": pair(
        f"<p style='width:300px;line-height:1'>{PROSE}</p>", f"<p style='width:300px;line-height:1.5'>{PROSE}</p>"
    ),
    "line-length": pair(f"<p>{PROSE * 4}</p>", f"<p style=max-width:60ch>{PROSE * 4}</p>"),
    "text-justified": pair(
        f"<p style='width:300px;text-align:justify'>{PROSE}</p>", f"<p style=width:300px>{PROSE}</p>"
    ),
    "colour-pair": pair(f"<p style=color:#333>{PROSE}</p>", f"<p style='color:#333;background:#fff'>{PROSE}</p>"),
    "text-tiny": pair(f"<p style=font-size:9px>{PROSE}</p>", f"<p style=font-size:13px>{PROSE}</p>"),
    "text-capitals": pair(f"<p>{PROSE.upper()}</p>", "<p>OPEN TODAY</p>"),
    "text-italic": pair(f"<p><i>{PROSE}</i></p>", f"<p>{PROSE} <i>Vicia faba</i></p>"),
    "abbreviation": pair(
        "<p>Ask the RHS about it.</p>", "<p>Ask the Royal Horticultural Society (RHS) for the PDF.</p>"
    ),
    "presentational-markup": pair("<center><font color=green>Open</font></center>", "<p><b>Open</b></p>", FAILED),
    "id-repeated": pair("<p id=a>Beans</p><p id=a>Peas</p>", "<p><a id='a'/>Beans</p><p id=b>Peas</p>", FAILED),
    # Kinds of case on which earlier rules were wrong.
    "button-name": pair(
        "<style>button::before{content:'\\f101'}</style><button></button>",
        "<style>button::before{content:'\\2605' / 'Keep'}</style><button></button>",
        FAILED,
    ),
    "link-name": pair(
        "<style>i::before{content:'Pay'}</style><a href=/a><i aria-hidden=true></i></a>",
        "<style>[data-t]::before{content:attr(data-t)}</style><a href=/a data-t=Pay></a>",
        FAILED,
    ),
    "field-label": {
        situation: (
            f"<label for=n>Remind me</label><on-off id=n role=switch aria-checked=false tabindex=0></on-off><script>customElements.define('on-off', class extends HTMLElement {{ static formAssociated = {value} }})</script>",
            outcome,
        )
        for situation, value, outcome in (("a form's custom element", "true", CLEAN), ("any other", "false", FAILED))
    },
    "contrast": {
        "a pale first line": ("<style>#p::first-line{color:#ccc}</style><p id=p>Open at nine</p>", FAILED),
        "a dark first line": ("<style>#p{color:#ccc}#p::first-line{color:#000}</style><p id=p>Open at nine</p>", CLEAN),
        "a pale second line": (
            "<style>#p{color:#ccc}#p::first-line{color:#000}</style><p id=p>Open<br>at nine</p>",
            FAILED,
        ),
        "a pale option": (
            "<select size=3><option>North<option style='color:#ddd;background:#fff'>South</select>",
            FAILED,
        ),
        "a disabled field's hint": (
            "<input disabled aria-describedby=h><span id=h style=color:#bbb>Eight digits</span>",
            REVIEW,
        ),
    },
    "control-contrast": {
        "drawn by a sibling": (
            "<div style='position:relative;display:inline-flex'><input style='border:0;background:none;padding:16px'><span style='position:absolute;inset:0;border:2px solid'></span></div>",
            CLEAN,
        ),
        **{
            f"a switch with a knob of {knob}": (
                f"""<input type=checkbox style="appearance:none;width:32px;height:16px;border:1px solid #ddd;background:url(&quot;data:image/svg+xml,%3csvg xmlns='http://www.w3.org/2000/svg'%3e%3ccircle r='3' fill='%23{knob}'/%3e%3c/svg%3e&quot;)">""",
                outcome,
            )
            for knob, outcome in (("bfbfbf", FAILED), ("555", CLEAN))
        },
    },
    "focus-visible": {
        "one link of a kind, by its id": ("<style>#pay{outline:none}</style><p><a id=pay href=/a>Pay</a></p>", FAILED)
    },
    "text-spacing-clipping": {
        f"clamped to {lines} lines": (
            f"<p style='font:16px/1.5 monospace;width:52ch;display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:{lines};overflow:hidden'>{PROSE}</p>",
            outcome,
        )
        for lines, outcome in ((1, CLEAN), (2, FAILED), (4, CLEAN))
    },
}
