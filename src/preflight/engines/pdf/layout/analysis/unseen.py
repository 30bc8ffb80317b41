"""Leaves out the text that nobody sees: what is off the page, painted over, or painted twice for a shadow."""

from preflight.engines.pdf.layout.covers import cover_over, covers_of
from preflight.engines.pdf.model import Page, Run


def readable_runs(page: Page, runs: list[Run]) -> list[Run]:
    covers = covers_of(page) if runs else []
    hidden = {run: cover for run in runs if covers and run.visible and (cover := cover_over(run, covers))}
    # Recognized text may lie under the picture that shows its words.
    if sum(len(run.text) for run in hidden) > 0.8 * sum(len(run.text) for run in page.runs):
        hidden = {run: cover for run, cover in hidden.items() if cover.kind != "image"}
    found: list[Run] = []
    places: dict[tuple[str, int], list[int]] = {}
    for run in runs:
        if run.right < 0 or run.bottom < 0 or run.left > page.width or run.top > page.height:
            continue
        if run in hidden:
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
