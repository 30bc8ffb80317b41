"""Ways in which a page's content can fail to arrive, and sound pages that look a little like them."""

import gzip
from dataclasses import dataclass, field

from tests.harness.web import Answer, Raw, page, redirect

FIELD = "<input>"
SIGN_IN = "<form><label>Password <input type=password></label><button>Sign in</button></form>"
CONFIRM = SIGN_IN.replace("Password", "Current password").replace("Sign in", "Confirm")
PALE = '<p style="color:#ccc">This pale paragraph cannot be read.</p>'
LONG = page("".join(f"<p>Open daily, shelf {n * 7919}.</p>" for n in range(600))).encode()
HALF, PACKED = LONG[: len(LONG) // 2].rpartition(b"<p>")[0], gzip.compress(LONG)
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (len(HALF), HALF)
XHTML = (
    '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml" lang="en"><head><title>Budget data</title></head>'
    "<body><main><h1>Budget data</h1><p>Fish & chips</p><input/></main></body></html>"
)
PASSES, FAILS, INCOMPLETE = "no_detected_failures", "detected_failures", "incomplete"


@dataclass
class Case:
    # A result, or the code of a failure.
    verdict: str
    start: object
    others: dict = field(default_factory=dict)
    # Words that the limitations or the failure must hold.
    says: str = ""
    # It can also be written to a folder.
    static: bool = False


def script(code):
    return f"<script>{code}</script>"


def never(request):
    return request.server.hang(request)


def late(seconds, body):
    return lambda request: request.server.closing.wait(seconds) or body


def fills(path):
    return script(f"fetch('{path}').then(r => r.ok && r.text()).then(t => t && (v.innerHTML = t))")


CASES = {
    "sound": Case(PASSES, page("<p>Open daily.</p>"), static=True),
    "sign-in form that was asked for": Case(PASSES, page(SIGN_IN), says="sign-in form", static=True),
    "sound page without its end tags": Case(PASSES, Raw(CHUNKED + b"0\r\n\r\n")),
    "long poll, analytics and chat": Case(
        PASSES,
        page(
            "<p>Open daily.</p><div id=chat></div><script async src=/analytics.js></script>"
            + script("fetch('/poll'); fetch('/beacon'); fetch('/chat')")
        ),
        {"/poll": never, "/beacon": Answer(status=500), "/chat": Answer(status=401)},
    ),
    "long poll by any name": Case(
        PASSES, page("<p>Open daily.</p>" + script("fetch('/updates')")), {"/updates": never}, "/updates"
    ),
    "guest who is refused data": Case(
        PASSES, page("<p>Open.</p>" + script("fetch('/me')")), {"/me": Answer(status=401)}
    ),
    "redirect to a login": Case("login_required", redirect("/login"), {"/login": page(SIGN_IN)}),
    "redirect to a form at any address": Case("login_required", redirect("/door"), {"/door": page(SIGN_IN)}),
    "redirect to a form that asks for the password again": Case(
        "login_required", redirect("/door"), {"/door": page(CONFIRM)}
    ),
    "redirect to a setting that needs the password": Case(
        PASSES, redirect("/email"), {"/email": page(f"<p><label>New email <input></label></p>{CONFIRM}")}
    ),
    "script that shows a login": Case(
        "login_required",
        page("<div id=v></div>" + script(f"history.replaceState(0, '', '/login'); v.innerHTML = '{SIGN_IN}'")),
        static=True,
    ),
    "refresh to a login": Case("login_required", page('<meta http-equiv=refresh content="0; url=/login">')),
    "dead script": Case(INCOMPLETE, page("<div id=root></div><script src=/app.js></script>"), {}, "/app.js", True),
    "page in place of a script": Case(
        INCOMPLETE, page("<script type=module src=/app.js></script>"), {"/app.js": page()}, "/app.js"
    ),
    "script that throws": Case(INCOMPLETE, page("<div id=root></div>" + script("null.x")), {}, "stayed empty", True),
    "form in a header, and a script that throws": Case(
        PASSES,
        "<!doctype html><html lang=en><title>Write to the clerk</title><header><h1>Write to the clerk</h1>"
        "<label>Message <textarea></textarea></label></header>" + script("null.x"),
    ),
    "missing style sheet": Case(INCOMPLETE, page("<link rel=stylesheet href=/docs/s.css>"), {}, "/docs/s.css", True),
    "missing frame": Case(INCOMPLETE, page("<iframe title=Loans src=/loans.html></iframe>"), {}, "/loans.html", True),
    "failed data": Case(INCOMPLETE, page("<div id=v></div>" + fills("/data")), {"/data": Answer(status=500)}, "/data"),
    "failed data that is named like a tracker or a chat": Case(
        INCOMPLETE,
        page("<p>Your parcel.</p><div id=v></div>" + fills("/chat") + fills("/tracking")),
        {"/chat": Answer(status=500), "/tracking": Answer(status=500)},
        "/tracking",
    ),
    "slow data": Case(FAILS, page("<div id=v>Loading</div>" + fills("/data")), {"/data": late(5, FIELD)}),
    "late timer": Case(
        FAILS,
        page("<div id=v>Loading…</div>" + script(f"setTimeout(() => v.innerHTML = '{FIELD}', 3200)")),
        static=False,
    ),
    "check for robots": Case(INCOMPLETE, page("<div id=challenge-running>One moment</div>"), {}, "robots"),
    "cut chunks": Case("fetch_failed", Raw(CHUNKED), says="broke off"),
    "cut gzip": Case(
        "fetch_failed", Answer(PACKED[: len(PACKED) // 2], headers={"Content-Encoding": "gzip"}), says="broke off"
    ),
    "reset connection": Case("fetch_failed", Raw(b"\r\n" + HALF, reset=True), says="broke off"),
    "cut inside a tag": Case(INCOMPLETE, HALF.decode() + '<a href="/lo', {}, "cut off", True),
    "malformed XHTML": Case(INCOMPLETE, Answer(XHTML, media_type="application/xhtml+xml"), {}, "error on line 1", True),
    "route at the root": Case(
        FAILS, page("<div id=v></div>" + script(f"if (location.pathname === '/') v.innerHTML = '{FIELD}'")), static=True
    ),
    "missing print and font sheets": Case(
        FAILS,
        page(f"<link rel=stylesheet media=print href=print.css><link rel=stylesheet href=fonts.css>{PALE}"),
        static=True,
    ),
    "saved page with a frame and data": Case(
        FAILS,
        page(
            '<link rel=stylesheet href="./page(1)_files/s.css">'
            "<iframe title=Menu src=menu.html></iframe><p id=v>Pale.</p>" + fills("text.json")
        ),
        {
            "/page(1)_files/s.css": Answer("p {color: #ccc}", media_type="text/css"),
            "/menu.html": page(),
            "/text.json": "1 a",
        },
        static=True,
    ),
}
