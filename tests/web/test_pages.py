"""Pages as they are: framed, shadowed, guarded, tampered with, late and walled."""

import pytest

from preflight.engines.web.engine import WebEngine
from preflight.engines.web.options import Limits
from tests.web.cases import BLACK, MANY_LINKS
from tests.web.scanning import NO_ALT, PICTURE, PROSE, Scanner, found, limitations, page
from tests.web.servers import Reply

IMAGE = [("image-alt", "failed")]
ADD_IMAGE = "document.body.append(Object.assign(new Image(), {width: 9, height: 9}))"


def errors(result):
    return [rule for rule, check in result.checks.items() if check.status == "error"]


def test_frames_of_other_origins_are_checked_to_any_depth(engine, scanner, other_site):
    other_site.routes["/"] = page(f'<iframe id="inner" title="Inner" src="{scanner.site.url}/deep"></iframe>')
    scanner.site.routes["/deep"] = page(NO_ALT)
    with Scanner.open(engine, scanner.site, other_site) as both:
        result = both.scan(f'<iframe id="outer" title="Outer" sandbox src="{other_site.url}"></iframe>', "image-alt")
    assert [(seen.location.frame, seen.location.selector) for seen in result.observations] == [
        ("#outer >>> #inner", "body > img")
    ]


def test_a_blocked_frame_is_listed_and_its_error_page_is_not_judged(scanner, other_site):
    result = scanner.scan(
        f'<main><h1>Seeds</h1><iframe title="Map" src="{other_site.url}/map?key=secret"></iframe></main>'
    )
    assert found(result) == [("frame-not-seen", "needs_review")]
    (blocked,) = result.limitations
    assert blocked.code == "resources_blocked"
    assert blocked.message.endswith(f"{other_site.address}/map.")


def test_frames_beyond_the_limit_make_the_scan_incomplete(scanner):
    engine = WebEngine(limits=Limits(frames=2))
    with Scanner.open(engine, scanner.site) as own:
        result = own.scan("<iframe srcdoc='<img width=9 height=9>'></iframe>" * 3, "image-alt")
    engine.close()
    assert (found(result), limitations(result)) == (IMAGE * 2, {"frames_not_checked": True})


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_shadow_roots_are_checked(scanner, mode):
    inside = f'{NO_ALT}<p style="color:#aaa">Seeds <slot></slot></p><a href=/a style="outline:none">Join</a>'
    markup = f'<div id="host"><template shadowrootmode="{mode}">{inside}</template></div>'
    result = scanner.scan(markup, "image-alt", "contrast", "focus-visible")
    assert [seen.location.selector for seen in result.observations] == ["#host >>> img", "#host >>> p", "#host >>> a"]


@pytest.mark.parametrize(("role", "expected"), [("listitem", []), ("button", [("list", "failed")])])
def test_roles_from_element_internals_count(scanner, role, expected):
    markup = f"""<ul><seed-item>Bean</seed-item></ul>
        <script>customElements.define("seed-item", class extends HTMLElement
        {{ #own = Object.assign(this.attachInternals(), {{ role: "{role}" }}) }})</script>"""
    assert found(scanner.scan(markup, "list")) == expected


@pytest.mark.parametrize("policy", ["default-src 'none'; style-src-attr 'unsafe-inline'; img-src data:", "sandbox"])
def test_a_content_security_policy_stops_no_rule(scanner, policy):
    markup = f"""{NO_ALT}<p style="color:#333;background:url(&quot;{BLACK}&quot;)">Seeds</p>
        <header style="position:sticky;top:0;height:90px;background:#fff"></header>{MANY_LINKS}"""
    result = scanner.scan(Reply(page(markup), headers={"Content-Security-Policy": policy}))
    assert {("image-alt", "failed"), ("contrast", "failed"), ("focus-obscured", "failed")} <= set(found(result))
    assert errors(result) == []


@pytest.mark.parametrize(
    "script",
    [
        "window.axe = { run: async () => ({ violations: [] }) }; window.preflight = window.startPreflight = null",
        "JSON.stringify = Array.prototype.map = Element.prototype.getAttribute = window.Promise = window.Symbol = null",
        "alert(1); confirm(2); prompt(3); onbeforeunload = () => 'Stay'",
        "open('/popup'); print()",
        "location = '/report.zip'",
        "setInterval(() => history.pushState(0, '', '?' + Math.random()), 20)",
    ],
)
def test_a_script_cannot_keep_a_fault_from_being_found(scanner, script):
    scanner.site.routes["/report.zip"] = Reply(b"PK", headers={"Content-Type": "application/zip"})
    result = scanner.scan(f"{NO_ALT}<a href=/a>Seeds</a><script>{script}</script>")
    assert IMAGE[0] in found(result)
    assert errors(result) == []


