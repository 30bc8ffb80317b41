"""Leaves out the text that nobody sees: what is off the page, painted over, or painted twice for a shadow."""

from preflight.engines.pdf.layout.covers import cover_over, covers_of
from preflight.engines.pdf.model import Page, Run


def readable_runs(page: Page, runs: list[Run]) -> list[Run]:
    covers = covers_of(page) if runs else []
    # Recognized text may lie under the picture that shows its words.
    if sum(cover_over(run, covers) is not None for run in page.runs[:: len(page.runs) // 20 + 1]) > 10 or (
        page.runs and all(cover_over(run, covers) for run in page.runs)
    ):
        covers = [(index, graphic) for index, graphic in covers if graphic.kind != "image"]
    found: list[Run] = []
    places: dict[tuple[str, int], list[int]] = {}
    for run in runs:
        if run.right < 0 or run.bottom < 0 or run.left > page.width or run.top > page.height:
            continue
        if covers and run.visible and cover_over(run, covers):
            continue
        if run.text.strip():
            same = places.setdefault((run.text, round(run.size)), [])
            reach = min(0.12 * run.size, 0.3 * (run.right - run.left))
            twin = next(
                (at for at in same[-40:] if max(abs(found[at].left - run.left), abs(found[at].top - run.top)) < reach),
                None,
            )
            if twin is not None:
                found[twin] = run
                continue
            same.append(len(found))
        found.append(run)
    return found
