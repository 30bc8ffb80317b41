"""That all content is either tagged or an artifact, and never both."""

from collections import Counter
from collections.abc import Iterator

from preflight.engines.common.wording import counted
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.lines import in_margin, letters_of, passages
from preflight.engines.pdf.model import BLOT, Document, Graphic, Mark, Page, Piece, Run
from preflight.engines.pdf.rules.base import Fault, Subject, cite, condition, fix, has_text, rule
from preflight.engines.pdf.rules.common import bookmarks
from preflight.engines.pdf.rules.document import title_of
from preflight.engines.pdf.sight.repeats import repeats_covered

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
_MIN_COVERED = 3  # A picture may touch the end of a line.


@rule(
    "untagged-text", "Text is not tagged", "critical", cite("1.3.1", "7.1", "8.2.2", "01-005"), _TAG_IT, needs_tags=True
)
def untagged_text(document: Document) -> Iterator[Fault]:
    """In a tagged document, a screen reader skips text that has no tag."""
    found = []
    for page in document.pages:
        loose = [run for run in page.runs if run.mark.is_loose and run.text.strip()]
        for runs in passages(loose):
            if all(run.unseen for run in runs):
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
            others = [each for each, same in found if same == letters and each is not runs]
            yield Fault(
                message,
                runs,
                "running",
                {"wcag": ""},
                severity="minor",
                occurrences=repeats[letters],
                identity=letters,
                others=others,
            )


@rule(
    "covered-text",
    "Covered text is still in the file",
    "major",
    cite("1.3.1"),
    fix(
        "Remove the text from the file if it is meant to be secret, or uncover it if it is meant to be read.",
        "choose Redact, mark the place, and apply the redactions.",
        "delete the words, rather than covering them, and export again.",
    ),
    applies=has_text,
    assisted=True,
)
def covered_text(document: Document) -> Iterator[Fault]:
    """A box hides words from the eye only. Anyone can copy them, and a screen reader may read them out."""
    also = _repeated_in(document)
    for page in document.pages:
        runs = [run for run in page.runs if run.unseen == "covered" and BLOT in run.text]
        if (count := sum(run.text.count(BLOT) for run in runs)) >= _MIN_COVERED:
            message = (
                f"{count:,} letters and digits on this page are covered or blacked out, but are still in the file."
            )
            yield Fault(message + also, runs, identity="")


def _repeated_in(document: Document) -> str:
    if not any(page.covered_words for page in document.pages):
        return ""
    texts: dict[str, list[str | None]] = {
        "the title": [title_of(document)],
        "a bookmark": [each.text("/Title") for each in bookmarks(document)],
        "a comment or a link's description": [each.contents for each in document.annotations()],
        "a field's label": [each.form_field.text("/TU") for each in document.annotations()],
        "alt text": [each.alt for each in document.structure.elements],
    }
    places = [name for name, found in texts.items() if any(repeats_covered(document, text) for text in found)]
    return f" Covered words are also in {', and in '.join(places)}." if places else ""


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


def _mark_by_mark(page: Page, marks: set[Mark]) -> list[Subject]:
    """The content of each, where there are several, since the finding's own box takes in them all."""
    runs: dict[Mark, list[Run]] = {}
    graphics: dict[Mark, list[Graphic]] = {}
    for run in page.runs:
        if run.mark in marks:
            runs.setdefault(run.mark, []).append(run)
    for graphic in page.graphics:
        if graphic.mark in marks and graphic.mark not in runs:
            graphics.setdefault(graphic.mark, []).append(graphic)
    return [*runs.values(), *graphics.values()] if len(marks) > 1 else []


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
            yield Fault(
                message,
                subject,
                "repeated",
                occurrences=len(repeated),
                identity="",
                others=_mark_by_mark(page, repeated),
            )


def shared_pieces(document: Document) -> list[tuple[Piece, Piece]]:
    """A later claim that has content of its own only names the wrong page, or shares an id with a form XObject."""
    if not document.structure.shared:
        return []
    # Other rules report ids that a page uses twice, and forms that are drawn twice.
    repeated = {mark.piece for page in document.pages for mark in page.repeated_marks}
    reused = {key for key, use in document.forms.items() if use.times > 1}
    repeated |= {piece for (owner, _), piece in document.structure.claims.items() if owner in reused}
    return [
        (first, later)
        for first, later in document.structure.shared
        if (first.runs or first.graphics) and not (later.runs or later.graphics) and first not in repeated
    ]


@rule(
    "shared-content",
    "Content is in two tags",
    "major",
    cite("1.3.1", "7.1", "8.2.2"),
    _EXPORT_AGAIN,
    needs_tags=True,
)
def shared_content(document: Document) -> Iterator[Fault]:
    """Each piece of content has one place in the tags. One that has two is read twice, or in the wrong one."""
    for first, later in shared_pieces(document):
        roles = [piece.element.role or "custom" for piece in (first, later)]
        holders = (
            f"One {roles[0]} tag lists it twice"
            if first.element is later.element
            else f"Both a {roles[0]} and a {roles[1]} tag hold it"
        )
        yield Fault(f"This content may be read twice. {holders}.", first.runs or first.graphics)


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
                cites, others = condition(identifier), _mark_by_mark(page, marks)
                yield Fault(message, subject, identifier, cites, occurrences=len(marks), identity="", others=others)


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
