"""Templates, style and script. They build on the HTML report's, so that both look and speak alike."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from preflight.console import wording
from preflight.fixes.question_sheets import place_of_guess
from preflight.reports.html_report import TEMPLATES as REPORT_TEMPLATES
from preflight.reports.html_report import template_environment

_HERE = Path(__file__).parent
_SOURCES: dict[str, tuple[str | Path, ...]] = {
    "console.css": (
        "text/css",
        REPORT_TEMPLATES / "report.css",
        _HERE / "static/console.css",
        _HERE / "static/editor/editor.css",
    ),
    "console.js": (
        "text/javascript",
        *(_HERE / f"static/{name}.js" for name in ("console", "files", "drafts", "questions")),
    ),
    "editor.js": (
        "text/javascript",
        *(_HERE / f"static/editor/{name}.js" for name in ("state", "blocks", "table", "commands")),
    ),
    "icon.svg": ("image/svg+xml", _HERE / "static/icon.svg"),
}


@dataclass(frozen=True, slots=True)
class StaticFile:
    content: bytes
    media_type: str
    version: str


@cache
def static_files() -> dict[str, StaticFile]:
    files = {}
    for name, (media_type, *sources) in _SOURCES.items():
        content = b"".join(Path(source).read_bytes() for source in sources)
        files[name] = StaticFile(content, str(media_type), hashlib.sha256(content).hexdigest()[:12])
    return files


def render_template(name: str, /, **context: object) -> str:
    return _environment().get_template(name).render(context)


@cache
def _environment() -> Environment:
    environment = template_environment().overlay(loader=FileSystemLoader([_HERE / "templates", REPORT_TEMPLATES]))
    # An overlay shares this dictionary with the report's environment.
    environment.globals = environment.globals | {"say": wording, "static_files": static_files()}
    environment.globals |= {"place_of_guess": place_of_guess}
    return environment
