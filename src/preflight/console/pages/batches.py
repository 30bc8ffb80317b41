"""Confirming documents together, after a look at a sample."""

from dataclasses import replace

from fastapi import Response

from preflight.console.filters import scope_of
from preflight.console.forms import count_in
from preflight.console.routing import PROJECT, action, page
from preflight.console.visit import Visit
from preflight.fixes import batches, places, queue, sampling

BATCH = PROJECT + "/batches/{batch_id}"


@page(PROJECT + "/batches", "scans:read")
def all_batches(visit: Visit) -> Response:
    scope, search = scope_of(visit), visit.query.get("search", "").strip()
    drawable = visit.fetch(batches.count_drawable, replace(scope.items, q=search))
    size = min(drawable, sampling.LARGEST_BATCH)
    sample = sampling.sample_size(size) if size >= sampling.SMALLEST_BATCH else 0
    return visit.show(
        "batches.html",
        scope=scope,
        search=search,
        drawable=drawable,
        size=size,
        sample=sample,
        most_missed=sample and sampling.most_missed(size, sample),
        smallest=sampling.SMALLEST_BATCH,
        found=visit.fetch(batches.list_batches, visit.paging(10)),
    )


@action(PROJECT + "/batches", "scans:write", all_batches)
def draw_batch(visit: Visit) -> Response:
    items = replace(scope_of(visit).items, q=visit.query.get("search", "").strip())
    return visit.go(
        visit.url("one_batch", batch_id=visit.change(batches.draw_batch, items, visit.form.moment("seen_at")))
    )


@page(BATCH, "reports:read")
def one_batch(visit: Visit) -> Response:
    """With the next document of its sample, or the one that is named."""
    with visit.runtime.read() as db:
        batch = batches.get_batch(db, visit.actor, visit.path["batch_id"])
        named = [each for each in batch.sample if each.fix_id == visit.query.get("at")]
        shown = [*named, *(batch.those("to_look_at") if batch.state == "open" else ())][:1]
        turns = queue.find_turns(db, visit.actor, [(each.fix_id, each.question_id) for each in shown])
        turn = next(iter(turns.values()), None)
        number = count_in(visit.query.get("page", ""))
        read = places.read_page(db, visit.actor, turn.question.fix_id, number) if turn else None
    people = {batch.drawn_by, batch.confirmed_by, *(each.by for each in batch.members)}
    names = visit.names({each for each in people if each})
    return visit.show("batch.html", batch=batch, turn=turn, read=read, names=names)


@action(BATCH + "/sample", "scans:write", one_batch)
def judge_sampled(visit: Visit) -> Response:
    is_right = visit.form.choice("verdict", ("right", "wrong")) == "right"
    visit.change(batches.judge_document, visit.path["batch_id"], visit.form.text("fix"), is_right=is_right)
    return visit.go(visit.url("one_batch"))


@action(BATCH + "/confirm", "scans:write", one_batch)
def confirm_batch(visit: Visit) -> Response:
    visit.change(batches.confirm_batch, visit.path["batch_id"])
    return visit.go(visit.url("one_batch"))


@action(BATCH + "/take-back", "scans:write", one_batch)
def take_back_batch(visit: Visit) -> Response:
    visit.change(batches.take_back_batch, visit.path["batch_id"])
    return visit.go(visit.url("one_batch"))
