"""The CI recipes of the manual, as far as they can run outside CI."""

import shlex
from pathlib import Path

import yaml

RECIPES = Path(__file__).parents[2] / "examples/ci"


def scan_arguments(name):
    """Those of the recipe's one call of `preflight`."""
    recipe = yaml.safe_load((RECIPES / name).read_text())
    if "jobs" in recipe:
        lines = [step.get("run", "") for step in recipe["jobs"]["preflight"]["steps"]]
    else:
        lines = recipe["accessibility"]["script"]
    [line] = (each for each in lines if each.startswith("preflight "))
    return shlex.split(line)[1:]


def login_config(start):
    return (RECIPES / "preflight.toml").read_text().replace('"/login"', f'"{start}"')
