"""A small single-page app under /shop/, with a login. Each of its five regressions has an id."""

PASSWORD = "radish & leek"
REGRESSIONS = {"behind-login", "modal-close", "menu-item", "error-message", "plain-field"}
_INDEX = """<!doctype html><html lang="en"><title>Seed shop</title>
<style>a, button, input { display: inline-block; margin: 4px; padding: 12px }</style>
<div id="root"></div><script src="/shop/app.js"></script></html>"""
_SCRIPT = """
const named = (name) => (FAULT ? "" : name);
const views = {
  "": `<h1>Seeds</h1><button onclick="hours.showModal()">Hours</button><dialog id=hours aria-label=Hours>
    <p>Saturdays</p><button id=modal-close onclick="hours.close()">${named("Close")}</button></dialog>
    <details><summary>Sort</summary><button id=menu-item>${named("By name")}</button></details>`,
  contact: `<h1>Write</h1><form novalidate onsubmit="event.preventDefault(); this.lastChild.hidden = false">
    <label>Plot <input></label><button>Send</button>
    <p id=error-message role=alert hidden style="color:${FAULT ? "#f2a0a0" : "#b00020"}">Enter a plot.</p></form>`,
  search: `<h1>Search</h1><label>${named("Plant")}<input id=plain-field></label>`,
  login: `<h1>Sign in</h1><form onsubmit="event.preventDefault(); enter(this.word.value)">
    <label>Password <input type=password name=word></label><button>Log in</button></form>`,
  account: `<h1>Your orders</h1><button id=behind-login>${named("Cancel")}</button>`,
};
function show(path) {
  if (path === "account" && !localStorage.token) path = "login";
  history.replaceState(null, "", `/shop/${path}`);
  const links = ["", "contact", "search", "account"].map((to) => `<a href="/shop/${to}">${to || "home"}</a>`);
  root.innerHTML = `<nav>${links.join("")}</nav><main>${views[path]}</main>`;
}
function enter(word) {
  if (word === "radish & leek") localStorage.token = "yes";
  setTimeout(show, 300, "account");
}
show(location.pathname.slice(6));
"""


def build(folder, *, faulty):
    folder.mkdir(exist_ok=True)
    (folder / "index.html").write_text(_INDEX)
    (folder / "app.js").write_text(f"const FAULT = {int(faulty)};{_SCRIPT}")


def regressions_in(findings):
    failed = [str(each["location"]) for each in findings if each["outcome"] == "failed"]
    return {name for name in REGRESSIONS if any(name in place for place in failed)}
