"""The same barrier in the styles that real sites are made in, and what only looks like one."""
# Markup reads best on one line.
# ruff: noqa: E501

import pytest

from tests.web.barrier_cases import gif, ordinary
from tests.web.cases import CLEAN, FAILED, GERMAN, REVIEW, rows
from tests.web.scanning import PROSE, found, page
from tests.web.servers import Reply
from tests.web.test_exploring import RULES, explored, faults

CROPS = ("Beans", "Peas", "Kale")
DOT = f'<img alt="" src="{gif(frames=1)}" width=9 height=9>'
WRAPPERS = {
    "plain": "{}",
    "a layout table": "<table><tr><td><a href=/>Home</a><td><table><tr><td>{}</table></table>",
    "font tags": "<center><font face=Arial size=3>{}</font></center>",
    "a page builder": "<div class=row><div class=column role=presentation><div class=widget>{}</div></div></div>",
}
MERGED = "<tr><td rowspan=2><td colspan=2><b>Beds</b><tr><td><b>North</b><td><b>South</b>"
STRUCTURES = {
    "a large line": ("fake-heading", f'<div style="font-size:26px">Join today!</div><p>{PROSE}</p>'),
    "a font before a break": ("fake-heading", f"<font size=5><b>Sowing</b></font><br>{PROSE}"),
    "Word's runs": ("fake-heading", f"<p class=MsoNormal><b><span>When to</span><span> sow</span></b><o:p></o:p></p><p>{PROSE}</p>"),
    "Word's bullets": ("fake-list", "".join(f"<p><span>·<span>&nbsp;&nbsp;</span></span><span>{each}</span></p>" for each in CROPS)),
    "pictures for bullets": ("fake-list", "<div align=left>" + "".join(f"{DOT} {each}<br>" for each in CROPS) + "</div>"),
    "a box for each item": ("fake-list", "".join(f"<div align=left><div><p>- {each}</p></div></div>" for each in CROPS)),
    "merged cells": ("table-headers-missing", f"<table>{MERGED}{rows(('Beans', 4, 5), ('Peas', 2, 0))}</table>"),
}  # fmt: skip
PALE = "style=color:#999"
SLIDES = (
    "<div style='width:300px;overflow:hidden'><div id=track style='display:flex;width:900px'>{}</div></div>".format(
        "".join(f"<p style='width:300px;height:120px'>{each}</p>" for each in CROPS)
    )
)
TURN = "<script>let n = 0; setInterval(() => track.style.marginLeft = `${++n % 3 * -300}px`, 5000)</script>"
CHIPS = """<style>.c {position:absolute;opacity:0} .c:is(:checked, :focus) + span {background:#123;color:#fff} .c:focus + span {box-shadow:0 0 0 4px #cde}</style>
  <p><label><input type=checkbox class=c checked><span>Beans</span></label> <label><input type=checkbox class=c><span>Peas</span></label>"""
FAR = """<div style="height:2000px"></div><p><a href=/a>Hours</a></p><p><a href=/b>M</a></p><div style="height:1500px"></div>
  <button style="position:fixed;left:0;bottom:60px;width:56px;height:56px">?</button>"""
MARK = "<p id=late>Overdue</p><script>const r = new Range(); r.selectNodeContents(late); CSS.highlights.set('a', new Highlight(r))</script>"
TIGHT = "<div style='height:33px;line-height:16px;overflow:hidden' {}>Beans<br>Peas</div>"
NO_RING = "<p><a href=/a style=outline:0>Hours</a></p>"
SPINNER = "<style>@keyframes s {to {rotate:1turn}}</style><div style='margin:90px;width:40px;border-top:9px solid;animation:s 3s linear infinite'></div>"
TOGGLES = """<style>.t {border:0;background:#fff;color:#000} .t:is([aria-pressed=true], :focus) {background:#123;color:#fff} .t:focus {outline:3px solid #cde;outline-offset:2px}
  .t[aria-pressed=true] {background:#789}</style><p><button class=t aria-pressed=true>Beans</button> <button class=t aria-pressed=false>Peas</button>"""
