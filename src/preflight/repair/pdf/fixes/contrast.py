"""Moves pale text to the nearest colour that passes."""

from collections import defaultdict

from preflight.engines.common.contrast import Rgb, format_colour, nearest_passing
from preflight.engines.pdf.layout.backgrounds import Contrast, needed
from preflight.engines.pdf.rules.contrast import certain_failures
from preflight.repair.pdf.job import Job


def contrast(job: Job) -> None:
    """Text that may be a logo, or meant to be unseen, keeps its colour."""
    enhanced = job.journal.wants("pdf.contrast-enhanced")
    if not job.options.fix_contrast or not certain_failures(job.document, enhanced=enhanced):
        return
    rewriter = job.rewriter()
    failures: dict[tuple[Rgb, Rgb, float], list[Contrast]] = defaultdict(list)
    for found in certain_failures(job.document, enhanced=enhanced):
        if found.run.ink.alpha == 1 and found.run.ink.mode in (0, 4):
            failures[found.colour, found.background, needed(found.run, enhanced=enhanced)].append(found)
    for (colour, background, ratio), group in failures.items():
        better = nearest_passing(colour, background, ratio)
        if better is None:
            continue
        red, green, blue = (channel / 255 for channel in better)
        runs = [found.run for found in group if rewriter.recolour(found.run, (red, green, blue))]
        if runs:
            summary = f"Changed the text colour from {format_colour(colour)} to {format_colour(better)}."
            job.journal.changed("pdf.contrast", "certain", summary, job.locate(runs[:1]), len(runs))
    rewriter.write()
    job.pages_changed()
