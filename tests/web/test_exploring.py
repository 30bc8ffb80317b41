import time

import pytest

from preflight.engines.web.catalog.states import RULE_IDS
from preflight.engines.web.frames import Frame
from tests.web.scanning import NO_ALT, PROSE, found, limitations, page, request
from tests.web.servers import Reply
from tests.web.state_cases import ENTER, STATE_CASES, STAY, chooser, dialog, form

RULES = [each.removeprefix("web.") for each in RULE_IDS]


def explored(scanner, widget, *rules, **options):
    scanner.site.routes["/"] = page(f"<header>Seed library</header><main><h1>Seeds</h1><p>{PROSE}</p>{widget}</main>")
    return scanner.session.explore(f"{scanner.site.url}/", request(*rules), set(), **options)


def faults(exploration):
    return [each for state in exploration.states for each in found(state.result)]


@pytest.mark.parametrize("rule", STATE_CASES)
def test_a_faulty_widget_breaks_its_rule_alone(scanner, rule):
    widget, outcome, _ = STATE_CASES[rule]
    assert faults(explored(scanner, widget, *RULES)) == [(rule, outcome)]


@pytest.mark.parametrize("widget", {sound: 0 for *_, sound in STATE_CASES.values()}, ids=lambda _: "")
def test_a_sound_widget_breaks_none(scanner, widget):
    assert faults(explored(scanner, widget, *RULES)) == []


def test_a_state_within_a_state_has_its_steps(scanner):
    widget = f"<details><summary>Help</summary><details><summary>Sowing</summary>{NO_ALT}</details></details>"
    states = explored(scanner, widget, "image-alt").states
    assert [each.steps for each in states if each.result.observations] == ["Open “Help”, then open “Sowing”"]


def test_a_fade_that_a_timer_starts_is_seen_on_a_slow_machine(scanner, monkeypatch):
    note = Frame.note
    monkeypatch.setattr(Frame, "note", lambda *given: time.sleep(0.4) or note(*given))
    widget = f"""<button onclick="setTimeout(() => box.style.opacity = 1, 300)">Help</button>
        <div id=box style="opacity: 0; transition: opacity 1s 20s"><p>Sow in March.</p>{NO_ALT}</div>"""
    assert explored(scanner, widget, "image-alt").opened == 1


def test_repeated_rows_are_sampled(scanner):
    rows = "".join(f"<li><button onclick='nextSibling.hidden ^= 1'>Row {n}</button><p hidden>Kale" for n in range(40))
    exploration = explored(scanner, f"<ul>{rows}</ul>", "image-alt")
    assert (exploration.opened, exploration.alike, exploration.left) == (3, 37, 0)


def test_reads_are_answered_and_nothing_else_reaches_the_server(scanner):
    scanner.site.routes["/panel"] = Reply(NO_ALT.encode())
    actions = (
        "fetch('/panel').then((reply) => reply.text()).then((text) => panel.innerHTML = text)",
        "fetch('/orders/1', {method: 'DELETE'})",
        "fetch('/orders/delete?id=1')",
        "navigator.sendBeacon('/note', 'x')",
        "new WebSocket(`ws://${location.host}/socket`)",
        "new Worker(URL.createObjectURL(new Blob([`fetch('${origin}/w', {method: 'POST'})`])))",
        "open('/window')",
        "location = '/leave'",
        "document.forms[0].submit()",
    )
    widget = "".join(f'<button onclick="{each}">Do {number}</button>' for number, each in enumerate(actions))
    widget += "<div id=panel></div><form method=post action=/send><input aria-label=Plot><button>Send</button></form>"
    exploration = explored(scanner, widget, "image-alt", allows=lambda url: url.endswith("/panel"))
    assert faults(exploration) == [("image-alt", "failed")]
    assert {"DELETE", "GET", "POST", "socket"} == {method for method, _ in exploration.held_back}
    assert {path for _, path, _ in scanner.site.requests} - {"/favicon.ico"} == {"/", "/panel"}


def test_no_get_is_sent_but_for_files_and_what_the_page_had_asked_for(scanner):
    act = "/records.php?do=del&id=7"
    scanner.site.routes |= {"/records.php": "Kale", "/moved.js": Reply(status=302, headers={"Location": act})}
    add = "document.body.append(Object.assign(document.createElement('{}'), {{ {}: '{}', rel: '{}' }}))".format
    actions = (
        f"fetch('{act}'); fetch('/records/7.json'); fetch('/records/7.js'); new EventSource('{act}')",
        f"for (const url of ['{act}', '/a.png?do=del', '/records.php/7.png', '/leaf.png']) new Image().src = url",
        "; ".join(add(tag, "src", url, "") for tag in ("script", "iframe", "video") for url in (act, "/a.js?do=del")),
        "; ".join(add("link", "href", act, rel) for rel in ("stylesheet", "prefetch")),
        f"new Worker('{act}'); new Worker(URL.createObjectURL(new Blob([`fetch('${{origin}}{act}')`])))",
        "fetch('/records.php?do=list'); import('/chunk.js?v=3'); import('/moved.js')",
    )
    widget = "".join(f'<button onclick="{each}">Do {number}</button>' for number, each in enumerate(actions))
    script = "<script>document.cookie = 'user=ada; max-age=20'; fetch('/records.php?do=list')</script>"
    explored(scanner, widget + script, "image-alt")
    cookies = {path: sent["Cookie"] for _, path, sent in scanner.site.requests if path not in ("/", "/favicon.ico")}
    signed_in = dict.fromkeys(("/records.php?do=list", "/chunk.js?v=3", "/moved.js"), "user=ada")
    assert (cookies, scanner.site.paths.count("/records.php?do=list") > 1) == (signed_in | {"/leaf.png": None}, True)


def test_a_state_whose_sheet_was_held_back_is_no_pass(scanner):
    sheet = "document.head.append(Object.assign(document.createElement('link'), {rel: 'stylesheet', href: '/s.php'}))"
    widget = f'<button onclick="{sheet}; box.hidden = false">Help</button><p id=box hidden style="color:#aaa">Sow</p>'
    result = explored(scanner, widget, "contrast").states[0].result
    assert (found(result), limitations(result)) == ([("contrast", "needs_review")], {"styles_missing": True})


@pytest.mark.parametrize(
    ("widget", "expected"),
    [
        (dialog(f"{ENTER}; fetch('/save', {{method: 'POST'}})", STAY, ""), [("dialog-close", "needs_review")]),
        (form("plot.style.borderColor = 'red'; alert('Enter your plot.')"), []),
        (
            chooser('onchange="location = this.value"') + "<script>document.documentElement.lang = 'de'</script>",
            [("change-navigates", "needs_review")],
        ),
    ],
    ids=["dialog that waits for a held request", "error in an alert box", "warning in another language"],
)
def test_what_exploring_cannot_know_is_no_failure(scanner, widget, expected):
    assert faults(explored(scanner, widget, *RULES)) == expected
