"""Corrections of what is said: misread words, descriptions and the labels of fields."""

from difflib import SequenceMatcher
from itertools import groupby, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from preflight.engines.contract import Box
from preflight.engines.pdf.semantic.model import Item, Kid, Part
from preflight.engines.pdf.semantic.stops import PICTURES, box_of, text_of
from preflight.repair.contract import Swap, TagEdit
from preflight.repair.corrections.draft import Draft, Unfit, words_of
from preflight.repair.corrections.words import runs_on


class Said(NamedTuple):
    """A word, or all that one text stands for."""

    items: list[Item]
    text: str


def said(draft: Draft, items: list[Item]) -> list[Said]:
    found: list[Said] = []
    for replacing, group in groupby(items, lambda item: draft.context(item).replacing):
        kinds = ("text", "graphic") if replacing else ("text",)
        words = [word for item in group if item.kind in kinds and item.key for word in words_of(item)]
        if replacing:
            found += [Said(words, (draft.parts[replacing].replacement or "").strip())] * bool(words)
            continue
        groups: list[list[Item]] = []
        for word in words:
            last = groups[-1][-1] if groups else None
            if last and (runs_on(last, word) or 0 < last.bond == word.bond):
                groups[-1].append(word)
            else:
                groups.append([word])
        found += [Said(own, text_of(own)) for own in groups]
    return found


def swaps_for(before: list[Said], typed: str) -> tuple[Swap, ...]:
    """The fewest that make it read as typed. The words that a person left alone are not touched."""
    old = [(word, at) for at, each in enumerate(before) for word in each.text.split() or [""]]
    new, shares = typed.split(), [list[str]() for _ in before]
    joined = set[int]()  # those that share one text with the one before
    for _, start, end, first, last in SequenceMatcher(None, [word for word, _ in old], new, False).get_opcodes():
        if end - start == last - first:
            for (_, at), word in zip(old[start:end], new[first:last], strict=True):
                shares[at].append(word)
        else:
            owners = [at for _, at in old[start:end]] or [old[max(start - 1, 0)][1]]
            shares[owners[0]] += new[first:last]
            joined.update(set(owners) - {owners[0]})
    swaps: list[Swap] = []
    for at, (each, share) in enumerate(zip(before, shares, strict=True)):
        if at in joined and swaps and swaps[-1].last == before[at - 1].items[-1].key:
            swaps[-1] = Swap(
                swaps[-1].first, each.items[-1].key, " ".join([*swaps[-1].text.split(), *share]), each.items[-1].right
            )
        elif share != each.text.split() or at + 1 in joined:
            swaps.append(Swap(each.items[0].key, each.items[-1].key, " ".join(share), each.items[-1].right))
    return tuple(swaps)


def _swap(draft: Draft, page_number: int, swap: Swap) -> list[Item]:
    first, last = (draft.word(page_number, key) for key in (swap.first, swap.last))
    content = draft.content(draft.context(first).block, page_number)
    if last not in content[content.index(first) :]:
        raise Unfit("its words no longer stand together")
    rest = takewhile(
        lambda each: each.baseline == last.baseline and last.right <= each.left and each.right <= swap.right + 1,
        content[content.index(last) + 1 :],
    )
    last = [last, *rest][-1]
    items = content[content.index(first) : content.index(last) + 1]
    items = [each for each in items if each.kind == "text" or draft.context(each).replacing]
    if not items:
        raise Unfit("its words are no longer there")
    # Screen readers join this text to the next as it is, so it ends with the space that it takes the place of.
    text = swap.text and swap.text + " " * any(each.key for each in content[content.index(last) + 1 :])
    kids: list[Kid] = list(dict.fromkeys(draft.context(item).replacing or item for item in items))
    if isinstance(speaker := kids[0], int):
        draft.change(speaker, **{"alt" if draft.role(speaker) in PICTURES else "actual_text": text})
        kids = kids[1:]
    elif text or any(item.bond or draft.within(item, "Link") for item in items):
        holder = draft.parents[speaker]
        own = list(takewhile(lambda kid: isinstance(kid, Item) and draft.parents[kid] == holder, kids))
        draft.place(span := draft.new(Part("Span", actual_text=text)), speaker)
        draft.add(span, own)
        kids = kids[len(own) :]
    for kid in kids:
        if isinstance(kid, int):
            draft.change(kid, alt=None, actual_text="")
        elif kid.bond or draft.within(kid, "Link"):
            draft.place(silent := draft.new(Part("Span", actual_text="")), kid)
            draft.add(silent, [kid])
    loose = [kid for kid in kids if isinstance(kid, Item) and not draft.context(kid).replacing]
    for holder in draft.skip(loose):
        draft.prune(holder)
    return items


def reword(draft: Draft, edit: TagEdit) -> list[Box]:
    return [box_of(_swap(draft, edit.page_number, swap)) for swap in edit.swaps]


def describe(draft: Draft, edit: TagEdit) -> Box:
    picture = draft.within(draft.find(edit.page_number, edit.key), *PICTURES)
    if picture is None:
        raise Unfit("its block is no longer a picture or a formula")
    draft.change(picture, alt=edit.text, actual_text=None)
    return box_of(draft.items(picture))


def label(draft: Draft, edit: TagEdit) -> Box:
    item = draft.find(edit.page_number, edit.key)
    if item.kind != "annotation":
        raise Unfit("its block is no form field")
    if draft.role(holder := draft.parents[item]) == "Form" and draft.parts[holder].alt:
        draft.change(holder, alt=edit.text)
    draft.exchange(item, [replace(item, text=edit.text)])
    return item.box
