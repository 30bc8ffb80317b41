"""The seed shop as a Bootstrap site of several pages. `[[a|b]]` is `a` in the sound build and `b` in the other."""

_CROSS = '<svg width="16" height="16" aria-hidden="true"><path d="M2 2l12 12M14 2L2 14" stroke="black"/></svg>'
_LINKS = "".join(
    f'<a class="nav-link" href="{name}.html">{name}</a>' for name in ("index", "contact", "search", "account")
)
_CLOSE = '<button type="button" class="btn-close" data-bs-dismiss="{}" aria-label="Close"></button>'


def _page(title, body):
    return f'<header><nav class="nav">{_LINKS}</nav></header><main class="container"><h1>{title}</h1>{body}</main>'


def _toggle(kind, name, more=""):
    return f'<button type="button" class="btn btn-primary m-1" data-bs-toggle="{kind}" {more}>{name}</button>'


def _modal(name, inside):
    return f"""{_toggle("modal", name, f'data-bs-target="#{name}"')}
<div class="modal fade" id="{name}" tabindex="-1" aria-label="{name}" aria-hidden="true"><div class="modal-dialog">
<div class="modal-content p-3"><p>We are open on Saturdays.</p>{inside}</div></div></div>"""


def _dropdown(name, second):
    return f"""<div class="dropdown">{_toggle("dropdown", name, 'aria-expanded="false"')}<ul class="dropdown-menu">
<li><button class="dropdown-item">By name</button></li><li>{second}</li></ul></div>"""


def _fold(name):
    return f"""<div class="accordion-item"><h2 class="accordion-header"><button class="accordion-button collapsed"
data-bs-toggle="collapse" data-bs-target="#{name}" aria-expanded="false" aria-controls="{name}">{name}</button></h2>
<div id="{name}" class="accordion-collapse collapse"><div class="accordion-body">All about it.</div></div></div>"""


def _tab(name, active=""):
    return f"""<button class="nav-link {active}" id="{name}-tab" data-bs-toggle="tab" data-bs-target="#{name}"
role="tab" aria-controls="{name}" aria-selected="{str(bool(active)).lower()}">{name}</button>"""


def _pane(name, active=""):
    return f"""<div class="tab-pane fade {active}" id="{name}" role="tabpanel" aria-labelledby="{name}-tab"
tabindex="0">Sow in {name}.</div>"""


# It has ten states, and a tooltip.
WIDGETS = f"""<div class="accordion">{_fold("Soil")}{_fold("Water")}{_fold("Light")}</div>
<div class="nav nav-tabs" role="tablist">{_tab("Spring", "active")}{_tab("Summer")}</div>
<div class="tab-content">{_pane("Spring", "show active")}{_pane("Summer")}</div>
{_modal("Hours", _CLOSE.format("modal"))}{_dropdown("Sort", '<a class="dropdown-item" href="search.html">Search</a>')}
{_toggle("collapse", "Delivery", 'data-bs-target="#delivery" aria-expanded="false" aria-controls="delivery"')}
<div class="collapse" id="delivery"><div class="card card-body">We post seeds on Mondays.</div></div>
{_toggle("offcanvas", "Filters", 'data-bs-target="#filters" aria-controls="filters"')}
<div class="offcanvas offcanvas-start" tabindex="-1" id="filters" aria-label="Filters">
<div class="offcanvas-header">{_CLOSE.format("offcanvas")}</div><div class="offcanvas-body">Beans and peas.</div></div>
{_toggle("popover", "Prices", 'data-bs-title="Prices" data-bs-content="Seeds are free."')}
<button type="button" class="btn btn-dark" id="remind">Remind me</button>
<div class="toast" role="alert" aria-live="assertive" aria-atomic="true"><div class="toast-body">It is set.</div></div>
<details><summary>Who may borrow</summary><p>Anyone who lives here.</p></details>"""
PAGES = {
    "index.html": _page(
        "Seeds to borrow",
        _modal("Hours", '<button id="modal-close" class="btn-close" data-bs-dismiss="modal" [[title=Close|]]></button>')
        + _dropdown("Sort", f'<button id="menu-item" class="dropdown-item">[[By season|{_CROSS}]]</button>'),
    ),
    "contact.html": _page(
        "Write to us",
        """<form class="needs-validation" novalidate><label for="email">Email</label>
<input id="email" class="form-control" required autocomplete="email" aria-describedby="error-message">
<div id="error-message" class="invalid-feedback" [[|style="color:#f2a0a0"]]>Enter an email.</div>
<button class="btn btn-primary">Send</button></form>""",
    ),
    "search.html": _page(
        "Search",
        """<form>[[<label for="plain-field">Name of the plant</label>|]]<input id="plain-field" class="form-control">
<button class="btn btn-primary">Find</button></form>""",
    ),
    "login.html": _page(
        "Sign in",
        """<form id="login"><label>Password <input name="password" type="password" class="form-control"
autocomplete="current-password"></label><button class="btn btn-primary">Log in</button></form>""",
    ),
    "account.html": '<script>if (!document.cookie.includes("token")) location.replace("login.html")</script>'
    + _page("Your orders", f'<button id="behind-login" class="btn" [[aria-label=Cancel|]]>{_CROSS}</button>'),
    "widgets.html": _page("Widgets", WIDGETS),
}
SCRIPT = """
import "bootstrap/dist/css/bootstrap.min.css";
import { Popover, Toast } from "bootstrap";

const on = (selector, type, listener) => document.querySelector(selector)?.addEventListener(type, listener);
document.querySelectorAll("[data-bs-toggle=popover]").forEach((each) => new Popover(each));
on("#remind", "click", () => Toast.getOrCreateInstance(".toast").show());
on(".needs-validation", "submit", (event) => {
  if (!event.target.checkValidity()) event.preventDefault();
  event.target.classList.add("was-validated");
  event.target.querySelector(":invalid")?.focus();
});
on("#login", "submit", (event) => {
  event.preventDefault();
  if (event.target.password.value === "radish-9") { document.cookie = "token=yes"; location.assign("account.html"); }
});
"""
BASE_PATH, LOGIN_PAGE = "/", "/login.html"