def test_controls_may_be_named_after_a_forms_properties(scanner):
    names = ["parentNode", "nodeName", "children", "attributes", "getAttribute", "matches", "firstChild", "shadowRoot"]
    result = scanner.scan(f"<form>{''.join(f'<input name={name}>' for name in names)}<img name=localName alt></form>")
    snippets = [seen.location.snippet for seen in result.observations if seen.rule_id == "web.field-label"]
    assert snippets == [f'<input name="{name}">' for name in names]
    assert errors(result) == []


def test_a_refresh_is_reported_and_not_followed(scanner):
    result = scanner.scan(page(NO_ALT, '<meta http-equiv="refresh" content="0; url=/next">'), "image-alt")
    assert (found(result), limitations(result)) == (IMAGE, {"refresh_not_followed": False})
    assert "/next" not in scanner.site.paths
    assert found(scanner.scan(Reply(page("Seeds"), headers={"Refresh": "60"}), "refresh")) == [("refresh", "failed")]


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [("utf-8", ""), ("cp1252", ""), ("cp1252", "; charset=windows-1252"), ("utf-16", "")],
)
def test_text_is_read_as_a_browser_reads_it(scanner, encoding, declared):
    body = page('<p style="color:#aaa">Größe…</p>').encode(encoding)
    (seen,) = scanner.scan(Reply(body, headers={"Content-Type": f"text/html{declared}"}), "contrast").observations
    assert seen.location.excerpt == "Größe…"


@pytest.mark.parametrize(
    "markup",
    [
        f"<script>setTimeout(() => {ADD_IMAGE}, 800)</script>",
        f"<script>fetch('/slow').then(() => {ADD_IMAGE})</script>",
        "<p id=end style='margin-top:5000px'>End</p>"
        "<script>new IntersectionObserver(([seen], self) => seen.isIntersecting"
        f" && self.disconnect() + {ADD_IMAGE}).observe(end)</script>",
        "<iframe loading=lazy src=/slow style='margin-top:9000px'></iframe>",
    ],
    ids=["timer", "request", "scrolling", "lazy frame"],
)
def test_late_content_is_waited_for(scanner, markup):
    scanner.site.routes["/slow"] = Reply(page(NO_ALT), delay=0.4)
    assert found(scanner.scan(markup, "image-alt")) == IMAGE


VEIL = "position:fixed;inset:0;background:#000c"
NOTICE = '<p style="color:#aaa">We use cookies</p><button onclick="fetch(`/consent`)">Accept</button>'
BOX = "position:fixed;inset:30%;background:#fff"
CONTENT = f"{NO_ALT}<p>{PROSE}</p>"


@pytest.mark.parametrize(
    "markup",
    [
        f"{CONTENT}<dialog id=d onclose='fetch(`/consent`)'>{NOTICE}</dialog><script>d.showModal()</script>",
        f'<div aria-hidden=true>{CONTENT}</div><div style="{VEIL}"><div role=dialog style="{BOX}">{NOTICE}</div></div>',
        f'<div inert>{CONTENT}</div><div role=dialog style="{BOX}">{NOTICE}</div>',
        f'{CONTENT}<div style="{VEIL}"></div><div style="{BOX}">{NOTICE}</div>',
    ],
    ids=["native", "aria-hidden", "inert", "unmarked"],
)
def test_a_wall_is_checked_and_then_the_page_beneath(scanner, markup):
    result = scanner.scan(markup, "image-alt", "contrast")
    assert found(result) == [*IMAGE, ("contrast", "failed")]
    assert limitations(result) == {"modal_lifted": False}
    assert "/consent" not in scanner.site.paths


def test_a_wall_with_nothing_beneath_makes_the_scan_incomplete(scanner):
    result = scanner.scan(f"<dialog id=d>{NOTICE}</dialog><script>d.showModal()</script>", "contrast")
    assert (found(result), limitations(result)) == ([("contrast", "failed")], {"hidden_by_modal": True})


@pytest.mark.parametrize(
    "markup",
    [
        f'<div style="position:fixed;inset:0;overflow:auto">{CONTENT}<button>Join</button></div>',
        f'<div style="position:fixed;inset:0;z-index:-1;background:#eee"></div>{CONTENT}',
        f'{CONTENT}<i aria-hidden=true>*</i><p role=dialog style="position:fixed">Cookies <button>OK</button></p>',
    ],
    ids=["application frame", "backdrop", "banner"],
)
def test_what_hides_nothing_is_no_wall(scanner, markup):
    result = scanner.scan(markup, "image-alt")
    assert (found(result), limitations(result)) == (IMAGE, {})


def test_without_its_style_sheet_no_finding_about_looks_is_certain(scanner, other_site):
    markup = page(f'{NO_ALT}<p style="color:#aaa">Seeds</p>', f'<link rel=stylesheet href="{other_site.url}/a.css">')
    result = scanner.scan(markup, "image-alt", "contrast")
    assert found(result) == [*IMAGE, ("contrast", "needs_review")]
    assert limitations(result) == {"resources_blocked": False, "styles_missing": True}