SITUATIONS = {
    "an address": ("fake-heading", f"<p><b>Town hall</b><br>{PROSE}</p>", CLEAN),
    "a row's label": ("fake-heading", f"<table><tr><td>1<td><b>Beans</b><tr><td>{PROSE}<td>2</table>", CLEAN),
    "dashes along a row": ("fake-list", f"<table>{rows([f'- {each}' for each in CROPS])}</table>", CLEAN),
    "a page in merged cells": ("table-headers-missing", f"<table><tr><td colspan=3>Seeds{rows((PROSE,) * 3, (PROSE,) * 3)}</table>", CLEAN),
    "a wordmark": ("contrast", f"<a class=navbar-brand href=/x {PALE}>Seedbank</a>", REVIEW),
    "a name beside its emblem": ("contrast", f"<a href=/ {PALE}>{DOT} Seedbank</a>", REVIEW),
    "a brand's colour": ("contrast", f"<a class=text-brand href=/x {PALE}>Order seeds</a>", FAILED),
    "disabled by a class": ("contrast", f"<ul><li class='page is-disabled'><a href=/x {PALE}>Next</a></ul>", REVIEW),
    "a class for when it is disabled": ("contrast", f"<a class='disabled:opacity-50' href=/x {PALE}>Next</a>", FAILED),
    "a pale first letter": ("contrast", "<style>.a::first-letter {color:#ddd}</style><p class=a>Seeds</p>", FAILED),
    "a large first letter": ("contrast", "<style>.a::first-letter {color:#888;font-size:3em}</style><p class=a>Seeds</p>", CLEAN),
    "pale added words": ("contrast", "<style>.a::after {content:'Closed';color:#ccc}</style><p class=a>Shed</p>", FAILED),
    "added words on a badge": ("contrast", "<style>.a::after {content:'Closed';color:#fff;background:#000}</style><p class=a>Shed</p>", CLEAN),
    "a pale highlight": ("contrast", f"<style>::highlight(a) {{color:#ccc}}</style>{MARK}", FAILED),
    "a dark highlight": ("contrast", f"<style>::highlight(a) {{color:#fff;background:#003}}</style>{MARK}", CLEAN),
    "one box that is ticked": ("focus-contrast", CHIPS, FAILED),
    "hidden only after scrolling": ("focus-obscured", FAR, REVIEW),
    "a slider without its recording": ("aria-required-attribute", "<audio src=/a.wav preload=none></audio><div role=slider tabindex=0 aria-label=Time></div>", REVIEW),
    "a slider without a value": ("aria-required-attribute", "<div role=slider tabindex=0 aria-label=Time></div>", FAILED),
    "a named page break": ("aria-prohibited-attribute", "<span role=doc-pagebreak aria-label=2></span>", CLEAN),
    "a named span": ("aria-prohibited-attribute", "<span role=doc-unknown aria-label=2></span>", FAILED),
    "a name on a menu's wrapper": ("aria-prohibited-attribute", "<div aria-label=Menu><ul><li><a href=/a>Hours</a></ul></div>", CLEAN),
    "a name in place of stars": ("aria-prohibited-attribute", "<p><span aria-label='Four stars'>4/5</span></p>", REVIEW),
    "a scroll bar in a list": ("list", "<ul><li>Beans</li><div class=rail><div></div></div></ul>", CLEAN),
    "a heading in a list": ("list", "<ul><div>Crops</div><li>Beans</li></ul>", FAILED),
    "a picture in a list": ("list", f"<ul><li>Beans</li><div><img alt=Peas src='{gif(frames=1)}'></div></ul>", FAILED),
    "a box that a script scrolls": ("text-spacing-clipping", TIGHT.format("onwheel='this.scrollTop += 9'"), CLEAN),
    "a box that nothing scrolls": ("text-spacing-clipping", TIGHT.format(""), FAILED),
    "a date's faint border": ("control-contrast", "<input type=date aria-label=Day style='border:1px solid #ddd'>", REVIEW),
    "a link beside a version": ("link-in-text", "<p>v4.2.0 · <a href=/a style=text-decoration:none>MIT</a></p>", CLEAN),
    "a faint ring on a disabled item": ("focus-contrast", "<style>.disabled a:focus {outline:2px solid #eee}</style><ul><li class=disabled><a href=/a>Back</a></ul>", CLEAN),
    "a search beside its magnifier": ("placeholder-label", "<div><i class=icon-search></i><input placeholder=Search></div>", CLEAN),
    "a pale hint beside an icon": ("contrast", f"<style>::placeholder {{color:#bbb}}</style><p style=position:relative><input placeholder=Search style='padding-left:30px;box-shadow:inset 0 1px 1px #ccc'><span style=position:absolute;left:9px>{DOT}</span></p>", FAILED),
    "a blank that hears clicks": ("click-scripted", "<div id=a style=height:30px></div><script>a.addEventListener('click', () => {})</script>", CLEAN),
    "a price in words": ("fake-heading", f"<div style=font-size:36px>$29</div><p>{PROSE}</p><div style=font-size:36px>Custom</div><p>{PROSE}</p>", CLEAN),
    "a list of tasks": ("checkbox-group", "".join(f"<p><label><input type=checkbox>Water the {each}</label>" for each in CROPS), CLEAN),
    "no ring, beside a spinner": ("focus-visible", NO_RING + SPINNER, FAILED),
    "a ring on the card, beside a spinner": ("focus-visible", f"<style>.card:focus-within {{outline:3px solid}}</style><div class=card style=padding:60px>{NO_RING}</div><br><br><br><br>{SPINNER}", CLEAN),
    "a menu far off the screen": ("focus-visible", "<p style=position:absolute;left:-999em><a href=/a>Hours</a></p>", FAILED),
    "one toggle that is pressed": ("focus-contrast", TOGGLES, FAILED),
    "hidden by a corner's badge only after scrolling": ("focus-obscured", FAR.replace("left:0;bottom:60px;width:56px", "left:0;top:90px;width:200px").replace("button", "aside").replace("position:fixed", "background:#fff;position:fixed"), REVIEW),
    "a pale highlight in a layout cell": ("contrast", f"<style>td ::highlight(a) {{color:#ee9}}</style><table><tr><td><font color=black>{MARK}</font></table>", FAILED),
    "a label that floats in a faint field": ("control-contrast", "<div style=position:relative><label for=n style=position:absolute>Plot</label><input id=n style='border:1px solid #ddd'></div>", REVIEW),
    "links whose icons did not load": ("target-size", "<div style=display:flex>" + "".join(f"<a href=/{each} aria-label={each} style=padding:2px;line-height:0><i class=fa></i></a>" for each in CROPS) + "</div>", REVIEW),
    "the word for an icon that did not load": ("label-in-name", "<button aria-label=Close><i class=material-icons>clear</i></button>", CLEAN),
    "a slide show": ("moving-content", SLIDES + TURN, REVIEW),
    "a slide show that stands": ("moving-content", SLIDES + TURN.replace("++n % 3", "++n * 0"), CLEAN),
    "a link that Tab skips": ("click-scripted", "<p><a href=/join tabindex=-1>Join</a></p>", REVIEW),
    "a button that Tab skips": ("click-scripted", "<p><button tabindex=-1>Join</button></p>", REVIEW),
    "its twin is reached": ("click-scripted", "<p><a href=/events tabindex=-1>More</a></p>", CLEAN),
}  # fmt: skip


