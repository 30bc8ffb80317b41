"""That all content is either tagged or an artifact, and never both."""

from collections import Counter
from collections.abc import Iterator

from preflight.engines.common.wording import counted
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.layout.covers import Covers, cover_over, covers_of
from preflight.engines.pdf.layout.lines import in_margin, letters_of, passages
from preflight.engines.pdf.model import Document, Run, join_runs
from preflight.engines.pdf.rules.base import Fault, cite, condition, fix, rule

_TAG_IT = fix(
    "Tag the content, or mark it as an artifact if it is decoration.",
    'in the Tags panel choose Options > Find > "Unmarked Content", then Tag Element or Create Artifact.',
    "keep text in the main flow rather than in floating boxes, mark decoration as decorative, and export again.",
)
_EXPORT_AGAIN = fix(
    "Export the document again, since its tags no longer match its content.",
    "in the Content panel, drag the container out of the one that holds it, or delete it and tag its content again.",
    "export again with tags, and make later changes in the source rather than in the PDF.",
)
_MIN_PICTURE_SIDE = 24


def _is_out_of_sight(run: Run, covers: Covers) -> bool:
    """Recognized text is unseen too, but it lies on or under a picture that shows its words."""
    page = run.page
    if run.mark.hidden or run.right < 0 or run.bottom < 0 or run.left > page.width or run.top > page.height:
        return True
    cover = cover_over(run, covers)
    return cover is not None and (cover.kind == "fill" or any(other.mark.piece for other in page.runs))


@rule(
    "untagged-text", "Text is not tagged", "critical", cite("1.3.1", "7.1", "8.2.2", "01-005"), _TAG_IT, needs_tags=True
)
def untagged_text(document: Document) -> Iterator[Fault]:
    """In a tagged document, a screen reader skips text that has no tag."""
    found = []
    for page in document.pages:
        loose = [run for run in page.runs if run.mark.is_loose and run.text.strip()]
        covers = covers_of(page) if loose else []
        for runs in passages(loose):
            if all(_is_out_of_sight(run, covers) for run in runs):
                message = "This text is covered or not shown, but is neither tagged nor an artifact."
                yield Fault(message, runs, cites={"wcag": ""}, severity="minor")
            else:
                margin = in_margin(union(run.box for run in runs), page, 0.1)
                found.append((runs, letters_of(join_runs(runs)) if margin else None))
    repeats, reported = Counter(letters for _, letters in found), set()
    for runs, letters in found:
        # A page number has no letters.
        if letters is None or (letters and repeats[letters] < 2):
            yield Fault("This text has no tag and is not an artifact, so screen readers skip it.", runs)
        elif letters not in reported:
            reported.add(letters)
            message = "This page header, footer or page number is not marked as an artifact."
            yield Fault(
                message, runs, "running", {"wcag": ""}, severity="minor", occurrences=repeats[letters], identity=letters
            )


@rule(
    "untagged-graphics",
    "Graphic is neither tagged nor an artifact",
    "minor",
    cite("1.1.1", "7.1", "8.2.2", "01-005"),
    _TAG_IT,
    needs_tags=True,
)
def untagged_graphics(document: Document) -> Iterator[Fault]:
    """Pictures, lines and fills are either content or decoration, and the file has to say which."""
    for page in document.pages:
        shapes = []
        for graphic in page.graphics:
            if not graphic.mark.is_loose:
                continue
            box = graphic.box if graphic.kind == "image" else None
            if box and min(box[2] - box[0], box[3] - box[1]) >= _MIN_PICTURE_SIDE:
                yield Fault("This picture has no tag and is not an artifact.", [graphic], severity="major")
            else:
                shapes.append(graphic)
        spaces = [run for run in page.runs if run.mark.is_loose and not run.text.strip()]
        if count := len(shapes) + len(spaces):
            message = f"The page has {counted(count, 'shape' if shapes else 'blank')} with no tag or artifact marking."
            yield Fault(message, shapes[:50] or spaces, cites={"wcag": ""}, occurrences=count, identity="shapes")


@rule(
    "parent-tree",
    "Tags and content do not point to each other",
    "major",
    cite("", "7.1", "8.2.2", "01-005"),
    _EXPORT_AGAIN,
    needs_tags=True,
)
def parent_tree(document: Document) -> Iterator[Fault]:
    """A tag lists its content, and the parent tree leads back from the content to the tag. Viewers need both."""
    for page in document.pages:
        runs = [r for r in page.runs if not r.mark.artifact and bool(r.mark.piece) != r.mark.registered]
        graphics = [g for g in page.graphics if not g.mark.artifact and bool(g.mark.piece) != g.mark.registered]
        unlisted_text, unlisted_graphics = [r for r in runs if r.mark.piece], [g for g in graphics if g.mark.piece]
        if one_way := unlisted_text or unlisted_graphics:
            yield Fault("The parent tree does not lead from this content to its tag.", one_way, "unlisted", identity="")
        if orphans := [run for run in runs if run.mark.registered and run.text.strip()]:
            message = "This text belongs to a tag that the tag tree does not reach, so screen readers may skip it."
            yield Fault(message, orphans, "orphan", review=True)
        if repeated := set(page.repeated_marks):
            subject = [run for run in page.runs if run.mark in repeated] or page
            message = (
                f"In {counted(len(repeated), 'place')} on this page, content has the id of other content, "
                "so viewers may read only one of the two."
            )
            yield Fault(message, subject, "repeated", occurrences=len(repeated), identity="")


@rule(
    "artifact-nesting",
    "Content is both tagged and an artifact",
    "minor",
    cite("", "7.1", "", "01-003 01-004"),
    _EXPORT_AGAIN,
    needs_tags=True,
)
def artifact_nesting(document: Document) -> Iterator[Fault]:
    """Content that is both an artifact and tagged is read by some viewers and skipped by others."""
    for page in document.pages:
        for inner, identifier, problem in (
            (True, "01-003", "an artifact lies inside tagged content"),
            (False, "01-004", "tagged content lies inside an artifact"),
        ):
            if marks := {mark for mark, artifact_inside in page.mixed_marks if artifact_inside == inner}:
                runs = [run for run in page.runs if run.mark in marks]
                subject = runs or [graphic for graphic in page.graphics if graphic.mark in marks][:50] or page
                message = f"In {counted(len(marks), 'place')} on this page, {problem}."
                yield Fault(message, subject, identifier, condition(identifier), occurrences=len(marks), identity="")


@rule(
    "xobjects",
    "Form XObject is external, or is tagged and drawn twice",
    "minor",
    cite("", "7.20", "", "30-001 30-002"),
    fix(
        "Place the content itself, once for each use.",
        "delete the object's tags, then tag each place where it is drawn as a whole.",
        "embed placed files rather than linking them, and export again.",
    ),
    applies=lambda document: document.forms,
)
def xobjects(document: Document) -> Iterator[Fault]:
    """A reference XObject lies in another file, and tagged content drawn twice has only one place in the tags."""
    for use in document.forms.values():
        if "/Ref" in use.node:
            yield Fault("The page draws a reference XObject.", use.page, "reference", condition("30-001"))
        if use.times > 1 and use.has_mcids:
            message = f"A form XObject with tagged content is drawn {use.times} times."
            yield Fault(message, use.page, "reused", condition("30-002"))
