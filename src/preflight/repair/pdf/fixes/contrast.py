"""Moves pale text to the nearest colour that passes."""

from collections import defaultdict
from functools import lru_cache

from preflight.engines.common.contrast import Rgb, contrast_ratio, format_colour, nearest_passing
from preflight.engines.pdf.layout.backgrounds import needed
from preflight.engines.pdf.model import Run
from preflight.engines.pdf.rules.contrast import certain_failures
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.xmp import pdfa_part

_CONVERSION = 1.05  # Viewers convert a calibrated colour in ways that differ a little.


def _forbids_device_rgb(job: PdfRepair) -> bool:
    """PDF/A and PDF/X allow it only under an output intent in RGB."""
    profiles = [intent.node("/DestOutputProfile") for intent in job.fresh_catalog().nodes("/OutputIntents")]
    return any(profile.integer("/N") != 3 for profile in profiles) if profiles else pdfa_part(job.pdf) is not None


@lru_cache(maxsize=4096)
def _passing_on_all(colour: Rgb, backgrounds: tuple[Rgb, ...], ratio: float) -> Rgb | None:
    for background in backgrounds:
        better = nearest_passing(colour, background, ratio)
        if better and all(contrast_ratio(better, each) >= ratio for each in backgrounds):
            return better
    return None


def contrast(job: PdfRepair) -> None:
    """Text that may be a logo, or meant to be unseen, keeps its colour. So does text that no one colour would mend."""
    enhanced = job.journal.wants("pdf.contrast-enhanced")
    if not job.options.fix_contrast or not certain_failures(job.document, enhanced=enhanced):
        return
    pages = {each.run.page.number for each in certain_failures(job.document, enhanced=enhanced)}
    rewriter, calibrated = job.rewriter(pages), _forbids_device_rgb(job)
    changed: dict[tuple[Rgb, Rgb], list[Run]] = defaultdict(list)
    for found in certain_failures(job.document, enhanced=enhanced):
        if found.run.ink.alpha == 1 and found.run.ink.mode in (0, 4):
            ratio = needed(found.run, enhanced=enhanced) * (_CONVERSION if calibrated else 1)
            better = _passing_on_all(found.colour, (found.background, *found.extremes), ratio)
            if better and rewriter.recolour(found.run, better, calibrated=calibrated):
                changed[found.colour, better].append(found.run)
    for (colour, better), runs in changed.items():
        summary = f"Changed the text colour from {format_colour(colour)} to {format_colour(better)}."
        job.journal.changed("pdf.contrast", "certain", summary, job.locate(runs[:1]), len(runs))
    rewriter.write()
    job.pages_changed()
