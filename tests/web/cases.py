"""For each rule of our own, and each correction of axe-core's: a situation, its markup and the outcome."""
# Markup reads best on one line.
# ruff: noqa: E501

from tests.web.flyers import FLYER, STRIP, SWAP, TRANSCRIPT, inline, lettered
from tests.web.scanning import PICTURE, PROSE, page

FAILED, REVIEW, CLEAN = "failed", "needs_review", None
GERMAN = (
    "Die Bibliothek verleiht im Frühjahr Saatgut und bittet darum, nach der Ernte im Herbst einen Teil davon "
    "zurückzubringen, damit auch andere Menschen im nächsten Jahr etwas aussäen können. "
)
BLACK = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'%3E%3Crect width='100%25' height='100%25'/%3E%3C/svg%3E"
MENU = '<nav><a href="/seeds">Seeds</a> <a href="/events">Events</a></nav>'
MANY_LINKS = "".join(f'<p><a href="/{number}">Packet {number}</a></p>' for number in range(60))
STICKY = '<header style="position:sticky;top:0;height:90px;background:#fff">Seeds</header>'
TRAP = '<a href=/a>Before</a><input aria-label=Code onkeydown="{}"><a href=/b id=after>After</a>'
NO_TAB = "if (event.key == 'Tab') event.preventDefault();"
TIP = """<style>.tip {{ display: none; position: absolute; top: {}px; left: 0; background: #fff; padding: 8px; {} }}
  .term:hover .tip {{ display: block }}</style>
  <span class=term style="position:relative">Chitting<span class=tip>Sprouting before planting</span></span>"""
TICKER = "<p>Seeds</p><p id=n>0</p><script>setInterval(() => n.textContent++, 2000)</script>"


def rows(*cells):
    return "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in cells)


SOWING = rows(("Plant", "Sow", "Harvest"), ("Bean", "February", "June"), ("Tomato", "March", "August"))

