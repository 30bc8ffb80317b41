"""Sends forms empty to see their errors, and changes choices to see whether that leaves the page."""

from preflight.engines.web.devtools import Json
from preflight.engines.web.states.explorer import Explorer


def try_forms(explorer: Explorer, before: str, scopes: list[int] | None) -> None:
    top = explorer.top
    for form in top.run("forms.list", scopes):
        if explorer.takes(form) and top.run("changes.anyShown", [form["submit"]]):
            _send_empty(
                explorer, form, f"{before}{'press' if before else 'Press'} “{form['name']}” with the form empty"
            )
    for field in top.run("forms.choices", scopes):
        if explorer.takes(field) and top.run("changes.anyShown", [field["ref"]]):
            _change(explorer, field, f"{before}{'change' if before else 'Change'} “{field['name']}”")


def _send_empty(explorer: Explorer, form: Json, steps: str) -> None:
    top, load = explorer.top, explorer.load
    sent_before, alerts = load.refused_navigations + explorer.reads.unanswered, load.tab.alerts
    top.run("controls.focus", form["submit"])
    top.run("forms.watch", form["ref"], form["submit"])
    explorer.press("Enter")
    explorer.found.forms += 1
    if explorer.came_back():
        return
    change = top.run("changes.since")
    # A form that tried to leave has its errors from the server, which was not asked.
    was_sent = load.refused_navigations + explorer.reads.unanswered > sent_before
    # An alert box is text, and is announced.
    faults = top.run("forms.faults", was_sent or load.tab.alerts > alerts)
    for fault in faults["faults"]:
        explorer.report(fault["rule"], steps, fault["ref"], fault["outcome"], fault["message"])
    if change["shown"] or faults["marked"]:
        explorer.check(steps, top.run("forms.scopes", form["ref"], change["shown"]))
    if change["dialog"] is not None:
        explorer.press("Escape")


def _change(explorer: Explorer, field: Json, steps: str) -> None:
    top, load = explorer.top, explorer.load
    navigations = load.refused_navigations
    top.run("forms.change", field["ref"])
    explorer.settle()
    left = load.refused_navigations > navigations
    if left or top.run("forms.hasLeft"):
        # Sorting or filtering the same page is no change of context.
        elsewhere = left and top.run("forms.isElsewhere", load.refused_target)
        message = "Choosing an option loads another page at once."
        if elsewhere and not field["warned"]:
            explorer.report("change-navigates", steps, field["ref"], "failed", f"{message} Nothing warns of that.")
        else:
            explorer.report("change-navigates", steps, field["ref"], "needs_review", f"{message} Check for a warning.")
    explorer.came_back()
