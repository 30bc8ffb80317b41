"""Assembles the JavaScript that runs in pages."""

import re
from functools import cache
from pathlib import Path

from preflight.platform.failures import ScanFailure

WORLD = "preflight"
_HERE = Path(__file__).parent
# In the order in which they need each other. Rules and probes follow.
_FOUNDATION = (
    "core",
    "element_index",
    "dom",
    "layout",
    "semantics",
    "colour",
    "surroundings",
    "describe",
    "prepare",
    "modal",
    "axe_tree",
    "axe_candidates",
    "axe_bridge",
)


@cache
def _vendored(name: str) -> str:
    try:
        return (_HERE / "vendor" / name).read_text(encoding="utf-8")
    except FileNotFoundError as error:
        message = "axe-core is missing from this installation. Install Preflight again, with pip or `make`."
        raise ScanFailure("engine_failed", "engine_unavailable", message) from error


@cache
def axe_version() -> str:
    found = re.search(r"axe v([\d.]+)", _vendored("axe.min.js")[:100])
    return found[1] if found else "unknown"


@cache
def page_hooks() -> str:
    """Runs in the page's own world before the page's scripts."""
    return (_HERE / "page/hooks.js").read_text(encoding="utf-8")


@cache
def standalone(name: str) -> str:
    """An expression that gives a function, and needs nothing of the checker."""
    return "(" + (_HERE / f"page/{name}.js").read_text(encoding="utf-8").rstrip().removesuffix(";") + ")"


def gather_internals() -> str:
    return _vendored("gather-internals.js")


@cache
def checker() -> str:
    """Defines `startPreflight` in the isolated world, which the page's scripts cannot see or alter."""
    page = _HERE / "page"
    files = [page / f"{name}.js" for name in _FOUNDATION] + sorted(page.glob("*/*.js"))
    ours = "\n".join(f"{{\n{file.read_text(encoding='utf-8')}\n}}" for file in files)
    return (
        "globalThis.startPreflight = () => {\n"
        f"const loadAxe = (setTimeout) => {{\n{_vendored('axe.min.js')}\n}};\n"
        f"const preflight = {{}};\n{ours}\nglobalThis.preflight = preflight;\n}};"
    )
