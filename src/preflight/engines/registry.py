"""Every rule of every engine. An engine's catalog loads only when it is asked for."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import get_args

from preflight.standards.rules import EngineName, Rule

ENGINES: tuple[EngineName, ...] = get_args(EngineName)


@cache
def rules_of(engine: EngineName) -> Mapping[str, Rule]:
    rules: tuple[Rule, ...] = import_module(f"preflight.engines.{engine}.catalog").RULES
    return {rule.id: rule for rule in rules}


def all_rules() -> dict[str, Rule]:
    return {rule.id: rule for engine in ENGINES for rule in rules_of(engine).values()}


def find_rule(rule_id: str) -> Rule | None:
    engine = next((name for name in ENGINES if rule_id.startswith(f"{name}.")), None)
    return rules_of(engine).get(rule_id) if engine else None
