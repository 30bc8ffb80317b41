"""For each rule about states: a widget that breaks it, the outcome, and the same widget made well."""


def dialog(opened="", keys="", inside="<button onclick='shut()'>Close</button>", closed=""):
    return f"""<button id=opener onclick="box.hidden = false; {opened}">Opening hours</button>
        <p><a href=/a>Beans</a> <a href=/b>Peas</a> <a href=/c>Kale</a></p>
        <div id=box hidden role=dialog aria-modal=true aria-label=Hours tabindex=-1 onkeydown="{keys}"
          style="position:fixed;inset:0;background:#fff"><p>We are open on Saturdays.</p>{inside}</div>
        <p><a href=/d>About us</a></p>
        <script>function shut() {{ box.hidden = true; {closed} }}</script>"""


def fold(control):
    return f"{control}<p id=more hidden>We post seeds on Mondays.</p>"


def form(when_sent, message="Enter your plot."):
    return f"""<form novalidate onsubmit="event.preventDefault(); plot.ariaInvalid = true; {when_sent}">
        <p><label>Allotment <input id=plot></label> <span id=why hidden>{message}</span></p>
        <button>Book</button></form>"""


def toast(timer):
    return f"""<button onclick="note.hidden = false; {timer}">Remind me</button>
        <p id=note role=status hidden>We will remind you on the first of March.</p>"""


def chooser(more):
    return f"<label>Garden <select {more}><option value=/>North<option value=/south>South</select></label>"


ENTER, STAY = "box.focus()", "if (event.key == 'Tab') event.preventDefault()"
BACK = "document.getElementById('opener').focus()"
SOUND_DIALOG = dialog(ENTER, STAY, closed=BACK)
TOGGLE = "more.hidden = !more.hidden"
SOUND_FOLD = fold(f'<button aria-expanded=false onclick="{TOGGLE}; this.ariaExpanded = !more.hidden">Delivery</button>')
TIE = "why.hidden = false; plot.setAttribute('aria-describedby', 'why')"
SOUND_FORM = form(f"{TIE}; plot.focus()")
CUSTOM = f"""<span role=button tabindex=0 aria-expanded=false onclick="{TOGGLE}; this.ariaExpanded = !more.hidden"
  onkeydown="if (%s) this.click()">Delivery</span>"""

STATE_CASES = {
    "dialog-focus": (dialog(closed=BACK), "failed", SOUND_DIALOG),
    "dialog-focus-escapes": (dialog(ENTER, closed=BACK), "needs_review", SOUND_DIALOG),
    "dialog-focus-return": (dialog(ENTER, STAY), "failed", SOUND_DIALOG),
    "dialog-close": (dialog(ENTER, STAY, "<b onclick='shut()'>Close</b>"), "failed", SOUND_DIALOG),
    "opener-keyboard": (fold(f'<div onclick="{TOGGLE}">Delivery</div>'), "failed", SOUND_FOLD),
    "expanded-state": (fold(f'<button aria-expanded=false onclick="{TOGGLE}">Delivery</button>'), "failed", SOUND_FOLD),
    "button-keys": (
        fold(CUSTOM % "event.key == 'Enter'"),
        "needs_review",
        fold(CUSTOM % "['Enter', ' '].includes(event.key)"),
    ),
    "error-text": (form("plot.style.borderColor = 'red'"), "failed", SOUND_FORM),
    "error-tied": (form("why.hidden = false; plot.focus()"), "failed", SOUND_FORM),
    "error-announced": (form(TIE), "needs_review", SOUND_FORM),
    "message-timeout": (toast("setTimeout(() => note.hidden = true, 2500)"), "needs_review", toast("")),
    "change-navigates": (chooser('onchange="location = this.value"'), "failed", chooser("")),
}
