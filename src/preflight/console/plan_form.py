"""Turns the forms about plans into the change that the API would be sent."""

from typing import Any

from preflight.console.forms import Form
from preflight.console.wording import PLAN
from preflight.inventory.inputs import ChangeItem
from preflight.platform.errors import invalid
from preflight.reports.item_model import ItemRecord


def shown_plan(item: ItemRecord) -> dict[str, str]:
    """As its controls hold it."""
    values = {name: getattr(item, name) for name in PLAN}
    return {name: ("yes" if it else "no") if isinstance(it, bool) else str(it or "") for name, it in values.items()}


def touched(form: Form) -> list[str]:
    """Only these are sent, so that two people can change one plan, and an owner goes on following its section's."""
    return [name for name in PLAN if name in form and _typed(form, name) != _typed(form, f"was-{name}")]


def change_of_one(form: Form) -> ChangeItem:
    change: dict[str, Any] = {name: _typed(form, name) or None for name in touched(form)}
    if "in_use" in change:
        change["in_use"] = {"yes": True, "no": False}.get(change["in_use"])
    return _checked(form, change)


def change_of_many(form: Form) -> ChangeItem:
    """What is not filled in stays as it is."""
    change: dict[str, Any] = {name: form.text(name) for name in ("decision", "due", "owner") if form.text(name)}
    for name in ("decision", "due", "owner"):
        if name in form.texts("clear") and change.setdefault(name, None):
            raise invalid(f"{PLAN[name]}: either give it or clear it.", field=name)
    if not change:
        raise invalid("Give a decision, a due date or an owner.", field="decision")
    return _checked(form, change)


def _typed(form: Form, name: str) -> str:
    return form.text(name).replace("\r\n", "\n")


def _checked(form: Form, change: dict[str, Any]) -> ChangeItem:
    return ChangeItem.model_validate(change | {"seen_at": form.text("seen_at") or None})
