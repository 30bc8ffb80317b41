"""Tags the content that has no tags."""

from preflight.repair.pdf.job import Job


def add_text_layer(job: Job) -> None:
    """Gives the pages that are only pictures an invisible layer of text."""


def tag_content(job: Job) -> None:
    """Puts all untagged content into a tag or an artifact."""
