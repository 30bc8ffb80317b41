"""Leaves out the text that nobody sees, and reads once what is painted twice for a shadow or for weight."""

from preflight.engines.pdf.model import Run


def readable_runs(runs: list[Run]) -> list[Run]:
    """Of two copies the first is read, since PDFium, and so Chrome, drops the second."""
    found: list[Run] = []
    earlier: dict[tuple[str, int], list[Run]] = {}
    for run in runs:
        if run.unseen:
            continue
        if run.text.strip():
            same = earlier.setdefault((run.text, round(run.size)), [])
            reach = min(0.12 * run.size, 0.3 * (run.right - run.left))
            if any(max(abs(each.left - run.left), abs(each.top - run.top)) < reach for each in same[-40:]):
                continue
            same.append(run)
        found.append(run)
    return found