@pytest.mark.usefixtures("one_tab")
@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("structure", STRUCTURES)
def test_a_barrier_is_found_in_any_wrapping(scanner, structure, wrapper):
    rule, markup = STRUCTURES[structure]
    assert found(scanner.scan(ordinary(WRAPPERS[wrapper].format(markup)), rule)) == [(rule, REVIEW)]


@pytest.mark.usefixtures("one_tab")
@pytest.mark.parametrize(("rule", "situation"), [(rule, name) for name, (rule, *_) in SITUATIONS.items()])
def test_situation(scanner, rule, situation):
    _, markup, outcome = SITUATIONS[situation]
    result = scanner.scan(ordinary(markup), rule)
    assert found(result) == ([(rule, outcome)] if outcome else []), result.observations
    assert result.checks[f"web.{rule}"].status != "error"


@pytest.mark.parametrize("label", ["<label>Plot</label>{}", "<div>Plot</div><div>{}</div>"])
def test_a_loose_label_is_called_so(scanner, label):
    [finding] = scanner.scan(ordinary(label.format("<input placeholder=12>")), "placeholder-label").observations
    assert "tied to nothing" in finding.message


@pytest.mark.parametrize(("tag", "kind"), [("<script src=/part {}></script>", "javascript"), ("<link rel=stylesheet href=/part {}>", "css")])  # fmt: skip
def test_a_part_that_fails_its_hash_is_called_so(scanner, tag, kind):
    scanner.site.routes["/part"] = Reply(b"/* */", headers={"Content-Type": f"text/{kind}"})
    result = scanner.scan(ordinary(tag.format(f"integrity=sha256-{'A' * 43}=")), "image-alt")
    assert any(each.incomplete and "`integrity`" in each.message for each in result.limitations), result.limitations


def test_a_dialog_alone_does_not_decide_the_pages_language(scanner):
    widget = f"<button onclick=d.showModal()>Notice</button><dialog id=d><p>{GERMAN * 2}</p></dialog>"
    assert faults(explored(scanner, widget, "language-mismatch", "passage-language")) == [("passage-language", REVIEW)]


OVERLAY = """<p><a id=o href=/rules>Rules</a> <a href=/b>Hours</a></p><div id=mask hidden style="position:fixed;inset:0;background:#0009"></div>
  <div id=box hidden style="position:fixed;top:30%;left:30%;background:#fff"><p>Return it in spring.</p></div>"""


def test_a_link_that_opens_an_overlay_is_tried_and_one_that_is_only_counted_leads_nowhere(scanner):
    opens = "<script>o.onclick = (event) => { event.preventDefault(); mask.hidden = box.hidden = false }</script>"
    assert faults(explored(scanner, OVERLAY + opens, *RULES)) == [("dialog-focus", REVIEW), ("dialog-close", REVIEW)]
    scanner.site.routes["/rules"] = page("Rules")
    counted = explored(scanner, f"{OVERLAY}<script>o.onclick = () => {{}}</script>", *RULES)
    assert (faults(counted), counted.held_back) == ([], [])


@pytest.mark.parametrize(
    ("text", "role", "rules"),
    [
        ("Something is wrong.", "note", ["error-text", "error-announced"]),
        ("Your plot is missing.", "alert", []),
        ("Thank you.", "note", []),
    ],
)
def test_an_error_that_marks_no_field(scanner, text, role, rules):
    fields = "<p><label>Plot <input></label><p><label>Crop <input></label><p><button>Book</button>"
    widget = f"""<form onsubmit="event.preventDefault(); said.textContent = '{text}'"><div id=said role={role}></div>{fields}</form>"""
    assert faults(explored(scanner, widget, *RULES)) == [(rule, REVIEW) for rule in rules]
