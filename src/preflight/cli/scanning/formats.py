"""The formats in which a run can write its results."""

from typing import Literal

OutputFormat = Literal["text", "json", "html", "xlsx", "acr", "openacr", "sarif", "junit", "markdown", "csv"]

BY_SUFFIX: dict[str, OutputFormat] = {
    "": "text",
    ".txt": "text",
    ".log": "text",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".html": "html",
    ".xlsx": "xlsx",
    ".sarif": "sarif",
    ".xml": "junit",
    ".yaml": "openacr",
    ".yml": "openacr",
    ".htm": "html",
    ".md": "markdown",
    ".csv": "csv",
}
