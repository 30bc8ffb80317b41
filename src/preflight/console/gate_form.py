"""The controls of a quality gate, which a scan and a rule pack share."""

from typing import Any

from preflight.console.forms import Form

_SWITCHES = ("block_on_new_only", "require_manual_checklist_acknowledgement", "fail_on_incomplete")


def gate_from(form: Form) -> dict[str, Any] | None:
    if not form.ticked("gate"):
        return None
    limits = {"block_on": form.texts("block_on"), "max_major_new": form.number("max_major_new")}
    return limits | {name: form.ticked(name) for name in _SWITCHES}