CASES = {
    "contrast": {
        "grey on white": ('<p style="color:#777">Seeds</p>', FAILED),
        "just enough": ('<p style="color:#767676">Seeds</p>', CLEAN),
        "large text needs less": ('<p style="color:#888;font-size:24px">Seeds</p>', CLEAN),
        "faded by an ancestor": ('<div style="opacity:.4"><p>Seeds</p></div>', FAILED),
        "another colour space": ('<p style="color:oklch(0.8 0.1 140)">Seeds</p>', FAILED),
        "white on a dark picture": (f'<p style="color:#fff;background:url(&quot;{BLACK}&quot;)">Seeds</p>', CLEAN),
        "dark on a dark picture": (f'<p style="color:#333;background:url(&quot;{BLACK}&quot;)">Seeds</p>', FAILED),
        "dark on a picture far down": (
            f'<p style="margin-top:3000px;color:#333;background:url(&quot;{BLACK}&quot;)">Seeds</p>',
            FAILED,
        ),
        "on a picture that is missing": ('<p style="color:#ccc;background:url(/gone.png)">Seeds</p>', REVIEW),
        "white over a sibling image": (
            f'<img alt="" src="{BLACK}" width=300 height=99><p style="position:absolute;top:9px;color:#fff">Seeds</p>',
            CLEAN,
        ),
        "dark over a sibling box": (
            '<div style="height:99px;background:#000"></div><p style="margin-top:-60px;color:#333">Seeds</p>',
            FAILED,
        ),
        "pale on a pseudo-element": (
            "<style>div::before{content:'';position:absolute;inset:0;background:#000;z-index:-1}</style><div style='position:relative'><p style='color:#ccc'>Seeds</p></div>",
            CLEAN,
        ),
        "pale on an inset shadow": ('<p style="color:#ccc;box-shadow:inset 0 0 0 99px #000">Seeds</p>', CLEAN),
        "spilling out of its dark box": (
            '<div style="height:4px;background:#000;color:#ccc"><br>Seeds to borrow</div>',
            FAILED,
        ),
        "the dark end of a gradient": (
            '<p style="color:#fff;background:linear-gradient(90deg,#000 40%,#fff)">Seeds</p>',
            CLEAN,
        ),
        "on a dark canvas": (page('<p style="color:#ccc">Seeds</p>', "<style>html{color-scheme:dark}</style>"), CLEAN),
        "in a frame over a dark page": (
            "<body style='background:#000'><iframe srcdoc='<p style=color:#ccc>Seeds</p>'></iframe>",
            CLEAN,
        ),
        "in a frame far down": (
            "<iframe style='margin:2000px 99px' srcdoc='<p style=color:#ccc>Seeds</p>'></iframe>",
            FAILED,
        ),
        "inverted by a filter": ('<p style="filter:invert(1);background:#fff;color:#666">Seeds</p>', CLEAN),
        "filled with a gradient": (
            '<p style="color:transparent;background:linear-gradient(red,blue) text">Seeds</p>',
            REVIEW,
        ),
        "still fading in": (
            "<style>@keyframes in{from{opacity:.1}}</style><p style='animation:in 60s'>Seeds</p>",
            CLEAN,
        ),
        "for screen readers only": ('<p style="color:#ccc;position:absolute;clip:rect(0 0 0 0)">Seeds</p>', CLEAN),
        "in a closed disclosure": (
            '<details style="color:#ccc"><summary style="color:#000">More</summary>Seeds</details>',
            CLEAN,
        ),
        "a disabled control's label": ('<label style="color:#ccc">Name <input disabled></label>', CLEAN),
        "a pale placeholder": ("<style>::placeholder{color:#bbb}</style><input placeholder=Name>", FAILED),
        "a faded placeholder": ("<style>::placeholder{color:#000;opacity:.3}</style><input placeholder=Name>", FAILED),
        "in a drawing": ('<svg><text y="20" fill="#ccc">Seeds</text></svg>', REVIEW),
        "a logo": ('<a class="site-logo" href="/" style="color:#aaa">Seeds</a>', REVIEW),
    },
    "contrast-enhanced": {
        "enough only for level AA": ('<p style="color:#666">Seeds</p>', FAILED),
        "dark grey": ('<p style="color:#555">Seeds</p>', CLEAN),
    },
    "control-contrast": {
        "a faint border": ('<input style="border:1px solid #ddd">', FAILED),
        "a faint border and a placeholder": ('<input style="border:1px solid #ddd" placeholder=Name>', REVIEW),
        "the browser's own": ("<input><textarea></textarea>", CLEAN),
        "drawn by its wrapper": ('<div style="border:1px solid #333"><input style="border:0"></div>', CLEAN),
    },
    "link-in-text": {
        "colour alone": (f'<p>{PROSE} <a href=/a style="text-decoration:none;color:#00c">Join</a></p>', FAILED),
        "underlined": (f'<p>{PROSE} <a href=/a style="color:#00c">Join</a></p>', CLEAN),
        "in another typeface": (
            f'<p>{PROSE} <a href=/a style="text-decoration:none;color:#00c"><code>sow</code></a></p>',
            CLEAN,
        ),
        "much lighter": (f'<p>{PROSE} <a href=/a style="text-decoration:none;color:#0072aa">Join</a></p>', CLEAN),
        "like a far word, and unlike its neighbours": (
            '<p><span style="color:#03b">static</span> <span>sow</span>(<a href=/a style="text-decoration:none;color:#0072aa">Seed</a> <span>bean</span>)</p>',
            CLEAN,
        ),
        "like its neighbours, and unlike a far word": (
            '<p><span>static</span> <span style="color:#03b">sow</span>(<a href=/a style="text-decoration:none;color:#0072aa">Seed</a> <span style="color:#03b">bean</span>)</p>',
            FAILED,
        ),
        "on a line of its own": (
            f'<p>{PROSE}<br><a href=/a style="text-decoration:none;color:#00c">Join</a></p>',
            CLEAN,
        ),
    },
    "target-size": {
        "small and crowded": (
            '<button style="all:unset;display:block;height:16px">Up</button><button style="display:block;height:40px">Down</button>',
            FAILED,
        ),
        "small with room": ('<button style="height:16px;margin:20px">Up</button><button>Down</button>', CLEAN),
        "a cramped list": ("<ul><li><a href=/a>Beans</a><li><a href=/b>Peas</a><li><a href=/c>Kale</a></ul>", FAILED),
        "cramped, and repeated with room": (
            "<p><a href=/a>Beans</a><p><a href=/b>Peas</a><ul><li><a href=/a>Beans</a><li><a href=/b>Peas</a></ul>",
            CLEAN,
        ),
        "cramped, and repeated as cramped": (
            "<ul><li><a href=/a>Beans</a><li><a href=/b>Peas</a><li><a href=/a>Beans</a><li><a href=/b>Peas</a></ul>",
            FAILED,
        ),
        "a large link in a drawing": ("<svg><a href=/a><rect width=60 height=60 /></a></svg>", CLEAN),
        "in sentences": ("<p>Sow <a href=/a>beans</a> now<br>Sow <a href=/b>peas</a> later</p>", CLEAN),
    },
    "label-in-name": {
        "another word": ('<button aria-label="Submit">Join</button>', FAILED),
        "more words": ('<button aria-label="Join the library">Join!</button>', CLEAN),
        "a symbol": ('<button aria-label="Close">X</button>', CLEAN),
        "an abbreviation": ('<button aria-label="Previous page">Prev</button>', REVIEW),
        "a script without spaces": ('<button aria-label="種子を検索する">検索</button>', CLEAN),
    },
    "aria-prohibited-description": {
        "on a div": ('<div aria-roledescription="slide">Seeds</div>', FAILED),
        "on a group": ('<div role=group aria-roledescription="slide">Seeds</div>', CLEAN),
    },
    "aria-hidden-focus": {
        "a hidden link": ('<div aria-hidden="true"><a href=/a>Seeds</a></div>', FAILED),
        "a focus guard": ('<div aria-hidden="true" tabindex=0></div>', REVIEW),
    },
    "aria-required-children": {
        "a wrong child": ("<div role=tablist><a href=/a>Seeds</a></div>", FAILED),
        "not filled yet": ("<div role=listbox aria-label=Seeds></div>", CLEAN),
    },
    "language-mismatch": {
        "German declared as English": (f"<p>{GERMAN * 2}</p>", FAILED),
        "too short to be sure": ("<html lang=en><p>Wir verleihen im Frühjahr Saatgut und Werkzeug.</p>", REVIEW),
        "as declared": (f"<html lang=de-AT><p>{GERMAN * 2}</p>", CLEAN),
        "code": (f"<p>{PROSE}</p><pre>{GERMAN * 9}</pre>", CLEAN),
    },
    "passage-language": {
        "wrongly marked": (f'<p lang="fr">{GERMAN}</p>', FAILED),
        "not marked": (f"<p>{PROSE * 30}</p><p>{GERMAN}</p>", REVIEW),
        "marked": (f'<p>{PROSE}</p><p lang="de">{GERMAN}</p>', CLEAN),
        "a language menu": ('<a href=/de lang="de">Deutsch</a> <a href=/fr lang="fr">Français</a>', CLEAN),
    },
    "title-placeholder": {
        "from a template": ("<html><title>React App</title>", REVIEW),
        "written": ("<p>Seeds</p>", CLEAN),
    },
    "image-alt-placeholder": {
        "a file name": (f'<img src="{PICTURE}" alt="IMG_2041.jpg">', REVIEW),
        "an exporter's code": (f'<img src="{PICTURE}" alt="P7#yIS1">', REVIEW),
        "a description": (f'<img src="{PICTURE}" alt="A bean">', CLEAN),
    },
    "image-hidden": {
        "large": (f'<img src="{PICTURE}" alt="" width=300 height=200>', REVIEW),
        "an icon": (f'<img src="{PICTURE}" alt="">', CLEAN),
    },
    "image-of-text": {
        "a strip": (f'<img src="{inline(STRIP)}" alt="Borrow seeds today">', REVIEW),
        "a strip with no text": (f'<img src="{PICTURE}" alt="Borrow seeds today" width=300 height=40>', CLEAN),
    },
    "image-text-missing": {
        "a flyer": (f'<img src="{inline(FLYER)}" alt="Seed swap">', REVIEW),
        "with its words": (f'<img src="{inline(FLYER)}" alt="Seed swap"><p>{TRANSCRIPT}</p>', CLEAN),
    },
    "image-text-contrast": {
        "pale": (f'<img src="{inline(lettered(SWAP, ink="#bbb"))}" alt="Seed swap">', REVIEW),
        "dark": (f'<img src="{inline(FLYER)}" alt="Seed swap">', CLEAN),
    },
    "frame-not-seen": {
        "missing": ("<iframe title=Map src=/map></iframe>", REVIEW),
        "seen": ("<iframe title=Map srcdoc=Plots></iframe>", CLEAN),
    },
    "captions-file": {
        "missing": ("<video src=/tone.wav controls><track kind=captions src=/none.vtt></video>", FAILED),
        "no track": ("<video src=/tone.wav controls></video>", CLEAN),
    },
    "link-vague": {
        "alone": ("<p><a href=/a>Read more</a></p>", REVIEW),
        "specific": ("<p><a href=/a>Sowing calendar</a></p>", CLEAN),
    },
    "link-vague-alone": {
        "in a sentence": ("<p>The calendar is <a href=/a>here</a>.</p>", REVIEW),
        "a command's name": ("<p>Page with <a href=/a><code>more</code></a>.</p>", CLEAN),
    },
    "link-same-name": {
        "in one sentence": ("<p>Ask <a href=/a>us</a> or visit <a href=/b>us</a>.</p>", REVIEW),
        "to one place": ("<p>Ask <a href=/a/>us</a> or visit <a href=/a/index.html>us</a>.</p>", CLEAN),
    },
    "link-same-name-anywhere": {
        "in two items": ("<li>Beans <a href=/a>Order</a><li>Peas <a href=/b>Order</a>", REVIEW),
        "different names": ("<a href=/a>Beans</a> <a href=/b>Peas</a>", CLEAN),
    },
    "frame-same-title": {
        "different content": ("<iframe title=Map srcdoc=A></iframe><iframe title=Map srcdoc=B></iframe>", REVIEW),
        "the same content": ("<iframe title=Map srcdoc=A></iframe><iframe title=Map srcdoc=A></iframe>", CLEAN),
    },
    "label-placeholder": {"from a template": ("<h2>Heading 2</h2>", REVIEW), "written": ("<h2>Beans</h2>", CLEAN)},
    "field-label-repeated": {
        "twice": ("<label>Name <input></label><label>Name <input></label>", REVIEW),
        "under headings": ("<h2>You</h2><label>Name <input></label><h2>Friend</h2><label>Name <input></label>", CLEAN),
    },
    "error-description": {
        "no message": ("<input aria-invalid=true>", REVIEW),
        "a message": ("<input aria-invalid=true aria-describedby=e><p id=e>Enter a name</p>", CLEAN),
    },
    "radio-group": {
        "loose": ("<input type=radio name=a><input type=radio name=a>", REVIEW),
        "in a fieldset": ("<fieldset><legend>Plot</legend><input type=radio name=a><input type=radio name=a>", CLEAN),
    },
    "sensory-instruction": {
        "by colour": ("<p>To join, press the green button.</p>", REVIEW),
        "by name": ("<p>To join, press the Join button.</p>", CLEAN),
    },
    "fake-heading": {
        "a bold line": (f"<p><b>Opening hours</b></p><p>{PROSE}</p>", REVIEW),
        "a bold start": (f"<p><b>Opening hours</b> {PROSE}</p>", CLEAN),
    },
    "heading-order": {
        "a level is skipped": ("<h1>Seeds</h1><p role=heading aria-level=3>Beans</p>", FAILED),
        "back up by two": ("<h2>Beans</h2><h3>Broad</h3><h5 hidden>Old</h5><h1>Tools</h1>", CLEAN),
    },
    "fake-list": {
        "typed numbers": ("<p>1. Choose</p><p>2. Sow</p><p>3. Return</p>", REVIEW),
        "code": ("<pre>- a<br>- b<br>- c</pre>", CLEAN),
    },
    "table-headers-missing": {
        "data": (f"<table>{SOWING}</table>", REVIEW),
        "marked as layout": (f"<table role=presentation>{SOWING}</table>", CLEAN),
    },
    "table-header-unused": {
        "a column with no cells": (f"<table><tr><th>A<th>B<th>C<th>D{SOWING}</table>", FAILED),
        "passed over by headers": ("<table><tr><th id=a>A<th>B<tr><td>1<td headers=a>2</table>", FAILED),
        "spanned": ("<table><tr><th>A<th>B<tr><td rowspan=2>1<td>2<tr><td>3</table>", CLEAN),
    },
    "layout-table": {
        "with headers": ("<table role=presentation><tr><th>Plant<tr><td>Bean</table>", REVIEW),
        "data": ("<table><tr><th>Plant<tr><td>Bean</table>", CLEAN),
    },
    "bypass": {"nothing": (f"{MENU}<p>{PROSE}</p>", REVIEW), "a heading": (f"{MENU}<h1>Seeds</h1>", CLEAN)},
    "skip-link": {
        "none": (f"{MENU}<main>{PROSE}</main>", FAILED),
        "one": (f"<a href=#m>Skip</a>{MENU}<main id=m>{PROSE}</main>", CLEAN),
        "nothing to skip": (f"<main>{PROSE}</main>{MENU}", CLEAN),
    },
    "content-heading": {"none": (f"{MENU}<p>{PROSE}</p>", FAILED), "one": (f"{MENU}<h2>Seeds</h2>", CLEAN)},
    "refresh": {
        "after a while": (page("Seeds", '<meta http-equiv="Refresh" content="30; url=/next">'), FAILED),
        "at once": (page("Seeds", '<meta http-equiv="refresh" content="0; url=/next">'), CLEAN),
    },
    "refresh-late": {
        "after a day": (page("Seeds", '<meta http-equiv="refresh" content="90000">'), FAILED),
        "a value that browsers ignore": (page("Seeds", '<meta http-equiv="refresh" content="+5">'), CLEAN),
    },
    "autoplay": {
        "no control": ("<audio src=/tone.wav autoplay></audio>", FAILED),
        "the page's own control": ("<audio src=/tone.wav autoplay></audio><button>Mute</button>", REVIEW),
        "a missing file": ("<audio src=/gone.wav autoplay></audio>", CLEAN),
        "silence": ("<audio src=/silence.wav autoplay></audio>", CLEAN),
        "the last second": ("<audio src=/tone.wav#t=4 autoplay></audio>", CLEAN),
    },
    "autoplay-with-controls": {
        "playing": ("<audio src=/tone.wav autoplay controls></audio>", FAILED),
        "waiting": ("<audio src=/tone.wav controls></audio>", CLEAN),
    },
    "audio-transcript": {
        "alone": ("<audio src=/tone.wav controls></audio>", FAILED),
        "with text": (f"<audio src=/tone.wav controls></audio><p>{PROSE}</p>", REVIEW),
        "not offered": ("<audio src=/tone.wav></audio>", CLEAN),
    },
    "video-silent-alternative": {
        "alone": ("<video src=/silence.wav controls></video>", FAILED),
        "with sound": ("<video src=/tone.wav controls></video>", CLEAN),
    },
    "video-captions": {
        "no track": ("<video src=/tone.wav controls></video>", REVIEW),
        "a backdrop": ("<video src=/tone.wav autoplay muted loop></video>", CLEAN),
    },
    "video-description": {
        "with sound": ("<video src=/tone.wav controls></video>", REVIEW),
        "silent": ("<video src=/silence.wav controls></video>", CLEAN),
    },
    "video-transcript": {
        "alone": ("<video src=/tone.wav controls></video>", FAILED),
        "hidden": ("<video src=/tone.wav controls hidden></video>", CLEAN),
    },
    "keyboard-trap": {
        "Tab is swallowed": (TRAP.format(NO_TAB), FAILED),
        "far down a long page": (MANY_LINKS + TRAP.format(NO_TAB), FAILED),
        "focus is fetched back": (
            '<a href=/a>A</a><button onblur="setTimeout(() => this.focus(), 50)">B</button><a href=/c>C</a>',
            FAILED,
        ),
        "in a frame": (
            "<iframe srcdoc='<a href=/a>A</a><input onkeydown=event.preventDefault()><a href=/b>B</a>'></iframe>",
            FAILED,
        ),
        "only forwards": (TRAP.format("if (!event.shiftKey) event.preventDefault()"), REVIEW),
        "Escape frees it": (TRAP.format(f"{NO_TAB} if (event.key == 'Escape') after.focus()"), CLEAN),
        "the advised keys free it": (
            "<p>Press Ctrl+M to leave.</p>"
            + TRAP.format(f"{NO_TAB} if (event.ctrlKey && event.keyCode == 77) after.focus()"),
            CLEAN,
        ),
        "the advised keys do nothing": ("<p>Press Ctrl+M to leave.</p>" + TRAP.format(NO_TAB), FAILED),
        "a field with stops inside": ("<input type=datetime-local onkeydown=void(0)><a href=/a>A</a>", CLEAN),
    },
    "click-only": {
        "a div": (
            "<div id=d style='cursor:pointer'>Join</div><script>d.addEventListener('click', () => 0)</script>",
            FAILED,
        ),
        "focusable but deaf to keys": ("<div role=button tabindex=0 onclick=void(0)>Join</div>", FAILED),
        "an icon": ("<div onclick=void(0)>☰</div>", REVIEW),
        "with keys": ("<div role=button tabindex=0 onclick=void(0) onkeydown=void(0)>Join</div>", CLEAN),
        "a card around a link": ("<div onclick=void(0)><a href=/a>Join</a></div>", CLEAN),
        "a listener for analytics": (
            f"<p id=d>{PROSE}</p><script>d.addEventListener('click', () => 0)</script>",
            CLEAN,
        ),
    },
    "focus-visible": {
        "no outline": ("<a href=/a style='outline:none'>Seeds</a>", FAILED),
        "off the screen": ("<a href=/a style='position:absolute;left:-999px'>Seeds</a>", FAILED),
        "in a frame": ("<iframe srcdoc='<a href=/a style=outline:none>Seeds</a>'></iframe>", FAILED),
        "the browser's ring": ("<a href=/a>Seeds</a>", CLEAN),
        "a slow transition": (
            "<style>a{outline:none;transition:9s}a:focus{background:#000}</style><a href=/a>Seeds</a>",
            CLEAN,
        ),
        "fading in on a slider's thumb": (
            "<style>input{appearance:none;outline:none}::-webkit-slider-thumb{appearance:none;width:20px;height:20px;transition:9s 1s}:focus::-webkit-slider-thumb{box-shadow:0 0 0 3px #000}</style><input type=range>",
            CLEAN,
        ),
        "on a distant ancestor": (
            "<style>a{outline:none}div{padding:99px}div:focus-within{outline:solid}</style><div><a href=/a>Seeds</a></div>",
            CLEAN,
        ),
        "drawn by a script": (
            "<a href=/a style=outline:none onfocus=\"setTimeout(() => this.style.background = 'red', 50)\" onblur=\"this.style.background = ''\">Seeds</a>",
            CLEAN,
        ),
        "shown only on focus": ("<style>a:not(:focus){position:absolute;top:-99px}</style><a href=/a>Skip</a>", CLEAN),
        "a caret": ("<input style='outline:none'>", CLEAN),
    },
    "focus-contrast": {
        "a pale ring": ("<style>a:focus{outline:2px solid #ddd}</style><a href=/a>Seeds</a>", FAILED),
        "a pale tint": ("<style>a:focus{outline:none;background:#eee}</style><a href=/a>Seeds</a>", REVIEW),
        "a pale ring around a dark button": (
            "<style>button{background:#000;color:#fff}:focus{outline:3px solid #fd0}</style><button>Join</button>",
            CLEAN,
        ),
    },
    "focus-obscured": {
        "a sticky header": (STICKY + MANY_LINKS, FAILED),
        "a banner at the bottom": (
            f'{MANY_LINKS}<div style="position:fixed;inset:auto 0 0;height:90px;background:#eee"></div>',
            FAILED,
        ),
        "with scroll padding": (f"<style>html{{scroll-padding-top:100px}}</style>{STICKY}{MANY_LINKS}", CLEAN),
    },
    "focus-order": {
        "reversed": (
            "<div style='display:flex;flex-direction:row-reverse'><a href=/a>A</a><a href=/b>B</a><a href=/c>C</a></div>",
            REVIEW,
        ),
        "right to left": (
            "<div dir=rtl style='display:flex'><a href=/a>A</a><a href=/b>B</a><a href=/c>C</a></div>",
            CLEAN,
        ),
    },
    "skip-link-broken": {
        "no target": (f"<a href=#gone>Skip to content</a>{MENU}<p>{PROSE}</p>", FAILED),
        "only scrolls": (
            f"<a href=#m onclick='return false'>Skip to content</a>{MENU}<main id=m>{PROSE}</main>",
            REVIEW,
        ),
        "works": (f"<a href=#m>Skip to content</a>{MENU}<main id=m><a href=/a>A</a></main>", CLEAN),
    },
    "character-shortcut": {
        "no setting": ("<p id=p>A</p><script>onkeydown = e => e.key == 'j' && p.append('B')</script>", FAILED),
        "perhaps a setting": (
            "<a href=/a>Settings</a><input id=q><script>onkeydown = e => e.key == '/' && q.focus()</script>",
            REVIEW,
        ),
        "with Ctrl": ("<p id=p>A</p><script>onkeydown = e => e.ctrlKey && p.append('B')</script>", CLEAN),
        "a page that changes anyway": (
            "<p id=p>0</p><script>onkeydown = () => 0; setInterval(() => p.textContent++, 450)</script>",
            CLEAN,
        ),
    },
    "motion-actuation": {
        "no control": ("<p id=p>A</p><script>addEventListener('devicemotion', () => p.append('B'))</script>", FAILED),
        "no effect": ("<p>A</p><script>addEventListener('deviceorientation', () => 0)</script>", CLEAN),
    },
    "moving-content": {
        "a ticker": (TICKER, FAILED),
        "a ticker with a pause button": (f"{TICKER}<button>Pause</button>", CLEAN),
        "an endless animation": (
            f"<style>@keyframes go{{to{{translate:99px}}}}</style><p style='animation:go 1s infinite'>News</p><p>{PROSE}</p>",
            REVIEW,
        ),
        "over within five seconds": (
            TICKER.replace("setInterval(", "const t = setInterval(").replace(
                "</script>", ";setTimeout(() => clearInterval(t), 4500)</script>"
            ),
            CLEAN,
        ),
    },
    "hover-content": {
        "cannot be hovered": (TIP.format(60, "pointer-events: none"), FAILED),
        "covers text and stays": (TIP.format(16, "") + f"<p>{PROSE}</p>", REVIEW),
        "covers nothing": (TIP.format(16, ""), CLEAN),
    },
    "reflow": {
        "a fixed width": (f"<p style='width:700px'>{PROSE}</p>", FAILED),
        "a long word": (f"<p>{'seed' * 30}</p>", REVIEW),
        "a data table": (f"<table width=900><tr><th>A<th>B<th>C{SOWING}</table>", CLEAN),
        "fluid": (f"<p style='max-width:700px'>{PROSE}</p>", CLEAN),
    },
    "zoom-clipping": {
        "a fixed height": (f"<p style='height:30px;overflow:hidden'>{PROSE * 3:.140}</p>", FAILED),
        "cut at any size": (f"<p style='height:30px;overflow:hidden'>{PROSE * 9}</p>", REVIEW),
        "an ellipsis": (f"<p style='white-space:nowrap;overflow:hidden;text-overflow:ellipsis'>{PROSE * 2}</p>", CLEAN),
        "scrolls": (f"<p style='height:30px;overflow:auto'>{PROSE * 2}</p>", CLEAN),
    },
    "text-spacing-clipping": {
        "a tight box": (
            "<p style='font:16px monospace;width:20ch;white-space:nowrap;overflow:hidden'>Borrow seeds today</p>",
            FAILED,
        ),
        "a box that grows": (f"<p style='overflow:hidden'>{PROSE}</p>", CLEAN),
    },
    "orientation": {
        "turned back": (f"<style>@media (orientation:portrait){{body{{rotate:90deg}}}}</style><p>{PROSE}</p>", FAILED),
        "restyled": (f"<style>@media (orientation:portrait){{body{{margin:0}}}}</style><p>{PROSE}</p>", CLEAN),
    },
}
