"""Rule packs. Saving one makes a new version."""

import math
from typing import Any

from fastapi import Response

from preflight.console.forms import Form
from preflight.console.gate_form import gate_from
from preflight.console.routing import PROJECT, action, page
from preflight.console.visit import Visit
from preflight.engines.registry import find_rule
from preflight.platform.errors import conflict, invalid
from preflight.policy import rule_packs as policy
from preflight.policy.registry import catalog_of, list_rules
from preflight.standards.rules import Parameter, ParameterValue, Rule

PACK = PROJECT + "/rule-packs/{rule_pack_id}"


@page(PROJECT + "/rule-packs", "rule-packs:read")
def rule_packs(visit: Visit) -> Response:
    packs = visit.fetch(policy.list_rule_packs, visit.actor.project_id, visit.paging())
    return visit.show("rule_packs.html", packs=packs)


@page(PROJECT + "/new-rule-pack", "rule-packs:write")
def new_rule_pack(visit: Visit) -> Response:
    return _show_editor(visit, None)


@action(PROJECT + "/new-rule-pack", "rule-packs:write", new_rule_pack)
def create_rule_pack(visit: Visit) -> Response:
    pack = visit.change(policy.create_rule_pack, policy.CreateRulePack.model_validate(_content(visit)))
    return visit.go(visit.url("rule_pack", rule_pack_id=pack.id), "The rule pack is ready. Choose it when you scan.")


@page(PACK, "rule-packs:read")
def rule_pack(visit: Visit) -> Response:
    pack = latest = visit.fetch(policy.get_rule_pack, visit.path["rule_pack_id"])
    if version := visit.chosen("version", [str(each) for each in range(1, latest.version)]):
        pack = visit.fetch(policy.get_rule_pack, latest.id, int(version))
    return visit.show("rule_pack.html", pack=pack, latest=latest, rule=find_rule)


@page(PACK + "/edit", "rule-packs:write")
def edit_rule_pack(visit: Visit) -> Response:
    return _show_editor(visit, visit.fetch(policy.get_rule_pack, visit.path["rule_pack_id"]))


@action(PACK + "/edit", "rule-packs:write", edit_rule_pack)
def save_rule_pack(visit: Visit) -> Response:
    request = policy.CreateRulePackVersion.model_validate(_content(visit))
    with visit.runtime.write() as db:
        pack = policy.add_rule_pack_version(db, visit.actor, visit.path["rule_pack_id"], request)
        if pack.version - 1 != visit.form.number("version"):
            raise conflict("conflict", "Someone saved a version while you were editing. Save again to replace it.")
    return visit.go(visit.url("rule_pack"), f"Saved as version {pack.version}.")


def _show_editor(visit: Visit, pack: policy.RulePackRecord | None) -> Response:
    catalog = catalog_of(visit.runtime.settings)
    return visit.show("rule_pack_editor.html", pack=pack, profiles=catalog.selectable(), rules=list_rules(catalog))


def _content(visit: Visit) -> dict[str, Any]:
    form, rules = visit.form, list_rules(catalog_of(visit.runtime.settings))
    return {
        "project_id": visit.actor.project_id,
        "name": form.text("name"),
        "profiles": form.texts("profiles"),
        "rules": {rule.id: setting for rule in rules if (setting := _setting(form, rule))},
        "quality_gate": gate_from(form),
    }


def _setting(form: Form, rule: Rule) -> dict[str, Any]:
    """Empty for a rule that is left as it comes."""
    level = form.text(rule.id)
    setting: dict[str, Any] = {"enabled": False} if level == "off" else {"severity": level} if level else {}
    fields = {f"{rule.id}:{each.name}": each for each in rule.parameters}
    if parameters := {each.name: _value(form, field, each) for field, each in fields.items() if form.text(field)}:
        setting["parameters"] = parameters
    return setting


def _value(form: Form, field: str, parameter: Parameter) -> ParameterValue:
    text = form.text(field)
    if parameter.type in ("integer", "number"):
        try:
            number = int(text) if parameter.type == "integer" else float(text)
        except ValueError:
            number = math.nan
        if not abs(number) < 1e15:
            raise invalid(f"{parameter.name}: give a number such as {parameter.default}.", field=field)
        return number
    return {"boolean": text == "yes", "string_list": form.lines(field)}.get(parameter.type, text)  # type: ignore[return-value]
