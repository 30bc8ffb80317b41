"""The formats in which a run can write its results."""

from typing import Literal

OutputFormat = Literal["text", "json", "html", "xlsx", "acr", "openacr", "sarif", "junit"]

BY_SUFFIX: dict[str, OutputFormat] = {
    ".json": "json",
    ".ndjson": "json",
    ".html": "html",
    ".xlsx": "xlsx",
    ".sarif": "sarif",
    ".xml": "junit",
    ".yaml": "openacr",
}
