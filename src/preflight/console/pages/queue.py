"""The queue of doubts and questions, across documents."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from fastapi import Response

from preflight.console.answer_form import Entry, answer_among_many, answer_to_one, entries_of
from preflight.console.cookies import Undo
from preflight.console.filters import Scope, scope_of
from preflight.console.forms import Form, count_in
from preflight.console.routing import PROJECT, action, page
from preflight.console.visit import Visit
from preflight.console.wording import QUESTION_KINDS
from preflight.engines.common.wording import counted
from preflight.fixes import batches, places, queue, taking_back
from preflight.fixes.answers import answer_each
from preflight.fixes.queue import Key, QueueFilter, Turn
from preflight.fixes.reading import count_under_way, find_fix
from preflight.fixes.reviewing import WRITING_DELAY_SECONDS
from preflight.fixes.sampling import SMALLEST_BATCH
from preflight.platform.errors import Refusal, invalid

# Each may need a picture of another page.
_PLACES_AT_ONCE = 12
_Screen = list[tuple[Turn, Entry]]


@dataclass(frozen=True, slots=True)
class _View:
    scope: Scope
    wanted: QueueFilter
    # It goes along from one screen to the next.
    query: dict[str, str]

    @classmethod
    def of(cls, visit: Visit) -> "_View":
        scope, search = scope_of(visit), visit.query.get("search", "").strip()
        kind: Any = visit.chosen("kind", QUESTION_KINDS)
        only = visit.form.text("only") or visit.query.get("only")
        own = {"search": search, "kind": kind, "only": only, "view": visit.chosen("view", ("many",))}
        query = scope.query | {name: value for name, value in own.items() if value}
        return cls(scope, QueueFilter(replace(scope.items, q=search), kind, only or None), query)


@page(PROJECT + "/questions", "scans:write")
def questions(visit: Visit) -> Response:
    """A form that was out of date comes back as it was sent."""
    view, sent = _View.of(visit), entries_of(visit.form)
    at = visit.query.get("at") or view.wanted.fix_id
    if turns := visit.fetch(queue.find_turns, list(sent)):
        return _show(visit, view, [(turn, sent[key]) for key, turn in turns.items()], many=visit.form.ticked("many"))
    if at and (named := visit.query.get("question")) and (turns := visit.fetch(queue.find_turns, [(at, named)])):
        return _show(visit, view, [(turn, Entry.of(turn)) for turn in turns.values()], many=False)
    found = visit.fetch(queue.next_turns, view.wanted, at, many="view" in view.query)
    many = "view" in view.query and bool(found) and found[0].is_small
    return _show(visit, view, [(turn, Entry.of(turn)) for turn in found], many=many)


@action(PROJECT + "/questions", "scans:write", questions)
def save_answer(visit: Visit) -> Response:
    view, sent = _View.of(visit), entries_of(visit.form)
    match visit.form.text("do"):
        case "take_back":
            return _take_back(visit, view)
        case "start_again":
            visit.change(queue.unskip_questions, view.wanted)
        case "skip":
            visit.change(queue.skip_questions, list(sent))
        case _:
            if refused := _save(visit, view, sent):
                return refused
            if (only := view.wanted.fix_id) and not visit.fetch(queue.count_kinds, QueueFilter(fix_id=only)):
                return _back_to_document(visit, view, only)
    return visit.go(visit.url("questions", **view.query, at=next((key[0] for key in reversed(sent)), None)))


def _save(visit: Visit, view: _View, sent: dict[Key, Entry]) -> Response | None:
    """Gives the page of those that were refused. The others are saved, or skipped where they were left alone."""
    form, many = visit.form, visit.form.ticked("many")
    if not sent:
        raise invalid("This page was out of date, so nothing was saved.")
    turns, texts, refused = visit.fetch(queue.find_turns, list(sent)), dict[Key, str](), dict[Key, Refusal]()
    accepts_all = form.text("do") == "accept_all"
    for key, turn in turns.items():
        try:
            entry = sent[key]
            if text := answer_among_many(turn, entry, accepts_all=accepts_all) if many else answer_to_one(turn, entry):
                texts[key] = text
        except Refusal as refusal:
            refused[key] = refusal
    seen_at = form.moment("seen_at") if form.text("seen_at") else None
    with visit.runtime.write() as db:
        refused |= answer_each(db, visit.actor, texts, seen_at, delay=WRITING_DELAY_SECONDS)
        queue.skip_questions(db, visit.actor, [key for key in turns if key not in texts and key not in refused])
    moot = [entry for key, entry in sent.items() if key not in turns and (entry.is_typed or not many)]
    if not (refused or moot):
        return None
    screen = [(turn, replace(sent[key], fault=refused[key].message)) for key, turn in turns.items() if key in refused]
    visit.problem = _summary(list(refused.values()), moot, len(texts.keys() - refused.keys()), many=many)
    if screen:
        return _show(visit, view, screen, many=many)
    visit.form = Form()
    return questions(visit)


def _summary(refused: list[Refusal], moot: list[Entry], saved: int, *, many: bool) -> Refusal:
    said = [f"{counted(saved, 'answer')} {'is' if saved == 1 else 'are'} saved."] if saved else []
    if refused:
        verb = "was" if len(refused) == 1 else "were"
        said.append(f"{counted(len(refused), 'answer')} below {verb} not saved." if many else refused[0].message)
    if moot:
        typed = "".join(f" You wrote: “{each.text}”." for each in moot if each.is_typed)
        said.append(f"{counted(len(moot), 'question')} went away meanwhile, as the document was changed.{typed}")
    status = 409 if moot or any(each.status == 409 for each in refused) else 422
    field: dict[str, Any] = {"field": "answer-1" if many else "answer"} if refused else {}
    return Refusal(status, "conflict" if status == 409 else "invalid_request", " ".join(said), **field)


def _take_back(visit: Visit, view: _View) -> Response:
    """Its questions are shown again with the answers in their fields, so that a slip is quick to mend."""
    texts = visit.change(taking_back.take_back, visit.form.moment("given_at"), delay=WRITING_DELAY_SECONDS)
    turns = visit.fetch(queue.find_turns, list(texts)[: queue.MOST_ON_A_SCREEN])
    screen = [(turn, Entry.of(turn, texts[key])) for key, turn in turns.items()]
    small = [each for each in screen if each[0].is_small]
    many = len(small) > 1
    return _show(visit, view, small if many else screen[:1], many=many, taken_back=len(texts))


def _back_to_document(visit: Visit, view: _View, fix_id: str) -> Response:
    last = visit.fetch(taking_back.last_answers)
    fields = {"do": "take_back", "given_at": last.given_at.isoformat()} if last else None
    undo = Undo(visit.url("save_answer", **view.query), fields) if fields else None
    return visit.go(visit.url("one_item", item_id=visit.fetch(find_fix, fix_id).item_id), "It is saved.", undo=undo)


def _show(visit: Visit, view: _View, screen: _Screen, *, many: bool, taken_back: int = 0) -> Response:
    actor, wanted, turn = visit.actor, view.wanted, screen[0][0] if screen else None
    context: dict[str, object] = {"read": None, "batch_id": None, "drawable": 0}
    with visit.runtime.read() as db:
        counts = queue.count_kinds(db, actor, replace(wanted, kind=None))
        if turn and turn.question.kind == "confirm":
            number = count_in(visit.query.get("page", ""))
            context["read"] = places.read_page(db, actor, turn.question.fix_id, number)
            context["batch_id"] = batches.batch_of(db, actor, turn.question.fix_id)
            drawable = 0 if wanted.fix_id else batches.count_drawable(db, actor, wanted.items)
            context["drawable"] = drawable if drawable >= SMALLEST_BATCH else 0
        first = count_in(visit.query.get("places", ""))
        shown = {(each.question.fix_id, each.question.id): each.places[first:][:_PLACES_AT_ONCE] for each, _ in screen}
        pages = {(key[0], place.page_number) for key, some in shown.items() for place in some if place.page_number}
        context |= {
            "sizes": places.page_sizes(db, actor, pages),
            "last": taking_back.last_answers(db, actor),
            "document": find_fix(db, actor, wanted.fix_id) if wanted.fix_id else None,
            "under_way": 0 if screen else count_under_way(db, actor),
        }
    return visit.show(
        "questions.html",
        screen=screen,
        many=many,
        scope=view.scope,
        query=view.query,
        counts=counts,
        waiting=counts.get(wanted.kind, 0) if wanted.kind else sum(counts.values()),
        first_place=first,
        places_at_once=_PLACES_AT_ONCE,
        taken_back=taken_back,
        model_host=urlsplit(visit.runtime.settings.vision_url or "").netloc,
        **context,
    )