@pytest.mark.parametrize(
    ("head", "colour", "expected"),
    [
        ("<link rel=stylesheet href={}/a.css>", "#000", False),
        ("<style>@import '{}/a.css';</style>", "#aaa", True),
        ("<link rel=stylesheet media=print href={}/a.css>", "#aaa", None),
    ],
)
def test_a_blocked_sheet_makes_a_scan_incomplete_if_it_lowered_a_failure(scanner, other_site, head, colour, expected):
    result = scanner.scan(page(f'<p style="color:{colour}">Seeds</p>', head.format(other_site.url)), "contrast")
    assert limitations(result).get("styles_missing") is expected


def test_an_application_whose_script_is_blocked_is_no_pass(scanner, other_site):
    result = scanner.scan(f'<div id=app></div><script src="{other_site.url}/app.js"></script>', "image-alt")
    assert limitations(result)["page_blank"] is True


def test_probes_send_nothing_and_stay_on_the_page(scanner):
    markup = """<a href=#m onclick="form.submit()">Skip to content</a>
        <form id=form method=post action=/submitted><input aria-label=Name onfocus="form.submit()"></form>
        <p id=m>Seeds</p>
        <script>
          const send = (event) => { fetch("/changed", { method: "POST" }); navigator.sendBeacon("/beacon"); };
          for (const type of ["keydown", "focusin", "resize", "pagehide"]) addEventListener(type, send);
          onkeyup = (event) => event.key == "g" && (location = "/elsewhere");
        </script>"""
    result = scanner.scan(markup)
    assert ("character-shortcut", "needs_review") in found(result)
    assert errors(result) == []
    assert set(scanner.site.paths) <= {"/", "/favicon.ico"}


def test_a_frame_that_goes_away_costs_the_page_no_rule(scanner):
    markup = f"""{NO_ALT}<a href=/a style=outline:none>Seeds</a><iframe id=ad title=Offer srcdoc="<p>Offer"></iframe>
        <script>onresize = () => ad.remove()</script>"""
    result = scanner.scan(markup, "image-alt", "zoom-clipping", "focus-visible")
    assert (found(result), errors(result)) == ([*IMAGE, ("focus-visible", "failed")], [])


def test_headings_and_landmarks_are_compared_across_frames(scanner):
    frame = '<iframe title=Beans srcdoc="<h2>Beans</h2><h3>Broad</h3>"></iframe>'
    result = scanner.scan(f"<main><h1>Seeds</h1>{frame}<h4>Sowing</h4><h6>Depth</h6></main>", "heading-order", "region")
    assert [seen.location.excerpt for seen in result.observations] == ["Depth"]


@pytest.mark.parametrize(
    "reply",
    [
        Reply(
            f'<html xmlns="http://www.w3.org/1999/xhtml"><body><img src="{PICTURE}"/></body></html>',
            headers={"Content-Type": "application/xhtml+xml"},
        ),
        Reply('<html><frameset><frame src="/inner"></frameset></html>'),
        Reply("<div>" * 2000 + NO_ALT),
        Reply(f"{NO_ALT}<script>document.documentElement.append(document.images[0]); document.body.remove()</script>"),
    ],
    ids=["XHTML", "frameset", "deep", "no body"],
)
def test_every_rule_finishes_on_an_unusual_document(scanner, reply):
    scanner.site.routes["/inner"] = page(NO_ALT)
    result = scanner.scan(reply)
    assert (IMAGE[0] in found(result), errors(result)) == (True, [])


@pytest.mark.parametrize(("encoding", "declared"), [("utf-8", "iso-8859-1"), ("cp1252", "utf-8")])
def test_a_wrongly_declared_encoding_is_named(scanner, encoding, declared):
    reply = Reply(page("<p>Größe</p>").encode(encoding), headers={"Content-Type": f"text/html; charset={declared}"})
    assert limitations(scanner.scan(reply, "image-alt")) == {"text_garbled": False}


@pytest.mark.parametrize("late", ["<p>Größe", "<p>Καλημέρα", "<p>种子图书馆", "<p>Łódź", '<img alt="مرحبا">'])
def test_undeclared_utf8_after_much_ascii_is_named(scanner, late):
    body = f"<!doctype html><html lang=en><title>Seeds</title><!--{' ' * 300_000}-->{late}".encode()
    result = scanner.scan(Reply(body, headers={"Content-Type": "text/html"}), "image-alt")
    assert limitations(result) == {"text_garbled": False}


def test_accents_beside_quotation_marks_are_not_taken_for_garbled(scanner):
    assert limitations(scanner.scan(page("<p>«Café\xa0» „Fuß“ “PÅ” NÃO… l’été—à"), "image-alt")) == {}
